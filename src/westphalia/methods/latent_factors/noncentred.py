"""A probit model's posterior as a function of one vector, with no latent values and with standardised effects.

Where ties are rare, the latent values of all the other rows pin the parameters down, and so do the many effects of
which the data say little. In this form neither does.
"""

import math

import numpy as np
from scipy.linalg import lapack

from westphalia.methods.latent_factors.dyads import Floats
from westphalia.methods.latent_factors.gibbs import STRONGEST_RECIPROCITY
from westphalia.methods.latent_factors.model import Model, Parameters, unit_part, unit_part_gradient
from westphalia.methods.latent_factors.probit import Likelihood


class NoncentredPosterior:
    """The vector has the parameters that all rows share, and then the effects of the units and of the pairs."""

    def __init__(self, model: Model) -> None:
        self.model, self.dyads = model, model.dyads
        dyads, width = model.dyads, model.width
        is_free = np.zeros((width, width), dtype=bool)
        self.prior_scales, self.prior_powers = np.zeros(width), np.zeros(width)
        for block, prior in model.covariance_blocks:
            is_free[block, block] = True
            self.prior_scales[block] = prior.scale
            self.prior_powers[block] = prior.degrees + np.arange(block.stop - block.start)
        self.diagonal = np.flatnonzero(is_free.diagonal())
        self.below = np.flatnonzero(np.tril(is_free, -1))
        sizes = {
            "coefficients": len(dyads.whitening),
            "eigenvalues": 0 if dyads.directed else model.rank,
            "log_diagonal": len(self.diagonal),
            "below_diagonal": len(self.below),
            "reciprocity": dyads.sides - 1,
            "pair_covariance": dyads.sides if model.pair_effects else 0,
            "effects": len(dyads.units) * width,
            "pair_effects": len(dyads.pairs) * dyads.sides if model.pair_effects else 0,
        }
        ends = np.cumsum(list(sizes.values())).tolist()
        self.parts = {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}
        self.shared, self.size = self.parts["effects"].start, ends[-1]

    def vector(self, state: Parameters) -> Floats:
        """The covariance is there as its Cholesky factor, and each correlation as Fisher's z."""
        vector, parts, sides = np.empty(self.size), self.parts, self.dyads.sides
        factor = np.linalg.cholesky(state.covariance)
        vector[parts["coefficients"]] = state.coefficients
        vector[parts["log_diagonal"]] = np.log(factor.diagonal()[self.diagonal])
        vector[parts["below_diagonal"]] = factor.flat[self.below]
        vector[parts["reciprocity"]] = math.atanh(state.reciprocity)
        vector[parts["effects"]] = (state.effects @ np.linalg.inv(factor).T).ravel()
        if not self.dyads.directed:
            vector[parts["eigenvalues"]] = state.eigenvalues
        if self.model.pair_effects:
            vector[parts["pair_covariance"]] = [math.log(state.pair_variance), math.atanh(state.pair_reciprocity)][
                :sides
            ]
            inverse = np.linalg.inv(self._pair_factor(vector)[0])
            vector[parts["pair_effects"]] = (inverse @ state.pair_effects[:, :sides].T).ravel()
        return vector

    def assign(self, vector: Floats, state: Parameters) -> None:
        """The inverse of `vector`, in place."""
        parts, factor, sides = self.parts, self._factor(vector), self.dyads.sides
        state.coefficients, state.covariance = vector[parts["coefficients"]].copy(), factor @ factor.T
        state.effects = vector[parts["effects"]].reshape(-1, len(factor)) @ factor.T
        if self.dyads.directed:
            state.reciprocity = math.tanh(vector[parts["reciprocity"].start])
        else:
            state.eigenvalues = vector[parts["eigenvalues"]].copy()
        if self.model.pair_effects:
            of_pairs, state.pair_variance, state.pair_reciprocity = self._pair_factor(vector)
            state.pair_effects[:, :sides] = (of_pairs @ vector[parts["pair_effects"]].reshape(sides, -1)).T

    def log_density(self, vector: Floats, state: Parameters, likelihood: Likelihood) -> tuple[float, Floats]:
        """And its gradient. Only the eigenvalues' scales are taken from the state."""
        dyads, parts, priors, sides = self.dyads, self.parts, self.model.priors, self.dyads.sides
        reciprocity = math.tanh(vector[parts["reciprocity"].start]) if dyads.directed else 0.0
        gradient, standardised = -vector, vector[self.shared :]
        if not (np.abs(vector[parts["log_diagonal"].start :]).max() < 30 and abs(reciprocity) < STRONGEST_RECIPROCITY):
            return -math.inf, gradient
        coefficients, factor = vector[parts["coefficients"]], self._factor(vector)
        eigenvalues = state.eigenvalues if dyads.directed else vector[parts["eigenvalues"]]
        of_units = vector[parts["effects"]].reshape(-1, len(factor))
        effects = of_units @ factor.T
        offsets = unit_part(dyads.pairs, effects, eigenvalues, sides)
        if self.model.pair_effects:
            pair_factor, pair_variance, pair_reciprocity = self._pair_factor(vector)
            of_pairs = vector[parts["pair_effects"]].reshape(sides, -1)
            offsets[:, :sides] += np.dot(pair_factor, of_pairs).T
        total, by_coefficients, by_offsets, by_reciprocity = likelihood(coefficients, offsets, reciprocity)
        by_effects, by_eigenvalues = unit_part_gradient(dyads.pairs, effects, eigenvalues, sides, by_offsets)

        pull = priors.coefficient_precision @ coefficients
        total -= float(coefficients @ pull + standardised @ standardised) / 2
        gradient[parts["coefficients"]] = by_coefficients - pull
        gradient[parts["effects"]] += (by_effects @ factor).ravel()

        inverse = lapack.dtrtri(factor, lower=True)[0]
        whitened_scale, powers = inverse * self.prior_scales @ inverse.T, self.prior_powers[self.diagonal]
        total -= whitened_scale.trace() / 2 + powers @ vector[parts["log_diagonal"]]
        by_factor = by_effects.T @ of_units + inverse.T @ whitened_scale
        gradient[parts["log_diagonal"]] = (by_factor * factor).diagonal()[self.diagonal] - powers
        gradient[parts["below_diagonal"]] = by_factor.take(self.below)

        if dyads.directed:
            total += math.log(1 - reciprocity**2) / 2
            gradient[parts["reciprocity"]] = by_reciprocity * (1 - reciprocity**2) - reciprocity
        elif self.model.rank:
            pull = eigenvalues / state.eigenvalue_scales**2
            total -= float(eigenvalues @ pull) / 2
            gradient[parts["eigenvalues"]] = by_eigenvalues - pull

        if self.model.pair_effects:
            slopes, place = by_offsets[:, :sides].T, parts["pair_covariance"].start
            gradient[parts["pair_effects"]] += np.dot(pair_factor.T, slopes).ravel()
            by_factor = slopes @ of_pairs.T
            total += priors.pair.of_log_variance(vector[place])
            gradient[place] = (np.vdot(by_factor, pair_factor) + priors.pair.scale / pair_variance) / 2
            gradient[place] -= priors.pair.degrees / 2
            if dyads.directed:
                rest = 1 / math.cosh(vector[place + 1])
                total += math.log(rest)
                turned = by_factor[1, 0] * rest - by_factor[1, 1] * pair_reciprocity
                gradient[place + 1] = pair_variance**0.5 * rest * turned - pair_reciprocity
        return total, gradient

    def rough_spreads(self) -> Floats:
        """A first guess at the posterior standard deviations, from the number of rare outcomes."""
        information = 2 * len(self.dyads.outcome) * self.dyads.outcome.var()
        spreads = np.full(self.size, (1 + information) ** -0.5)
        spreads[self.parts["effects"]] = (1 + information / len(self.dyads.units)) ** -0.5
        spreads[self.parts["pair_effects"]] = (1 + information / len(self.dyads.pairs)) ** -0.5
        return spreads

    def _factor(self, vector: Floats) -> Floats:
        factor = np.eye(self.model.width)
        factor[self.diagonal, self.diagonal] = np.exp(vector[self.parts["log_diagonal"]])
        factor.put(self.below, vector[self.parts["below_diagonal"]])
        return factor

    def _pair_factor(self, vector: Floats) -> tuple[Floats, float, float]:
        """The Cholesky factor of the covariance of a pair's effects, their variance and their correlation."""
        place, sides = self.parts["pair_covariance"].start, self.dyads.sides
        variance, z = math.exp(vector[place]), vector[place + 1] if self.dyads.directed else 0.0
        factor = variance**0.5 * np.array([[1, 0], [math.tanh(z), 1 / math.cosh(z)]])
        return factor[:sides, :sides], variance, math.tanh(z)
