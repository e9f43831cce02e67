"""A pooled logit fitted again to many resamples of the periods, all of them at once.

A resample only says how often each period counts, so equal resamples are fitted once, and equal rows of a period are
one row with a weight. Each fit starts from the estimate for the whole sample, a few Newton steps away.
"""

import numpy as np
import pandas as pd

from westphalia.methods.regression.dyad_robust import Matrix
from westphalia.methods.regression.families import Vector
from westphalia.methods.regression.likelihood import Maximum
from westphalia.network.snapshot import Places

MOST_STEPS = 80
CONVERGED = 1e-5
"""The squared length of the last step, in standard errors. The one after it would be far shorter still."""
RIDGE = 1e-9
UNDETERMINED = 1e4
"""A term whose variance grows so many times in a resample is separated there, or does not vary."""
CELLS_AT_ONCE = 2**16
"""Rows times resamples: few enough for the processor's cache."""


def bootstrap(fit: Maximum, resamples: int, rng: np.random.Generator) -> Matrix:
    """(resamples, terms): the estimates, with NaN for a term that has none in that resample."""
    design = fit.design
    periods, period = np.unique(design.positions, return_inverse=True)
    drawn = rng.multinomial(len(periods), np.full(len(periods), 1 / len(periods)), resamples)
    counts, which = np.unique(drawn, axis=0, return_inverse=True)
    rows = pd.DataFrame(np.column_stack([period, design.outcome, design.matrix]))
    group = rows.groupby(list(rows), sort=False).ngroup().to_numpy()
    _, first, frequencies = np.unique(group, return_index=True, return_counts=True)

    # In these coordinates the whole sample's estimate is 0 and its Hessian the identity. Signs make every outcome a 1.
    to_terms, signs = np.linalg.cholesky(fit.inverse_hessian), 2 * design.outcome[first] - 1
    terms, offsets = design.matrix[first] @ to_terms * signs[:, None], fit.linear[first] * signs
    shifts, steps = np.zeros((2, len(counts), len(to_terms)))
    best, variances = np.full(len(counts), -np.inf), np.full_like(shifts, np.inf)
    active = np.arange(len(counts))
    for _ in range(MOST_STEPS):
        reached, gradients, hessians = _derivatives(
            shifts[active] + steps[active], counts[active], terms, offsets, period[first], frequencies
        )
        improved = reached >= best[active]
        moved, inverses = active[improved], np.linalg.inv(hessians[improved] + RIDGE * np.eye(len(to_terms)))
        steps[active[~improved]] /= 2
        shifts[moved] += steps[moved]
        best[moved], steps[moved] = reached[improved], np.einsum("rij,rj->ri", inverses, gradients[improved])
        done = np.einsum("ri,ri->r", steps[moved], gradients[improved]) < CONVERGED
        variances[moved[done]] = np.einsum("ij,rjk,ik->ri", to_terms, inverses[done], to_terms)
        if not len(active := np.setdiff1d(active, moved[done])):
            break
    estimates = fit.estimates + (shifts + steps) @ to_terms.T
    return np.where(variances < UNDETERMINED * fit.inverse_hessian.diagonal(), estimates, np.nan)[which.ravel()]


def _derivatives(
    shifts: Matrix, counts: Places, terms: Matrix, offsets: Vector, period: Places, frequencies: Places
) -> tuple[Vector, Matrix, Matrix]:
    """For each resample: its log-likelihood, gradient, and minus its Hessian."""
    resamples, size = shifts.shape
    upper, by_period = np.triu_indices(size), np.ascontiguousarray(counts.T, np.float64)
    log_likelihoods, gradients, halves = (
        np.zeros(resamples),
        np.zeros(shifts.shape),
        np.zeros((resamples, len(upper[0]))),
    )
    length = max(CELLS_AT_ONCE // resamples, 1)
    for start in range(0, len(terms), length):
        rows = slice(start, start + length)
        block, weights = terms[rows], by_period[period[rows]] * frequencies[rows, None]
        odds_against = np.exp(np.minimum(-offsets[rows, None] - block @ shifts.T, 500))
        probabilities = 1 / (1 + odds_against)
        log_likelihoods += np.einsum("ir,ir->r", weights, np.log(probabilities))
        residuals = weights * odds_against * probabilities
        gradients += residuals.T @ block
        halves += (residuals * probabilities).T @ (block[:, upper[0]] * block[:, upper[1]])
    hessians = np.empty((resamples, size, size))
    hessians[:, upper[0], upper[1]] = hessians[:, upper[1], upper[0]] = halves
    return log_likelihoods, gradients, hessians
