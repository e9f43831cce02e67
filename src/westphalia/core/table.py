"""The tables that sources and analyses hand to the graph, typed by the schema."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from westphalia.core.elements import Element, Kind, Property, Series
from westphalia.core.schema import DYAD_SERIES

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


def series_table(series: Sequence[Series], rows: pd.DataFrame) -> Table:
    """`DYAD_SERIES` from rows of `start_ccode`, `end_ccode`, `year` and a column per series."""
    ends, parts = ["start_ccode", "end_ccode"], []
    rows = rows.sort_values([*ends, "year"])
    for each in series:
        given = rows[rows[each.name].notna()]
        first = np.flatnonzero(~given.duplicated(ends))
        years, values = (
            np.split(given[name].to_numpy(kind), first)[1:] for name, kind in (("year", int), (each.name, float))
        )
        parts.append(given[ends].iloc[first].assign(name=each.name, years=years, values=values))
    return Table(DYAD_SERIES, pd.concat(parts, ignore_index=True), series=tuple(series))


def to_frame(table: pa.Table) -> pd.DataFrame:
    """A DataFrame whose integers and flags stay what they are where some are missing."""
    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return table.to_pandas(types_mapper=nullable.get, date_as_object=False)
