"""Scores of predicted probabilities, with bootstrap intervals for each and for its difference from a baseline's.

A dispute's pairs begin together, so whole years are resampled. With few years that says nothing, and whole pairs are.
Every score is a function of sums over rows, so all resamples are a few products with one matrix of weights.
"""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from westphalia.analytics.forecast.models.calibration import SMALLEST

Numbers = NDArray[np.float64]
TOP = 20
FEWEST_YEARS = 5
RESAMPLES = 1000


class Resampling:
    """Weights for rows of `year`, `ccode1` and `ccode2`, under which the first resample is the sample itself."""

    def __init__(self, rows: pd.DataFrame, seed: int) -> None:
        self.unit = "years" if rows["year"].nunique() >= FEWEST_YEARS else "pairs"
        self.groups = rows.groupby(["year"] if self.unit == "years" else ["ccode1", "ccode2"]).ngroup().to_numpy()
        size = self.groups.max() + 1
        drawn = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), RESAMPLES)
        self.weights = np.ascontiguousarray(np.vstack([np.ones(size), drawn]).T)
        """(groups, resamples)"""


def score_table(
    rows: pd.DataFrame, predictions: Mapping[str, Numbers], against: Mapping[str, str], resampling: Resampling
) -> pd.DataFrame:
    """A row per population, model and metric. `against` names each model's baseline."""
    populations = {
        "all": np.ones(len(rows), bool),
        "relevant": rows["relevant"].to_numpy() == 1,
        "no earlier dispute": rows["earlier_dispute"].to_numpy() == 0,
    }
    year, onset, found = rows["year"].to_numpy(), rows["onset"].to_numpy() == 1, []
    for population, kept in populations.items():
        scores = {
            name: resampled(
                predictions[name][kept], onset[kept], year[kept], resampling.groups[kept], resampling.weights
            )
            for name in {*against, *against.values()}
        }
        for name, baseline in against.items():
            size = {"rows": kept.sum(), "onsets": onset[kept].sum(), "expected": predictions[name][kept].sum()}
            for metric, own in scores[name].items():
                spreads = *_interval(own), baseline, *_interval(own - scores[baseline][metric])
                found.append((population, name, metric, *spreads, *size.values()))
    columns = ["population", "model", "metric", "value", "low", "high", "baseline"]
    columns += ["difference", "difference_low", "difference_high", "rows", "onsets", "expected"]
    return pd.DataFrame(found, columns=columns)


def resampled(
    probability: Numbers, onset: NDArray[np.bool_], year: NDArray[np.int64], group: NDArray[np.int64], weights: Numbers
) -> dict[str, Numbers]:
    """Each metric by resample; NaN where it has no meaning, as without an onset."""

    def sums(values: NDArray[np.generic], bins: NDArray[np.intp], size: int) -> Numbers:
        return csr_array((values.astype(float), (bins, group)), shape=(size, len(weights))) @ weights

    def total(values: NDArray[np.generic]) -> Numbers:
        return np.bincount(group, values.astype(float), len(weights)) @ weights

    # From the top: the rows above the first onset's probability, those level with it, those down to the next, ...
    levels = np.unique(-probability[onset])
    bins = np.searchsorted(levels, -probability) + np.searchsorted(levels, -probability, "right")
    hits, misses = (sums(kind, bins, 2 * len(levels) + 1) for kind in (onset, ~onset))
    hits_above, misses_above = hits.cumsum(axis=0), misses.cumsum(axis=0)
    onsets, rows, listed = hits_above[-1], hits_above[-1] + misses_above[-1], _listed(probability, year)
    with np.errstate(invalid="ignore"):
        return {
            "average_precision": (hits * hits_above / (hits_above + misses_above).clip(min=1)).sum(axis=0) / onsets,
            "auc_roc": (misses * (hits_above - hits / 2)).sum(axis=0) / (onsets * misses_above[-1]),
            "brier": total((probability - onset) ** 2) / rows,
            "log_loss": total(-np.log(np.where(onset, probability, 1 - probability).clip(min=SMALLEST))) / rows,
            "top_20": total(listed * onset) / total(listed),
        }


def _listed(probability: Numbers, year: NDArray[np.int64]) -> Numbers:
    """Each row's chance of being in its year's top list, when ties are drawn by lot."""
    by_year = pd.Series(-probability).groupby(year)
    first, last = by_year.rank(method="min").to_numpy(), by_year.rank(method="max").to_numpy()
    return ((TOP - first + 1) / (last - first + 1)).clip(0, 1)


def _interval(values: Numbers) -> tuple[float, float, float]:
    """The sample's own value, and the middle 95% of the resamples'."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high = np.nanpercentile(values[1:], [2.5, 97.5])
    return values[0], low, high
