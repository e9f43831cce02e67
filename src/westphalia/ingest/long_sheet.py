"""A few columns of a text file that is too long to hold whole. Memory grows with those columns alone."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import charset_normalizer
import pyarrow as pa
from pyarrow import csv as arrow_csv

from westphalia.errors import WestphaliaError
from westphalia.ingest.sheet import HEADER_WITHIN, SEPARATORS, Sheet, check_header, no_header, normalised, read_sheet

HEAD_BYTES = 2**17
"""As much as is searched for the header."""
BLOCK_BYTES = 2**22
"""No row may be longer."""


def read_columns(path: Path, columns: Iterable[str]) -> Sheet:
    """As `read_sheet`, with no other columns than these. A workbook is read whole."""
    wanted = list(columns)
    if path.suffix.lower() in {".xls", ".xlsx"}:
        return read_sheet(path, wanted)
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    # The columns that are wanted are ASCII or nearly so, which reads alike in UTF-8 and in Windows' encodings.
    encoding = charset_normalizer.utils.identify_sig_or_bom(head)[0] or "utf_8"
    separator, header, above = _header(path.name, head.decode(encoding, "replace").lstrip("\ufeff"), wanted)
    check_header(path.name, [name for name in header if name])

    misshapen: list[arrow_csv.InvalidRow] = []

    def note(row: arrow_csv.InvalidRow) -> str:
        if not row.text.strip():
            return "skip"
        misshapen.append(row)
        return "error"

    try:
        table = arrow_csv.open_csv(
            path,
            arrow_csv.ReadOptions(
                column_names=header,
                skip_rows=len(above) + 1,
                encoding=encoding,
                block_size=BLOCK_BYTES,
                use_threads=False,
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=note
            ),
            arrow_csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.binary())),
        ).read_all()
    except (pa.ArrowInvalid, UnicodeError) as error:
        if not misshapen:
            raise WestphaliaError(f"{path.name} cannot be read as a table ({error}). Download it again.") from None
        row = misshapen[0]
        raise WestphaliaError(
            f"{path.name}, row {row.number}: it has {row.actual_columns} cells, and the header {len(header)}. "
            "Is the file cut short?"
        ) from None
    cells = pa.table({name: _as_text(table[name]) for name in wanted}).to_pandas().astype(object)
    cells.index += len(above) + 2
    return Sheet(path.name, cells[(cells != "").any(axis=1)], above, separator)


def _header(name: str, text: str, wanted: Sequence[str]) -> tuple[str, list[str], list[list[str]]]:
    """The separator, the normalised header and the rows above it."""
    spelled = {column.replace("_", ""): column for column in wanted}
    fewest = list(wanted)
    for separator in SEPARATORS:
        above: list[list[str]] = []
        for row in islice(csv.reader(io.StringIO(text, newline=""), delimiter=separator), HEADER_WITHIN):
            header = [spelled.get(cell.replace("_", ""), cell) for cell in map(normalised, row)]
            if not (missing := [column for column in wanted if column not in header]):
                return separator, header, above
            fewest = min(fewest, missing, key=len)
            above.append(row)
    raise no_header(name, fewest)


def _as_text(cells: pa.ChunkedArray) -> pa.DictionaryArray:
    """Each distinct cell is decoded once."""
    coded = cells.combine_chunks().dictionary_encode()
    texts = pa.array([cell.decode(errors="replace") for cell in coded.dictionary.to_pylist()], pa.string())
    return texts.take(coded.indices).dictionary_encode()
