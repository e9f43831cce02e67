"""The middle of the sandwich estimator, when any two rows that share a unit may be correlated.

Aronow, Samii and Assenova (2015), "Cluster-robust variance estimation for dyadic data", Political Analysis 23(4). As
there, it has no small-sample correction, and it need not be positive definite.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from westphalia.network.snapshot import Places

Matrix = NDArray[np.float64]


def meat(scores: Matrix, first: Places, second: Places) -> Matrix:
    """The sum of the outer products of the scores of every two rows that share a unit, in either role and any period.

    Args:
        scores: (rows, terms): each row's part of the gradient of the log-likelihood.
        first: (rows,): the place of each row's first unit among all units.
        second: (rows,): that of its second.

    Returns:
        (terms, terms). The covariance of the estimates is `bread @ meat @ bread`, with the inverse Hessian as bread.

    Example:
        >>> meat(np.array([[1.0], [2.0], [3.0]]), np.array([0, 0, 2]), np.array([1, 2, 3])).item()
        30.0
    """
    pair, lower, higher = pairs_of(first, second)
    by_pair = sums_by(pair, scores)
    by_unit = sums_by(np.concatenate([lower, higher]), np.vstack([by_pair, by_pair]))
    # Two rows of one pair share both its units, and so have been counted twice.
    return by_unit.T @ by_unit - by_pair.T @ by_pair


def pairs_of(first: Places, second: Places) -> tuple[Places, Places, Places]:
    """Each row's unordered pair, numbered from 0, and each of those pairs' lower and higher place."""
    units = int(max(first.max(), second.max())) + 1
    codes = np.minimum(first, second).astype(np.intp) * units + np.maximum(first, second)
    distinct, pair = np.unique(codes, return_inverse=True)
    return pair, distinct // units, distinct % units


def sums_by(group: Places, values: Matrix) -> Matrix:
    """(groups, columns): the sums of the rows of each group."""
    rows = len(group)
    return sparse.csc_array((np.ones(rows), group, np.arange(rows + 1))) @ values
