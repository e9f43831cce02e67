"""Names and texts in the SQL that DuckDB and PostgreSQL share, where no parameter is allowed."""

from collections.abc import Iterator

import pyarrow as pa


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def comments(table: str, schema: pa.Schema, kind: str = "TABLE") -> Iterator[str]:
    """For a table whose name is already quoted."""
    about = f"{schema.metadata[b'grain'].decode()} Key: {schema.names[0]}."
    yield f"COMMENT ON {kind} {table} IS {literal(about)}"
    for field in schema:
        yield f"COMMENT ON COLUMN {table}.{identifier(field.name)} IS {literal(field.metadata[b'meaning'].decode())}"
