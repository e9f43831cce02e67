"""Several rows for one state or pair and period: a stated rule settles them, or the user is told what would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from westphalia.ingest.spelling import slug
from westphalia.ingest.user_tables.choices import Account, Choices, option
from westphalia.ingest.user_tables.grid import Grid
from westphalia.ingest.user_tables.layout import Layout
from westphalia.ingest.user_tables.placing import Placed
from westphalia.ingest.user_tables.rows import (
    HISTORIC,
    LABELS,
    STATES,
    VARIABLE,
    has_value,
    header_of,
    keys_of,
    repeats,
)
from westphalia.ingest.user_tables.shapes import AT, MONTH, YEAR
from westphalia.schema.months import as_period
from westphalia.states import crosswalk
from westphalia.states.state_index import StateIndex
from westphalia.words import count

SERBIA = "340"
"""Gleditsch and Ward have two codes in 2006: Serbia and Montenegro's, and then this one."""
VARIABLES = 50
"""A column with more distinct words is not proposed as the one that names the variable."""


@dataclass(frozen=True)
class Settled:
    rows: pl.DataFrame
    superseded: pl.DataFrame
    """The rows that gave way to another."""
    merged: int
    repeated: pl.DataFrame
    """The rows that no rule could settle."""


def one_row_each(
    rows: pl.DataFrame, placed: Placed, layout: Layout, choices: Choices, index: StateIndex, account: Account
) -> pl.DataFrame:
    successors = [at for at, labels in enumerate(placed.named.labels) if SERBIA in labels and placed.systems[0] == "gw"]
    settled = _settle(rows, placed.names, successors)
    placed.leave_out(settled.superseded, "superseded by the label that the state had at the end of that year")
    if settled.merged:
        account.notes.append(
            f"Joined {count(settled.merged, 'row')} to one of the same {layout.period} with other variables."
        )
    if len(repeated := settled.repeated):
        first = repeated.row(0, named=True)
        twins = repeated.filter(pl.col(name) == first[name] for name in keys_of(rows))
        one, other = placed.grid.rows[twins[AT].head(2)]
        who = " and ".join(index.names[first[state]] for state in STATES[: layout.sides])
        period = as_period(first[MONTH]) if layout.calendar else first[YEAR]
        when = "" if layout.timeless else f" in {period} ({len(repeated):,} such rows in all)"
        ways = [*_for_labels(rows, repeated, twins, placed)] or [*_for_rows(repeated, placed, layout, choices)]
        if layout.calendar:
            ways.append("If each row is a day or an event, pass --monthly --aggregate sum, or count, mean, max or min.")
        else:
            ways.append("If each row is an event or a deal, pass --aggregate count, or sum, mean, max or min.")
        account.questions.append(
            f"{placed.grid.name}: rows {one} and {other} are duplicates, both for {who}{when}. {' '.join(ways)}"
        )
    return settled.rows


def _settle(rows: pl.DataFrame, names: Sequence[str], successors: Sequence[int] = ()) -> Settled:
    """Three rules for rows with one key, in this order.

    1. Of "Soviet Union" and "Russia", the label that fits the year stands.
    2. Rows that give different variables are one row.
    3. Where one label hands over to another, the one that carries on stands, as at the end of the year. So do the
       `successors`, which are positions of labels.
    """
    twice = repeats(rows)
    if not twice.any():
        return Settled(rows, rows.clear(), 0, rows.clear())
    keys, sides = keys_of(rows), range(1 + (STATES[1] in rows.columns))
    open_rows, unfit = _best(rows.filter(twice), pl.sum_horizontal(_fits(side) for side in sides))

    complementary = pl.all_horizontal(pl.col(name).count().over(keys) <= 1 for name in names)
    parts = open_rows.filter(complementary)
    merged = parts.group_by(keys, maintain_order=True).agg(pl.all().drop_nulls().first()).select(rows.columns)

    open_rows, scores = open_rows.filter(~complementary), []
    seen = pl.concat([rows.select(_mention(LABELS[side])) for side in sides]).to_series().unique().implode()
    for side in sides:
        stays, was = (_mention(LABELS[side], shift).is_in(seen) for shift in (1, -1))
        scores.append(pl.when(stays | pl.col(LABELS[side]).is_in(successors)).then(2 - was.cast(pl.Int8)).otherwise(0))
    open_rows, earlier = _best(open_rows, pl.sum_horizontal(scores))

    still = repeats(open_rows)
    kept = pl.concat([rows.filter(~twice), merged, open_rows.unique(keys, keep="first", maintain_order=True)])
    return Settled(kept, pl.concat([unfit, earlier]), len(parts) - len(merged), open_rows.filter(still).sort(AT))


