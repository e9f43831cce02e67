"""Carrying a user's corrections to everything in the graph that is derived from them.

Any client may edit the graph, unannounced. So before facts are read, and only if something was committed since the last
look, the server is asked for the rows whose forms disagree. The ledger tells which form the user changed. What is then
written is marked as derived, so that it goes again with the correction and is never taken for the user's own.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from westphalia.core.elements import Node
from westphalia.core.errors import WestphaliaError
from westphalia.files import read_record, write_if_changed
from westphalia.graphdb import cypher
from westphalia.graphdb.derived import STEPS
from westphalia.graphdb.graph import Graph, Transaction

T = TypeVar("T")
LAST_LOOK = "followed.json"
"""In the home: the last commit after which there was nothing to carry."""


def read_facts(graph: Graph, work: Callable[[Transaction], T]) -> T:
    """What `work` reads from a graph in which every correction has been carried through."""
    follow_corrections(graph)
    return graph.read(work)


def follow_corrections(graph: Graph) -> None:
    last_look, commit = graph.settings.home / LAST_LOOK, graph.last_commit()
    if read_record(last_look).get("commit") == commit:
        return
    pending = graph.read(lambda transaction: next((at for at, step in enumerate(STEPS) if step(transaction)), None))
    if pending is None:
        with suppress(WestphaliaError):  # On a full disk the look is merely taken again.
            write_if_changed(last_look, json.dumps({"commit": commit}).encode())
        return
    with graph.journal() as journal:
        for step in STEPS[pending:]:
            writes = step(journal.transaction)
            element, match = writes.element, cypher.by_id(writes.element)
            journal.unwind(
                f"{match} SET x += row[1]", writes.updated, element.name if isinstance(element, Node) else None
            )
            journal.unwind(f"{match} DELETE x", writes.deleted)
            journal.unwind(cypher.creation(element), writes.created)
    if journal.steps:  # A later step could not see all that an earlier one wrote.
        follow_corrections(graph)
