"""The baselines: a generalised linear model on a few terms, and "the same as the period before"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge

from westphalia.methods.forecasting import FamilyName
from westphalia.methods.forecasting.features import Features
from westphalia.methods.forecasting.models import BuiltinModel
from westphalia.methods.forecasting.target import Numbers, inverse_link
from westphalia.methods.scaling import Scaler


@dataclass(eq=False, kw_only=True)
class Linear(BuiltinModel):
    """A logit, or a Poisson or linear regression. A term's missing values have an effect of their own.

    A unit ridge penalty is lost among real rows, and keeps a term finite where it separates a small network.
    """

    family: FamilyName
    inputs: tuple[str, ...]
    window: int | None = None
    """It learns from so many periods at most, unless the outcome does not vary in them."""

    def fit(self, periods: Sequence[Features], outcomes: Sequence[Numbers]) -> None:
        if self.window and varies(outcomes[-self.window :]):
            periods, outcomes = periods[-self.window :], outcomes[-self.window :]
        table = pd.concat(features.table(names=self.inputs) for features in periods)
        rows = pd.DataFrame(np.column_stack([table, np.concatenate(outcomes)])).dropna(subset=[table.shape[1]])
        # In a sparse network nearly all rows repeat a few patterns, so the distinct ones are fitted, with their counts.
        patterns = rows.groupby(list(rows), dropna=False, sort=False).size().reset_index(name="rows").to_numpy()
        terms, observed, counts = patterns[:, :-2], patterns[:, -2], patterns[:, -1]
        scaler = Scaler.fit(terms, scale_flags=False)
        standardized = np.hstack([np.nan_to_num(scaler.standardized(terms)), np.isnan(terms)[:, scaler.gaps]])
        fitted = self._estimator(counts.sum()).fit(standardized, observed, sample_weight=counts)
        slopes, of_gaps = np.split(np.ravel(fitted.coef_), [table.shape[1]])
        slopes = slopes / scaler.spread
        # A term that was never missing in training counts as its mean when it is.
        if_missing = slopes * np.where(scaler.gaps, scaler.mean, np.average(terms, axis=0, weights=counts))
        if_missing[scaler.gaps] += of_gaps
        self.learned = {
            "intercept": float(np.ravel(fitted.intercept_)[0] - slopes @ scaler.mean),
            "slopes": slopes.tolist(),
            "if_missing": if_missing.tolist(),
            "inputs": list(self.inputs),
            "terms": list(table),
            "gaps": scaler.gaps,
            "first_position": periods[0].position,
        }

    def predict(self, period: Features) -> Numbers:
        return inverse_link(self.family, linear_predictor(self.learned, period))

    @property
    def coefficients(self) -> pd.DataFrame:
        """`X missing` is the effect of not knowing X, against X being 0."""
        terms, gaps = self.learned["terms"], np.flatnonzero(self.learned["gaps"])
        names = ["intercept", *terms, *(f"{terms[gap]} missing" for gap in gaps)]
        values = [self.learned["intercept"], *self.learned["slopes"], *np.take(self.learned["if_missing"], gaps)]
        return pd.DataFrame({"term": names, "coefficient": values})

    def _estimator(self, rows: float) -> Any:
        if self.family == "binomial":
            return LogisticRegression(solver="newton-cholesky", tol=1e-10)
        return PoissonRegressor(alpha=1 / rows, solver="newton-cholesky") if self.family == "poisson" else Ridge()


@dataclass(eq=False)
class Persistence(BuiltinModel):
    """The pair's last value, or the mean of the last training period for a pair that has none."""

    last: str

    def fit(self, periods: Sequence[Features], outcomes: Sequence[Numbers]) -> None:
        self.learned = {"mean": float(np.nanmean(outcomes[-1]))}

    def predict(self, period: Features) -> Numbers:
        return period.pairs[self.last].astype(np.float64).fillna(self.learned["mean"]).to_numpy()


def linear_predictor(learned: Mapping[str, Any], features: Features) -> Numbers:
    terms = features.table(names=learned["inputs"]).to_numpy(np.float64)
    effects = np.where(np.isnan(terms), learned["if_missing"], terms * learned["slopes"])
    return learned["intercept"] + effects.sum(axis=1)


def varies(outcomes: Sequence[Numbers]) -> bool:
    values = np.concatenate([np.zeros(0), *outcomes])
    return bool(np.fmin.reduce(values, initial=np.inf) < np.fmax.reduce(values, initial=-np.inf))
