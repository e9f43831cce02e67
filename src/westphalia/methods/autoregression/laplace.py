"""A Laplace approximation of the log-likelihood, so that an approximate posterior costs no pass over the data.

The likelihood depends on ρ and β only through the coefficients of the design matrix, ρᵏβ. Once its own parameter is
given, its log is nearly quadratic in those and the period effects, even where the posterior of ρ is far from normal.

A *point* holds those coefficients and the period effects. A *free point* holds β in place of ρᵏβ.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from westphalia.methods.autoregression.design import Floats
from westphalia.methods.autoregression.likelihoods import Array
from westphalia.methods.autoregression.model import Model
from westphalia.methods.autoregression.priors import INTERCEPT_SD, SLOPE_SD

TOLERANCE = 0.1
"""A gain in the log posterior below which Newton's method stops."""


@dataclass(frozen=True, kw_only=True)
class Laplace:
    """The log-likelihood to second order around a point."""

    point: Floats
    log_likelihood: float
    gradient: Floats
    information: Floats
    """The negative Hessian."""


def laplace_at(model: Model, point: Floats, parameter: float, spread: Floats | float = 1e-3) -> Laplace:
    """By central differences in each row's η.

    Given each η's posterior `spread`, they average the derivatives over it (a three-point Gauss–Hermite rule). That
    puts the approximation's peak at the mean and not the mode, which matters for a period with few events.
    """
    eta, step = model.predictor(point), np.sqrt(3) * spread
    low, mid, high = (_density(model, eta + along * step, parameter) for along in (-1, 0, 1))
    score, weight = (high - low) / (2 * step), (2 * mid - high - low) / step**2
    rows, periods = len(eta), len(model.coords["period"])
    by_period = csr_array((np.ones(rows), (model.design.period_of_row, np.arange(rows))))[:periods]

    def summed(values: Array) -> Floats:
        return np.concatenate([model.matrix.T @ values, by_period @ values])

    of_columns = summed(model.matrix * weight[:, None])
    of_periods = np.r_[of_columns[len(of_columns) - periods :].T, np.diag(by_period @ weight)]
    # Zero-inflation is not log-concave, so far from the mode some eigenvalues have the wrong sign.
    eigenvalues, eigenvectors = np.linalg.eigh(np.c_[of_columns, of_periods])
    information = (eigenvectors * np.abs(eigenvalues)) @ eigenvectors.T
    return Laplace(point=point, log_likelihood=mid.sum(), gradient=summed(score), information=information)


def laplace_at_mode(model: Model, rho: float, period_sd: float, free: Floats, parameter: float) -> Laplace:
    """By Newton's method from the free point, with a halving step."""
    to_point, (precisions,) = point_map(model, rho), prior_precisions(model, np.array([period_sd]))
    for _ in range(50):
        laplace = laplace_at(model, to_point @ free, parameter)
        gradient = laplace.gradient @ to_point - precisions * free
        before = laplace.log_likelihood - precisions @ free**2 / 2
        step = np.linalg.solve(to_point.T @ laplace.information @ to_point + np.diag(precisions), gradient)
        while gradient @ step > 2 * TOLERANCE:
            density = _density(model, model.predictor(to_point @ (free + step)), parameter)
            if density.sum() - precisions @ (free + step) ** 2 / 2 > before:
                break
            step /= 2
        else:
            break
        free = free + step
    return laplace


def laplace_at_mean(model: Model, rho: float, period_sd: float, mode: Laplace, parameter: float) -> Laplace:
    to_point, (precisions,) = point_map(model, rho), prior_precisions(model, np.array([period_sd]))
    root = np.linalg.cholesky(np.linalg.inv(to_point.T @ mode.information @ to_point + np.diag(precisions)))
    shifts = model.predictors((to_point @ root).T.astype(np.float32))
    spread = np.concatenate([np.linalg.norm(eta, axis=1) for _, eta in shifts], dtype=np.float64)
    return laplace_at(model, mode.point, parameter, spread.clip(1e-3, 2))


def power_maps(model: Model) -> Floats:
    """(1 + powers, point, free point): the parts of `point_map` that go with each power of ρ."""
    covariates, size = len(model.design.names), 1 + sum(len(values) for values in model.coords.values())
    free = np.r_[0, np.tile(1 + np.arange(covariates), model.powers + 1), np.arange(1 + covariates, size)]
    power = np.r_[0, np.repeat(np.arange(model.powers + 1), covariates), np.zeros(size - 1 - covariates, dtype=int)]
    maps = np.zeros((model.powers + 1, len(free), size))
    maps[power, np.arange(len(free)), free] = 1
    return maps


def point_map(model: Model, rho: float) -> Floats:
    return np.tensordot(rho ** np.arange(model.powers + 1), power_maps(model), 1)


def prior_precisions(model: Model, period_sd: Floats) -> Floats:
    """(period_sd, free point)"""
    covariates, moderators, periods = (len(values) for values in model.coords.values())
    fixed = np.r_[INTERCEPT_SD, np.full(covariates + moderators, SLOPE_SD)]
    return np.c_[np.tile(fixed, (len(period_sd), 1)), period_sd[:, None].repeat(periods, axis=1)] ** -2.0


def _density(model: Model, eta: Floats, parameter: float) -> Array:
    return model.likelihood.log_density(model.design.outcome[:, None], eta[:, None], np.array([parameter]))[:, 0]