def _mention(labels: str, shift: int = 0) -> pl.Expr:
    return (pl.col(labels).cast(pl.Int64) * 10_000 + pl.col(YEAR) + shift).alias("mention")


def _best(rows: pl.DataFrame, score: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows with their key's highest score, and the others."""
    scored = rows.select(*keys_of(rows), score.alias("score"))
    best = scored.select(pl.col("score") == pl.col("score").max().over(keys_of(rows))).to_series()
    return rows.filter(best), rows.filter(~best)


def _fits(side: int) -> pl.Expr:
    until = pl.col(STATES[side]).replace_strict(crosswalk.FORMER_NAME_UNTIL, default=None)
    return (pl.col(HISTORIC[side]) == (pl.col(YEAR) <= until)).fill_null(False)


def _for_labels(rows: pl.DataFrame, repeated: pl.DataFrame, twins: pl.DataFrame, placed: Placed) -> Iterator[str]:
    """The ways on where the duplicates name the state differently."""
    differing = [labels for labels in LABELS if labels in twins.columns and twins[labels].n_unique() > 1]
    if not differing:
        return
    # A rectangular panel pads each label's absent years, and may give them a status code.
    near = rows.join(repeated, on=STATES[0], how="semi")
    once = [name for name in placed.names if _settle(near.drop_nulls(name), [name]).repeated.is_empty()]
    if once and _settle(near.filter(has_value(once)), once).repeated.is_empty():
        yield f"For the columns that give each year once, pass {_columns(once)}."
    else:
        label = placed.label(twins[differing[0]][1])
        yield f"To leave a label out, pass {option('map', f'{label}=')}. --map LABEL=COUNTRY gives it another state."


def _for_rows(repeated: pl.DataFrame, placed: Placed, layout: Layout, choices: Choices) -> Iterator[str]:
    """The ways on where the duplicates have the same labels."""
    if layout.timeless:
        yield "No column was taken for the year. If one holds it, name it with --year."
        spread = repeated.group_by(keys_of(repeated)).agg(pl.col(name).n_unique() for name in placed.names)
        if alike := [name for name in placed.names if spread[name].max() == 1 and repeated[name].dtype.is_numeric()]:
            yield f"For the numbers on which they agree, pass {_columns(alike)} --aggregate max."
    if telling := _telling_apart(repeated, placed.grid, layout):
        header, word = telling
        if VARIABLE not in repeated.columns:
            yield f"If {header} names the variable, pass {option('variable', header)}."
        yield f"To take one kind of row, pass {option('where', f'{header}={word}')} or the like."
    if choices.directed is False:
        yield "If the order of a pair matters, pass --directed."


def _telling_apart(repeated: pl.DataFrame, grid: Grid, layout: Layout) -> tuple[str, str] | None:
    """The header and one cell of the first column of a few words in which all duplicates differ."""
    for at, column in enumerate(grid.columns):
        cells = column.spelled()[repeated[AT]]
        if at in layout.countries or not column.header or cells.n_unique() > VARIABLES:
            continue
        has_words = cells.unique().str.contains(r"^\p{L}").all()
        if has_words and not repeated.select(*keys_of(repeated), cells.alias("a cell")).is_duplicated().any():
            return column.header, cells[0]
    return None


def _columns(names: Sequence[str]) -> str:
    return option("columns", ",".join(slug(header_of(name)) for name in names))
