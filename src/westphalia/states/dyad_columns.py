"""The columns of the dyad panel: what each means, what it is read from, and its matrix for a year."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from westphalia import schema
from westphalia.errors import WestphaliaError, unknown
from westphalia.schema.elements import Kind, Property, Series
from westphalia.states import dyad_measures as measures
from westphalia.states import ties
from westphalia.states.dyad_measures import Measure
from westphalia.states.history import History, Reads
from westphalia.states.system import Matrices, System

DYAD_KEYS = (
    Property("ccode1", "integer", "COW code of state 1; the lower code in an undirected panel"),
    Property("ccode2", "integer", "COW code of state 2"),
    schema.YEAR_NUMBER,
    Property("name1", "text", "Name of state 1 in that year"),
    Property("name2", "text", "Name of state 2 in that year"),
)
DEFAULT_SIDES = {"major", "cinc", "democracy"}
TRADE = "trade"


@dataclass(frozen=True)
class DyadColumn:
    about: Property
    reads: Reads
    matrix: Measure
    """Rows are the first state and columns the second."""
    lagged: bool = True
    """A covariate, which `lag` takes from the year before."""
    symmetric: bool = True
    default: bool = True

    @property
    def outcome(self) -> bool:
        """It tells of conflict in the row's own year."""
        return not self.lagged and not self.about.name.startswith(("peace_years", "past_disputes", "relevant"))

    @property
    def sources(self) -> set[str]:
        """Those that give its values. The state list gives every row, and counts only for its major powers."""
        owners = (self.reads.owners | {self.about.owner}) - {"", "states"}
        return owners | {"states"} if "major" in self.reads.columns else owners


def _ties(matrices: Callable[[System], Matrices], reads: Reads, *, lagged: bool) -> Callable[..., DyadColumn]:
    def column(name: str, kind: Kind, meaning: str, unit: str = "", **traits: bool) -> DyadColumn:
        return DyadColumn(
            Property(name, kind, meaning, unit), reads, lambda system: system.derive(matrices)[name], lagged, **traits
        )

    return column


def _from_states(
    name: str, meaning: str, unit: str, measure: Measure, *columns: str, default: bool = True
) -> DyadColumn:
    return DyadColumn(Property(name, "float", meaning, unit), Reads(columns), measure, default=default)


def _peace(name: str, meaning: str, power: int) -> DyadColumn:
    about = Property(name, "integer", meaning, "years" if power == 1 else f"years^{power}")
    return DyadColumn(about, ties.DISPUTE.reads, measures.peace_years(power), lagged=False)


def _trade(name: str, meaning: str, *, forward: bool, backward: bool) -> DyadColumn:
    about = Property(name, "float", meaning, "million current US dollars", owner=TRADE)
    measure = measures.series(TRADE, forward=forward, backward=backward)
    return DyadColumn(about, Reads(series=(TRADE,)), measure, symmetric=forward == backward, default=False)


_dispute = _ties(ties.disputes, ties.DISPUTE.reads, lagged=False)
_episode = _ties(ties.episodes, ties.DISPUTE.reads, lagged=False)
_war = _ties(ties.wars, Reads((), (schema.AT_WAR_WITH,)), lagged=False)
_ucdp = _ties(ties.armed_conflicts, Reads((), (schema.IN_ARMED_CONFLICT_WITH,)), lagged=False)
_border = _ties(ties.contiguity, ties.CONTIGUITY.reads, lagged=True)
_treaty = _ties(ties.alliances, ties.ALLIANCE.reads, lagged=True)
_igo = _ties(ties.shared_igos, ties.IGO.reads, lagged=True)

