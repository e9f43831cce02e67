"""The tables that sources and analyses hand to the graph, typed by the schema."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from westphalia.schema import DYAD_SERIES, MONTHLY_SERIES
from westphalia.schema.elements import Element, Kind, Property, Series
from westphalia.schema.months import MonthlySeries

ARROW_TYPES: dict[Kind, pa.DataType] = {
    "integer": pa.int64(),
    "float": pa.float64(),
    "text": pa.string(),
    "flag": pa.bool_(),
    "date": pa.date32(),
    "point": pa.list_(pa.float64()),  # longitude, latitude
    "integers": pa.list_(pa.int64()),
    "floats": pa.list_(pa.float64()),
    "texts": pa.list_(pa.string()),
}
ENDS = {"ccode1": "start_ccode", "ccode2": "end_ccode"}
"""A pair's columns, as a relationship's table calls them."""


@dataclass(frozen=True)
class Table:
    """Rows of one label or relationship type: the columns of its `address`, then properties."""

    element: Element
    frame: pd.DataFrame
    incidental: bool = False
    """It repeats another table, so it is not counted and its rows may lack a node without remark."""
    extra: tuple[Property, ...] = ()
    """Columns that the schema cannot know, such as a series that the user chose."""
    series: tuple[Series, ...] = ()
    """What the rows of a `DYAD_SERIES` table hold."""
    monthly: tuple[MonthlySeries, ...] = ()
    """What those of a `MONTHLY_SERIES` table hold."""

    @property
    def added(self) -> tuple[Property, ...]:
        """The panel columns that it describes itself, of states or of pairs."""
        return *self.extra, *self.series

    def to_arrow(self) -> pa.Table:
        """The rows with the declared types, and null for NaN. An undeclared column is a KeyError."""
        extra = {declared.name: declared for declared in self.extra}
        columns = {}
        for name, values in self.frame.items():
            wanted = ARROW_TYPES[(extra.get(name) or self.element[name]).kind]
            given = wanted if pa.types.is_list(wanted) else None
            columns[name] = (
                pa.array(values, given, from_pandas=True).cast(wanted) if len(values) else pa.array([], wanted)
            )
        return pa.table(columns)


@dataclass(frozen=True)
class SeriesTable(Table):
    """Yearly or monthly series. Its frame has a row per pair and period, in that order, and a column per series."""

    @property
    def names(self) -> list[str]:
        return [series.name for series in (*self.series, *self.monthly)]

    def to_arrow(self) -> pa.Table:
        return pa.concat_tables(map(self.one_series, self.names))

    def one_series(self, name: str) -> pa.Table:
        """A row per pair that has a value, with its periods and values as lists."""
        values = self.frame[name].to_numpy(float, na_value=np.nan)
        given = ~np.isnan(values)
        keys = (*ENDS.values(), "month" if self.monthly else "year")
        starts, ends, periods = (self.frame[key].to_numpy(np.int64)[given] for key in keys)
        first = np.flatnonzero(np.diff(starts, prepend=-1) | np.diff(ends, prepend=-1))
        offsets = pa.array(np.append(first, len(periods)), pa.int32())
        return pa.table(
            {
                "start_ccode": starts[first],
                "end_ccode": ends[first],
                "name": pa.repeat(name, len(first)),
                self.element.periods: pa.ListArray.from_arrays(offsets, periods),
                "values": pa.ListArray.from_arrays(offsets, values[given]),
            }
        )


def series_table(series: Sequence[Series], rows: pd.DataFrame) -> Table:
    """`DYAD_SERIES` from rows of `start_ccode`, `end_ccode`, `year` and a column per series."""
    return SeriesTable(DYAD_SERIES, _in_order(rows, "year", series), series=tuple(series))


def monthly_table(series: Sequence[MonthlySeries], rows: pd.DataFrame) -> Table:
    """`MONTHLY_SERIES` from rows of `start_ccode`, `end_ccode`, `month` (YYYYMM) and a column per series.

    A symmetric series needs its rows in both directions, and one of states has the same code at both ends.
    """
    return SeriesTable(MONTHLY_SERIES, _in_order(rows, "month", series), monthly=tuple(series))


def _in_order(rows: pd.DataFrame, period: str, series: Sequence[Property]) -> pd.DataFrame:
    key = [*ENDS.values(), period]
    return rows[[*key, *(column.name for column in series)]].sort_values(key)


def to_frame(table: pa.Table) -> pd.DataFrame:
    """A DataFrame whose integers and flags stay what they are where some are missing."""
    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return table.to_pandas(types_mapper=nullable.get, date_as_object=False)
