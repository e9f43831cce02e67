"""SubgraphX's Monte Carlo tree search for the connected set of units with the highest value (section 5.4).

SubgraphX prunes the whole graph one node at a time, which takes 190 steps to reach six of 196 units. This tree
grows a set from one unit instead, so it is as deep as the set is large. The selection rule is SubgraphX's.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from westphalia.methods.graph_networks.coalitions import Sets
from westphalia.methods.graph_networks.graphs import Adjacency

BRANCHES = 8
"""A set is grown only by those of its neighbours that are worth the most alone."""
EXPLORATION = 2.0


@dataclass
class _Node:
    units: frozenset[int]
    value: float
    visits: int = 0
    rewards: float = 0
    children: list["_Node"] = field(default_factory=list)


def key_subgraph(
    adjacency: Adjacency, value: Callable[[Sets], NDArray[np.float64]], size: int, rollouts: int
) -> tuple[NDArray[np.int64], float]:
    """The best set's places and value. It is smaller than `size` only if no component is as large."""
    starts, size = _starts(adjacency, size)
    single = np.eye(len(adjacency), dtype=bool)
    alone = value(single)
    best_first = np.argsort(-alone, kind="stable")
    nodes = {frozenset([unit]): _Node(frozenset([unit]), worth) for unit, worth in enumerate(alone)}

    def expand(node: _Node) -> None:
        open_to = adjacency[list(node.units)].max(axis=0) if node.units else starts
        candidates = [unit for unit in best_first[open_to[best_first] > 0].tolist() if unit not in node.units]
        grown = [node.units | {unit} for unit in candidates[:BRANCHES]]
        if new := [units for units in grown if units not in nodes]:
            values = value(np.array([single[list(units)].any(axis=0) for units in new]))
            nodes.update({units: _Node(units, worth) for units, worth in zip(new, values, strict=True)})
        node.children = [nodes[units] for units in grown]

    root, best = _Node(frozenset(), 0), _Node(frozenset(), -np.inf)
    for _ in range(rollouts):
        path = [root]
        while len(path[-1].units) < size:
            if not path[-1].children:
                expand(path[-1])
            path.append(_select(path[-1], best.value))
        best = max(best, *path[-2].children, key=lambda node: node.value)
        for node in path:
            node.visits += 1
            node.rewards += path[-1].value
    return np.array(sorted(best.units)), best.value


def random_subgraphs(adjacency: Adjacency, size: int, number: int, rng: np.random.Generator) -> Sets:
    """Connected sets, each grown from a random unit by random neighbours."""
    starts, size = _starts(adjacency, size)
    sets = np.zeros((number, len(adjacency)), dtype=bool)
    for chosen in sets:
        chosen[rng.choice(np.flatnonzero(starts))] = True
        for _ in range(size - 1):
            chosen[rng.choice(np.flatnonzero(adjacency[chosen].any(axis=0) & ~chosen))] = True
    return sets


def _starts(adjacency: Adjacency, size: int) -> tuple[NDArray[np.bool_], int]:
    """The units in a component that is large enough, and the size that can be reached."""
    components = connected_components(adjacency, directed=False)[1]
    sizes = np.bincount(components)[components]
    size = min(size, sizes.max())
    return sizes >= size, size


def _select(node: _Node, best: float) -> _Node:
    """By mean reward, plus a bonus that grows with the child's own value and shrinks with its visits."""
    values = np.array([child.value for child in node.children])
    priors = (values - values.min()) / (np.ptp(values) or 1)
    visits = np.array([child.visits for child in node.children])
    rewards = np.array([child.rewards for child in node.children]) / np.maximum(visits, 1) / (abs(best) or 1)
    return node.children[np.argmax(rewards + EXPLORATION * priors * np.sqrt(1 + visits.sum()) / (1 + visits))]
