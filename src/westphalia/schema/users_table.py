"""A label or relationship type that a user made, on its way from the graph to a file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from westphalia.schema.elements import Property


@dataclass(frozen=True)
class UsersTable:
    name: str
    """The label or type, which may be any text."""
    meaning: str
    """What one row is."""
    columns: Sequence[Property]
    """The first is the key."""
    parts: Iterator[pa.Table]
