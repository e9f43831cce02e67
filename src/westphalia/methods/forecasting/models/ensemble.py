"""The mean of its members' log odds, calibrated on the last periods before the cut-off; or of their amounts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from westphalia.methods.forecasting.features import Features
from westphalia.methods.forecasting.models import Model
from westphalia.methods.forecasting.models.calibration import PlattScaling
from westphalia.methods.forecasting.target import Numbers, inverse_link, link

HELD_OUT = 15
"""Periods at least, unless that is over a third of all. They begin after a round ten, so cut-offs share that fit."""
CALIBRATION_SHRINKAGE = 0.5
"""How far the calibration is followed. One burst of events can move it, and following it wholly loses skill."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`Fits` fits it, so that a member's fits are shared with its own scores and with later cut-offs."""

    members: tuple[Model, ...]
    scaling: PlattScaling | None
    """None for amounts."""

    def predict(self, period: Features) -> Numbers:
        return self.pooled([member.predict(period) for member in self.members])

    def pooled(self, predictions: Sequence[Numbers]) -> Numbers:
        if self.scaling is None:
            return np.mean(predictions, axis=0)
        return self.scaling.apply(inverse_link("binomial", link("binomial", np.array(predictions)).mean(axis=0)))
