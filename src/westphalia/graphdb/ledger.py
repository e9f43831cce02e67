"""The tables that each source loaded last, kept in the graph so that they commit together with it.

A later load compares against them, which is how it tells the publisher's changes from the user's.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from westphalia.edits.merge import Key
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.journal import Journal
from westphalia.schema.elements import Element, Relationship, Row, family

ROW_KEY = "row_key"
"""On a loaded relationship: its key as the publisher gave it, so that it is found after a user corrects that."""
DERIVED = "_derived"
"""On a row that a user corrected: which of its values only follow from the correction."""
DERIVED_TIES = "_derived_ties"
"""On an `Alliance`: the ties that were made for members of the user's, so that one that they delete stays deleted."""
_SHORT_LISTS = {"defenders", "supporters", "hostility_by_year"}
"""Two rows may differ in nothing else."""
_PART_BYTES, _PART_COLUMNS = 16 * 2**20, 20
"""A table is kept in parts, so that each fits a transaction and a reader can fetch just those that it needs."""


def elements_of(transaction: Transaction, owner: str) -> list[str]:
    return transaction.run("MATCH (l:Ledger {owner: $owner}) RETURN DISTINCT l.element", owner=owner).value()


def recall(
    transaction: Transaction, element: Element, owner: str | None = None, names: Collection[str] | None = None
) -> dict[str, pa.Table]:
    """By owner: every table of the element, or one owner's and those of the others with whom it shares the element.

    `names` are the properties of a node, or the series, that matter. Others may come too if they are stored with them.
    """
    parts = transaction.run(
        "MATCH (l:Ledger {element: $element}) WHERE ($owner IS NULL OR l.owner = $owner) "
        "AND ($names IS NULL OR l.holds IS NULL OR any(name IN l.holds WHERE name IN $names)) "
        "WITH l ORDER BY l.owner, l.part RETURN l.owner, l.parquet",
        element=element.name,
        owner=None if element.combine else owner,
        names=None if names is None else list(names),
    )
    tables = defaultdict(list)
    for name, parquet in parts:
        tables[name].append(pq.ParquetFile(pa.BufferReader(parquet)).read())
    whole = {name: _joined(element, owned) for name, owned in tables.items()}
    if element.periods and names is not None:
        return {
            name: table.filter(pc.field("name").isin(pa.array(list(names), pa.string())))
            for name, table in whole.items()
        }
    return whole


def record(journal: Journal, element: Element, owner: str, table: pa.Table, series: str | None = None) -> None:
    """Add a table, or one of its series. The caller discards the parts that it replaces."""
    for number, (holds, part) in enumerate(_parts(element, table)):
        packed = pa.BufferOutputStream()
        pq.write_table(part, packed, compression="zstd")
        entry = {"owner": owner, "element": element.name, "part": number, "holds": [series] if series else holds}
        journal.keep("Ledger", entry | {"parquet": packed.getvalue().to_pybytes()})


def parts_of(transaction: Transaction, element: Element, owner: str) -> list[str]:
    """The ids of the nodes that hold the owner's table."""
    match = "MATCH (l:Ledger {owner: $owner, element: $element})"
    return transaction.run(f"{match} RETURN elementId(l)", owner=owner, element=element.name).value()


def _parts(element: Element, table: pa.Table) -> Iterator[tuple[list[str] | None, pa.Table]]:
    """A node's table is cut between columns, each part with their names, and a relationship's between rows."""
    if isinstance(element, Relationship):
        rows = max(len(table), 1) // (table.nbytes // _PART_BYTES + 1) + 1
        yield from ((None, table.slice(first, rows)) for first in range(0, max(len(table), 1), rows))
        return
    names = [name for name in table.column_names if name not in element.key]
    for first in range(0, max(len(names), 1), _PART_COLUMNS):
        holds = names[first : first + _PART_COLUMNS]
        yield holds, table.select([*element.key, *holds])


def _joined(element: Element, parts: Sequence[pa.Table]) -> pa.Table:
    if isinstance(element, Relationship):
        return pa.concat_tables(parts)
    return pa.table({name: part[name] for part in parts for name in part.column_names})


def in_order(element: Element, table: pa.Table) -> pa.Table:
    """Rows in an order that does not depend on the file's: by key, then by date, then by all else."""
    first = [*(declared.name for declared in element.address), *element.key, "start_month", "start_date"]
    keys = {name: table[name] for name in dict.fromkeys([*first, *table.column_names]) if name in table.column_names}
    for name in [name for name, column in keys.items() if pa.types.is_list(column.type)]:
        lists = keys.pop(name)
        if name in _SHORT_LISTS:
            keys[name] = pc.binary_join(lists.cast(pa.list_(pa.string())), " ")
    return table.take(pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys]))


def row_key(element: Element, row: Row) -> str:
    return "|".join(str(row.get(name)) for name in element.key)


def keyed(element: Element, tables: Mapping[str, pa.Table]) -> dict[Key, Row]:
    """The owners' rows combined. A key is the address and, for a relationship, its `row_key`."""
    versions: dict[Key, list[Row]] = defaultdict(list)
    precedence = {name: at for at, name in enumerate(element.owners)}
    for owner in sorted(tables, key=lambda owner: (precedence.get(family(owner), 0), owner)):
        for key, row in _rows(element, tables[owner]).items():
            versions[key].append(row)
    return {key: element.combine(rows) if element.combine else rows[0] for key, rows in versions.items()}


def _rows(element: Element, table: pa.Table) -> dict[Key, Row]:
    address = [declared.name for declared in element.address]
    repeats: Counter[Key] = Counter()
    rows = {}
    for record in table.to_pylist():
        key = tuple(record.pop(name) for name in address)
        if isinstance(element, Relationship):
            natural = (*key, row_key(element, record))
            repeats[natural] += 1
            key = natural if repeats[natural] == 1 else (*key, f"{natural[-1]}#{repeats[natural]}")
        rows[key] = {name: value for name, value in record.items() if value is not None}
    return rows
