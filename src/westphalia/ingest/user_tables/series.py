"""The rows of a user's table, once placed and named, as the table that the graph takes."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import polars as pl

from westphalia import schema
from westphalia.ingest.user_tables.rows import STATES, keys_of, swapped
from westphalia.ingest.user_tables.shapes import MONTH, YEAR
from westphalia.schema.elements import Property, Series
from westphalia.schema.months import MonthlySeries
from westphalia.schema.table import Table, monthly_table, series_table, to_frame


def yearly(rows: pl.DataFrame, variables: Sequence[Property], directed: bool) -> Table:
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


def monthly(
    rows: pl.DataFrame, variables: Sequence[Property], directed: bool, fill: float | None, *, adds_up: bool
) -> Table:
    of_states = STATES[1] not in rows.columns
    symmetric = not (directed or of_states)
    if of_states:
        rows = rows.with_columns(pl.col(STATES[0]).alias(STATES[1]))
    if symmetric:
        rows = pl.concat([rows, swapped(rows)])
    series = []
    for variable in variables:
        fill_fits = fill in (None, 0, 1) or (variable.kind == "integer" and float(fill or 0).is_integer())
        described = asdict(variable if fill_fits else replace(variable, kind="float"))
        series.append(MonthlySeries(**described, symmetric=symmetric, of_states=of_states, fill=fill, adds_up=adds_up))
    keys = {"start_ccode": pl.col(STATES[0]), "end_ccode": pl.col(STATES[1]), "month": pl.col(MONTH)}
    rows = rows.select(*(pl.col(variable.name).cast(pl.Float64) for variable in variables), **keys)
    return monthly_table(series, rows.to_pandas())
