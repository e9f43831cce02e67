"""The paper's deep network (section 4.2), with a first layer that needs no window.

A window is a few steps, so its product with the weights is a sum over its changes of the weights' cumulative sums.
Those sums are what is learnt. They are the same layer in other coordinates: `dense` gives the weights on centred,
rescaled windows. The paper trains by scaled conjugate gradients for 1,000 epochs, and we by Adam for a few.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag

from westphalia.analytics.link.geometry import Floats, window_scale
from westphalia.states.days import Signs

UNITS = (292, 239, 150, 53, 19, 3)
BATCH, FEWEST_BATCHES = 4096, 8
"""An epoch of a short series repeats its patterns to fill that many batches."""
RATE, CHANGE_RATE = 0.003, 0.0003
Indices = NDArray[np.int64]
Steps = tuple[Tensor, Tensor, Tensor, Tensor]


@dataclass(frozen=True)
class Patterns:
    """Pattern n is the window of days n to n + lag − 1."""

    signs: Signs
    lag: int

    def __len__(self) -> int:
        return len(self.signs) - self.lag

    @property
    def targets(self) -> Signs:
        return self.signs[self.lag :]

    @property
    def yesterdays(self) -> Signs:
        return self.signs[self.lag - 1 : -1]

    @cached_property
    def _changes(self) -> Indices:
        """The days whose sign differs from the day before's."""
        return np.flatnonzero(np.diff(self.signs)) + 1

    @cached_property
    def originals(self) -> Indices:
        """For each pattern, the first that is equal to it by having the same target and one sign throughout."""
        numbers = np.arange(len(self))
        first, last = self._within(numbers)
        kinds = np.where(first == last, -5 - 3 * self.yesterdays - self.targets, numbers)
        _, firsts, places = np.unique(kinds, return_index=True, return_inverse=True)
        return firsts[places]

    def steps(self, numbers: Indices) -> Steps:
        """Each window's last sign; then its changes' places, their sizes, and where each window's begin."""
        first, last = self._within(numbers)
        counts = last - first
        offsets = counts.cumsum() - counts
        days = self._changes[np.repeat(first - offsets, counts) + np.arange(counts.sum())]
        sizes = (self.signs[days - 1] - self.signs[days]).astype(np.float32)
        parts = self.yesterdays[numbers].astype(np.float32), days - np.repeat(numbers, counts), sizes, offsets
        final, places, sized, starts = map(torch.from_numpy, parts)
        return final, places, sized, starts

    def _within(self, numbers: Indices) -> tuple[Indices, Indices]:
        return np.searchsorted(self._changes, numbers, "right"), np.searchsorted(self._changes, numbers + self.lag)


class FirstLayer(nn.Module):
    """With C[k] the sum of the first k weights, Σ wⱼ xⱼ is C[lag] times the last sign, less C[k] times each change."""

    def __init__(self, mean: Floats, spread: Floats, units: int) -> None:
        super().__init__()
        self.mean, self.spread = torch.tensor(mean, dtype=torch.float32), torch.tensor(spread, dtype=torch.float32)
        self.partial_sums = nn.Parameter(torch.zeros(len(mean), units))
        self.total = nn.Linear(1, units)

    def forward(self, steps: Steps) -> Tensor:
        final, places, sizes, starts = steps
        changes = embedding_bag(places, self.partial_sums, starts, mode="sum", per_sample_weights=sizes)
        return torch.addmm(changes + self.total.bias, final[:, None], self.total.weight.T)

    @torch.no_grad()
    def dense(self) -> nn.Linear:
        """The same layer, on (window − mean) / spread."""
        sums = torch.cat([torch.zeros_like(self.partial_sums[:1]), self.partial_sums[1:], self.total.weight.T])
        weights, layer = sums.diff(dim=0), nn.Linear(*self.partial_sums.shape)
        layer.weight.copy_(weights.T * self.spread)
        layer.bias.copy_(self.total.bias + self.mean @ weights)
        return layer


def build(signs: Signs, lag: int) -> nn.Sequential:
    """For windows scaled as these signs' are."""
    later = (layer for sizes in pairwise(UNITS) for layer in (nn.ReLU(inplace=True), nn.Linear(*sizes)))
    return nn.Sequential(FirstLayer(*window_scale(signs, lag), UNITS[0]), *later)


def optimizer_for(network: nn.Sequential) -> torch.optim.Adam:
    """The many weights of a window's past learn slowly, as each is met by only a few dozen patterns."""
    past, *rest = network.parameters()
    groups: list[dict[str, Any]] = [{"params": [past], "lr": CHANGE_RATE}, {"params": rest}]
    return torch.optim.Adam(groups, lr=RATE, fused=True)


def train_epoch(
    logits: Callable[[Indices], Tensor], optimizer: torch.optim.Optimizer, targets: Signs, order: Indices
) -> None:
    """A pattern that comes several times in a batch is computed once, and weighted."""
    for batch in np.array_split(order, -(-len(order) // BATCH)):
        numbers, repeats = np.unique(batch, return_counts=True)
        errors = cross_entropy(logits(numbers), torch.tensor(targets[numbers] + 1, dtype=torch.int64), reduction="none")
        optimizer.zero_grad()
        (errors @ torch.tensor(repeats / len(batch), dtype=torch.float32)).backward()
        optimizer.step()


def train(patterns: Patterns, numbers: Indices, epochs: int, balanced: bool, rng: np.random.Generator) -> nn.Sequential:
    """With `balanced`, an epoch draws each class equally often (section 5.1)."""
    _, classes, sizes = np.unique(patterns.targets[numbers], return_inverse=True, return_counts=True)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(rng.integers(2**31))
        network = build(patterns.signs[: numbers.max() + patterns.lag + 1], patterns.lag)
    optimizer, length = optimizer_for(network), max(len(numbers), FEWEST_BATCHES * BATCH)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs)
    for _ in range(epochs):
        even = 1 / sizes[classes] / len(sizes)
        order = rng.choice(numbers, length, p=even) if balanced else np.resize(rng.permutation(numbers), length)
        train_epoch(
            lambda batch: network(patterns.steps(batch)), optimizer, patterns.targets, patterns.originals[order]
        )
        schedule.step()
    return network


@torch.no_grad()
def predict(network: nn.Sequential, patterns: Patterns, numbers: Indices) -> Signs:
    distinct, places = np.unique(patterns.originals[numbers], return_inverse=True)
    batches = np.array_split(distinct, -(-len(distinct) // BATCH))
    return np.concatenate(
        [network(patterns.steps(batch)).argmax(dim=1).numpy() - 1 for batch in batches], dtype=np.int8
    )[places]
