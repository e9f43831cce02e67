"""A network's table of pairs and its table of units, from the user's files or DataFrames.

Files are opened and typed as `add` does it. The keys are found by their headers where those are plain, and are
otherwise asked for. A DataFrame keeps its types, and only its headers change.
"""

import gzip
import tempfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import polars as pl

from westphalia.errors import WestphaliaError, unknown
from westphalia.ingest import limits
from westphalia.ingest.notation import is_number
from westphalia.ingest.spelling import key, matching, slug
from westphalia.ingest.user_tables.choices import Account, Choices, option
from westphalia.ingest.user_tables.files import open_pages
from westphalia.ingest.user_tables.grid import Grid, Page
from westphalia.ingest.user_tables.usual_headers import RECEIVERS, SENDERS
from westphalia.ingest.user_tables.values import is_blank, read_values
from westphalia.schema.networks import NetworkChoices
from westphalia.words import count, some

Given: TypeAlias = Path | pd.DataFrame
Keys = Callable[[Sequence[str]], list[int]]
"""The positions of the columns of ids among these headers, or none."""
SIDES = (("1", "2"), ("a", "b"), ("i", "j"), ("o", "d"), ("u", "v"), ("ego", "alter"))
ONE_WAY = tuple((sender, receiver) for sender in SENDERS for receiver in RECEIVERS)
UNIT_HEADERS = ("id", "unit", "node", "name")
TIME_HEADERS = {"year", "yr", "time", "period", "date", "wave", "term", "congress", "session", "round", "season"}
TIME_HEADERS |= {"quarter", "month", "week", "day"}
NAMES_OF_ENDS = ("name1", "name2")
WHOLE_NUMBER = r"^-?(?:0|[1-9]\d{0,17})$"


@dataclass(frozen=True)
class NetworkFrames:
    pairs: pd.DataFrame
    units: pd.DataFrame | None
    choices: NetworkChoices
    """With the keys and the direction settled, and every column under its final name."""
    account: Account


@dataclass(frozen=True)
class _Table:
    frame: pd.DataFrame
    """A file's ids are still text."""
    ids: list[str]
    time: str | None
    is_file: bool


def read_network_frames(pairs: Given, units: Given | None, choices: NetworkChoices) -> NetworkFrames:
    account = Account()
    of_pairs = _read(pairs, partial(_pair_columns, choices=choices), "--pair A,B", choices, account)
    choices = choices.model_copy(update={"pair": of_pairs.ids, "time": of_pairs.time or ""})
    tables = [of_pairs]
    if units is not None:
        tables.append(_read(units, partial(_unit_column, choices=choices), "--unit COLUMN", choices, account))
    if account.questions:
        raise WestphaliaError("\n".join(account.questions))
    frames = _with_typed_ids(tables)
    frames[0] = _without(frames[0], [name for name in NAMES_OF_ENDS if name not in of_pairs.ids], account)
    names = [name for frame in frames for name in frame]
    for name in (*choices.columns, *choices.text):
        if not matching(names, name):
            raise unknown("column", name, names)
    choices = _with_final_names(choices, names, unit=tables[1].ids[0] if units is not None else None)
    choices = choices.model_copy(update={"directed": _is_directed(frames[0], choices, account)})
    if account.unread:
        account.notes.append(f"Not read: {some(account.unread)}.")
    return NetworkFrames(frames[0], frames[1] if units is not None else None, choices, account)


def _read(given: Given, find_ids: Keys, asked_with: str, choices: NetworkChoices, account: Account) -> _Table:
    if isinstance(given, pd.DataFrame):
        frame = given.reset_index(drop=not any(given.index.names)).dropna(how="all")
        headers, name = [str(header) for header in frame.columns], "The DataFrame"
        if not (ids := find_ids(headers)):
            raise _no_keys(name, [headers], asked_with)
    else:
        grid, ids = _find_table(given, find_ids, asked_with, choices, account)
        headers, name = grid.headers, grid.name
    time = _time_column(name, headers, ids, choices)
    keys = ids if time is None else [*ids, time]
    names = _final_names(name, headers, keys, choices, account)
    if isinstance(given, pd.DataFrame):
        frame = frame.iloc[:, list(names)].set_axis(list(names.values()), axis="columns")
    else:
        frame = _typed(_rows_with_keys(grid, keys, account), names, ids, time, choices, account)
    periods = "" if time is None else f", periods in {names[time]}"
    account.reading.append(
        f"{name}: {count(len(frame), 'row')}, ids in {' and '.join(map(names.__getitem__, ids))}{periods}."
    )
    return _Table(frame, [names[at] for at in ids], None if time is None else names[time], isinstance(given, Path))


