"""A user's own table, from its file to the graph's state-years or dyad-years.

Three rules hold throughout. Typed data stays typed. Every clue must agree, and where two readings give different
values the reader stops and names the option that settles it. And it says how the file was read.

The steps, in order:

    user_files, user_header   the sheet or separator, and the header
    user_layout               which columns hold countries, years and values
    user_shapes, user_values  a row for each year, with typed values
    user_states, user_placing the states of each row, and the rows left out
    user_duplicates           one row for each state or pair and year
    user_names                a column and a name for each variable
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.ingest.source import Dataset
from westphalia.ingest.user_choices import Account, Choices
from westphalia.ingest.user_duplicates import one_row_each
from westphalia.ingest.user_grid import Grid
from westphalia.ingest.user_header import read_grid
from westphalia.ingest.user_layout import Layout, layout_of
from westphalia.ingest.user_names import name_variables
from westphalia.ingest.user_placing import Placed, place
from westphalia.ingest.user_rows import (
    STATES,
    absent,
    aggregate,
    has_value,
    keys_of,
    lower_first,
    swapped,
)
from westphalia.ingest.user_shapes import YEAR, check_size
from westphalia.schema.elements import Property, Series
from westphalia.schema.table import Table, series_table, to_frame
from westphalia.states.identify import AMBIGUOUS, UNKNOWN, Unmatched
from westphalia.states.state_index import StateIndex
from westphalia.states.years import Years
from westphalia.words import some


@dataclass(frozen=True)
class UserTable:
    dataset: Dataset
    unit: str
    rows: int
    """How many state-years or dyad-years have a value."""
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
    grid, choices = read_grid(path, choices, index, account)
    grid = _selected(grid, choices, account)
    layout = layout_of(grid, choices, index, account)
    placed = place(grid, layout, choices, index, account)
    rows, names = placed.rows, placed.names
    directed = layout.sides == 2 and _is_directed(placed, layout, choices, account)
    if layout.sides == 2 and not directed:
        rows = lower_first(rows)
    if choices.aggregate:
        account.reading.append(f"Rows of one year: their {choices.aggregate}, passing over missing values.")
        rows = aggregate(rows, names, choices.aggregate)
    else:
        rows = one_row_each(rows.filter(has_value(names)), placed, layout, choices, index, account)
    rows = rows.select(*keys_of(rows), *names)
    if choices.fill is not None:
        rows = _filled(rows, placed, directed, choices.fill, index)
        covered = Years(placed.years[0], placed.years[-1])
        account.reading.append(f"Filled: {choices.fill:g} wherever there is no row in {covered}; see --years.")
        if any(label.reason in {UNKNOWN, AMBIGUOUS} for label in placed.unmatched):
            account.notes.append("If a label that was left out means a state, that state was filled: use --map.")
    rows, variables = name_variables(rows, names, grid, layout, choices, account)
    rows = rows.filter(has_value([variable.name for variable in variables]))
    notes = [*account.cautions, *placed.summary(), *account.notes]
    if account.unread:
        notes.append(f"Not read: {some(account.unread)}.")
    if rows.is_empty():
        raise WestphaliaError(f"No row of {grid.name} is left. {' '.join(notes)}")
    unit = "state-year" if layout.sides == 1 else f"{'directed' if directed else 'undirected'} dyad-year"
    dataset = Dataset([_table(rows, variables, directed)], path.name, _span(rows), len(grid.rows), notes)
    return UserTable(
        dataset,
        unit,
        rows=len(rows),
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


def _filled(rows: pl.DataFrame, placed: Placed, directed: bool, fill: float, index: StateIndex) -> pl.DataFrame:
    """A row whose value is missing stays missing, and so does text."""
    given = placed.rows if directed or STATES[1] not in rows.columns else lower_first(placed.rows)
    added = absent(given.select(keys_of(rows)), placed.years, directed, index)
    check_size(placed.grid, len(added) * len(placed.names))
    for name in placed.names:
        if rows[name].dtype == pl.Boolean and fill in (0, 1):
            added = added.with_columns(pl.lit(bool(fill)).alias(name))
        elif rows[name].dtype not in (pl.String, pl.Date):
            added = added.with_columns(pl.lit(float(fill)).alias(name))
    return pl.concat([rows, added], how="diagonal_relaxed")


def _span(rows: pl.DataFrame) -> Years:
    return Years(*rows.select(first=pl.col(YEAR).min(), last=pl.col(YEAR).max()).row(0))


def _table(rows: pl.DataFrame, variables: Sequence[Property], directed: bool) -> Table:
    rows = rows.cast(dict.fromkeys(keys_of(rows), pl.Int64))
    if STATES[1] not in rows.columns:
        frame = rows.rename({STATES[0]: "ccode", YEAR: "year"}).sort("ccode", "year")
        frame = frame.cast({variable.name: pl.Int64 for variable in variables if variable.kind == "integer"})
        return Table(schema.STATE_YEAR, to_frame(frame.to_arrow()), extra=tuple(variables))
    rows = rows.cast({variable.name: pl.Float64 for variable in variables})
    if not directed:
        rows = pl.concat([rows, swapped(rows)])
    series = [Series(**asdict(variable), symmetric=not directed) for variable in variables]
    return series_table(
        series, rows.rename({STATES[0]: "start_ccode", STATES[1]: "end_ccode", YEAR: "year"}).to_pandas()
    )
