"""The network that `subgraphs` explains: it predicts both a year's class and which of its states are in a dispute.

Only its first layer has attention, and that depends on no third state. So `coalitions` can compute it once a year.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch_geometric.data import Batch, Data
from torch_geometric.nn import SAGEConv, global_mean_pool

from westphalia.analytics.gnn.attention import EdgeAttention
from westphalia.analytics.gnn.graphs import YearGraph
from westphalia.analytics.gnn.tensors import Scales
from westphalia.analytics.gnn.training import collate, train
from westphalia.methods.torch_runs import device, seeded

HIDDEN = 16
RATE = 0.02
CLASS_WEIGHT = 0.2


class Predictor(nn.Module):
    def __init__(self, scales: Scales, classes: int) -> None:
        super().__init__()
        self.scales = scales
        self.embed = nn.Linear(scales.nodes.width, HIDDEN)
        self.attend = EdgeAttention(HIDDEN, scales.edges.width)
        self.average = SAGEConv(HIDDEN, HIDDEN)
        self.disputes = nn.Linear(HIDDEN, 1)
        self.classes = nn.Linear(HIDDEN, classes)
        self.base_logit = nn.Buffer(torch.tensor(0.0))

    def forward(self, years: Data) -> tuple[Tensor, Tensor]:
        """(states,) dispute logits and (years, classes) logits."""
        own = self.embed(years.x)
        near = (own + self.attend(own, years.edge_index, years.edge_attr)[0]).relu()
        far = self.average(near, years.edge_index).relu()
        return self.disputes(far).squeeze(1), self.classes(global_mean_pool(far, years.batch))


def fit(graphs: Sequence[YearGraph], labels: NDArray[np.int64], classes: int, steps: int, seed: int) -> Predictor:
    """`labels` count from 0. A state whose `in_dispute` is NaN is held out."""

    def loss(years: Batch) -> Tensor:
        # Half of the years are shown as a random coalition. Otherwise Shapley values would measure how the network
        # fails on graphs unlike any that it has seen.
        shares = (2 * torch.rand(years.num_graphs, device=device()))[years.batch]
        kept = torch.rand_like(shares) < shares
        inside = kept[years.edge_index].all(dim=0)
        years.edge_index, years.edge_attr = years.edge_index[:, inside], years.edge_attr[inside]
        disputes, of_years = network(years)
        labelled = (kept & ~years.in_dispute.isnan()).float()
        error = binary_cross_entropy_with_logits(disputes, years.in_dispute.nan_to_num(), labelled)
        return error + CLASS_WEIGHT * cross_entropy(of_years, years.y)

    scales = Scales.of(graphs)
    data = [scales.data(graph, y=torch.tensor([label])) for graph, label in zip(graphs, labels, strict=True)]
    with seeded(seed):
        network = Predictor(scales, classes).to(device())
        network.base_logit.copy_(torch.cat([year.in_dispute for year in data]).nanmean().logit(1e-4))
        train(network, data, loss, steps, RATE)
    return network


@torch.no_grad()
def predict(network: Predictor, graph: YearGraph) -> NDArray[np.float32]:
    """(states,): the probability of being in a dispute."""
    return network(collate([network.scales.data(graph)]))[0].sigmoid().cpu().numpy()
