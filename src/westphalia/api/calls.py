"""What the parts of a `Connection` share."""

from collections.abc import Iterable, Sequence

from westphalia.graphdb.graph import Graph
from westphalia.graphdb.recent import RecentReads

Names = str | int | Sequence[str | int]


class Calls:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._recent = RecentReads(graph)


def as_names(names: Names | None) -> list[str] | None:
    """One name or code, as a DataFrame's cell may be, or several."""
    if names is None:
        return None
    return list(map(str, names)) if isinstance(names, Iterable) and not isinstance(names, str) else [str(names)]
