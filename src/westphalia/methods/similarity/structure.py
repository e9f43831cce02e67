"""A logit on where two units stand in the graph, and on how far apart their attributes are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import eigsh
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from westphalia.methods.similarity.links import Pairs, adjacency
from westphalia.methods.similarity.series import Layer, distances

FOLDS = 10
FARTHEST = 8
"""A longer path, or none, counts as this long."""


def pair_features(edges: Pairs, gaps: NDArray[np.float64], pairs: Pairs) -> NDArray[np.float64]:
    """(pairs, features): common neighbours, Katz score, path length, degrees, then the (units, units, layers) gaps."""
    units, ends = len(gaps), tuple(pairs.T)
    matrix, identity = adjacency(edges, units), np.eye(units)
    listed, degrees = csr_array(matrix), np.log1p(matrix.sum(axis=1))[pairs]
    largest_eigenvalue = eigsh(listed, k=1, which="LA", v0=np.ones(units))[0][0]
    katz = np.linalg.inv(identity - matrix / (2 * largest_eigenvalue)) - identity
    return np.column_stack(
        [
            np.log1p((listed @ listed).toarray()[ends]),
            np.log(katz[ends].clip(min=1e-8)),
            dijkstra(listed, unweighted=True, limit=FARTHEST)[ends].clip(max=FARTHEST),
            degrees.min(axis=1),
            degrees.max(axis=1),
            gaps[ends],
        ]
    )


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
        rows.append(pair_features(edges[folds != fold], gaps, np.r_[hidden, unlinked]))
        labels += [True] * len(hidden) + [False] * len(unlinked)
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", solver="newton-cholesky"))
    every_pair = np.indices((units, units)).reshape(2, -1).T
    scores = model.fit(np.concatenate(rows), labels).decision_function(pair_features(edges, gaps, every_pair))
    return scores.reshape(units, units)
