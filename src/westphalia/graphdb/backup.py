"""The whole graph as lines of JSON, and back. It goes through Cypher, so the server stays up and may be any one.

Both ways it moves a batch of bounded size at a time, so that no memory grows with the graph. A second thread turns one
batch into text, or text into one, while the server works on another.
"""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import IO

import neo4j

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import cypher
from westphalia.graphdb.graph import MARKER, Graph, Transaction
from westphalia.graphdb.json_lines import Entry, from_lines, to_lines
from westphalia.graphdb.weighing import NODES, RELATIONSHIPS, id_batches

BATCH_BYTES = 2_000_000
DEFINITIONS = {
    "CONSTRAINT": "SHOW CONSTRAINTS YIELD name, createStatement RETURN name, createStatement",
    "INDEX": "SHOW INDEXES YIELD name, type, owningConstraint, createStatement "
    "WHERE owningConstraint IS NULL AND type <> 'LOOKUP' RETURN name, createStatement",
}
_CREATES_ONE = re.compile(r"CREATE (\w+ )?(INDEX|CONSTRAINT) ")
Definitions = dict[str, dict[str, str]]
"""By kind and name, the statement that creates it."""


class OverlapError(WestphaliaError):
    """Something was committed while the graph was being read."""


def dump_graph(graph: Graph, transaction: Transaction, out: IO[bytes]) -> tuple[int, int]:
    """Write a line per node and then per relationship, and give how many there are of each.

    The graph's lock holds off only Westphalia's own writes. The bookmark tells of anyone's, and `OverlapError` is
    raised if it moved, as the lines may then be of no one state.
    """
    before, sizes = graph.last_commit(), []
    with ThreadPoolExecutor(1) as writer:
        writing = writer.submit(lambda: 0)
        for pattern, entry in (
            (NODES, ["id(x)", "labels(x)", "properties(x)"]),
            (RELATIONSHIPS, ["id(a)", "type(x)", "properties(x)", "id(b)"]),
        ):
            sizes.append(0)
            for ids in id_batches(transaction, pattern):
                entries = cypher.collect(transaction, f"MATCH {pattern} WHERE id(x) IN $ids", entry, ids=ids)
                sizes[-1] += len(entries)
                writing.result()
                writing = writer.submit(_write_lines, entries, out)
        writing.result()
    if graph.last_commit() != before:
        raise OverlapError("Another client keeps writing to the graph, so no backup was made. Try again when it stops.")
    return sizes[0], sizes[1]


def restore_graph(graph: Graph, lines: IO[bytes], definitions: Definitions) -> None:
    """In many transactions, as one would not fit the heap. Until the last, the marker turns every command away."""
    if not is_half_restored(graph):
        with graph.write() as transaction:
            transaction.run(f"MATCH (m:{MARKER}) SET m.restoring = true").consume()
    # An index is built far quicker in one go than kept up through every deletion and creation.
    _drop_definitions(graph, definitions | {"INDEX": {}})
    marked = {"schema_version": schema.VERSION}
    with graph.session(write=True) as session, closing(_NewIds()) as new_ids:
        for pattern, spared in ((RELATIONSHIPS, ""), (NODES, f"AND NOT x:{MARKER}")):
            for ids in id_batches(session, pattern):
                graph.require_room(BATCH_BYTES)
                session.run(f"MATCH {pattern} WHERE id(x) IN $ids {spared} DELETE x", ids=ids).consume()
        for entries in _read_ahead(lines):
            graph.require_room(2 * BATCH_BYTES)
            nodes, relationships = _by_kind(entries)
            for old_id, _, properties in nodes.pop((MARKER,), ()):
                marked = properties
                new_ids.add([old_id], session.run(f"MATCH (m:{MARKER}) RETURN id(m) LIMIT 1").value())
            for labels, group in nodes.items():
                _create_nodes(session, labels, group, new_ids)
            for kind, group in relationships.items():
                _create_relationships(session, kind, group, new_ids)
        _create_definitions(graph, definitions)
        finish = "WITH m, m.revision + 1 AS revision SET m = $marked SET m.revision = revision"
        session.run(f"MATCH (m:{MARKER}) {finish}", marked=marked).consume()


