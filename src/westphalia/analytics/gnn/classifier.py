"""A graph attention network that classifies whole years (section 5.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, elu
from torch_geometric.data import Batch
from torch_geometric.nn import global_mean_pool

from westphalia.analytics.gnn.attention import EdgeAttention
from westphalia.analytics.gnn.graphs import YearGraph
from westphalia.analytics.gnn.tensors import Scales
from westphalia.analytics.gnn.training import collate, train
from westphalia.methods.torch_runs import device, seeded

HIDDEN = 16
RATE = 0.02
PENALTY = 0.1
"""On the size of the attention's parameters. Without it the largest weight is 1 in every year, and says nothing."""


class Classifier(nn.Module):
    """States are averaged, not summed, so the network is not handed their number."""

    def __init__(self, scales: Scales, classes: int) -> None:
        super().__init__()
        self.scales = scales
        self.embed = nn.Linear(scales.nodes.width, HIDDEN)
        self.attend = EdgeAttention(HIDDEN, scales.edges.width)
        self.head = nn.Linear(HIDDEN, classes)

    def forward(self, years: Batch) -> tuple[Tensor, Tensor]:
        """(years, classes) logits, and each edge's attention weight."""
        states, weights = self.attend(self.embed(years.x), years.edge_index, years.edge_attr)
        return self.head(global_mean_pool(elu(states), years.batch)), weights.mean(dim=1)


@dataclass(frozen=True)
class Classified:
    probabilities: NDArray[np.float64]
    """(classes,)"""
    attention: NDArray[np.float64]
    """(edges,): the share of its attention that an edge's second state gives to the first."""


def fit(graphs: Sequence[YearGraph], labels: NDArray[np.int64], classes: int, steps: int, seed: int) -> Classifier:
    """`labels` count from 0."""

    def loss(years: Batch) -> Tensor:
        return cross_entropy(network(years)[0], years.y) + PENALTY * network.attend.states.att.square().sum()

    scales = Scales.of(graphs)
    data = [scales.data(graph, y=torch.tensor([label])) for graph, label in zip(graphs, labels, strict=True)]
    with seeded(seed):
        network = Classifier(scales, classes).to(device())
        train(network, data, loss, steps, RATE)
    return network


@torch.no_grad()
def classify(network: Classifier, graph: YearGraph) -> Classified:
    logits, weights = network(collate([network.scales.data(graph)]))
    return Classified(logits[0].double().softmax(0).cpu().numpy(), weights[: len(graph.edges)].double().cpu().numpy())
