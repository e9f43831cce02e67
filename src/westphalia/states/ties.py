"""Ties between the states of one year, as matrices derived from spells.

A matrix is symmetric unless its description says that it is about the first state of the pair.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia import schema
from westphalia.states.history import Arrays, History, Reads
from westphalia.states.system import Matrices, Matrix, System

USE_OF_FORCE = 4


def highest(blank: Matrix, spells: Arrays, values: Any, reverse: Any = None) -> Matrix:
    """Each pair's highest value over its spells; `reverse` gives the values from j to i, if others.

    An unknown value makes the pair unknown, unless another spell has one above zero.
    """
    i, j = np.concatenate([spells["i"], spells["j"]]), np.concatenate([spells["j"], spells["i"]])
    given = np.empty((2, len(spells["i"])), dtype=np.float32)
    given[0], given[1] = values, values if reverse is None else reverse
    matrix = blank.copy()
    np.fmax.at(matrix, (i, j), given.ravel())
    unknown = np.isnan(given.ravel()) & (matrix[i, j] == 0)
    matrix[i[unknown], j[unknown]] = np.nan
    return matrix


def contiguity(system: System) -> Matrices:
    spells, blank = system.spells(schema.CONTIGUOUS), system.blank("contiguity")
    closeness = highest(blank, spells, 6 - spells["type"])
    closest = np.where(closeness > 0, 6 - closeness, closeness)
    return {"contiguity": closest, "land_contiguity": highest(blank, spells, spells["type"] == 1)}


def alliances(system: System) -> Matrices:
    spells, blank = system.spells(schema.ALLIED_WITH), system.blank("alliances")
    matrices = {duty.name: highest(blank, spells, spells[duty.name]) for duty in schema.OBLIGATIONS}
    if not system.history.derive(_offense_is_coded):
        matrices["offense"] = highest(blank * np.nan, spells, spells["offense"])
    pacts = highest(blank, system.spells(schema.NONAGGRESSION_WITH), 1)

    owed = system.history.derive(_defence_owed)[spells["row"]]
    return matrices | {
        "allied": highest(blank, spells, 1),
        "nonaggression": np.where(pacts == 1, pacts, matrices["nonaggression"]),
        "defends": highest(blank, spells, owed[:, 0], owed[:, 1]),
    }


def _offense_is_coded(history: History) -> bool:
    return "cow" not in history.arrays(schema.ALLIED_WITH.name)["source"]


def _defence_owed(history: History) -> NDArray[np.float64]:
    """(alliance spells, 2): whether the start and the end owe defence."""
    spells = history.arrays(schema.ALLIED_WITH.name)
    owed = np.full((len(spells["defense"]), 2), np.nan)
    for row, defenders in enumerate(spells["defenders"]):
        if defenders is not None:
            owed[row] = [spells[side][row] in defenders.tolist() for side in ("start_ccode", "end_ccode")]
    return np.where(spells["defense"][:, None] == 0, 0, owed)


def under_way(system: System) -> Matrix:
    return highest(system.blank("dyadic_disputes"), system.spells(schema.IN_DISPUTE_WITH), 1)


def disputes(system: System) -> Matrices:
    spells, blank = system.spells(schema.IN_DISPUTE_WITH), system.blank("dyadic_disputes")
    onset = spells["from_year"] == system.year
    ended = (spells["to_year"] == system.year) & (spells["ongoing"] != 1)

    def began(side: str) -> NDArray[np.float64]:
        uncoded = np.isnan(spells["initiator"]) & np.isnan(spells["mutual"])
        return np.where(
            onset, np.where(uncoded, np.nan, (spells["initiator"] == spells[side]) | (spells["mutual"] == 1)), 0
        )

    levels = _hostility(spells, system.year)
    hostility = highest(blank, spells, levels)
    # A threat or a display says little of a year in which another of the pair's disputes is not coded.
    hostility[(highest(blank, spells, np.isnan(levels)) == 1) & (hostility < USE_OF_FORCE)] = np.nan
    return {
        "mid_ongoing": under_way(system),
        "mid_onset": highest(blank, spells, onset),
        "hostility": hostility,
        "initiator": highest(blank, spells, began("start_ccode"), began("end_ccode")),
        # An episode's deaths are known only once it is over.
        "fatality": highest(blank, spells, np.where(ended, spells["fatality"], np.nan)),
    }


def episodes(system: System) -> Matrices:
    """What a panel says of a year's disputes with hindsight, which a snapshot may not.

    The dispute that stands for a dyad-year is one that begins in it, then one between originators, then the most
    hostile in that year, then the one with the lowest number.
    """
    spells, blank = system.spells(schema.IN_DISPUTE_WITH), system.blank("dyadic_disputes")
    onset = spells["from_year"] == system.year
    pair = np.minimum(spells["i"], spells["j"]) * len(system) + np.maximum(spells["i"], spells["j"])
    order = np.lexsort((spells["dispute"], -_hostility(spells, system.year), spells["originators"] != 1, ~onset))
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


def wars(system: System) -> Matrices:
    spells, blank = system.spells(schema.AT_WAR_WITH), system.blank("wars")
    return {"war": highest(blank, spells, 1), "war_onset": highest(blank, spells, spells["from_year"] == system.year)}


def between_primaries(supporters: Iterable[Any]) -> NDArray[np.bool_]:
    """For UCDP's spells: neither of the two merely supports a party."""
    return np.array([own is None or not len(own) for own in supporters], dtype=bool)


