"""The methods. Each is a function of a `TemporalNetwork`, and knows nothing of states or of the graph.

Each gives a result with DataFrames, a `summary`, `figures` and `save(folder)`. A method is imported when it is first
used, since some bring in PyTorch or PyMC.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from westphalia.methods.autoregression.sar import sar
    from westphalia.methods.balance.signed import signed
    from westphalia.methods.ergm.tergm import tergm
    from westphalia.methods.estimates.table import side_by_side
    from westphalia.methods.forecasting.backtest import backtest
    from westphalia.methods.forecasting.forecast import forecast
    from westphalia.methods.graph_networks.classes import classes
    from westphalia.methods.graph_networks.latent import latent
    from westphalia.methods.graph_networks.subgraphs import subgraphs
    from westphalia.methods.homology.topology import topology
    from westphalia.methods.latent_factors.ame import ame
    from westphalia.methods.regression.regress import regress
    from westphalia.methods.similarity.embeddings import embeddings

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
__all__ = [
    "ame",
    "backtest",
    "classes",
    "embeddings",
    "forecast",
    "latent",
    "regress",
    "sar",
    "side_by_side",
    "signed",
    "subgraphs",
    "tergm",
    "topology",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
