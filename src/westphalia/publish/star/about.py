"""The tables that describe the others: their sources, their columns, and which publication they are."""

from collections.abc import Mapping

import polars as pl
import pyarrow as pa

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.publish.star.rows import Layout, Rows, scalars, with_key

MEANINGS = {
    "table_name": "The table",
    "grain": "What one row of the table is",
    "column_name": "The column",
    "type": "Its Arrow type",
    "is_key": "It is the table's key",
    "meaning": "What it holds",
}


def sources(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.SOURCE)
    frame = frame.filter(pl.col("fingerprint").is_not_null()).drop("fingerprint", "columns", "files")
    # The address of a user's own table is a path on their machine.
    public = pl.when(~pl.col("url").str.starts_with("file:")).then("url")
    return Rows(frame.rename({"name": "source"}).with_columns(public), meanings | {"source": meanings["name"]})


def publication(contents: Contents) -> Rows:
    return Rows(
        pl.DataFrame({"publication_id": [contents.id], "published_at": [contents.published_at]}),
        {"publication_id": "It changes whenever any table does", "published_at": "ISO 8601, UTC"},
    )


def columns(schemas: Mapping[str, pa.Schema]) -> Rows:
    rows = [
        (
            name,
            table.metadata[b"grain"].decode(),
            field.name,
            str(field.type),
            at == 0,
            field.metadata[b"meaning"].decode(),
        )
        for name, table in schemas.items()
        for at, field in enumerate(table)
    ]
    frame = pl.DataFrame(rows, list(MEANINGS), orient="row")
    return Rows(with_key(frame, "column_key", "table_name", "column_name"), MEANINGS)


PUBLICATION = Layout("about_publication", "This set of tables.", "publication_id", publication)
LAYOUTS = (
    Layout("dim_source", "A loaded data set, with its version, its terms and how to cite it.", "source", sources),
    PUBLICATION,
)
COLUMNS = Layout(
    "about_column", "A column of one of the other tables, with its meaning.", "column_key", lambda _: columns({})
)
