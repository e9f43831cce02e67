"""A weighted mean of its members' log odds, or the plain mean of their amounts.

The weights are those of stacking (Breiman 1996): a logit, with no negative coefficient, on predictions that an earlier
fit made of periods that it had not seen. One burst of events can move such a fit, so it is followed only halfway from
the first member alone. The calibration is fitted on the same predictions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from westphalia.methods.forecasting.features import Features
from westphalia.methods.forecasting.models import Model
from westphalia.methods.forecasting.models.calibration import PlattScaling, has_enough_events
from westphalia.methods.forecasting.target import Numbers, inverse_link, link

HELD_OUT = 15
"""Periods at least, unless that is over a third of all. They begin after a round ten, so cut-offs share that fit."""
SHRINKAGE = 0.5
"""How far the fitted weights and calibration are followed."""
SMALLEST_GAIN = 0.02
"""The share of the held-out log loss that a calibration has to save. A smaller one follows a passing drift."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`Fits` fits it, so that a member's fits are shared with its own scores and with later cut-offs."""

    members: tuple[Model, ...]
    scaling: PlattScaling | None
    """None for amounts."""
    weights: tuple[float, ...] | None = None
    """One for each member, with a sum of 1. They are equal until they are learned."""

    def predict(self, period: Features) -> Numbers:
        return self.pooled([member.predict(period) for member in self.members])

    def pooled(self, predictions: Sequence[Numbers]) -> Numbers:
        if self.scaling is None:
            return np.mean(predictions, axis=0)
        log_odds = np.average(link("binomial", np.array(predictions)), axis=0, weights=self.weights)
        return self.scaling.apply(inverse_link("binomial", log_odds))

    def tuned(self, predictions: Sequence[Numbers], outcomes: Numbers) -> Self:
        """With weights and a calibration from each member's held-out probabilities. An outcome is 0, 1 or NaN."""
        if not has_enough_events(outcomes):
            return self
        is_known = ~np.isnan(outcomes)
        predictions, outcomes = [probabilities[is_known] for probabilities in predictions], outcomes[is_known]
        weighted = replace(self, scaling=PlattScaling(), weights=_weights(predictions, outcomes))
        pooled = weighted.pooled(predictions)
        scaling = PlattScaling.fit(pooled, outcomes)
        before, after = (_log_loss(link("binomial", values), outcomes) for values in (pooled, scaling.apply(pooled)))
        return (
            replace(weighted, scaling=scaling.shrunk(SHRINKAGE)) if after < (1 - SMALLEST_GAIN) * before else weighted
        )


def _weights(predictions: Sequence[Numbers], outcomes: Numbers) -> tuple[float, ...]:
    terms = np.vstack([np.ones(len(outcomes)), link("binomial", np.array(predictions))])

    def loss_and_gradient(coefficients: Numbers) -> tuple[float, Numbers]:
        log_odds = coefficients @ terms
        return _log_loss(log_odds, outcomes), terms @ (expit(log_odds) - outcomes)

    first_alone, bounds = np.eye(len(predictions))[0], [(None, None), *[(0, None)] * len(predictions)]
    slopes = minimize(loss_and_gradient, np.append(0, first_alone), jac=True, bounds=bounds).x[1:]
    stacked = slopes / slopes.sum() if slopes.any() else first_alone
    return tuple((first_alone + SHRINKAGE * (stacked - first_alone)).tolist())


def _log_loss(log_odds: Numbers, outcomes: Numbers) -> float:
    return float((np.logaddexp(0, log_odds) - outcomes * log_odds).sum())
