"""A delimited text file or a workbook as a grid of text, from its header row on.

The header is the first row that holds the wanted columns, whatever the separator, the letter case or the rows
above it. Rows keep the numbers that a spreadsheet shows.
"""

import csv
import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from westphalia.errors import WestphaliaError
from westphalia.ingest.limits import check_table
from westphalia.words import some

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""How many rows from the top are searched for the header."""

Rows = Iterator[list[str]]
Wanted = str | tuple[str, ...]
"""A column's name, or its names in several releases, in order of preference."""


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: pd.DataFrame
    """Text, by row number and normalised column name. Empty rows and nameless empty columns are gone."""
    preamble: list[list[str]]
    """The rows above the header."""
    separator: str
    """Empty for a workbook."""

    def first_of(self, names: Iterable[str]) -> str:
        """Which of a column's names it has here."""
        return next(name for name in names if name in self.cells)


@dataclass(frozen=True)
class Header:
    names: list[str]
    """Normalised, and "" for a nameless column."""
    above: list[list[str]]
    separator: str
    below: Rows

    @property
    def first_row(self) -> int:
        """The number of the row below it."""
        return len(self.above) + 2


def normalised(name: str) -> str:
    return "_".join(name.replace("_", " ").replace("-", " ").casefold().split())


def read_sheet(
    path: Path, columns: Iterable[Wanted], optional: Iterable[str] = (), *, encoding: str = "cp1252"
) -> Sheet:
    """The table that has these columns, with all its others. `encoding` is that of a text file which is not Unicode."""
    check_table(path)
    header = find_header(path.name, _readings(path, encoding), columns, optional)
    return Sheet(path.name, _grid(path.name, header), header.above, header.separator)


def find_header(
    file: str, readings: Iterable[tuple[str, Rows]], columns: Iterable[Wanted], optional: Iterable[str] = ()
) -> Header:
    """The first row that has all `columns`, in the first of the readings, each a separator and its rows.

    A name of `columns` or of `optional` is recognised with other gaps between its words too.
    """
    wanted = sorted([*map(normalised, [names] if isinstance(names, str) else names)] for names in columns)
    spelled = {name.replace("_", ""): name for name in chain(*wanted, optional)}
    fewest = wanted
    for separator, rows in readings:
        above: list[list[str]] = []
        for row in islice(rows, HEADER_WITHIN):
            header = [spelled.get(name.replace("_", ""), name) for name in map(normalised, row)]
            if not (missing := [names for names in wanted if set(names).isdisjoint(header)]):
                if repeated := [name for name, times in Counter(header).items() if name and times > 1]:
                    raise WestphaliaError(f"{file} has two columns called {repeated[0]}.")
                return Header(header, above, separator, rows)
            fewest = min(fewest, missing, key=len)
            above.append([cell.strip() for cell in row])
    lacking = some([" or ".join(names) for names in fewest])
    raise WestphaliaError(f"{file} has no header row with the column{'s' if len(fewest) > 1 else ''} {lacking}.")


def decode(path: Path, encoding: str = "cp1252") -> charset_normalizer.CharsetMatch | None:
    """The file's text, in Unicode or else in `encoding`."""
    decodings = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", encoding], threshold=1)
    return min(decodings, key=lambda decoding: "utf_8" not in decoding.could_be_from_charset, default=None)


def _readings(path: Path, encoding: str) -> Iterator[tuple[str, Rows]]:
    """Each way to take the file as rows: every sheet or data frame in it, or the text at every separator."""
    if path.suffix.lower() in {".xls", ".xlsx"}:
        try:
            with CalamineWorkbook.from_path(path) as book:
                sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
        except CalamineError as error:
            raise WestphaliaError(f"{path.name} is not a whole workbook ({error}).") from None
        for sheet in sheets:
            yield "", ([*map(as_text, row)] for row in sheet.to_python(skip_empty_area=False))
        return
    if path.suffix.lower() in {".rda", ".dta"}:
        from westphalia.ingest.typed_files import typed_pages

        for page in typed_pages(path):
            cells = [[column.header, *column.spelled()] for column in page.below(0, 0).columns]
            yield "", map(list, zip(*cells, strict=True))
        return
    if (decoding := decode(path, encoding)) is None:
        raise WestphaliaError(f"{path.name} is not text. Save it as CSV in UTF-8.")
    yield from text_readings(path.name, str(decoding))


def text_readings(name: str, text: str) -> Iterator[tuple[str, Rows]]:
    """Each separator, and the rows that it makes of the text of the file `name`."""
    return ((separator, _text_rows(name, text, separator)) for separator in SEPARATORS)


def _text_rows(name: str, text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        raise WestphaliaError(f"{name}, row {reader.line_num}: a quotation mark is never closed.") from None


def as_text(cell: object) -> str:
    """A typed cell as a text file would spell it. A float of 16 digits keeps its point, or it would pass for an id."""
    if isinstance(cell, datetime):
        return cell.date().isoformat()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell)


def _grid(name: str, header: Header) -> pd.DataFrame:
    named = [at for at, column in enumerate(header.names) if column]
    width = named[-1] + 1
    numbers: list[int] = []
    cells: list[str] = []
    for number, row in enumerate(header.below, header.first_row):
        if not any(map(str.strip, row)):
            continue
        if len(row) < width:
            raise WestphaliaError(
                f"{name}, row {number}: it ends before column {header.names[len(row)]}. Is the file cut short?"
            )
        if any(map(str.strip, row[width:])):
            raise WestphaliaError(f"{name}, row {number}: it has more cells than the header has columns.")
        numbers.append(number)
        # Interning keeps the eight million cells of the IGO file to a handful of strings.
        cells += map(sys.intern, row[:width])
    grid = np.fromiter(cells, object, len(cells)).reshape(-1, width)
    columns = [header.names[at] for at in named]
    return pd.DataFrame(grid[:, named], index=numbers, columns=columns, dtype=object, copy=False)