_PAIR_COLUMNS = (
    _dispute("mid_onset", "flag", "A dispute episode between the two begins"),
    _dispute("mid_ongoing", "flag", "A dispute between the two is under way, new or not"),
    _episode("mid_count", "integer", "Disputes under way between the two", "disputes"),
    _episode("dispute", "integer", "Number of the dispute that stands for the year; missing if there is none"),
    _dispute("initiator", "flag", "State 1 begins an episode against state 2", symmetric=False),
    _episode("joiner", "flag", "In the dispute that stands for the year, at least one of the two is no originator"),
    _episode("fatal_onset", "flag", "An episode begins that will cost lives; missing if that is unknown"),
    _dispute(
        "hostility",
        "integer",
        "The year's highest level, where coded: 0 no dispute, 2 threat, 3 display, 4 force, 5 war",
    ),
    _peace("peace_years", "Dyad-years without a dispute directly before this one", 1),
    _peace("peace_years_squared", "Peace years, squared", 2),
    _peace("peace_years_cubed", "Peace years, cubed", 3),
    _war("war", "flag", "The two are at war with each other, in a COW inter-state war"),
    _war("war_onset", "flag", "They come to be so in this year", default=False),
    _ucdp("ucdp_conflict", "flag", "The two are opposed primary parties of a UCDP interstate conflict"),
    _ucdp("ucdp_involved", "flag", "They have troops on opposite sides of a UCDP conflict, if only in support"),
    _ucdp("ucdp_intensity", "integer", "Of ucdp_conflict: 0 none, 1 from 25 deaths, 2 from 1,000", default=False),
    DyadColumn(
        Property("relevant", "flag", "Politically relevant: contiguous, or with a major power"),
        replace(ties.CONTIGUITY.reads, columns=("major",)),
        measures.relevant,
        lagged=False,
    ),
    _border("contiguity", "integer", "The year's closest: 0 none, 1 land, 2 to 5 ever wider water"),
    _border("land_contiguity", "flag", "The two share a land or river border"),
    _from_states(
        "capital_distance",
        "Great-circle distance between the capitals",
        "km",
        measures.capital_distance,
        "capital_location",
    ),
    _treaty("allied", "flag", "A treaty promises more than non-aggression"),
    *(_treaty(duty.name, "flag", f"{duty.meaning}, by either state") for duty in schema.OBLIGATIONS),
    _treaty("defends", "flag", "State 1 owes state 2 defence", symmetric=False),
    _igo(
        "shared_igos",
        "integer",
        "IGOs in which both are known to be full members; partly imputed before 1965",
        "organisations",
    ),
    DyadColumn(
        Property("either_major", "flag", "At least one is a major power"), Reads(("major",)), measures.either_major
    ),
    _from_states(
        "capability_ratio", "The weaker state's cinc over the stronger's", "0 to 1", measures.capability_ratio, "cinc"
    ),
    _from_states("min_democracy", "The lower democracy index", "0 to 1", measures.weak_link("democracy"), "democracy"),
    _from_states(
        "min_polity", "The lower Polity score", "−10 to 10", measures.weak_link("polity"), "polity", default=False
    ),
    _from_states(
        "min_gdp_per_capita",
        "The lower GDP per head",
        "constant US dollars",
        measures.weak_link("gdp_per_capita"),
        "gdp_per_capita",
    ),
    _from_states(
        "min_militarization",
        "The lower share of people under arms",
        "0 to 1",
        measures.weak_link("milper", "tpop"),
        "milper",
        "tpop",
    ),
    _from_states(
        "ideal_point_distance",
        "Distance between UN ideal points",
        "relative scale",
        measures.ideal_point_distance,
        "ideal_point",
    ),
    _trade("trade", "Trade in both directions; missing if either is", forward=True, backward=True),
    _trade("exports", "What state 1 sells to state 2", forward=True, backward=False),
    _trade("imports", "What state 1 buys from state 2", forward=False, backward=True),
)
PAIR_COLUMNS = {column.about.name: column for column in _PAIR_COLUMNS}
KEY_PAIR = DyadColumn(
    Property("key_pair", "flag", "Both states are in the year's key subgraph"),
    Reads((), (schema.KEY_TIE.name,)),
    measures.in_key_subgraph,
    lagged=False,
    default=False,
)
PAST_DISPUTES = DyadColumn(
    Property("past_disputes", "float", "log(1 + earlier years in dispute, each halved every five years)"),
    ties.DISPUTE.reads,
    measures.past_disputes,
    lagged=False,
    default=False,
)
_OPTIONAL = {"trade": TRADE, "min_polity": "polity"}
"""Columns that come by default once their optional source is loaded."""


@dataclass(frozen=True)
class Offer:
    """What a graph has to make columns from."""

    properties: Mapping[str, Property]
    """Of `StateYear`."""
    series: Mapping[str, Series]
    sources: Sequence[str] = ()

    @property
    def measurements(self) -> list[Property]:
        """The `StateYear` properties that are numbers, but neither keys nor results."""
        measured = (
            known for known in self.properties.values() if not known.result and known.name not in schema.STATE_YEAR.key
        )
        return [known for known in measured if known.kind in {"integer", "float", "flag"}]

    @property
    def dyad_columns(self) -> dict[str, DyadColumn]:
        added = (
            *side_columns(self.measurements),
            *series_columns(each for each in self.series.values() if each.name != TRADE),
        )
        return PAIR_COLUMNS | {column.about.name: column for column in added if column.about.name not in PAIR_COLUMNS}

    @property
    def named_columns(self) -> dict[str, DyadColumn]:
        """With those that come only by name."""
        extremes = extreme_columns([*self.measurements, *self.series.values()])
        return {column.about.name: column for column in (KEY_PAIR, PAST_DISPUTES, *extremes)} | self.dyad_columns


_BUILT_IN = Offer({known.name: known for known in schema.STATE_YEAR.properties}, {})


