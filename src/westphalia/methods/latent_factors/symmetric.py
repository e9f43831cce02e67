"""The Gibbs steps for the mean of an undirected model: the coefficients, the eigenvalues and the units' effects.

A pair has one side, so integrating its lasting effect out only lessens the precision of its rows.
"""

import math

import numpy as np
from numba import njit

from westphalia.methods.latent_factors.draws import draw_jointly, slice_sample
from westphalia.methods.latent_factors.dyads import Floats
from westphalia.methods.latent_factors.model import Model, Parameters
from westphalia.methods.latent_factors.pair_algebra import Noise
from westphalia.network.snapshot import Places


class SymmetricMean:
    def __init__(self, model: Model) -> None:
        self.model, self.dyads = model, model.dyads
        self.pair_of_row = self.dyads.cell // 2
        self.rows = np.bincount(self.pair_of_row).astype(np.float64)
        """(pairs,): how many each has."""
        self.sums = np.empty((1 + len(self.dyads.whitened), len(self.rows)))
        """(columns, pairs)"""
        self._squares = np.zeros((2, len(self.dyads.units), len(self.dyads.units)))
        self._residual_sums = np.zeros((len(self.rows), 2, 2))

    def set_column(self, place: int, values: Floats) -> None:
        self.sums[place] = np.bincount(self.pair_of_row, values)

    def draw(self, state: Parameters, noise: Noise, products: Floats, rng: np.random.Generator) -> None:
        """All but u given u, with the eigenvalues as further coefficients; and then each unit given the others.

        `products` are the columns', weighted by the errors.
        """
        pairs, effects, terms = self.dyads.pairs, state.effects, len(state.coefficients)
        precisions = noise.alone / (1 + noise.alone * noise.pair_variance * self.rows)
        if self.model.pair_effects:
            products = products - self.sums * (noise.alone * noise.pair_variance * precisions) @ self.sums.T
        of_effects, with_columns, of_factors = _normal_equations(pairs, self.rows, self.sums, precisions, effects)
        of_effects[np.diag_indices(len(effects))] += 1 / state.covariance[0, 0]
        all_products = np.block([[products, of_factors[:, : 1 + terms].T], [of_factors]])
        prior = np.diag(np.concatenate([np.zeros(terms), state.eigenvalue_scales**-2]))
        prior[:terms, :terms] = self.model.priors.coefficient_precision
        effects[:, :1], drawn = draw_jointly(of_effects, with_columns[:, None], all_products, prior, rng)
        state.coefficients, state.eigenvalues = drawn[:terms], drawn[terms:]
        if self.model.rank:
            _fill_squares(self._squares, pairs, self.rows, np.r_[1, -state.coefficients] @ self.sums, precisions)
            normals = rng.standard_normal((*effects.shape, 3))
            weights, scores = self._squares
            _draw_each_unit(effects, state.eigenvalues, weights, scores, 1 / np.diag(state.covariance), normals)
        for factor in range(self.model.rank):
            self._shift_and_scale(state, factor, rng)

    def residuals(self, state: Parameters, combination: Floats) -> tuple[Floats, Floats]:
        """As `DirectedMean.residuals`. The sums are filled in only for a model with pair effects, which reads them."""
        before, part = combination @ self.sums, state.unit_part(self.dyads)[:, 0]
        after = before - self.rows * part
        if self.model.pair_effects:
            self._residual_sums[:, 0, 1] = after
        return self._residual_sums, np.array([0, 0, part @ before + part @ after])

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
        shift = slice_sample(of_shift, 0, 3 / units**0.5, rng)
        additive[:] = additive_after(shift)
        u += shift
        squares = float(u @ u)

        def of_stretch(log_stretch: float) -> float:
            square = math.exp(2 * log_stretch)
            return (units - 2) * log_stretch - 0.5 * (squares * square + (eigenvalue / square / scale) ** 2)

        stretch = math.exp(slice_sample(of_stretch, 0, 2 / units**0.5, rng))
        u *= stretch
        state.eigenvalues[factor] = eigenvalue = eigenvalue / stretch**2

        def of_scale(log_scale: float) -> float:
            likelihood = -log_scale - 0.5 * (eigenvalue * math.exp(-log_scale)) ** 2
            return likelihood + self.model.priors.factors.of_log_variance(log_scale)

        state.eigenvalue_scales[factor] = math.exp(slice_sample(of_scale, math.log(scale), 2, rng))


@njit(cache=True)
def _normal_equations(
    pairs: Places, rows: Floats, sums: Floats, precisions: Floats, effects: Floats
) -> tuple[Floats, Floats, Floats]:
    """For the additive effects, where the product of a pair's two positions on each factor is one more column.

    The results are their precision as the upper triangle of (units, units), their weighted products with the columns
    as (units, columns), and those of the factors' columns as (rank, columns).
    """
    units, rank, given = len(effects), effects.shape[1] - 1, len(sums)
    of_effects, with_columns = np.zeros((units, units)), np.zeros((units, given + rank))
    of_factors, products = np.zeros((rank, given + rank)), np.empty(rank)
    for pair in range(len(pairs)):
        i, j, weight = np.uint64(pairs[pair, 0]), np.uint64(pairs[pair, 1]), precisions[pair] * rows[pair]
        of_effects[i, j] = weight
        of_effects[i, i] += weight
        of_effects[j, j] += weight
        for factor in range(rank):
            products[factor] = effects[i, 1 + factor] * effects[j, 1 + factor]
        for column in range(given + rank):
            score = precisions[pair] * sums[column, pair] if column < given else weight * products[column - given]
            with_columns[i, column] += score
            with_columns[j, column] += score
            for factor in range(rank):
                of_factors[factor, column] += products[factor] * score
    return of_effects, with_columns, of_factors


@njit(cache=True)
def _fill_squares(squares: Floats, pairs: Places, rows: Floats, residual_sums: Floats, precisions: Floats) -> None:
    """Two symmetric matrices of all units: the pairs' weights, and the weighted sums of their residuals."""
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        squares[0, i, j] = squares[0, j, i] = precisions[pair] * rows[pair]
        squares[1, i, j] = squares[1, j, i] = precisions[pair] * residual_sums[pair]


@njit(cache=True, fastmath={"reassoc", "contract"})
def _draw_each_unit(
    effects: Floats, eigenvalues: Floats, weights: Floats, scores: Floats, prior: Floats, normals: Floats
) -> None:
    """Each unit's effects given the others', in as many passes as `normals` has layers."""
    units, width = effects.shape
    additive, terms = np.empty(units), np.ones((width, units))

    def note(i: int) -> None:
        """What unit i is to the others: an offset, and the terms by which their effects are multiplied."""
        additive[i] = effects[i, 0]
        for e in range(1, width):
            terms[e, i] = eigenvalues[e - 1] * effects[i, e]

    for i in range(units):
        note(i)
    precision, linear = np.empty((width, width)), np.empty(width)
    for i in range(units):
        for e in range(width):
            total = 0.0
            for j in range(units):
                total += terms[e, j] * (scores[i, j] - weights[i, j] * additive[j])
            linear[e] = total
            for f in range(e + 1):
                total = 0.0
                for j in range(units):
                    total += weights[i, j] * terms[e, j] * terms[f, j]
                precision[e, f] = precision[f, e] = total
        for layer in range(normals.shape[2]):
            for e in range(width):
                rest, total = linear[e] + precision[e, e] * effects[i, e], precision[e, e] + prior[e]
                for f in range(width):
                    rest -= precision[e, f] * effects[i, f]
                effects[i, e] = rest / total + normals[i, e, layer] / math.sqrt(total)
        note(i)
