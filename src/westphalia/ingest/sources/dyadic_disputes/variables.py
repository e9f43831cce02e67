"""The episodes of disputes in the graph, and what they say of a pair in a year.

A matrix is symmetric unless its description says that it is about the first state of the pair.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from westphalia import schema
from westphalia.ingest.sources.disputes import FATALITY, HOSTILITY
from westphalia.network import transforms
from westphalia.network.conversions import Tie
from westphalia.network.variable import Values, Variable, combined, derived
from westphalia.schema.elements import Property, Relationship
from westphalia.states.history import Arrays
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import Matrices, pair_variable

USE_OF_FORCE = 4
HALF_LIFE = 5
"""Years after which a past year of dispute counts half in `past_disputes`."""

IN_DISPUTE_WITH = Relationship(
    name="IN_DISPUTE_WITH",
    meaning="One episode of a dispute between two states.",
    owners=("dyadic_disputes",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    key=("dispute", "from_year"),
    inseparable=("from_year", "hostility_by_year"),
    properties=(
        Property("dispute", "integer", "MID number; a few have no `Dispute` node"),
        *schema.DATED_SPELL,
        HOSTILITY,
        Property("hostility_by_year", "integers", "Each year's own level, from `from_year` for as long as it is coded"),
        replace(FATALITY, meaning=f"{FATALITY.meaning}, and the least that is known if partly so"),
        Property("initiator", "integer", "The state that began the episode; missing if both or neither did"),
        Property("mutual", "flag", "The source codes both states as initiators"),
        Property("originators", "flag", "Both took part on the dispute's first day"),
    ),
)


def under_way(snapshot: StateSnapshot) -> Values:
    return highest(snapshot.blank("dyadic_disputes"), snapshot.spells(IN_DISPUTE_WITH.name), 1)


def disputes(snapshot: StateSnapshot) -> Matrices:
    spells, blank = snapshot.spells(IN_DISPUTE_WITH.name), snapshot.blank("dyadic_disputes")
    onset = spells["from_year"] == snapshot.year
    ended = (spells["to_year"] == snapshot.year) & (spells["ongoing"] != 1)

    def began(side: str) -> NDArray[np.float64]:
        uncoded = np.isnan(spells["initiator"]) & np.isnan(spells["mutual"])
        return np.where(
            onset, np.where(uncoded, np.nan, (spells["initiator"] == spells[side]) | (spells["mutual"] == 1)), 0
        )

    levels = _hostility(spells, snapshot.year)
    hostility = highest(blank, spells, levels)
    # A threat or a display says little of a year in which another of the pair's disputes is not coded.
    hostility[(highest(blank, spells, np.isnan(levels)) == 1) & (hostility < USE_OF_FORCE)] = np.nan
    return {
        "mid_onset": highest(blank, spells, onset),
        "hostility": hostility,
        "initiator": highest(blank, spells, began("start_ccode"), began("end_ccode")),
        # An episode's deaths are known only once it is over.
        "fatality": highest(blank, spells, np.where(ended, spells["fatality"], np.nan)),
    }


def episodes(snapshot: StateSnapshot) -> Matrices:
    """What a panel says of a year's disputes with hindsight, which a snapshot may not.

    The dispute that stands for a dyad-year is one that begins in it, then one between originators, then the most
    hostile in that year, then the one with the lowest number.
    """
    spells, blank = snapshot.spells(IN_DISPUTE_WITH.name), snapshot.blank("dyadic_disputes")
    onset = spells["from_year"] == snapshot.year
    pair = np.minimum(spells["i"], spells["j"]) * len(snapshot) + np.maximum(spells["i"], spells["j"])
    order = np.lexsort((spells["dispute"], -_hostility(spells, snapshot.year), spells["originators"] != 1, ~onset))
    leading = np.zeros(len(pair), dtype=bool)
    leading[order[np.unique(pair[order], return_index=True)[1]]] = True
    distinct = np.unique(np.c_[pair, spells["dispute"]], axis=0)[:, 0]
    dispute = highest(blank, spells, np.where(leading, spells["dispute"], 0))
    return {
        "dispute": np.where(dispute > 0, dispute, np.nan),
        "joiner": highest(blank, spells, np.where(leading, 1 - spells["originators"], 0)),
        "fatal_onset": highest(blank, spells, np.where(onset, np.sign(spells["fatality"]), 0)),
        "mid_count": highest(blank, spells, (pair[:, None] == distinct).sum(axis=1)),
    }


def _hostility(spells: Arrays, year: int) -> NDArray[np.float64]:
    """Each episode's level in this year. It is NaN where `hostility_by_year` has a gap or has ended."""
    levels = spells["hostility"].astype(float)
    for at, (yearly, first) in enumerate(zip(spells["hostility_by_year"], spells["from_year"], strict=True)):
        if yearly is not None:
            levels[at] = yearly[year - first] if year - first < len(yearly) else np.nan
    return levels


