"""Platt scaling: a line on the log odds, fitted to predictions that were made without their outcomes."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from westphalia.methods.forecasting.target import SMALLEST, Numbers, inverse_link, link

FEWEST_EVENTS = 20
"""With fewer of either outcome, a line would add more noise than it removes."""


def has_enough_events(outcomes: Numbers) -> bool:
    return bool(min((outcomes == 1).sum(), (outcomes == 0).sum()) >= FEWEST_EVENTS)


class PlattScaling(NamedTuple):
    intercept: float = 0.0
    slope: float = 1.0

    @classmethod
    def fit(cls, probabilities: Numbers, outcomes: Numbers) -> "PlattScaling":
        """An outcome is 0, 1 or NaN."""
        if not has_enough_events(outcomes) or np.ptp(probabilities) < SMALLEST:
            return cls()
        is_known = ~np.isnan(outcomes)
        fitted = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
        fitted.fit(link("binomial", probabilities[is_known])[:, None], outcomes[is_known])
        return cls(fitted.intercept_.item(), fitted.coef_.item())

    def shrunk(self, share: float) -> "PlattScaling":
        """So much of the way from no change to this one."""
        return PlattScaling(share * self.intercept, 1 + share * (self.slope - 1))

    def apply(self, probabilities: Numbers) -> Numbers:
        return inverse_link("binomial", self.intercept + self.slope * link("binomial", probabilities))
