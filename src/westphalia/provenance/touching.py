"""Which of a user's edits touch a panel, and how much of it they change."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from westphalia import schema
from westphalia.provenance import UserEdit
from westphalia.provenance.checksums import ColumnChecksums, row_hashes
from westphalia.states.panel import Panel
from westphalia.states.years import Years

_KEYS = ("ccode", "ccode1", "ccode2", "year", "month", "leader_id", "took_office")


@dataclass(frozen=True)
class Effect:
    rows: int
    """That the edits change, add or remove."""
    columns: Sequence[str]


def may_touch(edit: UserEdit, years: Years, *, looks_back: bool) -> bool:
    """False only for an edit that cannot change a row of these years. With `looks_back`, any earlier one can."""
    if edit.years is None:
        return True
    if edit.years.first > years.last:
        return edit.element == "ACTED_AGAINST"  # Its deaths make an earlier onset fatal.
    # Peace years count the disputes and memberships of all earlier years, and relevance carries borders forward.
    # An event decides whether a later one is an onset, and a spell in office how long the next has lasted.
    is_remembered = edit.element in {"IN_DISPUTE_WITH", "CONTIGUOUS", "ACTED_AGAINST", "LED"} or (
        edit.element == schema.STATE_YEAR.name
        and (edit.change != "changed" or bool({"start_date", "end_date"} & edit.values.keys()))
    )
    return looks_back or is_remembered or edit.years.last >= years.first - 1


def effect_of_edits(panel: Panel, unedited: Panel) -> Effect:
    (keys, rows, columns), (other_keys, other_rows, other_columns) = _hashed(panel), _hashed(unedited)
    changed = np.union1d(keys[~np.isin(rows, other_rows)], other_keys[~np.isin(other_rows, rows)])
    return Effect(len(changed), [name for name in columns if columns[name] != other_columns.get(name)])


def _hashed(panel: Panel) -> tuple[NDArray[np.uint64], NDArray[np.uint64], dict[str, str]]:
    """Each row's key, each row, and each column."""
    keys, rows, columns = [], [], ColumnChecksums()
    for part in panel.parts():
        keys.append(row_hashes(part.select([name for name in _KEYS if name in part.column_names])))
        rows.append(row_hashes(part))
        columns.update(part)
    return np.concatenate(keys), np.concatenate(rows), columns.by_column()
