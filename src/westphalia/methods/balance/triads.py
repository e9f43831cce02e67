"""The census of signed triads, and structural balance against a null in which the signs are shuffled over the ties.

A triad is three units that are all tied. It is balanced with no negative tie or two (Cartwright and Harary 1956).
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from westphalia.methods.balance.signs import Signs

TRIADS = ("triads_ppp", "triads_ppn", "triads_pnn", "triads_nnn")
BALANCE = ("balance", "balance_null", "null_low", "null_high", "balance_z", "balance_p")
SPARSE_COST = 1000
"""A path of two ties takes a sparse product about as long as so many steps take a dense one."""


def measure_balance(signs: Signs, shuffles: int, rng: np.random.Generator) -> dict[str, float]:
    """Without a triad there is no balance, and with one sign only no shuffle differs, so there is no test."""
    ties = signs[np.triu(signs) != 0]
    census = triad_census(signs)
    measures: dict[str, float] = {"positive_ties": (ties > 0).sum(), "negative_ties": (ties < 0).sum()}
    measures |= dict(zip(TRIADS, census, strict=True))
    if not (triads := sum(census)):
        return measures
    balance = (census[0] + census[2]) / triads
    null = (triads + _shuffled_surplus(signs, shuffles, rng)) / (2 * triads)
    low, high = np.quantile(null, [0.025, 0.975])
    measures |= {"balance": balance, "balance_null": null.mean(), "null_low": low, "null_high": high}
    if np.ptp(null):
        measures["balance_z"] = (balance - null.mean()) / null.std(ddof=1)
        measures["balance_p"] = (1 + (null >= balance).sum()) / (1 + shuffles)
    return measures


def triad_census(signs: Signs) -> list[int]:
    """The triads with 0, 1, 2 and 3 negative ties."""
    positive, negative = (signs > 0).astype(np.float64), (signs < 0).astype(np.float64)
    two_positive, two_negative = positive @ positive, negative @ negative
    return [
        int(np.vdot(two_positive, positive)) // 6,
        int(np.vdot(two_positive, negative)) // 2,
        int(np.vdot(two_negative, positive)) // 2,
        int(np.vdot(two_negative, negative)) // 6,
    ]


def _shuffled_surplus(signs: Signs, shuffles: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """(shuffles,): balanced less unbalanced triads, which is the sum of the products of each triad's signs."""
    tied = np.abs(signs).astype(np.float32)
    in_a_triad = (tied @ tied * tied).sum(axis=1) > 0
    upper = np.triu(tied[np.ix_(in_a_triad, in_a_triad)])
    ties, places = signs[np.triu(signs) != 0], np.nonzero(upper)
    is_sparse = SPARSE_COST * (upper.sum(axis=0, dtype=np.float64) @ upper.sum(axis=1)) < len(upper) ** 3
    listed = csr_array(upper, dtype=np.float64)
    surplus = np.empty(shuffles)
    for shuffle in range(shuffles):
        shuffled = rng.permutation(ties)[: len(places[0])]
        if is_sparse:
            listed.data[:] = shuffled
            surplus[shuffle] = (listed @ listed).multiply(listed).sum()
        else:
            upper[places] = shuffled
            surplus[shuffle] = (upper @ upper)[places].astype(np.float64) @ shuffled
    return surplus
