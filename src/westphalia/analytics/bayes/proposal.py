"""An approximate posterior that is easy to draw from, and whose density is known.

Under a parabolic log-likelihood, everything is normal once ρ and the years' standard deviation are given. So those two
are drawn from a grid of their marginal posterior, whatever its shape, and the rest from that normal, with fatter tails.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax

from westphalia.analytics.bayes.model import Draws, Model
from westphalia.analytics.bayes.parabola import Parabola, fit_parabola, log_likelihood
from westphalia.analytics.bayes.priors import INTERCEPT_SD, SLOPE_SD, log_prior
from westphalia.analytics.bayes.sample import Floats

CELLS = 20
"""Along each axis of the grid."""
NEGLIGIBLE = 12
"""A cell whose log density is this far below the highest lies outside the grid."""
BATCH = 250


class NoProposalError(Exception):
    """The posterior is too far from a parabola."""


@dataclass(frozen=True)
class Proposal:
    """A free point is the intercept, β, the moderators' terms, the year effects and the straight parameter."""

    model: Model
    parabola: Parabola

    def draw(self, number: int, rng: np.random.Generator) -> tuple[Draws, Floats]:
        """The draws, and the log of the prior over the proposal at each, up to a constant."""
        hyper, free, density = self.draw_free(number, rng)
        value, shift, jacobian = self.model.likelihood.natural(free[:, -1])
        sizes = np.cumsum([len(values) for values in self.model.coords.values()])
        beta, moderation, effects, _ = np.split(free[:, 1:], sizes, axis=1)
        draws = {"intercept": free[:, 0] + shift, "beta": beta, self.model.likelihood.parameter: value}
        draws |= {"rho": hyper[:, 0]} if self.model.powers else {}
        draws |= {"moderation": moderation} if moderation.size else {}
        draws |= {"year_sd": hyper[:, 1]} if effects.size else {}
        prior = sum(log_prior(name, values) for name, values in draws.items()) + jacobian
        if effects.size:
            prior += log_prior("year_z", effects / hyper[:, 1:]) - effects.shape[1] * np.log(hyper[:, 1])
            draws["year_effect"] = effects
        return draws, prior - density

    def draw_free(self, number: int, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """(number, 2) of ρ and the years' deviation, the free points, and their log densities."""
        corners, widths, weights = self._grid
        parts, kept = [], 0
        while kept < number:
            if len(parts) * BATCH > 20 * number:
                raise NoProposalError
            cells = rng.choice(len(weights), BATCH, p=weights)
            hyper = corners[cells] + widths * (1 - rng.random((BATCH, 2)))
            roots, whitened = self._normal(hyper)
            size = whitened.shape[1]
            freedom = 3 * size
            steps = rng.normal(size=whitened.shape) * np.sqrt(freedom / rng.chisquare(freedom, (BATCH, 1)))
            free = solve_triangular(roots, (whitened + steps)[..., None], lower=True, trans="T", check_finite=False)[
                ..., 0
            ]
            tail = -(freedom + size) / 2 * np.log1p((steps**2).sum(axis=1) / freedom)
            density = np.log(weights[cells]) + _log_determinant(roots) + tail
            possible = free[:, -1] > 0
            parts.append((hyper[possible], free[possible], density[possible]))
            kept += possible.sum()
        hyper, free, density = (np.concatenate(each)[:number] for each in zip(*parts, strict=True))
        return hyper, free, density

    def mode(self, hyper: Floats) -> Floats:
        (root,), (whitened,) = self._normal(hyper[None])
        return solve_triangular(root, whitened, lower=True, trans="T")

    @cached_property
    def _polynomials(self) -> tuple[Floats, Floats]:
        """In ρ: the parabola's curvature and linear term over the free point."""
        maps = _maps(self.model)
        curvatures = np.zeros((2 * len(maps) - 1, maps.shape[2], maps.shape[2]))
        for one, other in np.ndindex(len(maps), len(maps)):
            curvatures[one + other] += maps[one].T @ self.parabola.curvature @ maps[other]
        return curvatures, self.parabola.linear @ maps

    def _normal(self, hyper: Floats) -> tuple[Floats, Floats]:
        """For each row, the Cholesky root L of the precision, and Lᵀ times the mean."""
        curvatures, linears = self._polynomials
        powers = np.vander(hyper[:, 0], len(curvatures), increasing=True)
        precisions = np.tensordot(powers, curvatures, 1)
        np.einsum("nii->ni", precisions)[:] += _prior_precisions(self.model, hyper[:, 1])
        roots = np.linalg.cholesky(precisions)
        linear = (powers[:, : len(linears)] @ linears)[..., None]
        return roots, solve_triangular(roots, linear, lower=True, check_finite=False)[..., 0]

    @cached_property
    def _grid(self) -> tuple[Floats, Floats, Floats]:
        """The cells' lower corners, their widths and their probabilities, after closing in on where the mass is."""
        years = len(self.model.coords["year"])
        shape = np.where([self.model.powers, years], CELLS, 1)
        low, high = np.zeros(2), np.array([1.0, 5.0])
        while True:
            widths = (high - low) / shape
            corners = low + widths * np.array(list(np.ndindex(*shape)))
            centres = corners + widths / 2
            roots, whitened = self._normal(centres)
            density = (whitened**2).sum(axis=1) / 2 - _log_determinant(roots) - years * np.log(centres[:, 1])
            density += log_prior("rho", centres[:, 0]) + log_prior("year_sd", centres[:, 1])
            live = corners[density > density.max() - NEGLIGIBLE]
            inner = np.maximum(low, live.min(axis=0) - widths), np.minimum(high, live.max(axis=0) + 2 * widths)
            if (inner[1] - inner[0] > 0.7 * (high - low)).all():
                return corners, widths, softmax(0.9 * density)  # A little flatter, to be safe in the tails.
            low, high = inner


def fit_proposal(model: Model, rng: np.random.Generator) -> Proposal:
    """From the mode, the parabola is moved to its own posterior's mean until that stays put."""
    point, spread = _mode(model), np.array(1e-3)
    for round_ in range(10):
        proposal = Proposal(model, _with_last(fit_parabola(model, point, spread), _prior_slope(model, point[-1]), 0))
        hyper, free, _ = proposal.draw_free(2 * BATCH, rng)
        points = _points(model, hyper[:, 0], free)
        moved = np.abs(points.mean(axis=0) - point) / points.std(axis=0)
        if round_ and moved.max() < 0.3:
            return proposal
        point = points.mean(axis=0)
        spread = np.concatenate([eta.std(axis=1) for _, eta in model.predictors(points[:100, :-1].astype(np.float32))])
        spread = spread.astype(np.float64).clip(1e-3, 2)
    raise NoProposalError


def _mode(model: Model) -> Floats:
    """By Newton's method with a halving step, for a middling ρ and deviation. A log barrier keeps the last positive."""
    hyper = np.array([0.2, 0.3])
    (precisions,) = _prior_precisions(model, hyper[1:])

    def point(free: Floats) -> Floats:
        return _points(model, hyper[:1], free[None])[0]

    def height(free: Floats) -> float:
        if free[-1] <= 0:
            return -np.inf
        prior = _log_prior_of_straight(model, free[-1:])[0] + np.log(free[-1]) - precisions @ free**2 / 2
        return log_likelihood(model, point(free)) + prior

    free = np.r_[model.likelihood.first_guess(model.sample.outcome), np.zeros(len(precisions) - 2), 1]
    for _ in range(60):
        linear = _prior_slope(model, free[-1]) + 2 / free[-1]
        barrier = _with_last(fit_parabola(model, point(free)), linear, 1 / free[-1] ** 2)
        step, before = Proposal(model, barrier).mode(hyper) - free, height(free)
        trials = ((height(trial), trial) for trial in (free + step / 2**halvings for halvings in range(20)))
        after, free = next((trial for trial in trials if trial[0] > before), (before, free))
        if after - before < 0.05:
            break
    return point(free)


def _maps(model: Model) -> Floats:
    """(1 + powers, point, free point): a point is the sum of these matrices times ρᵏ, applied to the free point."""
    covariates = len(model.sample.names)
    size = 2 + sum(len(values) for values in model.coords.values())
    free = np.r_[0, np.tile(1 + np.arange(covariates), model.powers + 1), np.arange(1 + covariates, size)]
    power = np.r_[0, np.repeat(np.arange(model.powers + 1), covariates), np.zeros(size - 1 - covariates, dtype=int)]
    maps = np.zeros((model.powers + 1, len(free), size))
    maps[power, np.arange(len(free)), free] = 1
    return maps


def _points(model: Model, rho: Floats, free: Floats) -> Floats:
    return np.sum([rho[:, None] ** power * (free @ each.T) for power, each in enumerate(_maps(model))], axis=0)


def _prior_precisions(model: Model, year_sd: Floats) -> Floats:
    covariates, moderators, years = (len(values) for values in model.coords.values())
    fixed = np.r_[INTERCEPT_SD, np.full(covariates + moderators, SLOPE_SD)]
    ones = np.ones((len(year_sd), 1))
    return np.c_[ones * fixed, year_sd[:, None].repeat(years, axis=1), ones * 100] ** -2.0


def _log_prior_of_straight(model: Model, straight: Floats) -> Floats:
    value, _, jacobian = model.likelihood.natural(straight)
    return log_prior(model.likelihood.parameter, value) + jacobian


def _prior_slope(model: Model, straight: float) -> float:
    below, above = _log_prior_of_straight(model, straight * np.array([0.99, 1.01]))
    return (above - below) / (0.02 * straight)


def _with_last(parabola: Parabola, linear: float, curvature: float) -> Parabola:
    last = np.arange(len(parabola.linear)) == len(parabola.linear) - 1
    return Parabola(parabola.linear + linear * last, parabola.curvature + np.diag(curvature * last))


def _log_determinant(roots: Floats) -> Floats:
    return np.log(np.einsum("nii->ni", roots)).sum(axis=1)
