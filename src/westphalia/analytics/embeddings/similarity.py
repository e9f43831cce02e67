"""What the vectors say: each country's nearest, clusters, and how alike neighbours are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from westphalia.analytics.embeddings.atlas import NO_BORDER, Atlas
from westphalia.analytics.embeddings.links import Pairs, Split
from westphalia.analytics.embeddings.sage import Vectors
from westphalia.analytics.embeddings.series import distances
from westphalia.analytics.embeddings.stages import Fit

ALIKE = 0.25
"""Two countries are alike in an indicator if they are among this share of all pairs that are closest in it."""
TRAINED, HELD_OUT, RAW = "trained on these borders", "held-out borders", "raw indicators"


def describe(atlas: Atlas, pairs: Pairs, **matrices: NDArray[np.floating]) -> pd.DataFrame:
    """A row per pair, with its codes, names, border and its value in each (countries, countries) matrix."""
    one, other = pairs.T
    names = {
        f"{column}_{side}": atlas.countries[column].to_numpy()[at]
        for side, at in ((1, one), (2, other))
        for column in ("iso3", "name")
    }
    values = {name: matrix[one, other].astype(float) for name, matrix in matrices.items()}
    return pd.DataFrame(names | {"border": atlas.kinds[one, other]} | values)


def pairs_among(countries: NDArray[np.bool_]) -> Pairs:
    return np.argwhere(np.triu(np.outer(countries, countries), 1))


def cosines(vectors: Vectors) -> NDArray[np.float64]:
    unit = normalize(vectors.astype(float))
    return (unit @ unit.T).clip(-1, 1)


def nearest(atlas: Atlas, vectors: Vectors, k: int) -> Pairs:
    """Each known country with its k nearest, the nearest first. One without any value is like no other."""
    similar = np.where(atlas.measured, cosines(vectors), -np.inf)
    np.fill_diagonal(similar, -np.inf)
    ranked = np.argsort(-similar[atlas.known], axis=1, kind="stable")[:, : min(k, atlas.measured.sum() - 1)]
    return np.c_[np.repeat(np.flatnonzero(atlas.known), ranked.shape[1]), ranked.ravel()]


def nearest_table(atlas: Atlas, vectors: Vectors, k: int) -> pd.DataFrame:
    """With `alike`: the indicators in which the two are close, the closest first."""
    pairs = nearest(atlas, vectors, k)
    shares = {}
    for name, layer in atlas.layers.items():
        gaps = distances(layer)
        everyone = pd.Series(gaps[np.triu_indices(len(gaps), 1)]).dropna().sort_values()
        shares[name] = everyone.searchsorted(gaps[tuple(pairs.T)], side="right") / max(len(everyone), 1)
    alike = [
        sorted((name for name in row if 0 < row[name] <= ALIKE), key=row.get)
        for row in pd.DataFrame(shares).to_dict("records")
    ]
    ranks = pd.Series(pairs[:, 0]).groupby(pairs[:, 0]).cumcount() + 1
    return describe(atlas, pairs, score=cosines(vectors)).assign(rank=ranks, alike=alike)


def clusters(vectors: Vectors, k: int, seed: int) -> NDArray[np.int64]:
    """k-means, numbered from 1 by falling size."""
    labels = pd.Series(
        KMeans(min(k, len(np.unique(vectors, axis=0))), n_init=20, random_state=seed).fit_predict(vectors)
    )
    return labels.map(labels.value_counts().rank(method="first", ascending=False)).to_numpy(int)


def by_basis(atlas: Atlas, vectors: Vectors, tried: Sequence[tuple[Split, Fit]]) -> pd.DataFrame:
    """Pairs' `similarity` on each `basis`. The first is circular: the model was trained to make neighbours alike."""
    # Each indicator weighs the same, however many years it has.
    raw = np.hstack([layer[:, :-1] / np.sqrt(layer.shape[1] - 1) for layer in atlas.layers.values()])
    parts = [
        describe(atlas, pairs_among(atlas.known), similarity=cosines(vectors)).assign(basis=TRAINED),
        *(
            describe(atlas, split.test, similarity=cosines(fitted.vectors)).assign(basis=HELD_OUT)
            for split, fitted in tried
        ),
        describe(atlas, pairs_among(atlas.measured), similarity=cosines(raw)).assign(basis=RAW),
    ]
    return pd.concat(parts, ignore_index=True)


def by_border(pairs: pd.DataFrame) -> pd.DataFrame:
    """By `basis` and `border`. `auc` is the chance that such a pair is more alike than one without a border."""
    rows = []
    for basis, own in pairs.groupby("basis", sort=False):
        apart = own["similarity"][own["border"] == NO_BORDER]
        for border, values in own.groupby("border")["similarity"]:
            marks = dict(
                zip(["p05", "p25", "median", "p75", "p95"], values.quantile([0.05, 0.25, 0.5, 0.75, 0.95]), strict=True)
            )
            labels = np.arange(len(values) + len(apart)) < len(values)
            auc = roc_auc_score(labels, pd.concat([values, apart])) if border != NO_BORDER and len(apart) else None
            rows.append(
                {"basis": basis, "border": border, "pairs": len(values), "mean": values.mean(), **marks, "auc": auc}
            )
    return pd.DataFrame(rows)
