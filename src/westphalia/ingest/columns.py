"""Typed, checked columns out of a sheet. A bad value is refused with its file, row and column."""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.ingest.notation import BLANKS, NOTATIONS, to_numbers
from westphalia.ingest.sheet import Sheet, read_sheet
from westphalia.ingest.source import Erratum, RawFile

Floats = NDArray[np.float64]
Faults = dict[str, NDArray[np.bool_]]
"""What may be wrong with a spelling, in the order in which it is reported, and the spellings that it is wrong with."""


@dataclass(frozen=True)
class Number:
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    missing: tuple[float, ...] = ()
    """The publisher's codes for a missing value."""
    optional: bool = False
    """A cell may be empty."""

    @property
    def may_be_missing(self) -> bool:
        return bool(self.optional or self.missing)


@dataclass(frozen=True)
class Text:
    optional: bool = False


def whole(low: float, high: float, *missing: float, optional: bool = False) -> Number:
    return Number(low, high, whole=True, missing=missing, optional=optional)


FLAG = whole(0, 1)
MONTH = whole(1, 12)
DAY = whole(1, 31)
CCODE = whole(1, 9999)
Columns = Mapping[str, Number | Text]


def read_table(file: RawFile, columns: Columns, errata: Sequence[Erratum] = ()) -> pd.DataFrame:
    """The file's columns by row number, after its errata."""
    return corrected(parse(read_whole(file, columns), columns), errata)


def read_whole(file: RawFile, columns: Iterable[str]) -> Sheet:
    sheet = read_sheet(file.path, columns)
    file.check_size(len(sheet.cells))
    return sheet


def parse(sheet: Sheet, columns: Columns) -> pd.DataFrame:
    """Whole numbers that cannot be missing come as integers; other numbers as floats with NaN."""
    # Each distinct spelling is judged once, which is what makes the wide files quick.
    codes, spellings = {}, {}
    for name in columns:
        codes[name], distinct = sheet.cells[name].array.factorize()
        spellings[name] = np.asarray(distinct, dtype=object)
    readings = _readings({name: spellings[name] for name, column in columns.items() if isinstance(column, Number)})
    marks = _decimal_marks(sheet, readings.values())
    parsed = {}
    for name, column in columns.items():
        if isinstance(column, Number):
            values, faults = _numbers(spellings[name], readings[name], marks, column)
        else:
            values, faults = _texts(spellings[name], column)
        if (faulty := np.any([*faults.values()], axis=0)).any():
            at = faulty.argmax()
            row, spelling = sheet.cells.index[np.argmax(codes[name] == at)], spellings[name][at]
            shown = f"{spelling[:40]!r}" if spelling.strip() else "the cell"
            fault = next(fault for fault, has_it in faults.items() if has_it[at])
            raise WestphaliaError(f"{sheet.name}, row {row}, column {name}: {shown} {fault}.")
        is_integer = isinstance(column, Number) and column.whole and not column.may_be_missing
        parsed[name] = (values.astype(int) if is_integer else values)[codes[name]]
    return pd.DataFrame(parsed, index=sheet.cells.index)


def _readings(spellings: Mapping[str, NDArray[Any]]) -> dict[str, Floats]:
    """For each column (2, spellings): the numbers with a decimal point and with a decimal comma, or NaN."""
    import polars as pl  # Commands that read no file import this module too.

    text = pl.Series([spelling.strip() for column in spellings.values() for spelling in column], dtype=pl.String)
    numbers = np.array([to_numbers(text, mark).to_numpy() for mark in NOTATIONS])
    ends = np.cumsum([len(column) for column in spellings.values()], dtype=int)
    return dict(zip(spellings, np.split(numbers, ends, axis=1)[:-1], strict=True))


def _decimal_marks(sheet: Sheet, readings: Iterable[Floats]) -> list[int]:
    """Which of the two readings the file may mean. One number such as 0,5 or 1.25 settles it for all."""
    votes = np.zeros(len(NOTATIONS), dtype=int)
    for numbers in readings:
        fits = ~np.isnan(numbers)
        votes += (fits & ~fits.all(axis=0)).sum(axis=1)
    if votes.any() or sheet.separator in {",", ""}:
        return [int(votes.argmax())]  # A draw goes to the point.
    return [0, 1]


def _numbers(
    spellings: NDArray[Any], readings: Floats, marks: list[int], column: Number
) -> tuple[NDArray[Any], Faults]:
    values = np.fmax.reduce(readings[marks])
    unread, blank = np.isnan(values), np.zeros(len(values), dtype=bool)
    blank[unread] = [spelling.strip().casefold() in BLANKS for spelling in spellings[unread]]
    faults = {
        "has no number, where one is needed": blank & (not column.may_be_missing),
        "is not a number": np.isnan(readings).all(axis=0) & ~blank,
        "has another decimal mark than the rest of the file": unread & ~blank,
        "may have a decimal mark or a thousands mark. Save the file with commas between its columns": (
            values > np.fmin.reduce(readings[marks])
        ),
    }
    values[np.isin(values, list(column.missing))] = np.nan
    outside = (values < column.low) | (values > column.high)
    faults[f"is outside the range from {column.low:g} to {column.high:g}"] = outside
    if column.whole:
        faults["is not a whole number"] = values > np.floor(values)
    return values, faults


def _texts(spellings: NDArray[Any], column: Text) -> tuple[NDArray[Any], Faults]:
    texts = [unicodedata.normalize("NFC", spelling.strip().replace("\xa0", " ")) or None for spelling in spellings]
    values = np.array(texts, dtype=object)
    return values, {"is empty": pd.isna(values) & (not column.optional)}


def corrected(rows: pd.DataFrame, errata: Sequence[Erratum]) -> pd.DataFrame:
    """An erratum that matches no row, as in a release that has mended it, does nothing."""
    for erratum in errata:
        if not set(erratum.where) <= set(rows):
            continue
        matches = np.all([rows[name].isin(np.atleast_1d(value)) for name, value in erratum.where.items()], axis=0)
        if erratum.values is None:
            rows = rows[~matches]
        else:
            rows = rows.assign(**{name: rows[name].mask(matches, value) for name, value in erratum.values.items()})
    return rows


def refuse(name: str, bad: pd.Series, column: str, problem: str) -> None:
    """Stop at the first row of the file `name` for which `bad` holds."""
    if bad.any():
        raise WestphaliaError(f"{name}, row {bad.index[bad.argmax()]}, column {column}: {problem}.")


def refuse_repeats(name: str, rows: pd.DataFrame, *key: str) -> None:
    refuse(name, rows.duplicated(list(key)), key[-1], f"an earlier row has the same {' and '.join(key)}")
