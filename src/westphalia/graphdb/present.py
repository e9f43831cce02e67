"""What the graph holds now for rows that a source has loaded."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

from westphalia.edits.corrections import Followed
from westphalia.edits.merge import Key
from westphalia.graphdb import cypher
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.ledger import DERIVED, ROW_KEY, row_key
from westphalia.schema.elements import Element, Relationship, Row

_FEW = 30
"""Up to this many of a node's properties are asked for by name. More come quicker as all that it has."""


@dataclass(frozen=True)
class Stored:
    identity: str
    row: Row
    last_followed: Followed
    derived: Collection[str]
    """The names in `row` whose values only follow from a user's correction."""
    has_row_key: bool


def present(
    transaction: Transaction, element: Element, keys: Collection[Key], names: Collection[str]
) -> dict[Key, Stored]:
    """What the graph holds for these keys: all of a relationship's properties, and `names` of a node's."""
    if element.periods:  # By its two indexes. A retired series has lost its name.
        rows = stored_rows(transaction, element, "x.retired = true")
        rows |= stored_rows(transaction, element, "x.name IN $series", series=list({key[-1] for key in keys}))
    else:
        address = cypher.address(element)
        ends = list({key[len(address) - 1] for key in keys})
        rows = stored_rows(transaction, element, f"{address[-1]} IN $ends", names, ends=ends)
    return {key: stored for key, stored in rows.items() if key in keys}


def stored_rows(
    transaction: Transaction, element: Element, where: str, names: Collection[str] = (), **parameters: Any
) -> dict[Key, Stored]:
    """Those that meet `where`, by the key under which a source loads them.

    A relationship of the user's own stands in for the publisher's one with the same key. If that is there too, the
    user's has its id as the end of its key.
    """
    is_relationship = isinstance(element, Relationship)
    if is_relationship and element.name not in transaction.run("CALL db.relationshipTypes()").value():
        return {}  # In a first load, planning the question below would take as long as the write.
    properties = "properties(x)" if is_relationship or len(names) > _FEW else cypher.projection([*names, DERIVED])
    match = f"MATCH {cypher.pattern(element)} WHERE {where}"
    fetched = cypher.collect(transaction, match, [*cypher.address(element), "elementId(x)", properties], **parameters)
    rows: dict[Key, Stored] = {}
    for *address, identity, values in sorted(fetched, key=lambda fetched_row: ROW_KEY not in fetched_row[-1]):
        loaded_as, record = values.pop(ROW_KEY, None), values.pop(DERIVED, None)
        row = {
            name: cypher.native(value)
            for name, value in values.items()
            if value is not None and (is_relationship or name in names)
        }
        key = (*address, loaded_as or row_key(element, row)) if is_relationship else tuple(address)
        last = Followed(**json.loads(record)) if record else _NEVER
        derived = (
            [name for name in last.still_derived(as_json(row)) if is_relationship or name in names] if record else ()
        )
        rows[(*key, identity) if key in rows else key] = Stored(identity, row, last, derived, bool(loaded_as))
    return rows


def as_record(followed: Followed) -> str | None:
    """The value of `_derived`."""
    return json.dumps(asdict(followed)) if followed.values else None


def as_json(value: Any) -> Any:
    """A value as the bookkeeping stores it, dates being text."""
    return json.loads(json.dumps(value, default=str))


_NEVER = Followed()
