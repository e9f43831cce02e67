"""The predictor's loss on the labels when only a coalition of units is kept, and Shapley values of that loss.

A unit outside the coalition loses its ties, and is predicted at the base rate. A set's Shapley value is the loss that
it saves (equation 5.2 without it, less the same with it), with the set as one player and every other unit as another.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag, pad
from torch_geometric.data import Data

from westphalia.methods.graph_networks.attention import HEADS
from westphalia.methods.graph_networks.predictor import Predictor
from westphalia.methods.torch_runs import device

Sets = NDArray[np.bool_]
"""(sets, units)"""
BATCH = 64
"""Coalitions. More would leave the processor's cache."""


class Game(Protocol):
    def losses(self, coalitions: Sets) -> NDArray[np.float64]: ...


class _SumOverTies:
    """For each unit and channel, the weighted sum of the values of the units that it attends to.

    That is a product with a sparse matrix, which `embedding_bag` does several times as fast as sparse tensors do.
    """

    def __init__(self, edge_index: Tensor, weights: Tensor, units: int) -> None:
        """`weights` is (edges, channels)."""
        self._channels, (starts, ends) = weights.shape[1], edge_index
        bags = ends[:, None] * self._channels + torch.arange(self._channels, device=ends.device)
        bags, order = bags.flatten().sort(stable=True)
        self._offsets = torch.searchsorted(bags, torch.arange(units * self._channels, device=ends.device))
        self._starts, self._weights = starts[order // self._channels], weights.flatten()[order]

    def __call__(self, values: Tensor) -> Tensor:
        """(units, channels, columns) from (units, columns)."""
        sums = embedding_bag(self._starts, values, self._offsets, mode="sum", per_sample_weights=self._weights)
        return sums.view(len(values), self._channels, -1)


class LabelGame:
    """Evaluates many coalitions at once, with no graph built for any of them.

    Removing units only renormalises the first layer's attention among those that stay. Each tie's message is therefore
    computed once, and both layers are sums over the ties that a coalition keeps.
    """

    @torch.no_grad()
    def __init__(self, network: Predictor, graph: Data) -> None:
        data, units, layer = network.scalers.scaled(graph).to(device()), graph.num_nodes, network.attend
        embedded, index = network.embed(data.x), data.edge_index
        weights = layer(embedded, index, data.edge_attr)[1]
        self.attention: NDArray[np.float32] = weights.mean(dim=1)[: graph.num_edges].cpu().numpy()
        self._network = network
        self._labelled = data.label.isfinite().nonzero()[:, 0]
        self._labels = data.label[self._labelled].long()
        self._without_ties = (embedded + layer.units.bias)[:, :, None]
        messages = weights[:, :, None] * layer.messages(embedded, index, data.edge_attr)
        self._messages = _SumOverTies(index, messages.flatten(1), units)
        self._attention = _SumOverTies(index, weights, units)
        self._ties = _SumOverTies(index, torch.ones_like(weights[:, :1]), units)

    def losses(self, coalitions: Sets) -> NDArray[np.float64]:
        """(coalitions,): the log loss, summed over all units that have a label."""
        of_labels = (logits.log_softmax(dim=1)[self._labelled, self._labels] for logits in self._in_batches(coalitions))
        return -torch.cat([batch.sum(dim=0, dtype=torch.float64) for batch in of_labels]).cpu().numpy()

    def probabilities(self, coalitions: Sets) -> NDArray[np.float32]:
        """(coalitions, units, classes)"""
        return torch.cat(list(self._in_batches(coalitions)), dim=2).softmax(dim=1).permute(2, 0, 1).cpu().numpy()

    def _in_batches(self, coalitions: Sets) -> Iterator[Tensor]:
        """(units, classes, coalitions) logits. The first class's is 0."""
        for batch in torch.tensor(coalitions, device=device()).split(BATCH):
            yield pad(self._logits(batch.T.contiguous().float()), (0, 0, 1, 0))

    @torch.no_grad()
    def _logits(self, kept: Tensor) -> Tensor:
        """(units, classes − 1, coalitions) from (units, coalitions). Coalitions come last, so loops run along them."""
        network, (units, coalitions) = self._network, kept.shape
        messages = self._messages(kept).view(units, HEADS, -1, coalitions)
        attention = self._attention(kept).clamp_(min=1e-30)[:, :, None]
        near = self._without_ties.expand(-1, -1, coalitions).clone()
        for head in range(HEADS):
            near.addcdiv_(messages[:, head], attention[:, head])
        near = near.relu_().mul_(kept[:, None])
        mean = self._ties(near.flatten(1)).view_as(near).div_(self._ties(kept).clamp_(min=1))
        of_mean, of_self = network.average.lin_l, network.average.lin_r
        far = torch.baddbmm(of_mean.bias[:, None], of_mean.weight.expand(units, -1, -1), mean)
        far = far.baddbmm_(of_self.weight.expand(units, -1, -1), near).relu_()
        logits = torch.baddbmm(network.labels.bias[:, None], network.labels.weight.expand(units, -1, -1), far)
        return torch.where(kept[:, None] > 0, logits, network.base_logit.view(-1, 1))


@dataclass(frozen=True)
class Shapley:
    """Every set is valued against the same sampled coalitions, so that their noise cancels in a comparison."""

    game: Game
    coalitions: Sets
    _losses: dict[bytes, float] = field(default_factory=dict, init=False, repr=False)
    """By coalition. One more unit changes a coalition either with the set or without it, so half of them recur."""

    @classmethod
    def sampled(cls, game: Game, units: int, coalitions: int, rng: np.random.Generator) -> "Shapley":
        """In a random order of the players, those before a set at place u are each there with probability u."""
        places = (np.arange(coalitions) + rng.random(coalitions)) / coalitions
        return cls(game, rng.random((coalitions, units)) < places[:, None])

    def __call__(self, sets: Sets) -> NDArray[np.float64]:
        """(sets,): their values."""
        both = np.stack([self.coalitions & ~sets[:, None], self.coalitions | sets[:, None]])
        coalitions = both.reshape(-1, sets.shape[1])
        keys = [bits.tobytes() for bits in np.packbits(coalitions, axis=1)]
        if new := {key: place for place, key in enumerate(keys) if key not in self._losses}:
            self._losses.update(zip(new, self.game.losses(coalitions[list(new.values())]), strict=True))
        without_set, with_set = np.array([self._losses[key] for key in keys]).reshape(both.shape[:3])
        return (without_set - with_set).mean(axis=1)
