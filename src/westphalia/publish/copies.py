"""The star schema's Parquet files, copied into a DuckDB file or into CSV files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from westphalia.core.errors import WestphaliaError
from westphalia.publish.spreadsheet import write_csv
from westphalia.publish.sql import comments, identifier


def write_duckdb(tables: Sequence[Path], path: Path) -> None:
    path.unlink()  # DuckDB takes an empty file for a broken one.
    try:
        with duckdb.connect(path, config={"autoinstall_known_extensions": False}) as database:
            database.execute("SET enable_progress_bar = false")
            for file in tables:
                name = identifier(file.stem)
                with pq.ParquetFile(file) as parquet:
                    schema = parquet.schema_arrow
                    database.register("arriving", pa.RecordBatchReader.from_batches(schema, parquet.iter_batches()))
                    database.execute(f"CREATE TABLE {name} AS FROM arriving")
                database.execute(";".join(comments(name, schema)))
    except duckdb.Error as error:
        raise WestphaliaError(f"The DuckDB file could not be written: {error}") from None


def write_csv_files(tables: Sequence[Path], folder: Path) -> None:
    for file in tables:
        with (folder / f"{file.stem}.csv").open("wb") as out:
            for at, part in enumerate(_parts(file)):
                write_csv(part, out, header=at == 0)


def _parts(file: Path) -> Iterator[pa.Table]:
    with pq.ParquetFile(file) as parquet:
        yield parquet.schema_arrow.empty_table()
        yield from (pa.table(batch) for batch in parquet.iter_batches())
