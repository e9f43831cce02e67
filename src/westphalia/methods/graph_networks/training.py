"""What the three networks share: the loop over batches of periods."""

from collections.abc import Callable, Sequence
from itertools import chain, count, islice

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data

from westphalia.methods.torch_runs import device

BATCH_PERIODS = 4


def collate(periods: Sequence[Data]) -> Batch:
    return Batch.from_data_list(list(periods)).to(device())


def train(
    network: nn.Module,
    periods: Sequence[Data],
    loss: Callable[[Batch], Tensor],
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
