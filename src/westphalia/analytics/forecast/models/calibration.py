"""Platt scaling: a line on the log odds, fitted to predictions that were made without their outcomes."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

FEWEST_EVENTS = 20
"""With fewer of either outcome, a line would add more noise than it removes."""
SMALLEST = 1e-9
Line = tuple[float, float]
"""Intercept and slope."""


def log_odds(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    return logit(probabilities.clip(SMALLEST, 1 - SMALLEST))


def calibration(scores: NDArray[np.float64], outcomes: NDArray[np.bool_]) -> Line:
    if min(outcomes.sum(), (~outcomes).sum()) < FEWEST_EVENTS:
        return 0.0, 1.0
    fitted = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8).fit(scores[:, None], outcomes)
    return fitted.intercept_.item(), fitted.coef_.item()


def calibrated(scores: NDArray[np.float64], line: Line) -> NDArray[np.float64]:
    return expit(line[0] + line[1] * scores)
