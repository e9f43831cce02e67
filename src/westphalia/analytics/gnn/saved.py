"""What is saved of a fitted network."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Generic, Self, TypeVar

import pandas as pd
from torch import Tensor, nn

from westphalia.analytics.gnn import NetworkOptions
from westphalia.analytics.gnn.tensors import Scale, Scales
from westphalia.methods.model_files import pack, unpack
from westphalia.methods.torch_runs import device

OptionsT = TypeVar("OptionsT", bound=NetworkOptions)
NetworkT = TypeVar("NetworkT", bound=nn.Module)


@dataclass(frozen=True)
class Saved(Generic[OptionsT]):
    analysis: str
    options: OptionsT
    seed: int
    years: list[int]
    """Those that it was trained on."""
    scales: Scales
    weights: Mapping[str, Tensor]
    more: Mapping[str, Any] = field(default_factory=dict)

    def restore(self, network: NetworkT) -> NetworkT:
        network.load_state_dict(self.weights)
        return network.to(device()).eval()

    def marked(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(in_training=rows["year"].isin(self.years).astype(int))

    def to_bytes(self) -> bytes:
        plain = {"options": self.options.model_dump(), "scales": asdict(self.scales), "weights": dict(self.weights)}
        return pack(self.analysis, vars(self) | plain)

    @classmethod
    def from_bytes(cls, content: bytes, analysis: str, options: type[OptionsT]) -> Self:
        held = unpack(content, analysis)
        scales = Scales(**{name: Scale(**scale) for name, scale in held["scales"].items()})
        held.update(options=options(**held["options"]), scales=scales)
        return cls(**held)
