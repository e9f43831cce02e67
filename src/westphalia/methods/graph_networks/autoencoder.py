"""An adversarially regularised variational graph autoencoder, conditioned on topology (section 5.3).

The topological factors ζ scale each dimension of the embedding, as in the paper's Z × ζ → Z. Departures:

- One model serves all periods, with a learned vector per unit. A model per period on the paper's two inputs rebuilds
  its graph poorly, and its embeddings cannot be compared from one period to the next.
- The vectors start from the periods' eigenvectors, each period turned to match the one before. From a random start, an
  axis can turn round while the units are replaced, and one bloc's number then passes to its opponent.
- The factors are used as they are, not discretised, so that the embedding has no jump where a class ends.
- The decoder is an inner product, with a learned skew where ties have a direction. The discriminator is a small
  perceptron.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes
from torch import Tensor, nn
from torch.nn.functional import elu, softplus
from torch_geometric.data import Data
from torch_geometric.nn import ARGVA, MLP

from westphalia.methods.graph_networks import FACTORS
from westphalia.methods.graph_networks.attention import EdgeAttention
from westphalia.methods.graph_networks.labels import class_logits, label_losses
from westphalia.methods.graph_networks.tensors import Scalers
from westphalia.methods.graph_networks.training import collate, train
from westphalia.methods.torch_runs import device, seeded

HIDDEN = 32
RATE = 0.02
HIDDEN_TIES = 0.7
"""The share of ties hidden from the encoder in each step, so that it learns to rebuild ties that it cannot see."""
HIDDEN_UNITS = 0.05
"""The share of units that go without their vector in each step, as a unit that is new to the model will."""
START_NOISE = 0.5
"""The standard deviation of what is added to the vectors' starting positions, whose own is 1."""
WEIGHTS = {"divergence": 0.003, "adversary": 0.02, "labels": 0.3}
"""Beside the reconstruction's weight of 1."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    dimensions: int
    label_classes: int
    """0 without a label."""
    directed: bool


class Encoder(nn.Module):
    def __init__(self, scalers: Scalers, units: int, dimensions: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(units + 1, HIDDEN, padding_idx=0)
        self.embed = nn.Linear(scalers.nodes.marked_width, HIDDEN)
        self.attend = EdgeAttention(HIDDEN, scalers.edges.marked_width)
        self.moments = nn.Linear(2 * HIDDEN, 2 * dimensions)
        self.condition = nn.Linear(len(FACTORS), dimensions, bias=False)

    def forward(self, periods: Data) -> tuple[Tensor, Tensor]:
        """The mean and the log standard deviation of each unit's embedding."""
        unit, index, inputs = periods.unit, periods.edge_index, periods.edge_attr
        if self.training:
            unit = unit * (torch.rand_like(unit, dtype=torch.float) > HIDDEN_UNITS)
            shown = (torch.rand_like(index[0], dtype=torch.float) > HIDDEN_TIES) | (index[0] == index[1])
            index, inputs = index[:, shown], inputs[shown]
        alone = 0.3 * self.vectors(unit) + self.embed(periods.x)
        gathered = elu(self.attend(alone, index, inputs)[0])
        mean, log_sd = self.moments(torch.cat([alone, gathered], dim=1)).chunk(2, dim=1)
        gate = 1 + 0.5 * torch.tanh(0.3 * self.condition(periods.factors))
        return mean * gate.index_select(0, periods.batch), log_sd - 2


class Autoencoder(nn.Module):
    def __init__(self, scalers: Scalers, units: Sequence[Any], layout: Layout) -> None:
        super().__init__()
        self.scalers, self.units, dimensions = scalers, pd.Index(units), layout.dimensions
        discriminator = MLP([dimensions, HIDDEN, 1], norm=None)
        self.argva = ARGVA(Encoder(scalers, len(units), dimensions), discriminator)
        self.tie_bias = nn.Parameter(torch.tensor(-2.0))
        self.skew = nn.Parameter(torch.zeros(dimensions, dimensions)) if layout.directed else None
        self.labels = nn.Linear(dimensions, layout.label_classes - 1) if layout.label_classes else None

    def data(self, graph: Data, factors: NDArray[np.float64], **attributes: Tensor) -> Data:
        """A unit that the model never saw gets the empty vector, which is number 0."""
        unit = torch.tensor(self.units.get_indexer(graph.units) + 1)
        return self.scalers.scaled(graph, unit=unit, factors=torch.tensor(factors[None]).float(), **attributes)

    def ties(self, embedding: Tensor) -> Tensor:
        """(senders, receivers) logits, were ties as common as their absence."""
        senders = embedding if self.skew is None else embedding + embedding @ self.skew
        return senders @ embedding.T + self.tie_bias


