"""What a cluster's worker does with a piece. It needs Westphalia, and neither the graph nor Prefect's server."""

import pickle
import threading
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import cloudpickle

from westphalia.errors import WestphaliaError
from westphalia.methods.threads import one_blas_thread

_TURNS = threading.Lock()
"""Torch's seed is one per process, so two pieces at once would not give the local result."""
_unpacked = lru_cache(maxsize=1)(pickle.loads)


def do_piece(packed: bytes, piece: bytes, wanted: str) -> bytes:
    """`packed` is the work and what its pieces share."""
    if (installed := version("westphalia")) != wanted:
        raise WestphaliaError(
            f"A worker has Westphalia {installed}, and this machine {wanted}. Install the same on both."
        )
    with _TURNS, one_blas_thread():
        work: Callable[[Any, Any], Any]
        work, shared = _unpacked(packed)
        return cloudpickle.dumps(work(shared, pickle.loads(piece)))
