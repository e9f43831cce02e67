"""The states' circumstances, disputes apart: their borders, treaties, power and politics as last known."""

import numpy as np

from westphalia.core import dyad_measures, ties
from westphalia.core.history import Arrays
from westphalia.core.system import Matrices, Matrix, System


class Setting:
    """Over all states that ever existed. A gap takes the last known value, and a state that leaves loses them all."""

    def __init__(self, states: int) -> None:
        self._size = states
        self.pairs: Matrices = {}
        self.states: Arrays = {}

    def add(self, system: System) -> None:
        """The year after the last that was added."""
        for known, now, axes in ((self.pairs, _pairs(system), 2), (self.states, _states(system), 1)):
            block = np.ix_(*[system.places] * axes)
            for name, values in now.items():
                before, known[name] = known.get(name), np.full((self._size,) * axes, np.nan, np.float32)
                known[name][block] = values if before is None else np.where(np.isnan(values), before[block], values)


def _states(system: System) -> Arrays:
    people, spending = system.numbers("tpop"), system.numbers("milex")
    return {name: system.numbers(name) for name in ("major", "cinc", "democracy", "ideal_point")} | {
        "militarization": system.numbers("milper") / np.where(people > 0, people, np.nan),
        "military_spending": spending / (np.nansum(spending) or np.nan),
    }


def _pairs(system: System) -> Matrices:
    contiguity, treaties = system.derive(ties.contiguity)["contiguity"], system.derive(ties.alliances)
    shared = system.derive(ties.shared_igos)["shared_igos"]
    return {
        "closeness": np.where(contiguity > 0, 6 - contiguity, contiguity),
        "capital_distance": dyad_measures.capital_distance(system),
        "allied": treaties["allied"],
        "defense": treaties["defense"],
        "igo_overlap": overlap(shared),
    }


def overlap(shared: Matrix) -> Matrix:
    """Jaccard's index, from the counts of what each two have in common."""
    either = np.add.outer(shared.diagonal(), shared.diagonal()) - shared
    return shared / np.maximum(either, 1)
