"""A panel as a file, in the format that its extension names, with its codebook, references and manifest."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from westphalia.errors import WestphaliaError
from westphalia.files import file_checksum, replacing
from westphalia.output.result_folders import recorded
from westphalia.output.spreadsheet import as_csv, check_excel_rows, flat, write_csv, write_excel
from westphalia.provenance import manifest
from westphalia.provenance.checksums import ColumnChecksums
from westphalia.publish.codebook import bibliography, codebook, count_missing
from westphalia.schema.elements import Row
from westphalia.states.panel import Panel

STATA_NAME, STATA_LABEL, STATA_NUMBER = 32, 80, 2.0**1023


Parts = Iterator[pa.Table]


def _in_background(write: Callable[[pa.Table], object], parts: Iterable[pa.Table]) -> None:
    """Encoding happens outside Python's lock, so one part is written while the next is being made."""
    with ThreadPoolExecutor(1) as pool:
        pending: Future[object] = pool.submit(object)
        for part in parts:
            pending.result()
            pending = pool.submit(write, part)
        pending.result()


def _csv(panel: Panel, parts: Parts, path: Path) -> None:
    with path.open("wb") as out:
        write_csv(next(parts), out)
        _in_background(partial(write_csv, out=out, header=False), parts)


def _parquet(panel: Panel, parts: Parts, path: Path) -> None:
    first = next(parts)
    with pq.ParquetWriter(path, first.schema, write_batch_size=2**14) as writer:
        _in_background(writer.write_table, chain([first], parts))


def _excel(panel: Panel, parts: Parts, path: Path) -> None:
    check_excel_rows(panel.rows)
    table = pa.concat_tables(parts)
    write_excel({"panel": table, "codebook": codebook(panel, count_missing(table))}, path)


def _stata(panel: Panel, parts: Parts, path: Path) -> None:
    import pandas as pd

    names = stata_names([column.about.name for column in panel.columns])
    whole = pa.concat_tables(parts)
    table = pa.table([_for_stata(name, flat(whole[name])) for name in whole.column_names], names)
    nullable = {pa.int8(): pd.Int8Dtype(), pa.int32(): pd.Int32Dtype()}
    frame = table.to_pandas(types_mapper=nullable.get, date_as_object=False)
    labels = {
        name: (f"Lagged: {column.about.meaning}" if column.lagged else column.about.meaning)[:STATA_LABEL]
        for name, column in zip(names, panel.columns, strict=True)
    }
    dates = {field.name: "td" for field in table.schema if pa.types.is_date(field.type)}
    frame.to_stata(path, write_index=False, version=118, variable_labels=labels, convert_dates=dates)


def stata_names(names: list[str]) -> list[str]:
    """A name that Stata refuses is shortened, and ends in its column's number."""
    from pandas.io.stata import StataParser

    reserved = StataParser().RESERVED_WORDS
    return [
        name
        if re.fullmatch(rf"[^\W\d]\w{{0,{STATA_NAME - 1}}}", name) and name not in reserved
        else f"v_{re.sub(r'[^A-Za-z0-9]', '_', name)[: STATA_NAME - 7]}_{at}"
        for at, name in enumerate(names, 1)
    ]


def _for_stata(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The narrowest type that holds it. Stata keeps the top of each range for its missing values."""
    if pa.types.is_string(column.type):
        return column.fill_null("")
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return column
    largest = max(abs(bound or 0) for bound in pc.min_max(column).as_py().values())
    if pa.types.is_floating(column.type):
        if largest >= STATA_NUMBER:
            raise WestphaliaError(f"The column {name} holds {largest}, which Stata cannot. Write .csv or .parquet.")
        return column
    if largest > 2**53:  # A double would round it, and Stata's own advice for such numbers is text.
        return column.cast(pa.string()).fill_null("")
    return column.cast(pa.int8() if largest <= 100 else pa.int32() if largest <= 2e9 else pa.float64())


WRITERS: dict[str, Callable[[Panel, Parts, Path], None]] = {
    ".csv": _csv,
    ".parquet": _parquet,
    ".dta": _stata,
    ".xlsx": _excel,
}


class FilesBeside(NamedTuple):
    codebook: Path
    references: Path
    manifest: Path


def files_beside(path: Path) -> FilesBeside:
    """They carry the panel's whole name, so that they replace no `.bib` of the user's."""
    return FilesBeside(*(path.with_name(f"{path.name}.{end}") for end in ("codebook.csv", "bib", "manifest.json")))


def check_target(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise WestphaliaError(f"{path.name} needs one of the extensions {', '.join(WRITERS)}.")
    if path.is_dir():
        raise WestphaliaError(f"{path} is a folder.")
    if path.exists() and isinstance(listed := recorded(path.parent).get("files"), list) and path.name in listed:
        raise WestphaliaError(f"{path} is part of another command's result. Name another file.")


def write_panel(panel: Panel, described: Row, path: Path) -> Row:
    """Write the panel and the files beside it. `described` is its manifest but for the `output`, which comes back."""
    check_target(path)
    missing: Counter[str] = Counter()
    checksums = ColumnChecksums()

    def counted() -> Parts:
        for part in panel.parts():
            missing.update(count_missing(part))
            checksums.update(part)
            yield part

    with ExitStack() as stack:
        # They take their places in reverse, so that the manifest never vouches for a panel that is not there yet.
        record, references, book, data = (
            stack.enter_context(replacing(target)) for target in (*reversed(files_beside(path)), path)
        )
        WRITERS[path.suffix.lower()](panel, counted(), data)
        book.write_bytes(as_csv(codebook(panel, missing)))
        references.write_text(bibliography(panel.sources.values()), encoding="utf-8")
        sha256 = file_checksum(data)
        output = {"file": path.name, "sha256": sha256, "rows": checksums.rows, "columns": checksums.by_column()}
        record.write_bytes(manifest.as_bytes(described | {"output": output}))
    return output
