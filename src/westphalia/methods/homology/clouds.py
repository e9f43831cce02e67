"""Each period's units as a point cloud, which is a matrix of distances with none missing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path
from scipy.spatial.distance import pdist, squareform

from westphalia.errors import WestphaliaError
from westphalia.methods.limits import check_size
from westphalia.methods.scaling import Scaler
from westphalia.network.snapshot import Places, Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable

Missing = Literal["drop", "paths"]
MOST_DROPPED = 0.2
"""The share of units that the default rule gives up for complete clouds."""


@dataclass(frozen=True)
class Cloud:
    position: int
    """Of its period."""
    places: Places
    """(points,): among all of the network's units."""
    distances: Values
    """(points, points)"""

    def __len__(self) -> int:
        return len(self.places)

    def only(self, kept: NDArray[np.bool_] | Places) -> "Cloud":
        return Cloud(self.position, self.places[kept], self.distances[np.ix_(kept, kept)])


def attribute_clouds(network: TemporalNetwork, attributes: Sequence[Variable]) -> list[Cloud]:
    """Euclidean, with each attribute standardised within the period. A unit that lacks one is no point."""

    def points_of(snapshot: Snapshot) -> tuple[Values, NDArray[np.bool_]]:
        points = np.column_stack([snapshot[attribute] for attribute in attributes])
        return points, np.isnan(points).sum(axis=1) == 0

    check_size("topology", network, count_units=lambda snapshot: points_of(snapshot)[1].sum())
    clouds = []
    for snapshot in network:
        points, complete = points_of(snapshot)
        if complete.any():
            standardized = Scaler.fit(points[complete]).standardized(points[complete])
            clouds.append(Cloud(snapshot.position, snapshot.places[complete], squareform(pdist(standardized))))
    return clouds


def pair_clouds(
    network: TemporalNetwork, variable: Variable, *, is_distance: bool, missing: Missing | None
) -> tuple[list[Cloud], Missing]:
    """And the rule that was used for missing pairs. `topology` describes the rules."""
    check_size("topology", network, count_units=lambda snapshot: _has_any(snapshot, variable).sum())
    is_tie = variable.kind == "flag" and not is_distance
    clouds = [cloud for snapshot in network if len(cloud := _undirected(snapshot, variable, is_tie=is_tie))]
    if is_distance and any(np.nanmin(cloud.distances) < 0 for cloud in clouds):
        raise WestphaliaError(f"{variable.name} has a negative value, so it is no distance.")
    if not is_distance:
        highest = max([1.0, *(float(np.nanmax(cloud.distances)) for cloud in clouds)])
        clouds = [
            replace(cloud, distances=_from_similarity(cloud.distances, highest, is_tie=is_tie)) for cloud in clouds
        ]
    if missing != "paths":
        complete = [cloud.only(_complete_part(cloud.distances)) for cloud in clouds]
        if missing == "drop" or sum(map(len, complete)) >= (1 - MOST_DROPPED) * sum(map(len, clouds)):
            clouds, missing = complete, "drop"
    clouds = [replace(cloud, distances=_by_paths(cloud.distances)) for cloud in clouds]
    farthest = max((cloud.distances[np.isfinite(cloud.distances)].max() for cloud in clouds), default=0)
    unreachable = farthest + 1 if is_tie else farthest
    return [replace(cloud, distances=cloud.distances.clip(max=unreachable)) for cloud in clouds], missing or "paths"


def _undirected(snapshot: Snapshot, variable: Variable, *, is_tie: bool) -> Cloud:
    """The variable's own values, of the units that have any: a tie in either direction, or the mean of the two."""
    values = snapshot[variable].astype(np.float64)
    higher, lower = np.fmax(values, values.T), np.fmin(values, values.T)
    values = higher if is_tie else (higher + lower) / 2
    np.fill_diagonal(values, 0)
    return Cloud(snapshot.position, snapshot.places, values).only(_has_any(snapshot, variable))


def _has_any(snapshot: Snapshot, variable: Variable) -> NDArray[np.bool_]:
    """(units,): one of its pairs has a value, in either direction."""
    observed = np.isfinite(snapshot.unmasked(variable)) & snapshot.pairs
    return np.logical_or(observed.any(axis=0), observed.any(axis=1))


def _from_similarity(similarities: Values, highest: float, *, is_tie: bool) -> Values:
    distances = (
        np.select([similarities == 1, similarities == 0], [1, np.inf], np.nan) if is_tie else highest - similarities
    )
    np.fill_diagonal(distances, 0)
    return distances


def _complete_part(distances: Values) -> NDArray[np.bool_]:
    """(points,): who is left after taking out the one with the most missing pairs, until none is missing."""
    unknown = np.isnan(distances)
    kept, gaps = np.ones(len(distances), dtype=bool), unknown.sum(axis=1)
    while gaps.max() > 0:
        worst = gaps.argmax()
        gaps -= unknown[worst]
        kept[worst], gaps[worst] = False, 0
    return kept


def _by_paths(distances: Values) -> Values:
    """A distance that is not finite becomes the length of the shortest path, if there is one."""
    direct = np.isfinite(distances)
    if direct.all():
        return distances
    paths = shortest_path(csgraph_from_dense(np.where(direct, distances, np.inf), null_value=np.inf), directed=False)
    return np.where(direct, distances, paths)
