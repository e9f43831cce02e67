"""Dyad-month and state-month panels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from westphalia import schema
from westphalia.errors import WestphaliaError, unknown
from westphalia.network.as_of import LAGGED_COVARIATES, SAME_PERIOD, as_of
from westphalia.network.panel import pair_columns
from westphalia.network.variable import Level, Variable
from westphalia.schema.elements import Property
from westphalia.schema.months import MonthlySeries
from westphalia.states.catalogue import DYAD_KEYS, ColumnCatalogue, built_in
from westphalia.states.history import History
from westphalia.states.monthly_network import MonthlyNetwork, MonthlySnapshot, at_start_of_year, monthly_catalogue
from westphalia.states.panel import PART, Described, Design, Panel, as_arrow, coverage_notes, describe
from westphalia.states.reads import Reads
from westphalia.states.variables import reads_of, sources_of
from westphalia.states.years import Years
from westphalia.words import some

MONTH = Property("month", "integer", "Month of the year, 1 to 12")
KEYS: dict[Level, tuple[Property, ...]] = {
    "pair": (*DYAD_KEYS[:3], MONTH, *DYAD_KEYS[3:]),
    "unit": (schema.CCODE, schema.YEAR_NUMBER, MONTH, schema.STATE_YEAR["name"]),
}


@dataclass(frozen=True)
class MonthlyColumns:
    columns: Sequence[Variable]
    yearly: Sequence[Variable]
    """Those of the columns that are yearly variables, as the yearly network has them."""
    reads: Reads


def choose_monthly_columns(
    series: Mapping[str, MonthlySeries],
    available: ColumnCatalogue,
    names: Sequence[str] | None,
    level: Level | None,
    *,
    directed: bool = False,
) -> MonthlyColumns:
    """By default every monthly series. A name that is none of theirs is that of a yearly column.

    Without a `level`, as for a network, a variable of states stays one.
    """
    monthly = monthly_catalogue(series)
    usual = [variable for variable in monthly.declared() if level != "unit" or variable.level != "pair"]
    if level == "unit":  # Nor does it need to know how well the pairs were observed.
        usual = [
            variable for variable in usual if variable.source in {unit.source for unit in monthly.declared("unit")}
        ]
    chosen: list[Variable] = []
    yearly: list[Variable] = []
    for name in names or ["default"]:
        if name in {"all", "default"}:
            chosen += usual
        elif name in monthly:
            variable = monthly.find(name, "unit" if level == "unit" and monthly[name].level != "period" else None)
            both_ways = [] if directed else monthly.both_ways(variable.name)
            chosen += [monthly[direction] for direction in both_ways] or [variable]
        elif name in available.variables:
            of_years = (
                available.dyad_columns([name], directed=directed)
                if level == "pair"
                else [available.variables.find(name, level)]
            )
            yearly += of_years
            chosen += map(at_start_of_year, of_years)
        elif name not in {key.name for keys in KEYS.values() for key in keys}:
            raise unknown("column", name, [*monthly, *available.variables])
    columns = monthly.for_pairs(chosen) if level == "pair" else list({one.name: one for one in chosen}.values())
    # A panel of yearly columns alone still takes its months from the series.
    months = Reads(("name",), monthly=reads_of(chosen).monthly if len(chosen) > len(yearly) else tuple(series))
    return MonthlyColumns(columns, yearly, Reads.union([months, reads_of(yearly)]))


def monthly_rows(network: MonthlyNetwork, design: Design) -> MonthlyNetwork:
    """The network with just the design's rows. Relevance is that of the month's year, or of the last with states."""
    if design.drop_joiners or design.drop_ongoing or design.reduced:
        raise WestphaliaError("--reduced, --drop-joiners and --drop-ongoing choose years, and cannot choose months.")
    design.check_sources(network.history)
    network = network.between(design.years).where(partial(_keeps, design))
    return network.as_directed() if design.directed else network


def monthly_panel(history: History, chosen: MonthlyColumns, level: Level, design: Design) -> Panel:
    """Rows by month, and then by code. A lag takes the monthly covariates from the month before."""
    network, columns = monthly_rows(MonthlyNetwork(history), design), chosen.columns
    yearly = {variable.name: variable for variable in chosen.yearly}
    described = [Described(key, ["states"], period="month") for key in KEYS[level]]
    described += [
        replace(describe(column, lag=design.lag), period="month", years_late=int(_is_late(yearly.get(column.name))))
        for column in columns
    ]
    monthly = reads_of(column for column in columns if column.name not in yearly).monthly
    notes = list(network.notes_on(history.monthly[name] for name in monthly))
    if late := [name for name, variable in yearly.items() if _is_late(variable)]:
        notes.append(f"Yearly columns are of the year before, so that none tells of a later month: {some(late)}.")
        years = Years(network.periods[0].year - 1, network.periods[-1].year - 1)
        notes += coverage_notes(history, [describe(yearly[name], lag=False) for name in late], years)
        if years.last > history.years.last:
            notes.append(f"They are missing from {history.years.last + 2} on, as the year before has no state list.")
    if design.lag and (unlagged := [name for name in monthly if network.variables[name].role == "outcome"]):
        notes.append(f"--lag leaves outcomes in their own month: {some(unlagged)}.")
    used = {"states"}.union(*map(sources_of, (*columns, *design.filters)))
    rows = sum(len(_ends(snapshot, level, design)[0]) for snapshot in map(network.snapshot, network.positions))
    return Panel(partial(_parts, network, columns, level, design), rows, described, notes, used)


def _is_late(yearly: Variable | None) -> bool:
    return yearly is not None and yearly.role != "known"


def _chosen_states(design: Design, snapshot: MonthlySnapshot) -> NDArray[np.bool_]:
    if not design.countries:
        return np.ones(len(snapshot), dtype=bool)
    return np.isin(snapshot.units, [country.get(snapshot.listed_year.year, -1) for country in design.countries])


def _keeps(design: Design, snapshot: MonthlySnapshot) -> NDArray[np.bool_]:
    chosen = _chosen_states(design, snapshot)
    rows = chosen[:, None] | chosen
    if design.relevant:
        rows &= snapshot.from_year(snapshot.listed_year.unmasked(built_in()["relevant"])) == 1
    return rows


def _ends(snapshot: MonthlySnapshot, level: Level, design: Design) -> tuple[NDArray[np.intp], ...]:
    return np.nonzero(snapshot.rows if level == "pair" else _chosen_states(design, snapshot))


def _parts(network: MonthlyNetwork, columns: Sequence[Variable], level: Level, design: Design) -> Iterator[pa.Table]:
    header, batches = [key.name for key in KEYS[level]] + [column.name for column in columns], []
    for snapshot in map(network.snapshot, network.positions):
        ends, names = _ends(snapshot, level, design), pa.array(snapshot.names, pa.string())
        if level == "pair":
            values = pair_columns(snapshot, columns, lag=design.lag)
        else:
            lags = LAGGED_COVARIATES if design.lag else SAME_PERIOD
            values = [np.broadcast_to(as_of(snapshot, column, lags), len(snapshot))[ends] for column in columns]
        when = (np.full(len(ends[0]), number) for number in (snapshot.period.year, snapshot.period.month))
        keys = [*(snapshot.units[end] for end in ends), *when, *map(names.take, ends)]
        batches.append(pa.record_batch([*keys, *map(as_arrow, values, columns)], header))
        if sum(map(len, batches)) * len(header) >= PART or snapshot.position == network.positions[-1]:
            yield pa.Table.from_batches(batches)
            batches = []
