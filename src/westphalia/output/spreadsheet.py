"""Tables as CSV and as Excel workbooks, in which text stays text."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from westphalia.errors import WestphaliaError
from westphalia.output import parquet
from westphalia.output.formulas import FORMULA, inert

EXCEL_ROWS = 2**20 - 1
"""Below the header."""


def flat(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of lists as text, with spaces between the items."""
    return pc.binary_join(column.cast(pa.list_(pa.string())), " ") if pa.types.is_list(column.type) else column


def write_csv(table: pa.Table, out: BinaryIO, *, header: bool = True) -> None:
    """A missing value is an empty cell, and text that starts like a formula gets an apostrophe first."""
    import polars  # Its writer takes less than half the time of Arrow's.

    safe = pa.table([_inert(flat(column)) for column in table.columns], [inert(name) for name in table.column_names])
    frame = polars.from_arrow(safe, rechunk=False)
    assert isinstance(frame, polars.DataFrame)
    frame.write_csv(out, include_header=header)


def copy_to_csv(source: Path, target: Path) -> None:
    """From a Parquet file."""
    with target.open("wb") as out:
        for at, part in enumerate(parquet.parts(source)):
            write_csv(part, out, header=at == 0)


def as_csv(table: pa.Table) -> bytes:
    out = io.BytesIO()
    write_csv(table, out)
    return out.getvalue()


def _inert(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):  # A pandas category.
        column = column.cast(column.type.value_type)
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    if is_text and pc.any(pc.match_substring_regex(column.unique(), FORMULA)).as_py():
        return pc.replace_substring_regex(column, FORMULA, r"'\1")
    return column


def check_excel_rows(rows: int) -> None:
    if rows > EXCEL_ROWS:
        raise WestphaliaError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows, and this panel has {rows:,}. Narrow it with --years or "
            "--relevant, or write .csv, .parquet or .dta."
        )


def write_excel(sheets: Mapping[str, pa.Table], path: Path) -> None:
    """Dates are ISO text, because Excel has none before 1900."""
    import polars
    import xlsxturbo

    frames = []
    for name, table in sheets.items():
        columns = [_for_excel(header, table[header]) for header in table.column_names]
        frames.append((polars.DataFrame(pa.table(columns, table.column_names)), name))
    xlsxturbo.dfs_to_xlsx(frames, path, freeze_panes=True, constant_memory=True, compression_level=3)


def _for_excel(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type) and pc.any(pc.is_inf(column)).as_py():
        raise WestphaliaError(f"The column {name} holds infinity, which Excel cannot. Write .csv or .parquet.")
    return column.cast(pa.string()) if pa.types.is_date(column.type) else flat(column)
