"""The month of each row of a user's table, from a year and a month, or from one column of months or dates."""

import re
from calendar import monthrange
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from westphalia.ingest.spelling import key
from westphalia.ingest.user_tables import usual_headers as usual
from westphalia.ingest.user_tables.choices import Choices, option
from westphalia.ingest.user_tables.dates import DATE_ORDERS, Dated, date_in, is_a_day, month_of_year, year_in
from westphalia.ingest.user_tables.grid import Grid
from westphalia.ingest.user_tables.values import is_blank
from westphalia.schema.months import month_number
from westphalia.states.years import Years, select_years

SOME_CENTURY = Years(1950, 2049)
"""For two-digit years, so that reading goes on until the user has named theirs."""
TIME_OF_DAY = r"[T ] *\d\d?:\d\d.*$"
SAMPLE = 200
"""How many distinct cells show what a column holds."""

Spelling = tuple[str, ...]
"""A row's cells in the columns that date it."""


@dataclass(frozen=True)
class Calendar:
    """The dates of a whole file, before --where has chosen its rows."""

    columns: dict[str, int]
    """The position of the "month", and of the "year" and "day" where those are apart."""
    dates: dict[Spelling, Dated | None]
    questions: Sequence[str]
    """What the user has to settle before these dates can be relied on."""

    @cached_property
    def days(self) -> set[tuple[int, int]]:
        """Each month (YYYYMM) and day that has a row. None do if the rows only bear one day for their month."""
        dates = [dated for dated in self.dates.values() if dated]
        days = {(year, month, day) for year, month, day in dates if day}
        are_last = all(day == monthrange(year, month)[1] for year, month, day in days)
        numbers = {day for *_, day in days}
        if are_last or numbers == {1} or (len(numbers) == 1 and len(days) > 1):
            return set()
        return {(month_number(year, month), day) for year, month, day in days}

    def months(self, grid: Grid) -> pl.Series:
        """YYYYMM for each row, or null."""
        cells = _cells(grid, self.columns)
        numbers = [dated and month_number(*dated[:2]) for dated in self.dates.values()]
        spellings = pl.DataFrame(list(self.dates), schema=cells.schema, orient="row")
        spellings = spellings.with_columns(number=pl.Series(numbers, dtype=pl.Int32))
        return cells.join(spellings, on=cells.columns, how="left", maintain_order="left")["number"]

    def describe(self, grid: Grid) -> str:
        return " and ".join(grid.headers[at] for part, at in self.columns.items() if part != "day")


def find_calendar(grid: Grid, choices: Choices) -> Calendar | None:
    """None if no column holds months."""
    columns = _dating_columns(grid, choices)
    if not columns:
        return None
    spellings = _cells(grid, columns).unique(maintain_order=True).rows()
    if "year" not in columns:
        return _from_dates(grid, columns, spellings, choices)
    return Calendar(columns, {spelling: _from_parts(*spelling) for spelling in spellings}, [])


def faulty_month(grid: Grid, calendar: Calendar, undated: pl.Series, choices: Choices) -> str | None:
    """What to ask about the first of the `undated` rows whose cells are not just empty."""
    cells = _cells(grid, calendar.columns).with_row_index("at").filter(undated)
    for part in (part for part in ("month", "year") if part in calendar.columns):
        faulty = cells.filter(~is_blank(cells[part], choices.missing))
        marks = faulty[part].unique(maintain_order=True).to_list()
        if "year" in calendar.columns:
            marks = [mark for mark in marks if not (month_of_year if part == "month" else _full_year)(mark)]
            wanted = "a month, such as 2 or February" if part == "month" else "a year"
        else:
            wanted = "a month with its year, such as 2019-02, nor a date"
        if marks:
            place = grid.place(calendar.columns[part], faulty.filter(pl.col(part) == marks[0])["at"][0])
            return (
                f"{place}: {marks[0][:40]!r} is not {wanted}. Mend it, name another column with --{part}, "
                f"or leave such rows out with {option('missing', *marks[:5])}."
            )
    return None


