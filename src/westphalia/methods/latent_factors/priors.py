"""The priors: weak ones that do not depend on the outcome's unit of measurement, or the defaults of R's amen 1.4.4.

Under both, the two correlations have the arcsine prior, and a symmetric model's eigenvalues are as in `Parameters`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from westphalia.methods.latent_factors.dyads import Dyads, Floats
from westphalia.network.snapshot import Places


@dataclass(frozen=True)
class InverseWishart:
    """With `scale` times the identity as its scale matrix. Of one variance, it is an inverse gamma."""

    scale: float
    degrees: float

    def of_log_variance(self, log_variance: float) -> float:
        """The log density of one variance's logarithm."""
        return -0.5 * (self.degrees * log_variance + self.scale * np.exp(-log_variance))


@dataclass(frozen=True, kw_only=True, eq=False)
class Priors:
    coefficient_precision: Floats
    """(terms, terms): of the whitened coefficients, whose mean is 0."""
    additive: InverseWishart
    """Of the covariance of a unit's additive effects."""
    factors: InverseWishart
    """Of the covariance of its factors; in a symmetric model, of the scale of each eigenvalue."""
    error: InverseWishart
    pair: InverseWishart


def weak_priors(dyads: Dyads, rank: int) -> Priors:
    """Each variance's prior weighs as little as a few observations, and is in units of the residual variance."""
    level = dyads.whitened.mean(axis=1)
    if dyads.binary:
        variance, coefficients = 1.0, 2.5**2 * np.eye(len(level)) + 5**2 * np.outer(level, level)
    else:
        variance = float(np.mean(dyads.least_squares[1] ** 2))
        coefficients = 10**2 * np.mean(dyads.outcome**2) * np.eye(len(level))
    return Priors(
        coefficient_precision=np.linalg.inv(coefficients),
        additive=InverseWishart(0.2 * variance, dyads.sides + 1),
        factors=InverseWishart(np.sqrt(variance), 2 * rank + 2 if dyads.directed else 4),
        error=InverseWishart(0.001 * variance, 1),
        pair=InverseWishart(0.05 * variance, 2),
    )


def amen_priors(dyads: Dyads, rank: int) -> Priors:
    """Those of `ame` for one period, and of `ame_rep` for several. amen has no pair effects: their prior is ours."""
    products, cells = _products_over_all_cells(dyads)
    if dyads.periods > 1:
        precision = products / cells
        additive, factors = InverseWishart(1, 4), InverseWishart(1, max(rank + 2, 2 * rank))
    else:
        observed = len(dyads.outcome) * 2 / dyads.sides
        g = observed if dyads.binary else observed * dyads.outcome.var(ddof=1)
        precision = products / g + np.diag(np.diag(products)) / g**2
        if (dyads.matrix[:, 0] == 1).all():
            covariance = np.linalg.inv(precision)
            covariance[0, 0] += max(np.sqrt(g) - g / cells, 0)
            precision = np.linalg.inv(covariance)
        scale, weight = _binary_scale_and_weight(dyads) if dyads.binary else (1, 1)
        degrees = round(4 * weight), round((2 * rank + 2) * weight)
        additive, factors = (InverseWishart(scale * number, number) for number in degrees)
    return Priors(
        coefficient_precision=dyads.whitening.T @ precision @ dyads.whitening,
        additive=additive if dyads.directed else InverseWishart(1, 1),
        factors=factors if dyads.directed else InverseWishart(1, 2),
        error=InverseWishart(1, 1),
        pair=weak_priors(dyads, rank).pair,
    )


def _products_over_all_cells(dyads: Dyads) -> tuple[Floats, float]:
    """amen's X'X has a row for each cell of the square, in which only the units' own terms reach the diagonal."""
    diagonal = np.zeros((len(dyads.units) * dyads.periods, dyads.matrix.shape[1]))
    for end in (dyads.sender, dyads.receiver):
        slot = end * dyads.periods + dyads.period
        values = np.zeros_like(diagonal)
        values[slot] = dyads.matrix
        is_of_unit = (values[slot] == dyads.matrix).all(axis=0)
        diagonal[np.ix_(slot, is_of_unit)] = dyads.matrix[:, is_of_unit]
    copies = 2 / dyads.sides
    return copies * dyads.matrix.T @ dyads.matrix + diagonal.T @ diagonal, copies * len(dyads.cell) + len(diagonal)


def _binary_scale_and_weight(dyads: Dyads) -> tuple[float, float]:
    """For a probit, amen centres the variances on a rough estimate, and holds them tighter the rarer ties are."""
    density = dyads.outcome.mean()
    working = (dyads.outcome - density) / norm.pdf(norm.ppf(density))

    def means(end: Places) -> Floats:
        return np.bincount(end, working, len(dyads.units)) / (np.bincount(end, minlength=len(dyads.units)) + 1)

    sending, receiving = means(dyads.sender), means(dyads.receiver)
    chance = norm.cdf(norm.ppf(density) + sending[:, None] + receiving)
    return (sending.var(ddof=1) + receiving.var(ddof=1)) / 2, 0.25 / np.mean(chance * (1 - chance))
