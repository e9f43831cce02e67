"""What the three networks share: the device, the seed and the loop over batches of years."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data

BATCH_YEARS = 4


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """On one thread, which is as quick on graphs this small and gives the same sums on any number of cores.

    The caller's threads and random state are put back afterwards.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def collate(years: Sequence[Data]) -> Batch:
    return Batch.from_data_list(list(years)).to(device())


def train(
    network: nn.Module,
    years: Sequence[Data],
    loss: Callable[[Batch], Tensor],
    steps: int,
    rate: float,
    parameters: Sequence[Tensor] = (),
) -> None:
    """Adam, with a rate that falls to nothing. Nothing is stopped early, so no held-out row steers the fit."""
    optimizer = torch.optim.Adam(parameters or network.parameters(), lr=rate, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    batches = chain.from_iterable(
        torch.randperm(len(years)).tensor_split(-(-len(years) // BATCH_YEARS)) for _ in count()
    )
    network.train()
    for chosen in islice(batches, steps):
        error = loss(collate([years[at] for at in chosen]))
        optimizer.zero_grad()
        error.backward()
        optimizer.step()
        schedule.step()
    network.eval()