@dataclass(frozen=True)
class Encoded:
    embedding: NDArray[np.float32]
    """(units, dimensions)"""
    ties: NDArray[np.float32]
    """(units, units) logits."""
    labels: NDArray[np.float32]
    """(units, label classes) probabilities."""


def fit(
    graphs: Sequence[Data],
    close: Sequence[NDArray[np.float32]],
    factors: NDArray[np.float64],
    layout: Layout,
    steps: int,
    seed: int,
) -> Autoencoder:
    """`close` has what to rebuild of each graph, as (units, units) of 1, 0 and NaN. `factors` is (periods, 6)."""
    targets = [_targets(pairs).to(device()) for pairs in close]
    units = np.unique(np.concatenate([graph.units for graph in graphs])).tolist()

    def loss(periods: Data) -> Tensor:
        drawn = argva.encode(periods)
        adversary.zero_grad()
        argva.discriminator_loss(drawn).backward()
        adversary.step()
        rebuilt = drawn.new_zeros(())
        for number, embedding in zip(periods.number.tolist(), drawn.split(periods.sizes), strict=True):
            sign, weight = targets[number]
            rebuilt += (weight * softplus(-sign * network.ties(embedding))).sum() / len(periods.sizes)
        errors = {"divergence": argva.kl_loss(), "adversary": argva.reg_loss(drawn)}
        if network.labels:
            errors["labels"] = label_losses(network.labels(drawn), periods.label).mean()
        return rebuilt + sum(WEIGHTS[name] * error for name, error in errors.items())

    with seeded(seed):
        network = Autoencoder(Scalers.fit(graphs), units, layout).to(device())
        argva = network.argva
        start = _chained_positions([network.units.get_indexer(graph.units) for graph in graphs], close, len(units))
        argva.encoder.vectors.weight.data[1:].mul_(START_NOISE).add_(torch.tensor(start).to(device()))
        adversary = torch.optim.Adam(argva.discriminator.parameters(), lr=RATE / 4, fused=True)
        data = [network.data(graph, factors[at], number=torch.tensor([at])) for at, graph in enumerate(graphs)]
        generator = [weights for name, weights in network.named_parameters() if "discriminator" not in name]
        train(network, data, loss, steps, RATE, generator)
    return network


@torch.no_grad()
def encode(network: Autoencoder, graph: Data, factors: NDArray[np.float64]) -> Encoded:
    embedding = network.argva.encode(collate([network.data(graph, factors)]))
    labels = class_logits(network.labels(embedding)).softmax(1) if network.labels else embedding[:, :0]
    return Encoded(*(part.cpu().numpy() for part in (embedding, network.ties(embedding), labels)))


def _targets(close: NDArray[np.float32]) -> Tensor:
    """(2, units, units): 1 for a close pair and −1 for another, and weights under which both kinds count the same."""
    tied, untied = close == 1, close == 0
    weight = tied / max(tied.sum(), 1) + untied / max(untied.sum(), 1)
    return torch.tensor(np.stack([np.where(tied, 1, -1), weight]), dtype=torch.float32)


def _chained_positions(
    places: Sequence[NDArray[np.intp]], close: Sequence[NDArray[np.float32]], units: int
) -> NDArray[np.float32]:
    """(units, HIDDEN): each unit's mean over its periods of its position by the leading eigenvectors of the ties."""
    latest, totals, periods = np.zeros((units, HIDDEN)), np.zeros((units, HIDDEN)), np.zeros((units, 1))
    for present, pairs in zip(places, close, strict=True):
        centred = np.nan_to_num(pairs - np.ma.masked_invalid(pairs).mean(axis=1).filled(0)[:, None])
        values, vectors = np.linalg.eigh(centred + centred.T)
        leading = (vectors * values.clip(min=0))[:, -HIDDEN:]
        positions = np.pad(leading / (np.linalg.norm(leading) or 1), ((0, 0), (HIDDEN - leading.shape[1], 0)))
        positions *= np.sqrt(positions.size)
        latest[present] = positions @ orthogonal_procrustes(positions, latest[present])[0]
        totals[present] += latest[present]
        periods[present] += 1
    return (totals / periods).astype(np.float32)
