"""A unit's centrality in the network of any pair variable, whose ties are its values above zero.

A unit for which no tie is known has none. Otherwise the measures are of the ties that are known.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from westphalia.errors import WestphaliaError
from westphalia.network.variable import Kind, Values, Variable, derived

if TYPE_CHECKING:
    from westphalia.network.snapshot import Snapshot

MOST_ITERATIONS = 100_000


def _betweenness(weights: Values) -> Values:
    import rustworkx

    graph_type: Any = rustworkx.PyGraph if np.array_equal(weights > 0, weights.T > 0) else rustworkx.PyDiGraph
    graph = graph_type.from_adjacency_matrix(np.sign(weights))
    # On one thread, the sums come in one order and give the same last digits on any machine.
    return _by_place(rustworkx.betweenness_centrality(graph, parallel_threshold=len(weights) + 1), len(weights))


def _eigenvector(weights: Values) -> Values:
    import rustworkx

    if not weights.any():
        return np.zeros(len(weights))
    graph = rustworkx.PyGraph.from_adjacency_matrix((weights + weights.T) / (2 * weights.max()))
    try:
        centralities = rustworkx.eigenvector_centrality(graph, weight_fn=float, max_iter=MOST_ITERATIONS, tol=1e-13)
    except rustworkx.FailedToConverge:  # Two separate groups are all but equally central, so it is not defined.
        return np.full(len(weights), np.nan)
    return _by_place(centralities, len(weights)).round(9)


def _by_place(centralities: Any, units: int) -> Values:
    return np.array([centralities[place] for place in range(units)], dtype=np.float64)


MEASURES: dict[str, tuple[str, Kind, Callable[[Values], Values]]] = {
    "degree": ("Partners by {}, in either direction", "integer", lambda weights: (weights + weights.T > 0).sum(axis=1)),
    "outdegree": ("Partners to which it has {}", "integer", lambda weights: (weights > 0).sum(axis=1)),
    "indegree": ("Partners from which it has {}", "integer", lambda weights: (weights > 0).sum(axis=0)),
    "strength": ("The sum of its {} to all partners", "float", lambda weights: weights.sum(axis=1)),
    "betweenness": ("Its share of the shortest paths by {}, unweighted", "float", _betweenness),
    "eigenvector": (
        "Eigenvector centrality by {}, weighted and undirected; the squares sum to 1",
        "float",
        _eigenvector,
    ),
}
"""By the prefix of a column's name: its meaning, its kind, and the measure of (units, units) weights."""


def centrality(measure: str, tie: Variable) -> Variable:
    """`degree_x`, `betweenness_x` and the like, for the pair variable `x`."""
    if tie.is_distance or tie.kind == "category":
        holds = "distances" if tie.is_distance else "categories"
        raise WestphaliaError(f"{tie.name} holds {holds}, and a centrality needs ties. Make a flag of it first.")
    meaning, kind, compute = MEASURES[measure]

    def values(snapshot: "Snapshot") -> Values:
        given = snapshot[tie]
        weights = np.nan_to_num(given).clip(min=0).astype(np.float64)
        has_data = ~(np.isnan(given) & np.isnan(given.T)).all(axis=1)
        return np.where(has_data, compute(weights if tie.is_amount else np.sign(weights)), np.nan)

    return derived(
        f"{measure}_{tie.name}",
        meaning.format(tie.name),
        tie,
        values=values,
        level="unit",
        kind=kind,
        unit="",
        symmetric=True,
        hindsight=tie.hindsight or tie.may_be_open,
    )
