"""Carrying a user's corrections to everything in the graph that is derived from them.

Any client may edit the graph, unannounced. So before facts are read, and only if something was committed since the last
look, the server is asked for the rows whose forms disagree. The ledger tells which form the user changed. What is then
written is marked as derived, so that it goes again with the correction and is never taken for the user's own.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import dropwhile
from typing import TypeVar

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.files import read_record, write_if_changed
from westphalia.graphdb.graph import Graph, Transaction, holds_data

T = TypeVar("T")
LAST_LOOK = "followed.json"
"""In the home: the last commit after which there was nothing to carry."""


def read_facts(graph: Graph, work: Callable[[Transaction], T], malformed: Sequence[str] | None = None) -> T:
    """What `work` reads from a graph in which every correction has been carried through, or else refused.

    `malformed` is what `follow_corrections` gave, if the caller has just run that and written no facts since.
    """
    from westphalia.graphdb.checks import checked
    from westphalia.graphdb.tables import read_table

    names = follow_corrections(graph) if malformed is None else malformed

    def read(transaction: Transaction) -> T:
        for element in (schema.by_name()[name] for name in names):
            checked(element, read_table(transaction, element, element.properties))
        return work(transaction)

    return graph.read(read)


def follow_corrections(graph: Graph) -> Sequence[str]:
    """Carry them through, and give the labels and types in which some edit is malformed."""
    file, commit = graph.settings.home / LAST_LOOK, graph.last_commit()
    if (last_look := read_record(file)).get("commit") == commit:
        return last_look["malformed"]
    if not graph.read(holds_data):  # The server would take seconds to plan the questions below.
        return []
    from westphalia.graphdb.derived import find_steps  # It imports pandas, which a plain query has no need of.

    checked = graph.read(lambda transaction: [(step, step(transaction)) for step in find_steps(transaction)])
    malformed = [writes.element.name for _, writes in checked if writes.is_malformed]
    from_first_due = [step for step, _ in dropwhile(lambda with_writes: not with_writes[1], checked)]
    if not from_first_due:
        with suppress(WestphaliaError):  # On a full disk the look is merely taken again.
            write_if_changed(file, json.dumps({"commit": commit, "malformed": malformed}).encode())
        return malformed
    with graph.journal() as journal:
        for step in from_first_due:  # Anew, as each builds on what those before it wrote.
            step(journal.transaction).write(journal)
    return follow_corrections(graph) if journal.steps else malformed
