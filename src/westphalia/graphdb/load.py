"""Loading a source: the difference from its last load, in the caller's transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from westphalia.core import schema
from westphalia.core.elements import Element, Node, Relationship, family
from westphalia.core.errors import WestphaliaError
from westphalia.core.merge import Changes, Key, count_changes, difference, with_moves
from westphalia.core.table import Table
from westphalia.core.words import count, some
from westphalia.graphdb import catalog, cypher, ledger
from westphalia.graphdb.edits import RETIRED, apply_edits, as_in_graph, sweep
from westphalia.graphdb.graph import Transaction

Strays = set[tuple[str, Any]]
"""Labels, each with the first part of a key."""


@dataclass
class Loaded:
    changes: Changes = field(default_factory=Changes)
    conflicts: int = 0
    notes: list[str] = field(default_factory=list)


def load_tables(transaction: Transaction, owner: str, tables: Sequence[Table], *, restore: bool = False) -> Loaded:
    """Make `tables` the owner's part of the graph. What it had before and they lack is withdrawn.

    With `restore`, the publisher's values also replace the user's corrections and deletions.
    """
    given = {table.element.name: table for table in tables}
    taken = catalog.added_columns(catalog.sources(transaction))
    for column in (each.name for table in tables for each in table.added):
        if column in taken and taken[column].owner != owner:
            raise WestphaliaError(f"The column {column} already belongs to {taken[column].owner}. Remove that first.")
    earlier = ledger.elements_of(transaction, owner)
    loaded = Loaded()
    for element in schema.ELEMENTS.values():  # Nodes come before the relationships between them.
        if element.name in given or element.name in earlier:
            _load(transaction, owner, element, given.get(element.name), restore, loaded)
    sweep(transaction)
    return loaded


def _load(
    transaction: Transaction, owner: str, element: Element, table: Table | None, restore: bool, loaded: Loaded
) -> None:
    old = ledger.recall(transaction, element, owner)
    new = {name: rows for name, rows in old.items() if name != owner}
    if table:
        rows, strays = _placed(transaction, element, table.to_arrow(), family(owner) in element.owners)
        new[owner] = ledger.in_order(element, rows)
        if strays and not table.incidental:
            loaded.notes.append(_left_out(element, len(table.frame) - len(rows), strays))
    if old == new and not restore:
        return
    before, after = ledger.keyed(element, old), ledger.keyed(element, new)
    if restore:
        names = {name for rows in (*old.values(), *new.values()) for name in rows.column_names}
        before = as_in_graph(
            transaction, owner, element, {*before, *after}, names - {each.name for each in element.address}
        )
        # A gap that the user filled is an addition, not a correction.
        before = {key: {name: row[name] for name in row if name in after.get(key, row)} for key, row in before.items()}
    edits = with_moves(difference(before, after), element.key)
    loaded.conflicts += apply_edits(transaction, owner, element, edits)
    ledger.record(transaction, element, owner, new.get(owner))
    if restore or not (table and table.incidental):
        if element.combine and not restore:  # Count the owner's own rows, not what they combine into.
            own = ({owner: tables[owner]} if owner in tables else {} for tables in (old, new))
            edits = difference(*(ledger.keyed(element, tables) for tables in own))
        loaded.changes += count_changes(edits, element.key)


def _placed(transaction: Transaction, element: Element, rows: pa.Table, creates: bool) -> tuple[pa.Table, Strays]:
    """The rows whose nodes exist, and the nodes that the others lack."""
    if isinstance(element, Relationship):
        needed = {"start_": element.start, "end_": element.end}
    else:
        assert isinstance(element, Node)
        needed = {} if creates else {"": element}
    strays: Strays = set()
    for prefix, node in needed.items():
        existing = _keys(transaction, node)
        keys = list(zip(*(rows[prefix + name].to_pylist() for name in node.key), strict=True))
        strays |= {(node.name, key[0]) for key in set(keys) - existing}
        rows = rows.filter(pa.array([key in existing for key in keys], pa.bool_()))
    return rows, strays


def _left_out(element: Element, rows: int, strays: Strays) -> str:
    if element is schema.STATE_YEAR:
        codes = some([code for _, code in sorted(strays)])
        return f"Left out {count(rows, 'row')} for years in which the state was not in the system: {codes}."
    nodes = some([f"{label} {key}" for label, key in sorted(strays)])
    return f"Left out {count(rows, f'{element.name} row')}, as there is no {nodes}."


def _keys(transaction: Transaction, node: Node) -> set[Key]:
    match = f"MATCH {cypher.pattern(node)} WHERE NOT x:{RETIRED}"
    return set(map(tuple, cypher.collect(transaction, match, cypher.address(node))))