def _dating_columns(grid: Grid, choices: Choices) -> dict[str, int]:
    """A column of months goes before one of dates, which may then give the day."""

    def headed(names: Sequence[str]) -> list[int]:
        return [at for name in names for at, header in enumerate(grid.headers) if key(header) == name]

    def sample(at: int) -> list[str]:
        cells = grid.columns[at].spelled().unique(maintain_order=True).head(SAMPLE).str.replace(TIME_OF_DAY, "")
        return cells.filter(~is_blank(cells, choices.missing)).to_list()

    def holds_dates(at: int) -> bool:
        cells = sample(at)
        return 2 * sum(any(date_in(cell, order, SOME_CENTURY) for order in DATE_ORDERS) for cell in cells) > len(cells)

    def with_day(**columns: int) -> dict[str, int]:
        days = [at for at in headed(usual.DAY) if at not in columns.values()]
        return columns | ({"day": days[0]} if days else {})

    years = [grid.find(choices.year)] if choices.year else headed(usual.YEAR)
    if choices.year and not choices.month and holds_dates(years[0]):
        return with_day(month=years[0])
    for at in [grid.find(choices.month)] if choices.month else headed(usual.MONTH):
        if holds_dates(at) or (choices.month and not years):
            return with_day(month=at)
        if years and (choices.month or any(map(month_of_year, sample(at)))):
            return with_day(year=years[0], month=at)
    dates = [] if choices.year else [at for at in headed((*usual.YEAR, *usual.DAY, "period")) if holds_dates(at)]
    return with_day(month=dates[0]) if dates else {}


def _cells(grid: Grid, columns: dict[str, int]) -> pl.DataFrame:
    return pl.DataFrame({part: grid.columns[at].spelled().str.replace(TIME_OF_DAY, "") for part, at in columns.items()})


def _full_year(spelling: str) -> int | None:
    year = year_in(spelling)
    return year if year and 1000 <= year < 2100 else None


def _from_parts(year_cell: str, month_cell: str, day_cell: str = "") -> Dated | None:
    year, month = _full_year(year_cell), month_of_year(month_cell)
    return (year, month, _day(day_cell, year, month)) if year and month else None


def _day(spelling: str, year: int, month: int) -> int | None:
    """Of a day's number, or of a date that lies in this month."""
    if number := re.fullmatch(r"([0-9]{1,2})(?:[.,]0+)?", spelling):
        return int(number[1]) if is_a_day(year, month, int(number[1])) else None
    readings = (date_in(spelling, order, Years(year, year)) for order in DATE_ORDERS)
    return next((dated[2] for dated in readings if dated and dated[:2] == (year, month)), None)


def _from_dates(grid: Grid, columns: dict[str, int], spellings: Collection[Spelling], choices: Choices) -> Calendar:
    """Day and month are in the order that fits the most cells. If both fit as many, the user is asked."""

    def fit(order: str) -> int:
        return sum(dated is not None for dated in readings[order].values())

    where, questions = f"{grid.name}, column {grid.headers[columns['month']]}", []
    span = select_years(choices.years, Years(0, 9999)) if choices.years else None
    century = span if span and span.last - span.first < 100 else SOME_CENTURY
    cells = list(dict.fromkeys(spelling[0] for spelling in spellings))
    orders = [choices.date_order] if choices.date_order else DATE_ORDERS
    readings = {order: {cell: date_in(cell, order, century) for cell in cells} for order in orders}
    best = max(orders, key=lambda order: (fit(order), len({dated[:2] for dated in readings[order].values() if dated})))
    chosen = readings[best]
    doubtful = [
        cell for order in orders if fit(order) == fit(best) for cell in cells if readings[order][cell] != chosen[cell]
    ]
    if doubtful:
        questions.append(
            f"{where}: {doubtful[0]!r} may have the day or the month first. "
            "Say which with --date-order dmy or --date-order mdy."
        )
    if century is not span and (short := [cell for cell in cells if chosen[cell] and not date_in(cell, best, None)]):
        questions.append(
            f"{where}: {short[0]!r} has no century. "
            "If it ends in the year, name at most 100 years that hold all dates, as in --years 1950:2030."
        )
    dates = {}
    for spelling in spellings:
        dated = chosen[spelling[0]]
        if dated and dated[2] is None and "day" in columns:
            dated = (*dated[:2], _day(spelling[1], *dated[:2]))
        dates[spelling] = dated
    return Calendar(columns, dates, questions)
