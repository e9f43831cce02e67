"""The variables of states: those that the sources and analyses declare, and those that a graph holds beside them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import cast

from westphalia import plugins, schema
from westphalia.errors import WestphaliaError, unknown
from westphalia.network import transforms
from westphalia.network.catalogue import Catalogue
from westphalia.network.conversions import Tie
from westphalia.network.variable import Variable
from westphalia.schema import assembly
from westphalia.schema.elements import Property, Series
from westphalia.states.reads import Reads
from westphalia.states.variables import (
    NUMERIC,
    Declarations,
    GraphVariable,
    from_property,
    from_results,
    from_series,
    reads_of,
)

THEMES = ("conflict", "geography", "alliances", "organizations", "power", "regime", "wealth", "arms", "votes", "trade")
"""In the order of a panel's columns. Any other theme comes after them."""
DYAD_KEYS = (
    Property("ccode1", "integer", "COW code of state 1; the lower code in an undirected panel"),
    Property("ccode2", "integer", "COW code of state 2"),
    schema.YEAR_NUMBER,
    Property("name1", "text", "Name of state 1 in that year"),
    Property("name2", "text", "Name of state 2 in that year"),
)


@cache
def built_in() -> Catalogue:
    """What the sources and the analyses declare. The results of analyses come only by name."""
    declared: dict[tuple[str, str], Variable] = {}
    for variable in (variable for part in _parts() for variable in part.variables):
        if (earlier := declared.setdefault((variable.level, variable.name), variable)) is not variable:
            raise WestphaliaError(f"Both {earlier.source} and {variable.source} declare the variable {variable.name}.")
    of_pairs = sorted((variable for variable in declared.values() if variable.level == "pair"), key=_theme_order)
    others = [variable for variable in declared.values() if variable.level != "pair"]
    for node in (schema.STATE_YEAR, schema.YEAR):
        others += [part for result in node.results for part in from_results(result, of_years=node is schema.YEAR)]
    return Catalogue([*of_pairs, *others], "state", "year")


def columns_once_loaded() -> dict[str, Property]:
    """The `StateYear` properties that a source writes unless a user has their name."""
    return {column.name: column for part in _parts() for column in part.columns_once_loaded}


def built_in_ties() -> list[Tie]:
    ties = (tie for part in _parts() for tie in part.ties)
    return sorted(ties, key=lambda tie: tie.order)


def reads_for(names: Iterable[str]) -> Reads:
    """What a `StateNetwork` needs to have these variables. A name that may be a user's is resolved in the graph."""
    catalogue, names = built_in(), list(dict.fromkeys(names))
    ours = reads_of(catalogue[name] for name in names if name in catalogue and not _may_be_absent(catalogue[name]))
    return Reads.union([Reads(("name",), variables=tuple(name for name in names if name not in _reserved())), ours])


def is_ours(column: Variable) -> bool:
    """It is one of the dyad columns that a source declares, and not a user's of the same name."""
    return any(column is declared for declared in built_in().declared("pair"))


def _may_be_absent(variable: Variable) -> bool:
    """A user's variable of the same name must not wait for our source."""
    return any(schema.relationship(name).once_loaded for name in reads_of([variable]).relationships)


def _reserved() -> set[str]:
    """The default dyad columns, whose names no user's table can have."""
    return {column.name for column in built_in().declared("pair") if column.listed == "default"}


