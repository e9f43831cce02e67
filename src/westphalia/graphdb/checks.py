"""Rows that a user's edit has left without a meaning. Each is refused by name, since skipping it would be silent."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb.values import describe
from westphalia.provenance.checksums import differing_rows
from westphalia.schema.elements import Element, Series
from westphalia.schema.months import MonthlySeries

Faults = Iterator[tuple[pa.ChunkedArray, str]]
"""Each the rows that have a fault, and the fault in words, where `{name}` stands for the row's value of `name`."""
LAST_YEAR = 9999


def checked(element: Element, table: pa.Table) -> pa.Table:
    """The table, unless one of its rows cannot be counted. Only the columns that it has are looked at."""
    for faulty, fault in _faults(element, table):
        if pc.any(faulty).as_py():
            (row,) = table.filter(faulty).slice(0, 1).to_pylist()
            raise WestphaliaError(
                f"The {describe(element, row)} {fault.format_map(row)}, so it cannot be counted. "
                "Mend it with `westphalia query --write`."
            )
    return table


def checked_series(element: Element, table: pa.Table, series: Mapping[str, Series | MonthlySeries]) -> pa.Table:
    """Rows of yearly or monthly series. An undirected one is stored in both directions, and the two have to agree."""
    checked(element, table)
    ends = ["start_ccode", "end_ccode"]
    for name in table["name"].unique().drop_null().to_pylist():
        if name in series and series[name].symmetric:
            rows = table.filter(pc.field("name") == name).select([*ends, element.periods, "values"])
            mirror = rows.select([1, 0, 2, 3]).rename_columns(rows.column_names)
            if not rows.equals(mirror.sort_by([(end, "ascending") for end in ends])):
                odd = pa.concat_tables(differing_rows(rows, mirror)).slice(0, 1).to_pylist()
                if odd:
                    raise WestphaliaError(
                        f"The {describe(element, odd[0] | {'name': name})} is undirected, but differs "
                        "from its mirror. Set both directions, by matching it without an arrow."
                    )
    return table


def _faults(element: Element, table: pa.Table) -> Faults:
    columns = set(table.column_names)
    required = [*(declared.name for declared in element.address), "from_year", "to_year", "status"]
    if element is schema.STATE_YEAR:
        required = ["ccode", "year", "start_date", "end_date"]
    for name in (name for name in required if name in columns):
        yield pc.is_null(table[name]), f"has no {name}"
    for name in columns & {declared.name for declared in element.properties} & {"year", "from_year", "to_year"}:
        yield pc.or_(pc.less(table[name], 1), pc.greater(table[name], LAST_YEAR)), f"has the {name} {{{name}}}"
    for name in columns & {"start_month", "end_month"}:
        yield pc.or_(pc.less(table[name], 1), pc.greater(table[name], 12)), f"has the {name} {{{name}}}"
    for first, last in (("from_year", "to_year"), ("start_date", "end_date")):
        if {first, last} <= columns and first in element:
            yield pc.greater(table[first], table[last]), f"has its {first} {{{first}}} after its {last} {{{last}}}"
    if element.periods:
        periods, values = (pc.list_value_length(table[name]).fill_null(0) for name in (element.periods, "values"))
        yield pc.not_equal(periods, values), f"does not have one of `values` for each of `{element.periods}`"
    if element is schema.MONTHLY_SERIES:
        yield _has_no_month(table["months"]), "has a number among its `months` that is not YYYYMM"
    if element.name == "IN_DISPUTE_WITH" and {"hostility", "hostility_by_year"} <= columns:
        yield (
            _contradicts_its_years(table),
            "has the hostility {hostility} and the hostility_by_year {hostility_by_year}",
        )


def _has_no_month(lists: pa.ChunkedArray) -> pa.ChunkedArray:
    years, months = np.divmod(pc.list_flatten(lists).to_numpy(), 100)
    is_wrong = (months < 1) | (months > 12) | (years < 1000) | (years > LAST_YEAR)
    rows = pc.list_parent_indices(lists).to_numpy()[is_wrong]
    return pa.chunked_array([np.isin(np.arange(len(lists)), rows)], pa.bool_())


def _contradicts_its_years(episodes: pa.Table) -> pa.ChunkedArray:
    """An episode's level is that of its worst year. The list ends early where the last years are not coded."""

    def contradicts(first: int, last: int, level: int | None, by_year: list[int] | None) -> bool:
        if not by_year or level is None:
            return False
        years = last - first + 1
        return len(by_year) > years or max(by_year) > level or (len(by_year) == years and max(by_year) < level)

    columns = (episodes[name].to_pylist() for name in ("from_year", "to_year", "hostility", "hostility_by_year"))
    return pa.chunked_array([list(map(contradicts, *columns))], pa.bool_())
