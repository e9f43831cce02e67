"""A two-layer GraphSAGE that predicts ties, on one layer of units or on the unified graph of several."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus
from torch_geometric.nn import GraphSAGE
from torch_geometric.utils import to_undirected

from westphalia.methods.similarity.links import Pairs
from westphalia.methods.torch_runs import seeded

Vectors = NDArray[np.float32]
HIDDEN = 128
LEARNING_RATE = 0.003
PAIRS_AT_ONCE = 500_000
"""For the final scores. The MLP needs over a kilobyte for each."""
SAMPLED = 4
"""Non-edges per edge in an epoch of the MLP, which is too slow to score them all as the dot product does."""


@dataclass(frozen=True)
class Training:
    scorer: Literal["dot", "mlp"]
    dimensions: int
    epochs: int


@dataclass(frozen=True)
class Embedded:
    vectors: Vectors
    """(units, dimensions), of unit length."""
    scores: NDArray[np.float32]
    """(units, units): the log odds of a tie, were ties as common as their absence."""


class Scorer(nn.Module):
    """A scaled dot product, to which the MLP adds what it makes of the two vectors, whichever comes first."""

    def __init__(self, training: Training) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.tensor(-2.0))
        width = training.dimensions
        self.mlp = (
            nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))
            if training.scorer == "mlp"
            else None
        )

    def forward(self, vectors: Tensor, pairs: Tensor) -> Tensor:
        # Unlike plain indexing, index_select sums its gradients in a fixed order.
        scores = (
            5 * (vectors @ vectors.T).flatten().index_select(0, pairs[:, 0] * len(vectors) + pairs[:, 1]) + self.bias
        )
        if self.mlp is None:
            return scores
        one, other = vectors.index_select(0, pairs[:, 0]), vectors.index_select(0, pairs[:, 1])
        return scores + self.mlp(torch.cat([one * other, (one - other).abs()], dim=1)).squeeze(1)


def unified_edges(edges: Pairs, units: int, layers: int) -> Tensor:
    """(2, edges) among `layers × units` nodes: ties within a layer, and each unit to itself across them."""
    offsets = torch.arange(layers) * units
    within = (torch.from_numpy(edges) + offsets[:, None, None]).reshape(-1, 2)
    across = (torch.combinations(offsets)[:, None] + torch.arange(units)[:, None]).reshape(-1, 2)
    return to_undirected(torch.cat([within, across]).T, num_nodes=layers * units)


def train_sage(
    layers: Sequence[NDArray[np.float32]], edges: Pairs, non_edges: Pairs, training: Training, seed: int
) -> Embedded:
    """Each layer is (units, its own features). A unit's vector is the mean of its nodes' in all layers."""
    units = len(layers[0])
    x = torch.block_diag(*map(torch.from_numpy, layers))
    neighbours = unified_edges(edges, units, len(layers))
    linked, unlinked = torch.from_numpy(edges), torch.from_numpy(non_edges)

    def embed() -> Tensor:
        hidden = (first.lin_l(mean_inputs) + first.lin_r(x)).relu()
        return normalize(second(hidden, neighbours).view(len(layers), units, -1).mean(dim=0))

    with seeded(seed):
        model, scorer = GraphSAGE(x.shape[1], HIDDEN, num_layers=2, out_channels=training.dimensions), Scorer(training)
        first, second = model.convs
        mean_inputs = first.propagate(neighbours, x=(x, x))  # Of each node's neighbours. No epoch changes them.
        optimizer = torch.optim.Adam([*model.parameters(), *scorer.parameters()], lr=LEARNING_RATE, fused=True)
        for _ in range(training.epochs):
            drawn = unlinked if scorer.mlp is None else unlinked[torch.randint(len(unlinked), (SAMPLED * len(linked),))]
            scores = scorer(embed(), torch.cat([linked, drawn]))
            optimizer.zero_grad()
            (softplus(-scores[: len(linked)]).mean() + softplus(scores[len(linked) :]).mean()).backward()
            optimizer.step()
    with torch.no_grad():
        vectors, everyone = embed(), torch.arange(units)
        batches = torch.cartesian_prod(everyone, everyone).split(PAIRS_AT_ONCE)
        scores = torch.cat([scorer(vectors, pairs) for pairs in batches]).view(units, units)
    return Embedded(vectors.numpy(), scores.numpy())
