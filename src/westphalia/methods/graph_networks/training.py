"""What the three networks share: the loop over batches of periods."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain, count, islice

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from westphalia.methods.torch_runs import device

BATCH_PERIODS = 4


def collate(periods: Sequence[Data]) -> Data:
    """One graph of them all, with each unit's period in `batch`, and the periods' numbers of units in `sizes`.

    PyG's `Batch` also prepares to take them apart again, which cost a seventh of every training step.
    """
    tensors, sizes = [period.to_dict() for period in periods], [len(period.x) for period in periods]
    edges = [period.pop("edge_index") + first for period, first in zip(tensors, accumulate([0, *sizes]), strict=False)]
    joined = {name: torch.cat([period[name] for period in tensors]) for name in tensors[0]}
    joined |= {"edge_index": torch.cat(edges, dim=1), "batch": torch.repeat_interleave(torch.tensor(sizes))}
    place = device()
    return Data(**{name: values.to(place) for name, values in joined.items()}, sizes=sizes)


def train(
    network: nn.Module,
    periods: Sequence[Data],
    loss: Callable[[Data], Tensor],
    steps: int,
    rate: float,
    parameters: Sequence[Tensor] = (),
) -> None:
    """Adam, with a rate that falls to nothing. Nothing is stopped early, so no held-out row steers the fit."""
    optimizer = torch.optim.Adam(parameters or network.parameters(), lr=rate, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    batches = chain.from_iterable(
        torch.randperm(len(periods)).tensor_split(-(-len(periods) // BATCH_PERIODS)) for _ in count()
    )
    network.train()
    for chosen in islice(batches, steps):
        error = loss(collate([periods[at] for at in chosen]))
        optimizer.zero_grad()
        error.backward()
        optimizer.step()
        schedule.step()
    network.eval()