def armed_conflicts(system: System) -> Matrices:
    spells, blank = system.spells(schema.IN_ARMED_CONFLICT_WITH), system.blank("armed_conflicts")
    primary = between_primaries(spells["supporters"])
    return {
        "ucdp_conflict": highest(blank, spells, primary),
        "ucdp_involved": highest(blank, spells, 1),
        "ucdp_intensity": highest(blank, spells, np.where(primary, spells["intensity"], 0)),
    }


def memberships(system: System) -> Matrix:
    """(states, organisations): 1 for a full member, and a row of NaN for a state-year that is not coded."""
    spells = system.spells(schema.MEMBER_OF)
    full = spells["status"] == "full"
    columns, organizations = pd.factorize(spells["end_code"][full])
    member = np.zeros((len(system), max(len(organizations), 1)), dtype=np.float32)
    member[spells["i"][full], columns] = 1
    member[np.isnan(system.column("igos_unknown"))] = np.nan
    return member


def shared_igos(system: System) -> Matrices:
    """A matrix product, by counting bits: BLAS would leave its threads spinning on the cores that write the panel."""
    member = memberships(system)
    shared = np.zeros((len(system),) * 2, dtype=np.float32)
    bits = np.packbits(np.pad(member == 1, ((0, 0), (0, -member.shape[1] % 64))), axis=1)
    for word in bits.view(np.uint64).T:
        shared += np.bitwise_count(word[:, None] & word)
    uncoded = np.isnan(member[:, 0])
    shared[uncoded] = shared[:, uncoded] = np.nan
    return {"shared_igos": shared}


@dataclass(frozen=True)
class Tie:
    """A kind of edge in a snapshot. Two states have one where its first attribute is above zero."""

    name: str
    matrices: Callable[[System], Matrices]
    attributes: tuple[str, ...]
    reads: Reads


CONTIGUITY = Tie("contiguity", contiguity, ("contiguity", "land_contiguity"), Reads((), (schema.CONTIGUOUS,)))
ALLIANCE = Tie(
    "alliance",
    alliances,
    ("allied", *(duty.name for duty in schema.OBLIGATIONS), "defends"),
    Reads((), (schema.ALLIED_WITH, schema.NONAGGRESSION_WITH)),
)
DISPUTE = Tie(
    "dispute",
    disputes,
    ("mid_ongoing", "mid_onset", "hostility", "initiator", "fatality"),
    Reads((), (schema.IN_DISPUTE_WITH,)),
)
IGO = Tie("igo", shared_igos, ("shared_igos",), Reads(("igos_unknown",), (schema.MEMBER_OF,)))
TIES = (CONTIGUITY, ALLIANCE, DISPUTE, IGO)
