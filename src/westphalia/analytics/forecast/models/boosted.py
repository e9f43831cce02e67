"""LightGBM on the inputs of the pair, its states and the states around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.analytics.forecast.eve import Eve, Onsets
from westphalia.analytics.forecast.models import OwnModel, Probabilities, recency, sampled
from westphalia.analytics.forecast.models.factors import Factors

HALF_LIFE = 50
"""Years after which a training row counts half."""
SETTINGS = {
    "objective": "binary",
    "num_leaves": 16,
    "min_sum_hessian_in_leaf": 1,
    "lambda_l2": 5,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "max_delta_step": 2,
    "extra_trees": True,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbosity": -1,
}
TOTAL_RATE = 10
"""The learning rate times the number of trees."""


@dataclass(eq=False)
class Boosted(OwnModel):
    trees: int
    seed: int
    without: tuple[str, ...] = ()

    def fit(self, years: Sequence[Eve], onsets: Sequence[Onsets]) -> None:
        tables, labels, weights = [], [], []
        for eve, own, weight in zip(years, onsets, recency(years, HALF_LIFE), strict=True):
            rows, standing_for = sampled(eve, own, np.random.default_rng([self.seed, eve.year]))
            tables.append(self.inputs(eve, rows))
            labels.append(own[rows])
            weights.append(weight * standing_for)
        settings = SETTINGS | {"seed": self.seed, "learning_rate": min(TOTAL_RATE / self.trees, 0.3)}
        data = lightgbm.Dataset(pd.concat(tables), np.concatenate(labels), weight=np.concatenate(weights))
        self.learned = {"trees": lightgbm.train(settings, data, self.trees).model_to_string()}

    def predict(self, year: Eve) -> Probabilities:
        return np.asarray(self._booster.predict(self.inputs(year, slice(None)), num_threads=1))

    def inputs(self, eve: Eve, rows: NDArray[np.intp] | slice) -> pd.DataFrame:
        return eve.table(rows, self.without)

    @cached_property
    def _booster(self) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=self.learned["trees"])


class WithTopology(Boosted):
    """With the topological factors of the cut-off year as well."""

    def fit(self, years: Sequence[Eve], onsets: Sequence[Onsets]) -> None:
        self._factors = Factors(years)
        super().fit(years, onsets)

    def inputs(self, eve: Eve, rows: NDArray[np.intp] | slice) -> pd.DataFrame:
        return super().inputs(eve, rows).assign(**self._factors.of(eve))
