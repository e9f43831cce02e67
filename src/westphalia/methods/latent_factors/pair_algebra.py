"""The 2 × 2 algebra of each pair, with which its lasting effects are integrated out of a normal likelihood.

For one pair, A is the summed precision of its errors, b the sum of a column weighted by that precision, and S the
covariance of its two effects. Integrating them out turns A and b into HA and Hb, where H is the inverse of I + AS.
`counts` and `sums` are as in `Dyads`.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from westphalia.methods.latent_factors.dyads import Floats
from westphalia.network.snapshot import Places


class Noise(NamedTuple):
    """The precisions of the errors, and the covariance of a pair's effects."""

    paired: float
    """Of a row whose reverse is there."""
    across: float
    """Between the two."""
    alone: float
    pair_variance: float
    pair_covariance: float


def noise_of(error_variance: float, reciprocity: float, pair_variance: float, pair_reciprocity: float) -> Noise:
    paired = 1 / (error_variance * (1 - reciprocity**2))
    return Noise(paired, -reciprocity * paired, 1 / error_variance, pair_variance, pair_variance * pair_reciprocity)


@njit(cache=True)
def _weighted(paired0: float, alone0: float, paired1: float, alone1: float, noise: Noise) -> tuple[float, float]:
    """b, from the four sums of a pair."""
    return (
        noise.paired * paired0 + noise.across * paired1 + noise.alone * alone0,
        noise.paired * paired1 + noise.across * paired0 + noise.alone * alone1,
    )


@njit(cache=True)
def _matrices(paired: float, alone0: float, alone1: float, noise: Noise) -> tuple[float, ...]:
    """The three entries of A, the three of the effects' conditional covariance SH, and the determinant of I + AS."""
    a00, a11 = noise.paired * paired + noise.alone * alone0, noise.paired * paired + noise.alone * alone1
    a01, variance, covariance = noise.across * paired, noise.pair_variance, noise.pair_covariance
    of_effects = variance**2 - covariance**2
    determinant = 1 + (a00 + a11) * variance + 2 * a01 * covariance + (a00 * a11 - a01**2) * of_effects
    k00, k01, k11 = variance + of_effects * a11, covariance - of_effects * a01, variance + of_effects * a00
    return a00, a01, a11, k00 / determinant, k01 / determinant, k11 / determinant, determinant


@njit(cache=True)
def integrate_out(counts: Floats, sums: Floats, noise: Noise) -> tuple[Floats, Floats, Floats, Floats]:
    """For `sums` of several columns on its last axis: HA as (pairs, 3), and Hb, b and SHb as (pairs, 2, columns)."""
    shape = (len(sums), 2, sums.shape[3])
    weights, scores, weighted, explained = np.empty((len(sums), 3)), np.empty(shape), np.empty(shape), np.empty(shape)
    for p in range(len(sums)):
        a00, a01, a11, k00, k01, k11, _ = _matrices(counts[p, 0, 0], counts[p, 0, 1], counts[p, 1, 1], noise)
        h00, h01 = 1 - a00 * k00 - a01 * k01, -a00 * k01 - a01 * k11
        h10, h11 = -a01 * k00 - a11 * k01, 1 - a01 * k01 - a11 * k11
        weights[p, 0], weights[p, 1], weights[p, 2] = (
            h00 * a00 + h01 * a01,
            h00 * a01 + h01 * a11,
            h10 * a01 + h11 * a11,
        )
        for c in range(shape[2]):
            b0, b1 = _weighted(sums[p, 0, 0, c], sums[p, 0, 1, c], sums[p, 1, 0, c], sums[p, 1, 1, c], noise)
            weighted[p, 0, c], weighted[p, 1, c] = b0, b1
            scores[p, 0, c], scores[p, 1, c] = h00 * b0 + h01 * b1, h10 * b0 + h11 * b1
            explained[p, 0, c], explained[p, 1, c] = k00 * b0 + k01 * b1, k01 * b0 + k11 * b1
    return weights, scores, weighted, explained


@njit(cache=True)
def gain_from_pair_effects(counts: Floats, sums: Floats, noise: Noise) -> float:
    """What they add to the log-likelihood of residuals with these sums."""
    total, product = 0.0, 1.0
    for p in range(len(sums)):
        _, _, _, k00, k01, k11, determinant = _matrices(counts[p, 0, 0], counts[p, 0, 1], counts[p, 1, 1], noise)
        b0, b1 = _weighted(sums[p, 0, 0], sums[p, 0, 1], sums[p, 1, 0], sums[p, 1, 1], noise)
        total += k00 * b0**2 + 2 * k01 * b0 * b1 + k11 * b1**2
        product *= determinant
        if product > 1e100:  # One logarithm serves many pairs.
            total, product = total - math.log(product), 1.0
    return (total - math.log(product)) / 2


@njit(cache=True)
def draw_pair_effects(counts: Floats, sums: Floats, noise: Noise, normals: Floats) -> Floats:
    """(pairs, 2), given the sums of the residuals and as many standard normal numbers."""
    effects = np.empty(normals.shape)
    for p in range(len(sums)):
        _, _, _, k00, k01, k11, _ = _matrices(counts[p, 0, 0], counts[p, 0, 1], counts[p, 1, 1], noise)
        b0, b1 = _weighted(sums[p, 0, 0], sums[p, 0, 1], sums[p, 1, 0], sums[p, 1, 1], noise)
        first, rest = math.sqrt(k00) * normals[p, 0], math.sqrt(max(k11 - k01**2 / k00, 0.0)) * normals[p, 1]
        effects[p, 0] = k00 * b0 + k01 * b1 + first
        effects[p, 1] = k01 * b0 + k11 * b1 + k01 / k00 * first + rest
    return effects


@njit(cache=True)
def normal_equations(
    pairs: Places, weights: Floats, scores: Floats, sending: Floats, receiving: Floats
) -> tuple[Floats, Floats]:
    """For effects in which the mean is linear: their precision, and their weighted products with the columns.

    The mean of the row from i to j is i's effects times `sending[j]`, plus j's effects times `receiving[i]`.
    The results are (units, effects, units, effects), of which the upper triangle is filled, and (units, effects,
    columns).
    """
    units, width = sending.shape
    precision, products = np.zeros((units, width, units, width)), np.zeros((units, width, scores.shape[2]))
    for p in range(len(pairs)):
        i, j, w00, w01, w11 = pairs[p, 0], pairs[p, 1], weights[p, 0], weights[p, 1], weights[p, 2]
        for e in range(width):
            i0, i1, j0, j1 = sending[j, e], receiving[j, e], receiving[i, e], sending[i, e]
            for c in range(scores.shape[2]):
                products[i, e, c] += i0 * scores[p, 0, c] + i1 * scores[p, 1, c]
                products[j, e, c] += j0 * scores[p, 0, c] + j1 * scores[p, 1, c]
            i0, i1, j0, j1 = w00 * i0 + w01 * i1, w01 * i0 + w11 * i1, w00 * j0 + w01 * j1, w01 * j0 + w11 * j1
            for f in range(width):
                precision[i, e, i, f] += i0 * sending[j, f] + i1 * receiving[j, f]
                precision[j, e, j, f] += j0 * receiving[i, f] + j1 * sending[i, f]
                precision[i, e, j, f] = i0 * receiving[i, f] + i1 * sending[i, f]
    return precision, products
