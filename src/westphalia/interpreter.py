"""Settings of Python's interpreter whose defaults cost us time."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def tune_this_process() -> None:
    """For a process of our own, never a user's."""
    # The search for reference cycles is a fifth of the imports' time, and most of the exit's.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@contextmanager
def rare_cycle_collection() -> Iterator[None]:
    """Rows in bulk are millions of lists and no cycles, and Python would search them again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
