"""Independent pieces of NumPy work, side by side."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")
MOST = 4


def one_blas_thread() -> threadpool_limits:
    """BLAS's own threads gain nothing on small products, and take many times longer when the cores are busy."""
    return threadpool_limits(1, "blas")


def in_parallel(work: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    """Like `map`. The results are in order, and do not depend on the number of cores."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST)) as pool:
        return list(pool.map(work, *arguments))
