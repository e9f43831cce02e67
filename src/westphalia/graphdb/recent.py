"""What a connection read last, kept for as long as no client commits anything."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.reads import read_index
from westphalia.states.state_index import StateIndex

T = TypeVar("T")
KEPT_READS = 4
"""Each may hold most of the graph's facts."""


class RecentReads:
    """A loop over years asks for the same tables each time, and then pays only for one look at the last commit."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._lock = graph, threading.Lock()
        self._commit = ""
        self._reads: dict[Hashable, Any] = {}

    def facts(self, key: Hashable, work: Callable[[Transaction], T]) -> T:
        """As `read_facts`. The `key` has to hold all that `work` depends on, and nobody may change what it gives."""
        return self._kept(key, lambda: read_facts(self._graph, work))

    def index(self) -> StateIndex:
        return self._kept(StateIndex, lambda: self._graph.read(read_index))

    def _kept(self, key: Hashable, read: Callable[[], T]) -> T:
        with self._lock:
            # It is taken before the read, so that a commit in between is seen by the next call.
            if (commit := self._graph.last_commit()) != self._commit:
                self._commit, self._reads = commit, {}
            self._reads[key] = result = self._reads.pop(key) if key in self._reads else read()
            if len(self._reads) > KEPT_READS:
                del self._reads[next(iter(self._reads))]
            return result
