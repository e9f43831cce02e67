"""Where PyTorch runs, and how a run is made to repeat."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from westphalia.errors import WestphaliaError


def device() -> torch.device:
    """The processor, unless `WESTPHALIA_GPU=1`: on graphs of a few hundred units a GPU is slower."""
    if os.environ.get("WESTPHALIA_GPU") != "1":
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise WestphaliaError("WESTPHALIA_GPU is set, but PyTorch finds no CUDA device.")
    return torch.device("cuda")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """On one thread, which is as quick on graphs this small and gives the same sums on any number of cores.

    The caller's threads and random state are put back afterwards.
    """
    threads, on_gpu = torch.get_num_threads(), device().type == "cuda"
    torch.set_num_threads(1)
    try:
        with (
            torch.random.fork_rng(devices=range(torch.cuda.device_count() if on_gpu else 0)),
            _as_on_the_processor() if on_gpu else nullcontext(),
        ):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def _as_on_the_processor() -> Iterator[None]:
    """Left to itself, a GPU draws other numbers from the same seed, and adds in another order in every run."""
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    torch.use_deterministic_algorithms(True)
    try:
        with _DrawsOnTheProcessor():
            yield
    finally:
        torch.use_deterministic_algorithms(was_deterministic)


class _DrawsOnTheProcessor(TorchFunctionMode):
    """It also reaches the draws inside PyTorch Geometric's autoencoder."""

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if function in (torch.rand_like, torch.randn_like):
            return function(*args, **kwargs | {"device": "cpu"}).to(args[0].device)
        if function in (torch.rand, torch.randn):
            return function(*args, **kwargs | {"device": "cpu"}).to(kwargs.get("device", "cpu"))
        return function(*args, **kwargs)
