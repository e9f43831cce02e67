"""A Gibbs sweep for a normal outcome, or for the latent values behind a binary one.

It works from sums over each pair's rows, with the pair effects integrated out until its last step. The coefficients are
drawn together with all the effects in which the mean is linear, since one at a time they would hold each other still.
"""

import math
from collections.abc import Callable

import numpy as np
from numba import njit
from scipy.linalg import lapack

from westphalia.methods.latent_factors import pair_algebra
from westphalia.methods.latent_factors.dyads import Floats
from westphalia.methods.latent_factors.model import Model, Parameters
from westphalia.methods.latent_factors.pair_algebra import Noise, noise_of

STRONGEST_RECIPROCITY = 0.995
"""In a probit, as in amen. Beyond it the bivariate normal integral loses accuracy."""


class Gibbs:
    """Holds the sums of the columns, of which the outcome is the first and the whitened terms are the rest."""

    def __init__(self, model: Model) -> None:
        self.model, self.dyads = model, model.dyads
        columns = 1 + len(self.dyads.whitened)
        self.sums = np.empty((len(self.dyads.pairs), 2, 2, columns))
        self.products = np.zeros((3, columns, columns))
        """Of the columns with each other, as in `Dyads.products`."""
        self.paired_rows = int(self.dyads.paired.sum())
        for place, column in enumerate(self.dyads.whitened, 1):
            self.sums[..., place] = self.dyads.sums(column)
            self.products[:, place, 1:] = self.dyads.products(column, self.dyads.whitened)
        self.observe(self.dyads.outcome)

    def observe(self, outcome: Floats) -> None:
        """Take these values as the outcome."""
        self.sums[..., 0] = self.dyads.sums(outcome)
        self.products[:, 0, :1] = self.dyads.products(outcome, outcome[None])
        self.products[:, 0, 1:] = self.products[:, 1:, 0] = self.dyads.products(outcome, self.dyads.whitened)

    def sweep(self, state: Parameters, rng: np.random.Generator) -> None:
        """Draw every parameter anew, in place."""
        noise = _noise(state)
        weights, scores, weighted, explained = pair_algebra.integrate_out(self.dyads.counts, self.sums, noise)
        products = noise.paired * self.products[0] + noise.across * self.products[1] + noise.alone * self.products[2]
        if self.model.pair_effects:
            products -= weighted.reshape(-1, len(products)).T @ explained.reshape(-1, len(products))
        if self.dyads.directed:
            self._draw_directed_mean(state, weights, scores, products, rng)
        else:
            self._draw_symmetric_mean(state, weights, scores, products, rng)
        for block, prior in self.model.covariance_blocks:
            effects = state.effects[:, block]
            scale = effects.T @ effects + prior.scale * np.eye(effects.shape[1])
            state.covariance[block, block] = _inverse_wishart(scale, prior.degrees + len(effects), rng)
        residual_sums, squares = self._residuals(state)
        self._draw_variances(state, residual_sums, squares, rng)
        if self.model.pair_effects:
            normals = rng.standard_normal(state.pair_effects.shape)
            state.pair_effects = pair_algebra.draw_pair_effects(
                self.dyads.counts, residual_sums, _noise(state), normals
            )

    def _draw_directed_mean(
        self, state: Parameters, weights: Floats, scores: Floats, products: Floats, rng: np.random.Generator
    ) -> None:
        """All but v given v, and then all but u given u."""
        rank, effects = self.model.rank, state.effects
        u, v = [*range(2, 2 + rank)], [*range(2 + rank, 2 + 2 * rank)]
        of_effects = np.linalg.inv(state.covariance)
        for sender_factors_drawn in (True, False) if rank else (True,):
            drawn, held = ([0, 1, *u], v) if sender_factors_drawn else ([0, 1, *v], u)
            sending, receiving = np.zeros((2, len(effects), 2 + rank))
            sending[:, 0] = receiving[:, 1] = 1
            (sending if sender_factors_drawn else receiving)[:, 2:] = effects[:, held]
            precision, with_columns = pair_algebra.normal_equations(
                self.dyads.pairs, weights, scores, sending, receiving
            )
            np.einsum("ieif->ief", precision)[:] += of_effects[drawn][:, drawn]
            with_columns[..., 0] -= effects[:, held] @ of_effects[held][:, drawn]
            effects[:, drawn], state.coefficients = _draw_jointly(
                precision, with_columns, products, self.model.priors.coefficient_precision, rng
            )

    def _draw_symmetric_mean(
        self, state: Parameters, weights: Floats, scores: Floats, products: Floats, rng: np.random.Generator
    ) -> None:
        """All but u given u, with the eigenvalues as further coefficients; and then each unit given the others."""
        pairs, effects, terms = self.dyads.pairs, state.effects, len(state.coefficients)
        factor_terms = effects[pairs[:, 0], 1:] * effects[pairs[:, 1], 1:]
        scores = np.concatenate([scores, weights[:, :2, None] * factor_terms[:, None]], axis=2)
        all_products = np.empty((scores.shape[2],) * 2)
        all_products[: 1 + terms, : 1 + terms] = products
        all_products[1 + terms :] = factor_terms.T @ scores[:, 0]
        all_products[:, 1 + terms :] = all_products[1 + terms :].T
        prior = np.diag(np.concatenate([np.zeros(terms), state.eigenvalue_scales**-2]))
        prior[:terms, :terms] = self.model.priors.coefficient_precision
        ones = np.ones((len(effects), 1))
        precision, with_columns = pair_algebra.normal_equations(pairs, weights, scores, ones, ones)
        np.einsum("ieif->ief", precision)[:] += 1 / state.covariance[0, 0]
        effects[:, :1], drawn = _draw_jointly(precision, with_columns, all_products, prior, rng)
        state.coefficients, state.eigenvalues = drawn[:terms], drawn[terms:]
        if self.model.rank:
            squares = np.zeros((2, len(effects), len(effects)))
            squares[:, pairs[:, 0], pairs[:, 1]] = squares[:, pairs[:, 1], pairs[:, 0]] = (
                weights[:, 0],
                scores[:, 0, 0] - scores[:, 0, 1 : 1 + terms] @ state.coefficients,
            )
            normals = rng.standard_normal((*effects.shape, 3))
            _draw_each_unit(effects, state.eigenvalues, squares[0], squares[1], 1 / np.diag(state.covariance), normals)
        for factor in range(self.model.rank):
            self._shift_and_scale(state, factor, rng)

    def _shift_and_scale(self, state: Parameters, factor: int, rng: np.random.Generator) -> None:
        """Move a symmetric factor in two ways that leave the fit as it is, and that single units cannot follow.

        These are the generalised Gibbs steps of Liu and Sabatti (2000).
        """
        additive, u = state.effects[:, 0], state.effects[:, 1 + factor]
        eigenvalue, scale = float(state.eigenvalues[factor]), float(state.eigenvalue_scales[factor])
        units, variance = len(u), float(state.covariance[0, 0])

        def additive_after(shift: float) -> Floats:
            return additive - eigenvalue * shift * (u + shift / 2)

        def of_shift(shift: float) -> float:
            shifted = additive_after(shift)
            return -0.5 * (float(shifted @ shifted) / variance + shift * (2 * total + units * shift))

        total = float(u.sum())
        shift = _slice(of_shift, 0, 3 / units**0.5, rng)
        additive[:] = additive_after(shift)
        u += shift
        squares = float(u @ u)

        def of_stretch(log_stretch: float) -> float:
            square = math.exp(2 * log_stretch)
            return (units - 2) * log_stretch - 0.5 * (squares * square + (eigenvalue / square / scale) ** 2)

        stretch = math.exp(_slice(of_stretch, 0, 2 / units**0.5, rng))
        u *= stretch
        state.eigenvalues[factor] = eigenvalue = eigenvalue / stretch**2

        def of_scale(log_scale: float) -> float:
            likelihood = -log_scale - 0.5 * (eigenvalue * math.exp(-log_scale)) ** 2
            return likelihood + self.model.priors.factors.of_log_variance(log_scale)

        state.eigenvalue_scales[factor] = math.exp(_slice(of_scale, math.log(scale), 2, rng))

    def _residuals(self, state: Parameters) -> tuple[Floats, list[float]]:
        """Their sums and their three products, with the pair effects still in them."""
        combination = np.concatenate([[1], -state.coefficients])
        before = (self.sums.reshape(-1, len(combination)) @ combination).reshape(-1, 2, 2)
        part = state.unit_part(self.dyads)
        sums = before - self.dyads.counts * part[..., None]
        overlap = part.reshape(-1) @ (before + sums).reshape(-1, 2)
        across = part[:, ::-1].reshape(-1) @ (before + sums).reshape(-1, 2)[:, 0]
        return sums, (self.products @ combination @ combination - [overlap[0], across, overlap[1]]).tolist()

    def _draw_variances(self, state: Parameters, sums: Floats, squares: list[float], rng: np.random.Generator) -> None:
        """Of the errors and the pair effects, and their correlations, on the scales of log and Fisher's z."""
        model, dyads, rows = self.model, self.dyads, len(self.dyads.cell)

        def log_density(point: list[float]) -> float:
            reciprocity, pair_reciprocity = math.tanh(point[1]), math.tanh(point[3])
            if abs(reciprocity) > (STRONGEST_RECIPROCITY if dyads.binary else 1 - 1e-9):
                return -math.inf
            noise = noise_of(math.exp(point[0]), reciprocity, math.exp(point[2]), pair_reciprocity)
            total = model.priors.error.of_log_variance(point[0]) - rows / 2 * point[0]
            total += (self.paired_rows / 2 - 1) * math.log(math.cosh(point[1]))
            total -= (noise.paired * squares[0] + noise.across * squares[1] + noise.alone * squares[2]) / 2
            if model.pair_effects:
                total += model.priors.pair.of_log_variance(point[2]) - math.log(math.cosh(point[3]))
                total += pair_algebra.gain_from_pair_effects(dyads.counts, sums, noise)
            return total

        point = [
            math.log(state.error_variance),
            math.atanh(state.reciprocity),
            math.log(state.pair_variance or 1),
            math.atanh(state.pair_reciprocity),
        ]
        is_free = [not dyads.binary, dyads.directed, model.pair_effects, model.pair_effects and dyads.directed]
        sizes = [rows, self.paired_rows + 1, len(sums) / 10, len(sums) / 100]
        for place in np.flatnonzero(is_free).tolist():

            def along(value: float, place: int = place) -> float:
                return log_density([*point[:place], value, *point[place + 1 :]])

            point[place] = _slice(along, point[place], min(6 / sizes[place] ** 0.5, 3), rng)
        state.error_variance, state.reciprocity = math.exp(point[0]), math.tanh(point[1])
        if model.pair_effects:
            state.pair_variance, state.pair_reciprocity = math.exp(point[2]), math.tanh(point[3])


