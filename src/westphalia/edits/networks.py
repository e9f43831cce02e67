"""A user's edits to a stored network: how its tables in the graph differ from those that were last read from its files.

When the files are read again, the edits are carried over to the new tables, by the rules of `merge`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from westphalia.schema.network_tables import Tables
from westphalia.schema.networks import ENDS, KEYS, PERIOD, TIE, UNIT, UNIT_PERIOD


@dataclass(frozen=True)
class TableEdits:
    """Every frame is indexed by the element's key."""

    before: pd.DataFrame
    now: pd.DataFrame
    deleted: pd.Index
    changed: pd.DataFrame
    """For each row that was changed or added: which of its values are the user's."""

    def __len__(self) -> int:
        return len(self.deleted) + len(self.changed)


def find_edits(loaded: Tables, present: Tables) -> dict[str, TableEdits]:
    edits = {}
    for element, keys in KEYS.items():
        before, now = loaded[element].set_index(keys), present[element].set_index(keys)
        now = now[~now.index.duplicated()]
        if before.equals(now):
            edits[element] = TableEdits(before, now, deleted=before.index[:0], changed=now[:0].notna())
            continue
        changed = _differ(now, before)
        is_edited = changed.any(axis="columns") | ~now.index.isin(before.index)
        edits[element] = TableEdits(before, now, deleted=before.index.difference(now.index), changed=changed[is_edited])
    return edits


def carry_over(edits: Mapping[str, TableEdits], new: Tables) -> tuple[Tables, list[str]]:
    """The new tables with the edits made to them, and each value that the files have changed too, in words.

    What the user deleted stays deleted, a unit with all that refers to it. A row that the user changed stays whole even
    if the files withdraw it, and so do the unit and the period that it refers to.
    """
    tables: dict[str, pd.DataFrame] = {}
    conflicts: list[str] = []
    for element, edit in edits.items():
        table = new[element].set_index(KEYS[element])
        if len(edit):
            conflicts += _conflicts(element, edit, table)
            table = _edited(edit, table)
        tables[element] = table.reset_index()
    for element, columns in ((UNIT_PERIOD, ["id"]), (TIE, ENDS)):
        tables[element] = tables[element][~tables[element][columns].isin(list(edits[UNIT].deleted)).any(axis="columns")]
    for element, referring in ((UNIT_PERIOD, TIE), (UNIT, TIE), (UNIT, UNIT_PERIOD), (PERIOD, UNIT_PERIOD)):
        kept = edits[referring].changed.index.to_frame(index=False)
        needed = pd.concat(kept.rename(columns={end: "id"}) for end in ENDS) if referring == TIE else kept
        lacking = needed.set_index(KEYS[element]).index.difference(tables[element].set_index(KEYS[element]).index)
        if len(rows := edits[element].now[edits[element].now.index.isin(lacking)]):
            tables[element] = pd.concat([tables[element], rows.reset_index()], ignore_index=True)
    return tables, conflicts


def describe(element: str, key: object) -> str:
    parts = key if isinstance(key, tuple) else (key,)
    return f"{element} ({', '.join(f'{name} {part}' for name, part in zip(KEYS[element], parts, strict=True))})"


def _differ(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """For each of the first's values. The other's is missing where it lacks the row or the column."""
    other = other.reindex(index=one.index, columns=one.columns)
    return (one != other) & ~(one.isna() & other.isna())


def _edited(edit: TableEdits, table: pd.DataFrame) -> pd.DataFrame:
    rows = edit.now.loc[edit.changed.index]
    is_withdrawn = ~rows.index.isin(table.index)
    table = table[~table.index.isin(edit.deleted)]
    table = table.reindex(table.index.append(rows.index[is_withdrawn]))
    for name in rows:
        is_users = edit.changed[name].to_numpy() | (is_withdrawn & (name in table))
        if is_users.any():
            values = rows[name][is_users]
            given = table[name].mask(table.index.isin(values.index)) if name in table else values[:0]
            table[name] = pd.concat([given.dropna(), values])
    return table


def _conflicts(element: str, edit: TableEdits, table: pd.DataFrame) -> Iterator[str]:
    theirs = table[table.index.isin(edit.changed.index)]
    is_users = edit.changed.reindex(index=theirs.index, columns=theirs.columns, fill_value=False)
    clashes = (is_users & _differ(theirs, edit.before) & _differ(theirs, edit.now)).stack()
    for *key, name in clashes.index[clashes.to_numpy(bool)]:
        row = tuple(key) if len(key) > 1 else key[0]
        yours, in_file = edit.now.loc[row, name], theirs.loc[row, name]
        yield f"{name} of {describe(element, row)} is {yours}, and {in_file} in the file"