def side_columns(properties: Iterable[Property]) -> Iterator[DyadColumn]:
    """`cinc1` and `cinc2` for the numeric `StateYear` property `cinc`, and so on."""
    for known in properties:
        default = known.name in DEFAULT_SIDES or not schema.STATE_YEAR.is_fact(known.name)
        for which in (1, 2):
            about = replace(known, name=f"{known.name}{which}", meaning=f"{known.meaning}, state {which}")
            yield DyadColumn(about, Reads((known.name,)), measures.side(known.name, which), default=default)


def extreme_columns(properties: Iterable[Property]) -> Iterator[DyadColumn]:
    """`min_cinc` and `max_cinc` for `cinc`, and the same for a series. Neither depends on which code is lower."""
    for known in properties:
        for prefix, word, pick in (("min", "lower", np.minimum), ("max", "higher", np.maximum)):
            about = replace(known, name=f"{prefix}_{known.name}", meaning=f"{known.meaning}, the {word} of the two")
            if isinstance(known, Series):
                reads, one_way = Reads(series=(known.name,)), measures.series(known.name)
            else:
                reads, one_way = Reads((known.name,)), measures.side(known.name, 1)
            yield DyadColumn(about, reads, measures.extreme(one_way, pick), default=False)


def series_columns(series: Iterable[Series]) -> Iterator[DyadColumn]:
    """A directed series also has a column for the other direction, or an undirected panel would lose half of it."""
    for each in series:
        reads = Reads(series=(each.name,))
        if each.symmetric:
            yield DyadColumn(each, reads, measures.series(each.name))
            continue
        back = replace(each, name=f"{each.name}_reverse", meaning=f"{each.meaning}, from state 2 to state 1")
        yield DyadColumn(
            replace(each, meaning=f"{each.meaning}, from state 1 to state 2"), reads, measures.series(each.name)
        )
        yield DyadColumn(back, reads, measures.series(each.name, forward=False, backward=True))


def choose_dyad_columns(offer: Offer, names: Sequence[str] | None, directed: bool) -> list[DyadColumn]:
    """The named columns, where `cinc` stands for both sides, `all` for everything and `default` for the usual ones.

    In an undirected panel a one-way column would speak only for the lower code, so there it has to be named.
    """
    known = offer.named_columns
    offered = [name for name, column in offer.dyad_columns.items() if directed or column.symmetric]
    groups = {
        "all": offered,
        "default": [name for name in offered if known[name].default or _OPTIONAL.get(name) in offer.sources],
    }
    chosen: list[str] = []
    for name in names or ["default"]:
        if name in groups or name in known:
            chosen += groups.get(name, [name])
        elif f"{name}1" in known:
            chosen += [f"{name}1", f"{name}2"]
        elif name in offer.properties and name not in {"ccode", "year", "name"}:
            raise WestphaliaError(
                f"StateYear.{name} is a result, or holds something other than numbers, so dyads cannot have it."
            )
        elif name not in {key.name for key in DYAD_KEYS}:
            raise unknown("dyad column", name, known)
    if not directed:
        chosen = [column for name in chosen for column in _with_reverse(name, offer)]
    return [known[name] for name in dict.fromkeys(chosen)]


def _with_reverse(name: str, offer: Offer) -> list[str]:
    """A user's directed series needs both its columns where a pair has one row, or half its values are lost."""
    for series in offer.series.values():
        if not series.symmetric and series.name != TRADE and name in (both := [series.name, f"{series.name}_reverse"]):
            return [name, *both]
    return [name]


def model_columns(offer: Offer, names: Iterable[str]) -> list[DyadColumn]:
    """The named columns for a model of undirected pairs, where `cinc` stands for `min_cinc` and `max_cinc`."""
    known, chosen = offer.named_columns, []
    for name in names:
        if name not in known and f"max_{name}" not in known:
            raise unknown("dyad column", name, known)
        chosen += [name] if name in known else [f"min_{name}", f"max_{name}"]
    return [known[name] for name in dict.fromkeys(chosen)]


def model_reads(names: Sequence[str]) -> Reads:
    """What `columns_in` will need for these names."""
    known = _BUILT_IN.named_columns
    built_in = model_columns(_BUILT_IN, (name for name in names if name in known or f"max_{name}" in known))
    # As in a panel, a user's column goes before one of ours that comes only by name.
    own = tuple(name for name in names if name not in PAIR_COLUMNS)
    return Reads.union([Reads(variables=own), *(column.reads for column in built_in)])


def columns_in(history: History, names: Iterable[str]) -> list[DyadColumn]:
    series = {name: known for name, known in history.added.items() if isinstance(known, Series)}
    properties = {name: known for name, known in history.added.items() if name not in series}
    return model_columns(Offer({**_BUILT_IN.properties, **properties}, series), names)
