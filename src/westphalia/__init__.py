"""Conflict between states as a temporal graph: `westphalia.connect()` is the way in."""

import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from westphalia.api import Connection, Snapshot, WestphaliaError, connect

__all__ = ["Connection", "Snapshot", "WestphaliaError", "connect"]

if sys.platform == "darwin":
    # Both are read when the libraries load, so they are set before any does. The user's own values win.
    # Torch, LightGBM and scikit-learn each bring an OpenMP runtime, whose worker threads crash beside one another.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # PyTensor passes a linker flag that Xcode 27 refuses. The samplers run on NumPy and Numba, and need no C.
    os.environ["PYTENSOR_FLAGS"] = f"cxx=,{os.environ.get('PYTENSOR_FLAGS', '')}"


def __getattr__(name: str) -> Any:
    # The API brings in pandas and the driver, which `westphalia --help` should not wait for.
    if name in __all__:
        from westphalia import api

        return getattr(api, name)
    raise AttributeError(f"module 'westphalia' has no attribute {name!r}")
