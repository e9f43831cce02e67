"""The states' circumstances, disputes apart: their borders, treaties, power, politics and armed conflicts."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from westphalia.states import dyad_measures, ties
from westphalia.states.history import Arrays
from westphalia.states.system import Matrices, Matrix, System

LONGEST_GAP = 5
"""Years within a source's coverage for which a last known value stands. Taiwan's votes of 1971 say nothing today."""
CONFLICT_HALF_LIFE = 3
UCDP = "armed_conflicts"


def _numbers(*names: str) -> Callable[[System], Arrays]:
    return lambda system: {name: system.numbers(name) for name in names}


def _capabilities(system: System) -> Arrays:
    people, spending = system.numbers("tpop"), system.numbers("milex")
    return {
        "cinc": system.numbers("cinc"),
        "militarization": system.numbers("milper") / np.where(people > 0, people, np.nan),
        "military_spending": spending / (np.nansum(spending) or np.nan),
    }


def _contiguity(system: System) -> Matrices:
    contiguity = ties.contiguity(system)["contiguity"]
    return {"closeness": np.where(contiguity > 0, 6 - contiguity, contiguity)}


def _treaties(system: System) -> Matrices:
    treaties = ties.alliances(system)
    return {name: treaties[name] for name in ("allied", "defense")}


def _conflicts(system: System) -> Matrices:
    conflicts = ties.armed_conflicts(system)
    return {"armed_conflict": conflicts["ucdp_conflict"], "opposed_troops": conflicts["ucdp_involved"]}


INPUTS: dict[str, Callable[[System], Arrays]] = {
    "contiguity": _contiguity,
    "territories": lambda system: {"capital_distance": dyad_measures.capital_distance(system)},
    "alliances": _treaties,
    "igos": lambda system: {"igo_overlap": overlap(ties.shared_igos(system)["shared_igos"])},
    UCDP: _conflicts,
    "states": _numbers("major"),
    "capabilities": _capabilities,
    "democracy": _numbers("democracy"),
    "ideal_points": _numbers("ideal_point"),
}
"""By source: a number per state, or per pair."""
Lags = Mapping[str, int]
"""By source, how many years before the target its inputs are from."""


class Setting:
    """One source's inputs, over all states that ever existed. A state that leaves the system loses them."""

    def __init__(self, source: str, states: int) -> None:
        self._source, self._size = source, states
        self._gaps: Arrays = defaultdict(lambda: np.zeros(()))
        self.known: Arrays = {}

    def add(self, system: System) -> None:
        """The year after the last that was added. Armed conflicts add up, decayed; all else is replaced."""
        covered = system.history.covers(self._source, system.year)
        for name, values in INPUTS[self._source](system).items():
            now = np.full((self._size,) * values.ndim, np.nan, np.float32)
            block, before = np.ix_(*[system.places] * values.ndim), self.known.get(name, now.copy())
            now[block] = values
            if self._source == UCDP:
                now += np.nan_to_num(before) * np.float32(0.5 ** (1 / CONFLICT_HALF_LIFE))
            self._gaps[name] = gap = np.isnan(now) * (self._gaps[name] + covered)
            now[block] = np.where(np.isnan(values) & (gap[block] <= LONGEST_GAP), before[block], now[block])
            self.known[name] = now


def overlap(shared: Matrix) -> Matrix:
    """Jaccard's index, from the counts of what each two have in common."""
    either = np.add.outer(shared.diagonal(), shared.diagonal()) - shared
    return shared / np.maximum(either, 1)
