"""W, which links the pairs of one period, applied without ever being formed.

With P the row-normalised ties between units, W X = (P X + X Pᵀ) / 2 for a matrix X of pairs. So a pair's neighbours are
those in which one of its units is swapped for a partner of that unit. In a directed network the sender's partner sends,
and the receiver's receives.
"""

import numpy as np
from numpy.typing import NDArray

from westphalia.network.snapshot import Places
from westphalia.network.variable import Values

POWERS = 4


def network_lags(
    ties: Values, first: Places, second: Places, values: NDArray[np.float64], *, directed: bool = False
) -> NDArray[np.float64]:
    """(pairs, POWERS, covariates): W X to W⁴ X, from the (pairs, covariates) of the pairs (first, second).

    W is renormalised over those pairs. One with no neighbour among them has lags of 0, the covariates' mean.
    """
    ties = np.nan_to_num(ties).astype(np.float64) * ~np.eye(len(ties), dtype=bool)
    shares = ties / np.maximum(ties.sum(axis=1, keepdims=True), np.finfo(float).tiny)

    def gathered(columns: NDArray[np.float64]) -> NDArray[np.float64]:
        matrices = np.zeros((len(ties), len(ties), columns.shape[1]))
        matrices[first, second] = columns
        if not directed:
            matrices[second, first] = columns
        first_swapped = np.tensordot(shares, matrices, 1)
        second_swapped = np.tensordot(shares, matrices, (1, 1)) if directed else first_swapped
        return first_swapped[first, second] + second_swapped[second, first]

    totals = np.maximum(gathered(np.ones((len(first), 1))), np.finfo(float).tiny)
    lags = [values]
    for _ in range(POWERS):
        lags.append(gathered(lags[-1]) / totals)
    return np.stack(lags[1:], axis=1)
