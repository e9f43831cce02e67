"""Scoring a network on which states are in a dispute, with a fifth of the labels held out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from westphalia.analytics.gnn.graphs import YearGraph
from westphalia.methods.result import verdict

HELD_OUT = 0.2
BASELINE = "the state's own record"
NEARBY = 5
"""Years."""


def hide_labels(graphs: Sequence[YearGraph], rng: np.random.Generator) -> list[YearGraph]:
    return [
        replace(graph, in_dispute=np.where(rng.random(len(graph)) < HELD_OUT, np.nan, graph.in_dispute))
        for graph in graphs
    ]


def auc(truth: NDArray[Any], scores: NDArray[Any]) -> float | None:
    """None where the rows are all of one kind."""
    return float(roc_auc_score(truth, scores)) if len(np.unique(truth)) == 2 else None


def held_out_scores(
    graphs: Sequence[YearGraph], shown: Sequence[YearGraph], probabilities: Sequence[NDArray[np.float32]]
) -> dict[str, float | None]:
    """AUCs. The baseline is the share of the state's earlier years in dispute, the last few counting the most."""
    rows = pd.concat([graph.states.assign(truth=graph.in_dispute) for graph in graphs], ignore_index=True)
    record = rows.groupby("ccode")["truth"].transform(lambda truth: truth.shift().ewm(halflife=NEARBY).mean())
    hidden = np.isnan(np.concatenate([graph.in_dispute for graph in shown]))
    scores = {"network": np.concatenate(probabilities), BASELINE: record.fillna(rows["truth"].mean()).to_numpy()}
    return {name: auc(rows["truth"].to_numpy()[hidden], values[hidden]) for name, values in scores.items()}


def told(what: str, scores: dict[str, float | None], baseline: str = BASELINE) -> str:
    ours, naive = scores["network"], scores[baseline]
    if ours is None or naive is None:
        return f"There are too few {what} to score."
    return f"AUC on {what}: {ours:.3f}; {verdict(ours, naive, baseline)}."
