"""The two camps that break the fewest ties. That number is the frustration index.

A positive tie is broken across the camps, and a negative one within a camp. A network splits with none broken unless a
cycle has an odd number of negative ties. So an integer programme picks the fewest ties that meet every such cycle found
so far, and the cycles that are left without those ties are added, until none is left. Often several splits are equally
good, and only what they all agree on is reported.

The problem is NP-hard. Past the limits below, which count work and so hold on any machine, a local search takes over,
and its split is only the best found.
"""

from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path

from westphalia.methods.balance.signs import Signs
from westphalia.methods.balance.triads import triad_census

Sides = NDArray[np.int64]
"""(units,) of ±1."""
Ties = NDArray[np.bool_]
MOST_CYCLES = 5000
MOST_PROGRAMMES = 200
MOST_FRACTIONAL = 100
"""Ties that a programme's linear relaxation breaks only in part."""
MOST_BRANCHES = 100
"""Nodes of one programme's branch and bound."""
STARTS = 100
"""Of the local search."""


@dataclass(frozen=True, kw_only=True)
class Camps:
    frustration: int
    is_exact: bool
    """Otherwise a split may exist that breaks fewer ties."""
    camps: NDArray[np.float64]
    """(units,): 1 for the larger, 2, or NaN for a unit that has no certain side."""
    broken: NDArray[np.float64]
    """(units,): its ties that the split breaks, or NaN if the best splits differ on one of them."""


class _TooHardError(Exception):
    """The exact search has reached one of its limits."""


def find_camps(signs: Signs, seed: int = 0) -> Camps:
    """Camps go to the largest part with a negative tie that is held together by ties on which all best splits agree.

    Nothing says how the other parts line up with it.
    """
    try:
        (sides, in_doubt), is_exact = _exact_split(signs), True
    except _TooHardError:
        (sides, in_doubt), is_exact = _best_split_found(signs, np.random.default_rng(seed)), False
    broken, certain = _broken(signs, sides), signs * ~in_doubt
    parts = connected_components(certain != 0)[1]
    sizes = np.bincount(parts)[parts] * np.isin(parts, parts[(certain < 0).any(axis=1)])
    placed = (parts == parts[sizes.argmax()]) & (sizes > 0)
    larger = np.sign(sides[placed].sum()) or sides[placed.argmax()]
    return Camps(
        frustration=int(broken.sum()) // 2,
        is_exact=is_exact,
        camps=np.where(placed, np.where(sides == larger, 1, 2), np.nan),
        broken=np.where(in_doubt.any(axis=1), np.nan, broken.sum(axis=1)),
    )


def _broken(signs: Signs, sides: Sides) -> Ties:
    return signs * np.outer(sides, sides) < 0


def _exact_split(signs: Signs) -> tuple[Sides, Ties]:
    """A best split, and the ties that some best splits break and others do not."""
    if sum(triad_census(signs)[1::2]) > MOST_CYCLES:
        raise _TooHardError
    search = _CycleSearch(signs)
    sides = search.best_sides(np.zeros(signs.shape, dtype=bool))
    ever = always = _broken(signs, sides)
    # A best split that avoids the ties in question as far as it can shows whether there is one that we have not seen.
    while ((other := _broken(signs, search.best_sides(ever))) & ~ever).any():
        ever, always = ever | other, always & other
    while (~(other := _broken(signs, search.best_sides(always))) & always).any():
        always = always & other
    return sides, ever != always


def _best_split_found(signs: Signs, rng: np.random.Generator) -> tuple[Sides, Ties]:
    """From the leading eigenvector and from random splits, move the unit that mends the most ties until none does.

    A tie is in doubt if equally good results differ on it, or if one of its units could change sides at no cost.
    """
    weights, starts = signs.astype(np.float64), np.arange(STARTS)
    splits = rng.choice([-1, 1], (STARTS, len(signs)))
    splits[0] = np.where(np.linalg.eigh(weights)[1][:, -1] < 0, -1, 1)
    # A unit's support is its kept ties less its broken ones.
    pulls = splits @ weights
    while (support := splits * pulls).min() < 0:
        improvable = starts[support.min(axis=1) < 0]
        moved = support[improvable].argmin(axis=1)
        splits[improvable, moved] *= -1
        pulls[improvable] += 2 * splits[improvable, moved, None] * weights[moved]
    best = support.sum(axis=1) == support.sum(axis=1).max()
    differ = np.abs(splits[best].T @ splits[best]) < best.sum()
    undecided = (support[best] == 0).any(axis=0)
    return splits[best][0], (differ | np.logical_or.outer(undecided, undecided)) & (signs != 0)


