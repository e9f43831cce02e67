"""Where the graph differs from what its sources gave, which is where the user has edited it."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from westphalia import schema
from westphalia.edits.merge import Edit, difference, with_moves
from westphalia.graphdb import catalog, ledger
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.present import Stored, as_json, present
from westphalia.graphdb.values import describe
from westphalia.provenance import Provenance, UserEdit
from westphalia.provenance.checksums import differing_rows
from westphalia.schema.elements import Element, Node, Row, Series
from westphalia.states.history import History
from westphalia.states.reads import Reads
from westphalia.states.years import Years


def trace(
    transaction: Transaction, history: History, reads: Reads, ccodes: Collection[int] | None = None
) -> Provenance:
    """Where the tables that were read for `reads` come from. They hold only the states `ccodes`, if that is given."""
    loaded, runs, tables = catalog.sources(transaction), catalog.runs(transaction), history.tables
    added = catalog.added_columns(loaded)
    named = tables[schema.STATE_YEAR.name].column_names if schema.STATE_YEAR.name in tables else []
    series = [name for name, stored in history.added.items() if isinstance(stored, Series)]
    owners = {*reads.owners, *(added[name].owner for name in (*named, *series) if name in added)}
    owners.update(monthly.owner for monthly in history.monthly.values())
    owners.update(schema.STATE_YEAR[name].owner for name in named if name in schema.STATE_YEAR)
    owners.update(*(schema.by_name()[name].owners for name in tables if schema.by_name()[name].once_loaded))
    owners.update(*(loaded[name].get("consults", ()) for name in owners & loaded.keys()))
    chosen: dict[str, Collection[str]] = {
        schema.DYAD_SERIES.name: series,
        schema.MONTHLY_SERIES.name: history.monthly,
        "MEASURED": reads.indicators,
    }
    unedited, edits = {}, []
    for name, table in tables.items():
        element = schema.by_name()[name]
        unedited[name] = as_published(transaction, element, table, chosen.get(name))
        for column in {"ccode", "start_ccode", "end_ccode"}.intersection(table.column_names if ccodes else ()):
            unedited[name] = unedited[name].filter(pc.field(column).isin(ccodes))
        if unedited[name].equals(table):
            unedited[name] = table  # So that a large table is not held twice.
        edits += find_edits(transaction, element, unedited[name], table)
    return Provenance(
        sources={name: source for name, source in loaded.items() if name in owners},
        runs={name: run for name, run in runs.items() if name in owners},
        inputs=tables,
        unedited=unedited,
        edits=edits,
    )


def as_published(
    transaction: Transaction, element: Element, table: pa.Table, chosen: Collection[str] | None = None
) -> pa.Table:
    """The table as its sources gave it. What has no source, as a result or a column set by hand, stays as it is.

    `chosen` are the series or the indicators that the table was read for.
    """
    if element.result:
        return table
    names = table.column_names if element is schema.STATE_YEAR else chosen if element.periods else None
    by_owner = ledger.recall(transaction, element, names=names)
    created = {owner: rows for owner, rows in by_owner.items() if element.is_created_by(owner)}
    if element.combine:
        address = [declared.name for declared in element.address]
        combined = (dict(zip(address, key, strict=False)) | row for key, row in ledger.keyed(element, created).items())
        created = {"": pa.Table.from_pylist(list(combined), table.schema)}
    published = pa.concat_tables([table.slice(0, 0), *(_shaped(rows, table.schema) for rows in created.values())])
    loaded = catalog.sources(transaction)
    if isinstance(element, Node):
        added = catalog.added_columns(loaded)
        unowned = [name for name in table.column_names if not element.is_fact(name) and name not in added]
        others = [rows for owner, rows in by_owner.items() if not element.is_created_by(owner)]
        for rows in (*others, table.select([*element.key, *unowned])):
            published = _with_columns(published, rows, element.key)
    elif element.periods:
        owned = pa.array(catalog.series_of(loaded, element), pa.string())
        published = pa.concat_tables([published, table.filter(~pc.field("name").isin(owned))])
    elif chosen is not None:
        published = published.filter(pc.field("end_code").isin(pa.array(chosen, pa.string())))
    return ledger.in_order(element, published)


def find_edits(transaction: Transaction, element: Element, published: pa.Table, table: pa.Table) -> list[UserEdit]:
    """How two tables of the element with the same columns differ."""
    if published.equals(table):
        return []
    before, after = (ledger.keyed(element, {"": rows}) for rows in differing_rows(published, table))
    edits = with_moves(difference(before, after), element.key)
    stored = present(transaction, element, {edit.key for edit in edits}, table.column_names) if edits else {}
    return [_described(element, edit, stored.get(edit.key)) for edit in edits]


def _shaped(rows: pa.Table, wanted: pa.Schema) -> pa.Table:
    columns = [
        rows[field.name].cast(field.type, safe=False)
        if field.name in rows.column_names
        else pa.nulls(len(rows), field.type)
        for field in wanted
    ]
    return pa.table(columns, schema=wanted)


def _with_columns(nodes: pa.Table, rows: pa.Table, key: tuple[str, ...]) -> pa.Table:
    """With the values of `rows` in the columns that both have. Arrow's own join takes no lists."""
    shared = [field for field in nodes.schema if field.name in rows.column_names and field.name not in key]
    if not shared:
        return nodes
    given, wanted = (pd.MultiIndex.from_frame(table.select(key).to_pandas()) for table in (rows, nodes))
    first = np.flatnonzero(~given.duplicated())  # Only keys that a user has removed can come twice.
    places = given[first].get_indexer(wanted)
    taken = _shaped(rows, pa.schema(shared)).take(first).take(pa.array(places, mask=places < 0))
    return pa.table({name: (taken if name in taken.column_names else nodes)[name] for name in nodes.column_names})


def _described(element: Element, edit: Edit, stored: Stored | None) -> UserEdit:
    address = dict(zip((declared.name for declared in element.address), edit.key, strict=False))
    before, after = edit.before or {}, edit.after or {}
    values = {name: after.get(name) for name in edit.changed} if edit.after is not None else {}
    years = list(_years({**address, **before}, {**address, **after}))
    if element.periods:
        old, new = (
            dict(zip(row.get(element.periods, ()), row.get("values", ()), strict=False)) for row in (before, after)
        )
        periods = [period for period in old | new if old.get(period) != new.get(period)]
        values = {str(period): new.get(period) for period in periods} if after else {}
        years = [month // 100 for month in periods] if element is schema.MONTHLY_SERIES else periods
    is_made_by_hand = not isinstance(element, Node) and element.key and stored and not stored.has_row_key
    # What looks added may be a publisher's row, under a corrected key or kept after it was withdrawn.
    if edit.before is None and not is_made_by_hand:
        values = {}
    return UserEdit(
        element=element.name,
        where=describe(element, address | (before or after)),
        change="added" if edit.before is None else "deleted" if edit.after is None else "changed",
        values=as_json(values),
        follows=bool(stored and set(edit.changed) <= set(stored.derived)),
        years=Years(min(years), max(years)) if years else None,
    )


def _years(*rows: Row) -> Iterator[int]:
    return (row[name] for row in rows for name in ("year", "from_year", "to_year") if row.get(name) is not None)
