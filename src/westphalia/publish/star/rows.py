"""How a published table is declared, and the steps that several tables share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl
import pyarrow as pa

from westphalia import schema
from westphalia.output.spreadsheet import flat
from westphalia.publish.contents import Contents
from westphalia.schema.elements import BY_HAND, Element, Property

OWN = "own:"
"""Marks a column of the user's until the end, as it may have the name of one of ours."""
UNPUBLISHED = {"outline", "embedding", "h0_image", "h1_image", "h2_image"}
SHARED = {
    "ccode": "The state; joins dim_state",
    "state": "COW's latest label for the state",
    "partner_ccode": "The other state of the pair; joins dim_partner",
    "partner": "COW's latest label for the other state",
    "is_primary": "True in one of a pair's two directions, to count pairs once. Not for use by state or region",
    "year": "Calendar year; joins dim_year",
    "iso3": "The country; joins dim_country",
    "hostility_label": "hostility in words",
    "fatality_label": "fatality in words",
}
"""The meanings of columns that several tables have."""


@dataclass(frozen=True)
class Repeated:
    """A column that only repeats one of `fact_state_year`, for the row's year."""

    code: str
    """The column that names the state."""
    source: str


@dataclass(frozen=True)
class Rows:
    frame: pl.DataFrame | Iterable[pl.DataFrame]
    meanings: Mapping[str, str] = field(default_factory=dict)
    repeated: Mapping[str, Repeated] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    name: str
    grain: str
    key: str
    build: Callable[[Contents], Rows]


def meaning_of(about: Property) -> str:
    meaning = about.meaning.replace("`", "")
    return f"{meaning} ({about.unit})" if about.unit else meaning


def scalars(contents: Contents, element: Element) -> tuple[pl.DataFrame, dict[str, str]]:
    """An element's table with flags as 0 and 1, and points as two columns. Results that are lists get a column an item.

    Other lists of ours are left out, and a user's become text.
    """
    table, columns, meanings = contents.history.tables[element.name], [], {}
    address = {about.name for about in element.address}
    declared = {about.name: about for about in (*element.address, *element.properties)}
    declared |= contents.catalogue.properties if element is schema.STATE_YEAR else {}
    for name, values in zip(table.column_names, table.columns, strict=True):
        about = declared.get(name, Property(name, "text", BY_HAND))
        ours = name in address or (name in element and element[name] == about)
        if ours and about.result and about.owner not in contents.runs and values.null_count < len(values):
            # Until the analysis has run, what stands under its result's name is the user's.
            ours, about = False, Property(name, "text", BY_HAND)
        series = pl.Series(name if ours else OWN + name, values if ours else flat(values))
        for part, words in _parts(series, about) if ours else [(series, "")]:
            columns.append(part.cast(pl.Int64) if part.dtype == pl.Boolean else part)
            meanings[part.name] = meaning_of(about) + words
    return pl.DataFrame(columns), {name: words for name, words in meanings.items() if name not in SHARED}


def _parts(series: pl.Series, about: Property) -> list[tuple[pl.Series, str]]:
    if about.kind == "point":
        stem = about.name.removesuffix("location")
        return [
            (series.list.get(at).alias(stem + part), f": {part}") for at, part in enumerate(("longitude", "latitude"))
        ]
    if about.items:
        numbers = range(1, about.items + 1)
        return [(series.list.get(n - 1, null_on_oob=True).alias(f"{about.name}_{n}"), f": number {n}") for n in numbers]
    if about.kind == "texts":
        return [(series.list.join("; "), "")]
    return [] if about.name in UNPUBLISHED or series.dtype == pl.List else [(series, "")]


def with_key(frame: pl.DataFrame, name: str, *parts: str) -> pl.DataFrame:
    """A key of text from these columns. Rows that agree in all of them are numbered, from the second on."""
    text = pl.concat_str([pl.col(part).cast(pl.String).fill_null("") for part in parts], separator="-")
    repeat = pl.int_range(1, pl.len() + 1).over(name)
    numbered = pl.when(repeat == 1).then(pl.col(name)).otherwise(pl.format("{}#{}", name, repeat))
    return frame.with_columns(text.alias(name)).with_columns(numbered.alias(name))


def named(contents: Contents, frame: pl.DataFrame) -> pl.DataFrame:
    """With the latest name beside each state's code, and those first."""
    states, leading = contents.history.tables[schema.STATE.name], []
    names = dict(zip(states["ccode"].to_pylist(), states["name"].to_pylist(), strict=True))
    for code, name in (("ccode", "state"), ("partner_ccode", "partner")):
        if code in frame:
            leading += [pl.col(code), labelled(code, names).alias(name)]
    return frame.select(*leading, pl.exclude("ccode", "partner_ccode"))


def both_ways(frame: pl.DataFrame) -> pl.DataFrame:
    """Symmetric ties, once from each end. The primary row is the lower code's."""
    ends = ("start_ccode", "end_ccode")
    ways = pl.concat(
        frame.select(pl.col(one).alias("ccode"), pl.col(other).alias("partner_ccode"), pl.exclude(ends))
        for one, other in (ends, ends[::-1])
    )
    return ways.with_columns(is_primary=pl.col("ccode") < pl.col("partner_ccode"))


def labelled(column: str, labels: Mapping[int, str]) -> pl.Expr:
    return pl.col(column).replace_strict(labels, default=None, return_dtype=pl.String).alias(f"{column}_label")


def as_arrow(layout: Layout, rows: Rows) -> Iterator[pa.Table]:
    """The key first and the user's columns last, in types that every target has."""
    described = None
    for part in [rows.frame] if isinstance(rows.frame, pl.DataFrame) else rows.frame:
        names = public_names(part.columns, layout.key)
        table = part.to_arrow().select(list(names))
        described = described or _described(layout, rows, table.schema, names)
        yield table.rename_columns(described.names).cast(described)


def _described(layout: Layout, rows: Rows, columns: pa.Schema, names: Mapping[str, str]) -> pa.Schema:
    meanings, fields = {**SHARED, layout.key: "The row's key", **rows.meanings}, []
    for column in columns:
        metadata = {"meaning": meanings[column.name]}
        if repeated := rows.repeated.get(column.name):
            metadata |= {"repeats": repeated.source, "of": repeated.code}
        fields.append(pa.field(names[column.name], _plain(column.type), metadata=metadata))
    return pa.schema(fields, {"grain": layout.grain, "key": layout.key})


def public_names(columns: Sequence[str], key: str) -> dict[str, str]:
    """The published name of each column, in the published order. SQL tells no two names apart by their case."""
    names, taken = {}, set()
    for column in sorted(columns, key=lambda column: (column != key, column.startswith(OWN))):
        name = column.removeprefix(OWN)
        while name.lower() in taken:
            name += "_own"
        names[column] = name
        taken.add(name.lower())
    return names


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_integer(kind):
        return pa.int64()
    return pa.string() if pa.types.is_large_string(kind) or pa.types.is_null(kind) else kind
