"""Applying a publisher's edits to nodes and relationships, around whatever the user has done to them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from westphalia.core import schema
from westphalia.core.elements import Element, Relationship, Row, family
from westphalia.core.merge import Edit, Key, reconcile, reconcile_series
from westphalia.graphdb import catalog, cypher, overrides
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.ledger import ROW_KEY
from westphalia.graphdb.overrides import EXISTS, Override, as_json
from westphalia.graphdb.present import present

RETIRED = "Retired"
"""The label of a node that left its source but carries a user's data. A relationship gets `retired: true`."""


@dataclass
class _Writes:
    created: list[Any] = field(default_factory=list)
    updated: list[Any] = field(default_factory=list)
    """Each an id, its new values, and whether the publisher has withdrawn it."""
    deleted: list[str] = field(default_factory=list)


def apply_edits(transaction: Transaction, owner: str, element: Element, edits: Sequence[Edit]) -> int:
    """Write what the user has not touched, remember what they have, and count the conflicts."""
    creates = family(owner) in element.owners
    names = {name for edit in edits for name in edit.changed}
    graph = present(transaction, element, {edit.key for edit in edits}, names)
    known: dict[Key, dict[str, Override]] = defaultdict(dict)
    for override in overrides.recall(transaction, element):
        known[override.key][override.property] = override
    publishers = {edit.after.get("source") for edit in edits if edit.after}
    writes, found, moved = _Writes(), [], []
    for edit in edits:
        identity, current = graph.get(edit.key, (None, {}))
        earlier, key, after = known.pop(edit.key, {}), edit.moved_to or edit.key, edit.after or {}
        if creates and not identity and (edit.before is not None or EXISTS in earlier):
            found.append(Override(owner, key, EXISTS, False, edit.after is not None))
            continue
        claimed = [name for name, override in earlier.items() if override.yours == as_json(current.get(name))]
        updates, kept = reconcile(edit, current, claimed, element.inseparable)
        if kept and element is schema.DYAD_SERIES and edit.before and after and _aligned(current):
            updates, kept = reconcile_series(edit, current)
        found += [Override(owner, key, name, (current | updates).get(name), after.get(name)) for name in kept]
        moved += [replace(each, key=key) for name, each in earlier.items() if name not in (*edit.changed, EXISTS)]
        if isinstance(element, Relationship):
            if edit.after is None and any(name in current for name in kept):
                # The user's version of this fact stays whole, unless it would count beside another publisher's.
                if publishers - {current.get("source"), None}:
                    writes.updated.append([identity, {"retired": True}, True])
                continue
            if edit.after is None and set(current) <= set(updates):
                writes.deleted.append(str(identity))
                continue
            updates |= {ROW_KEY: key[-1] or None, "retired": edit.after is None or None}
        if identity:
            writes.updated.append([identity, cypher.stored(element, updates), edit.after is None])
        elif creates:
            writes.created.append([key, cypher.stored(element, updates)])
    _write(transaction, element, writes, creates)
    overrides.record(transaction, element, [*found, *moved, *(each for row in known.values() for each in row.values())])
    return sum(override.yours != override.publishers for override in found)


def _aligned(series: Row) -> bool:
    return 0 < len(series.get("years", ())) == len(series.get("values", ()))


def _write(transaction: Transaction, element: Element, writes: _Writes, creates: bool) -> None:
    cypher.create(transaction, element, writes.created)
    if isinstance(element, Relationship):
        cypher.unwind(transaction, "MATCH ()-[x]->() WHERE elementId(x) = row[0] SET x += row[1]", writes.updated)
        cypher.unwind(transaction, "MATCH ()-[x]->() WHERE elementId(x) = row DELETE x", writes.deleted)
        return
    cypher.unwind(transaction, "MATCH (x) WHERE elementId(x) = row[0] SET x += row[1]", writes.updated)
    for withdrawn, verb in ((True, "SET"), (False, "REMOVE")) if creates else ():
        nodes = [identity for identity, _, gone in writes.updated if gone == withdrawn]
        cypher.unwind(transaction, f"MATCH (x) WHERE elementId(x) = row {verb} x:{RETIRED}", nodes)


def as_in_graph(
    transaction: Transaction, owner: str, element: Element, keys: set[Key], names: set[str]
) -> dict[Key, Row]:
    """These rows as the graph has them, after forgetting that any of the owner's values were the user's.

    A load that takes them for its last table puts the publisher's values back.
    """
    known = overrides.recall(transaction, element)
    overrides.record(transaction, element, [each for each in known if each.source != owner])
    graph = present(transaction, element, keys | {each.key for each in known if each.source == owner}, names)
    return {
        key: {name: value for name, value in row.items() if name in names}
        for key, (_, row) in graph.items()
        if not row.get("retired")
    }


def sweep(transaction: Transaction) -> None:
    """Delete the retired nodes that have nothing left but their key and results. Those results must then be redone."""
    if not transaction.run(f"MATCH (x:{RETIRED}) RETURN 1 LIMIT 1").value():
        return
    results = [relationship for relationship in schema.RELATIONSHIPS if relationship.result]
    runs = catalog.runs(transaction)
    for node in schema.NODES:
        had_results = transaction.run(
            f"MATCH (x:{RETIRED}:{node.name}) WHERE size(labels(x)) = 2 AND all(name IN keys(x) WHERE name IN $bare) "
            "AND NOT EXISTS { (x)-[r]-() WHERE NOT type(r) IN $results OR r.run_id IS NULL } "
            "WITH x, size(keys(x)) > $key OR EXISTS { (x)--() } AS had DETACH DELETE x RETURN had",
            bare=[*node.key, *(declared.name for declared in node.results if declared.owner in runs)],
            results=[relationship.name for relationship in results],
            key=len(node.key),
        ).value()
        if any(had_results):
            analyses = [declared.owner for declared in node.results]
            analyses += [owner for each in results if node in (each.start, each.end) for owner in each.owners]
            transaction.run(
                "MATCH (r:Run) WHERE r.analysis IN $analyses SET r.incomplete = true", analyses=analyses
            ).consume()
