"""A fitted network as a file. It holds numbers and text only, so opening one runs no code."""

import io
import pickle
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Generic, Self, TypeVar

import pandas as pd
import torch
from torch import Tensor, nn

from westphalia.analytics.gnn import NetworkOptions
from westphalia.analytics.gnn.tensors import Scale, Scales
from westphalia.analytics.gnn.training import device
from westphalia.core.errors import WestphaliaError

FORMAT = 1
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
        packed = io.BytesIO()
        plain = {"options": self.options.model_dump(), "scales": asdict(self.scales), "weights": dict(self.weights)}
        torch.save(vars(self) | plain | {"format": FORMAT}, packed)
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, analysis: str, options: type[OptionsT]) -> Self:
        try:
            held = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, IndexError, KeyError, ValueError):
            held = None
        if not isinstance(held, dict) or held.get("analysis") != analysis:
            raise WestphaliaError(f"The file is no model of `{analysis}`.")
        if (written := held.pop("format")) != FORMAT:
            raise WestphaliaError(f"The model has format {written}, and this Westphalia reads {FORMAT}. Upgrade it.")
        scales = Scales(**{name: Scale(**scale) for name, scale in held["scales"].items()})
        held.update(options=options(**held["options"]), scales=scales)
        return cls(**held)
