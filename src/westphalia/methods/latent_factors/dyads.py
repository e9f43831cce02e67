"""The rows of a model, arranged by pair.

A pair is two units, whatever their order. It has two sides: 0 is sent by its first unit and 1 by its second. An
undirected pair uses side 0 only. A dyad is a pair in one period, so it has one row or two.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular

from westphalia.network.snapshot import Places

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True, eq=False)
class Dyads:
    """Rows in the order of pair, period and side, so that the two rows of a dyad are neighbours."""

    directed: bool
    binary: bool
    units: Places
    """(units,): the places in the network of those that have a row."""
    pairs: Places
    """(pairs, 2): places in `units`, the lower first."""
    cell: Places
    """(rows,): twice the row's pair, plus its side."""
    period: Places
    """(rows,): numbered from 0."""
    reverse: Places
    """(rows,): the other row of the same dyad, or -1."""
    outcome: Floats
    """(rows,)"""
    matrix: Floats
    """(rows, terms): the design matrix as it was given."""
    whitening: Floats
    """(terms, terms): makes the columns orthogonal, with a mean square of 1. The sampler works on that scale."""

    @classmethod
    def arrange(
        cls, outcome: Floats, matrix: Floats, ends: Places, period: Places, *, directed: bool, binary: bool
    ) -> Self:
        """From rows in any order. `ends` is (rows, 2), with the sender first. The matrix must have full rank."""
        units, ends = np.unique(ends, return_inverse=True)
        codes, pair = np.unique(ends.min(axis=1) * len(units) + ends.max(axis=1), return_inverse=True)
        side = (ends[:, 0] > ends[:, 1]) & directed
        order = np.lexsort((side, period, pair))
        pair, period = pair[order], np.unique(period, return_inverse=True)[1][order]
        opening = np.flatnonzero((np.diff(pair) == 0) & (np.diff(period) == 0))
        reverse = np.full(len(order), -1)
        reverse[opening], reverse[opening + 1] = opening + 1, opening
        triangle = np.linalg.qr(matrix, mode="r") / np.sqrt(len(matrix))
        return cls(
            directed=directed,
            binary=binary,
            units=units,
            pairs=np.column_stack(np.divmod(codes, len(units))),
            cell=2 * pair + side[order],
            period=period,
            reverse=reverse,
            outcome=outcome[order],
            matrix=matrix[order],
            whitening=solve_triangular(triangle, np.eye(len(triangle))),
        )

    @property
    def sides(self) -> int:
        return 2 if self.directed else 1

    @cached_property
    def periods(self) -> int:
        return int(self.period.max()) + 1

    @cached_property
    def whitened(self) -> Floats:
        """(terms, rows)"""
        return self.whitening.T @ self.matrix.T

    @cached_property
    def sender(self) -> Places:
        return self.pairs.ravel()[self.cell]

    @cached_property
    def receiver(self) -> Places:
        return self.pairs.ravel()[self.cell ^ 1]

    @cached_property
    def counts(self) -> Floats:
        """`sums` of a column of ones."""
        return self.sums(np.ones(len(self.cell)))

    def sums(self, column: Floats) -> Floats:
        """(pairs, side, 2): over the rows whose reverse is there too, and over those that stand alone."""
        return np.asarray(np.bincount(self._slot, column, 4 * len(self.pairs)), np.float64).reshape(-1, 2, 2)

    def products(self, column: Floats, others: Floats) -> Floats:
        """(3, others), for (others, rows): over the rows that have a reverse, with that reverse, and over the rest."""
        if not self.paired.any():
            return np.outer([0, 0, 1], others @ column)
        return np.array([column * self.paired, column[self.reverse] * self.paired, column * ~self.paired]) @ others.T

    @cached_property
    def paired(self) -> NDArray[np.bool_]:
        """(rows,): the row's reverse is there too."""
        return self.reverse >= 0

    @cached_property
    def has_mutual_pairs(self) -> bool:
        """Some pair has rows on both sides, if not in the same period."""
        return bool(self.counts.sum(axis=2).min(axis=1).max() > 0)

    @cached_property
    def has_repeats(self) -> bool:
        """Some pair has the same side in several periods."""
        return bool(self.counts.sum(axis=2).max() > 1)

    @cached_property
    def least_squares(self) -> tuple[Floats, Floats]:
        """The whitened coefficients and the residuals."""
        coefficients = self.whitened @ self.outcome / len(self.outcome)
        return coefficients, self.outcome - coefficients @ self.whitened

    @cached_property
    def _slot(self) -> Places:
        return 2 * self.cell + ~self.paired
