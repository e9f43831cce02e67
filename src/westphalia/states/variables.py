"""How a source or an analysis declares its part of the schema, and its variables of states and of their pairs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.network import transforms
from westphalia.network.conversions import Tie
from westphalia.network.variable import Kind, Role, Values, Variable
from westphalia.schema.elements import Element, Property, Series
from westphalia.schema.table import ENDS, Table, series_table
from westphalia.states.history import Arrays, History
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot

NUMERIC = {"flag", "integer", "float"}
Matrices = dict[str, Values]
"""Several variables of one year, by name."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GraphVariable(Variable):
    """A variable that is computed from the graph's rows, and says which those are."""

    values: Callable[[Any], Values]
    """Takes a `StateSnapshot`."""
    reads: Reads
    stored: Property | None = None
    """The `StateYear` property or the series that holds it as it is."""
    once_loaded: bool = False
    """Users may have a `StateYear` property of this name, so it is the source's only if its `Source` node says so."""

    def table(self, rows: pd.DataFrame) -> Table:
        """For the graph, from a column of its name and the keys: `ccode` and `year`, or `ccode1`, `ccode2` and `year`.

        A symmetric series has one row for a pair, in either order.
        """
        if not isinstance(self.stored, Series):
            return state_table(rows, [self])
        rows = rows.rename(columns=ENDS)
        if self.symmetric:
            rows = pd.concat([rows, rows.rename(columns={"start_ccode": "end_ccode", "end_ccode": "start_ccode"})])
        if len(repeats := rows.loc[rows.duplicated([*ENDS.values(), "year"]), [*ENDS.values(), "year"]]):
            raise WestphaliaError("{} has two rows for {} and {} in {}.".format(self.name, *repeats.iloc[0]))
        return series_table([self.stored], rows)


@dataclass(frozen=True, kw_only=True)
class Declarations:
    """What a source or an analysis adds to the graph's schema and to the catalogue of variables."""

    elements: Sequence[Element] = ()
    """The labels and relationship types that it creates."""
    properties: Mapping[str, Sequence[Property]] = field(default_factory=dict)
    """By label, those that it adds to another's nodes, beside its `state_variable`s."""
    variables: Sequence[Variable] = ()
    ties: Sequence[Tie] = ()
    """Its kinds of edge in a snapshot. A series is one without being listed."""

    def properties_on(self, label: str) -> list[Property]:
        stored = self._state_columns(once_loaded=False) if label == schema.STATE_YEAR.name else ()
        return [*stored, *self.properties.get(label, ())]

    @property
    def columns_once_loaded(self) -> list[Property]:
        """Those of its `StateYear` properties that are `once_loaded`."""
        return self._state_columns(once_loaded=True)

    def _state_columns(self, *, once_loaded: bool) -> list[Property]:
        return [
            variable.stored
            for variable in self.variables
            if isinstance(variable, GraphVariable) and variable.stored and variable.level == "unit"
            if variable.once_loaded == once_loaded
        ]


def state_variable(
    name: str, kind: Kind, meaning: str, unit: str = "", *, source: str, role: Role, **declared: Any
) -> GraphVariable:
    """A number that the source writes on `StateYear`. `declared` are further fields of `Variable`, such as `theme`."""
    stored = Property(name, cast(Any, kind), meaning, unit, owner=source)
    return from_property(stored, **{"role": role, "listed": "all"} | declared)


def state_table(rows: pd.DataFrame, variables: Sequence[GraphVariable]) -> Table:
    """For the graph, from `ccode`, `year` and a column for each of these `state_variable`s."""
    frame = rows[["ccode", "year", *(variable.name for variable in variables)]]
    return Table(schema.STATE_YEAR, frame, extra=tuple(Declarations(variables=variables).columns_once_loaded))


def series_variable(
    name: str, kind: Kind, meaning: str, unit: str = "", *, source: str, role: Role, symmetric: bool, **declared: Any
) -> GraphVariable:
    """A yearly number of pairs that the source writes as a series. A pair-year without one is missing."""
    stored = Series(name, cast(Any, kind), meaning, unit, owner=source, symmetric=symmetric)
    return from_series(stored, role=role, **declared)


def pair_variable(
    name: str, kind: Kind, meaning: str, unit: str = "", *, source: str, role: Role, reads: Reads, **declared: Any
) -> GraphVariable:
    """A variable of pairs that is computed from `reads`, by `values` or as its part of what `matrices` gives."""
    if matrices := declared.pop("matrices", None):
        declared["values"] = wraps(matrices)(lambda snapshot: snapshot.derive(matrices)[name])
    return GraphVariable(
        name=name,
        kind=kind,
        meaning=meaning,
        unit=unit,
        level="pair",
        source=source,
        role=role,
        reads=reads,
        **declared,
    )