def _years_until_over(snapshot: StateSnapshot) -> Values:
    """For the episodes that begin in the year, whose deaths are known only then."""
    spells = snapshot.spells(IN_DISPUTE_WITH.name)
    years = np.where(spells["ongoing"] == 1, np.inf, spells["to_year"] - snapshot.year)
    return highest(np.zeros((len(snapshot),) * 2), spells, np.where(spells["from_year"] == snapshot.year, years, 0))


_outcome = partial(
    pair_variable,
    source="dyadic_disputes",
    role="outcome",
    theme="conflict",
    reads=Reads(relationships=(IN_DISPUTE_WITH.name,)),
)
ONSET = _outcome("mid_onset", "flag", "A dispute episode between the two begins", matrices=disputes)
ONGOING = _outcome("mid_ongoing", "flag", "A dispute between the two is under way, new or not", values=under_way)
INITIATOR = _outcome(
    "initiator", "flag", "State 1 begins an episode against state 2", matrices=disputes, symmetric=False
)
LEVEL = _outcome(
    "hostility",
    "integer",
    "The year's highest level, where coded: 0 no dispute, 2 threat, 3 display, 4 force, 5 war",
    matrices=disputes,
)
DEATHS = _outcome(
    "fatality",
    "integer",
    "Deaths in an episode that ends, from 0 to 6; missing while one goes on",
    matrices=disputes,
    listed="by name",
)
_QUIET_YEARS = transforms.periods_since(ONGOING, "years_since_mid_ongoing")
_EARLIER_DISPUTES = transforms.before_the_period(transforms.decayed(ONGOING, HALF_LIFE))


def _peace_years(name: str, meaning: str, power: int) -> Variable:
    """Unlike `years_since_mid_ongoing`, they end with the data."""

    def values(snapshot: StateSnapshot) -> Values:
        return (snapshot.unmasked(_QUIET_YEARS) + snapshot.blank(ONGOING.source)) ** power

    unit = "years" if power == 1 else f"years^{power}"
    return derived(name, meaning, _QUIET_YEARS, values=values, unit=unit)


VARIABLES = (
    ONSET,
    ONGOING,
    _outcome("mid_count", "integer", "Disputes under way between the two", "disputes", matrices=episodes),
    _outcome(
        "dispute",
        "integer",
        "Number of the dispute that stands for the year; missing if there is none",
        matrices=episodes,
        is_code=True,
    ),
    INITIATOR,
    _outcome(
        "joiner",
        "flag",
        "In the dispute that stands for the year, at least one of the two is no originator",
        matrices=episodes,
    ),
    _outcome(
        "fatal_onset",
        "flag",
        "An episode begins that will cost lives; missing if that is unknown",
        matrices=episodes,
        delay=_years_until_over,
    ),
    LEVEL,
    DEATHS,
    _peace_years("peace_years", "Dyad-years without a dispute directly before this one", 1),
    _peace_years("peace_years_squared", "Peace years, squared", 2),
    _peace_years("peace_years_cubed", "Peace years, cubed", 3),
    combined(
        "past_disputes",
        "log(1 + earlier years in dispute, each halved every five years)",
        np.log1p,
        _EARLIER_DISPUTES,
        listed="by name",
    ),
)
TIE = Tie("dispute", (ONGOING, ONSET, LEVEL, INITIATOR, DEATHS), order=3)