def _pair_columns(headers: Sequence[str], choices: NetworkChoices) -> list[int]:
    """Those that the user named, or else the only two that differ just in a mark of their side."""
    if choices.pair:
        return _named(headers, choices.pair)
    positions = {key(header): at for at, header in enumerate(headers) if header}
    by_stem = {}
    for first, second in (*SIDES, *ONE_WAY):
        for header in positions:
            for stem, other in (
                (header.removesuffix(first), header.removesuffix(first) + second),
                (header.removeprefix(first), second + header.removeprefix(first)),
            ):
                if stem != header and other in positions:
                    by_stem[stem] = [positions[header], positions[other]]
    likeliest = [stem for stem in by_stem if stem in {key(choices.unit or "id"), ""}]
    stems = likeliest or [stem for stem in by_stem if stem != "name"] or list(by_stem)
    if len(stems) != 1 or any(map(is_number, headers)):
        return []
    come_first = {*map(key, headers[: min(by_stem[stems[0]])])} <= {*TIME_HEADERS, ""}
    return by_stem[stems[0]] if likeliest or come_first else []


def _unit_column(headers: Sequence[str], choices: NetworkChoices) -> list[int]:
    """The one that the user named, or else the one that the pairs' headers suggest."""
    if choices.unit:
        return _named(headers, [choices.unit])
    stems = [
        header for header in headers if len(key(header)) > 1 and all(key(header) in key(end) for end in choices.pair)
    ]
    return next(filter(None, (_named(headers, [name]) for name in (*sorted(stems, key=len)[::-1], *UNIT_HEADERS))), [])


def _named(headers: Sequence[str], names: Sequence[str]) -> list[int]:
    positions = [matching(headers, name) for name in names]
    return [matches[0] for matches in positions] if all(positions) else []


def _time_column(table: str, headers: Sequence[str], ids: Sequence[int], choices: NetworkChoices) -> int | None:
    """A table of units need not have the pairs' one."""
    if choices.time is not None:
        positions = matching(headers, choices.time) if choices.time else []
        if choices.time and not positions and len(ids) == 2:
            raise unknown(f"column of {table}", choices.time, filter(None, headers))
        return next(iter(positions), None)
    likely = [at for at, header in enumerate(headers) if key(header) in TIME_HEADERS and at not in ids]
    if len(likely) > 1:
        ways = " or ".join(option("time", headers[at]) for at in likely)
        raise WestphaliaError(f"{table} has several columns that may hold its periods. Pass {ways}.")
    return next(iter(likely), None)


def _final_names(
    table: str, headers: Sequence[str], keys: Sequence[int], choices: NetworkChoices, account: Account
) -> dict[int, str]:
    """By position, for the columns that are read."""
    names: dict[int, str] = {}
    for at, header in enumerate(headers):
        is_wanted = not choices.columns or any(matching([header], name) for name in (*choices.columns, "name"))
        if at in keys or (key(header) and is_wanted):
            if (name := slug(header)) in names.values():
                raise WestphaliaError(f"{table} has two columns that would both be called {name}. Rename one.")
            names[at] = name
        elif header:
            account.unread.append(header)
    return names


