"""All that is published: the graph as one read saw it."""

from collections.abc import Mapping
from dataclasses import dataclass

from westphalia.core.dyad_columns import Offer
from westphalia.core.elements import Row
from westphalia.core.history import History


@dataclass(frozen=True)
class Contents:
    history: History
    """With every table of the schema."""
    offer: Offer
    sources: Mapping[str, Row]
    runs: Mapping[str, Row]
    id: str
    """A hash of all that the published files depend on."""
    published_at: str
