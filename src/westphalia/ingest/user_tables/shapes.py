"""Every shape of table as rows of a year or a month: long, wide, spells, and tables without a year."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from westphalia.errors import WestphaliaError
from westphalia.ingest import limits
from westphalia.ingest.spelling import key, matching, slug
from westphalia.ingest.user_tables.choices import Account, Choices, option
from westphalia.ingest.user_tables.dates import not_before, year_in
from westphalia.ingest.user_tables.grid import Grid
from westphalia.ingest.user_tables.layout import Layout
from westphalia.ingest.user_tables.months import Calendar, faulty_month
from westphalia.ingest.user_tables.values import is_blank, read_values
from westphalia.states.years import Years, select_years
from westphalia.words import count, some

AT, CELLS, YEAR, MONTH = "position in grid", "position in values", "year of row", "month of row"
"""Columns of the reader's own. No variable's name has a space."""
OPEN = 9999
PERIOD = re.compile(r"(\d{4})\s?[-–]\s?(\d{4}|1[3-9]|[2-9]\d)")
"""2001-09 is a month."""
SHORT_DATE = re.compile(r"\d\d?[-/. ](?:\d\d?|[A-Za-z]{3})[-/. ](\d\d)")


@dataclass(frozen=True)
class Shaped:
    rows: pl.DataFrame
    """`AT`, `CELLS` and `YEAR`, which is null for a row that has none. A monthly table has `MONTH` too, as YYYYMM."""
    values: pl.DataFrame
    """A column for each header or stem. A row that holds for many years is here once."""
    years: Years | None
    """Those that the user chose."""


def shape(
    grid: Grid, layout: Layout, countries: pl.Series, available: Years, choices: Choices, account: Account
) -> Shaped:
    """`countries` is true in the rows that name a country, and `available` are the state list's years."""
    years = select_years(choices.years, available) if choices.years else None
    variables = _variables(grid, layout, choices, account)
    columns = read_values(grid, variables, countries, choices, account)
    rows = pl.DataFrame({AT: pl.int_range(len(grid.rows), dtype=pl.UInt32, eager=True)})
    if layout.wide:
        rows, values = _melted(layout, rows, variables, columns)
        account.reading.append(f"Years: across {count(len(layout.wide), 'column')}.")
    else:
        values = pl.DataFrame({name: columns[at] for name, (at,) in variables.items()})
        if layout.calendar:
            months = _months(grid, layout.calendar, countries, choices, account)
            rows = rows.with_columns(months.alias(MONTH), (months // 100).alias(YEAR))
            account.reading.append(f"Months: from {layout.calendar.describe(grid)}.")
        elif layout.year is not None:
            rows = rows.with_columns(_years(grid, layout.year, countries, choices, account).alias(YEAR))
            account.reading.append(f"Years: from {grid.columns[layout.year].header}.")
        elif layout.spell:
            start, end = (
                _years(grid, at, countries, choices, account, side=side) for side, at in enumerate(layout.spell)
            )
            rows = _spells(grid, rows, start, end, years, available, account)
            account.reading.append(f"Years: spells from {' to '.join(grid.headers[at] for at in layout.spell)}.")
        else:
            span = years or available
            rows = _each_year(grid, rows, pl.lit(span.first), pl.lit(span.last))
            account.reading.append(f"Years: none, so each value holds throughout {span}. --years narrows that.")
        rows = rows.with_columns(pl.col(AT).alias(CELLS))
    rows = rows.cast({YEAR: pl.Int32})
    if years:
        within = rows[YEAR].is_between(years.first, years.last).fill_null(True)
        if not within.all():
            account.notes.append(f"Not read, as they lie outside {years}: {count(int((~within).sum()), 'row')}.")
        rows = rows.filter(within)
    return Shaped(rows, values, years)


def check_size(grid: Grid, cells: int) -> None:
    if cells > limits.TABLE_CELLS:
        raise WestphaliaError(
            f"{grid.name} would give {cells:,} values, and the limit is {limits.TABLE_CELLS:,}. "
            "Take fewer with --years FIRST:LAST or --columns."
        )


def _variables(grid: Grid, layout: Layout, choices: Choices, account: Account) -> dict[str, list[int]]:
    """The columns of each header or stem. One that the user leaves out is not parsed, so its faults do not matter."""
    variables: dict[str, list[tuple[int | None, int]]] = defaultdict(list)
    for at in layout.values:
        name, year = layout.wide.get(at, (grid.columns[at].header, None))
        variables[name or choices.name].append((year, at))
    if choices.columns and layout.variable is None:
        wanted = {name: columns for name, columns in variables.items() if _is_wanted(name, choices)}
        variables = wanted or variables
    elif choices.aggregate == "count" and not layout.wide:
        variables.clear()
    distinct = {}
    for name, columns in variables.items():
        by_year = dict(reversed(columns))
        for at in (at for _, at in columns if at not in by_year.values()):
            account.questions.append(
                f"{grid.name} has two columns called {grid.columns[at].header}. "
                f"Give the second another name with {option('rename', f'#{at + 1}={key(name)}_again')}."
            )
        distinct[name] = sorted(by_year.values())
    return distinct


def _is_wanted(name: str, choices: Choices) -> bool:
    names = [name, *(new for old, new in choices.rename.items() if matching([name], old))]
    names += [f"{choices.prefix} {slug(name)}" for name in names if choices.prefix]
    return any(matching(names, wanted) for wanted in choices.columns)


def _melted(
    layout: Layout, rows: pl.DataFrame, variables: Mapping[str, Sequence[int]], columns: Mapping[int, pl.Series]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    by_year: dict[int, dict[str, pl.Series]] = defaultdict(dict)
    for name, positions in variables.items():
        for at in positions:
            by_year[layout.wide[at][1]][name] = columns[at]
    melted = pl.concat([rows.with_columns(pl.lit(year).alias(YEAR)) for year in by_year]).with_row_index(CELLS)
    return melted, pl.concat(map(pl.DataFrame, by_year.values()), how="diagonal_relaxed")[list(variables)]


def _spells(
    grid: Grid,
    rows: pl.DataFrame,
    start: pl.Series,
    end: pl.Series,
    years: Years | None,
    available: Years,
    account: Account,
) -> pl.DataFrame:
    """A spell without an end lasts as long as the table does. One that ends before it starts has no year."""
    end = end.replace(OPEN, None)
    latest = years.last if years else max(pl.concat([start, end]).drop_nulls().unique(), default=available.last)
    if ongoing := (start.is_not_null() & end.is_null()).sum():
        account.notes.append(
            f"A spell without an end is taken to last until {latest} ({count(int(ongoing), 'row')}). "
            "--years FIRST:LAST says which years the table covers."
        )
    rows = rows.with_columns(start=start, end=end.fill_null(latest).clip(upper_bound=2999))
    # One year beyond each end of the state list is kept, so that a spell outside it is listed as such.
    first, last = (pl.col(name).clip(available.first - 1, available.last + 1) for name in ("start", "end"))
    return _each_year(grid, rows, pl.when(pl.col("start") <= pl.col("end")).then(first), last)


def _each_year(grid: Grid, rows: pl.DataFrame, first: pl.Expr, last: pl.Expr) -> pl.DataFrame:
    spans = rows.select(AT, first=first, last=last)
    check_size(grid, int((spans["last"] - spans["first"] + 1).sum()))
    return spans.select(AT, pl.int_ranges("first", pl.col("last") + 1, dtype=pl.Int32).alias(YEAR)).explode(YEAR)


def _months(grid: Grid, calendar: Calendar, countries: pl.Series, choices: Choices, account: Account) -> pl.Series:
    months = calendar.months(grid)
    account.questions += calendar.questions
    undated = months.is_null() & countries
    if undated.any() and (question := faulty_month(grid, calendar, undated, choices)):
        account.questions.append(question)
    return months


def _years(
    grid: Grid, position: int, countries: pl.Series, choices: Choices, account: Account, side: int | None = None
) -> pl.Series:
    """The year of each cell, be it a number or a date. Of a spell's period, `side` 0 is the first and 1 the last."""

    def year_of(spelling: str) -> int | None:
        if side is not None and (period := PERIOD.fullmatch(spelling)):
            first = int(period[1])
            return (first, int(period[2]) if len(period[2]) == 4 else not_before(first, int(period[2])))[side]
        if span and span.last - span.first < 100 and (date := SHORT_DATE.fullmatch(spelling)):
            return not_before(span.first, int(date[1]))
        return year_in(spelling)

    span = select_years(choices.years, Years(0, OPEN)) if choices.years else None
    text = grid.columns[position].spelled()
    spellings = text.unique()
    spellings = spellings.filter(~is_blank(spellings, choices.missing))
    meant = pl.Series([year_of(spelling) for spelling in spellings], dtype=pl.Int32)
    years = text.replace_strict(spellings, meant, default=None, return_dtype=pl.Int32)
    faults = (text.is_in(spellings.implode()) & years.is_null() & countries).arg_true()
    if len(faults):
        marks = text[faults].unique(maintain_order=True).to_list()
        if PERIOD.fullmatch(marks[0]):
            header = grid.headers[position]
            way_on = f"For spells, pass {option('start', header)} {option('end', header)}."
        elif SHORT_DATE.fullmatch(marks[0]):
            way_on = "If it ends in the year, name at most 100 years that hold all dates, as in --years 1950:2020."
        else:
            way_on = "Name another column."
        account.questions.append(
            f"{grid.place(position, faults[0])}: {marks[0][:40]!r} is not a year, nor a date with its century. "
            f"{way_on} Or read such cells as empty with {option('missing', *marks[:5])}"
            + (f" and so on for {some(marks[5:], 3)}." if marks[5:] else ".")
        )
    return years
