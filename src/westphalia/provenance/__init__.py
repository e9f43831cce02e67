"""What a panel or a fit was made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from westphalia.schema.elements import Row
from westphalia.states.years import Years


@dataclass(frozen=True)
class UserEdit:
    """A node or relationship that is not as its source gave it. It holds none of the source's values but the key."""

    element: str
    where: str
    change: Literal["changed", "deleted", "added"]
    values: Row
    """The user's, by property or, for a series, by year. None is a value that the user removed."""
    follows: bool
    """The user changed another row, and this follows from that."""
    years: Years | None
    """Those that it speaks of, before or after the edit. None if that cannot be told."""


@dataclass(frozen=True)
class Provenance:
    sources: Mapping[str, Row]
    """The `Source` nodes behind the inputs, the user's tables among them."""
    runs: Mapping[str, Row]
    """The `Run` nodes of the results among the inputs."""
    inputs: Mapping[str, pa.Table]
    """By label or relationship type, as read."""
    unedited: Mapping[str, pa.Table]
    """The same, as the sources gave them."""
    edits: Sequence[UserEdit]
