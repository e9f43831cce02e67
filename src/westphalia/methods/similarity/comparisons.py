"""What the vectors say: each unit's nearest, clusters, and how alike tied units are."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from westphalia.methods.similarity.links import Pairs
from westphalia.methods.similarity.series import Layer, distances

ALIKE = 0.25
"""Two units are alike in an attribute if they are among this share of all pairs that are closest in it."""
QUANTILES = {"p05": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}
Units = NDArray[np.bool_]


def pairs_among(units: Units) -> Pairs:
    return np.argwhere(np.triu(np.outer(units, units), 1))


def cosines(vectors: NDArray[np.floating]) -> NDArray[np.float64]:
    directions = normalize(vectors.astype(float))
    return (directions @ directions.T).clip(-1, 1)


def raw_cosines(layers: Sequence[Layer]) -> NDArray[np.float64]:
    """Of the attributes themselves. Each weighs the same, however many periods it has."""
    return cosines(np.hstack([layer[:, :-1] / np.sqrt(layer.shape[1] - 1) for layer in layers]))


def nearest_pairs(similarities: NDArray[np.float64], units: Units, candidates: Units, k: int) -> Pairs:
    """Each of the units with its k nearest candidates, the nearest first."""
    similar = np.where(candidates, similarities, -np.inf)
    np.fill_diagonal(similar, -np.inf)
    ranked = np.argsort(-similar[units], axis=1, kind="stable")[:, : min(k, candidates.sum() - 1)]
    return np.c_[np.repeat(np.flatnonzero(units), ranked.shape[1]), ranked.ravel()]


def alike_in(layers: Mapping[str, Layer], pairs: Pairs) -> list[list[str]]:
    """For each pair, the attributes in which the two are close, the closest first."""
    shares = {}
    for name, layer in layers.items():
        gaps = distances(layer)
        everyone = pd.Series(gaps[np.triu_indices(len(gaps), 1)]).dropna().sort_values()
        # Equal gaps count half, so that all pairs of one party can be alike in it. A missing gap sorts last.
        below, up_to = (everyone.searchsorted(gaps[tuple(pairs.T)], side=side) for side in ("left", "right"))
        shares[name] = (below + up_to) / (2 * len(everyone)) if len(everyone) else np.ones(len(pairs))
    ranked = (sorted((share[row], name) for name, share in shares.items()) for row in range(len(pairs)))
    return [[name for share, name in of_pair if share <= ALIKE] for of_pair in ranked]


def cluster(vectors: NDArray[np.floating], k: int, seed: int) -> NDArray[np.int64]:
    """k-means, numbered from 1 by falling size."""
    kmeans = KMeans(min(k, len(np.unique(vectors.round(3), axis=0))), n_init=20, random_state=seed)
    labels = pd.Series(kmeans.fit_predict(vectors))
    return labels.map(labels.value_counts().rank(method="first", ascending=False)).to_numpy(int)


def similarity_by(pairs: pd.DataFrame, kind: str, untied: str) -> pd.DataFrame:
    """By `basis` and the column `kind`. `auc` is the chance that such a pair is more alike than an untied one."""
    rows = []
    for basis, of_basis in pairs.groupby("basis", sort=False):
        apart = of_basis["similarity"][of_basis[kind] == untied]
        for name, values in of_basis.groupby(kind)["similarity"]:
            quantiles = {label: values.quantile(share) for label, share in QUANTILES.items()}
            labels = np.arange(len(values) + len(apart)) < len(values)
            auc = roc_auc_score(labels, pd.concat([values, apart])) if name != untied and len(apart) else None
            rows.append(
                {"basis": basis, kind: name, "pairs": len(values), "mean": values.mean(), **quantiles, "auc": auc}
            )
    return pd.DataFrame(rows)
