"""Python's search for reference cycles, while rows move in bulk."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def rare_cycle_collection() -> Iterator[None]:
    """Rows are millions of lists and no cycles, and Python would search them for cycles again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
