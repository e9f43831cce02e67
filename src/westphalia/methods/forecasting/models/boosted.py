"""LightGBM on the inputs of the pair and of its two units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import lightgbm
import numpy as np
from numpy.typing import NDArray

from westphalia.methods.forecasting import FamilyName
from westphalia.methods.forecasting.features import ALL_ROWS, Features, Rows
from westphalia.methods.forecasting.models import BuiltinModel, SamplingRates, recency, sampled, training_rates
from westphalia.methods.forecasting.models.starting import fit_start, start_of
from westphalia.methods.forecasting.target import Numbers, inverse_link

SETTINGS = {
    "num_leaves": 16,
    "min_sum_hessian_in_leaf": 1,
    "lambda_l2": 5,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "extra_trees": True,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbosity": -1,
}
OBJECTIVES: dict[FamilyName, dict[str, object]] = {
    "binomial": {"objective": "binary", "max_delta_step": 2},
    "poisson": {"objective": "poisson", "max_delta_step": 2},
    "gaussian": {"objective": "regression"},
}
TOTAL_RATE = {"binomial": 10, "poisson": 5, "gaussian": 5}
"""The learning rate times the number of trees. An amount's trees have only a linear model's errors to learn."""
ENOUGH_ROWS, ENOUGH_IN_A_PERIOD = 25_000, 500
"""Of each kind that is sampled by itself."""


@dataclass(eq=False, kw_only=True)
class Boosted(BuiltinModel):
    family: FamilyName
    inputs: tuple[str, ...]
    terms: tuple[str, ...]
    """Of the linear model that it starts from, if the outcome is an amount."""
    sampling_rates: SamplingRates
    trees: int
    seed: int

    def fit(self, periods: Sequence[Features], outcomes: Sequence[Numbers]) -> None:
        self.learned = fit_start(self.family, self.terms, periods, outcomes)
        enough, parts = max(ENOUGH_ROWS // len(periods), ENOUGH_IN_A_PERIOD), []
        for features, observed, weight in zip(periods, outcomes, recency(periods), strict=True):
            rates = training_rates(features, observed, self.sampling_rates, enough)
            rows, standing_for = sampled(rates, np.random.default_rng([self.seed, features.position]))
            start = start_of(self.learned, features)[rows]
            parts.append((self.table(features, rows), observed[rows], weight * standing_for, start))
        table, labels, weights, starts = map(np.concatenate, zip(*parts, strict=True))
        data = lightgbm.Dataset(table, labels, weight=weights, init_score=starts if "start" in self.learned else None)
        rate = min(TOTAL_RATE[self.family] / self.trees, 0.3)
        settings = SETTINGS | OBJECTIVES[self.family] | {"seed": self.seed, "learning_rate": rate}
        self.learned["trees"] = lightgbm.train(settings, data, self.trees).model_to_string()

    def predict(self, period: Features) -> Numbers:
        scores = self._booster.predict(self.table(period, ALL_ROWS), raw_score=True, num_threads=1)
        return inverse_link(self.family, np.asarray(scores) + start_of(self.learned, period))

    def table(self, features: Features, rows: Rows) -> NDArray[np.float32]:
        return features.table(rows, self.inputs).to_numpy()

    @cached_property
    def _booster(self) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=self.learned["trees"])