def _find_table(
    path: Path, find_ids: Keys, asked_with: str, choices: NetworkChoices, account: Account
) -> tuple[Grid, list[int]]:
    """Under the first row that has the columns of ids, on the first sheet or at the first separator that has one."""
    pages = _pages(path, choices.encoding, account)
    if choices.sheets and pages[0].name:
        pages = [page for page in pages if any(matching([page.name.strip()], sheet) for sheet in choices.sheets)]
    else:
        pages = [page for page in pages if not page.hidden]
    fitting = []
    for page in pages:
        rows = [[" ".join(cell.split()) for cell in row] for row in page.top]
        filled = [sum(map(bool, row)) for row in rows]
        above_data = range(filled.index(max(filled)) + 1) if rows else ()
        at = next((at for at in above_data if 2 * filled[at] > max(filled) and find_ids(rows[at])), None)
        if at is not None:
            fitting.append((page, at, rows[at]))
    if not fitting:
        raise _no_keys(path.name, [row for page in pages for row in page.top], asked_with)
    page, at, headers = fitting[0] if fitting[0][0].name else max(fitting, key=lambda table: len(table[2]))
    if others := [option("sheet", other.name.strip()) for other, _, _ in fitting[1:] if other.name]:
        account.cautions.append(f"Only the sheet {page.name.strip()!r} was read. Others fit too: {', '.join(others)}.")
    return page.table(path.name, at + 1, headers), find_ids(headers)


