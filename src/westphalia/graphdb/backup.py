"""The whole graph as lines of JSON, and back. It goes through Cypher, so the server stays up and may be any one."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC
from typing import Any, BinaryIO

import pytz
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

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


def restore_graph(graph: Graph, lines: Iterable[bytes]) -> None:
    """In one transaction. The marker stays the node that it is, as readers wait on its lock."""
    nodes, links = defaultdict(list), defaultdict(list)
    new: dict[str, str] = {}
    for line in lines:
        start, kind, properties, *end = json.loads(line)
        if end:
            links[kind].append([start, _decoded(properties), *end])
        else:
            nodes[tuple(kind)].append([start, _decoded(properties)])
    with graph.write() as transaction:
        transaction.run(f"MATCH (x) WHERE NOT x:{MARKER} DETACH DELETE x").consume()
        for labels, rows in nodes.items():
            made = f"CREATE (x{''.join(':' + cypher.quoted(label) for label in labels)}) SET x = row[1]"
            if MARKER in labels:
                made = (
                    f"MATCH (x:{MARKER}) WITH row, x, x.revision AS revision SET x = row[1] SET x.revision = revision"
                )
            for batch in _batches(rows):
                new |= dict(
                    cypher.collect(transaction, f"UNWIND $rows AS row {made}", ["row[0]", "elementId(x)"], rows=batch)
                )
        for kind, rows in links.items():
            ends = "MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[2]"
            placed = [[new[start], properties, new[end]] for start, properties, end in rows]
            cypher.unwind(transaction, f"{ends} CREATE (a)-[x:{cypher.quoted(kind)}]->(b) SET x = row[1]", placed)


def holds_data(transaction: Transaction) -> bool:
    return bool(transaction.run(f"MATCH (x) WHERE NOT x:{MARKER} RETURN 1 LIMIT 1").value())


def read_definitions(graph: Graph) -> Definitions:
    with graph.session() as session:
        return {kind: dict(session.run(show).values()) for kind, show in DEFINITIONS.items()}


def restore_definitions(graph: Graph, wanted: Definitions) -> None:
    """Neo4j changes none within a transaction that writes data."""
    present = read_definitions(graph)
    with graph.session(write=True) as session:
        for kind in DEFINITIONS:
            for name, _ in present[kind].items() - wanted[kind].items():
                session.run(f"DROP {kind} {cypher.quoted(name)}").consume()
        for kind in DEFINITIONS:
            for name, statement in sorted(wanted[kind].items() - present[kind].items()):
                if not _CREATES_ONE.match(statement):
                    raise WestphaliaError(f"The backup's definition of {name} creates no index or constraint.")
                session.run(statement).consume()
        session.run("CALL db.awaitIndexes()").consume()


def _batches(rows: list[Any]) -> Iterator[list[Any]]:
    return (rows[start : start + cypher.BATCH] for start in range(0, len(rows), cypher.BATCH))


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
