"""Giving each row of a user's table its states and its values, and listing the rows that are left out."""

from dataclasses import dataclass, field

import polars as pl

from westphalia.errors import WestphaliaError
from westphalia.ingest.user_tables import usual_headers as usual
from westphalia.ingest.user_tables.choices import Account, Choices
from westphalia.ingest.user_tables.grid import Grid
from westphalia.ingest.user_tables.layout import Layout
from westphalia.ingest.user_tables.rows import (
    HISTORIC,
    LABELS,
    STATES,
    VARIABLE,
    had_other_territory,
    has_value,
    header_of,
    value_column,
)
from westphalia.ingest.user_tables.shapes import AT, CELLS, MONTH, YEAR, Shaped, check_size, shape
from westphalia.ingest.user_tables.states import Named, clearest, judge, read_labels, unmatched_labels
from westphalia.ingest.user_tables.values import is_blank
from westphalia.states.crosswalk import BEFORE_UNIFICATION, UNIFICATION_YEAR, UNIFIED
from westphalia.states.identify import Unmatched
from westphalia.states.state_index import StateIndex
from westphalia.states.years import Years
from westphalia.words import count, some

VALUED, CAUSE = "has a value", "why left out"


@dataclass
class Placed:
    grid: Grid
    named: Named
    rows: pl.DataFrame
    names: list[str]
    """The columns of `rows` that hold values."""
    years: list[int] = field(default_factory=list)
    """Those that the table covers."""
    systems: list[str] = field(default_factory=list)
    unmatched: list[Unmatched] = field(default_factory=list)
    dropped: list[pl.DataFrame] = field(default_factory=list)

    def label(self, position: int) -> str:
        return clearest(self.named.labels[position])

    def leave_out(self, rows: pl.DataFrame, cause: str | None = None) -> None:
        self.dropped.append(rows.select(AT, YEAR, pl.lit(cause).alias(CAUSE) if cause else CAUSE))

    def left_out(self) -> pl.DataFrame:
        rows = pl.concat(self.dropped).unique(maintain_order=True).sort(AT, YEAR)
        labels = pl.Series([self.label(at) for at in range(len(self.named.labels))], dtype=pl.String)
        countries = pl.DataFrame({str(at): labels[side[rows[AT]]] for at, side in enumerate(self.named.sides)})
        country = countries.select(pl.concat_str(pl.all(), separator=" – ")).to_series()
        return pl.DataFrame(
            {"row": self.grid.rows[rows[AT]], "country": country, "year": rows[YEAR], "cause": rows[CAUSE]}
        )

    def summary(self) -> list[str]:
        causes = pl.concat(self.dropped).unique()[CAUSE].value_counts(name="rows").sort("rows", CAUSE, descending=True)
        if causes.is_empty():
            return []
        parts = "; ".join(f"{rows:,} {cause}" for cause, rows in causes.rows())
        return [f"Left out {count(int(causes['rows'].sum()), 'row')}: {parts}."]


def place(grid: Grid, layout: Layout, choices: Choices, index: StateIndex, account: Account) -> Placed:
    named = read_labels(grid, layout, choices, index)
    _refuse_ragged(grid, named)
    shaped = shape(grid, layout, named.countries, index.years, choices, account)
    values = _usable(shaped, grid, layout, choices, account)
    rows = shaped.rows.with_columns(
        side[shaped.rows[AT]].alias(name) for name, side in zip(LABELS, named.sides, strict=False)
    )
    valued = values.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    rows = rows.with_columns(valued[rows[CELLS]].alias(VALUED))
    if layout.variable is not None:
        variables = grid.columns[layout.variable].spelled()
        rows = rows.with_columns(variables.set(is_blank(variables, ()), None)[rows[AT]].alias(VARIABLE))
    placed = Placed(grid, named, rows, values.columns)
    _find_states(placed, layout, choices, index, account)
    rows = placed.rows
    given = rows[YEAR].unique().sort().to_list()
    placed.years = given if layout.wide else list(shaped.years or Years(given[0], given[-1]))
    if layout.wide and choices.fill is not None:  # An empty cell of a wide table is a row that is not there.
        rows = rows.filter(VALUED)
    check_size(grid, len(rows) * values.width)
    placed.rows = rows.hstack(values[rows[CELLS]])
    _mind_territory(placed, layout, choices, account)
    return placed


