"""A logit on where two units stand in the graph, and on how far apart their attributes are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from westphalia.methods.similarity.links import Pairs, adjacency
from westphalia.methods.similarity.series import Layer, distances

FOLDS = 10
FARTHEST = 8
"""A longer path, or none, counts as this long."""


def pair_features(edges: Pairs, gaps: NDArray[np.float64]) -> NDArray[np.float64]:
    """(units, units, features): common neighbours, Katz score, path length, degrees, then the `gaps`."""
    matrix = adjacency(edges, len(gaps))
    degree, identity = np.log1p(matrix.sum(axis=1)), np.eye(len(matrix))
    katz = np.linalg.inv(identity - matrix / (2 * np.linalg.eigvalsh(matrix)[-1])) - identity
    path = shortest_path(matrix, unweighted=True).clip(max=FARTHEST)
    degrees = np.minimum.outer(degree, degree), np.maximum.outer(degree, degree)
    return np.dstack([np.log1p(matrix @ matrix), np.log(katz.clip(min=1e-8)), path, *degrees, gaps])


def structure_scores(
    layers: Sequence[Layer], units: int, edges: Pairs, non_edges: Pairs, seed: int
) -> NDArray[np.float64]:
    """(units, units) log odds. An edge teaches only while it is hidden, or its path of length 1 would tell."""
    gaps = np.empty((units, units, len(layers)))
    for number, matrix in enumerate(map(distances, layers)):
        gaps[..., number] = np.where(np.isnan(matrix), np.nanmedian(matrix), matrix)
    rng = np.random.default_rng(seed)
    folds, non_edge_folds = rng.permutation(len(edges)) % FOLDS, rng.permutation(len(non_edges)) % FOLDS
    rows, labels = [], []
    for fold in range(min(FOLDS, len(edges))):
        hidden, unlinked = edges[folds == fold], non_edges[non_edge_folds == fold]
        rows.append(pair_features(edges[folds != fold], gaps)[tuple(np.r_[hidden, unlinked].T)])
        labels += [True] * len(hidden) + [False] * len(unlinked)
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", solver="newton-cholesky"))
    features = pair_features(edges, gaps)
    scores = model.fit(np.concatenate(rows), labels).decision_function(features.reshape(-1, features.shape[-1]))
    return scores.reshape(features.shape[:2])
