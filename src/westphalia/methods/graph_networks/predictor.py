"""The network that `subgraphs` explains: it predicts both a period's class and its units' labels.

Only its first layer has attention, and that depends on no third unit. So `coalitions` can compute it once a period.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch_geometric.data import Data
from torch_geometric.nn import SAGEConv, global_mean_pool

from westphalia.methods.graph_networks.attention import EdgeAttention
from westphalia.methods.graph_networks.labels import class_logits, label_losses
from westphalia.methods.graph_networks.tensors import Scalers
from westphalia.methods.graph_networks.training import collate, train
from westphalia.methods.torch_runs import device, seeded

HIDDEN = 16
RATE = 0.02
CLASS_WEIGHT = 0.2


class Predictor(nn.Module):
    def __init__(self, scalers: Scalers, classes: int, label_classes: int) -> None:
        super().__init__()
        self.scalers = scalers
        self.embed = nn.Linear(scalers.nodes.marked_width, HIDDEN)
        self.attend = EdgeAttention(HIDDEN, scalers.edges.marked_width)
        self.average = SAGEConv(HIDDEN, HIDDEN)
        self.labels = nn.Linear(HIDDEN, label_classes - 1)
        self.classes = nn.Linear(HIDDEN, classes)
        self.base_logit = nn.Buffer(torch.zeros(label_classes - 1).squeeze())

    @property
    def rarest_class(self) -> int:
        """Of the label, in training."""
        return int(class_logits(self.base_logit.view(-1)).argmin())

    def forward(self, periods: Data) -> tuple[Tensor, Tensor]:
        """(units, label classes − 1) logits, and (periods, classes) logits."""
        alone = self.embed(periods.x)
        near = (alone + self.attend(alone, periods.edge_index, periods.edge_attr)[0]).relu()
        far = self.average(near, periods.edge_index).relu()
        return self.labels(far), self.classes(global_mean_pool(far, periods.batch))


def fit(
    graphs: Sequence[Data], targets: NDArray[np.int64], classes: int, label_classes: int, steps: int, seed: int
) -> Predictor:
    """`targets` has each graph's class, counted from 0, or −1 for none. A unit whose label is NaN is held out."""

    def loss(periods: Data) -> Tensor:
        # Half of the periods are shown as a random coalition. Otherwise Shapley values would measure how the network
        # fails on graphs unlike any that it has seen.
        shares = (2 * torch.rand(len(periods.sizes), device=device()))[periods.batch]
        kept = torch.rand_like(shares) < shares
        inside = kept[periods.edge_index].all(dim=0)
        periods.edge_index, periods.edge_attr = periods.edge_index[:, inside], periods.edge_attr[inside]
        of_units, of_periods = network(periods)
        error = (kept * label_losses(of_units, periods.label)).mean()
        return error + CLASS_WEIGHT * cross_entropy(of_periods, periods.y, ignore_index=-1, reduction="none").mean()

    scalers = Scalers.fit(graphs)
    data = [scalers.scaled(graph, y=torch.tensor([target])) for graph, target in zip(graphs, targets, strict=True)]
    labels = torch.cat([graph.label for graph in graphs])
    counts = labels[~labels.isnan()].long().bincount(minlength=label_classes).clamp(min=1)
    with seeded(seed):
        network = Predictor(scalers, classes, label_classes).to(device())
        network.base_logit.copy_((counts[1:] / counts[0]).log().squeeze())
        train(network, data, loss, steps, RATE)
    return network


@torch.no_grad()
def predict(network: Predictor, graph: Data) -> NDArray[np.float32]:
    """(units, label classes) probabilities."""
    return class_logits(network(collate([network.scalers.scaled(graph)]))[0]).softmax(1).cpu().numpy()
