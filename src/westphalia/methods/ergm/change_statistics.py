"""By how much a statistic of the network rises when one tie is added, all other ties being as they are.

Each function takes the (units, units) matrix of 0 and 1, with a diagonal of 0, and gives the change for every pair.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import binom

Matrix = NDArray[np.float64]


def mutual(ties: Matrix) -> Matrix:
    return ties.T


def transitive_triples(ties: Matrix) -> Matrix:
    """The tie can be the shortcut of a path of two, or its first step, or its second."""
    return ties @ ties + ties @ ties.T + ties.T @ ties


def cyclic_triples(ties: Matrix) -> Matrix:
    """Without direction, these are the triangles."""
    return (ties @ ties).T


def out_stars(ties: Matrix, size: float) -> Matrix:
    return binom(ties.sum(axis=1, keepdims=True) - ties, size - 1)


def in_stars(ties: Matrix, size: float) -> Matrix:
    return out_stars(ties.T, size).T


def stars(ties: Matrix, size: float) -> Matrix:
    return out_stars(ties, size) + in_stars(ties, size)


def shared_partners(ties: Matrix, decay: float) -> Matrix:
    """Geometrically weighted edgewise shared partners. With direction, a partner lies on a path from i to j."""
    ratio, partners = -np.expm1(-decay), ties @ ties

    def for_other_ties(without_this: Matrix) -> Matrix:
        gains = ties * ratio**without_this
        return gains @ ties.T + ties.T @ gains

    others = np.where(ties == 1, for_other_ties(np.maximum(partners - 1, 0)), for_other_ties(partners))
    return np.exp(decay) * (1 - ratio**partners) + others