def _noise(state: Parameters) -> Noise:
    return noise_of(state.error_variance, state.reciprocity, state.pair_variance, state.pair_reciprocity)


def _draw_jointly(
    of_effects: Floats, with_columns: Floats, products: Floats, prior: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The units' effects and the coefficients, from the results of `normal_equations` and the columns' products."""
    units, width, columns = with_columns.shape
    size, with_columns = units * width, with_columns.reshape(-1, columns)
    precision = np.zeros((size + columns - 1,) * 2)
    precision[:size, :size] = of_effects.reshape(size, size)
    precision[:size, size:] = with_columns[:, 1:]
    precision[size:, size:] = products[1:, 1:] + prior
    factor, failed = lapack.dpotrf(precision.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise np.linalg.LinAlgError("The precision is not positive definite.")
    halfway = lapack.dtrtrs(factor, np.concatenate([with_columns[:, 0], products[1:, 0]]), lower=True)[0]
    drawn = lapack.dtrtrs(factor, halfway + rng.standard_normal(len(halfway)), lower=True, trans=True)[0]
    return drawn[:size].reshape(units, width), drawn[size:]


@njit(cache=True)
def _draw_each_unit(
    effects: Floats, eigenvalues: Floats, weights: Floats, scores: Floats, prior: Floats, normals: Floats
) -> None:
    """In a symmetric model, each unit's effects given the others', in as many passes as `normals` has layers."""
    units, width = effects.shape
    terms = np.ones(width)
    for i in range(units):
        precision, linear = np.zeros((width, width)), np.zeros(width)
        for j in range(units):
            for e in range(1, width):
                terms[e] = eigenvalues[e - 1] * effects[j, e]
            for e in range(width):
                linear[e] += terms[e] * (scores[i, j] - weights[i, j] * effects[j, 0])
                for f in range(width):
                    precision[e, f] += weights[i, j] * terms[e] * terms[f]
        for layer in range(normals.shape[2]):
            for e in range(width):
                rest, total = linear[e] + precision[e, e] * effects[i, e], precision[e, e] + prior[e]
                for f in range(width):
                    rest -= precision[e, f] * effects[i, f]
                effects[i, e] = rest / total + normals[i, e, layer] / math.sqrt(total)


def _inverse_wishart(scale: Floats, degrees: float, rng: np.random.Generator) -> Floats:
    """By Bartlett's decomposition. SciPy's checks its arguments for longer than a whole sweep takes."""
    triangle = np.tril(rng.standard_normal(scale.shape))
    np.fill_diagonal(triangle, np.sqrt(rng.chisquare(degrees - np.arange(len(scale)))))
    root = np.linalg.solve(triangle, np.linalg.cholesky(scale).T)
    return root.T @ root


def _slice(log_density: Callable[[float], float], current: float, width: float, rng: np.random.Generator) -> float:
    """Neal's (2003) slice sampler, stepping out by this width."""
    level, low = log_density(current) - rng.exponential(), current - width * rng.random()
    high = low + width
    while log_density(low) > level:
        low -= width
    while log_density(high) > level:
        high += width
    while log_density(proposal := low + (high - low) * rng.random()) < level:
        low, high = (proposal, high) if proposal < current else (low, proposal)
    return proposal
