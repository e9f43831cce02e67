"""Values that a load found to be the user's, and left alone.

Each is remembered, so that it stays the user's even after a release that happens to agree with it. It is a conflict,
which `status` lists, for as long as it differs from the publisher's.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from westphalia import schema
from westphalia.edits.merge import Key
from westphalia.graphdb import cypher
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.present import as_json, present
from westphalia.schema.elements import Element, Relationship

EXISTS = "(exists)"
"""Stands for a property where the user deleted the whole row."""


@dataclass(frozen=True)
class Override:
    source: str
    key: Key
    property: str
    yours: Any
    publishers: Any


@dataclass(frozen=True)
class Conflict:
    source: str
    where: str
    property: str
    yours: Any
    publishers: Any


def recall(transaction: Transaction, element: Element) -> list[Override]:
    stored = transaction.run(
        "MATCH (o:Override {element: $element}) RETURN o.entry ORDER BY o.entry", element=element.name
    )
    return [Override(source, tuple(key), *rest) for source, key, *rest in map(json.loads, stored.value())]


def record(transaction: Transaction, element: Element, overrides: Iterable[Override]) -> None:
    """Make these all of the element's."""
    transaction.run("MATCH (o:Override {element: $element}) DETACH DELETE o", element=element.name).consume()
    rows = [
        {
            "element": element.name,
            "source": override.source,
            "entry": json.dumps(list(vars(override).values()), default=str),
        }
        for override in overrides
    ]
    cypher.unwind(transaction, f"CREATE (x:Override) SET x = row {cypher.KEEP}", rows)


def open_conflicts(transaction: Transaction) -> list[Conflict]:
    conflicts = defaultdict(list)
    for name in transaction.run("MATCH (o:Override) RETURN DISTINCT o.element").value():
        element = schema.by_name()[name]
        overrides = recall(transaction, element)
        graph = present(
            transaction,
            element,
            {override.key for override in overrides},
            {override.property for override in overrides},
        )
        for override in overrides:
            row = graph[override.key].row | {EXISTS: True} if override.key in graph else {EXISTS: False}
            if (yours := as_json(row.get(override.property))) != override.publishers and not row.get("retired"):
                conflicts[override.source].append(
                    Conflict(
                        override.source, _describe(element, override.key), override.property, yours, override.publishers
                    )
                )
    return [conflict for source in sorted(conflicts) for conflict in conflicts[source]]


def _describe(element: Element, key: Sequence[Any]) -> str:
    parts = [f"{declared.name} {value}" for declared, value in zip(element.address, key, strict=False)]
    if isinstance(element, Relationship):
        parts += [f"{name} {value}" for name, value in zip(element.key, key[-1].split("|"), strict=False)]
    return f"{element.name} ({', '.join(parts)})"
