"""A year's states as a point cloud: (points, points) distances. A state with missing data is no point."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.preprocessing import scale

from westphalia.states.system import Matrix, System
from westphalia.states.ties import memberships


def igo_distances(system: System) -> Matrix:
    """The share of two states' full memberships that only one of them holds. Two with none are at 0."""
    return squareform(pdist(_complete(memberships(system)) > 0, "jaccard"))


def attribute_distances(system: System, attributes: Sequence[str]) -> Matrix:
    """Euclidean, with each attribute standardised within the year."""
    points = _complete(np.column_stack([system.numbers(name) for name in attributes]))
    return squareform(pdist(scale(points) if len(points) else points))


def _complete(rows: Matrix) -> Matrix:
    return rows[~np.isnan(rows).any(axis=1)]
