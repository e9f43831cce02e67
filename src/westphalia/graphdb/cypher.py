"""Pieces of Cypher made from the schema, and values on their way to and from the driver."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import neo4j
from neo4j.spatial import Point, WGS84Point
from neo4j.time import Date

from westphalia.schema.elements import Element, Node, Relationship, Row

BATCH = 10_000
KEEP = "WITH x MATCH (m:Westphalia) MERGE (m)-[:KEEPS]->(x)"
"""Ties a bookkeeping node `x` to the marker, so that a user who deletes all unconnected nodes does not delete it."""


class Rows(list[Any]):
    """The driver spells out parameters for its debug log, even with that off, which is slower than sending them."""

    def __repr__(self) -> str:
        return f"<{len(self):,} rows>"


def quoted(name: str) -> str:
    """A name as an identifier. Cypher reads \\u0060 as a backtick before it parses, so that is escaped too."""
    return "`" + name.replace("\\u0060", "`").replace("`", "``") + "`"


def pattern(element: Element) -> str:
    """Matches all of the element as `x`; a relationship's ends are `a` and `b`."""
    if isinstance(element, Relationship):
        return f"{_node('a', element.start)}-[x:{element.name}]->{_node('b', element.end)}"
    assert isinstance(element, Node)
    return _node("x", element)


def loose_pattern(element: Element) -> str:
    """Matches all that has the element's label or type as `x`, whether or not it is ours."""
    return f"()-[x:{element.name}]->()" if isinstance(element, Relationship) else f"(x:{element.name})"


def using_series_index(element: Element) -> str:
    """The planner's statistics lag behind a large write, and without this it would then scan every series."""
    return f"USING INDEX x:{element.name}(name)"


def is_ours(variable: str, node: Node) -> str:
    """The condition that `pattern` puts on a node."""
    keyed = [f"{variable}.{name} IS NOT NULL" for name in node.key if node.once_loaded]
    return " AND ".join([f"{variable}:{node.name}", *keyed])


def _node(variable: str, node: Node) -> str:
    return (
        f"({variable}:{node.name} WHERE {is_ours(variable, node)})" if node.once_loaded else f"({variable}:{node.name})"
    )


def address(element: Element) -> list[str]:
    """The expressions for the element's address columns, in terms of `pattern`."""
    ends = {"a": element.start, "b": element.end} if isinstance(element, Relationship) else {"x": element}
    return [f"{variable}.{name}" for variable, node in ends.items() for name in node.key]


def projection(names: Iterable[str]) -> str:
    """A map of these properties of `x`."""
    return "x {" + ", ".join(f".{quoted(name)}" for name in names) + "}"


def by_key(variable: str, node: Node, offset: int = 0) -> str:
    """Matches one node by the values in `row[0]`, from `offset` on."""
    key = ", ".join(f"{name}: row[0][{offset + at}]" for at, name in enumerate(node.key))
    return f"({variable}:{node.name} {{{key}}})"


def by_id(element: Element) -> str:
    """Matches the one `x` whose id is `row[0]`."""
    return f"MATCH {loose_pattern(element)} WHERE elementId(x) = row[0]"


def creation(element: Element) -> str:
    """Creates one from a `row` of an address and a map of properties."""
    if isinstance(element, Relationship):
        ends = f"{by_key('a', element.start)}, {by_key('b', element.end, len(element.start.key))}"
        return f"MATCH {ends} CREATE (a)-[x:{element.name}]->(b) SET x = row[1]"
    assert isinstance(element, Node)
    return f"CREATE {by_key('x', element)} SET x += row[1]"


def batches(rows: Sequence[Any]) -> Iterator[Rows]:
    return (Rows(rows[start : start + BATCH]) for start in range(0, len(rows), BATCH))


def unwind(runner: neo4j.Transaction | neo4j.Session, statement: str, rows: Sequence[Any]) -> None:
    """A session commits each batch on its own."""
    for batch in batches(rows):
        runner.run(f"UNWIND $rows AS row {statement}", rows=batch).consume()


def collect(
    transaction: neo4j.Transaction, match: str, expressions: Iterable[str], **parameters: Any
) -> list[list[Any]]:
    """Rows as one list of lists, which arrives ten times faster than records and keeps nulls in place."""
    return transaction.run(f"{match} RETURN collect([{', '.join(expressions)}])", parameters).value()[0]


def stored(element: Element, row: Row) -> Row:
    """Properties as the driver takes them: tables hold a point as a list."""
    return row | {name: WGS84Point(row[name]) for name in element.points if row.get(name)}


def native(value: Any) -> Any:
    """A property as tables hold it."""
    if isinstance(value, Date):
        return value.to_native()
    return list(value) if isinstance(value, Point) else value
