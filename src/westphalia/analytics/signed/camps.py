"""The two camps that break the fewest ties, exactly. That number is the frustration index.

A tie is broken by an alliance across the camps or a dispute within one. A network splits with none broken unless a
cycle has an odd number of disputes. So an integer programme picks the fewest ties that meet every such cycle found so
far, and the cycles that are left without those ties are added, until none is left.

Often several splits are equally good. Only what they all agree on is reported.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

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
    """(states,): 1 for the larger, 2, or NaN for a state that has no certain side."""
    broken: NDArray[np.float64]
    """(states,): its ties that the split breaks, or NaN if the best splits differ on one of them."""


def find_camps(signs: Signs) -> Camps:
    """Camps go to the largest part with a dispute that is held together by ties on which all best splits agree.

    Nothing says how the other parts line up with it.
    """
    best = partial(_best_sides, signs, set())
    sides = best(np.zeros(signs.shape, dtype=bool))
    ever = always = _broken(signs, sides)
    # A best split that avoids the ties in question as far as it can shows whether there is one that we have not seen.
    while ((other := _broken(signs, best(ever))) & ~ever).any():
        ever, always = ever | other, always & other
    while (~(other := _broken(signs, best(always))) & always).any():
        always = always & other
    certain = signs * (ever == always)
    parts = connected_components(certain != 0)[1]
    sizes = np.bincount(parts)[parts] * np.isin(parts, parts[(certain < 0).any(axis=1)])
    placed = (parts == parts[sizes.argmax()]) & (sizes > 0)
    larger = np.sign(sides[placed].sum()) or sides[placed.argmax()]
    return Camps(
        int(_broken(signs, sides).sum()) // 2,
        np.where(placed, np.where(sides == larger, 1, 2), np.nan),
        np.where((certain == signs).all(axis=1), always.sum(axis=1), np.nan),
    )


def _broken(signs: Signs, sides: NDArray[np.int64]) -> NDArray[np.bool_]:
    return signs * np.outer(sides, sides) < 0


def _best_sides(signs: Signs, cycles: set[frozenset[int]], avoided: NDArray[np.bool_]) -> NDArray[np.int64]:
    """(states,) of ±1: of the best splits, one that breaks the fewest `avoided` ties. It adds to `cycles`."""
    states, (i, j) = len(signs), np.nonzero(np.triu(signs))
    numbers = np.zeros(signs.shape, dtype=np.intp)
    numbers[i, j] = numbers[j, i] = np.arange(len(i))
    costs = 1 + avoided[i, j].sum() + avoided[i, j]
    while True:
        kept = signs * ~_cheapest_that_meet(list(cycles), costs)[numbers] if cycles else signs
        # Each state twice, once per camp. An alliance stays within a camp and a dispute crosses, so a path from a state
        # to its own double is a cycle with an odd number of disputes.
        double = csr_array(np.block([[kept > 0, kept < 0], [kept < 0, kept > 0]]))
        here, there = connected_components(double)[1].reshape(2, states)
        if (here != there).all():
            return np.where(here < there, 1, -1)
        cycles |= {frozenset(numbers[one, other] for one, other in cycle) for cycle in _odd_cycles(kept, double)}


def _odd_cycles(signs: Signs, double: csr_array) -> list[list[tuple[Any, Any]]]:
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


def _cheapest_that_meet(cycles: list[frozenset[int]], costs: NDArray[np.int64]) -> NDArray[np.bool_]:
    rows = np.repeat(np.arange(len(cycles)), [len(cycle) for cycle in cycles])
    used, columns = np.unique([tie for cycle in cycles for tie in cycle], return_inverse=True)
    meets = LinearConstraint(csr_array((np.ones(len(rows)), (rows, columns))), lb=1)
    solved = milp(costs[used], constraints=meets, integrality=1, bounds=Bounds(0, 1), options={"mip_rel_gap": 0})
    return np.isin(np.arange(len(costs)), used[solved.x > 0.5])
