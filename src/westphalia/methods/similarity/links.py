"""A period's ties as a graph, holding some out, and scoring a predictor on them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from westphalia.network.snapshot import Snapshot
from westphalia.network.variable import Values, Variable

Pairs = NDArray[np.int64]
"""(pairs, 2): two places in a snapshot, the lower first."""
HELD_OUT = 0.1


@dataclass(frozen=True)
class Split:
    """Training sees `edges` and `non_edges`; the held-out pairs of both kinds are hidden from it."""

    edges: Pairs
    non_edges: Pairs
    test: Pairs
    labels: NDArray[np.bool_]

    def auc(self, scores: NDArray[np.floating]) -> float:
        """For a (units, units) matrix of scores."""
        return float(roc_auc_score(self.labels, scores[self.test[:, 0], self.test[:, 1]]))


def tie_flags(snapshot: Snapshot, ties: Variable, partners: int) -> Values:
    """(units, units), symmetric: 1, 0, or NaN where it is not known. `embeddings` describes the rule."""
    values = -snapshot[ties] if ties.is_distance else snapshot[ties]
    values = np.fmax(values, values.T)
    is_tie = ~np.isnan(values) if ties.is_distance else values > 0
    if ties.is_amount:
        strongest = np.sort(np.where(is_tie, -values, np.inf), axis=1)[:, :partners]
        is_tie &= values >= -strongest[:, -1:]
    return np.where(np.isnan(values), np.nan, is_tie | is_tie.T)


def edges_and_non_edges(flags: Values) -> tuple[Pairs, Pairs]:
    """The non-edges are only among units with a tie: telling an isolated unit from a connected one is no skill."""
    connected = (flags == 1).any(axis=1)
    return np.argwhere(np.triu(flags == 1)), np.argwhere(np.triu((flags == 0) & np.outer(connected, connected), 1))


def adjacency(pairs: Pairs, units: int) -> NDArray[np.float64]:
    matrix = np.zeros((units, units))
    matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = 1
    return matrix


def hold_out(edges: Pairs, non_edges: Pairs, rng: np.random.Generator) -> Split:
    """A tenth of each."""
    (hidden_edges, seen_edges), (hidden_non_edges, seen_non_edges) = (
        np.split(rng.permutation(pairs), [max(1, round(len(pairs) * HELD_OUT))]) for pairs in (edges, non_edges)
    )
    test = np.r_[hidden_edges, hidden_non_edges]
    return Split(edges=seen_edges, non_edges=seen_non_edges, test=test, labels=np.arange(len(test)) < len(hidden_edges))


def common_neighbours(edges: Pairs, units: int) -> NDArray[np.float64]:
    matrix = adjacency(edges, units)
    return matrix @ matrix
