"""The whole graph as lines of JSON, and back. It goes through Cypher, so the server stays up and may be any one."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC
from typing import Any, BinaryIO

import pytz
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

from westphalia.core import schema
from westphalia.core.errors import WestphaliaError
from westphalia.graphdb import cypher
from westphalia.graphdb.graph import MARKER, Graph, Transaction

DEFINITIONS = {
    "CONSTRAINT": "SHOW CONSTRAINTS YIELD name, createStatement RETURN name, createStatement",
    "INDEX": "SHOW INDEXES YIELD name, type, owningConstraint, createStatement "
    "WHERE owningConstraint IS NULL AND type <> 'LOOKUP' RETURN name, createStatement",
}
_CREATES_ONE = re.compile(r"CREATE (\w+ )?(INDEX|CONSTRAINT) ")
_GEOGRAPHIC = {4326, 4979}
Definitions = dict[str, dict[str, str]]
"""By kind and name, the statement that creates it."""


def dump_graph(transaction: Transaction, out: BinaryIO) -> tuple[int, int]:
    """A line per node and then per relationship; and how many there are of each."""
    out.seek(0)
    out.truncate()
    sizes = []
    for match, values in (
        ("MATCH (x)", ["elementId(x)", "labels(x)", "properties(x)"]),
        ("MATCH (a)-[x]->(b)", ["elementId(a)", "type(x)", "properties(x)", "elementId(b)"]),
    ):
        rows = cypher.collect(transaction, match, values)
        out.writelines(json.dumps([*row[:2], _encoded(row[2]), *row[3:]]).encode() + b"\n" for row in rows)
        sizes.append(len(rows))
    return sizes[0], sizes[1]


def restore_graph(graph: Graph, lines: Iterable[bytes], definitions: Definitions) -> None:
    """In many transactions, as one would not fit the heap. Until the last, the marker turns every command away."""
    nodes: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    links: dict[str, list[Any]] = defaultdict(list)
    for line in lines:
        start, kind, properties, *end = json.loads(line)
        (links[kind] if end else nodes[tuple(kind)]).append([start, _decoded(properties), *end])
    ((marker, marked),) = nodes.pop((MARKER,), [[None, {"schema_version": schema.VERSION}]])
    if not is_half_restored(graph):
        with graph.write() as transaction:
            transaction.run(f"MATCH (m:{MARKER}) SET m.restoring = true").consume()
    _drop_definitions(graph, definitions)
    with graph.session(write=True) as session:
        for old in ("MATCH ()-[x]->()", f"MATCH (x) WHERE NOT x:{MARKER}"):
            session.run(f"{old} CALL (x) {{ DELETE x }} IN TRANSACTIONS").consume()
        new = {marker: session.run(f"MATCH (m:{MARKER}) RETURN elementId(m)").value()[0]}
        for labels, rows in nodes.items():
            create = f"CREATE (x{''.join(':' + cypher.quoted(label) for label in labels)}) SET x = row[1]"
            for batch in cypher.batches(rows):
                new |= dict(
                    session.run(f"UNWIND $rows AS row {create} RETURN row[0], elementId(x)", rows=batch).values()
                )
        for kind, rows in links.items():
            ends = "MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[2]"
            create = f"CREATE (a)-[x:{cypher.quoted(kind)}]->(b) SET x = row[1]"
            placed = [[new[start], properties, new[end]] for start, properties, end in rows]
            cypher.unwind(session, f"{ends} {create}", placed)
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
        session.run("CALL db.awaitIndexes()").consume()


def _encoded(properties: dict[str, Any]) -> dict[str, Any]:
    """A property is never a map, so a map can stand for the types that JSON lacks."""

    def encode(value: Any) -> Any:
        match value:
            case Point():
                return {"point": [value.srid, *value]}
            case Duration():
                return {"duration": [value.months, value.days, value.seconds, value.nanoseconds]}
            case DateTime():
                return {"datetime": [value.iso_format(), getattr(value.tzinfo, "zone", None)]}
            case Date() | Time():
                return {type(value).__name__.lower(): value.iso_format()}
            case bytes():
                return {"bytes": base64.b64encode(value).decode()}
            case list():
                return [encode(item) for item in value]
        return value

    return {name: encode(value) for name, value in properties.items()}


def _decoded(properties: dict[str, Any]) -> dict[str, Any]:
    def decode(value: Any) -> Any:
        match value:
            case list():
                return [decode(item) for item in value]
            case {"point": [srid, *coordinates]}:
                return (WGS84Point if srid in _GEOGRAPHIC else CartesianPoint)(coordinates)
            case {"duration": [months, days, seconds, nanoseconds]}:
                return Duration(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
            case {"datetime": [text, zone]}:
                moment = DateTime.from_iso_format(text)
                # The driver calls the offset Z by the name of the zone UTC, which Neo4j tells apart.
                return moment.as_timezone(UTC if zone == "UTC" else pytz.timezone(zone)) if zone else moment
            case {"date": text}:
                return Date.from_iso_format(text)
            case {"time": text}:
                return Time.from_iso_format(text)
            case {"bytes": text}:
                return base64.b64decode(text)
        return value

    return {name: decode(value) for name, value in properties.items()}
