"""A table for each of a user's own labels and relationship types."""

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from westphalia.output import parquet
from westphalia.output.spreadsheet import flat
from westphalia.publish.graph_files import UsersFile
from westphalia.publish.star.rows import OWN, Layout, Rows

TAKEN_IN_POSTGRESQL = {"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}


def layout_of(users_file: UsersFile) -> Layout:
    key, *others = (column.name for column in users_file.columns)
    names = [key]
    for name in others:
        while name in TAKEN_IN_POSTGRESQL or OWN + name in names:
            name += "_own"
        names.append(OWN + name)
    meanings = {name: column.meaning for name, column in zip(names, users_file.columns, strict=True)}
    frames = (
        pl.DataFrame(pa.table([_scalar(column) for column in part.columns], names))
        for part in parquet.parts(users_file.file.path)
    )
    return Layout(users_file.table, users_file.meaning, key, lambda _: Rows(frames, meanings))


def _scalar(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.list_(pa.string()):
        return pc.binary_join(column, "; ")
    return column.cast(pa.int64()) if column.type == pa.bool_() else flat(column)
