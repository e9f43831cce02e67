"""Scores of predictions, with bootstrap intervals for each and for its difference from a baseline's.

Events come together in a period, so whole periods are resampled. With few periods that says nothing, and units are,
each with all its pairs (Snijders and Borgatti 1999). Every score is a function of sums over rows, so all resamples are
a few products with one matrix of weights.
"""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri, stdtrit, xlogy

from westphalia.methods.forecasting import FamilyName
from westphalia.methods.forecasting.design import Subgroup
from westphalia.methods.forecasting.target import SMALLEST, Numbers, Target
from westphalia.network.snapshot import Places
from westphalia.network.temporal import Keys

TOP = 20
FEWEST_PERIODS = 5
RESAMPLES = 1000
MOST_CLUSTERS = 200
"""More units than this are resampled in random clusters, which bounds the matrix of weights."""
MOST_THRESHOLDS = 500
"""A score itself is exact. Its resamples move with a precision-recall curve of at most so many steps."""
SMALLEST_COUNT = 0.01
"""The deviance takes any lower expectation as this, or the naive forecast's zeros would make it infinite."""
LABELS = {
    "average_precision": "Average precision",
    "auc_within": "AUC within periods",
    "auc_roc": "Pooled AUC",
    "brier": "Brier",
    "log_loss": "Log loss",
    "top_20": "Top 20",
    "rmse": "RMSE",
    "mae": "MAE",
    "poisson_deviance": "Poisson deviance",
    "r_squared": "R²",
}
HIGHER_IS_BETTER = {"average_precision", "auc_within", "auc_roc", "top_20", "r_squared"}
DECISIVE: dict[FamilyName, tuple[str, str]] = {
    "binomial": ("average_precision", "log_loss"),
    "poisson": ("rmse", "poisson_deviance"),
    "gaussian": ("rmse", "mae"),
}
"""The score that ranks the models, and a second that has to agree before a tried input is credited."""


