"""A user's edits to a stored network: how its tables in the graph differ from those that were last read from its files.

When the files are read again, the edits are carried over to the new tables, by the rules of `merge`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.network import periods
from westphalia.schema.network_tables import POSITION, Tables
from westphalia.schema.networks import ENDS, KEYS, PERIOD, TIE, UNIT, UNIT_PERIOD

REFERENCES = ((UNIT_PERIOD, TIE), (UNIT, TIE), (PERIOD, TIE), (UNIT, UNIT_PERIOD), (PERIOD, UNIT_PERIOD))
"""Each an element, and one whose rows need it."""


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


def carry_over(edits: Mapping[str, TableEdits], new: Tables, *, has_fill: bool = False) -> tuple[Tables, list[str]]:
    """The new tables with the edits made to them, and each value that the files have changed too, in words.

    What the user deleted stays deleted, a unit with all that refers to it. A row that the user changed stays whole even
    if the files withdraw it, and so do the unit and the period that it refers to. Where absent rows are filled, a
    withdrawn period that stays keeps all its rows, or they would pass for zeros.
    """
    if has_fill:
        edits = _with_whole_periods(edits, new[PERIOD]["period"])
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
    for element, referring in REFERENCES:
        kept = edits[referring].changed.index.to_frame(index=False)
        needed = pd.concat(kept.rename(columns={end: "id"}) for end in ENDS) if referring == TIE else kept
        lacking = needed.set_index(KEYS[element]).index.difference(tables[element].set_index(KEYS[element]).index)
        if len(rows := edits[element].now[edits[element].now.index.isin(lacking)]):
            tables[element] = pd.concat([tables[element], rows.reset_index()], ignore_index=True)
    return tables, conflicts


def renumbered(edit: TableEdits, new: pd.DataFrame, kept: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The files' periods and those that `carry_over` kept, with their positions on one timeline.

    The files' are renumbered too, so that the shift does not pass for an edit. An order that the user changed stays.
    """
    before, now, files = (
        table.sort_values(POSITION, kind="stable").index.tolist()
        for table in (edit.before, edit.now, new.set_index("period"))
    )
    wanted = set(kept["period"])
    leading, other = (files, now) if _agree(before, now) else (now, files)
    order = [period for period in _merged(leading, other, wanted) if period in wanted]
    positions = pd.Series(range(1, len(order) + 1), order, dtype=float)
    shifted = new["period"].map(positions)
    if shifted.notna().all():
        new = new.assign(**{POSITION: sorted(shifted)})
    return new, kept.assign(**{POSITION: kept["period"].map(positions)})


def describe(element: str, key: object) -> str:
    parts = key if isinstance(key, tuple) else (key,)
    return f"{element} ({', '.join(f'{name} {part}' for name, part in zip(KEYS[element], parts, strict=True))})"


def _agree(one: Sequence[Any], other: Sequence[Any]) -> bool:
    """Whether the periods that both have are in the same order."""
    shared = {*one} & {*other}
    return [period for period in one if period in shared] == [period for period in other if period in shared]


def _merged(leading: Sequence[Any], other: Sequence[Any], wanted: set[Any]) -> list[Any]:
    """The first order, with the wanted periods of the other placed by their labels, or else by their neighbours."""
    with suppress(WestphaliaError):
        by_label = periods.in_order(pd.Series([*leading, *other])).tolist()
        if not isinstance(by_label[0], str) or (_agree(by_label, leading) and _agree(by_label, other)):
            return by_label
    places = {period: at for at, period in enumerate(leading)}
    ranks = {period: (at, -1) for period, at in places.items()}
    for at, period in enumerate(other):
        if period in wanted and period not in places:
            after = max(places.get(earlier, -1) for earlier in other[: at + 1])
            if min(places.get(later, len(leading)) for later in other[at:]) != after + 1:
                raise WestphaliaError(f"The place of {period} among the other periods cannot be told.")
            ranks[period] = (after, at)
    return sorted(ranks, key=ranks.__getitem__)


def _with_whole_periods(edits: Mapping[str, TableEdits], given: pd.Series) -> dict[str, TableEdits]:
    """In a period that has an edit and is no longer `given`, every row counts as edited."""
    edited = (edits[element].changed.index.get_level_values("period") for element in (PERIOD, UNIT_PERIOD, TIE))
    withdrawn, whole = set().union(*edited) - {*given}, dict(edits)
    for element in (UNIT_PERIOD, TIE):
        rows, changed = edits[element].now.index, edits[element].changed
        is_kept = rows.isin(changed.index) | rows.get_level_values("period").isin(withdrawn)
        whole[element] = replace(edits[element], changed=changed.reindex(rows[is_kept], fill_value=False))
    return whole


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
