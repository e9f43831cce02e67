"""A user's own labels and relationship types, as tables with the columns that join them to ours and to each other.

Nothing declares them, so each property is typed by its values, and any mixture is read as text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import cast

import pyarrow as pa

from westphalia import schema
from westphalia.graphdb import catalog
from westphalia.graphdb.cypher import is_ours, quoted
from westphalia.graphdb.edits import RETIRED
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.names import elements_in_use
from westphalia.schema.elements import BY_HAND, Kind, Node, Property, Relationship
from westphalia.schema.table import ARROW_TYPES
from westphalia.schema.users_table import UsersTable

PART_VALUES, LIST_VALUES = 500_000, 200
"""How many values are in memory as Python objects at a time, and how many a list is taken to hold."""
_KIND = """CASE
    WHEN value IS :: INTEGER THEN 'integer'
    WHEN value IS :: FLOAT THEN 'float'
    WHEN value IS :: BOOLEAN THEN 'flag'
    WHEN value IS :: DATE THEN CASE WHEN 1 <= value.year <= 9999 THEN 'date' ELSE 'text' END
    WHEN value IS :: POINT THEN CASE WHEN value.srid IN [4326, 7203] THEN 'point' ELSE 'text' END
    WHEN value IS :: LIST<NOTHING> THEN 'empty'
    WHEN value IS :: LIST<INTEGER> THEN 'integers'
    WHEN value IS :: LIST<FLOAT> THEN 'floats'
    WHEN value IS :: LIST<STRING> THEN 'texts'
    ELSE 'text' END"""
"""A date or a point that no column could hold whole is text. An empty list fits any other list."""
_FETCHED: dict[Kind, str] = {
    "text": "CASE WHEN {0} IS :: LIST<ANY> NOT NULL THEN toStringList({0}) ELSE toStringOrNull({0}) END",
    "float": "toFloat({0})",
    "date": "toString({0})",
    "point": "CASE WHEN {0} IS NOT NULL THEN [{0}.x, {0}.y] END",
    "integers": "[item IN {0} | item]",  # They may be bytes, which the driver gives as no list.
}


@dataclass(frozen=True)
class _Column:
    about: Property
    cypher: str


def read_users_tables(transaction: Transaction) -> Iterator[UsersTable]:
    """Each has to be read before the next is asked for. One of our types counts where it joins other labels."""
    unclaimed = catalog.unclaimed(transaction)
    in_use = elements_in_use(transaction, list(schema.by_name().values()))  # A constraint alone lists a label too.
    users = {*catalog.users_own(transaction), *(element.name for element in in_use)}
    nodes = [node for node in schema.nodes() if node.name not in unclaimed]
    for label in sorted(transaction.run("CALL db.labels()").value()):
        ours = schema.by_name().get(label)
        if label in users or isinstance(ours, Relationship):
            yield _nodes(transaction, nodes, label, "true")
        elif isinstance(ours, Node) and _has_strays(transaction, ours):
            yield _nodes(transaction, nodes, label, f"NOT ({is_ours('x', ours)})")
    joining_others = _types_joining_other_labels(transaction)
    for name in sorted(transaction.run("CALL db.relationshipTypes()").value()):
        ours = schema.by_name().get(name)
        if isinstance(ours, Relationship) and name not in users:
            if name in joining_others or _has_strays(transaction, ours):
                yield _relationships(transaction, nodes, name, _has_other_ends(ours))
        elif ours or name in users:
            yield _relationships(transaction, nodes, name, "true")


def _is_any(variable: str, nodes: Sequence[Node]) -> str:
    return " OR ".join(is_ours(variable, node) for node in nodes)


def _has_other_ends(element: Relationship) -> str:
    return f"NOT ({is_ours('a', element.start)} AND {is_ours('b', element.end)})"


def _has_strays(transaction: Transaction, element: Node | Relationship) -> bool:
    """Nodes without our key under a label that users share with us, or their relationships of one of our types."""
    if isinstance(element, Node):
        is_shared, strays = element.once_loaded, f"(x:{element.name}) WHERE NOT ({is_ours('x', element)})"
    else:
        is_shared = element.start.once_loaded or element.end.once_loaded
        strays = f"(a)-[:{element.name}]->(b) WHERE {_has_other_ends(element)}"
    return is_shared and bool(transaction.run(f"MATCH {strays} RETURN 1 LIMIT 1").value())


def _types_joining_other_labels(transaction: Transaction) -> set[str]:
    """Those of ours. One pass over them all is quicker than planning a query for each."""
    ours = {element.name: element for element in schema.relationships()}
    ends = transaction.run(f"MATCH (a)-[x:{'|'.join(ours)}]->(b) RETURN DISTINCT type(x), labels(a), labels(b)")
    return {name for name, start, end in ends if ours[name].start.name not in start or ours[name].end.name not in end}


def _nodes(transaction: Transaction, ours: Sequence[Node], label: str, where: str) -> UsersTable:
    """A node of ours that was given the label has just its key here, as its properties are in our own table."""
    match = f"MATCH (x:{quoted(label)}) WHERE {where}"
    key = _Column(Property("node_key", "text", "The node. A restore gives it another key"), "elementId(x)")
    columns = [key, *_our_keys(transaction, ours, match, "x", "")]
    match += f" WITH x, CASE WHEN {_is_any('x', ours)} THEN {{}} ELSE properties(x) END AS held"
    return _table(transaction, label, f"A node with your label {label}.", match, columns)


def _relationships(transaction: Transaction, ours: Sequence[Node], name: str, where: str) -> UsersTable:
    match = f"MATCH (a)-[x:{quoted(name)}]->(b) WHERE {where}"
    key = Property("relationship_key", "text", "The relationship. A restore gives it another key")
    columns = [_Column(key, "elementId(x)")]
    for side, node in (("start", "a"), ("end", "b")):
        labels = f"[label IN labels({node}) WHERE label <> '{RETIRED}']"
        columns += [
            _Column(Property(f"{side}_labels", "texts", f"The labels of its {side}"), labels),
            _Column(
                Property(f"{side}_node_key", "text", f"Its {side}, as in your labels' tables"), f"elementId({node})"
            ),
            *_our_keys(transaction, ours, match, node, f"{side}_"),
        ]
    match += " WITH a, x, b, properties(x) AS held"
    return _table(transaction, name, f"A relationship of your type {name}.", match, columns)


def _our_keys(transaction: Transaction, ours: Sequence[Node], match: str, node: str, prefix: str) -> Iterator[_Column]:
    """The key properties of those of our labels that occur as `node`."""
    labels = transaction.run(f"{match} UNWIND labels({node}) AS label RETURN DISTINCT label").value()
    occurring = [element for element in ours if element.name in labels]
    for name in dict.fromkeys(name for element in occurring for name in element.key):
        keyed = [element for element in occurring if name in element.key]
        value = f"CASE WHEN {node}:{'|'.join(element.name for element in keyed)} THEN {node}.{name} END"
        kinds = transaction.run(
            f"{match} WITH {value} AS value WHERE value IS NOT NULL RETURN DISTINCT {_KIND}"
        ).value()
        meaning = f"The {name} of a {' or '.join(element.name for element in keyed)}"
        if kinds == ["integer"]:
            yield _Column(Property(prefix + name, "integer", meaning), value)
        else:
            yield _Column(Property(prefix + name, "text", meaning), f"toStringOrNull({value})")


def _table(transaction: Transaction, name: str, meaning: str, match: str, joins: Sequence[_Column]) -> UsersTable:
    """`match` gives each row's properties as the map `held`."""
    kinds = transaction.run(
        f"{match} UNWIND keys(held) AS name WITH name, held[name] AS value "
        f"RETURN name, collect(DISTINCT {_KIND}) ORDER BY name"
    ).values()
    columns, names = list(joins), [property_name for property_name, _ in kinds]
    taken = {*names, *(column.about.name for column in joins)}
    for at, (column_name, held_kinds) in enumerate(kinds):
        if column_name in {column.about.name for column in joins}:
            while column_name in taken:
                column_name += "_own"
        about = Property(column_name, _common_kind(held_kinds), BY_HAND)
        columns.append(_Column(about, _FETCHED.get(about.kind, "{0}").format(f"held[$names[{at}]]")))
    fetched = ", ".join(column.cypher for column in columns)
    rows = iter(transaction.run(f"{match} RETURN [{fetched}]", names=names))
    properties = [column.about for column in columns]
    return UsersTable(name, meaning, properties, _parts(properties, (record[0] for record in rows)))


def _common_kind(kinds: Sequence[str]) -> Kind:
    held = set(kinds)
    if held == {"integer", "float"}:
        return "float"
    if held & {"integers", "floats", "texts"}:
        held.discard("empty")
    return cast(Kind, held.pop()) if len(held) == 1 and "empty" not in held else "text"


def _array(kind: Kind, values: Sequence[object]) -> pa.Array:
    if kind == "date":
        return pa.array(values, pa.string()).cast(pa.date32())
    if kind == "text":
        values = [", ".join(value) if isinstance(value, list) else value for value in values]
    return pa.array(values, ARROW_TYPES[kind])


def _parts(properties: Sequence[Property], rows: Iterator[Sequence[object]]) -> Iterator[pa.Table]:
    """At least one, so that the columns are known."""
    size = max(1, PART_VALUES // sum(LIST_VALUES if column.kind.endswith("s") else 1 for column in properties))
    while True:
        part = list(islice(rows, size))
        yield pa.table(
            {column.name: _array(column.kind, [row[at] for row in part]) for at, column in enumerate(properties)}
        )
        if len(part) < size:
            return
