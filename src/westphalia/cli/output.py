"""Results on standard output, progress and errors on standard error. Text from data is never read as markup."""

import csv
import json
import logging
import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from westphalia.cli.options import Format, RowFormat
from westphalia.output.formulas import inert
from westphalia.words import count

if TYPE_CHECKING:
    import pandas as pd

    from westphalia.analytics.analysis import Result
    from westphalia.methods.result import MethodResult

UNLIMITED = 10_000


class ProgressHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record), "dim", progress=True)


def plain(text: object, style: str = "") -> Text:
    """Control characters are shown, not obeyed."""
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], str(text)), style)


def say(text: str | Text = "", style: str = "", *, progress: bool = False) -> None:
    Console(stderr=progress).print(plain(text, style) if isinstance(text, str) else text, soft_wrap=True)


def complain(message: str) -> None:
    say(Text.assemble(("Error: ", "bold red"), plain(message)), progress=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, name in enumerate(columns):
        numbers = all(isinstance(row[at], int | float | None) for row in rows)
        table.add_column(plain(name), justify="right" if numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*(plain(as_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else UNLIMITED).print(table)


def print_rows(columns: Sequence[str], rows: Sequence[Sequence[Any]], output: RowFormat) -> None:
    if output is RowFormat.JSON:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif output is RowFormat.CSV:
        cells = (
            [inert(value) if isinstance(value, str) else as_cell(value) for value in row] for row in (columns, *rows)
        )
        csv.writer(sys.stdout, lineterminator="\n").writerows(cells)
    elif columns:
        print_table(columns, rows)
        say(count(len(rows), "row"), "dim", progress=True)


def print_frames(frames: Iterable["pd.DataFrame"]) -> None:
    for frame in frames:
        print_table(list(frame), frame.to_numpy(object).tolist())
        say()


def print_result(
    result: "Result | MethodResult", output: Format, tables: Mapping[str, "pd.DataFrame"], saved: str | None
) -> None:
    """`tables` are for JSON. `saved` says where the files went, if anywhere."""
    if output is Format.JSON:
        records = {name: frame.to_dict("records") for name, frame in tables.items()}
        print_json({"summary": result.summary, **result.metrics, **records})
        return
    print_frames(result.shown)
    say(result.summary)
    if saved:
        say(saved)


def as_cell(value: Any) -> str:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, default=_spelled, ensure_ascii=False)
    return "" if value is None else _spelled(value)


def print_json(value: Any) -> None:
    print(json.dumps(_finite(value), default=_spelled, indent=2), flush=True)


def _spelled(value: Any) -> str:
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
