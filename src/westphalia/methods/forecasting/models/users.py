"""A user's model in the harness: it sees the inputs that were asked for, and only rows whose outcome is known."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting.features import Features
from westphalia.methods.forecasting.models import Model
from westphalia.methods.forecasting.target import Numbers


@dataclass(eq=False, kw_only=True)
class UsersModel:
    name: str
    model: Model
    is_binary: bool
    left_out: Collection[str]

    def fit(self, periods: Sequence[Features], outcomes: Sequence[Numbers]) -> None:
        has_outcome = [~np.isnan(observed) for observed in outcomes]
        shown = [
            features.without(self.left_out).only_rows(rows) for features, rows in zip(periods, has_outcome, strict=True)
        ]
        labels = [observed[rows] for observed, rows in zip(outcomes, has_outcome, strict=True)]
        self.model.fit(shown, [observed == 1 for observed in labels] if self.is_binary else labels)

    def predict(self, period: Features) -> Numbers:
        predicted = np.array(self.model.predict(period.without(self.left_out)), dtype=np.float64)
        is_valid = (predicted >= 0) & (predicted <= 1) if self.is_binary else np.isfinite(predicted)
        if predicted.shape != (len(period.pairs),) or not is_valid.all():
            wanted = "probabilities, each from 0 to 1" if self.is_binary else "finite numbers"
            raise WestphaliaError(f"`predict` of the model {self.name} has to give {len(period.pairs):,} {wanted}.")
        return predicted


@dataclass(eq=False)
class ScikitLearn:
    """It gets every row of `Features.table`, unsampled, since not every estimator takes weights."""

    estimator: Any
    is_binary: bool

    def fit(self, periods: Sequence[Features], outcomes: Sequence[NDArray[Any]]) -> None:
        table, labels = pd.concat((features.table() for features in periods), ignore_index=True), np.hstack(outcomes)
        self._columns = table.columns[table.notna().any()]
        self.estimator.fit(table[self._columns], labels.astype(int) if self.is_binary else labels)

    def predict(self, period: Features) -> Numbers:
        table = period.table()[self._columns]
        return self.estimator.predict_proba(table)[:, 1] if self.is_binary else self.estimator.predict(table)


def as_model(name: str, given: object, *, is_binary: bool) -> Model:
    if isinstance(given, type):
        raise WestphaliaError(f"The model {name} is a class. Pass an instance of it.")
    is_classifier = hasattr(given, "predict_proba")
    if is_classifier or hasattr(given, "get_params"):
        if is_classifier != is_binary:
            wanted = "a classifier with `predict_proba`" if is_binary else "a regressor"
            raise WestphaliaError(f"For this outcome, the model {name} has to be {wanted}.")
        return ScikitLearn(given, is_binary)
    if not isinstance(given, Model):
        raise WestphaliaError(f"The model {name} needs `fit` and `predict`, or `fit` and `predict_proba`.")
    return given
