"""Blocs: k-means on the state-years of all years at once, so that a bloc's number means the same in each.

The embedding alone gives regions, which miss the Cold War, so a smoothed alignment such as the UN ideal point is
appended. The paper's clusters come from the embedding alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from westphalia import schema
from westphalia.analytics.gnn.graphs import YearGraph
from westphalia.errors import WestphaliaError
from westphalia.states.history import History

Points = NDArray[np.float64]
SMOOTHING = 5
"""Years, centred."""


def smoothed(history: History, states: pd.DataFrame, names: Sequence[str]) -> Points:
    """(states, names): each property's mean over the years around the row's, and NaN if none of them has a value."""
    columns = np.empty((len(states), len(names)))
    for at, name in enumerate(names):
        by_year = pd.Series(history.numbers(name), [history.state_years[key] for key in ("year", "ccode")]).unstack()
        means = by_year.reindex(list(history.years)).rolling(SMOOTHING, center=True, min_periods=1).mean()
        columns[:, at] = means.stack().loc[list(zip(states["year"], states["ccode"], strict=True))]
    return columns


def with_neighbours(alignment: Points, graphs: Sequence[YearGraph]) -> Points:
    """A missing alignment is the mean of those of the states that it is tied to in that year, if they have any.

    By its embedding alone, East Germany would be in the West's bloc until it joined the United Nations.
    """
    years = np.split(alignment, np.cumsum([len(graph) for graph in graphs])[:-1])
    means = [
        np.ma.divide(graph.adjacency @ np.nan_to_num(own), graph.adjacency @ np.isfinite(own).astype(int)).filled(
            np.nan
        )
        for graph, own in zip(graphs, years, strict=True)
    ]
    return np.where(np.isnan(alignment), np.concatenate(means), alignment)


@dataclass(frozen=True)
class Blocs:
    units: list[float]
    """What each column is divided by."""
    centres: list[list[float]]
    variance: float
    """The widest that any column has within the blocs, which errs towards doubt."""

    @classmethod
    def fit(cls, embedding: Points, alignment: Points, weight: float, seed: int) -> Self:
        """With a weight of 1 the alignment varies as much as the whole embedding. Rows that lack it are left out.

        Blocs are numbered from the highest first alignment down, or without one from the largest.
        """
        points, dimensions = np.c_[embedding, alignment], embedding.shape[1]
        points = points[~np.isnan(points).any(axis=1)]
        if len(np.unique(points, axis=0)) <= schema.BLOCS:
            raise WestphaliaError("Too few state-years have distinct values of `alignment` to form four blocs.")
        spreads = points.std(axis=0)
        units = np.r_[
            np.full(dimensions, np.linalg.norm(spreads[:dimensions])),
            spreads[dimensions:] * np.sqrt(alignment.shape[1]) / weight,
        ]
        units[units == 0] = 1
        found = KMeans(schema.BLOCS, n_init=20, random_state=seed).fit(points / units)
        centres = found.cluster_centers_
        order = np.argsort(-(centres[:, dimensions] if alignment.shape[1] else np.bincount(found.labels_)))
        variances = (points / units - centres[found.labels_]).var(axis=0)
        return cls(units.tolist(), centres[order].tolist(), float(variances.max()))

    def probabilities(self, embedding: Points, alignment: Points) -> Points:
        """(rows, 4), from a normal distribution around each centre. A missing alignment counts for no bloc."""
        gaps = np.c_[embedding, alignment][:, None] / self.units - self.centres
        return softmax(-np.nansum(gaps**2, axis=2) / (2 * self.variance), axis=1)


def stability(states: pd.DataFrame, column: str) -> float:
    """The share of state-years whose bloc is that of the year before."""
    blocs = states[["ccode", "year", column]].dropna()
    pairs = blocs.merge(blocs.assign(year=blocs["year"] + 1), on=["ccode", "year"])
    return float((pairs[f"{column}_x"] == pairs[f"{column}_y"]).mean())


def cohesion(states: pd.DataFrame, embedding: Points) -> pd.DataFrame:
    """By year and bloc, its `states` and the mean cosine between two of them, which one state alone does not have."""
    groups = pd.DataFrame(normalize(embedding.astype(np.float64))).groupby([states["year"], states["bloc"]])
    sizes = groups.size()
    mean = ((groups.sum() ** 2).sum(axis=1) - sizes) / (sizes * (sizes - 1))
    return pd.DataFrame({"states": sizes, "cohesion": mean.where(sizes > 1)}).reset_index()
