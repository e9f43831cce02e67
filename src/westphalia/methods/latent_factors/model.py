"""The model and its parameters. The latent value of the row from unit i to unit j is

    x'b + sender_i + receiver_j + u_i'v_j + pair_ij + error        in a directed network, and
    x'b + effect_i + effect_j + u_i' diag(eigenvalues) u_j + pair_ij + error        in an undirected one.

A Gaussian outcome is that value, and a binary one says whether it is above 0.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy.special import ndtri

from westphalia.methods.latent_factors.dyads import Dyads, Floats
from westphalia.methods.latent_factors.priors import InverseWishart, Priors
from westphalia.network.snapshot import Places


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    dyads: Dyads
    priors: Priors
    rank: int
    pair_effects: bool

    @property
    def width(self) -> int:
        """How many effects a unit has."""
        return self.dyads.sides * (1 + self.rank)

    @cached_property
    def covariance_blocks(self) -> list[tuple[slice, InverseWishart]]:
        """The blocks of `Parameters.covariance` that are estimated, with their priors."""
        blocks = [(slice(0, self.dyads.sides), self.priors.additive)]
        if self.dyads.directed and self.rank:
            blocks.append((slice(2, self.width), self.priors.factors))
        return blocks


@dataclass(kw_only=True, eq=False)
class Parameters:
    """The state of a chain."""

    coefficients: Floats
    """(terms,): of the whitened design matrix."""
    effects: Floats
    """(units, width): the sender's, the receiver's, u and v; or the additive effect and u."""
    covariance: Floats
    """(width, width): of a unit's effects. In a symmetric model u is standard normal."""
    eigenvalues: Floats
    """(rank,): all 1 in a directed model."""
    eigenvalue_scales: Floats
    """(rank,): their prior standard deviations, which stand for the variances of u in amen's form of the model."""
    error_variance: float
    reciprocity: float
    """The correlation of the two errors of a dyad."""
    pair_effects: Floats
    """(pairs, 2)"""
    pair_variance: float
    pair_reciprocity: float
    """The correlation of a pair's two effects."""

    def unit_part(self, dyads: Dyads) -> Floats:
        """(pairs, 2): what the units' effects add to each side."""
        return unit_part(dyads.pairs, self.effects, self.eigenvalues, dyads.sides)

    def latent_mean(self, dyads: Dyads) -> Floats:
        """(rows,)"""
        return self.coefficients @ dyads.whitened + (self.unit_part(dyads) + self.pair_effects).ravel()[dyads.cell]

    def multiplicative(self, dyads: Dyads) -> Floats:
        """(units, units): the factors' part, from the row's unit to the column's."""
        rank, width = len(self.eigenvalues), self.effects.shape[1]
        return self.effects[:, dyads.sides : dyads.sides + rank] * self.eigenvalues @ self.effects[:, width - rank :].T


@njit(cache=True)
def unit_part(pairs: Places, effects: Floats, eigenvalues: Floats, sides: int) -> Floats:
    part, v = np.zeros((len(pairs), 2)), effects.shape[1] - len(eigenvalues)
    for pair in range(len(pairs)):
        for side in range(sides):
            i, j = pairs[pair, side], pairs[pair, 1 - side]
            total = effects[i, 0] + effects[j, sides - 1]
            for r in range(len(eigenvalues)):
                total += eigenvalues[r] * effects[i, sides + r] * effects[j, v + r]
            part[pair, side] = total
    return part


@njit(cache=True)
def unit_part_gradient(
    pairs: Places, effects: Floats, eigenvalues: Floats, sides: int, slopes: Floats
) -> tuple[Floats, Floats]:
    """By the effects and by the eigenvalues, of a function whose gradient by `unit_part` is `slopes`."""
    by_effects, by_eigenvalues = np.zeros(effects.shape), np.zeros(len(eigenvalues))
    v = effects.shape[1] - len(eigenvalues)
    for pair in range(len(pairs)):
        for side in range(sides):
            i, j, slope = pairs[pair, side], pairs[pair, 1 - side], slopes[pair, side]
            by_effects[i, 0] += slope
            by_effects[j, sides - 1] += slope
            for r in range(len(eigenvalues)):
                by_effects[i, sides + r] += slope * eigenvalues[r] * effects[j, v + r]
                by_effects[j, v + r] += slope * eigenvalues[r] * effects[i, sides + r]
                by_eigenvalues[r] += slope * effects[i, sides + r] * effects[j, v + r]
    return by_effects, by_eigenvalues


def starting_point(model: Model, rng: np.random.Generator) -> Parameters:
    """A rough fit, scattered. Factors start near the residuals' leading singular vectors, away from lesser modes."""
    dyads, rank, units = model.dyads, model.rank, len(model.dyads.units)
    coefficients, residuals = dyads.least_squares
    variance = 1.0 if dyads.binary else float(np.mean(residuals**2))
    if dyads.binary:
        coefficients = ndtri(dyads.outcome.mean()) * dyads.whitened.mean(axis=1)
    spread = np.full(model.width, 0.3 * variance**0.5)
    spread[dyads.sides :] = 0.3 * variance**0.25 if dyads.directed else 1
    effects, eigenvalues = rng.normal(size=(units, model.width)) * spread, np.ones(rank)
    if rank:
        square = _centred_square(dyads, residuals * variance**0.5 / residuals.std())
        left, sizes, right = np.linalg.svd(square, hermitian=not dyads.directed)
        u, v, sizes = left[:, :rank] * units**0.5, right[:rank].T * units**0.5, sizes[:rank] / units
        if dyads.directed:
            effects[:, 2:] += np.hstack([u * np.sqrt(sizes), v * np.sqrt(sizes)])
        else:
            effects[:, 1:] = 0.5 * effects[:, 1:] + u
            eigenvalues = (sizes + 0.01 * variance**0.5) * np.sign((u * v).sum(axis=0))
    return Parameters(
        coefficients=coefficients + 0.1 * variance**0.5 * rng.normal(size=len(coefficients)),
        effects=effects,
        covariance=np.diag(spread**2),
        eigenvalues=eigenvalues,
        eigenvalue_scales=np.full(rank, variance**0.5),
        error_variance=variance,
        reciprocity=0.0,
        pair_effects=np.zeros((len(dyads.pairs), 2)),
        pair_variance=variance * rng.uniform(0.05, 0.3) if model.pair_effects else 0.0,
        pair_reciprocity=0.0,
    )


def _centred_square(dyads: Dyads, residuals: Floats) -> Floats:
    """(units, units): each cell's mean residual, less the means of its row and its column."""
    square = np.zeros((len(dyads.units),) * 2)
    square[dyads.pairs, dyads.pairs[:, ::-1]] = dyads.sums(residuals).sum(axis=2) / dyads.counts.sum(axis=2).clip(1)
    if not dyads.directed:
        square += square.T
    square -= square.mean(axis=0)
    return square - square.mean(axis=1, keepdims=True)
