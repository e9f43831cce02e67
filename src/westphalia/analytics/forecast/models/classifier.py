"""A scikit-learn classifier as a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from westphalia.analytics.forecast.eve import Eve, Onsets
from westphalia.analytics.forecast.models import Probabilities


@dataclass(eq=False)
class Classifier:
    """It gets every row of `Eve.table`, unsampled, since not every classifier takes weights."""

    estimator: Any

    def fit(self, years: Sequence[Eve], onsets: Sequence[Onsets]) -> None:
        table = pd.concat((eve.table() for eve in years), ignore_index=True)
        self._known = table.columns[table.notna().any()]
        self.estimator.fit(table[self._known], np.concatenate(onsets).astype(int))

    def predict(self, year: Eve) -> Probabilities:
        return np.asarray(self.estimator.predict_proba(year.table()[self._known]))[:, 1]
