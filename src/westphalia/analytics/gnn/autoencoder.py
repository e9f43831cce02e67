"""An adversarially regularised variational graph autoencoder, conditioned on topology (section 5.3).

The topological factors ζ scale each dimension of the embedding, as in the paper's Z × ζ → Z. Departures:

- One model serves all years, with a learned vector per state. A model per year on the paper's two inputs rebuilds its
  graph poorly, and its embeddings cannot be compared from one year to the next.
- The factors are used as they are, not discretised, so that the embedding has no jump where a class ends.
- The decoder is an inner product, and the discriminator a small perceptron.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, elu, softplus
from torch_geometric.data import Batch, Data
from torch_geometric.nn import ARGVA, MLP

from westphalia.analytics.gnn import FACTORS, LatentOptions
from westphalia.analytics.gnn.attention import EdgeAttention
from westphalia.analytics.gnn.graphs import YearGraph
from westphalia.analytics.gnn.tensors import Scales
from westphalia.analytics.gnn.training import collate, train
from westphalia.methods.torch_runs import device, seeded

HIDDEN = 32
RATE = 0.02
HIDDEN_TIES = 0.7
"""The share of ties hidden from the encoder in each step, so that it learns to rebuild ties that it cannot see."""
HIDDEN_STATES = 0.05
"""The share of states that go without their vector in each step, as a state that is new to the model will."""
WEIGHTS = {"divergence": 0.003, "adversary": 0.02, "disputes": 0.3}
"""Beside the reconstruction's weight of 1."""


class Encoder(nn.Module):
    def __init__(self, scales: Scales, states: int, dimensions: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(states + 1, HIDDEN, padding_idx=0)
        self.embed = nn.Linear(scales.nodes.width, HIDDEN)
        self.attend = EdgeAttention(HIDDEN, scales.edges.width)
        self.moments = nn.Linear(2 * HIDDEN, 2 * dimensions)
        self.condition = nn.Linear(len(FACTORS), dimensions, bias=False)

    def forward(self, years: Batch) -> tuple[Tensor, Tensor]:
        """The mean and the log standard deviation of each state's embedding."""
        state, index, inputs = years.state, years.edge_index, years.edge_attr
        if self.training:
            state = state * (torch.rand_like(state, dtype=torch.float) > HIDDEN_STATES)
            shown = (torch.rand_like(index[0], dtype=torch.float) > HIDDEN_TIES) | (index[0] == index[1])
            index, inputs = index[:, shown], inputs[shown]
        own = 0.3 * self.vectors(state) + self.embed(years.x)
        mean, log_sd = self.moments(torch.cat([own, elu(self.attend(own, index, inputs)[0])], dim=1)).chunk(2, dim=1)
        gate = 1 + 0.5 * torch.tanh(0.3 * self.condition(years.factors))
        return mean * gate.index_select(0, years.batch), log_sd - 2


class Autoencoder(nn.Module):
    def __init__(self, scales: Scales, ccodes: Sequence[int], dimensions: int) -> None:
        super().__init__()
        self.scales, self.ccodes = scales, list(ccodes)
        discriminator = MLP([dimensions, HIDDEN, 1], norm=None)
        self.argva = ARGVA(Encoder(scales, len(ccodes), dimensions), discriminator)
        self.tie_bias = nn.Parameter(torch.tensor(-2.0))
        self.disputes = nn.Linear(dimensions, 1)

    def data(self, graph: YearGraph, factors: NDArray[np.float64], **more: Tensor) -> Data:
        """A state that the model never saw gets the empty vector."""
        numbers = {ccode: number for number, ccode in enumerate(self.ccodes, 1)}
        state = torch.tensor([numbers.get(ccode, 0) for ccode in graph.ccodes])
        return self.scales.data(graph, state=state, factors=torch.tensor(factors[None], dtype=torch.float32), **more)

    def ties(self, embedding: Tensor) -> Tensor:
        """(states, states) logits, were ties as common as their absence."""
        return embedding @ embedding.T + self.tie_bias


@dataclass(frozen=True)
class Encoded:
    embedding: NDArray[np.float32]
    """(states, dimensions)"""
    ties: NDArray[np.float32]
    """(states, states) logits."""
    in_dispute: NDArray[np.float32]
    """(states,) probabilities."""


def fit(
    graphs: Sequence[YearGraph],
    factors: NDArray[np.float64],
    unknown: Sequence[NDArray[np.bool_]],
    options: LatentOptions,
    seed: int,
) -> Autoencoder:
    """`factors` is (years, 6). A pair in a year's mask `unknown` counts as neither tied nor untied."""
    targets = [_targets(graph, hidden).to(device()) for graph, hidden in zip(graphs, unknown, strict=True)]
    ccodes = np.unique(np.concatenate([graph.ccodes for graph in graphs])).tolist()

    def loss(years: Batch) -> Tensor:
        drawn = argva.encode(years)
        adversary.zero_grad()
        argva.discriminator_loss(drawn).backward()
        adversary.step()
        rebuilt = drawn.new_zeros(())
        for number, embedding in zip(years.number.tolist(), drawn.split(years.ptr.diff().tolist()), strict=True):
            sign, weight = targets[number]
            rebuilt += (weight * softplus(-sign * network.ties(embedding))).sum() / years.num_graphs
        labelled = ~years.in_dispute.isnan()
        logits = network.disputes(drawn).squeeze(1)
        errors = {
            "divergence": argva.kl_loss(),
            "adversary": argva.reg_loss(drawn),
            "disputes": binary_cross_entropy_with_logits(logits, years.in_dispute.nan_to_num(), labelled.float()),
        }
        return rebuilt + sum(WEIGHTS[name] * error for name, error in errors.items())

    with seeded(seed):
        network = Autoencoder(Scales.of(graphs), ccodes, options.dimensions).to(device())
        argva = network.argva
        adversary = torch.optim.Adam(argva.discriminator.parameters(), lr=RATE / 4, fused=True)
        data = [network.data(graph, factors[at], number=torch.tensor([at])) for at, graph in enumerate(graphs)]
        generator = [each for name, each in network.named_parameters() if "discriminator" not in name]
        train(network, data, loss, options.steps, RATE, generator)
    return network


@torch.no_grad()
def encode(network: Autoencoder, graph: YearGraph, factors: NDArray[np.float64]) -> Encoded:
    embedding = network.argva.encode(collate([network.data(graph, factors)]))
    parts = embedding, network.ties(embedding), network.disputes(embedding).squeeze(1).sigmoid()
    return Encoded(*(part.cpu().numpy() for part in parts))


def _targets(graph: YearGraph, unknown: NDArray[np.bool_]) -> Tensor:
    """(2, states, states): 1 for a tie and −1 for none, and weights under which both kinds count the same in all."""
    known = ~(unknown | np.eye(len(graph), dtype=bool))
    tied, untied = known & graph.adjacency, known & ~graph.adjacency
    weight = tied / max(tied.sum(), 1) + untied / max(untied.sum(), 1)
    return torch.tensor(np.stack([np.where(tied, 1, -1), weight]), dtype=torch.float32)
