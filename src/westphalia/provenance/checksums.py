"""Checksums of values, which do not depend on the file format, on how rows are split into parts, or on a library."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray


class ColumnChecksums:
    """XXH3 of each column of a table that arrives in parts."""

    def __init__(self) -> None:
        self.rows = 0
        self._streams: dict[str, dict[str, xxhash.xxh3_64]] = defaultdict(lambda: defaultdict(xxhash.xxh3_64))

    def update(self, part: pa.Table) -> "ColumnChecksums":
        self.rows += len(part)
        for name, column in zip(part.column_names, part.columns, strict=True):
            _feed(self._streams[name], "", column)
        return self

    def by_column(self) -> dict[str, str]:
        return {
            name: xxhash.xxh3_64_hexdigest(b"".join(streams[role].digest() for role in sorted(streams)))
            for name, streams in self._streams.items()
        }

    def whole(self) -> str:
        return xxhash.xxh3_64_hexdigest(repr(sorted(self.by_column().items())).encode())


def _feed(streams: dict[str, xxhash.xxh3_64], level: str, values: pa.ChunkedArray) -> None:
    """Where values are missing, how long they are, and the values themselves each go to a stream of their own."""
    if not len(values):
        return
    missing = values.is_null().to_numpy() if values.null_count else np.zeros(len(values), bool)
    streams[f"{level}missing"].update(missing.data)
    given = values.drop_null()
    if pa.types.is_list(given.type):
        streams[f"{level}lengths"].update(pc.list_value_length(given).to_numpy())
        _feed(streams, f"{level}item ", pc.list_flatten(given))
    elif pa.types.is_string(given.type):
        streams[f"{level}lengths"].update(pc.binary_length(given).to_numpy())
        joined = pc.binary_join(pa.ListArray.from_arrays([0, len(given)], given.combine_chunks()), "")
        streams[f"{level}values"].update(joined[0].as_buffer())
    else:
        stream = streams[f"{level}values"]
        for chunk in given.chunks:
            stream.update(chunk.to_numpy(zero_copy_only=False).view(np.uint8))


def row_hashes(table: pa.Table) -> NDArray[np.uint64]:
    """A hash of each row, to compare within one process."""
    import polars

    return polars.DataFrame(table).hash_rows().to_numpy()


def differing_rows(one: pa.Table, other: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Of each table, the rows that the other lacks or has less often."""
    hashes = (pd.Series(row_hashes(table)) for table in (one, other))
    first, second = (pd.MultiIndex.from_arrays([rows, rows.groupby(rows).cumcount()]) for rows in hashes)
    return one.filter(pa.array(~first.isin(second), pa.bool_())), other.filter(
        pa.array(~second.isin(first), pa.bool_())
    )
