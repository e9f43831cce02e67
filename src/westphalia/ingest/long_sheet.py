"""A text file of millions of cells, split by Arrow. Memory grows only with the columns that are asked for.

Unlike `read_sheet`, it needs every row to have as many cells as the header.
"""

from collections.abc import Iterable
from pathlib import Path

import charset_normalizer
import pyarrow as pa
from pyarrow import csv as arrow_csv

from westphalia.errors import WestphaliaError
from westphalia.ingest.sheet import Sheet, find_header, read_sheet, text_readings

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
    text = head.decode(encoding, "replace").lstrip("\ufeff")
    header = find_header(path.name, text_readings(path.name, text), wanted)

    misshapen: list[arrow_csv.InvalidRow] = []

    def note(row: arrow_csv.InvalidRow) -> str:
        if not row.text.replace(header.separator, "").strip():
            return "skip"
        misshapen.append(row)
        return "error"

    try:
        table = arrow_csv.open_csv(
            path,
            arrow_csv.ReadOptions(
                column_names=header.names,
                skip_rows_after_names=header.first_row - 1,  # Unlike `skip_rows`, it minds a quoted line break.
                encoding=encoding,
                block_size=BLOCK_BYTES,
                use_threads=False,
            ),
            arrow_csv.ParseOptions(
                delimiter=header.separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=note
            ),
            arrow_csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.binary())),
        ).read_all()
    except (pa.ArrowInvalid, UnicodeError) as error:
        if not misshapen:
            raise WestphaliaError(f"{path.name} cannot be read as a table ({error}). Download it again.") from None
        row = misshapen[0]
        advice = "Is the file cut short?" if row.actual_columns < len(header.names) else "Give every column a name."
        raise WestphaliaError(
            f"{path.name}, row {row.number}: it has {row.actual_columns} cells, and the header {len(header.names)}. "
            f"{advice}"
        ) from None
    cells = pa.table({name: _as_text(table[name]) for name in wanted}).to_pandas()
    cells.index += header.first_row
    return Sheet(path.name, cells[(cells != "").any(axis=1)], header.above, header.separator)


def _as_text(cells: pa.ChunkedArray) -> pa.DictionaryArray:
    """Each distinct cell is decoded once."""
    coded = cells.combine_chunks().dictionary_encode()
    texts = pa.array([cell.decode(errors="replace").strip() for cell in coded.dictionary.to_pylist()], pa.string())
    return texts.take(coded.indices).dictionary_encode()
