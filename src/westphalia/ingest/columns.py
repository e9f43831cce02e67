"""Typed, checked columns out of a sheet. A bad value is refused with its file, row and column."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.ingest.sheet import Sheet, read_sheet
from westphalia.ingest.source import Erratum, RawFile

BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", ".", ".."})
_NOTATIONS = {
    point: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} \xa0\u202f']\d{{3}})+)(?:[{point}]\d*)?"
        rf"|[{point}]\d+)(?:[eE][+-]?\d+)?"
    )
    for point, group in (".,", ",.")
}
"""How a number is spelled with a decimal point, and with a decimal comma."""


@dataclass(frozen=True)
class Number:
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    missing: tuple[float, ...] = ()
    """The publisher's codes for a missing value."""
    optional: bool = False
    """A cell may be empty."""

    def check(self, value: float) -> float:
        """The value, or NaN for a missing one. A ValueError says what is wrong with any other."""
        if math.isnan(value) and not (self.optional or self.missing):
            raise ValueError("has no number, where one is needed")
        if math.isnan(value) or value in self.missing:
            return math.nan
        if math.isinf(value) or not self.low <= value <= self.high:
            raise ValueError(f"is outside the range from {self.low:g} to {self.high:g}")
        if self.whole and not value.is_integer():
            raise ValueError("is not a whole number")
        return value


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
    coded = {name: pd.factorize(sheet.cells[name].to_numpy()) for name in columns}
    numeric = {name: coded[name][1] for name, column in columns.items() if isinstance(column, Number)}
    points = _decimal_marks(sheet, numeric)
    parsed = {}
    for name, column in columns.items():
        codes, spellings = coded[name]
        values = []
        for at, spelling in enumerate(spellings):
            try:
                values.append(_value(spelling.strip(), column, points))
            except ValueError as error:
                row = sheet.cells.index[np.argmax(codes == at)]
                shown = f"{spelling[:40]!r}" if spelling.strip() else "the cell"
                raise WestphaliaError(f"{sheet.name}, row {row}, column {name}: {shown} {error}.") from None
        exact = isinstance(column, Number) and column.whole and not (column.optional or column.missing)
        parsed[name] = np.array(values, dtype=object if isinstance(column, Text) else int if exact else float)[codes]
    return pd.DataFrame(parsed, index=sheet.cells.index)


def is_number(spelling: str) -> bool:
    return any(notation.fullmatch(spelling) for notation in _NOTATIONS.values())


def _decimal_marks(sheet: Sheet, spellings: Mapping[str, Collection[str]]) -> str:
    """The decimal marks that the file may be using. One number such as 0,5 or 1.25 settles it for all."""
    votes = dict.fromkeys(_NOTATIONS, 0)
    for column in spellings.values():
        for spelling in column:
            fits = [point for point, notation in _NOTATIONS.items() if notation.fullmatch(spelling.strip())]
            if len(fits) == 1:
                votes[fits[0]] += 1
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    return "." if sheet.separator in {",", ""} else ".,"


def _value(spelling: str, column: Number | Text, points: str) -> float | str | None:
    if isinstance(column, Text):
        if not (spelling or column.optional):
            raise ValueError("is empty")
        return unicodedata.normalize("NFC", spelling.replace("\xa0", " ")) or None
    if spelling.casefold() in BLANKS:
        return column.check(math.nan)
    spelling = spelling.replace("−", "-")
    readings = {
        float(re.sub(rf"[^\d{point}eE+-]", "", spelling).replace(",", "."))
        for point in points
        if _NOTATIONS[point].fullmatch(spelling)
    }
    if len(readings) > 1:
        raise ValueError("may have a decimal mark or a thousands mark. Save the file with commas between its columns")
    if not readings:
        raise ValueError(
            "has another decimal mark than the rest of the file" if is_number(spelling) else "is not a number"
        )
    return column.check(readings.pop())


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
