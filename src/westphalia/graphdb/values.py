"""A property's values on their way from the graph into a typed column, whatever a user has put there."""

import math
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from westphalia.errors import WestphaliaError
from westphalia.schema.elements import Element, Kind, Property, Relationship, Row
from westphalia.schema.table import ARROW_TYPES

_FLAGS = {True: True, False: False, None: None}
FETCHED = """[name IN $texts | CASE WHEN held[name] IS :: LIST<ANY> NOT NULL
    THEN reduce(text = '', item IN held[name] | text + CASE text WHEN '' THEN '' ELSE ', ' END + toString(item))
    ELSE toStringOrNull(held[name]) END]
+ [name IN $dates | CASE WHEN held[name] IS :: DATE THEN toString(held[name]) ELSE held[name] END]
+ [name IN $points | CASE WHEN held[name] IS :: POINT NOT NULL THEN [held[name].x, held[name].y] ELSE held[name] END]
+ [name IN $others | held[name]]"""
"""A list of values of the map `held`, as `to_column` takes them. The driver's own dates take ten times as long."""
_GROUPS = {"text": "texts", "date": "dates", "point": "points"}
_PYTHON_TYPES: dict[Kind, set[type]] = {
    "integer": {int, float},
    "float": {int, float},
    "text": {str},
    "flag": {bool, int, float},
    "date": {str},
}
"""What the driver may give for each kind. The other kinds are lists."""
_IN_WORDS: dict[Kind, str] = {
    "integer": "a whole number",
    "float": "a number",
    "text": "text",
    "flag": "true or false",
    "date": "a date",
    "point": "a point",
    "integers": "a list of whole numbers",
    "floats": "a list of numbers",
    "texts": "a list of texts",
}
_UNREADABLE = (pa.ArrowException, KeyError, OverflowError, TypeError, ValueError)


def fetching(properties: Sequence[Property]) -> dict[str, list[Property]]:
    """The properties by the parameter of `FETCHED` that has to name them, in the order in which their values come."""
    groups: dict[str, list[Property]] = {group: [] for group in (*_GROUPS.values(), "others")}
    for declared in properties:
        groups[_GROUPS.get(declared.kind, "others")].append(declared)
    return groups


def to_table(element: Element, properties: Sequence[Property], rows: Sequence[Sequence[Any]]) -> pa.Table:
    """Rows of values, one for each of the properties, which include the element's address."""
    columns = zip(*rows, strict=True) if rows else [()] * len(properties)
    arrays = {}
    for declared, values in zip(properties, columns, strict=True):
        try:
            arrays[declared.name] = to_column(declared.kind, values)
        except _UNREADABLE:
            raise _unreadable(element, properties, rows, declared) from None
    return pa.table(arrays)


def to_column(kind: Kind, values: Sequence[Any]) -> pa.Array:
    """Raises one of `_UNREADABLE` exactly if some value, taken alone, would."""
    wanted, types = ARROW_TYPES[kind], set(map(type, values)) - {type(None)}
    if not types <= _PYTHON_TYPES.get(kind, {list}):
        raise TypeError(f"Not all are {kind} values.")
    if kind == "flag":  # Panels show flags as 0 and 1, so a user may well write them that way.
        values = [_FLAGS[value] for value in values]
    elif kind == "float" and int in types:  # Arrow refuses a whole number that a float holds only nearly.
        values = [None if value is None else float(value) for value in values]
    elif kind == "integer" and float in types:
        values = [_whole(value) for value in values]
    elif kind == "date":
        return pa.array(values, pa.string()).cast(wanted)
    elif kind == "point" and any(value is not None and len(value) != 2 for value in values):
        raise ValueError("A point has two coordinates.")
    return pa.array(values, wanted, from_pandas=not pa.types.is_list(wanted))


def _whole(value: float | None) -> int | None:
    if value is None or math.isnan(value):
        return None
    if value != int(value):
        raise ValueError(f"{value} is not a whole number.")
    return int(value)


def describe(element: Element, row: Row) -> str:
    """A node or relationship in words, from its address and as much of its key as the row has."""
    if not isinstance(element, Relationship):
        return f"{element.name} ({', '.join(f'{name} {row.get(name)}' for name in element.key)})"
    start, end = (
        " ".join(str(row.get(f"{side}_{name}")) for name in node.key)
        for side, node in (("start", element.start), ("end", element.end))
    )
    key = ", ".join(f"{name} {row[name]}" for name in element.key if row.get(name) is not None)
    return f"{element.name} ({key}) between {start} and {end}" if key else f"{element.name} between {start} and {end}"


def _unreadable(
    element: Element, properties: Sequence[Property], rows: Sequence[Sequence[Any]], declared: Property
) -> WestphaliaError:
    """Names the first value that is not of the property's kind."""
    names = [column.name for column in properties]
    at = names.index(declared.name)
    culprit = next(row for row in rows if not _is_of_kind(declared.kind, row[at]))
    place = describe(element, dict(zip(names, culprit, strict=True)))
    return WestphaliaError(
        f"{element.name}.{declared.name} should hold {declared.kind} values, but the {place} has "
        f"{str(culprit[at])[:80]!r} there, which is not {_IN_WORDS[declared.kind]}. "
        "Mend it with `westphalia query --write`."
    )


def _is_of_kind(kind: Kind, value: Any) -> bool:
    try:
        to_column(kind, [value])
    except _UNREADABLE:
        return False
    return True
