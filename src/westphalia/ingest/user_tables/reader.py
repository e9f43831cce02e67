"""Reading a user's table by year or by month, through the steps that the package lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from westphalia.errors import WestphaliaError
from westphalia.ingest.source import Dataset
from westphalia.ingest.user_tables.choices import Account, Choices
from westphalia.ingest.user_tables.coverage import months_covered, span_of, standing_in, tell_absent
from westphalia.ingest.user_tables.duplicates import one_row_each
from westphalia.ingest.user_tables.grid import Grid
from westphalia.ingest.user_tables.header import read_grid
from westphalia.ingest.user_tables.layout import Layout, layout_of
from westphalia.ingest.user_tables.months import Calendar, find_calendar
from westphalia.ingest.user_tables.names import name_variables
from westphalia.ingest.user_tables.placing import Placed, place
from westphalia.ingest.user_tables.rows import (
    STATES,
    absent,
    aggregate,
    has_value,
    keys_of,
    lower_first,
    swapped,
)
from westphalia.ingest.user_tables.series import monthly, yearly
from westphalia.ingest.user_tables.shapes import MONTH, YEAR, check_size
from westphalia.schema.elements import Property
from westphalia.schema.table import Table
from westphalia.states.identify import AMBIGUOUS, UNKNOWN, Unmatched
from westphalia.states.state_index import StateIndex
from westphalia.states.years import Years
from westphalia.words import some


@dataclass(frozen=True)
class UserTable:
    dataset: Dataset
    unit: str
    rows: int
    """How many of `unit` have a value."""
    system: str
    """The code system of the most trusted country column."""
    reading: Sequence[str]
    """How the file was read."""
    cautions: Sequence[str]
    """The first of the dataset's notes: another sheet, encoding or partner may have been meant."""
    unmatched: Sequence[Unmatched]
    left_out: pl.DataFrame
    """`row`, `country`, `year` and `cause`."""

    @property
    def columns(self) -> list[Property]:
        (table,) = self.dataset.tables
        return [*table.added, *table.monthly]

    @property
    def span(self) -> str:
        """The years or months that it covers."""
        return span_of(self.dataset.months) if self.dataset.months else str(self.dataset.coverage)

    @property
    def remarks(self) -> list[str]:
        return [*self.dataset.notes, *map(str, self.unmatched)]


def read_user_table(
    path: Path, choices: Choices, index: StateIndex, check: Callable[[Table], object] = lambda table: None
) -> UserTable:
    """`check` may refuse the table, so that its objection comes in one message with the reader's own."""
    account = Account()
    try:
        read = _read(path, choices, index, account)
        check(read.dataset.tables[0])
    except WestphaliaError as error:
        account.questions.append(str(error))
    if account.questions:
        so_far = ["Read so far:", *(f"  {line}" for line in account.reading)] if account.reading else []
        raise WestphaliaError("\n".join([*account.questions, *account.cautions, *so_far]))
    return read


def _read(path: Path, choices: Choices, index: StateIndex, account: Account) -> UserTable:
    whole, choices = read_grid(path, choices, index, account)
    grid = _selected(whole, choices, account)
    calendar = find_calendar(whole, choices)
    if calendar and (choices.asks_for_months or _has_only_months(grid, calendar, choices, index)):
        return _read_months(path.name, grid, calendar, choices, index, account)
    if choices.asks_for_months:
        raise WestphaliaError(
            f"{grid.name} has no usual column with months such as 2019-02, or dates such as 2019-02-14. Name it with "
            "--month COLUMN, and if it has no year, name that with --year COLUMN. A table with a column for each month "
            "needs a row for each instead."
        )
    if choices.gaps or choices.date_order:
        account.questions.append("--gaps and --date-order are for a table that is read by month. Pass --monthly too.")
    layout = layout_of(grid, choices, index, account)
    if calendar:
        hint = f"The rows have months, in {calendar.describe(grid)}. For a monthly table, pass --monthly."
        (account.cautions if layout.timeless else account.reading).append(hint)
    return _read_years(path.name, grid, layout, choices, index, account)


