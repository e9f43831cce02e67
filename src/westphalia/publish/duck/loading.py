"""Making a table from a Parquet file, in bounded memory.

DuckDB cannot compress what a pair's rows repeat of its states: 300 properties would take 8 GB in `fact_dyad_year`.
Past `MOST_REPEATED` such columns a table is therefore a view, of the same columns, that joins them when asked.
"""

from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from westphalia.output import parquet
from westphalia.publish.sql import comments, identifier

VECTOR, USUAL_GROUP = 2048, 122_880
"""DuckDB's units, in rows."""
MOST_REPEATED = 40
STATE_YEARS = "fact_state_year"


def rows_per_group(tables: Sequence[Path]) -> int:
    """DuckDB holds a row group in memory while it compresses it, so a long and wide table needs shorter ones."""
    sizes = [USUAL_GROUP]
    for file in map(pq.ParquetFile, tables):
        with file:
            size = parquet.rows_per_part(len(_stored_columns(file.schema_arrow)))
            sizes += [size] if file.metadata.num_rows > size else []
    return max(1, min(sizes) // VECTOR) * VECTOR


def names_for(file: Path) -> list[str]:
    """Of the tables and views that `load_table` makes."""
    schema = pq.read_schema(file)
    return [file.stem] if _stored_columns(schema) == schema.names else [_stored_name(file), file.stem]


def load_table(database: duckdb.DuckDBPyConnection, file: Path) -> None:
    """`STATE_YEARS` has to be there before any table that repeats it."""
    schema = pq.read_schema(file)
    columns = _stored_columns(schema)
    is_view = columns != schema.names
    table = identifier(_stored_name(file) if is_view else file.stem)
    database.register("arriving", parquet.stream(file, columns))
    database.execute(f"CREATE TABLE main.{table} AS FROM arriving")
    database.unregister("arriving")
    database.execute(";".join(comments(table, pa.schema(map(schema.field, columns), schema.metadata))))
    if is_view:
        database.execute(f"CREATE VIEW main.{identifier(file.stem)} AS {_joined(table, schema)}")
        database.execute(";".join(comments(identifier(file.stem), schema, kind="VIEW")))


def _stored_name(file: Path) -> str:
    return f"{file.stem}_stored"


def _stored_columns(schema: pa.Schema) -> list[str]:
    unrepeated = [field.name for field in schema if b"repeats" not in field.metadata]
    return unrepeated if len(schema) - len(unrepeated) > MOST_REPEATED else schema.names


def _joined(table: str, schema: pa.Schema) -> str:
    columns, joins = [], {}
    for field in schema:
        if b"repeats" not in field.metadata:
            columns.append(f"stored.{identifier(field.name)}")
            continue
        code, source = field.metadata[b"of"].decode(), identifier(field.metadata[b"repeats"].decode())
        columns.append(f"of_{code}.{source} AS {identifier(field.name)}")
        joins[code] = (
            f"LEFT JOIN {STATE_YEARS} of_{code} ON of_{code}.ccode = stored.{code} AND of_{code}.year = stored.year"
        )
    return f"SELECT {', '.join(columns)} FROM {table} stored {' '.join(joins.values())}"
