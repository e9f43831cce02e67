"""Reading what the states' variables are made from: the catalogue of columns, the index of names, and a history."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa

from westphalia import schema
from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb import catalog
from westphalia.graphdb.checks import checked, checked_series
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.tables import TableReader, properties_of, read_table, series_names
from westphalia.network.catalogue import possible_stems
from westphalia.network.variable import Variable
from westphalia.schema.elements import BY_HAND, Element, Property, Series
from westphalia.schema.months import MonthlySeries, month_number
from westphalia.states.catalogue import ColumnCatalogue, columns_once_loaded
from westphalia.states.history import IDENTITY, History
from westphalia.states.reads import Reads
from westphalia.states.state_index import StateIndex
from westphalia.states.variables import reads_of


def read_catalogue(transaction: Transaction, columns: Collection[str] | None = None) -> ColumnCatalogue:
    """What there is to make columns from. Given the wanted `columns`, it may lack what else was set by hand."""
    loaded = catalog.sources(transaction)
    among = None
    if columns is not None and not {"all", "default"}.intersection(columns):
        among = set().union(*map(possible_stems, columns))
    series = {name: Series(name, "float", BY_HAND) for name in series_names(transaction, schema.DYAD_SERIES)}
    series |= catalog.added_series(loaded)
    return ColumnCatalogue(properties_of(transaction, schema.STATE_YEAR, among), series, list(loaded))


def read_monthly_series(transaction: Transaction) -> dict[str, MonthlySeries]:
    """Those of the loaded sources, then those that were made by hand."""
    described = catalog.monthly_series(catalog.sources(transaction))
    by_hand = [name for name in series_names(transaction, schema.MONTHLY_SERIES) if name not in described]
    return described | {name: MonthlySeries(name, "float", BY_HAND) for name in by_hand}


def read_index(transaction: Transaction) -> StateIndex:
    state_years = read_history(transaction, Reads(("name", "cow_name"))).state_years
    states = read_table(transaction, schema.STATE, [schema.STATE["abbr"]]).drop_null().to_pydict()
    ccodes, years = state_years["ccode"].tolist(), state_years["year"].tolist()
    listed = [row for names in ("cow_name", "name") for row in zip(ccodes, years, state_years[names], strict=True)]
    entered, left = (
        state_years[end].astype("datetime64[M]").astype(int) % 12 + 1 for end in ("start_date", "end_date")
    )
    absent_months = (
        (ccodes[row], month_number(years[row], month))
        for row in np.flatnonzero(left - entered < 11)
        for month in range(1, 13)
        if not entered[row] <= month <= left[row]
    )
    return StateIndex(listed, dict(zip(states["abbr"], states["ccode"], strict=True)), absent_months=absent_months)


def read_history(transaction: Transaction, reads: Reads, whole: TableReader = read_table) -> History:
    """`whole` reads the tables of which every row is wanted."""
    tables, loaded = {}, catalog.sources(transaction)
    added: dict[str, Property] = {}
    if reads.variables:
        reads = Reads.union([reads, reads_of(_resolved(transaction, reads.variables))])
    if reads.years:
        tables[schema.YEAR.name] = whole(transaction, schema.YEAR, [schema.YEAR[name] for name in reads.years])
    if reads.needs_states:
        declared = all(schema.STATE_YEAR.is_fact(name) for name in reads.columns)
        described_columns = (
            {column.name: column for column in schema.STATE_YEAR.properties}
            if declared
            else columns_once_loaded() | properties_of(transaction, schema.STATE_YEAR, reads.columns)
        )
        for name in set(reads.columns) - set(described_columns):
            raise unknown("StateYear property", name, properties_of(transaction, schema.STATE_YEAR))
        state_years = whole(
            transaction, schema.STATE_YEAR, [described_columns[name] for name in (*IDENTITY, *reads.columns)]
        )
        added |= {name: described_columns[name] for name in reads.columns if not schema.STATE_YEAR.is_fact(name)}
        tables[schema.STATE_YEAR.name] = checked(schema.STATE_YEAR, state_years)
    for relationship in map(schema.relationship, reads.relationships):
        # Yearly slices need no months or days, and those are most of what a spell holds.
        finer = ("_date", "_precision", *(() if relationship.name in reads.with_months else ("_month",)))
        is_whole = relationship.name in reads.with_days
        yearly = [column for column in relationship.properties if is_whole or not column.name.endswith(finer)]
        tables[relationship.name] = checked(relationship, whole(transaction, relationship, yearly))
    for node in map(schema.node, reads.nodes):
        tables[node.name] = whole(transaction, node, node.properties)
    if reads.series:
        described = catalog.added_series(loaded)
        tables[schema.DYAD_SERIES.name] = _read_series(transaction, schema.DYAD_SERIES, reads.series, described)
        added |= {name: described.get(name, Series(name, "float", BY_HAND)) for name in reads.series}
    monthly = _monthly_series(reads.monthly, catalog.monthly_series(loaded)) if reads.monthly else {}
    if monthly:
        tables[schema.MONTHLY_SERIES.name] = _read_series(transaction, schema.MONTHLY_SERIES, monthly, monthly)
    if reads.countries:
        facts = [column for column in schema.COUNTRY.properties if not column.result]
        tables[schema.COUNTRY.name] = whole(transaction, schema.COUNTRY, facts)
        tables["BORDERS"] = whole(
            transaction, schema.relationship("BORDERS"), schema.relationship("BORDERS").properties
        )
    if reads.indicators:
        tables["MEASURED"] = read_table(
            transaction,
            schema.relationship("MEASURED"),
            schema.relationship("MEASURED").properties,
            "b.code IN $codes",
            codes=list(reads.indicators),
        )
    covered = catalog.coverage(loaded)
    owners = reads.owners | {stored.owner for stored in (*added.values(), *monthly.values())}
    return History(tables, {name: covered[name] for name in owners & set(covered)}, added, monthly)


def _read_series(
    transaction: Transaction, element: Element, names: Collection[str], described: Mapping[str, Series | MonthlySeries]
) -> pa.Table:
    rows = read_table(transaction, element, element.properties, "x.name IN $names", names=list(names))
    return checked_series(element, rows, described)


def _monthly_series(names: Sequence[str], described: Mapping[str, MonthlySeries]) -> dict[str, MonthlySeries]:
    """Those that have one of the names, or are watched under it. Any other name is that of a series made by hand."""
    chosen = {name: series for name, series in described.items() if name in names or series.watched_as in names}
    undescribed = set(names) - {*chosen, *(series.watched_as for series in chosen.values())}
    return chosen | {name: MonthlySeries(name, "float", BY_HAND) for name in sorted(undescribed)}


def _resolved(transaction: Transaction, names: Sequence[str]) -> list[Variable]:
    """A name may be both a variable of pairs and one of states, and then both are read."""
    variables = read_catalogue(transaction, names).variables
    if absent := [name for name in names if name not in variables]:
        everything = read_catalogue(transaction)
        if absent[0] in everything.properties:
            raise WestphaliaError(f"StateYear.{absent[0]} does not hold numbers.")
        raise unknown("column", absent[0], everything.variables)
    return [*(variables[name] for name in names), *(unit for unit in variables.declared("unit") if unit.name in names)]
