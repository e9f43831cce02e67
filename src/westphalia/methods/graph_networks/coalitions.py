"""The predictor's loss on the labels when only a coalition of units is kept, and Shapley values of that loss.

A unit outside the coalition loses its ties, and is predicted at the base rate. A set's Shapley value is the loss that
it saves (equation 5.2 without it, less the same with it), with the set as one player and every other unit as another.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy, pad
from torch_geometric.data import Data

from westphalia.methods.graph_networks.attention import HEADS
from westphalia.methods.graph_networks.predictor import Predictor
from westphalia.methods.torch_runs import device

Sets = NDArray[np.bool_]
"""(sets, units)"""
BATCH = 96
"""Coalitions. More would leave the processor's cache."""


class Game(Protocol):
    def losses(self, coalitions: Sets) -> NDArray[np.float64]: ...


class LabelGame:
    """Evaluates many coalitions at once, with no graph built for any of them.

    Removing units only renormalises the first layer's attention among those that stay. Both layers are then products
    of one fixed sparse matrix with a (units, coalitions) array.
    """

    @torch.no_grad()
    def __init__(self, network: Predictor, graph: Data) -> None:
        data, units = network.scalers.scaled(graph).to(device()), graph.num_nodes

        def sparse(values: Tensor) -> Tensor:
            index = data.edge_index.flip(0)
            return torch.sparse_coo_tensor(index, values, (units, units), check_invariants=False).coalesce()

        self._network = network
        self._labels = data.label.nan_to_num(-1).long()
        self._embedded = network.embed(data.x)
        self._messages = network.attend.units.lin_l(self._embedded).view(units, HEADS, -1).unbind(1)
        weights = network.attend(self._embedded, data.edge_index, data.edge_attr)[1]
        self.attention: NDArray[np.float32] = weights.mean(dim=1)[: graph.num_edges].cpu().numpy()
        self._attention = [sparse(head) for head in weights.T]
        self._tie_inputs = [torch.cat([sparse(head * column) for column in data.edge_attr.T]) for head in weights.T]
        self._ties = sparse(torch.ones_like(weights[:, 0]))

    def losses(self, coalitions: Sets) -> NDArray[np.float64]:
        """(coalitions,): the log loss, summed over all units that have a label."""
        labels = self._labels[:, None].expand(-1, len(coalitions))
        losses = cross_entropy(self._all_logits(coalitions), labels, ignore_index=-1, reduction="none")
        return losses.sum(dim=0, dtype=torch.float64).cpu().numpy()

    def probabilities(self, coalitions: Sets) -> NDArray[np.float32]:
        """(coalitions, units, classes)"""
        return self._all_logits(coalitions).softmax(dim=1).permute(2, 0, 1).cpu().numpy()

    @torch.no_grad()
    def _all_logits(self, coalitions: Sets) -> Tensor:
        """(units, classes, coalitions). The first class's logit is 0."""
        kept = torch.tensor(coalitions, dtype=torch.float32, device=self._embedded.device)
        return pad(torch.cat([self._logits(batch.T.contiguous()) for batch in kept.split(BATCH)], dim=2), (0, 0, 1, 0))

    def _logits(self, kept: Tensor) -> Tensor:
        """(units, classes − 1, coalitions) from (units, coalitions). Coalitions come last, so loops run along them."""
        network, units = self._network, len(kept)

        def gathered(matrix: Tensor, values: Tensor) -> Tensor:
            return (matrix @ (values * kept[:, None]).flatten(1)).view(units, -1, kept.shape[1])

        totals = [(head @ kept).clamp_(min=1e-30)[:, None] for head in self._attention]
        heads = zip(self._attention, self._messages, totals, strict=True)
        near = torch.cat([gathered(head, messages[:, :, None]).div_(total) for head, messages, total in heads], dim=1)
        heads_inputs = zip(self._tie_inputs, totals, strict=True)
        ties = [(inputs @ kept).view(-1, *kept.shape).transpose(0, 1) / total for inputs, total in heads_inputs]
        near = near.add_((self._embedded + network.attend.units.bias)[:, :, None])
        near = near.baddbmm_(network.attend.ties.weight.expand(units, -1, -1), torch.cat(ties, dim=1)).relu_()
        mean = gathered(self._ties, near).div_((self._ties @ kept).clamp_(min=1)[:, None])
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

    @classmethod
    def sampled(cls, game: Game, units: int, coalitions: int, rng: np.random.Generator) -> "Shapley":
        """In a random order of the players, those before a set at place u are each there with probability u."""
        places = (np.arange(coalitions) + rng.random(coalitions)) / coalitions
        return cls(game, rng.random((coalitions, units)) < places[:, None])

    def __call__(self, sets: Sets) -> NDArray[np.float64]:
        both = np.stack([self.coalitions & ~sets[:, None], self.coalitions | sets[:, None]])
        # Often a set changes nothing in a coalition, which then needs evaluating only once for all sets.
        changed = (both != self.coalitions).any(axis=-1)
        evaluated = self.game.losses(np.concatenate([self.coalitions, both[changed]]))
        losses = np.broadcast_to(evaluated[: len(self.coalitions)], changed.shape).copy()
        losses[changed] = evaluated[len(self.coalitions) :]
        return (losses[0] - losses[1]).mean(axis=1)
