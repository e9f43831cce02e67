"""A graph attention network that classifies whole periods (section 5.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, elu
from torch_geometric.data import Data
from torch_geometric.nn import global_mean_pool

from westphalia.methods.graph_networks.attention import EdgeAttention
from westphalia.methods.graph_networks.tensors import Scalers
from westphalia.methods.graph_networks.training import collate, train
from westphalia.methods.torch_runs import device, seeded

HIDDEN = 16
RATE = 0.02
PENALTY = 0.1
"""On the size of the attention's parameters. Without it the largest weight is 1 in every period, and says nothing."""


class Classifier(nn.Module):
    """Units are averaged, not summed, so the network is not handed their number."""

    def __init__(self, scalers: Scalers, classes: int) -> None:
        super().__init__()
        self.scalers = scalers
        self.embed = nn.Linear(scalers.nodes.marked_width, HIDDEN)
        self.attend = EdgeAttention(HIDDEN, scalers.edges.marked_width)
        self.head = nn.Linear(HIDDEN, classes)

    def forward(self, periods: Data) -> tuple[Tensor, Tensor]:
        """(periods, classes) logits, and each edge's attention weight."""
        units, weights = self.attend(self.embed(periods.x), periods.edge_index, periods.edge_attr)
        return self.head(global_mean_pool(elu(units), periods.batch, len(periods.sizes))), weights.mean(dim=1)


@dataclass(frozen=True)
class Classified:
    probabilities: NDArray[np.float64]
    """(classes,)"""
    attention: NDArray[np.float64]
    """(edges,): the share of its attention that an edge's second unit gives to the first."""


def fit(graphs: Sequence[Data], targets: NDArray[np.int64], classes: int, steps: int, seed: int) -> Classifier:
    """`targets` has each graph's class, counted from 0."""

    def loss(periods: Data) -> Tensor:
        return cross_entropy(network(periods)[0], periods.y) + PENALTY * network.attend.units.att.square().sum()

    scalers = Scalers.fit(graphs)
    data = [scalers.scaled(graph, y=torch.tensor([target])) for graph, target in zip(graphs, targets, strict=True)]
    with seeded(seed):
        network = Classifier(scalers, classes).to(device())
        train(network, data, loss, steps, RATE)
    return network


@torch.no_grad()
def classify(network: Classifier, graph: Data) -> Classified:
    logits, weights = network(collate([network.scalers.scaled(graph)]))
    return Classified(logits[0].double().softmax(0).cpu().numpy(), weights[: graph.num_edges].double().cpu().numpy())
