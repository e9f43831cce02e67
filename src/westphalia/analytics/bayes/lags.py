"""W, which links the dyads of one year, applied without ever being formed.

With P the row-normalised ties between states, W X = (P X + X Pᵀ) / 2 for a symmetric matrix X of dyads. So a dyad's
neighbours are those in which one of its states is swapped for a partner of that state.
"""

import numpy as np
from numpy.typing import NDArray

from westphalia.states.system import Matrix

POWERS = 4


def network_lags(
    ties: Matrix, i: NDArray[np.intp], j: NDArray[np.intp], values: NDArray[np.float64]
) -> NDArray[np.float64]:
    """(dyads, POWERS, covariates): W X to W⁴ X, from the (dyads, covariates) of the pairs (i, j).

    W is renormalised over those pairs. One with no neighbour among them has lags of 0, the covariates' mean.
    """
    ties = np.nan_to_num(ties).astype(np.float64) * ~np.eye(len(ties), dtype=bool)
    shares = ties / np.maximum(ties.sum(axis=1, keepdims=True), np.finfo(float).tiny)

    def gathered(columns: NDArray[np.float64]) -> NDArray[np.float64]:
        matrices = np.zeros((len(ties), len(ties), columns.shape[1]))
        matrices[i, j] = matrices[j, i] = columns
        product = np.tensordot(shares, matrices, 1)
        return product[i, j] + product[j, i]

    totals = np.maximum(gathered(np.ones((len(i), 1))), np.finfo(float).tiny)
    lags = [values]
    for _ in range(POWERS):
        lags.append(gathered(lags[-1]) / totals)
    return np.stack(lags[1:], axis=1)
