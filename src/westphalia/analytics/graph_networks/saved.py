"""What is saved of a network that was fitted on states, and the graphs to use it on."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import pandas as pd
from torch import Tensor, nn

from westphalia.analytics.graph_networks import IN_DISPUTE, NetworkOptions, state_network
from westphalia.methods.graph_networks.graphs import Inputs
from westphalia.methods.graph_networks.labels import Label
from westphalia.methods.graph_networks.tensors import Scalers
from westphalia.methods.model_files import pack, unpack
from westphalia.methods.scaling import Scaler
from westphalia.methods.torch_runs import device
from westphalia.states.history import History
from westphalia.states.years import Years

if TYPE_CHECKING:
    from torch_geometric.data import Data

OptionsT = TypeVar("OptionsT", bound=NetworkOptions)
ModelT = TypeVar("ModelT", bound=nn.Module)
DISPUTES = Label(IN_DISPUTE, classes=(0, 1))
STORED_LAYERS = {"units": "states", "labels": "disputes"}
"""What the file's format calls these layers."""


@dataclass(frozen=True)
class Saved(Generic[OptionsT]):
    options: OptionsT
    seed: int
    years: list[int]
    """Those that it was trained on."""
    scalers: Scalers
    weights: Mapping[str, Tensor]
    more: Mapping[str, Any]

    @classmethod
    def of(cls, model: Any, options: OptionsT, seed: int, years: list[int], more: Mapping[str, Any] = {}) -> Self:
        weights = {_stored(name): values for name, values in model.state_dict().items()}
        return cls(options, seed, years, model.scalers, weights, more)

    @classmethod
    def from_bytes(cls, content: bytes, analysis: str, options: type[OptionsT]) -> Self:
        held = unpack(content, analysis)
        scalers = Scalers(**{name: Scaler(**scaler) for name, scaler in held["scales"].items()})
        return cls(options(**held["options"]), held["seed"], held["years"], scalers, held["weights"], held["more"])

    def to_bytes(self, analysis: str) -> bytes:
        held = {"options": self.options.model_dump(), "seed": self.seed, "years": self.years}
        return pack(analysis, held | {"scales": asdict(self.scalers), "weights": self.weights, "more": self.more})

    def restore(self, model: ModelT) -> ModelT:
        model.load_state_dict({name: self.weights[_stored(name)] for name in model.state_dict()})
        return model.to(device()).eval()

    def graphs(self, history: History, years: Years) -> tuple[Inputs, list["Data"]]:
        network = state_network(history, years)
        inputs = Inputs.named(network, **self.options.inputs, label=DISPUTES)
        return inputs, inputs.graphs(network.positions)

    def marked(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(in_training=rows["year"].isin(self.years).astype(int))


def _stored(name: str) -> str:
    return ".".join(STORED_LAYERS.get(part, part) for part in name.split("."))
