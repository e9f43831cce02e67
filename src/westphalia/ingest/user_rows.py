"""One row for each state or pair and year: by aggregating, by a stated rule, or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from westphalia.core import crosswalk
from westphalia.core.state_index import StateIndex
from westphalia.core.years import Years
from westphalia.ingest.user_shapes import AT, YEAR

STATES = ("state 1", "state 2")
LABELS = ("labels 1", "labels 2")
"""Which of the table's distinct labels a row has."""
HISTORIC = ("historic 1", "historic 2")
VARIABLE = "variable of row"


@dataclass(frozen=True)
class Settled:
    rows: pl.DataFrame
    superseded: pl.DataFrame
    """The rows that gave way to another."""
    merged: int
    repeated: pl.DataFrame
    """The rows that no rule could settle."""


def value_column(header: str) -> str:
    """Whatever the header, this is none of the reader's own columns, nor a pattern to Polars."""
    return f"value {header}"


def header_of(column: str) -> str:
    return column.removeprefix("value ")


def keys_of(rows: pl.DataFrame) -> list[str]:
    return [name for name in (*STATES, YEAR, VARIABLE) if name in rows.columns]


def has_value(names: Sequence[str]) -> pl.Expr:
    return pl.any_horizontal(pl.col(name).is_not_null() for name in names)


def repeats(rows: pl.DataFrame) -> pl.Series:
    return rows.select(keys_of(rows)).is_duplicated()


def swapped(rows: pl.DataFrame) -> pl.DataFrame:
    """Each pair the other way round."""
    pairs = [pair for pair in (STATES, LABELS, HISTORIC) if pair[0] in rows.columns]
    return rows.rename({old: new for pair in pairs for old, new in (pair, pair[::-1])}).select(rows.columns)


def lower_first(rows: pl.DataFrame) -> pl.DataFrame:
    in_order = pl.col(STATES[0]) < pl.col(STATES[1])
    return pl.concat([rows.filter(in_order), swapped(rows.filter(~in_order))])


def aggregate(rows: pl.DataFrame, names: Sequence[str], how: str) -> pl.DataFrame:
    """Missing values are passed over, and a sum of none is missing."""

    def combined(name: str) -> pl.Expr:
        values = pl.col(name)
        if how == "count":
            return values.count()
        numbers = values if how in {"max", "min"} else values.cast(pl.Float64)
        return pl.when(values.count() > 0).then(getattr(numbers, how)())

    return rows.group_by(keys_of(rows), maintain_order=True).agg(combined(name).alias(name) for name in names)


def settle(rows: pl.DataFrame, names: Sequence[str], successors: Sequence[int] = ()) -> Settled:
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


def had_other_territory(side: int) -> pl.Expr:
    until = pl.col(STATES[side]).replace_strict(crosswalk.OTHER_TERRITORY_UNTIL, default=crosswalk.ALWAYS)
    return pl.col(YEAR) <= until


def absent(rows: pl.DataFrame, years: Years, directed: bool, index: StateIndex) -> pl.DataFrame:
    """The keys of all members of the system, or pairs of them, that have no row in these years."""
    members = pl.DataFrame(sorted(index.members), schema={STATES[0]: pl.Int32, YEAR: pl.Int32}, orient="row")
    keys = members.filter(pl.col(YEAR).is_between(years.first, years.last))
    if STATES[1] in rows.columns:
        first, second = map(pl.col, STATES)
        keys = keys.join(keys.rename({STATES[0]: STATES[1]}), on=YEAR).filter(
            first != second if directed else first < second
        )
    if VARIABLE in rows.columns:
        keys = keys.join(rows.select(VARIABLE).unique(), how="cross")
    return keys.join(rows, on=keys.columns, how="anti")
