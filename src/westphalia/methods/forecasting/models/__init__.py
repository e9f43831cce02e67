"""What a forecasting model is, and what the built-in ones share."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from westphalia.methods.forecasting.features import Features
from westphalia.methods.forecasting.target import Numbers
from westphalia.network.snapshot import Places

SamplingRates = Callable[[Features, int], Numbers]
MEMORY = 3
"""Periods that the graph network steps through for a prediction, the period itself included."""
RECENCY_HALF_LIFE = 50
"""Older periods weigh less in training: the weight halves every so many."""


@runtime_checkable
class Model(Protocol):
    """The harness copies a model before each fit, and shows it no outcome of a period that it is to predict."""

    def fit(self, periods: Sequence[Features], outcomes: Sequence[NDArray[Any]], /) -> object:
        """The periods in order, the latest last, each with an outcome per row of its `pairs`."""

    def predict(self, period: Features, /) -> Numbers:
        """A probability, or an expected amount, per row of `period.pairs`."""


class BuiltinModel(Model):
    """One of Westphalia's. It gets every row, with NaN for an outcome that is not known."""

    learned: dict[str, Any]
    """All that `predict` needs, as numbers, text and tensors, so that it can be saved without code."""
    uses_torch = False


def training_rates(features: Features, outcomes: Numbers, of_zeros: SamplingRates, enough: int) -> Numbers:
    """(pairs,): each row's chance of being trained on. Up to `enough` rows with an outcome other than 0 all are."""
    is_known = ~np.isnan(outcomes)
    of_others = min(enough / max(int(np.count_nonzero(outcomes[is_known])), 1), 1)
    return np.where(outcomes == 0, of_zeros(features, enough), of_others * is_known)


def sampled(rates: Numbers, rng: np.random.Generator) -> tuple[Places, Numbers]:
    """Rows to train on, and the weights with which they stand for all."""
    rows = np.flatnonzero(rng.random(len(rates)) < rates)
    return rows, 1 / rates[rows]


def recency(periods: Sequence[Features]) -> Numbers:
    """(periods,): 1 for the latest."""
    positions = np.array([features.position for features in periods])
    return 0.5 ** ((positions[-1] - positions) / RECENCY_HALF_LIFE)
