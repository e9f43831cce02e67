"""What a forecasting model is, and what ours share."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from westphalia.analytics.forecast.eve import Eve, Onsets

Probabilities = NDArray[np.float64]
"""(pairs,)"""
KEPT = {"close": 1, "major": 0.25, "other": 0.04}
"""The share of peaceful rows that is trained on: of neighbours and old opponents, with a major power, and the rest."""


@runtime_checkable
class Model(Protocol):
    """The harness copies a model before each fit, and shows it no onset of a year that it is to predict."""

    def fit(self, years: Sequence[Eve], onsets: Sequence[Onsets]) -> object:
        """Consecutive years, the latest last, each with an outcome per row of its `pairs`."""

    def predict(self, year: Eve) -> Probabilities:
        """A probability per row of `year.pairs`."""


class OwnModel(Model):
    """One of Westphalia's."""

    learned: dict[str, Any]
    """All that `predict` needs, as numbers, text and tensors, so that it can be saved without code."""


def sampled(eve: Eve, onsets: Onsets, rng: np.random.Generator) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Rows to train on, and the weights with which they stand for all."""
    close = onsets | (eve.pairs["contiguous"].to_numpy() + eve.pairs["any_earlier_dispute"].to_numpy() > 0)
    share = np.select([close, eve.pairs["major_power"].to_numpy() > 0], [KEPT["close"], KEPT["major"]], KEPT["other"])
    rows = np.flatnonzero(rng.random(len(share)) < share)
    return rows, 1 / share[rows]


def recency(years: Sequence[Eve], half_life: float) -> NDArray[np.float64]:
    """(years,): 1 for the latest."""
    return 0.5 ** ((years[-1].year - np.array([eve.year for eve in years])) / half_life)
