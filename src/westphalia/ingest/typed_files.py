"""Parquet, Stata, SPSS and R files, whose columns keep their types."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from westphalia.errors import WestphaliaError
from westphalia.ingest import limits
from westphalia.ingest.user_tables.grid import Column, Grid, Page

Tables = dict[str, list[Column]]
"""By name. Only R's workspaces hold several, and only they name them."""


def typed_pages(path: Path) -> list[Page]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = READERS[path.suffix.lower()](path)
    except (WestphaliaError, MemoryError):
        raise
    except Exception as error:  # Each library has its own errors for a damaged file, and many of Python's.
        raise WestphaliaError(
            f"{path.name} is not a whole {path.suffix} file ({error}). Fetch or save it again."
        ) from None
    return [_page(name, columns) for name, columns in tables.items() if columns]


def _page(name: str, columns: list[Column]) -> Page:
    cells = columns[0].spelled()
    grid = Grid(columns, pl.int_range(1, len(cells) + 1, eager=True))
    return Page(name, [grid.headers], lambda first, width: grid, typed=True)


def _check_cells(path: Path, cells: int) -> None:
    if cells > limits.TABLE_CELLS:
        raise WestphaliaError(f"{path.name} has more than the limit of {limits.TABLE_CELLS:,} cells.")


def _column(header: object, values: Any, labels: Mapping[Any, str] | None = None, meaning: str | None = "") -> Column:
    """With `labels`, the numbers are its values and the labels its text: an encoded country's number is arbitrary."""
    cells = pl.Series(values if isinstance(values, pa.ChunkedArray) else pa.array(values, from_pandas=True))
    column = Column(str(header), meaning=meaning or "")
    if cells.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        return replace(column, text=cells.cast(pl.String))
    if cells.dtype in (pl.Date, pl.Datetime):
        return replace(column, typed=cells.dt.date())
    if not (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):  # Lists, bytes and durations have no place.
        return replace(column, text=pl.repeat("", len(cells), eager=True))
    if cells.dtype == pl.Float32:  # A 32-bit 0.1 is 0.1, and not its nearest 64-bit number.
        cells = cells.cast(pl.String).cast(pl.Float64)
    if cells.dtype.is_float() or cells.dtype in (pl.Decimal, pl.UInt64):
        cells = cells.cast(pl.Float64).fill_nan(None)
    column = replace(column, typed=cells)
    if labels:
        spelled = {float(value): str(label) for value, label in labels.items() if not isinstance(value, str)}
        return replace(column, text=cells.cast(pl.Float64).replace_strict(spelled, default=column.spelled()))
    return column


def _parquet(path: Path) -> Tables:
    with pq.ParquetFile(path) as file:
        about = file.metadata
        _check_cells(path, about.num_rows * about.num_columns)
        limits.check_bytes(
            f"{path.name}, unpacked,", sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        )
        table = file.read()
    # An index that pandas saved is a column like any other, unless it only numbers the rows.
    named = zip(table.column_names, table.columns, strict=True)
    return {"": [_column(name, values) for name, values in named if not name.startswith("__index")]}


def _stata(path: Path) -> Tables:
    import pyreadstat  # It says which labels are whose, and pandas knows more kinds of date.

    _, about = pyreadstat.read_dta(path, metadataonly=True)
    labels, meanings = about.variable_value_labels, about.column_names_to_labels
    rows = pd.read_stata(path, convert_dates=False, convert_categoricals=False)
    for name, days in pd.read_stata(path, convert_categoricals=False).select_dtypes("datetime").items():
        if not days.dropna().dt.year.eq(rows[name].dropna()).all():  # Stata's yearly dates are years already.
            rows[name] = days
    return {"": [_column(name, rows[name], labels.get(name), meanings.get(name)) for name in rows]}


def _spss(path: Path) -> Tables:
    import pyreadstat

    _, about = pyreadstat.read_sav(path, metadataonly=True)
    _check_cells(path, (about.number_rows or 0) * len(about.column_names))
    rows, about = pyreadstat.read_sav(path, output_format="pandas")
    labels, meanings = about.variable_value_labels, about.column_names_to_labels
    return {"": [_column(name, rows[name], labels.get(name), meanings[name]) for name in about.column_names]}


def _r(path: Path) -> Tables:
    import rdata

    def labelled(values: Any, attributes: Mapping[str, Any]) -> Column:
        labels = attributes.get("labels")
        return _column(
            "", values, {} if labels is None else dict(zip(labels.values, labels["dim_0"].values, strict=True))
        )

    def frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> list[Column]:
        return [
            replace(values, header=str(name)) if isinstance(values, Column) else _column(name, values)
            for name, values in columns.items()
        ]

    classes: dict[Any, Any] = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": frame,
        "haven_labelled": labelled,
        "Date": lambda days, attributes: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, attributes: pd.to_datetime(seconds, unit="s", utc=True).tz_convert(
            attributes.get("tzone", [""])[0] or "UTC"
        ),
    }
    if path.suffix.lower() == ".rds":
        objects = {"": rdata.read_rds(path, default_encoding="utf8", constructor_dict=classes)}
    else:
        objects = rdata.read_rda(path, default_encoding="utf8", constructor_dict=classes)
    tables = {
        str(name): columns
        for name, columns in objects.items()
        if isinstance(columns, list) and all(isinstance(column, Column) for column in columns)
    }
    if not tables:
        raise WestphaliaError(f"{path.name} holds no data frame.")
    return tables


READERS: dict[str, Callable[[Path], Tables]] = {
    ".parquet": _parquet,
    ".dta": _stata,
    ".sav": _spss,
    ".rds": _r,
    ".rda": _r,
    ".rdata": _r,
}
