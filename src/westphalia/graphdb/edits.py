"""Applying a publisher's edits to nodes and relationships, around whatever the user has done to them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from westphalia import schema
from westphalia.edits.merge import Edit, Key, reconcile, reconcile_series
from westphalia.graphdb import catalog, cypher, overrides
from westphalia.graphdb.journal import Journal
from westphalia.graphdb.ledger import DERIVED, DERIVED_TIES, ROW_KEY
from westphalia.graphdb.overrides import EXISTS, Override
from westphalia.graphdb.present import Stored, as_json, as_record, present
from westphalia.schema.elements import Element, Relationship, Row

RETIRED = "Retired"
"""The label of a node that left its source but carries a user's data. A relationship gets `retired: true`."""


@dataclass
class _Writes:
    created: list[Any] = field(default_factory=list)
    updated: list[Any] = field(default_factory=list)
    """Each an id, its new values, and whether the publisher has withdrawn it."""
    deleted: list[Any] = field(default_factory=list)


class Merge:
    """One owner's edits to one element. They may come in several lots, each about other rows."""

    def __init__(self, journal: Journal, owner: str, element: Element, *, restore: bool = False) -> None:
        """With `restore`, it forgets that any of the owner's values were the user's."""
        self._journal, self._owner, self._element = journal, owner, element
        self._creates = element.is_created_by(owner)
        self._untouched: dict[Key, dict[str, Override]] = defaultdict(dict)
        self._forgotten: set[Key] = set()
        self._recalled = overrides.recall(journal.transaction, element)
        for override in self._recalled:
            if restore and override.source == owner:
                self._forgotten.add(override.key)
            else:
                self._untouched[override.key][override.property] = override
        self.met_corrections = False
        """Some row that it changed carries a correction, from which other values may follow."""
        self._met: list[Override] = []
        self._moved: list[Override] = []

    def as_in_graph(self, keys: set[Key], names: set[str]) -> dict[Key, Row]:
        """These rows as the graph has them. A load that takes them for its last table puts the publisher's back."""
        withdrawn, self._forgotten = self._forgotten, set()
        graph = present(self._journal.transaction, self._element, keys | withdrawn, names)
        return {
            key: {name: value for name, value in stored.row.items() if name in names}
            for key, stored in graph.items()
            if not stored.row.get("retired") or "retired" in stored.derived
        }

    def apply(self, edits: Sequence[Edit]) -> None:
        """Write what the user has not touched, and remember what they have."""
        is_node = not isinstance(self._element, Relationship)  # A relationship is fetched whole.
        names = {name for edit in edits for name in edit.changed} if is_node else set()
        graph = present(self._journal.transaction, self._element, {edit.key for edit in edits}, names)
        publishers = {edit.after.get("source") for edit in edits if edit.after}
        writes = _Writes()
        for edit in edits:
            self._plan(edit, graph.get(edit.key), publishers, writes)
        _write(self._journal, self._element, writes, self._creates)

    def finish(self) -> int:
        """Record the values that are the user's, and count the conflicts."""
        untouched = (override for row in self._untouched.values() for override in row.values())
        if self._recalled or self._met:
            overrides.record(self._journal.transaction, self._element, [*self._met, *self._moved, *untouched])
        return sum(override.yours != override.publishers for override in self._met)

    def _plan(self, edit: Edit, stored: Stored | None, publishers: set[str | None], writes: _Writes) -> None:
        element, key, after = self._element, edit.moved_to or edit.key, edit.after or {}
        earlier = self._untouched.pop(edit.key, {})
        if self._creates and not stored and (edit.before is not None or EXISTS in earlier):
            self._met.append(Override(self._owner, key, EXISTS, False, edit.after is not None))
            return
        if self._creates and not (stored or earlier):  # A new row, as most are, has nothing to be reconciled with.
            key_property = {ROW_KEY: key[-1] or None} if isinstance(element, Relationship) else {}
            writes.created.append([key, cypher.stored(element, after) | key_property])
            return
        self.met_corrections |= bool(stored and stored.last_followed.values)
        # What only follows from a correction is not the user's. It is put back, and will follow again.
        reverted = {name: (edit.before or {}).get(name) for name in stored.derived} if stored else {}
        current = (
            {name: value for name, value in (stored.row | reverted).items() if value is not None} if stored else {}
        )
        claimed = [name for name, override in earlier.items() if override.yours == as_json(current.get(name))]
        updates, kept = reconcile(edit, current, claimed, _inseparable(element, edit, current))
        if kept and element.periods and edit.before and after and _aligned(current, element.periods):
            updates, kept = reconcile_series(edit, current, element.periods)
        self._met += [Override(self._owner, key, name, (current | updates).get(name), after.get(name)) for name in kept]
        self._moved += [
            replace(override, key=key) for name, override in earlier.items() if name not in (*edit.changed, EXISTS)
        ]
        if isinstance(element, Relationship):
            if stored and edit.after is None and any(name in current for name in kept):
                # The user's version of this fact stays whole, unless it would count beside another publisher's.
                if publishers - {current.get("source"), None}:
                    writes.updated.append([stored.identity, {"retired": True}, True])
                else:  # With no published row to derive them from, its derived values become the user's.
                    writes.updated.append([stored.identity, {DERIVED: None}, True])
                return
            if stored and edit.after is None and set(current) <= set(updates):
                writes.deleted.append([stored.identity])
                return
            updates = reverted | updates | {ROW_KEY: key[-1] or None, "retired": edit.after is None or None}
        if stored and (put_back := set(reverted).intersection(updates)):
            last = stored.last_followed
            updates[DERIVED] = as_record(replace(last, derived=[name for name in last.derived if name not in put_back]))
        if stored:
            writes.updated.append([stored.identity, cypher.stored(element, updates), edit.after is None])
        elif self._creates:
            writes.created.append([key, cypher.stored(element, updates)])