def is_half_restored(graph: Graph) -> bool:
    with graph.session() as session:
        return any(session.run(f"MATCH (m:{MARKER}) RETURN m.restoring").value())


def holds_data(transaction: Transaction) -> bool:
    return bool(transaction.run(f"MATCH (x) WHERE NOT x:{MARKER} RETURN 1 LIMIT 1").value())


def read_definitions(graph: Graph) -> Definitions:
    with graph.session() as session:
        return {kind: dict(session.run(show).values()) for kind, show in DEFINITIONS.items()}


class _NewIds:
    """The id that each of the file's nodes has now. It is kept in a temporary file, as it grows with the graph."""

    def __init__(self) -> None:
        self._table = sqlite3.connect("")
        self._table.execute("CREATE TABLE node (old PRIMARY KEY, new) WITHOUT ROWID")

    def add(self, old_ids: Sequence[int | str], new_ids: Sequence[int]) -> None:
        with self._table:
            self._table.executemany("INSERT INTO node VALUES (?, ?)", zip(old_ids, new_ids, strict=True))

    def of(self, old_ids: set[int | str]) -> dict[int | str, int]:
        select = "SELECT old, new FROM node WHERE old IN (SELECT value FROM json_each(?))"
        new_ids = dict(self._table.execute(select, [json.dumps(list(old_ids))]))
        if len(new_ids) < len(old_ids):
            raise WestphaliaError("The backup has a relationship to a node that it lacks. Restore another.")
        return new_ids

    def close(self) -> None:
        self._table.close()


def _write_lines(entries: Sequence[Entry], out: IO[bytes]) -> int:
    return out.write(to_lines(entries))


def _read_ahead(lines: IO[bytes]) -> Iterator[list[Entry]]:
    def read() -> list[Entry]:
        return from_lines(lines.readlines(BATCH_BYTES))

    with ThreadPoolExecutor(1) as reader:
        reading = reader.submit(read)
        while entries := reading.result():
            reading = reader.submit(read)
            yield entries


def _by_kind(entries: Sequence[Entry]) -> tuple[dict[tuple[str, ...], list[Entry]], dict[str, list[Entry]]]:
    """The nodes by their labels, and the relationships by their type."""
    nodes, relationships = defaultdict(list), defaultdict(list)
    for entry in entries:
        if isinstance(entry[1], str):
            relationships[entry[1]].append(entry)
        else:
            nodes[tuple(entry[1])].append(entry)
    return nodes, relationships


def _create_nodes(session: neo4j.Session, labels: Sequence[str], nodes: Sequence[Entry], new_ids: _NewIds) -> None:
    labelled = "".join(f":{cypher.quoted(label)}" for label in labels)
    create = f"UNWIND $rows AS row CREATE (x{labelled}) SET x = row RETURN collect(id(x))"
    created = session.run(create, rows=cypher.Rows(properties for _, _, properties in nodes)).value()[0]
    new_ids.add([old_id for old_id, _, _ in nodes], created)


def _create_relationships(session: neo4j.Session, kind: str, relationships: Sequence[Entry], new_ids: _NewIds) -> None:
    new_id = new_ids.of({end for entry in relationships for end in (entry[0], entry[3])})
    rows = [[new_id[start], new_id[end], properties] for start, _, properties, end in relationships]
    ends = "MATCH (a) WHERE id(a) = row[0] MATCH (b) WHERE id(b) = row[1]"
    create = f"UNWIND $rows AS row {ends} CREATE (a)-[x:{cypher.quoted(kind)}]->(b) SET x = row[2]"
    for batch in cypher.batches(rows):
        session.run(create, rows=batch).consume()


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
