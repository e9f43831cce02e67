"""The mean of its members' log odds, calibrated on the last years before the cut-off."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from westphalia.analytics.forecast.eve import Eve, Onsets
from westphalia.analytics.forecast.models import Model, Probabilities
from westphalia.analytics.forecast.models.calibration import Line, calibrated, calibration, log_odds

HELD_OUT = 15
"""Years at least, unless that is over a third of all. They begin after a decade's start, so cut-offs share that fit."""
TRUST = 0.5
"""How far the calibration is followed. One coalition's onsets can move it, and following it wholly loses skill."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`Fits` fits it, so that a member's fits are shared with its own scores and with later cut-offs."""

    members: tuple[Model, ...]
    line: Line = (0.0, 1.0)

    def predict(self, year: Eve) -> Probabilities:
        return self.pooled(lambda member: member.predict(year))

    def pooled(self, prediction: Callable[[Model], Probabilities]) -> Probabilities:
        return calibrated(self._mean(prediction), self.line)

    def line_for(self, held_out: Callable[[Model], Probabilities], onsets: Sequence[Onsets]) -> Line:
        intercept, slope = calibration(self._mean(held_out), np.concatenate(onsets))
        return TRUST * intercept, 1 + TRUST * (slope - 1)

    def _mean(self, prediction: Callable[[Model], Probabilities]) -> NDArray[np.float64]:
        return np.mean([log_odds(prediction(member)) for member in self.members], axis=0)
