"""Reading labels and relationship types as typed tables. What is retired is left out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa

from westphalia import schema
from westphalia.graphdb import catalog, cypher, values
from westphalia.graphdb.edits import RETIRED
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.ledger import DERIVED, DERIVED_TIES, ROW_KEY, in_order
from westphalia.schema.elements import BY_HAND, Element, Kind, Node, Property, Relationship, Series
from westphalia.schema.table import ARROW_TYPES
from westphalia.states.catalogue import columns_once_loaded

TableReader = Callable[[Transaction, Element, Sequence[Property]], pa.Table]
_KINDS: dict[str, Kind] = {
    "INTEGER": "integer",
    "FLOAT": "float",
    "FLOAT INTEGER": "float",
    "BOOLEAN": "flag",
    "DATE": "date",
    "POINT": "point",
    "LIST<INTEGER>": "integers",
    "LIST<FLOAT>": "floats",
    "LIST<STRING>": "texts",
}
"""By the Cypher types that an undeclared property has. Any other, or any other mixture, is read as text."""
_PAGE_VALUES = 200_000
"""How many values the server holds at a time. A list counts as `_LIST_VALUES`."""
_LIST_VALUES = 50


def properties_of(
    transaction: Transaction, element: Element, among: Collection[str] | None = None
) -> dict[str, Property]:
    """The declared properties, then any others that the graph holds, typed by their values.

    Finding the others takes a pass over all values, so `among` can name the only ones that matter. Until its analysis
    has run, what stands under a result's name is the user's.
    """
    declared, runs = {column.name: column for column in element.properties}, catalog.runs(transaction)
    ours = {name for name, column in declared.items() if not column.result or column.owner in runs}
    described = catalog.added_columns(catalog.sources(transaction)) if element is schema.STATE_YEAR else {}
    ours |= catalog.columns_claimed(described, columns_once_loaded())
    ours |= {*(column.name for column in element.address), ROW_KEY, DERIVED, DERIVED_TIES}
    if catalog.is_unclaimed(transaction, element):
        return declared
    in_use = set(transaction.run("CALL db.propertyKeys()").value())
    candidates = (in_use if among is None else in_use.intersection(among)) - ours
    kinds = _kinds_of(transaction, element, candidates, ours if among is None else None) if candidates else {}
    added = {name: column for name, column in described.items() if not isinstance(column, Series)}
    # The values have the last word on the type, since a user may have put 0.5 into a column of whole numbers.
    return (declared | added) | {
        name: replace(added.get(name, Property(name, kind, BY_HAND)), kind=kind) for name, kind in kinds.items()
    }


def _kinds_of(
    transaction: Transaction, element: Element, names: Collection[str], all_but: Collection[str] | None
) -> dict[str, Kind]:
    """Of those of the names that hold a value, or of every property that is not in `all_but`."""
    if all_but is None:
        fetched = f"WITH {cypher.projection(names)} AS held"
    else:
        fetched = "AND any(name IN keys(x) WHERE NOT name IN $all_but) WITH properties(x) AS held"
    types = transaction.run(
        f"{_match(element)} {fetched} UNWIND [name IN keys(held) WHERE NOT name IN $all_but] AS name "
        "WITH DISTINCT name, valueType(held[name]) AS type WHERE type <> 'NULL' "
        "RETURN name, collect(DISTINCT replace(type, ' NOT NULL', '')) ORDER BY name",
        all_but=list(all_but or ()),
    )
    return {name: _KINDS.get(" ".join(sorted(held)), "text") for name, held in types}


def series_names(transaction: Transaction, element: Element) -> list[str]:
    """The names of the yearly or the monthly series, at the cost of one look into the index for each."""
    following = f"{_match(element, by_name=True)} AND x.name > $last RETURN x.name ORDER BY x.name LIMIT 1"
    names = [""]
    while following_name := transaction.run(following, last=names[-1]).value():
        names += following_name
    return names[1:]


def read_table(
    transaction: Transaction,
    element: Element,
    properties: Sequence[Property],
    where: str = "true",
    **parameters: Any,
) -> pa.Table:
    """The address columns and these properties, in the order of the key.

    `where` speaks of `a`, `x` and `b`. For series it should start with `x.name`, which is indexed.
    """
    wanted = {column.name: column for column in (*element.address, *properties)}
    if catalog.is_unclaimed(transaction, element):
        return values.to_table(element, list(wanted.values()), [])
    # The server is slow to plan a statement. So the one for this element is short, and the long one serves all.
    match = f"{_match(element, by_name=where.startswith('x.name'))} AND {where}"
    (ids,) = transaction.run(f"{match} RETURN collect(id(x))", parameters).value()
    page = max(_PAGE_VALUES // sum(_LIST_VALUES if column.kind.endswith("s") else 1 for column in wanted.values()), 1)
    columns = list(wanted.values())
    pages = (_read_page(transaction, element, columns, ids[first : first + page]) for first in range(0, len(ids), page))
    return in_order(element, pa.concat_tables([values.to_table(element, columns, []), *pages]))


def _read_page(transaction: Transaction, element: Element, columns: Sequence[Property], ids: list[int]) -> pa.Table:
    """The columns begin with the element's address. One list of rows arrives ten times faster than records."""
    names = [column.name for column in columns]
    if isinstance(element, Relationship):
        ends, keys = element.address, {"start": list(element.start.key), "end": list(element.end.key)}
        held = "(a)-[x]->(b) WHERE id(x) IN $ids WITH properties(x) AS held, "
        held += "[name IN $start | a[name]] + [name IN $end | b[name]] AS ends"
    else:
        # A state-year may have hundreds of properties, of which few are wanted.
        ends, keys = (), {}
        properties = cypher.projection(names) if element is schema.STATE_YEAR else "properties(x)"
        held = f"(x) WHERE id(x) IN $ids WITH {properties} AS held, [] AS ends"
    groups = values.fetching(columns[len(ends) :])
    named = {group: [column.name for column in members] for group, members in groups.items()}
    statement = f"MATCH {held} RETURN collect(ends + {values.FETCHED})"
    (rows,) = transaction.run(statement, named | keys, ids=cypher.Rows(ids)).value()
    return values.to_table(element, [*ends, *chain(*groups.values())], rows).select(names)


def reading_from(tables: Mapping[str, pa.Table]) -> TableReader:
    """As `read_table`, but without asking the server for what these whole tables hold."""

    def read(transaction: Transaction, element: Element, properties: Sequence[Property]) -> pa.Table:
        wanted = pa.schema({column.name: ARROW_TYPES[column.kind] for column in (*element.address, *properties)})
        if element.name in tables and set(wanted) <= set(tables[element.name].schema):
            return in_order(element, tables[element.name].select(wanted.names))
        return read_table(transaction, element, properties)

    return read


def _match(element: Element, *, by_name: bool = False) -> str:
    """All of the element that is not retired. With `by_name`, a condition on a series' name has to follow."""
    if isinstance(element, Node):
        return f"MATCH {cypher.pattern(element)} WHERE NOT x:{RETIRED}"
    hint = cypher.using_series_index(element) if by_name and element.periods else ""
    return (
        f"MATCH {cypher.pattern(element)} {hint} "
        f"WHERE NOT a:{RETIRED} AND NOT b:{RETIRED} AND NOT coalesce(x.retired = true, false)"
    )
