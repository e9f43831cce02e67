"""Both stages and their rivals on one set of ties, and their scores on ties that none of them saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.methods.similarity import links
from westphalia.methods.similarity.links import Pairs, Split
from westphalia.methods.similarity.sage import Training, Vectors, train_sage
from westphalia.methods.similarity.series import Layer
from westphalia.methods.similarity.structure import structure_scores

UNIFIED, LOGIT, BASELINE = "unified GraphSAGE", "logit", "common neighbours"


@dataclass(frozen=True)
class Fit:
    vectors: Vectors
    scores: Mapping[str, NDArray[np.floating]]
    """(units, units) by model."""


Trial = tuple[Split, Fit]


def fit(layers: Mapping[str, Layer], units: int, edges: Pairs, non_edges: Pairs, training: Training, seed: int) -> Fit:
    """Without any layer of attributes, a unit's only feature is which unit it is."""
    features = layers or {"the ties alone": np.eye(units, dtype=np.float32)}
    *seeds, last_seed = np.random.SeedSequence(seed).generate_state(len(features) + 1).tolist()
    first = {
        name: train_sage([layer], edges, non_edges, training, layer_seed)
        for (name, layer), layer_seed in zip(features.items(), seeds, strict=True)
    }
    inputs = [embedded.vectors * np.float32(training.dimensions**0.5) for embedded in first.values()]
    second = train_sage(inputs, edges, non_edges, replace(training, epochs=training.epochs // 2), last_seed)
    return Fit(
        second.vectors,
        {
            **{f"GraphSAGE on {name}": embedded.scores for name, embedded in first.items()},
            UNIFIED: second.scores,
            LOGIT: structure_scores(list(layers.values()), units, edges, non_edges, seed),
            BASELINE: links.common_neighbours(edges, units),
        },
    )


def held_out_scores(trials: Sequence[Trial]) -> pd.DataFrame:
    """By `model`: the mean `auc` over the splits, and the `lowest` and `highest`."""
    auc = pd.DataFrame(
        [{name: split.auc(scores) for name, scores in fitted.scores.items()} for split, fitted in trials]
    )
    return pd.DataFrame({"auc": auc.mean(), "lowest": auc.min(), "highest": auc.max()}).reset_index(names="model")
