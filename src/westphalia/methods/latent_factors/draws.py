"""Draws from the distributions that a Gibbs sweep meets."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from westphalia.methods.latent_factors.dyads import Floats


def draw_jointly(
    of_effects: Floats, with_columns: Floats, products: Floats, prior: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The units' effects and the coefficients, from the effects' normal equations and the columns' products."""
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


def inverse_wishart(scale: Floats, degrees: float, rng: np.random.Generator) -> Floats:
    """By Bartlett's decomposition. SciPy's checks its arguments for longer than a whole sweep takes."""
    triangle = np.tril(rng.standard_normal(scale.shape))
    np.fill_diagonal(triangle, np.sqrt(rng.chisquare(degrees - np.arange(len(scale)))))
    root = np.linalg.solve(triangle, np.linalg.cholesky(scale).T)
    return root.T @ root


def slice_sample(
    log_density: Callable[[float], float], current: float, width: float, rng: np.random.Generator
) -> float:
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
