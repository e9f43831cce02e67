"""The two camps that break the fewest ties, exactly. That number is the frustration index.

A tie is broken by an alliance across the camps or a dispute within one. A network splits with none broken unless a
cycle has an odd number of disputes. So an integer programme picks the fewest ties that meet every such cycle found so
far, and the cycles that are left without those ties are added, until none is left.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path

Signs = NDArray[np.int8]


@dataclass(frozen=True)
class Camps:
    frustration: int
    camps: NDArray[np.float64]
    """(states,): 1 for the larger, 2, or NaN for a state that has no side."""
    broken: NDArray[np.int64]
    """(states,): its ties that the split breaks."""


def find_camps(signs: Signs) -> Camps:
    """Only the largest connected part that has a dispute gets camps, as nothing lines other parts up with it.

    Nor does a state get one if it would break as many ties on either side.
    """
    sides = _best_sides(signs)
    broken = (signs * np.outer(sides, sides) < 0).sum(axis=1)
    parts = connected_components(signs != 0)[1]
    sizes = np.bincount(parts)[parts] * np.isin(parts, parts[(signs < 0).any(axis=1)])
    placed = (parts == parts[sizes.argmax()]) & (sizes > 0) & (2 * broken < np.count_nonzero(signs, axis=1))
    larger = np.sign(sides[placed].sum()) or sides[placed.argmax()]
    return Camps(int(broken.sum()) // 2, np.where(placed, np.where(sides == larger, 1, 2), np.nan), broken)


def _best_sides(signs: Signs) -> NDArray[np.int64]:
    """(states,) of ±1."""
    states, (i, j) = len(signs), np.nonzero(np.triu(signs))
    numbers = np.zeros(signs.shape, dtype=np.intp)
    numbers[i, j] = numbers[j, i] = np.arange(len(i))
    cycles: set[frozenset[int]] = set()
    kept = signs
    while True:
        # Each state twice, once per camp. An alliance stays within a camp and a dispute crosses, so a path from a state
        # to its own double is a cycle with an odd number of disputes.
        double = csr_array(np.block([[kept > 0, kept < 0], [kept < 0, kept > 0]]))
        here, there = connected_components(double)[1].reshape(2, states)
        if (here != there).all():
            return np.where(here < there, 1, -1)
        cycles |= {frozenset(numbers[one, other] for one, other in cycle) for cycle in _odd_cycles(kept, double)}
        removed = _fewest_that_meet(list(cycles), len(i))
        kept = signs * ~removed[numbers]


def _odd_cycles(signs: Signs, double: csr_array) -> list[list[tuple[int, int]]]:
    """All the unbalanced triads, or if there is none, the shortest odd cycle through each dispute."""
    states, (i, j) = len(signs), np.nonzero(np.triu(signs < 0))
    ties, thirds = np.nonzero(signs[i] * signs[j] > 0)
    if len(ties):
        return [[(one, other), (one, k), (other, k)] for one, other, k in zip(i[ties], j[ties], thirds, strict=True)]
    cycles = []
    _, befores = shortest_path(double, unweighted=True, indices=i, return_predecessors=True)
    for one, other, before in zip(i, j, befores, strict=True):
        path = [other]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        if len(path) > 1:
            cycles.append([(one, other), *pairwise(np.array(path) % states)])
    return cycles


def _fewest_that_meet(cycles: list[frozenset[int]], ties: int) -> NDArray[np.bool_]:
    rows = np.repeat(np.arange(len(cycles)), [len(cycle) for cycle in cycles])
    used, columns = np.unique([tie for cycle in cycles for tie in cycle], return_inverse=True)
    meets = LinearConstraint(csr_array((np.ones(len(rows)), (rows, columns))), lb=1)
    ones = np.ones(len(used))
    solved = milp(ones, constraints=meets, integrality=ones, bounds=Bounds(0, 1), options={"mip_rel_gap": 0})
    return np.isin(np.arange(ties), used[solved.x > 0.5])
