"""The probit likelihood, bivariate where a dyad has both its rows, and draws of the latent values behind the ties."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray
from scipy.interpolate import CubicHermiteSpline
from scipy.special import log_ndtr
from scipy.stats import norm

from westphalia.methods.latent_factors.dyads import Dyads, Floats
from westphalia.network.snapshot import Places

Singles = NDArray[np.float32]
Cells = NDArray[np.uint32]
Evaluation = tuple[float, Floats, Floats, float]
Likelihood = Callable[[Floats, Floats, float], Evaluation]
LOWEST, HIGHEST, KNOTS_PER_UNIT = -40, 8, 32
_KNOTS = np.linspace(LOWEST, HIGHEST + 1, (HIGHEST + 1 - LOWEST) * KNOTS_PER_UNIT + 1)
_SLOPES = np.exp(norm.logpdf(_KNOTS) - log_ndtr(_KNOTS))
LOG_CDF = np.ascontiguousarray(CubicHermiteSpline(_KNOTS, log_ndtr(_KNOTS), _SLOPES).c.T)
"""The log of the normal distribution function as cubic pieces: good to 1e-9, and far quicker than `erfc` and `log`."""
QUADRATURES = {limit: np.polynomial.legendre.leggauss(nodes) for limit, nodes in {0.75: 5, 0.925: 10, 1: 20}.items()}
"""Gauss-Legendre rules for the bivariate normal integral, by the largest correlation that each serves."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ProbitLikelihood:
    """Of weighted rows. Those that stand alone come first, and after them each two are a dyad."""

    alone: int
    matrix: Singles
    """(terms, rows). Single precision halves the time of its two products, which wait for memory."""
    cell: Cells
    signed_repeats: Singles
    """(rows,): the weights, positive for a tie."""

    @classmethod
    def of(cls, dyads: Dyads) -> Self:
        """Dyads that repeat the same pair, terms and outcomes are counted once, with a weight."""
        frame = pd.DataFrame(np.column_stack([dyads.cell, dyads.outcome, dyads.matrix]))
        kind = frame.groupby(list(frame.columns), sort=False).ngroup().to_numpy()
        alone, opening = np.flatnonzero(~dyads.paired), np.flatnonzero(dyads.reverse > np.arange(len(kind)))
        _, single, single_repeats = np.unique(kind[alone], return_index=True, return_counts=True)
        both = kind[opening] * len(kind) + kind[opening + 1]
        _, double, double_repeats = np.unique(both, return_index=True, return_counts=True)
        rows = np.concatenate([alone[single], np.add.outer(opening[double], np.arange(2)).ravel()])
        repeats = np.concatenate([single_repeats, double_repeats.repeat(2)])
        return cls(
            alone=len(single),
            matrix=np.ascontiguousarray(dyads.whitened[:, rows], dtype=np.float32),
            cell=dyads.cell[rows].astype(np.uint32),
            signed_repeats=(repeats * (2 * dyads.outcome[rows] - 1)).astype(np.float32),
        )

    def __call__(self, coefficients: Floats, offsets: Floats, reciprocity: float) -> Evaluation:
        """The log-likelihood, and its gradient by each argument. `offsets` is (pairs, 2)."""
        values, by_offsets = coefficients.astype(np.float32) @ self.matrix, np.zeros(offsets.size)
        total, by_reciprocity, split = 0.0, 0.0, self.alone
        if split:
            rows = values[:split], self.cell[:split], self.signed_repeats[:split]
            total += _univariate(*rows, offsets.ravel(), by_offsets, LOG_CDF)
        if split < len(values):
            rows = values[split:], self.cell[split:], self.signed_repeats[split:]
            rule = next(rule for limit, rule in QUADRATURES.items() if abs(reciprocity) <= limit)
            of_dyads, by_reciprocity = _bivariate(*rows, offsets.ravel(), by_offsets, LOG_CDF, reciprocity, *rule)
            total += of_dyads
        return total, (self.matrix @ values).astype(np.float64), by_offsets.reshape(-1, 2), by_reciprocity


@njit(cache=True, inline="always")
def _log_cdf(x: float, table: Floats) -> tuple[float, float]:
    """And its derivative. Below the table, its first piece goes on."""
    x = x if x < HIGHEST else HIGHEST
    piece = np.uint64(max((x - LOWEST) * KNOTS_PER_UNIT, 0.0))
    x -= LOWEST + piece / KNOTS_PER_UNIT
    cubic, square, linear, constant = table[piece, 0], table[piece, 1], table[piece, 2], table[piece, 3]
    return ((cubic * x + square) * x + linear) * x + constant, (3 * cubic * x + 2 * square) * x + linear


