"""The three-way merge of what a publisher said last time, what it says now, and what the graph holds.

A value in the graph that differs from the last load is the user's, and stays.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from westphalia.schema.elements import Row
from westphalia.words import count

Key = tuple[Any, ...]


@dataclass(frozen=True)
class Edit:
    """A row that the publisher added (`before` is None), withdrew (`after` is None) or revised."""

    key: Key
    before: Row | None
    after: Row | None
    moved_to: Key | None = None
    """Its key from now on, where the revision changes that."""

    @cached_property
    def changed(self) -> list[str]:
        before, after = self.before or {}, self.after or {}
        if not (before and after):
            return list(before or after)
        return [name for name in before | after if before.get(name) != after.get(name)]


@dataclass(frozen=True)
class Changes:
    """Counts of values. A row that has nothing but its key counts as one."""

    added: int = 0
    revised: int = 0
    removed: int = 0

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(self.added + other.added, self.revised + other.revised, self.removed + other.removed)

    def __str__(self) -> str:
        return f"{count(self.added, 'value')} added, {self.revised:,} revised, {self.removed:,} removed"


def difference(old: Mapping[Key, Row], new: Mapping[Key, Row]) -> list[Edit]:
    return [Edit(key, old.get(key), new.get(key)) for key in {**old, **new} if old.get(key) != new.get(key)]


def with_moves(edits: Sequence[Edit], key: Collection[str]) -> list[Edit]:
    """A spell whose first year was revised has a new key, but is the same spell, and the user's edits go with it.

    So a withdrawn spell and an added one become one revision if the rest of their key is equal and they overlap.
    """
    if "from_year" not in key:
        return list(edits)

    def kin(edit: Edit, row: Row) -> Key:
        return *edit.key[:-1], *(row.get(name) for name in key if name != "from_year")

    withdrawn = defaultdict(list)
    for edit in edits:
        if edit.before and edit.after is None:
            withdrawn[kin(edit, edit.before)].append((edit.key, edit.before))
    merged = {edit.key: edit for edit in edits}
    for edit in edits:
        if withdrawn and edit.before is None and (new := edit.after):
            for old_key, old in withdrawn.get(kin(edit, new), ()):
                overlaps = (
                    old.get("from_year", 0) <= new.get("to_year", 0) + 1
                    and new.get("from_year", 0) <= old.get("to_year", 0) + 1
                )
                if overlaps and not merged[old_key].moved_to:
                    merged[old_key] = Edit(old_key, old, new, moved_to=merged.pop(edit.key).key)
                    break
    return list(merged.values())


def count_changes(edits: Iterable[Edit], key: Iterable[str]) -> Changes:
    """How many values the edits add, revise and remove. A row's key is no value, unless it is revised."""
    added = revised = removed = 0
    keyed = set(key)
    for edit in edits:
        if edit.before is None:
            added += len(set(edit.changed) - keyed) or 1
        elif edit.after is None:
            removed += len(set(edit.changed) - keyed) or 1
        else:
            added += sum(name not in edit.before for name in edit.changed)
            removed += sum(name not in edit.after for name in edit.changed)
            revised += sum(name in edit.before and name in edit.after for name in edit.changed)
    return Changes(added, revised, removed)


def reconcile_series(edit: Edit, current: Row, periods: str = "years") -> tuple[Row, list[str]]:
    """A revised series, merged period by period, so that one corrected value does not hold back all the others."""
    before, after, mine = (
        dict(zip(map(str, row[periods]), row["values"], strict=True))
        for row in (edit.before or {}, edit.after or {}, current)
    )
    updates, kept = reconcile(Edit(edit.key, before, after), mine)
    merged = sorted((int(period), value) for period, value in (mine | updates).items() if value is not None)
    conflict = any(mine.get(period) != after.get(period) for period in kept)
    series = {periods: [period for period, _ in merged], "values": [value for _, value in merged]}
    return series, ["values"] if conflict else []


def reconcile(
    edit: Edit, current: Row, claimed: Collection[str] = (), inseparable: Collection[str] = ()
) -> tuple[Row, list[str]]:
    """The values to write, where None removes one, and the changed properties that stay as the user has them.

    `claimed` are known to be the user's even though the publisher's last value happens to equal them.
    """
    before, after, changed = edit.before or {}, edit.after or {}, edit.changed
    users = {name for name in (*changed, *inseparable) if name in claimed or current.get(name) != before.get(name)}
    if edit.before is None:  # A row that comes back may still hold values from its last time, which are nobody's edit.
        users = {name for name in users if name in claimed or current.get(name) != after.get(name)}
    if users & set(inseparable):
        users.update(inseparable)
    return {name: after.get(name) for name in changed if name not in users}, [name for name in changed if name in users]
