"""Nodes and relationships as lines of JSON, with every type of value that Neo4j stores.

A node is `[id, labels, properties]` and a relationship `[start, type, properties, end]`. An id is a number or a text,
and means nothing outside the file. A property is never a map, so a map stands for each type that JSON lacks. The items
of a stored list are all of one type, so only the first is looked at.
"""

import base64
from collections.abc import Sequence
from datetime import UTC, date
from typing import Any

import pytz
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time
from pydantic_core import from_json, to_json

Entry = list[Any]
_GEOGRAPHIC = {4326, 4979}
_PLAIN = {bool, int, float, str}


def to_line(entry: Entry) -> bytes:
    start, kind, properties, *end = entry
    return to_json([start, kind, _encoded(properties), *end], inf_nan_mode="constants") + b"\n"


def is_node(line: bytes) -> bool:
    """Without parsing it: only a node's line ends in its properties."""
    return line.rstrip(b"] \t\r\n").endswith(b"}")


def from_lines(lines: Sequence[bytes]) -> list[Entry]:
    entries: list[Entry] = from_json(b"[" + b",".join(lines) + b"]", allow_inf_nan=True, cache_strings="keys")
    for entry in entries:
        entry[2] = {name: value if type(value) in _PLAIN else _decode(value) for name, value in entry[2].items()}
    return entries


def _encoded(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: value if type(value) in _PLAIN else _encode(value) for name, value in properties.items()}


def _encode(value: Any) -> Any:
    match value:
        case list():
            return [_encode(item) for item in value] if value and type(value[0]) not in _PLAIN else value
        case Point():
            return {"point": [value.srid, *value]}
        case Duration():
            return {"duration": [value.months, value.days, value.seconds, value.nanoseconds]}
        case DateTime():
            return {"datetime": [value.iso_format(), getattr(value.tzinfo, "zone", None)]}
        case Date() | Time():
            return {type(value).__name__.lower(): value.iso_format()}
        case bytes():
            return {"bytes": base64.b64encode(value).decode()}
    return value


def _decode(value: Any) -> Any:
    match value:
        case list():
            return [_decode(item) for item in value] if value and type(value[0]) not in _PLAIN else value
        case {"point": [srid, *coordinates]}:
            return (WGS84Point if srid in _GEOGRAPHIC else CartesianPoint)(coordinates)
        case {"duration": [months, days, seconds, nanoseconds]}:
            return Duration(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
        case {"datetime": [text, zone]}:
            moment = DateTime.from_iso_format(text)
            # The driver calls the offset Z by the name of the zone UTC, which Neo4j tells apart.
            return moment.as_timezone(UTC if zone == "UTC" else pytz.timezone(zone)) if zone else moment
        case {"date": text}:
            return date.fromisoformat(text)
        case {"time": text}:
            return Time.from_iso_format(text)
        case {"bytes": text}:
            return base64.b64decode(text)
    return value
