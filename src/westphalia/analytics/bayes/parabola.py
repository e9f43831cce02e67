"""The log-likelihood as a parabola, so that an approximate posterior costs no pass over the data.

The likelihood depends on ρ and β only through the coefficients of the design, ρᵏβ. Once its own parameter is given, it
is close to a parabola in those and the year effects, even where the posterior of ρ is far from normal.

A *point* holds those coefficients and the year effects. A *free point* holds β in place of ρᵏβ.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from westphalia.analytics.bayes.likelihoods import Array
from westphalia.analytics.bayes.model import Model
from westphalia.analytics.bayes.priors import INTERCEPT_SD, SLOPE_SD
from westphalia.analytics.bayes.sample import Floats

CLOSE = 0.1
"""A gain in the log posterior below which Newton's method stops."""


@dataclass(frozen=True)
class Parabola:
    centre: Floats
    height: float
    slope: Floats
    curvature: Floats
    """Positive: it bends down."""


def fit_parabola(model: Model, point: Floats, parameter: float, spread: Floats | float = 1e-3) -> Parabola:
    """By central differences in each row's η.

    Given each η's posterior `spread`, they average slope and curvature over it (a three-point Gauss–Hermite rule). That
    puts the parabola's top at the mean and not the mode, which matters for a year with few events.
    """
    eta, step = _predictor(model, point), np.sqrt(3) * spread
    low, mid, high = (_density(model, eta + along * step, parameter) for along in (-1, 0, 1))
    slope, bend = (high - low) / (2 * step), (2 * mid - high - low) / step**2
    rows, years = len(eta), len(model.coords["year"])
    by_year = csr_array((np.ones(rows), (model.year_of_row, np.arange(rows))))[:years]

    def summed(values: Array) -> Floats:
        return np.concatenate([model.design.T @ values, by_year @ values])

    side = summed(model.design * bend[:, None])
    # Zero-inflation is not log-concave, so far from the mode some directions bend the wrong way.
    sizes, directions = np.linalg.eigh(np.c_[side, np.r_[side[len(side) - years :].T, np.diag(by_year @ bend)]])
    return Parabola(point, mid.sum(), summed(slope), (directions * np.abs(sizes)) @ directions.T)


def parabola_at_mode(model: Model, rho: float, year_sd: float, free: Floats, parameter: float) -> Parabola:
    """By Newton's method from the free point, with a halving step."""
    to_point, (precisions,) = point_map(model, rho), prior_precisions(model, np.array([year_sd]))
    for _ in range(50):
        parabola = fit_parabola(model, to_point @ free, parameter)
        gradient, before = parabola.slope @ to_point - precisions * free, parabola.height - precisions @ free**2 / 2
        step = np.linalg.solve(to_point.T @ parabola.curvature @ to_point + np.diag(precisions), gradient)
        while gradient @ step > 2 * CLOSE:
            density = _density(model, _predictor(model, to_point @ (free + step)), parameter)
            if density.sum() - precisions @ (free + step) ** 2 / 2 > before:
                break
            step /= 2
        else:
            break
        free = free + step
    return parabola


def parabola_at_mean(model: Model, rho: float, year_sd: float, mode: Parabola, parameter: float) -> Parabola:
    to_point, (precisions,) = point_map(model, rho), prior_precisions(model, np.array([year_sd]))
    root = np.linalg.cholesky(np.linalg.inv(to_point.T @ mode.curvature @ to_point + np.diag(precisions)))
    shifts = model.predictors((to_point @ root).T.astype(np.float32))
    spread = np.concatenate([np.linalg.norm(eta, axis=1) for _, eta in shifts], dtype=np.float64)
    return fit_parabola(model, mode.centre, parameter, spread.clip(1e-3, 2))


def power_maps(model: Model) -> Floats:
    """(1 + powers, point, free point): the parts of `point_map` that go with each power of ρ."""
    covariates, size = len(model.sample.names), 1 + sum(len(values) for values in model.coords.values())
    free = np.r_[0, np.tile(1 + np.arange(covariates), model.powers + 1), np.arange(1 + covariates, size)]
    power = np.r_[0, np.repeat(np.arange(model.powers + 1), covariates), np.zeros(size - 1 - covariates, dtype=int)]
    maps = np.zeros((model.powers + 1, len(free), size))
    maps[power, np.arange(len(free)), free] = 1
    return maps


def point_map(model: Model, rho: float) -> Floats:
    return np.tensordot(rho ** np.arange(model.powers + 1), power_maps(model), 1)


def prior_precisions(model: Model, year_sd: Floats) -> Floats:
    """(year_sd, free point)"""
    covariates, moderators, years = (len(values) for values in model.coords.values())
    fixed = np.r_[INTERCEPT_SD, np.full(covariates + moderators, SLOPE_SD)]
    return np.c_[np.tile(fixed, (len(year_sd), 1)), year_sd[:, None].repeat(years, axis=1)] ** -2.0


def _predictor(model: Model, point: Floats) -> Floats:
    return np.concatenate([eta[:, 0] for _, eta in model.predictors(point[None])])


def _density(model: Model, eta: Floats, parameter: float) -> Array:
    return model.likelihood.log_density(model.sample.outcome[:, None], eta[:, None], np.array([parameter]))[:, 0]
