"""Reading labels and relationship types as typed tables. What is retired is left out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from westphalia import schema
from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb import catalog, cypher, values
from westphalia.graphdb.checks import checked, checked_series
from westphalia.graphdb.edits import RETIRED
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.ledger import DERIVED, DERIVED_TIES, ROW_KEY, in_order
from westphalia.network.catalogue import possible_stems
from westphalia.network.variable import Variable
from westphalia.schema.elements import BY_HAND, Element, Kind, Node, Property, Series
from westphalia.schema.months import MonthlySeries, month_number
from westphalia.states.catalogue import ColumnCatalogue, columns_once_loaded
from westphalia.states.history import IDENTITY, History
from westphalia.states.reads import Reads
from westphalia.states.state_index import StateIndex
from westphalia.states.variables import reads_of

TableReader = Callable[[Transaction, Element, Sequence[Property]], pa.Table]
_KINDS: dict[str, Kind] = {
    "INTEGER": "integer",
    "FLOAT": "float",
    "FLOAT INTEGER": "float",
    "BOOLEAN": "flag",
    "DATE": "date",
    "POINT": "point",
    "LIST<INTEGER>": "integers",
    "LIST<FLOAT>": "floats",
    "LIST<STRING>": "texts",
}
"""By the Cypher types that an undeclared property has. Any other, or any other mixture, is read as text."""
_PAGE_VALUES = 200_000
"""How many values the server holds at a time. A list counts as `_LIST_VALUES`."""
_LIST_VALUES = 50


def properties_of(
    transaction: Transaction, element: Element, among: Collection[str] | None = None
) -> dict[str, Property]:
    """The declared properties, then any others that the graph holds, typed by their values.

    Finding the others takes a pass over all values, so `among` can name the only ones that matter. Until its analysis
    has run, what stands under a result's name is the user's.
    """
    declared, runs = {known.name: known for known in element.properties}, catalog.runs(transaction)
    ours = {name for name, known in declared.items() if not known.result or known.owner in runs}
    described = catalog.added_columns(catalog.sources(transaction)) if element is schema.STATE_YEAR else {}
    ours |= catalog.columns_claimed(described, columns_once_loaded())
    ours |= {*(known.name for known in element.address), ROW_KEY, DERIVED, DERIVED_TIES}
    if catalog.is_unclaimed(transaction, element):
        return declared
    if among is None and element is not schema.STATE_YEAR:  # Most have no others, and this is quick to plan.
        names = f"MATCH {cypher.loose_pattern(element)} WITH DISTINCT keys(x) AS names UNWIND names AS name RETURN name"
    else:
        names = "CALL db.propertyKeys()"
    in_use = set(transaction.run(names).value())
    candidates = (in_use if among is None else in_use.intersection(among)) - ours
    found = _kinds_of(transaction, element, candidates, ours if among is None else None) if candidates else {}
    added = {name: known for name, known in described.items() if not isinstance(known, Series)}
    # The values have the last word on the type, since a user may have put 0.5 into a column of whole numbers.
    return (declared | added) | {
        name: replace(added.get(name, Property(name, kind, BY_HAND)), kind=kind) for name, kind in found.items()
    }


def _kinds_of(
    transaction: Transaction, element: Element, names: Collection[str], all_but: Collection[str] | None
) -> dict[str, Kind]:
    """Of those of the names that hold a value, or of every property that is not in `all_but`."""
    if all_but is None:
        fetched = f"WITH {cypher.projection(names)} AS held"
    else:
        fetched = "AND any(name IN keys(x) WHERE NOT name IN $all_but) WITH properties(x) AS held"
    types = transaction.run(
        f"{_match(element)} {fetched} UNWIND [name IN keys(held) WHERE NOT name IN $all_but] AS name "
        "WITH DISTINCT name, valueType(held[name]) AS type WHERE type <> 'NULL' "
        "RETURN name, collect(DISTINCT replace(type, ' NOT NULL', '')) ORDER BY name",
        all_but=list(all_but or ()),
    )
    return {name: _KINDS.get(" ".join(sorted(held)), "text") for name, held in types}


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


def series_names(transaction: Transaction, element: Element) -> list[str]:
    """The names of the yearly or the monthly series, at the cost of one look into the index for each."""
    following = f"{_match(element, by_name=True)} AND x.name > $last RETURN x.name ORDER BY x.name LIMIT 1"
    names = [""]
    while found := transaction.run(following, last=names[-1]).value():
        names += found
    return names[1:]


def read_index(transaction: Transaction) -> StateIndex:
    state_years = read_history(transaction, Reads(("name", "cow_name"))).state_years
    states = read_table(transaction, schema.STATE, [schema.STATE["abbr"]]).drop_null().to_pydict()
    ccodes, years = state_years["ccode"].tolist(), state_years["year"].tolist()
    listed = [row for names in ("cow_name", "name") for row in zip(ccodes, years, state_years[names], strict=True)]
    index = StateIndex(listed, dict(zip(states["abbr"], states["ccode"], strict=True)))
    entered, left = (
        state_years[end].astype("datetime64[M]").astype(int) % 12 + 1 for end in ("start_date", "end_date")
    )
    index.absent_months = {
        (ccodes[row], month_number(years[row], month))
        for row in np.flatnonzero(left - entered < 11)
        for month in range(1, 13)
        if not entered[row] <= month <= left[row]
    }
    return index


def read_table(
    transaction: Transaction,
    element: Element,
    properties: Sequence[Property],
    where: str = "true",
    **parameters: Any,
) -> pa.Table:
    """The address columns and these properties, in the order of the key.

    `where` speaks of `a`, `x` and `b`. For series it should start with `x.name`, which is indexed.
    """
    wanted = {column.name: column for column in (*element.address, *properties)}
    if catalog.is_unclaimed(transaction, element):
        return values.to_table(element, list(wanted.values()), [])
    if isinstance(element, Node):
        # A node may have hundreds of properties. One projection passes over them once.
        ends, held, addresses = (), f"{cypher.projection(wanted)} AS held", []
    else:
        ends, held = element.address, "startNode(x) AS a, endNode(x) AS b, properties(x) AS held"
        addresses = [f"[{', '.join(cypher.address(element))}]"]
    fetching = values.fetching(list(wanted.values())[len(ends) :])
    weight = sum(_LIST_VALUES if column.kind.endswith("s") else 1 for column in wanted.values())
    # A list arrives ten times faster than records.
    pages = transaction.run(
        f"{_match(element, by_name=where.startswith('x.name'))} AND {where} WITH collect(x) AS found "
        "UNWIND range(0, size(found), $page) AS first CALL (found, first) { UNWIND found[first..first + $page] AS x "
        f"WITH {held} RETURN collect({' + '.join([*addresses, *fetching.lists])}) AS rows }} RETURN rows",
        parameters | fetching.parameters,
        page=max(_PAGE_VALUES // weight, 1),
    )
    table = pa.concat_tables(values.to_table(element, [*ends, *fetching.properties], rows) for (rows,) in pages)
    return in_order(element, table.select(list(wanted)))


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
        known = (
            {p.name: p for p in schema.STATE_YEAR.properties}
            if declared
            else columns_once_loaded() | properties_of(transaction, schema.STATE_YEAR, reads.columns)
        )
        for name in set(reads.columns) - set(known):
            raise unknown("StateYear property", name, properties_of(transaction, schema.STATE_YEAR))
        state_years = whole(transaction, schema.STATE_YEAR, [known[name] for name in (*IDENTITY, *reads.columns)])
        added |= {name: known[name] for name in reads.columns if not schema.STATE_YEAR.is_fact(name)}
        tables[schema.STATE_YEAR.name] = checked(schema.STATE_YEAR, state_years)
    for relationship in map(schema.relationship, reads.relationships):
        # Yearly slices need no months or days, and those are most of what a spell holds.
        finer = ("_date", "_precision", *(() if relationship.name in reads.with_months else ("_month",)))
        is_whole = relationship.name in reads.with_days
        yearly = [known for known in relationship.properties if is_whole or not known.name.endswith(finer)]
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
        facts = [known for known in schema.COUNTRY.properties if not known.result]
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


def _match(element: Element, *, by_name: bool = False) -> str:
    """All of the element that is not retired. With `by_name`, a condition on a series' name has to follow."""
    if isinstance(element, Node):
        return f"MATCH {cypher.pattern(element)} WHERE NOT x:{RETIRED}"
    hint = cypher.using_series_index(element) if by_name and element.periods else ""
    return (
        f"MATCH {cypher.pattern(element)} {hint} "
        f"WHERE NOT a:{RETIRED} AND NOT b:{RETIRED} AND NOT coalesce(x.retired = true, false)"
    )
