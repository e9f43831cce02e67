"""Blocs: k-means on the units of all periods at once, so that a bloc's number means the same in each.

The paper's clusters come from the embedding alone. Here a smoothed alignment can be appended: among states the
embedding alone gives regions, which miss the Cold War, and the UN ideal point supplies it.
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
from torch_geometric.data import Data

from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks.graphs import adjacency
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.network.variable import Variable

Points = NDArray[np.float64]
"""(rows, columns), with a row for each unit of each graph."""
REACH = 2
"""An alignment is averaged over so many periods on either side."""


def smoothed(network: TemporalNetwork, graphs: Sequence[Data], variables: Sequence[Variable]) -> Points:
    """Each variable's mean over the periods around the row's, and NaN if none of them has a value."""
    around = range(max(graphs[0].position - REACH, 0), min(graphs[-1].position + REACH + 1, len(network.timeline)))
    columns = np.empty((sum(graph.num_nodes for graph in graphs), len(variables)))
    for column, variable in zip(columns.T, variables, strict=True):
        by_period = pd.DataFrame(
            [pd.Series(shot[variable], shot.units) for shot in map(network.snapshot, around)], around
        )
        means = by_period.rolling(2 * REACH + 1, center=True, min_periods=1).mean()
        column[:] = np.concatenate([means.loc[graph.position].loc[graph.units] for graph in graphs])
    return columns


def with_neighbours(alignment: Points, graphs: Sequence[Data]) -> Points:
    """A missing alignment is the mean of those of the units that it is tied to in that period, if they have any.

    By its embedding alone, East Germany would be in the West's bloc until it joined the United Nations.
    """
    periods = np.split(alignment, np.cumsum([graph.num_nodes for graph in graphs])[:-1])
    means = [
        np.ma.divide(tied @ np.nan_to_num(values), tied @ np.isfinite(values).astype(int)).filled(np.nan)
        for tied, values in zip(map(adjacency, graphs), periods, strict=True)
    ]
    return np.where(np.isnan(alignment), np.concatenate(means), alignment)


@dataclass(frozen=True)
class Blocs:
    divisors: list[float]
    """What each column is divided by."""
    centres: list[list[float]]
    variance: float
    """The widest that any column has within the blocs, which errs towards doubt."""

    @classmethod
    def fit(cls, embedding: Points, alignment: Points, *, blocs: int, weight: float = 1, seed: int) -> Self:
        """With a weight of 1 the alignment varies as much as the whole embedding. Rows that lack it are left out.

        Blocs are numbered from the highest first alignment down, or without one from the largest.
        """
        points, dimensions = np.c_[embedding, alignment], embedding.shape[1]
        points = points[~np.isnan(points).any(axis=1)]
        if len(np.unique(points, axis=0)) <= blocs:
            with_alignment = " have distinct values of `alignment`" if alignment.shape[1] else " are there"
            raise WestphaliaError(f"Too few rows{with_alignment} to form {blocs} blocs.")
        spreads = points.std(axis=0)
        divisors = np.r_[
            np.full(dimensions, np.linalg.norm(spreads[:dimensions])),
            spreads[dimensions:] * np.sqrt(alignment.shape[1]) / weight,
        ]
        divisors[divisors == 0] = 1
        clusters = KMeans(blocs, n_init=20, random_state=seed).fit(points / divisors)
        centres = clusters.cluster_centers_
        order = np.argsort(-(centres[:, dimensions] if alignment.shape[1] else np.bincount(clusters.labels_)))
        variances = (points / divisors - centres[clusters.labels_]).var(axis=0)
        return cls(divisors.tolist(), centres[order].tolist(), float(variances.max()))

    def probabilities(self, embedding: Points, alignment: Points) -> Points:
        """(rows, blocs), from a normal distribution around each centre. A missing alignment counts for no bloc."""
        gaps = np.c_[embedding, alignment][:, None] / self.divisors - self.centres
        return softmax(-np.nansum(gaps**2, axis=2) / (2 * self.variance), axis=1)


def stability(network: TemporalNetwork, units: pd.DataFrame, column: str) -> float | None:
    """The share of rows whose bloc is that of the period before. None if no unit has a bloc twice running."""
    position = network.timeline.get_indexer(units[network.keys.time])
    blocs = pd.DataFrame({"unit": units[network.keys.unit], "position": position, "bloc": units[column]}).dropna()
    running = blocs.merge(blocs.assign(position=blocs["position"] + 1), on=["unit", "position"])
    return float((running["bloc_x"] == running["bloc_y"]).mean()) if len(running) else None


def cohesion(units: pd.DataFrame, embedding: Points, keys: Keys) -> pd.DataFrame:
    """By period and bloc, the number of units and the mean cosine between two, which one unit alone does not have."""
    groups = pd.DataFrame(normalize(embedding)).groupby([units[keys.time], units["bloc"]], sort=False)
    sizes = groups.size()
    mean = ((groups.sum() ** 2).sum(axis=1) - sizes) / (sizes * (sizes - 1))
    table = pd.DataFrame({f"{keys.unit_noun}s": sizes, "cohesion": mean.where(sizes > 1)}).reset_index()
    return table.iloc[np.lexsort([table["bloc"], pd.factorize(table[keys.time])[0]])].reset_index(drop=True)
