"""Parquet files that are written and read a part at a time, so that memory does not grow with the table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

CELLS = 2**23
"""In one part: 64 MB of numbers."""


def rows_per_part(columns: int) -> int:
    return max(1, CELLS // columns)


def write(parts: Iterable[pa.Table], path: Path) -> pa.Schema:
    """There has to be a part, if only an empty one. Each becomes a row group."""
    parts = iter(parts)
    part = next(parts)
    with pq.ParquetWriter(path, part.schema, write_batch_size=2**14) as writer:
        while part is not None:
            writer.write_table(part)
            part = next(parts, None)
        return writer.schema


def parts(path: Path, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    """The row groups, after an empty table that gives the columns."""
    with pq.ParquetFile(path) as file:
        empty = file.schema_arrow.empty_table()
        yield empty if columns is None else empty.select(columns)
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns)


def stream(path: Path, columns: Sequence[str] | None = None) -> pa.RecordBatchReader:
    tables = parts(path, columns)
    schema = next(tables).schema
    return pa.RecordBatchReader.from_batches(schema, chain.from_iterable(table.to_batches() for table in tables))