def _has_only_months(grid: Grid, calendar: Calendar, choices: Choices, index: StateIndex) -> bool:
    """Its rows are months, and it cannot be read by year. Days and events are never taken for months unasked."""
    if calendar.days:
        return False
    trial = Account()
    layout = layout_of(grid, choices, index, trial)
    if layout.wide or layout.spell or trial.questions:
        return bool(trial.questions)  # They are about the year.
    if choices.aggregate and not layout.timeless:
        return False
    months = calendar.months(grid)
    dated = pl.DataFrame({str(at): grid.columns[at].spelled() for at in layout.countries})
    if not layout.timeless:
        dated = dated.with_columns(year=months // 100)
    if not dated.with_columns(month=months).drop_nulls().unique().drop("month").is_duplicated().any():
        return False
    if layout.timeless:
        return True
    try:
        _read_years(grid.name, grid, layout, choices, index, trial)
    except WestphaliaError:
        return True
    return bool(trial.questions)


def _read_years(
    file: str, grid: Grid, layout: Layout, choices: Choices, index: StateIndex, account: Account
) -> UserTable:
    placed = place(grid, layout, choices, index, account)
    rows, directed = _combined(placed, layout, choices, index, account)
    if choices.fill is not None:
        rows = _filled(rows, placed, placed.years, directed, choices.fill, index)
        covered = Years(placed.years[0], placed.years[-1])
        account.reading.append(f"Filled: {choices.fill:g} wherever there is no row in {covered}; see --years.")
    rows, variables, notes = _named(rows, placed, layout, choices, account)
    dataset = Dataset([yearly(rows, variables, directed)], file, _span(rows), len(grid.rows), notes)
    return _user_table(dataset, len(rows), directed, placed, layout, account)


def _read_months(
    file: str, grid: Grid, calendar: Calendar, choices: Choices, listed: StateIndex, account: Account
) -> UserTable:
    latest = max([date.today().year, *(dated[0] for dated in calendar.dates.values() if dated)])
    index = standing_in(listed, latest)
    layout = layout_of(grid, choices, index, account, calendar)
    placed = place(grid, layout, choices, index, account)
    rows, directed = _combined(placed, layout, choices, index, account)
    months = months_covered(placed.rows[MONTH].unique().to_list(), placed.years, calendar, choices, account)
    years = Years(min(months.observed) // 100, max(months.observed) // 100)
    if years.last > listed.last_year:
        account.notes.append(f"The state list ends in {listed.last_year}. Its last states stand in for later months.")
    tell_absent(placed, layout, choices.fill, list(months.observed), index, account)
    fill = choices.fill
    # A series says what a pair without a value has, so fills are stored only to tell them from rows without a value.
    if fill is not None and any(
        (rows if choices.aggregate else placed.rows)[name].has_nulls() for name in placed.names
    ):
        rows, fill = _filled(rows, placed, list(months.observed), directed, fill, index), None
    rows, variables, notes = _named(rows, placed, layout, choices, account)
    table = monthly(rows, variables, directed, fill, adds_up=choices.aggregate in {None, "count", "sum"})
    dataset = Dataset([table], file, years, len(grid.rows), notes, months=months)
    return _user_table(dataset, len(rows), directed, placed, layout, account)


def _combined(
    placed: Placed, layout: Layout, choices: Choices, index: StateIndex, account: Account
) -> tuple[pl.DataFrame, bool]:
    """One row for each state or pair and period, and whether pairs are directed."""
    rows, names = placed.rows, placed.names
    directed = layout.sides == 2 and _is_directed(placed, layout, choices, account)
    if layout.sides == 2 and not directed:
        rows = lower_first(rows)
    if choices.aggregate:
        account.reading.append(f"Rows of one {layout.period}: their {choices.aggregate}, passing over missing values.")
        rows = aggregate(rows, names, choices.aggregate)
    else:
        rows = one_row_each(rows.filter(has_value(names)), placed, layout, choices, index, account)
    if choices.fill is not None and any(label.reason in {UNKNOWN, AMBIGUOUS} for label in placed.unmatched):
        account.notes.append("If a label that was left out means a state, that state was filled: use --map.")
    return rows.select(*keys_of(rows), *names), directed


def _named(
    rows: pl.DataFrame, placed: Placed, layout: Layout, choices: Choices, account: Account
) -> tuple[pl.DataFrame, list[Property], list[str]]:
    """The rows that have a value, their variables, and all notes."""
    rows, variables = name_variables(rows, placed.names, placed.grid, layout, choices, account)
    rows = rows.filter(has_value([variable.name for variable in variables]))
    notes = [*account.cautions, *placed.summary(), *account.notes]
    if account.unread:
        notes.append(f"Not read: {some(account.unread)}.")
    if rows.is_empty():
        raise WestphaliaError(f"No row of {placed.grid.name} is left. {' '.join(notes)}")
    return rows, variables, notes


def _user_table(
    dataset: Dataset, rows: int, directed: bool, placed: Placed, layout: Layout, account: Account
) -> UserTable:
    subject = "state" if layout.sides == 1 else f"{'directed' if directed else 'undirected'} dyad"
    return UserTable(
        dataset,
        f"{subject}-{layout.period}",
        rows=rows,
        system=placed.systems[0],
        reading=account.reading,
        cautions=account.cautions,
        unmatched=placed.unmatched,
        left_out=placed.left_out(),
    )


def _selected(grid: Grid, choices: Choices, account: Account) -> Grid:
    for name, value in choices.where.items():
        cells = grid.columns[grid.find(name)].spelled()
        kept = cells.str.to_lowercase() == value.lower()
        if not kept.any():
            held = some(cells.unique(maintain_order=True).to_list())
            raise WestphaliaError(f"No row of {grid.name} has {value!r} in {name}, which holds {held}.")
        account.reading.append(f"Rows: the {kept.sum():,} of {len(kept):,} in which {name} is {value}.")
        grid = grid.filter(kept)
    return grid


def _is_directed(placed: Placed, layout: Layout, choices: Choices, account: Account) -> bool:
    """A row without a value counts too: it shows that the file tells the two orders apart."""
    if choices.directed is not None:
        directed, why = choices.directed, "as you said"
    elif layout.one_way:
        directed, why = True, "as the headers say"
    else:
        pairs = placed.rows.select(*STATES, YEAR)
        directed = not pairs.join(swapped(pairs), on=pairs.columns, how="semi").is_empty()
        why = f"as {'some' if directed else 'no'} pair comes in both orders in one year"
        if not directed:
            account.notes.append("Each value is taken to hold both ways. If it does not, pass --directed.")
    account.reading.append(f"Direction: {'from the first state to the second' if directed else 'none'}, {why}.")
    return directed


def _filled(
    rows: pl.DataFrame, placed: Placed, periods: Sequence[int], directed: bool, fill: float, index: StateIndex
) -> pl.DataFrame:
    """A row whose value is missing stays missing, and so does text."""
    given = placed.rows if directed or STATES[1] not in rows.columns else lower_first(placed.rows)
    added = absent(given.select(keys_of(rows)), periods, directed, index)
    check_size(placed.grid, len(added) * len(placed.names))
    for name in placed.names:
        if rows[name].dtype == pl.Boolean and fill in (0, 1):
            added = added.with_columns(pl.lit(bool(fill)).alias(name))
        elif rows[name].dtype not in (pl.String, pl.Date):
            added = added.with_columns(pl.lit(float(fill)).alias(name))
    return pl.concat([rows, added], how="diagonal_relaxed")


def _span(rows: pl.DataFrame) -> Years:
    return Years(*rows.select(first=pl.col(YEAR).min(), last=pl.col(YEAR).max()).row(0))
