"""A fitted model as a file. It holds numbers and text only, so opening one runs no code."""

import io
import pickle
from collections.abc import Mapping
from typing import Any

import torch

from westphalia.errors import WestphaliaError

FORMAT = 1


def pack(analysis: str, held: Mapping[str, Any]) -> bytes:
    packed = io.BytesIO()
    torch.save({**held, "analysis": analysis, "format": FORMAT}, packed)
    return packed.getvalue()


def unpack(content: bytes, analysis: str) -> dict[str, Any]:
    try:
        held = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, IndexError, KeyError, ValueError):
        held = None
    if not isinstance(held, dict) or held.get("analysis") != analysis:
        raise WestphaliaError(f"The file is no model of `{analysis}`.")
    if (written := held.pop("format")) != FORMAT:
        raise WestphaliaError(f"The model has format {written}, and this Westphalia reads {FORMAT}. Upgrade it.")
    return held
