"""The whole graph as lines of JSON. It goes through Cypher, so the server stays up and may be any one.

It moves a batch of bounded size at a time, so that no memory grows with the graph.
"""

from collections.abc import Iterator
from typing import IO

from westphalia.errors import WestphaliaError
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.inventory import Inventory, Lines
from westphalia.graphdb.json_lines import to_line
from westphalia.graphdb.weighing import NODES, RELATIONSHIPS, batches_of
from westphalia.interpreter import rare_cycle_collection

DEFINITIONS = {
    "CONSTRAINT": "SHOW CONSTRAINTS YIELD name, createStatement RETURN name, createStatement",
    "INDEX": "SHOW INDEXES YIELD name, type, owningConstraint, createStatement "
    "WHERE owningConstraint IS NULL AND type <> 'LOOKUP' RETURN name, createStatement",
}
Definitions = dict[str, dict[str, str]]
"""By kind and name, the statement that creates it."""


class OverlapError(WestphaliaError):
    """Something was committed while the graph was being read."""


@rare_cycle_collection()
def dump_graph(graph: Graph, out: IO[bytes], inventory: Inventory | None = None) -> tuple[int, int, Definitions]:
    """Write a line per node and then per relationship. Give how many there are of each, and the definitions.

    The graph's lock holds off only Westphalia's own writes. The bookmark tells of anyone's, and `OverlapError` is
    raised if it moved, as the lines may then be of no one state. An `inventory` is taken along the way.
    """
    before, nodes, relationships = graph.last_commit(), 0, 0
    if inventory:
        inventory.begin(before)
    for batch in read_lines(graph):
        out.write(b"".join(batch.lines))
        if batch.are_nodes:
            nodes += len(batch.lines)
        else:
            relationships += len(batch.lines)
        if inventory:
            inventory.add(batch)
    definitions = read_definitions(graph)
    if graph.last_commit() != before:
        raise OverlapError("Another client keeps writing to the graph, so no backup was made. Try again when it stops.")
    return nodes, relationships, definitions


def read_lines(graph: Graph) -> Iterator[Lines]:
    for kind in (NODES, RELATIONSHIPS):
        for entries in batches_of(graph, kind):
            ids = [entry.pop() for entry in entries]
            yield Lines(are_nodes=kind is NODES, ids=ids, entries=entries, lines=list(map(to_line, entries)))


def read_definitions(graph: Graph) -> Definitions:
    with graph.session() as session:
        return {kind: dict(session.run(show).values()) for kind, show in DEFINITIONS.items()}
