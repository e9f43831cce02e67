"""Fixed effects of units and periods, which are solved for exactly and never become columns of the design matrix.

An undirected pair has the sum of its two units' effects. A directed one has its sender's and its receiver's.
"""

from collections.abc import Collection
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates.design import Design
from westphalia.methods.regression.dyad_robust import Matrix
from westphalia.methods.regression.families import Vector

KINDS = ("units", "periods")
MOST_EFFECTS = 6000
"""Their cross-products are a dense matrix."""


class FixedEffects:
    """The matrix of dummies, held as each row's two or three places in it."""

    def __init__(self, design: Design, kinds: Collection[str], *, directed: bool) -> None:
        units = int(max(design.first.max(), design.second.max())) + 1
        labels = [design.first, design.second + (units if directed else 0)] if "units" in kinds else []
        if "periods" in kinds:
            labels.append(design.positions + 2 * units)
        occurs = np.bincount(np.concatenate(labels)) > 0
        self._places = (occurs.cumsum() - 1)[np.array(labels)]
        self._size = int(occurs.sum())
        if self._size > MOST_EFFECTS:
            raise WestphaliaError(f"A fit has at most {MOST_EFFECTS:,} fixed effects, and this has {self._size:,}.")
        starts = np.arange(0, self._places.size + 1, len(labels))
        self._dummies = sparse.csr_array((np.ones(self._places.size), self._places.T.ravel(), starts))
        # Some effects follow from the others, as a period's does from the units' and the other periods'.
        counts = self._cross_products(np.ones(len(design.outcome)))
        _, order, self.rank, _ = linalg.lapack.dpstrf(counts, tol=1e-10 * counts.max())
        self._free = order[: self.rank] - 1

    def explained(self, weights: Vector, weighted: Matrix) -> tuple[Matrix, Matrix]:
        """Weighted least squares of some (rows, columns) on the dummies, given those columns times the weights.

        Returns:
            The (effects, columns) coefficients, and the sums by effect that they were solved from.
        """
        sums = self._dummies.T @ weighted
        factor = linalg.cho_factor(self._cross_products(weights)[np.ix_(self._free, self._free)])
        effects = np.zeros_like(sums)
        effects[self._free] = linalg.cho_solve(factor, sums[self._free])
        return effects, sums

    def of_rows(self, effects: Matrix) -> Matrix:
        """Each row's sum of its effects."""
        return self._dummies @ effects

    def partialled_out(self, columns: Matrix, weights: Vector) -> Matrix:
        """What the effects leave of the columns."""
        return columns - self.of_rows(self.explained(weights, columns * weights[:, None])[0])

    def without_variation(self, at_bound: Vector) -> NDArray[np.bool_]:
        """The rows of a unit or a period whose outcome is always 0, or always 1: its effect would be infinite."""
        is_constant = np.abs(self._dummies.T @ at_bound) == np.bincount(self._places.ravel())
        return is_constant[self._places].any(axis=0)

    def _cross_products(self, weights: Vector) -> Matrix:
        cells = (rows * self._size + columns for rows, columns in product(self._places, repeat=2))
        sums = sum((np.bincount(cell, weights, self._size**2) for cell in cells), np.zeros(self._size**2))
        return np.asarray(sums, np.float64).reshape(self._size, self._size)
