"""Conflict between states as a temporal graph: `westphalia.connect()` is the way in.

For any other network, `TemporalNetwork.from_frames` and `westphalia.methods` need no database.
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from westphalia import methods
    from westphalia.api import Connection, connect
    from westphalia.errors import WestphaliaError
    from westphalia.network.snapshot import Snapshot
    from westphalia.network.temporal import TemporalNetwork
    from westphalia.network.variable import Variable

__all__ = ["Connection", "Snapshot", "TemporalNetwork", "Variable", "WestphaliaError", "connect", "methods"]
_MODULES = {
    "Connection": "api",
    "connect": "api",
    "Snapshot": "network.snapshot",
    "TemporalNetwork": "network.temporal",
    "Variable": "network.variable",
    "WestphaliaError": "errors",
}

if sys.platform == "darwin":
    # Both are read when the libraries load, so they are set before any does. The user's own values win.
    # Torch, LightGBM and scikit-learn each bring an OpenMP runtime, whose worker threads crash beside one another.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # PyTensor passes a linker flag that Xcode 27 refuses. The samplers run on NumPy and Numba, and need no C.
    os.environ["PYTENSOR_FLAGS"] = f"cxx=,{os.environ.get('PYTENSOR_FLAGS', '')}"


def __getattr__(name: str) -> Any:
    # These bring in pandas and the driver, which `westphalia --help` should not wait for.
    if name == "methods":
        return import_module(f"{__name__}.methods")
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'westphalia' has no attribute {name!r}")