@dataclass
class _CycleSearch:
    signs: Signs
    cycles: set[frozenset[int]] = field(default_factory=set)
    """The odd ones so far, as the numbers of their ties."""
    programmes: int = 0

    def best_sides(self, avoided: Ties) -> Sides:
        """Of the best splits, one that breaks the fewest `avoided` ties."""
        signs, (i, j) = self.signs, np.nonzero(np.triu(self.signs))
        numbers = np.zeros(signs.shape, dtype=np.intp)
        numbers[i, j] = numbers[j, i] = np.arange(len(i))
        costs = 1 + avoided[i, j].sum() + avoided[i, j]
        while True:
            kept = signs * ~self._cheapest_to_break(costs)[numbers] if self.cycles else signs
            # Each unit twice, once per camp. A positive tie stays within a camp and a negative one crosses, so a path
            # from a unit to its own double is a cycle with an odd number of negative ties.
            double = csr_array(np.block([[kept > 0, kept < 0], [kept < 0, kept > 0]]))
            here, there = connected_components(double)[1].reshape(2, len(signs))
            if (here != there).all():
                return np.where(here < there, 1, -1)
            self.cycles |= {
                frozenset(numbers[one, other] for one, other in cycle) for cycle in _odd_cycles(kept, double)
            }

    def _cheapest_to_break(self, costs: NDArray[np.int64]) -> Ties:
        """(ties,): the cheapest that meet every cycle."""
        self.programmes += 1
        if len(self.cycles) > MOST_CYCLES or self.programmes > MOST_PROGRAMMES:
            raise _TooHardError
        rows = np.repeat(np.arange(len(self.cycles)), [len(cycle) for cycle in self.cycles])
        used, columns = np.unique([tie for cycle in self.cycles for tie in cycle], return_inverse=True)
        meets = LinearConstraint(csr_array((np.ones(len(rows)), (rows, columns))), lb=1)
        solve = partial(milp, costs[used], constraints=meets, bounds=Bounds(0, 1))
        # The linear relaxation is quick, usually whole already, and otherwise tells how hard the rest will be.
        solved = solve()
        fractional = np.count_nonzero(np.abs(solved.x - solved.x.round()) > 1e-6)
        if fractional > MOST_FRACTIONAL:
            raise _TooHardError
        if fractional:
            solved = solve(integrality=1, options={"mip_rel_gap": 0, "node_limit": MOST_BRANCHES})
        if not solved.success:
            raise _TooHardError
        return np.isin(np.arange(len(costs)), used[solved.x > 0.5])


def _odd_cycles(signs: Signs, double: csr_array) -> list[list[tuple[Any, Any]]]:
    """All the unbalanced triads, or if there is none, the shortest odd cycle through each negative tie."""
    units, (i, j) = len(signs), np.nonzero(np.triu(signs < 0))
    ties, thirds = np.nonzero(signs[i] * signs[j] > 0)
    if len(ties):
        return [[(one, other), (one, k), (other, k)] for one, other, k in zip(i[ties], j[ties], thirds, strict=True)]
    cycles = []
    _, predecessors = shortest_path(double, unweighted=True, indices=np.arange(units), return_predecessors=True)
    for one, other in zip(i, j, strict=True):
        path = [other]
        while (before := predecessors[one, path[-1]]) >= 0:
            path.append(before)
        if len(path) > 1:
            cycles.append([(one, other), *pairwise(np.array(path) % units)])
    return cycles
