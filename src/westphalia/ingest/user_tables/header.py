"""Finding the table in a file: its sheet or separator, and its header of one row or two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import polars as pl

from westphalia.errors import WestphaliaError, unknown
from westphalia.ingest.notation import BLANKS, is_number
from westphalia.ingest.spelling import key, matching
from westphalia.ingest.user_tables.choices import Account, Choices, option
from westphalia.ingest.user_tables.files import open_pages
from westphalia.ingest.user_tables.grid import Column, Grid, Page
from westphalia.ingest.user_tables.usual_headers import DATE, MONTH, ROLES, YEAR, has_time, may_name_countries, yearly
from westphalia.states.state_index import StateIndex
from westphalia.words import some

SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


@dataclass(frozen=True)
class Header:
    page: Page
    rows: range
    """Counted from 0."""
    names: list[str]
    written: list[str]
    """The names before `--rename`."""
    renamed: set[str]
    """The old names in `--rename` that it had."""
    across: bool = False
    """The year comes first, and then a column for each country."""


def read_grid(path: Path, choices: Choices, index: StateIndex, account: Account) -> tuple[Grid, Choices]:
    """The table, and the choices without the renamings that its header has used up."""
    pages, kind = open_pages(path, choices.encoding, account)
    pages = _eligible(path.name, pages, choices.sheet)
    headers = [header for page in pages if (header := _find(page, choices, index))]
    headers = [header for header in headers if has_time(header.names)] or headers
    if not headers:
        raise _no_header(path.name, pages, choices)
    header, *others = headers
    if not header.page.name:  # They are one text at several separators.
        header, others = max(headers, key=lambda header: len(header.names)), []
    grid = _below(header, path.name)
    account.reading.append(_describe(header, grid, kind))
    if others:
        sheets = " or ".join(option("sheet", other.page.name.strip()) for other in others)
        account.cautions.append(
            f"Only the sheet {header.page.name.strip()!r} was read. Others fit too: for one of them, pass {sheets}."
        )
    rename = {old: new for old, new in choices.rename.items() if old not in header.renamed}
    wanted = [choices.rename[name] if name in header.renamed else name for name in choices.columns]
    return _stacked(grid, choices.name) if header.across else grid, replace(choices, rename=rename, columns=wanted)


def _below(header: Header, file: str) -> Grid:
    grid = header.page.table(file, header.rows.stop, header.names)
    columns = [replace(column, written=written) for column, written in zip(grid.columns, header.written, strict=True)]
    return replace(grid, columns=columns)


def _describe(header: Header, grid: Grid, kind: str) -> str:
    facts = [f"{grid.name}: {kind}"]
    if grid.separator:
        facts.append(f"split at {SEPARATOR_NAMES[grid.separator]}")
    if not header.page.typed:
        rows = " and ".join(str(row + 1) for row in header.rows)
        facts.append(f"header in {'rows' if len(header.rows) > 1 else 'row'} {rows}")
    if header.across:
        facts.append("a column for each country")
    return f"{', '.join(facts)}."


def _eligible(file: str, pages: Sequence[Page], sheet: str | None) -> list[Page]:
    """The sheet that the user named, or else all but the hidden ones."""
    if not sheet:
        return [page for page in pages if not page.hidden]
    names = [page.name.strip() for page in pages]
    if not any(names):
        raise WestphaliaError(f"{file} has no sheets for --sheet to choose from.")
    if not (positions := matching(names, sheet.strip())):
        raise unknown("sheet", sheet, names)
    return [pages[positions[0]]]


def _find(page: Page, choices: Choices, index: StateIndex) -> Header | None:
    """The first header with a country column, or else the first with years whose first column has no name or a role."""
    candidates = [_renamed(page, first, layers, choices) for first, layers in _candidates(page)]
    if choices.country:
        headers = [header for header in candidates if all(matching(header.names, name) for name in choices.country)]
    else:
        candidates = [replace(header, across=_has_countries_across(header.names, index)) for header in candidates]
        headers = [header for header in candidates if header.across or may_name_countries(header.names)] or [
            replace(header, names=["country", *header.names[1:]])
            for header in candidates
            if (not header.names[0] or key(header.names[0]) in ROLES) and has_time(header.names)
        ]
    if not headers:
        return None
    # A line such as "Country:, all" may stand above the real one.
    first = headers[0]
    fuller = (header for header in headers if has_time(header.names) and _filled(header.names) > _filled(first.names))
    return first if has_time(first.names) else next(fuller, first)


def _has_countries_across(names: Sequence[str], index: StateIndex) -> bool:
    labels = [name for name in names[1:] if name]
    return key(names[0]) in (*YEAR, *DATE, *MONTH) and len(labels) > 1 and index.share_known(labels) > 2 / 3


def _stacked(grid: Grid, name: str) -> Grid:
    """A row for each cell of a table that has a column for each country."""
    time, *rest = grid.columns
    countries = [column for column in rest if column.header]
    labels = pl.concat([pl.repeat(column.header, len(grid.rows), eager=True) for column in countries])
    typed = [column.typed.cast(pl.Float64) for column in countries if column.typed is not None]
    columns = [
        Column("country", text=labels),
        Column(time.header, text=pl.concat([time.spelled()] * len(countries))),
        Column(
            name,
            typed=pl.concat(typed) if len(typed) == len(countries) else None,
            text=pl.concat([column.spelled() for column in countries]),
        ),
    ]
    return replace(grid, columns=columns, rows=pl.concat([grid.rows] * len(countries)))


def _candidates(page: Page) -> Iterator[tuple[int, list[list[str]]]]:
    """Each row that is too full for a title, and each two rows that may make one header, with the first's number."""
    top = [[" ".join(cell.split()) for cell in row] for row in page.top]
    fullest = max(map(_filled, top), default=0)
    for at, row in enumerate(top):
        if at + 1 < len(top) and _heads(row, top[at + 1]):
            yield at, [row, top[at + 1]]
        if _filled(row) and (_filled(row) == fullest or (_filled(row) > 1 and 2 * _filled(row) >= fullest)):
            yield at, [row]


