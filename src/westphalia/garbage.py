"""Python's search for reference cycles, which finds few in imports and in rows, and looks again and again."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def spare_this_process() -> None:
    """For a process of our own, never a user's. The search is a fifth of its imports' time, and most of its exit's."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@contextmanager
def rare_cycle_collection() -> Iterator[None]:
    """While rows move in bulk, which are millions of lists."""
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