@dataclass(frozen=True)
class ColumnCatalogue:
    """What a graph has to make columns from."""

    properties: Mapping[str, Property]
    """Of `StateYear`."""
    series: Mapping[str, Series] = field(default_factory=dict)
    sources: Sequence[str] = ()

    @cached_property
    def variables(self) -> Catalogue:
        """The built-in ones and the user's. A user's goes before one of ours that has since been given its name."""
        of_states = {variable.name: variable.source for variable in built_in().declared("unit")}
        of_pairs = {variable.name: variable for variable in built_in().declared("pair")}
        added: list[Variable] = []
        taken = set()
        for stored in self.properties.values():
            is_fact = schema.STATE_YEAR.is_fact(stored.name) or stored.owner == of_states.get(stored.name)
            is_declared = stored.result or (is_fact and stored.name in of_states)
            if stored.kind in NUMERIC and stored.name not in schema.STATE_YEAR.key and not is_declared:
                added.append(from_property(stored, role="covariate"))
            if not (is_fact or stored.result):
                taken.add(stored.name)
        for series in self.series.values():
            variable = of_pairs.get(series.name)
            if not (variable and (series.owner == variable.source or series.name in _reserved())):
                variable = from_series(series, role="covariate")
            if isinstance(variable, GraphVariable) and variable.stored:
                added += [variable] if variable.symmetric else [variable, transforms.reverse(variable, "state")]
        # Ours would hide a user's column of states if that holds text, or if ours is of pairs, which are found first.
        taken -= _reserved()
        ours = [variable for variable in built_in().declared() if variable.name not in taken]
        return Catalogue([*ours, *added], "state", "year")

    @property
    def measurements(self) -> list[Variable]:
        """The states' stored variables that come without being named, in the order of the `StateYear` properties."""
        facts = {
            variable.name: variable for variable in self.variables.declared("unit") if variable.listed != "by name"
        }
        return [facts[name] for name in self.properties if name in facts]

    @cached_property
    def listed_columns(self) -> list[Variable]:
        """The dyad columns that come without being named: ours, then the two states' values, then the user's series."""
        of_pairs = [column for column in self.variables.declared("pair") if column.listed != "by name"]
        ours = list(filter(is_ours, of_pairs))
        columns = [*ours, *self.variables.for_pairs(self.measurements), *of_pairs]
        first_of_each = {column.name: column for column in reversed(columns)}
        return [first_of_each[name] for name in dict.fromkeys(column.name for column in columns)]

    def dyad_columns(self, names: Sequence[str] | None, *, directed: bool) -> list[Variable]:
        """The named columns, where `cinc` stands for both sides, `all` for everything and `default` for the usual ones.

        In an undirected panel a one-way column would speak only for the lower code, so there it has to be named,
        unless it is a series, which comes with its other direction.
        """
        offered = [column for column in self.listed_columns if directed or not self._is_one_way(column)]
        idle = {source.name for source in plugins.declared(plugins.SOURCES) if source.optional} - set(self.sources)
        usual = [column for column in offered if column.listed == "default" and column.source not in idle]
        chosen: list[Variable] = []
        for name in names or ["default"]:
            if name in {"all", "default"}:
                chosen += offered if name == "all" else usual
            elif name not in {"ccode", "name", *(key.name for key in DYAD_KEYS)}:
                chosen += self._named(name, directed=directed)
        return list({column.name: column for column in chosen}.values())

    def _named(self, name: str, *, directed: bool) -> list[Variable]:
        if name in self.properties and self.properties[name].kind not in NUMERIC and name not in self.variables:
            raise WestphaliaError(f"StateYear.{name} holds something other than numbers, so dyads cannot have it.")
        if name not in self.variables:
            raise unknown("dyad column", name, [*(column.name for column in self.listed_columns), *self.variables])
        both_ways = [] if directed else self._both_ways(name)
        return self.variables.for_pairs([name, *both_ways])

    def _both_ways(self, name: str) -> list[str]:
        """Of a stored series only."""
        return self.variables.both_ways(name) if name.removesuffix("_reverse") in self.series else []

    def _is_one_way(self, column: Variable) -> bool:
        is_a_side = bool(column.made_from) and column.made_from[0].level == "unit"
        return not (column.symmetric or is_a_side or self._both_ways(column.name))


def _parts() -> list[Declarations]:
    return cast(list[Declarations], assembly.parts())


def _theme_order(variable: Variable) -> int:
    return THEMES.index(variable.theme) if variable.theme in THEMES else len(THEMES)
