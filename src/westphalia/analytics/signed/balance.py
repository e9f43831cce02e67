"""The census of signed triads, and structural balance against a null in which the signs are shuffled over the ties.

A triad is three states that are all tied. It is balanced with no negative tie or two (Cartwright and Harary 1956).
"""

import numpy as np
from numpy.typing import NDArray

TRIADS = ("triads_ppp", "triads_ppn", "triads_pnn", "triads_nnn")


def measure_balance(signs: NDArray[np.int8], shuffles: int, rng: np.random.Generator) -> dict[str, float]:
    """Without a triad there is no balance, and with one sign only no shuffle differs, so there is no test."""
    i, j = np.nonzero(np.triu(signs))
    numbers = np.zeros(signs.shape, dtype=np.intp)
    numbers[i, j] = np.arange(len(i))
    tied = np.triu(signs) != 0
    first, k = np.nonzero(tied[i] & tied[j])
    sides = np.stack([first, numbers[i[first], k], numbers[j[first], k]])
    negative = signs[i, j] < 0
    census = np.bincount(negative[sides].sum(axis=0), minlength=4)
    found: dict[str, float] = {"positive_ties": (~negative).sum(), "negative_ties": negative.sum()}
    found |= dict(zip(TRIADS, census, strict=True))
    if not len(k):
        return found
    balanced = census[0] + census[2]
    shuffled = rng.permuted(np.tile(negative[:, None], shuffles), axis=0)
    null = len(k) - np.count_nonzero(shuffled[sides[0]] ^ shuffled[sides[1]] ^ shuffled[sides[2]], axis=0)
    found |= {"balance": balanced / len(k), "balance_null": null.mean() / len(k)}
    found |= dict(zip(("null_low", "null_high"), np.quantile(null, [0.025, 0.975]) / len(k), strict=True))
    if np.ptp(null):
        found["balance_z"] = (balanced - null.mean()) / null.std(ddof=1)
        found["balance_p"] = (1 + (null >= balanced).sum()) / (1 + shuffles)
    return found
