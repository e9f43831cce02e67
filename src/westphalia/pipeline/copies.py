"""When a refresh takes a copy of the whole graph: for the analyses if the loads wrote nothing, and to publish."""

from westphalia.graphdb.copy import Copy
from westphalia.graphdb.corrections import follow_corrections
from westphalia.graphdb.graph import Graph


class Copies:
    """Unless they are `shared` they stay empty, and each step reads what it needs."""

    def __init__(self, graph: Graph, *, shared: bool) -> None:
        self._graph, self._shared, self._copy = graph, shared, Copy()
        self._before_the_job = graph.last_commit()
        self.commit: str | None = None
        """The last one before the copy was taken."""

    def for_analysis(self) -> Copy:
        """After a load has written, an analysis is likely to, which would void the copy as soon as it was taken.

        Results outdate no derived value, so corrections are followed only before the first analysis.
        """
        if self._graph.last_commit() == self._before_the_job:
            self.latest()
        if self._copy.malformed is None:
            self._copy.malformed = follow_corrections(self._graph)
        return self._copy

    def latest(self) -> Copy:
        """It has all that any client has committed."""
        if not self._shared:
            return Copy()
        follow_corrections(self._graph)
        if (commit := self._graph.last_commit()) != self.commit:
            self.commit, self._copy = commit, Copy()
            self._copy.take(self._graph)
        return self._copy
