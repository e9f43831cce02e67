"""A delimited text file or a workbook as a grid of text, from its header row on.

The header is the first row that holds the wanted columns, whatever the separator, the letter case or the rows
above it. Rows keep the numbers that a spreadsheet shows.
"""

import csv
import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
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


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: pd.DataFrame
    """Text, by row number and normalised column name. Empty rows and nameless empty columns are gone."""
    preamble: list[list[str]]
    """The rows above the header."""
    separator: str
    """Empty for a workbook."""


def normalised(name: str) -> str:
    return "_".join(name.replace("_", " ").replace("-", " ").casefold().split())


def read_sheet(path: Path, columns: Iterable[str], *, encoding: str = "cp1252") -> Sheet:
    """The table that has these columns. `encoding` is that of a text file which is not Unicode."""
    wanted = {normalised(column) for column in columns}
    return read_best_sheet(path, lambda header: sorted(wanted - set(header)), wanted, encoding=encoding)


def read_best_sheet(
    path: Path, lacking: Callable[[Sequence[str]], list[str]], known: Iterable[str] = (), *, encoding: str = "cp1252"
) -> Sheet:
    """The table under the first row for which `lacking` names no missing column.

    A header that spells a `known` name with other gaps between its words is taken for it.
    """
    spelled = {name.replace("_", ""): name for name in known}
    check_table(path)
    fewest = lacking([])
    for separator, read in _readings(path, encoding):
        rows = read()
        above: list[list[str]] = []
        for row in islice(rows, HEADER_WITHIN):
            header = [spelled.get(name.replace("_", ""), name) for name in map(normalised, row)]
            if not (missing := lacking(header)):
                cells = _grid(path.name, header, rows, len(above) + 2)
                return Sheet(path.name, cells, above, separator)
            fewest = min(fewest, missing, key=len)
            above.append([cell.strip() for cell in row])
    raise no_header(path.name, fewest)


def no_header(name: str, missing: Sequence[str]) -> WestphaliaError:
    return WestphaliaError(f"{name} has no header row with the column{'s' * (len(missing) > 1)} {some(missing)}.")


def check_header(name: str, columns: Sequence[str]) -> None:
    for column, times in Counter(columns).most_common(1):
        if times > 1:
            raise WestphaliaError(f"{name} has two columns called {column}.")


def decode(path: Path, encoding: str = "cp1252") -> charset_normalizer.CharsetMatch | None:
    """The file's text, in Unicode or else in `encoding`."""
    decodings = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", encoding], threshold=1)
    return min(decodings, key=lambda decoding: "utf_8" not in decoding.could_be_from_charset, default=None)


def _readings(path: Path, encoding: str) -> Iterator[tuple[str, Callable[[], Rows]]]:
    """Each way to take the file as rows: every sheet or data frame in it, or the text at every separator."""
    if path.suffix.lower() in {".xls", ".xlsx"}:
        try:
            with CalamineWorkbook.from_path(path) as book:
                sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
        except CalamineError as error:
            raise WestphaliaError(f"{path.name} is not a whole workbook ({error}).") from None
        for sheet in sheets:
            yield "", partial(_cell_rows, sheet.to_python(skip_empty_area=False))
        return
    if path.suffix.lower() in {".rda", ".dta"}:
        from westphalia.ingest.typed_files import typed_pages

        for page in typed_pages(path):
            cells = [[column.header, *column.spelled()] for column in page.below(0, 0).columns]
            yield "", partial(map, list, zip(*cells, strict=True))
        return
    if (decoding := decode(path, encoding)) is None:
        raise WestphaliaError(f"{path.name} is not text. Save it as CSV in UTF-8.")
    text = str(decoding)
    for separator in SEPARATORS:
        yield separator, partial(_text_rows, path.name, text, separator)


def _text_rows(name: str, text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        raise WestphaliaError(f"{name}, row {reader.line_num}: a quotation mark is never closed.") from None


def _cell_rows(rows: Iterable[Sequence[object]]) -> Rows:
    return ([as_text(cell) for cell in row] for row in rows)


def as_text(cell: object) -> str:
    """A typed cell as a text file would spell it. A float of 16 digits keeps its point, or it would pass for an id."""
    if isinstance(cell, datetime):
        return cell.date().isoformat()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell)


def _grid(name: str, header: list[str], rows: Rows, first: int) -> pd.DataFrame:
    named = [at for at, column in enumerate(header) if column]
    columns = [header[at] for at in named]
    check_header(name, columns)
    width = named[-1] + 1
    numbers: list[int] = []
    cells: list[str] = []
    for number, row in enumerate(rows, first):
        if not any(map(str.strip, row)):
            continue
        if len(row) < width:
            raise WestphaliaError(
                f"{name}, row {number}: it ends before column {header[len(row)]}. Is the file cut short?"
            )
        if any(map(str.strip, row[width:])):
            raise WestphaliaError(f"{name}, row {number}: it has more cells than the header has columns.")
        numbers.append(number)
        # Interning keeps the eight million cells of the IGO file to a handful of strings.
        cells += map(sys.intern, row[:width])
    grid = np.fromiter(cells, object, len(cells)).reshape(-1, width)
    return pd.DataFrame(grid[:, named], index=numbers, columns=columns, dtype=object, copy=False)
