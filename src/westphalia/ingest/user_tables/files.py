"""Opening a user's file. Arrow splits text and calamine reads workbooks; `typed_files` has the other formats."""

import csv
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path

import polars as pl
import pyarrow as pa
from pyarrow import csv as arrow_csv
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from westphalia.errors import WestphaliaError
from westphalia.ingest import limits, typed_files
from westphalia.ingest.sheet import HEADER_WITHIN, SEPARATORS, as_text, decode
from westphalia.ingest.user_tables.choices import Account
from westphalia.ingest.user_tables.grid import Column, Grid, Page

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xls", *typed_files.READERS)
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
TOP_BYTES = 2**22
"""How much of a text is searched for the header."""


def open_pages(path: Path, encoding: str | None, account: Account) -> tuple[list[Page], str]:
    """Each way to find a table in the file, and a few words on the file's kind."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise WestphaliaError(f"{path.name} needs one of the extensions {', '.join(SUFFIXES)}.")
    limits.check_table(path)
    if suffix in typed_files.READERS:
        return typed_files.typed_pages(path), f"a {suffix} file"
    with path.open("rb") as file:
        is_workbook = file.read(4) in WORKBOOK_SIGNATURES
    if suffix == ".xlsx" or (suffix == ".xls" and is_workbook):  # The IMF, among others, calls its text .xls.
        return _sheets(path), "a workbook"
    content, encoding = _as_utf8(path, encoding, account)
    return [_split(path.name, content, separator) for separator in SEPARATORS], f"text in {encoding}"


def _sheets(path: Path) -> list[Page]:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                (book.get_sheet_by_name(about.name, load_merged_cells=False), about.visible != SheetVisibleEnum.Visible)
                for about in book.sheets_metadata
                if about.typ == SheetTypeEnum.WorkSheet
            ]
    except CalamineError as error:
        raise WestphaliaError(f"{path.name} is not a whole workbook ({error}).") from None
    pages = []
    for sheet, hidden in sheets:
        above = sheet.start[0] if sheet.start else 0
        top = [[*map(as_text, row)] for row in sheet.to_python(nrows=HEADER_WITHIN)]
        pages.append(
            Page(sheet.name, [*([] for _ in range(above)), *top], partial(_cells, sheet, above), hidden=hidden)
        )
    return pages


def _cells(sheet: CalamineSheet, above: int, first: int, width: int) -> Grid:
    """Calamine leaves out the empty columns to the left, and the `above` empty rows at the top."""
    rows = sheet.to_python()[first - above :]
    columns = [
        Column(
            "",
            typed=pl.Series([row[at] if type(row[at]) in (int, float) else None for row in rows], dtype=pl.Float64),
            text=pl.Series([as_text(row[at]) for row in rows], dtype=pl.String),
        )
        for at in range(width)
    ]
    return Grid(columns, pl.int_range(first + 1, first + 1 + len(rows), eager=True), separator="")


def _as_utf8(path: Path, encoding: str | None, account: Account) -> tuple[bytes, str]:
    way_on = "Name its encoding, as in --encoding cp1250 or --encoding utf-16-le."
    if encoding:
        try:
            text = path.read_bytes().decode(encoding)
        except (LookupError, ValueError) as error:
            raise WestphaliaError(f"{path.name} is not text in {encoding} ({error}). {way_on}") from None
    elif (decoding := decode(path)) is not None:
        text = str(decoding)
        encoding = "utf-8" if "utf_8" in decoding.could_be_from_charset else decoding.encoding.replace("_", "-")
        if not encoding.startswith("utf"):
            account.cautions.append(f"The text was read as {encoding}. If letters look wrong, pass another --encoding.")
    if not encoding or "\0" in text[:1000]:
        raise WestphaliaError(f"{path.name} is not text in {encoding or 'UTF-8 or cp1252'}. {way_on}")
    return text.removeprefix("\ufeff").encode(), encoding


def _split(name: str, content: bytes, separator: str) -> Page:
    lines = [
        line.decode(errors="ignore") for line in content[:TOP_BYTES].splitlines(keepends=True)[: 4 * HEADER_WITHIN]
    ]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    top, offsets = [], [0]
    try:
        for row in islice(reader, HEADER_WITHIN):
            top.append(row)
            offsets.append(len("".join(lines[: reader.line_num]).encode()))
    except csv.Error:
        pass  # A cell too long for a header.
    return Page("", top, lambda first, width: _fields(name, content, offsets[first], separator, first, width))


def _fields(name: str, content: bytes, offset: int, separator: str, first: int, width: int) -> Grid:
    """The rows from the byte `offset` on. One with too few cells or too many is cut to size, and noted."""
    uneven: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[first + row.number] = next(csv.reader([row.text], delimiter=separator, skipinitialspace=True))
        return "skip"

    names = [f"c{at}" for at in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(content)[offset:],
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2**23),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except (pa.ArrowInvalid, csv.Error) as error:
        _check_quotes(name, content[offset:], separator, first, width)
        raise WestphaliaError(f"{name} has no rows that can be read below its header ({error}).") from None
    if len(table) + len(uneven) != content.count(b"\n", offset) + (not content.endswith(b"\n")):
        _check_quotes(name, content[offset:], separator, first, width)
    cells = pl.DataFrame(table)
    rows = pl.int_range(first + 1, first + 1 + len(cells) + len(uneven), eager=True)
    if uneven:
        resized = [[cell for cell, _ in zip_longest(row[:width], names, fillvalue="")] for row in uneven.values()]
        order = pl.concat([rows.filter(~rows.is_in(list(uneven))), pl.Series(list(uneven))]).arg_sort()
        cells = pl.concat([cells, pl.DataFrame(resized, schema=cells.schema, orient="row")])[order]
    ragged = {
        number: len(row) - width for number, row in uneven.items() if len(row) < width or "".join(row[width:]).strip()
    }
    return Grid([Column("", text=column) for column in cells], rows, ragged, separator)


def _check_quotes(name: str, content: bytes, separator: str, first: int, width: int) -> None:
    """Arrow lets an open quotation mark swallow the rows below it, up to the end or to another stray one."""
    lines = content.splitlines(keepends=True)
    reader = csv.reader(map(bytes.decode, lines), delimiter=separator, skipinitialspace=True, strict=True)
    row, start = first + 1, 0
    try:
        for _ in reader:
            spanned = lines[start : reader.line_num]
            if len(spanned) > 1 and all(line.count(separator.encode()) == width - 1 for line in spanned):
                raise csv.Error  # Each line of this row is a whole row.
            row, start = row + 1, reader.line_num
    except csv.Error:
        raise WestphaliaError(
            f"{name}, row {row}: a quotation mark is not closed at the end of its cell. Close it, or remove it."
        ) from None