@njit(cache=True, fastmath={"contract"})
def _univariate(
    values: Singles, cell: Cells, signed_repeats: Singles, offsets: Floats, by_offsets: Floats, table: Floats
) -> float:
    """The log-likelihood of rows that stand alone. Each of the `values` is replaced by the derivative by it."""
    total = 0.0
    for row in range(len(values)):
        mean = values[row] + offsets[cell[row]]
        log_chance, slope = _log_cdf(mean if signed_repeats[row] > 0 else -mean, table)
        total += abs(signed_repeats[row]) * log_chance
        values[row] = slope = signed_repeats[row] * slope
        by_offsets[cell[row]] += slope
    return total


@njit(cache=True, fastmath={"contract"}, error_model="numpy")
def _bivariate(
    values: Singles,
    cell: Cells,
    signed_repeats: Singles,
    offsets: Floats,
    by_offsets: Floats,
    table: Floats,
    reciprocity: float,
    nodes: Floats,
    weights: Floats,
) -> tuple[float, float]:
    """The same of whole dyads, by the integral of Drezner and Wesolowsky (1990); and the derivative by reciprocity."""
    angle, spread = math.asin(reciprocity), math.sqrt(1 - reciprocity**2)
    sines, secants = np.empty(len(nodes)), np.empty(len(nodes))
    for node in range(len(nodes)):
        sines[node] = math.sin(angle * (nodes[node] + 1) / 2)
        secants[node] = 1 / (1 - sines[node] ** 2)
    total = by_reciprocity = 0.0
    for row in range(0, len(values), 2):
        sign0, sign1 = math.copysign(1.0, signed_repeats[row]), math.copysign(1.0, signed_repeats[row + 1])
        h, k = sign0 * (values[row] + offsets[cell[row]]), sign1 * (values[row + 1] + offsets[cell[row + 1]])
        sign, repeats, half_squares = sign0 * sign1, abs(signed_repeats[row]), (h * h + k * k) / 2
        integral = 0.0
        for node in range(len(nodes)):
            integral += weights[node] * math.exp((sign * h * k * sines[node] - half_squares) * secants[node])
        chance = math.exp(_log_cdf(h, table)[0] + _log_cdf(k, table)[0]) + sign * angle * integral / (4 * math.pi)
        if not chance > 0:
            return -math.inf, 0.0
        total += repeats * math.log(chance)
        weight = repeats / (chance * math.sqrt(2 * math.pi))
        log_k_given_h, hazard = _log_cdf((k - sign * reciprocity * h) / spread, table)
        by_h = weight * math.exp(log_k_given_h - h * h / 2)
        by_k = weight * math.exp(_log_cdf((h - sign * reciprocity * k) / spread, table)[0] - k * k / 2)
        by_reciprocity += sign * by_h * hazard / spread
        values[row], values[row + 1] = sign0 * by_h, sign1 * by_k
        by_offsets[cell[row]] += sign0 * by_h
        by_offsets[cell[row + 1]] += sign1 * by_k
    return total, by_reciprocity


@njit(cache=True)
def _positive_normal(mean: float, rng: np.random.Generator) -> float:
    """Normal with a variance of 1, given that it is above 0. In the tail, by Robert's (1995) exponential proposals."""
    value = 0.0
    if mean > 0:
        while value <= 0:
            value = rng.normal(mean, 1.0)
        return value
    rate = (math.sqrt(mean**2 + 4) - mean) / 2
    while True:
        value = rng.standard_exponential() / rate
        if not rng.standard_exponential() < (value - mean - rate) ** 2 / 2:
            return value


@njit(cache=True)
def latent_values(
    means: Floats, outcome: Floats, reverse: Places, reciprocity: float, rng: np.random.Generator
) -> Floats:
    """(rows,): normal values whose signs agree with the outcome.

    A dyad's two are drawn by rejection. Where that keeps failing they are pinned in a corner of their quadrant, and
    there Gibbs steps forget their start at once.
    """
    latent, spread = np.empty(len(means)), math.sqrt(1 - reciprocity**2)
    for row in range(len(means)):
        sign, other = 2 * outcome[row] - 1, reverse[row]
        if other < 0:
            latent[row] = rng.normal(means[row], 1.0)
            if sign * latent[row] <= 0:
                latent[row] = sign * _positive_normal(sign * means[row], rng)
            continue
        other_sign = 2 * outcome[other] - 1
        h, k, correlation = sign * means[row], other_sign * means[other], sign * other_sign * reciprocity
        if h > k or (h == k and row > other):  # The less likely row leads.
            continue
        x = y = 0.0
        for _ in range(50):
            x = _positive_normal(h, rng)
            y = rng.normal(k + correlation * (x - h), spread)
            if y > 0:
                break
        else:
            for _ in range(20):
                y = spread * _positive_normal((k + correlation * (x - h)) / spread, rng)
                x = spread * _positive_normal((h + correlation * (y - k)) / spread, rng)
        latent[row], latent[other] = sign * x, other_sign * y
    return latent