class Resampling:
    """Weights for groups of rows, under which the first resample is the sample itself."""

    def __init__(self, rows: pd.DataFrame, keys: Keys, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.widening = 1.0
        """Of a difference's resamples. A bootstrap of few periods needs Student's t, and more variance."""
        self.periods: Places = pd.factorize(rows[keys.time])[0]
        if (periods := self.periods.max() + 1) >= FEWEST_PERIODS:
            self.noun, self.groups, self.weights = f"{keys.period_noun}s", self.periods, _drawn(periods, rng)
            self.widening = stdtrit(periods - 1, 0.975) / ndtri(0.975) * np.sqrt(periods / (periods - 1))
            return
        units, ids = pd.factorize(np.concatenate([rows[end] for end in keys.pair]))
        clusters = min(len(ids), MOST_CLUSTERS)
        first, second = np.sort((rng.permutation(len(ids)) % clusters)[units].reshape(2, -1), axis=0)
        pairs, self.groups = np.unique(first * clusters + second, return_inverse=True)
        times = _drawn(clusters, rng)
        self.noun, self.weights = f"{keys.unit_noun}s", times[pairs // clusters] * times[pairs % clusters]
        """(groups, resamples)"""


class Scoring:
    """The scores of some models on the test rows, each computed once."""

    def __init__(
        self,
        target: Target,
        subgroups: Sequence[Subgroup],
        rows: pd.DataFrame,
        predicted: Mapping[str, Numbers],
        seed: int,
    ) -> None:
        self.resampling, self._seed = Resampling(rows, target.network.keys, seed), seed
        self._family, self._predicted, self._observed = target.family, predicted, rows[target.column].to_numpy(float)
        self._populations = {"all": np.ones(len(rows), bool)}
        self._populations |= {group.name: rows[group.column].to_numpy() == group.value for group in subgroups}
        self._scores: dict[tuple[str, str], dict[str, Numbers]] = {}

    @np.errstate(invalid="ignore")  # R² is infinite where the outcome does not vary.
    def table(self, baselines: Mapping[str, str], reseeded: Mapping[str, Sequence[str]] | None = None) -> pd.DataFrame:
        """A row per population, model and metric. `baselines` names the models, and what each is compared with.

        `reseeded` names a model's fits with other seeds. Their spread widens the interval of its difference, since two
        fits differ by chance alone, and no resampling of the test rows shows that.
        """
        records = []
        for population, kept in self._populations.items():
            for name, baseline in baselines.items():
                sizes = kept.sum(), self._observed[kept].sum(), self._predicted[name][kept].sum()
                for metric, values in self._of(population, name).items():
                    chance = self._chance(population, metric, (name, baseline), reseeded or {})
                    gains = values - self._of(population, baseline)[metric]
                    difference = _interval(gains[0] + self.resampling.widening * (gains - gains[0]) + chance)
                    records.append((population, name, metric, *_interval(values), baseline, *difference, *sizes))
        columns = ["population", "model", "metric", "value", "low", "high", "baseline"]
        columns += ["difference", "difference_low", "difference_high", "rows", "observed", "expected"]
        table = pd.DataFrame(records, columns=columns)
        return table.astype({"observed": np.int64}) if self._family == "binomial" else table

    def _chance(
        self, population: str, metric: str, names: Sequence[str], reseeded: Mapping[str, Sequence[str]]
    ) -> Numbers:
        """(resamples,): draws of what the seeds do to a difference, from Student's t."""
        groups = [[name, *reseeded[name]] for name in names if name in reseeded]
        if not groups:
            return np.zeros(1)
        variance = sum(np.var([self._of(population, fit)[metric][0] for fit in fits], ddof=1) for fits in groups)
        draws = np.random.default_rng(self._seed).standard_t(sum(len(fits) - 1 for fits in groups), RESAMPLES)
        return np.sqrt(variance) * np.append(0, draws)

    def _of(self, population: str, name: str) -> dict[str, Numbers]:
        if (population, name) not in self._scores:
            kept, resampling = self._populations[population], self.resampling
            predicted, observed = self._predicted[name][kept], self._observed[kept]
            periods, groups = resampling.periods[kept], resampling.groups[kept]
            scores = resampled(self._family, predicted, observed, periods, groups, resampling.weights)
            self._scores[population, name] = scores
        return self._scores[population, name]


@np.errstate(invalid="ignore", divide="ignore")
def resampled(
    family: FamilyName,
    predicted: Numbers,
    observed: Numbers,
    periods: NDArray[Any],
    groups: NDArray[Any],
    weights: Numbers,
) -> dict[str, Numbers]:
    """Each metric by resample; NaN where it has no meaning, as without an event."""

    def total(values: NDArray[Any]) -> Numbers:
        return np.bincount(groups, values.astype(float), len(weights)) @ weights

    rows, errors = total(np.ones(len(groups))), predicted - observed
    if family == "binomial":
        happened, listed = observed == 1, on_top_list(predicted, periods)
        precision, auc = _ranking(predicted, happened, groups, weights)
        return {
            "average_precision": precision,
            "auc_within": _auc_within(predicted, happened, periods, groups, weights),
            "auc_roc": auc,
            "brier": total(errors**2) / rows,
            "log_loss": total(-np.log(np.where(happened, predicted, 1 - predicted).clip(min=SMALLEST))) / rows,
            "top_20": total(listed * happened) / total(listed),
        }
    scores = {"rmse": np.sqrt(total(errors**2) / rows), "mae": total(np.abs(errors)) / rows}
    if family == "poisson":
        expected = predicted.clip(min=SMALLEST_COUNT)
        return scores | {
            "poisson_deviance": 2 * total(xlogy(observed, observed / expected) + expected - observed) / rows
        }
    centred = observed - observed.sum() / max(len(observed), 1)
    return scores | {"r_squared": 1 - total(errors**2) / (total(centred**2) - total(centred) ** 2 / rows)}


def _ranking(predicted: Numbers, happened: NDArray[np.bool_], groups: Places, weights: Numbers) -> Numbers:
    """(2, resamples): the average precision and the AUC."""

    def at(levels: Numbers, weights: Numbers) -> Numbers:
        # From the top: the rows above the first level, those at it, those down to the next, ...
        bins = np.searchsorted(levels, -predicted) + np.searchsorted(levels, -predicted, "right")
        shape = 2 * len(levels) + 1, len(weights)
        hits, misses = (csr_array((kind * 1.0, (bins, groups)), shape) @ weights for kind in (happened, ~happened))
        hits_above, misses_above = hits.cumsum(axis=0), misses.cumsum(axis=0)
        precision = (hits * hits_above / (hits_above + misses_above).clip(min=1)).sum(axis=0)
        auc = (misses * (hits_above - hits / 2)).sum(axis=0) / misses_above[-1]
        return np.array([precision, auc]) / hits_above[-1]

    levels = np.unique(-predicted[happened])
    if len(levels) <= MOST_THRESHOLDS or weights.shape[1] == 1:
        return at(levels, weights)
    coarse = at(levels[np.linspace(0, len(levels) - 1, MOST_THRESHOLDS).astype(int)], weights)
    return coarse + at(levels, weights[:, :1]) - coarse[:, :1]


def _auc_within(
    predicted: Numbers, happened: NDArray[np.bool_], periods: Places, groups: Places, weights: Numbers
) -> Numbers:
    """Each event is ranked against the other rows of its own period, so a drift in the level earns nothing."""
    weighted, events = np.zeros((2, weights.shape[1]))
    for period in np.unique(periods[happened]):
        rows = periods == period
        is_one_group = np.ptp(groups[rows]) == 0  # Then every resample has the sample's own AUC in this period.
        auc = _ranking(predicted[rows], happened[rows], groups[rows], weights[:, :1] if is_one_group else weights)[1]
        counted = np.bincount(groups[rows], happened[rows], len(weights)) @ weights * ~np.isnan(auc)
        weighted, events = weighted + counted * np.nan_to_num(auc), events + counted
    return weighted / events


def on_top_list(predicted: Numbers, periods: Places) -> Numbers:
    """Each row's chance of being in its period's top list, when ties are drawn by lot."""
    chances = np.ones(len(predicted))
    for period in np.flatnonzero(np.bincount(periods) > TOP):
        values = predicted[rows := periods == period]
        last = np.partition(values, -TOP)[-TOP]
        is_above, is_level = values > last, values == last
        chances[rows] = is_above + is_level * (TOP - is_above.sum()) / is_level.sum()
    return chances


def _drawn(size: int, rng: np.random.Generator) -> Numbers:
    """(size, resamples): how often each is drawn."""
    times = rng.multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return np.ascontiguousarray(np.vstack([np.ones(size), times]).T)


def _interval(values: Numbers) -> tuple[float, float, float]:
    """The sample's own value, and the middle 95% of the resamples'."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high = np.nanpercentile(values[1:], [2.5, 97.5])
    return values[0], low, high