def _inseparable(element: Element, edit: Edit, current: Row) -> Collection[str]:
    """An episode's published levels need not stay with the user's first year, as they are realigned to it."""
    if element.name == "IN_DISPUTE_WITH":
        is_published = current.get("hostility_by_year") == (edit.before or {}).get("hostility_by_year")
        return () if is_published else element.inseparable
    return element.inseparable


def _aligned(series: Row, periods: str) -> bool:
    return 0 < len(series.get(periods, ())) == len(series.get("values", ()))


def _write(journal: Journal, element: Element, writes: _Writes, creates: bool) -> None:
    match = cypher.by_id(element)
    if isinstance(element, Relationship):
        journal.unwind(cypher.creation(element), writes.created)
        journal.unwind(f"{match} SET x += row[1]", writes.updated)
        journal.unwind(f"{match} DELETE x", writes.deleted)
        return
    # Which nodes there are is settled at once, because the rest of the load asks.
    cypher.unwind(journal.transaction, cypher.creation(element), writes.created)
    journal.unwind(f"{match} SET x += row[1]", writes.updated, element.name)
    if creates:
        withdrawn = [[identity] for identity, _, gone in writes.updated if gone]
        cypher.unwind(journal.transaction, f"{match} SET x:{RETIRED}", withdrawn)
        remaining = [[identity] for identity, _, gone in writes.updated if not gone]
        cypher.unwind(journal.transaction, f"{match} AND x:{RETIRED} REMOVE x:{RETIRED}", remaining)


def sweep(journal: Journal) -> None:
    """Delete the retired nodes that have nothing left but their key and results. Those results must then be redone."""
    labels = journal.transaction.run(f"MATCH (x:{RETIRED}) UNWIND labels(x) AS label RETURN DISTINCT label").value()
    results = [relationship for relationship in schema.relationships() if relationship.result]
    runs = catalog.runs(journal.transaction) if labels else {}
    for node in (node for node in schema.nodes() if node.name in labels):
        if catalog.is_unclaimed(journal.transaction, node):
            continue
        analyses = [declared.owner for declared in node.results]
        analyses += [owner for result in results if node in (result.start, result.end) for owner in result.owners]
        row = {
            "key": list(node.key),
            "bare": [
                *node.key,
                DERIVED,
                DERIVED_TIES,
                *(declared.name for declared in node.results if declared.owner in runs),
            ],
            "results": {result.name: [declared.name for declared in result.properties] for result in results},
            "analyses": analyses,
        }
        journal.unwind(
            f"MATCH (x:{RETIRED}) WHERE {cypher.is_ours('x', node)} AND size(labels(x)) = 2 "
            "AND all(name IN keys(x) WHERE name IN row.bare) "
            "AND NOT EXISTS { (x)-[r]-() WHERE r.run_id IS NULL OR row.results[type(r)] IS NULL "
            "OR any(name IN keys(r) WHERE NOT name IN row.results[type(r)]) } "
            "WITH row, x, size(keys(x)) > size(row.key) OR EXISTS { (x)--() } AS had_results DETACH DELETE x "
            "WITH DISTINCT row, had_results WHERE had_results "
            "MATCH (r:Run) WHERE r.analysis IN row.analyses SET r.incomplete = true",
            [row],
        )