def _refuse_ragged(grid: Grid, named: Named) -> None:
    """A row of a country with too few cells or too many may have any of them in the wrong column."""
    rows = grid.rows.filter(named.countries & grid.rows.is_in(list(grid.ragged)))
    if rows.is_empty():
        return
    if grid.ragged[rows[0]] < 0:
        problem = "it ends early. If the file is not cut short, add the separators that the row lacks"
    else:
        problem = "it has more cells than the header. Put quotation marks around a cell that holds the separator"
    raise WestphaliaError(f"{grid.name}, row {rows[0]}: {problem}.")


def _usable(shaped: Shaped, grid: Grid, layout: Layout, choices: Choices, account: Account) -> pl.DataFrame:
    """The values that can be stored. Events and spells may just count as 1."""
    values = shaped.values
    if choices.aggregate != "count" and (layout.sides == 2 or choices.aggregate or layout.calendar):
        words = [name for name, kind in values.schema.items() if kind in (pl.String, pl.Date)]
        if words:
            why = "are aggregated" if choices.aggregate else f"are kept {'by month' if layout.calendar else 'of pairs'}"
            account.notes.append(f"Not read, as only numbers {why}: {some(words)}.")
        values = values.drop(pl.selectors.by_name(words))
    empty = [name for name in values.columns if not values[name].count()]
    if empty and len(empty) < values.width:
        account.notes.append(f"Not read, as they are empty: {some(empty)}.")
    values = values.drop(pl.selectors.by_name(empty))
    if values.width:
        return values.rename({name: value_column(name) for name in values.columns})
    if not (layout.spell or choices.aggregate == "count") or empty:
        what = "no number for any pair" if layout.sides == 2 else f"no values beside its countries and {layout.period}s"
        unread = f" --columns reads {some(account.unread)}." if account.unread and not layout.wide else ""
        counting = "--monthly --aggregate count" if layout.calendar else "--aggregate count"
        account.questions.append(f"{grid.name} has {what}. To count its rows, pass {counting}.{unread}")
    rows = max(len(grid.rows), int(shaped.rows.select(pl.col(CELLS).max()).item() or 0) + 1)
    return pl.DataFrame({value_column(choices.name): pl.repeat(1, rows, eager=True)})


def _find_states(placed: Placed, layout: Layout, choices: Choices, index: StateIndex, account: Account) -> None:
    rows, sides = placed.rows, range(layout.sides)
    mentions = (
        pl.concat(rows.select(pl.col(LABELS[side]).alias("labels"), YEAR, VALUED) for side in sides)
        .drop_nulls(YEAR)
        .group_by("labels", YEAR)
        .agg(pl.col(VALUED).any())
        .sort("labels", YEAR)
    )
    described = {(placed.named.labels[at], year): valued for at, year, valued in mentions.rows()}
    verdicts, placed.systems = judge(described, placed.grid, layout, choices, index, account)
    judged = (
        pl.DataFrame(
            [(verdict.state, verdict.historic, verdict.cause) for verdict in verdicts],
            schema={"state": pl.Int32, "historic": pl.Boolean, "cause": pl.String},
            orient="row",
        )
        .hstack(mentions.select("labels", YEAR))
        .with_row_index("verdict")
        .cast({"cause": pl.Categorical})
    )
    for side in sides:
        names = {"labels": LABELS[side], "state": STATES[side], "historic": HISTORIC[side]}
        names |= {"cause": f"cause {side}", "verdict": f"verdict {side}"}
        rows = rows.join(judged.rename(names), on=[LABELS[side], YEAR], how="left", maintain_order="left")
        if layout.calendar:
            rows = _in_their_months(rows, side, index)
    cause = _cause(layout)
    is_placed = rows.select(cause.is_null()).to_series()
    kept, lost = rows.filter(is_placed), rows.filter(~is_placed & rows[VALUED])
    if layout.timeless:  # Such a row is lost only if it has no year at all.
        lost = lost.join(kept.select(AT).unique(), on=AT, how="anti").unique(AT, keep="last", maintain_order=True)
    placed.leave_out(lost.with_columns(cause.alias(CAUSE)))
    faults = pl.concat([lost[f"verdict {side}"] for side in sides]).drop_nulls().unique()
    placed.unmatched = unmatched_labels([(verdicts[at], mentions[YEAR][at]) for at in faults if verdicts[at].cause])
    if kept.is_empty():
        way_on = "Name the column with --country, its codes with --codes, or single labels with --map LABEL=COUNTRY."
        reasons = [*account.notes, *placed.summary(), *map(str, placed.unmatched[:3]), way_on]
        raise WestphaliaError(f"No row of {placed.grid.name} matches a state. {' '.join(reasons)}")
    placed.rows = kept.drop(f"{name} {side}" for name in ("cause", "verdict") for side in sides)


