"""The methods. Each is a function of a `TemporalNetwork`, and knows nothing of states or of the graph.

Each gives a result with DataFrames, a `summary`, `figures` and `save(folder)`. A method is imported when it is first
used, since some bring in PyTorch or PyMC.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "topology": "homology.topology",
    "classes": "graph_networks.classes",
    "latent": "graph_networks.latent",
    "subgraphs": "graph_networks.subgraphs",
    "sar": "autoregression.sar",
    "signed": "balance.signed",
    "embeddings": "similarity.embeddings",
    "backtest": "forecasting.backtest",
    "forecast": "forecasting.forecast",
    "regress": "regression.regress",
    "ame": "latent_factors.ame",
    "tergm": "ergm.tergm",
    "side_by_side": "estimates.table",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