def _renamed(page: Page, first: int, layers: Sequence[list[str]], choices: Choices) -> Header:
    renamed, used = [list(cells) for cells in layers], set()
    for before, after in zip(layers, renamed, strict=True):
        for old, new in choices.rename.items():
            for position in matching(before, old):
                after[position] = new
                used.add(old)
    names, written = (_joined(*rows) if len(rows) > 1 else rows[0] for rows in (renamed, layers))
    return Header(page, range(first, first + len(layers)), names, written, used)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _heads(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """The upper row sorts the lower one's names into groups, and neither would do without the other."""
    names = [cell for cell in lower if cell]
    if not (names and any(upper)) or any(map(_is_value, names)):
        return False
    joined = [name for name in _joined(upper, lower) if name]
    if len(set(joined)) < len(joined):
        return False
    if may_name_countries(upper):  # The lower row is data, unless it is blank under the country or says the same.
        return lower[0] in {"", upper[0]} and len(joined) > len(set(upper) - {""})
    repeats = len(set(names)) < len(names) and _filled(upper[1:]) > 1
    under_years = not upper[0] and all(yearly(cell) for cell in upper if cell) and not has_time(lower)
    return repeats or (under_years and may_name_countries(lower))


def _is_value(cell: str) -> bool:
    return cell.casefold() in BLANKS or not key(cell) or (is_number(cell) and not yearly(cell))


def _joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A group's name holds until the next one, as merged cells give only their first."""
    names: list[str] = []
    group = ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        if not below:
            names.append("" if key(above).startswith("year") and not names else above)  # It names its own row.
        elif below == above or key(below) in YEAR or (may_name_countries([below]) and not yearly(group)):
            names.append(below)
        else:
            names.append(f"{group} {below}".strip())
    return names


def _no_header(file: str, pages: Sequence[Page], choices: Choices) -> WestphaliaError:
    rows = [row for page in pages for row in page.top]
    if not any(map(_filled, rows)):
        return WestphaliaError(f"{file} is empty.")
    fullest = max(map(_filled, rows))
    cells = [cell[:40] for cell in next(row for row in rows if 2 * _filled(row) > fullest) if cell]
    wanted = f"the column {' and '.join(choices.country)}" if choices.country else "a usual name for countries"
    return WestphaliaError(
        f"{file} has no header row with {wanted}. Name the column with --country, twice for pairs. "
        f"The first full row has: {some(cells, 15)}."
    )
