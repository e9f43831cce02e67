"""Loading a source: the difference from its last load, in the caller's write."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from westphalia import schema
from westphalia.edits.merge import Changes, Key, count_changes, difference, with_moves
from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog, cypher, ledger
from westphalia.graphdb.edits import RETIRED, Merge, sweep
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.journal import Journal
from westphalia.interpreter import rare_cycle_collection
from westphalia.schema.elements import Element, Node, Property, Relationship
from westphalia.schema.table import SeriesTable, Table
from westphalia.words import count, some

Strays = set[tuple[str, Any]]
"""Labels, each with the first part of a key."""
Tables = Mapping[str, pa.Table]
"""One element's, by owner."""
_SLICE_VALUES = 500_000


@dataclass
class Loaded:
    changes: Changes = field(default_factory=Changes)
    conflicts: int = 0
    met_corrections: bool = False
    notes: list[str] = field(default_factory=list)


@rare_cycle_collection()
def load_tables(journal: Journal, owner: str, tables: Sequence[Table], *, restore: bool = False) -> Loaded:
    """Make `tables` the owner's part of the graph. What it had before and they lack is withdrawn.

    With `restore`, the publisher's values also replace the user's corrections and deletions.
    """
    given = {table.element.name: table for table in tables}
    if undeclared := [name for name in given if name not in schema.by_name()]:
        raise WestphaliaError(f"{owner} gives a table of {undeclared[0]}, which is not among its `elements`.")
    relationships = [table.element for table in tables if isinstance(table.element, Relationship)]
    if others := [element.name for element in relationships if not element.is_created_by(owner)]:
        raise WestphaliaError(f"{owner} gives a table of {others[0]}, and is not among its `owners`.")
    loaded = catalog.sources(journal.transaction)
    _refuse_taken(owner, [column for table in tables for column in table.added], catalog.added_columns(loaded))
    _refuse_taken(owner, [series for table in tables for series in table.monthly], catalog.monthly_series(loaded))
    earlier = ledger.elements_of(journal.transaction, owner)
    load = _Load(journal, owner, restore)
    for element in schema.by_name().values():  # Nodes come before the relationships between them.
        if element.name not in given and element.name not in earlier:
            continue
        if element.periods:
            had = [name for name, series in catalog.series_of(loaded, element).items() if series.owner == owner]
            load.series(element, given.get(element.name), had)
        else:
            load.element(element, given.get(element.name))
    sweep(journal)
    return load.loaded


def _refuse_taken(owner: str, columns: Sequence[Property], taken: Mapping[str, Property]) -> None:
    for name in (column.name for column in columns):
        if name in taken and taken[name].owner != owner:
            raise WestphaliaError(f"The column {name} already belongs to {taken[name].owner}. Remove that first.")


@dataclass
class _Load:
    journal: Journal
    owner: str
    restore: bool
    loaded: Loaded = field(default_factory=Loaded)

    def element(self, element: Element, table: Table | None) -> None:
        old = ledger.recall(self.journal.transaction, element, self.owner)
        new = {name: rows for name, rows in old.items() if name != self.owner}
        is_incidental = bool(table and table.incidental)
        if table:
            new[self.owner] = self._placed(element, table.to_arrow(), quietly=is_incidental)
        if old == new and not self.restore:
            return
        self._merge(element, old, new, counted=self.restore or not is_incidental)
        if self.owner in old:
            self.journal.discard("Ledger", ledger.parts_of(self.journal.transaction, element, self.owner))
        if table:
            ledger.record(self.journal, element, self.owner, new[self.owner])

    def series(self, element: Element, table: Table | None, had: Sequence[str]) -> None:
        """One at a time, so that memory does not grow with their number."""
        transaction = self.journal.transaction
        assert table is None or isinstance(table, SeriesTable)
        given = set(table.names) if table else set()
        superseded = ledger.parts_of(transaction, element, self.owner)
        for name in sorted(given.union(had)):
            old, new = ledger.recall(transaction, element, self.owner, [name]), {}
            if table and name in given:
                new[self.owner] = self._placed(element, table.one_series(name), quietly=False)
                ledger.record(self.journal, element, self.owner, new[self.owner], name)
            if old != new or self.restore:
                self._merge(element, old, new, counted=True)
        self.journal.discard("Ledger", superseded)

    def _placed(self, element: Element, rows: pa.Table, *, quietly: bool) -> pa.Table:
        placed, strays = _placed(self.journal.transaction, element, rows, element.is_created_by(self.owner))
        if strays and not quietly:
            self.loaded.notes.append(_left_out(element, len(rows) - len(placed), strays))
        return ledger.in_order(element, placed)

    def _merge(self, element: Element, old: Tables, new: Tables, *, counted: bool) -> None:
        merge = Merge(self.journal, self.owner, element, restore=self.restore)
        for old_rows, new_rows in _slices(element, old, new):
            before, after = ledger.keyed(element, old_rows), ledger.keyed(element, new_rows)
            if self.restore:
                names = {name for rows in (*old.values(), *new.values()) for name in rows.column_names}
                before = merge.as_in_graph({*before, *after}, names - {part.name for part in element.address})
                # A gap that the user filled is an addition, not a correction.
                before = {
                    key: {name: row[name] for name in row if name in after.get(key, row)} for key, row in before.items()
                }
            edits = with_moves(difference(before, after), element.key)
            merge.apply(edits)
            if element.combine and not self.restore:  # Count the owner's own rows, not what they combine into.
                owned = ({self.owner: rows[self.owner]} if self.owner in rows else {} for rows in (old_rows, new_rows))
                edits = difference(*(ledger.keyed(element, rows) for rows in owned))
            if counted:
                self.loaded.changes += count_changes(edits, element.key)
        self.loaded.conflicts += merge.finish()
        self.loaded.met_corrections |= merge.met_corrections


def _slices(element: Element, old: Tables, new: Tables) -> Iterator[tuple[Tables, Tables]]:
    """A wide table of state-years a few years at a time, as a value takes thirty times its size in Python."""
    tables = [*old.values(), *new.values()]
    slices = sum(len(table) * table.num_columns for table in tables) // _SLICE_VALUES + 1
    if element is not schema.STATE_YEAR or slices == 1:
        yield old, new
        return
    for remainder in range(slices):
        yield (
            {name: rows.filter(rows["year"].to_numpy() % slices == remainder) for name, rows in old.items()},
            {name: rows.filter(rows["year"].to_numpy() % slices == remainder) for name, rows in new.items()},
        )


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
    """They come from the key's index, which the server uses only if it is told that they are there."""
    keyed = " AND ".join(f"{part} IS NOT NULL" for part in cypher.address(node))
    match = f"MATCH {cypher.pattern(node)} WHERE {keyed} AND NOT x:{RETIRED}"
    return set(map(tuple, cypher.collect(transaction, match, cypher.address(node))))