def _in_their_months(rows: pl.DataFrame, side: int, index: StateIndex) -> pl.DataFrame:
    """States were found by year. In the year of a unification, the earlier months belong to the state before it."""
    state, cause = pl.col(STATES[side]), pl.col(f"cause {side}")
    absent = [ccode * 10**6 + month for ccode, month in index.absent_months]
    is_absent = (state.cast(pl.Int64) * 10**6 + pl.col(MONTH)).is_in(absent)
    other_code = UNIFIED | BEFORE_UNIFICATION
    is_unification = pl.col(YEAR) == UNIFICATION_YEAR
    rows = rows.with_columns(
        pl.when(is_absent & is_unification).then(state.replace(other_code)).otherwise(state).alias(STATES[side])
    )
    outside = pl.when(is_absent).then(pl.lit("not a state in that month"))
    return rows.with_columns(pl.coalesce(cause.cast(pl.String), outside))


def _cause(layout: Layout) -> pl.Expr:
    """Why a row has no place, or null."""
    faults = {f"no {layout.period}": pl.col(YEAR).is_null()}
    if layout.variable is not None:
        faults["no variable"] = pl.col(VARIABLE).is_null()
    if layout.sides == 2:
        faults["a state paired with itself"] = pl.col(STATES[0]) == pl.col(STATES[1])
    of_labels = (pl.col(f"cause {side}").cast(pl.String) for side in range(layout.sides))
    return pl.coalesce(*(pl.when(fault).then(pl.lit(cause)) for cause, fault in faults.items()), *of_labels)


def _mind_territory(placed: Placed, layout: Layout, choices: Choices, account: Account) -> None:
    """The World Bank describes today's territories in every year, and so do most tables keyed by ISO code."""
    if choices.territory == "then":
        return
    rows = placed.rows
    other = pl.any_horizontal(had_other_territory(side) & ~pl.col(HISTORIC[side]) for side in range(layout.sides))
    todays = placed.names if choices.territory else _world_bank_series(placed, layout)
    if todays:
        whose = "" if todays == placed.names else f" for {some([header_of(name) for name in todays], 3)}"
        why = "as you said" if choices.territory else "as in all World Bank series. --territory then says otherwise"
        account.reading.append(f"Territories: today's{whose}, {why}.")
        placed.leave_out(rows.filter(other & has_value(todays)), "another territory than the state had")
        placed.rows = rows.with_columns(pl.when(~other).then(pl.col(name)).alias(name) for name in todays)
    elif any(system.startswith("iso") for system in placed.systems) or _has_todays_names(placed, layout):
        affected = rows.filter(other & pl.col(VALUED))
        if len(affected):
            first = affected.row(0, named=True)
            who = " and ".join(placed.label(first[labels]) for labels in LABELS[: layout.sides])
            account.notes.append(
                f"In {count(len(affected), 'row')}, such as {who} in {first[YEAR]}, a state had another territory than "
                "that country has today. If the table describes today's, as the UN's and most with ISO codes do, pass "
                "--territory today."
            )


def _has_todays_names(placed: Placed, layout: Layout) -> bool:
    """Names alone, and none such as West Germany that would show a table of the states of the time."""
    return set(placed.systems) == {"name"} and not any(placed.rows[name].any() for name in HISTORIC[: layout.sides])


def _world_bank_series(placed: Placed, layout: Layout) -> list[str]:
    """The values of a table from the Bank, or those that bear its codes."""
    grid = placed.grid
    variables = placed.rows[VARIABLE].unique() if layout.variable is not None else ()
    if usual.first_of(grid.headers, usual.WORLD_BANK) is not None or any(
        map(usual.WORLD_BANK_SERIES.search, variables)
    ):
        return placed.names
    coded = {
        layout.wide[at][0] if layout.wide else grid.headers[at]
        for at in layout.values
        if usual.WORLD_BANK_SERIES.search(
            layout.wide[at][0].replace(" ", "_") if layout.wide else grid.columns[at].written
        )
    }
    return [name for name in placed.names if header_of(name) in coded]