def weak_link(variable: Variable, meaning: str) -> Variable:
    """`min_x` as one of the default dyad columns."""
    return replace(transforms.extreme(variable, "min"), meaning=meaning, kind="float", listed="default")


def from_property(stored: Property, **declared: Any) -> GraphVariable:
    """A numeric `StateYear` property as a variable."""
    values = partial(StateSnapshot.numbers, name=stored.name)
    return _as_stored(stored, level="unit", values=values, reads=Reads(columns=(stored.name,)), **declared)


def from_series(stored: Series, **declared: Any) -> GraphVariable:
    if not stored.symmetric:
        declared = {"meaning": f"{stored.meaning}, from state 1 to state 2"} | declared
    values, reads = partial(_series_matrix, name=stored.name), Reads(series=(stored.name,))
    return _as_stored(stored, level="pair", values=values, reads=reads, symmetric=stored.symmetric, **declared)


def from_results(stored: Property, *, of_years: bool) -> list[GraphVariable]:
    """An analysis's property of `StateYear` or `Year`. A list of a fixed length gives a variable for each item."""

    def values(snapshot: StateSnapshot, item: int | None) -> Values:
        if of_years:
            years = snapshot.history.arrays(schema.YEAR.name)
            given = years[stored.name][years["year"] == snapshot.year]
        else:
            given = snapshot.column(stored.name)
        numbers = given.astype(np.float64) if item is None else _items(given, item)
        return np.asarray(numbers[0] if len(numbers) else np.nan) if of_years else numbers

    reads = Reads(years=(stored.name,)) if of_years else Reads(columns=(stored.name,))
    declare = partial(
        _as_stored,
        level="period" if of_years else "unit",
        role="covariate",
        descriptive=True,
        listed="by name",
        reads=reads,
    )
    if stored.kind in NUMERIC:
        return [declare(stored, values=partial(values, item=None), is_code=stored.is_code)]
    return [
        declare(
            replace(stored, name=f"{stored.name}_{at + 1}", kind="float", meaning=f"{stored.meaning}: number {at + 1}"),
            values=partial(values, item=at),
        )
        for at in range(stored.items)
    ]


def reads_of(variables: Iterable[Variable]) -> Reads:
    """All that these variables are computed from."""
    ingredients = (ingredient for variable in variables for ingredient in variable.ingredients)
    return Reads.union(ingredient.reads for ingredient in ingredients if isinstance(ingredient, GraphVariable))


def sources_of(variable: Variable) -> set[str]:
    """Those that give its values. The state list gives every row, and counts only where a value is its own."""
    named = {ingredient.source for ingredient in variable.ingredients}
    return (reads_of([variable]).owners - {"states"} | named) - {""}


def _as_stored(stored: Property, **declared: Any) -> GraphVariable:
    described: dict[str, Any] = {"kind": stored.kind, "meaning": stored.meaning, "unit": stored.unit}
    described["descriptive"] = stored.descriptive
    return GraphVariable(name=stored.name, source=stored.owner, stored=stored, **described | declared)


def _items(lists: NDArray[np.object_], item: int) -> NDArray[np.float64]:
    """A user may have left a list short."""
    return np.array([np.nan if given is None or len(given) <= item else given[item] for given in lists], np.float64)


def _series_matrix(snapshot: StateSnapshot, name: str) -> Values:
    """From the row's state to the column's."""
    matrix = np.full((len(snapshot) + 1,) * 2, np.nan)  # The extra row and column take the states that are no members.
    if given := snapshot.history.derive(_series_by_year).get((name, snapshot.year)):
        matrix[snapshot.positions(given["start"]), snapshot.positions(given["end"])] = given["value"]
    return matrix[:-1, :-1]


def _series_by_year(history: History) -> dict[tuple[str, int], Arrays]:
    """From a list per pair. One series at a time, so that only the result has the size of them all."""
    table, by_year = history.tables[schema.DYAD_SERIES.name], {}
    for name in table["name"].unique().to_pylist():
        rows = table.filter(pc.field("name") == name)
        lengths = pc.list_value_length(rows["years"]).fill_null(0).to_numpy()
        flat = {end: np.repeat(rows[f"{end}_ccode"].to_numpy(), lengths) for end in ("start", "end")}
        flat["value"] = pc.list_flatten(rows["values"]).to_numpy()
        years = pd.Series(pc.list_flatten(rows["years"]).to_numpy())
        for year, places in years.groupby(years).indices.items():
            by_year[name, year] = {column: values[places] for column, values in flat.items()}
    return by_year
