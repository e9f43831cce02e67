"""The state-year panel: stored properties of any kind, and variables that are computed, such as centralities."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from westphalia import schema
from westphalia.errors import unknown
from westphalia.network.as_of import LAGGED_COVARIATES, SAME_PERIOD, Lags, as_of
from westphalia.network.variable import Variable
from westphalia.schema.elements import Property
from westphalia.states.catalogue import ColumnCatalogue, built_in
from westphalia.states.history import IDENTITY, History
from westphalia.states.network import StateNetwork
from westphalia.states.panel import Described, Design, Panel, as_arrow, coverage_notes, describe
from westphalia.states.reads import Reads
from westphalia.states.variables import reads_of
from westphalia.words import count

Column = Property | Variable
_ROW_NUMBER = Variable(
    name="row", meaning="", level="unit", role="covariate", kind="integer", values=attrgetter("table_rows")
)
"""Lagging the numbers of the rows lags properties of any kind, text too."""


def choose_state_columns(available: ColumnCatalogue, names: Sequence[str] | None) -> list[Column]:
    """A result or a computed variable enters only by name. `cow_name` and the like enter by name or with `all`."""
    properties = available.properties
    facts = [name for name, column in properties.items() if not column.result]
    of_states = available.variables.declared("unit")
    unusual = {
        "cow_name",
        *(column.name for column in of_states if column.listed == "by name" and not column.descriptive),
    }
    groups = {"all": facts, "default": [name for name in facts if name not in unusual]}
    chosen = [*schema.STATE_YEAR.key, "name"]
    for name in names or ["default"]:
        if name not in properties and name not in groups and name not in available.variables:
            raise unknown(
                "state column", name, [*properties, *(variable.name for variable in built_in().declared("unit"))]
            )
        chosen += [name] if name in properties else groups.get(name, [name])
    return [properties.get(name) or available.variables.find(name, "unit") for name in dict.fromkeys(chosen)]


def state_reads(columns: Sequence[Column]) -> Reads:
    stored = Reads(tuple(column.name for column in columns if isinstance(column, Property)))
    return Reads.union([stored, reads_of(column for column in columns if isinstance(column, Variable))])


def state_panel(history: History, columns: Sequence[Column], design: Design) -> Panel:
    """Rows by state and then by year. A lag takes the covariates from the year before."""
    network, table = StateNetwork(history, attributes=()).between(design.years), history.tables[schema.STATE_YEAR.name]
    ccode, year = history.state_years["ccode"], history.state_years["year"]
    wanted = (network.years.first <= year) & (year <= network.years.last)
    if design.countries:
        wanted &= np.any([ccode == [country.get(one, -1) for one in year] for country in design.countries], axis=0)
    rows, lags = np.flatnonzero(wanted), LAGGED_COVARIATES if design.lag else SAME_PERIOD
    earlier = _computed(network, _ROW_NUMBER, lags).take(rows)
    unlagged = {*IDENTITY, "cow_name", "iso3"}
    unlagged.update(variable.name for variable in network.variables.declared("unit") if variable.role != "covariate")
    arrays, described = [], []
    for column in columns:
        if isinstance(column, Variable):
            arrays.append(_computed(network, column, lags).take(rows))
            described.append(describe(column, lag=design.lag))
            continue
        lagged = design.lag and column.name not in unlagged
        owner = column.owner or ("states" if schema.STATE_YEAR.is_fact(column.name) else None)
        for about, part in _scalar(column, table[column.name].take(earlier if lagged else rows)):
            arrays.append(part)
            described.append(Described(about, [owner] if owner else [], lagged))
    used = {source for column in described for source in column.sources}
    notes = coverage_notes(history, described, network.years)
    if earlier.null_count:
        notes.append(f"No year before, so no covariates: {count(earlier.null_count, 'row')}.")
    whole = pa.table(arrays, [column.about.name for column in described])
    return Panel(lambda: iter([whole]), len(whole), described, notes, used)


def _computed(network: StateNetwork, variable: Variable, lags: Lags) -> pa.Array:
    """For each row of the state-years, and null outside the chosen years."""
    values = np.full(len(network.history.state_years["year"]), np.nan)
    for snapshot in map(network.snapshot, network.positions):
        values[snapshot.table_rows] = as_of(snapshot, variable, lags)
    return as_arrow(values, variable)


def _scalar(stored: Property, values: pa.ChunkedArray) -> list[tuple[Property, pa.ChunkedArray]]:
    if stored.kind == "floats" and stored.result:
        numbers = range(1, (pc.max(pc.list_value_length(values)).as_py() or 0) + 1)
        return [_item(stored, values, at - 1, f"{stored.name}_{at}", f"number {at}") for at in numbers]
    if stored.kind != "point":
        return [(stored, values.cast(pa.int64()) if stored.kind == "flag" else values)]
    stem = stored.name.removesuffix("_location")
    return [_item(stored, values, at, f"{stem}_{part}", part) for at, part in enumerate(("longitude", "latitude"))]


def _item(stored: Property, lists: pa.ChunkedArray, at: int, name: str, part: str) -> tuple[Property, pa.ChunkedArray]:
    padded = pc.list_slice(lists, at, at + 1, return_fixed_size_list=True)  # A user may have left a list short.
    return replace(stored, name=name, kind="float", meaning=f"{stored.meaning}: {part}"), pc.list_element(padded, 0)
