"""Parquet files that are written and read a part at a time, so that memory does not grow with the table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

CELLS = 2**24
"""In one part: 128 MB of numbers."""


def rows_per_part(columns: int) -> int:
    return max(1, CELLS // columns)


def write(parts: Iterable[pa.Table], path: Path, **options: Any) -> pa.Schema:
    """There has to be a part, if only an empty one. No row group spans two parts."""
    parts = iter(parts)
    part = next(parts)
    with pq.ParquetWriter(path, part.schema, **options) as writer:
        while part is not None:
            if len(part):
                writer.write_table(part, row_group_size=min(rows_per_part(part.num_columns), 2**20))
            del part  # So that two are never in memory at once.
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
