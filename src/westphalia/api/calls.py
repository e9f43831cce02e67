"""What the parts of a `Connection` share."""

from collections.abc import Sequence

from westphalia.graphdb.graph import Graph
from westphalia.graphdb.recent import RecentReads

Names = str | int | Sequence[str | int]


class Calls:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._recent = RecentReads(graph)


def as_names(names: Names | None) -> list[str] | None:
    return None if names is None else [str(names)] if isinstance(names, str | int) else list(map(str, names))