def _pages(path: Path, encoding: str | None, account: Account) -> list[Page]:
    if path.suffix.lower() != ".gz":
        return open_pages(path, encoding, account)[0]
    try:
        with gzip.open(path) as packed:
            content = packed.read(limits.TABLE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise WestphaliaError(f"{path.name} is not a whole .gz file ({error}).") from None
    if len(content) > limits.TABLE_BYTES:
        raise WestphaliaError(f"{path.name}, unpacked, is over the limit of {limits.TABLE_BYTES // 2**20:,} MiB.")
    with tempfile.TemporaryDirectory() as folder:
        (unpacked := Path(folder, path.stem)).write_bytes(content)
        return open_pages(unpacked, encoding, account)[0]


def _no_keys(table: str, rows: Sequence[Sequence[str]], asked_with: str) -> WestphaliaError:
    filled = [[cell[:40] for cell in row if cell.strip()] for row in rows]
    if not any(filled):
        return WestphaliaError(f"{table} is empty, or has no such sheet.")
    fullest = max(map(len, filled))
    cells = next(row for row in filled if 2 * len(row) > fullest)
    return WestphaliaError(f"{table}: say with {asked_with} where the ids are. Its header has: {some(cells, 15)}.")


def _rows_with_keys(grid: Grid, keys: Sequence[int], account: Account) -> Grid:
    """Empty rows and notes below the table are passed over. Any other row has to be whole."""
    cells = pl.DataFrame({str(at): column.spelled() for at, column in enumerate(grid.columns)})
    filled = cells.select(pl.sum_horizontal(pl.all() != "")).to_series()
    keyed = cells.select(pl.sum_horizontal(pl.col(str(at)) != "" for at in keys)).to_series()
    is_sentence = (filled == 1) & cells["0"].str.contains(" ") & (cells.width > 1)
    is_row = (keyed >= min(len(keys), 2)) & ~is_sentence
    if not is_row.any():
        raise WestphaliaError(f"{grid.name} has no rows.")
    is_in_table = pl.int_range(len(cells), eager=True) <= is_row.arg_true()[-1]
    if notes := ((filled > 0) & ~is_in_table).sum():
        account.notes.append(f"Not read: {count(int(notes), 'row')} without keys at the end of {grid.name}.")
    kept = (filled > 0) & is_in_table
    if len(ragged := grid.rows.filter(kept & grid.rows.is_in(list(grid.ragged)))):
        problem = "fewer" if grid.ragged[ragged[0]] < 0 else "more"
        raise WestphaliaError(f"{grid.name}, row {ragged[0]}: it has {problem} cells than the header.")
    for at in keys:
        if len(empty := (kept & (cells[str(at)] == "")).arg_true()):
            raise WestphaliaError(f"{grid.place(at, empty[0])} is empty. Every row needs its ids and its period.")
    return grid.filter(kept)


def _typed(
    grid: Grid, names: dict[int, str], ids: Sequence[int], time: int | None, choices: NetworkChoices, account: Account
) -> pd.DataFrame:
    variables = {name: [at] for at, name in names.items() if at not in ids}
    reading = Choices(
        "network",
        missing=choices.missing,
        decimal=choices.decimal,
        text=[name for name in choices.text if matching(list(variables), name)],
    )
    values = read_values(grid, variables, pl.repeat(True, len(grid.rows), eager=True), reading, account)
    values |= {at: grid.columns[at].spelled().str.replace(r"^(\d+)\.0+$", "$1").str.normalize("NFC") for at in ids}
    for at in ids:
        has_numbers = values[at].str.contains(WHOLE_NUMBER).any()
        if has_numbers and len(blank := is_blank(values[at], choices.missing).arg_true()):
            raise WestphaliaError(f"{grid.place(at, blank[0])}: {values[at][blank[0]]!r} is no id.")
    if time is not None:
        values[time] = _periods(grid, time, values[time], account)
    return pl.DataFrame({name: values[at] for at, name in names.items()}).to_pandas()


def _periods(grid: Grid, position: int, periods: pl.Series, account: Account) -> pl.Series:
    """Read as numbers or days, 2001.1 and 2001.10 would be one period, and so would two hours of a day.

    As numbers, the months 2001.9 and 2001.11 would also change places.
    """
    spelled = grid.columns[position].spelled()
    if periods.has_nulls() and not account.questions:
        at = periods.is_null().arg_true()[0]
        raise WestphaliaError(f"{grid.place(position, at)}: {spelled[at]!r} is no period.")
    if spelled.str.contains(r"^\d{4}\.(?:0?[1-9]|1[0-2])$").all() and spelled.str.contains(r"\.1\d$").any():
        months = set(spelled.unique())
        if doubtful := sorted(month for month in months if f"{month}1" in months and f"{month}0" not in months):
            raise WestphaliaError(
                f"{grid.name}: the period {doubtful[0]} may be January or October. Write months as in 2001-10."
            )
        return spelled
    if periods.dtype == pl.String and periods.str.contains(r"^\d+$").all():
        periods = periods.cast(pl.Int64)
    return spelled if periods.n_unique() < spelled.str.replace(r"\.0+$", "").n_unique() else periods


def _with_typed_ids(tables: Sequence[_Table]) -> list[pd.DataFrame]:
    """A file's ids are numbers if all ids are, in both tables. One such as 007 makes them all text."""

    def are_numbers(table: _Table, name: str) -> bool:
        ids = table.frame[name]
        return pd.Series(ids.unique()).str.match(WHOLE_NUMBER).all() if table.is_file else ids.dtype.kind in "iuf"

    if not all(are_numbers(table, name) for table in tables for name in table.ids):
        return [table.frame for table in tables]
    return [table.frame.astype(dict.fromkeys(table.ids if table.is_file else (), "int64")) for table in tables]


def _without(frame: pd.DataFrame, names: Sequence[str], account: Account) -> pd.DataFrame:
    account.unread += [name for name in names if name in frame]
    return frame.drop(columns=list(names), errors="ignore")


def _with_final_names(choices: NetworkChoices, names: Sequence[str], unit: str | None) -> NetworkChoices:
    """A name that is no column's stays, as it may be derived from one."""

    def final(name: str) -> str:
        return next((names[at] for at in matching(names, name)), name)

    one = {field: final(name) for field in ("tie", "outcome", "label") if (name := getattr(choices, field))}
    many = {field: [*map(final, getattr(choices, field))] for field in ("distances", "known", "hindsight")}
    return choices.model_copy(update={**one, **many, "unit": unit or (choices.unit and slug(choices.unit))})


def _is_directed(pairs: pd.DataFrame, choices: NetworkChoices, account: Account) -> bool:
    """A table in which only some pairs come in both orders has to be told."""
    time = [choices.time] if choices.time else []
    first, second = choices.pair
    if not time and pairs.duplicated([first, second]).any():
        raise WestphaliaError("Some pair has several rows. If they are of different periods, pass --time COLUMN.")
    if choices.directed is not None:
        return choices.directed
    rows = pairs[pairs[first].astype(object) != pairs[second].astype(object)]
    mirrored = pd.MultiIndex.from_frame(rows[[second, first, *time]])
    is_mirrored = mirrored.isin(pd.MultiIndex.from_frame(rows[[first, second, *time]]))
    if is_mirrored.any() and not is_mirrored.all():
        raise WestphaliaError("Some pairs come in both orders, and some in one. Pass --directed or --undirected.")
    if any(sender in key(first) and receiver in key(second) for sender, receiver in ONE_WAY):
        account.cautions.append(f"Each value is taken to hold both ways. If it goes from {first}, pass --directed.")
    return False
