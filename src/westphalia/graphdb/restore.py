"""Making the graph what a backup's lines say, by writing the difference.

That takes many transactions, as one would not fit the heap. Until the last, the marker turns every command away. All
that must go goes before anything comes, so that no constraint meets an old value beside a new one.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import neo4j

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import cypher
from westphalia.graphdb.backup import Definitions, read_definitions, read_lines
from westphalia.graphdb.graph import MARKER, Graph
from westphalia.graphdb.inventory import Inventory
from westphalia.graphdb.json_lines import Entry, from_lines
from westphalia.graphdb.weighing import ahead, by_weight
from westphalia.interpreter import rare_cycle_collection
from westphalia.schema.elements import Row

BATCH_BYTES = 2_000_000
_RECORD_BYTES = 100
"""What deleting a node or a relationship costs beside its properties, in bytes of its line."""
_MOSTLY_KEPT = 0.9
"""Unless this share of the lines stays, an index is built quicker anew than kept up through every change."""
_CREATES_ONE = re.compile(r"CREATE (\w+ )?(INDEX|CONSTRAINT) ")


@rare_cycle_collection()
def restore_graph(graph: Graph, file: IO[bytes], definitions: Definitions, inventory: Inventory) -> None:
    """`file` is read twice. `inventory` spares a read of the graph, if it was taken since the last commit."""
    is_current = False
    if not is_half_restored(graph):
        with graph.write() as transaction:
            is_current = inventory.as_of == graph.last_commit()
            transaction.run(f"MATCH (m:{MARKER}) SET m.restoring = true").consume()
    if not is_current:
        inventory.begin(graph.last_commit())
        for batch in read_lines(graph):
            inventory.add(batch)
    kept = inventory.compare(_numbered(file))
    _drop_definitions(graph, definitions if kept >= _MOSTLY_KEPT else definitions | {"INDEX": {}})
    with graph.session(write=True) as session:
        _remove_surplus(graph, session, inventory)
        marked = _add_missing(graph, session, file, inventory)
        _create_definitions(graph, definitions)
        finish = "WITH m, m.revision + 1 AS revision SET m = $marked SET m.revision = revision"
        session.run(f"MATCH (m:{MARKER}) {finish}", marked=marked).consume()


def is_half_restored(graph: Graph) -> bool:
    with graph.session() as session:
        return any(session.run(f"MATCH (m:{MARKER}) RETURN m.restoring").value())


def _numbered(file: IO[bytes]) -> Iterator[dict[int, bytes]]:
    """The file's lines from its start, by their numbers, a batch at a time."""
    file.seek(0)
    first = 0
    while lines := file.readlines(BATCH_BYTES):
        yield dict(enumerate(lines, first))
        first += len(lines)


def _remove_surplus(graph: Graph, session: neo4j.Session, inventory: Inventory) -> None:
    """A node that only differs is emptied, so that it keeps its relationships."""

    def change(pattern: str, action: str, sized: Iterable[tuple[int, int]]) -> None:
        for ids in by_weight(((identity, size + _RECORD_BYTES) for identity, size in sized), BATCH_BYTES):
            graph.require_room(BATCH_BYTES)
            session.run(f"MATCH {pattern} WHERE id(x) IN $ids {action}", ids=cypher.Rows(ids)).consume()

    change("()-[x]->()", "DELETE x", inventory.surplus_relationships())
    change("(x)", "DELETE x", inventory.surplus_nodes())
    for labels, nodes in inventory.changed_nodes():
        change("(x)", f"REMOVE x{_labelled(labels)} SET x = {{}}" if labels else "SET x = {}", nodes)


def _add_missing(graph: Graph, session: neo4j.Session, file: IO[bytes], inventory: Inventory) -> Row:
    """It gives the properties of the backup's marker."""
    marked = {"schema_version": schema.VERSION}
    for entries in ahead(from_lines, map(inventory.missing, _numbered(file))):
        graph.require_room(2 * BATCH_BYTES)
        nodes, relationships = _by_kind(entries)
        for labels, group in nodes.items():
            if MARKER in labels:
                saved, _, marked = group[0]
                marker = session.run(f"MATCH (m:{MARKER}) SET m{_labelled(labels)} RETURN id(m) LIMIT 1").value()
                inventory.place([saved], marker)
            else:
                _write_nodes(session, labels, group, inventory)
        for kind, group in relationships.items():
            _create_relationships(session, kind, group, inventory)
    return marked


def _by_kind(entries: Sequence[Entry]) -> tuple[dict[tuple[str, ...], list[Entry]], dict[str, list[Entry]]]:
    """The nodes by their labels, and the relationships by their type."""
    nodes, relationships = defaultdict(list), defaultdict(list)
    for entry in entries:
        if isinstance(entry[1], str):
            relationships[entry[1]].append(entry)
        else:
            nodes[tuple(entry[1])].append(entry)
    return nodes, relationships


def _labelled(labels: Sequence[str]) -> str:
    return "".join(f":{cypher.quoted(label)}" for label in labels)


def _write_nodes(session: neo4j.Session, labels: Sequence[str], nodes: Sequence[Entry], inventory: Inventory) -> None:
    emptied = inventory.places([saved for saved, _, _ in nodes])
    fill = "MATCH (x) WHERE id(x) = row[0] SET x = row[1]" + (f" SET x{_labelled(labels)}" if labels else "")
    cypher.unwind(session, fill, [[emptied[saved], properties] for saved, _, properties in nodes if saved in emptied])
    if new := {saved: properties for saved, _, properties in nodes if saved not in emptied}:
        create = f"UNWIND $rows AS row CREATE (x{_labelled(labels)}) SET x = row RETURN collect(id(x))"
        inventory.place(list(new), session.run(create, rows=cypher.Rows(new.values())).value()[0])


def _create_relationships(session: neo4j.Session, kind: str, entries: Sequence[Entry], inventory: Inventory) -> None:
    ends = {end for entry in entries for end in (entry[0], entry[3])}
    places = inventory.places(ends)
    if len(places) < len(ends):
        raise WestphaliaError("The backup has a relationship to a node that it lacks. Restore another.")
    rows = [[places[start], places[end], properties] for start, _, properties, end in entries]
    match = "MATCH (a) WHERE id(a) = row[0] MATCH (b) WHERE id(b) = row[1]"
    cypher.unwind(session, f"{match} CREATE (a)-[x:{cypher.quoted(kind)}]->(b) SET x = row[2]", rows)


def _drop_definitions(graph: Graph, wanted: Definitions) -> None:
    with graph.session(write=True) as session:
        for kind, present in read_definitions(graph).items():
            for name, _ in present.items() - wanted[kind].items():
                session.run(f"DROP {kind} {cypher.quoted(name)}").consume()


def _create_definitions(graph: Graph, wanted: Definitions) -> None:
    with graph.session(write=True) as session:
        for kind, present in read_definitions(graph).items():
            for name, statement in sorted(wanted[kind].items() - present.items()):
                if not _CREATES_ONE.match(statement):
                    raise WestphaliaError(f"The backup's definition of {name} creates no index or constraint.")
                session.run(statement).consume()
        session.run("CALL db.awaitIndexes(86400)").consume()
