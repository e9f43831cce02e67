"""The log-likelihood as a parabola, so that an approximate posterior costs no pass over the data.

The likelihood depends on ρ and β only through the coefficients of the design, ρᵏβ. In those, the year effects and the
likelihood's own parameter it is close to a parabola, even where the posterior of ρ is far from normal.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from westphalia.analytics.bayes.model import Model
from westphalia.analytics.bayes.sample import Floats


@dataclass(frozen=True)
class Parabola:
    """linear · c − c · curvature · c / 2, in the point c: coefficients, year effects, and the straight parameter."""

    linear: Floats
    curvature: Floats


def log_likelihood(model: Model, point: Floats) -> float:
    return float(_density(model, _predictor(model, point), point[-1]).sum())


def fit_parabola(model: Model, point: Floats, spread: Floats | float = 1e-3) -> Parabola:
    """By central differences in each row's η and in the parameter.

    Given each η's posterior `spread`, they average slope and curvature over it (a three-point Gauss–Hermite rule). That
    centres the parabola on the mean and not the mode, which matters for a year with few events.
    """
    eta, straight = _predictor(model, point), point[-1]
    step, nudge = np.sqrt(3) * spread, 0.05 * straight
    (low_low, low, low_high), (mid_low, mid, mid_high), (high_low, high, high_high) = (
        [_density(model, eta + along * step, straight + across * nudge) for across in (-1, 0, 1)]
        for along in (-1, 0, 1)
    )
    slope, bend = (high - low) / (2 * step), (2 * mid - high - low) / step**2
    twist = (high_low + low_high - high_high - low_low) / (4 * step * nudge)
    rows, years = len(eta), len(model.coords["year"])
    by_year = csr_array((np.ones(rows), (model.year_of_row, np.arange(rows))))[:years]

    def summed(values: Floats) -> Floats:
        return np.concatenate([model.design.T @ values, by_year @ values])

    side = summed(model.design * bend[:, None])
    inner = np.c_[side, np.r_[side[len(side) - years :].T, np.diag(by_year @ bend)]]
    cross, corner = summed(twist)[:, None], (2 * mid - mid_high - mid_low).sum() / nudge**2
    # Zero-inflation is not log-concave, so far from the mode some directions bend the wrong way.
    sizes, directions = np.linalg.eigh(np.block([[inner, cross], [cross.T, corner]]))
    curvature = (directions * np.abs(sizes)) @ directions.T
    gradient = np.r_[summed(slope), (mid_high - mid_low).sum() / (2 * nudge)]
    return Parabola(gradient + curvature @ point, curvature)


def _predictor(model: Model, point: Floats) -> Floats:
    return np.concatenate([eta[:, 0] for _, eta in model.predictors(point[None, :-1])])


def _density(model: Model, eta: Floats, straight: float) -> Floats:
    value, shift, _ = model.likelihood.natural(np.array([straight]))
    return model.likelihood.log_density(model.sample.outcome[:, None], eta[:, None] + shift, value)[:, 0]
