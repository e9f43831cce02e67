"""Where trees and graph networks start from, for an amount: a linear model's predictions, which they then correct.

Left to itself, neither can follow an amount that barely changes, or one that grows past all that it has seen.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from westphalia.methods.forecasting import FamilyName
from westphalia.methods.forecasting.features import Features
from westphalia.methods.forecasting.models.linear import Linear, linear_predictor
from westphalia.methods.forecasting.target import Numbers


def fit_start(
    family: FamilyName, terms: tuple[str, ...], periods: Sequence[Features], outcomes: Sequence[Numbers]
) -> dict[str, Any]:
    """What to add to a model's `learned`."""
    if family == "binomial":
        return {}
    linear = Linear(family=family, inputs=terms)
    linear.fit(periods, outcomes)
    return {"start": linear.learned}


def start_of(learned: Mapping[str, Any], features: Features) -> Numbers:
    """(pairs,), on the scale of the link."""
    return linear_predictor(learned["start"], features) if "start" in learned else np.zeros(len(features.pairs))
