"""Making a table from a Parquet file, in bounded memory."""

from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from westphalia.publish import parquet
from westphalia.publish.sql import comments, identifier

VECTOR, USUAL_GROUP = 2048, 122_880
"""DuckDB's units, in rows."""


def rows_per_group(tables: Sequence[Path]) -> int:
    """DuckDB holds a row group in memory while it compresses it, so a wide table needs shorter ones."""
    widest = max(len(pq.read_schema(file)) for file in tables)
    return min(USUAL_GROUP, max(1, parquet.rows_per_part(widest) // VECTOR) * VECTOR)


def load_table(database: duckdb.DuckDBPyConnection, file: Path) -> list[str]:
    """Gives the names of what it made."""
    database.register("arriving", parquet.stream(file))
    database.execute(f"CREATE TABLE main.{identifier(file.stem)} AS FROM arriving")
    database.unregister("arriving")
    database.execute(";".join(comments(identifier(file.stem), pq.read_schema(file))))
    return [file.stem]
