"""A Gibbs sweep for a normal outcome, or for the latent values behind a binary one.

It works from sums over each pair's rows, with the pair effects integrated out until its last step. The coefficients are
drawn together with all the effects in which the mean is linear, since one at a time they would hold each other still.
"""

import math

import numpy as np

from westphalia.methods.latent_factors import pair_algebra
from westphalia.methods.latent_factors.directed import DirectedMean
from westphalia.methods.latent_factors.draws import inverse_wishart, slice_sample
from westphalia.methods.latent_factors.dyads import Floats
from westphalia.methods.latent_factors.model import Model, Parameters
from westphalia.methods.latent_factors.pair_algebra import Noise, noise_of
from westphalia.methods.latent_factors.symmetric import SymmetricMean

STRONGEST_RECIPROCITY = 0.995
"""In a probit, as in amen. Beyond it the bivariate normal integral loses accuracy."""


class Gibbs:
    """Holds the sums of the columns, of which the outcome is the first and the whitened terms are the rest."""

    def __init__(self, model: Model) -> None:
        self.model, self.dyads = model, model.dyads
        columns = 1 + len(self.dyads.whitened)
        self.mean = DirectedMean(model) if self.dyads.directed else SymmetricMean(model)
        self.products = np.zeros((3, columns, columns))
        """Of the columns with each other, as in `Dyads.products`."""
        self.paired_rows = int(self.dyads.paired.sum())
        for place, column in enumerate(self.dyads.whitened, 1):
            self.mean.set_column(place, column)
            self.products[:, place, 1:] = self.dyads.products(column, self.dyads.whitened)
        self.observe(self.dyads.outcome)

    def observe(self, outcome: Floats) -> None:
        """Take these values as the outcome."""
        self.mean.set_column(0, outcome)
        self.products[:, 0, :1] = self.dyads.products(outcome, outcome[None])
        self.products[:, 0, 1:] = self.products[:, 1:, 0] = self.dyads.products(outcome, self.dyads.whitened)

    def sweep(self, state: Parameters, rng: np.random.Generator) -> None:
        """Draw every parameter anew, in place."""
        noise = _noise(state)
        products = noise.paired * self.products[0] + noise.across * self.products[1] + noise.alone * self.products[2]
        self.mean.draw(state, noise, products, rng)
        for block, prior in self.model.covariance_blocks:
            effects = state.effects[:, block]
            scale = effects.T @ effects + prior.scale * np.eye(effects.shape[1])
            state.covariance[block, block] = inverse_wishart(scale, prior.degrees + len(effects), rng)
        combination = np.r_[1, -state.coefficients]
        residual_sums, explained = self.mean.residuals(state, combination)
        squares = (self.products @ combination @ combination - explained).tolist()
        self._draw_variances(state, residual_sums, squares, rng)
        if self.model.pair_effects:
            normals = rng.standard_normal(state.pair_effects.shape)
            state.pair_effects = pair_algebra.draw_pair_effects(
                self.dyads.counts, residual_sums, _noise(state), normals
            )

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
        sizes = [rows, self.paired_rows + 1, len(dyads.pairs) / 10, len(dyads.pairs) / 100]
        for place in np.flatnonzero(is_free).tolist():

            def along(value: float, place: int = place) -> float:
                return log_density([*point[:place], value, *point[place + 1 :]])

            point[place] = slice_sample(along, point[place], min(6 / sizes[place] ** 0.5, 3), rng)
        state.error_variance, state.reciprocity = math.exp(point[0]), math.tanh(point[1])
        if model.pair_effects:
            state.pair_variance, state.pair_reciprocity = math.exp(point[2]), math.tanh(point[3])


def _noise(state: Parameters) -> Noise:
    return noise_of(state.error_variance, state.reciprocity, state.pair_variance, state.pair_reciprocity)
