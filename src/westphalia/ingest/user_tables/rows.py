"""The frame in which the reader holds rows that have their states: its columns, and what is done to it whole."""

from collections.abc import Sequence

import polars as pl

from westphalia.ingest.user_tables.shapes import MONTH, YEAR
from westphalia.states import crosswalk
from westphalia.states.state_index import StateIndex

STATES = ("state 1", "state 2")
LABELS = ("labels 1", "labels 2")
"""Which of the table's distinct labels a row has."""
HISTORIC = ("historic 1", "historic 2")
VARIABLE = "variable of row"


def value_column(header: str) -> str:
    """Whatever the header, this is none of the reader's own columns, nor a pattern to Polars."""
    return f"value {header}"


def header_of(column: str) -> str:
    return column.removeprefix("value ")


def keys_of(rows: pl.DataFrame) -> list[str]:
    return [name for name in (*STATES, YEAR, MONTH, VARIABLE) if name in rows.columns]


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
    """Missing values are passed over, and if all are missing so is the result."""

    def combined(name: str) -> pl.Expr:
        values = pl.col(name)
        numbers = values.cast(pl.Float64) if how in {"sum", "mean"} else values
        return pl.when(values.count() > 0).then(getattr(numbers, how)())

    return rows.group_by(keys_of(rows), maintain_order=True).agg(combined(name).alias(name) for name in names)


def had_other_territory(side: int) -> pl.Expr:
    until = pl.col(STATES[side]).replace_strict(crosswalk.OTHER_TERRITORY_UNTIL, default=crosswalk.ALWAYS)
    return pl.col(YEAR) <= until


def absent(rows: pl.DataFrame, periods: Sequence[int], directed: bool, index: StateIndex) -> pl.DataFrame:
    """The keys of all members of the system, or pairs of them, that have no row in these years or months."""
    covered = pl.DataFrame({YEAR: periods}, schema={YEAR: pl.Int32})
    if MONTH in rows.columns:
        covered = covered.with_columns(pl.col(YEAR).alias(MONTH), pl.col(YEAR) // 100)
    members = pl.DataFrame(sorted(index.members), schema={STATES[0]: pl.Int32, YEAR: pl.Int32}, orient="row")
    keys = members.join(covered, on=YEAR, how="semi")
    if STATES[1] in rows.columns:
        first, second = map(pl.col, STATES)
        keys = keys.join(keys.rename({STATES[0]: STATES[1]}), on=YEAR).filter(
            first != second if directed else first < second
        )
    keys = keys.join(covered, on=YEAR)
    if VARIABLE in rows.columns:
        keys = keys.join(rows.select(VARIABLE).unique(), how="cross")
    return keys.join(rows, on=keys.columns, how="anti")
