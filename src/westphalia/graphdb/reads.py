"""Reading labels and relationship types as typed tables. What is retired is left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from westphalia.core import schema
from westphalia.core.dyad_columns import Offer, model_columns
from westphalia.core.elements import BY_HAND, Element, Kind, Property, Relationship, Series
from westphalia.core.errors import WestphaliaError, unknown
from westphalia.core.history import IDENTITY, History, Reads
from westphalia.core.state_index import StateIndex
from westphalia.core.table import ARROW_TYPES
from westphalia.graphdb import catalog, cypher
from westphalia.graphdb.edits import RETIRED
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.ledger import ROW_KEY, in_order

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
_FLAGS = {True: True, False: False, None: None}
_EXPRESSIONS: dict[Kind, str] = {
    "text": "CASE WHEN {0} IS :: LIST<ANY> NOT NULL THEN "
    "reduce(text = '', item IN {0} | text + CASE text WHEN '' THEN '' ELSE ', ' END + toString(item)) "
    "ELSE toString({0}) END",
    "date": "toString({0})",  # The driver's own dates take ten times as long to build.
    "point": "CASE WHEN {0} IS NOT NULL THEN [{0}.x, {0}.y] END",
}


def properties_of(transaction: Transaction, element: Element) -> dict[str, Property]:
    """The declared properties, then any others that the graph holds, typed by their values.

    Until its analysis has run, what stands under a result's name is the user's.
    """
    declared, runs = {known.name: known for known in element.properties}, catalog.runs(transaction)
    ours = [name for name, known in declared.items() if not known.result or known.owner in runs]
    others = transaction.run(
        f"{_match(element)} UNWIND [name IN keys(x) WHERE NOT name IN $known] AS name "
        "RETURN name, collect(DISTINCT replace(valueType(x[name]), ' NOT NULL', '')) ORDER BY name",
        known=[*ours, *(known.name for known in element.address), ROW_KEY],
    )
    described = catalog.added_columns(catalog.sources(transaction)) if element is schema.STATE_YEAR else {}
    added = {name: known for name, known in described.items() if not isinstance(known, Series)}
    found = {name: _KINDS.get(" ".join(sorted(types)), "text") for name, types in others}
    # The values have the last word on the type, since a user may have put 0.5 into a column of whole numbers.
    return (declared | added) | {
        name: replace(added.get(name, Property(name, kind, BY_HAND)), kind=kind) for name, kind in found.items()
    }


def read_offer(transaction: Transaction) -> Offer:
    loaded = catalog.sources(transaction)
    names = transaction.run(
        f"{_match(schema.DYAD_SERIES)} AND x.name IS :: STRING NOT NULL RETURN DISTINCT x.name ORDER BY x.name"
    ).value()
    series = {name: Series(name, "float", BY_HAND) for name in names}
    series |= {name: known for name, known in catalog.added_columns(loaded).items() if isinstance(known, Series)}
    return Offer(properties_of(transaction, schema.STATE_YEAR), series, list(loaded))


def read_index(transaction: Transaction) -> StateIndex:
    state_years = read_history(transaction, Reads(("name", "cow_name"))).state_years
    states = read_table(transaction, schema.STATE, [schema.STATE["abbr"]]).drop_null().to_pydict()
    ccodes, years = state_years["ccode"].tolist(), state_years["year"].tolist()
    listed = [row for names in ("cow_name", "name") for row in zip(ccodes, years, state_years[names], strict=True)]
    return StateIndex(listed, dict(zip(states["abbr"], states["ccode"], strict=True)))


def read_table(
    transaction: Transaction,
    element: Element,
    properties: Sequence[Property],
    where: str = "true",
    **parameters: Any,
) -> pa.Table:
    """The address columns and these properties, in the order of the key."""
    wanted = {known.name: known for known in (*element.address, *properties)}
    values = [_EXPRESSIONS.get(known.kind, "{0}").format(f"x.{cypher.quoted(name)}") for name, known in wanted.items()]
    values[: len(element.address)] = cypher.address(element)
    rows = cypher.collect(transaction, f"{_match(element)} AND {where}", values, **parameters)
    columns = zip(*rows, strict=True) if rows else [()] * len(wanted)
    table = pa.table(
        {name: _typed(element, known, column) for (name, known), column in zip(wanted.items(), columns, strict=True)}
    )
    return in_order(element, table)


def read_history(transaction: Transaction, reads: Reads, whole: TableReader = read_table) -> History:
    """`whole` reads the tables of which every row is wanted."""
    tables, added = {}, {}
    if reads.own_pair_columns:
        offer = read_offer(transaction)
        own = Reads.union(column.reads for column in model_columns(offer, reads.own_pair_columns))
        added = {name: offer.properties[name] for name in own.columns} | {
            name: offer.series[name] for name in own.series
        }
        reads = Reads.union([reads, own])
    if reads.years:
        tables[schema.YEAR.name] = whole(transaction, schema.YEAR, [schema.YEAR[name] for name in reads.years])
    if reads.needs_states:
        declared = all(schema.STATE_YEAR.is_fact(name) for name in reads.columns)
        known = (
            {p.name: p for p in schema.STATE_YEAR.properties}
            if declared
            else properties_of(transaction, schema.STATE_YEAR)
        )
        for name in set(reads.columns) - set(known):
            raise unknown("StateYear property", name, known)
        tables[schema.STATE_YEAR.name] = whole(
            transaction, schema.STATE_YEAR, [known[name] for name in (*IDENTITY, *reads.columns)]
        )
    for relationship in reads.relationships:
        # Yearly slices need no months or days, and those are most of what a spell holds.
        finer = ("_date",) if relationship in reads.with_months else ("_month", "_date")
        yearly = [known for known in relationship.properties if not known.name.endswith(finer)]
        tables[relationship.name] = checked(relationship, whole(transaction, relationship, yearly))
    if reads.series:
        tables[schema.DYAD_SERIES.name] = read_table(
            transaction, schema.DYAD_SERIES, schema.DYAD_SERIES.properties, "x.name IN $names", names=list(reads.series)
        )
    if reads.countries:
        facts = [known for known in schema.COUNTRY.properties if not known.result]
        tables[schema.COUNTRY.name] = whole(transaction, schema.COUNTRY, facts)
        tables[schema.BORDERS.name] = whole(transaction, schema.BORDERS, schema.BORDERS.properties)
    if reads.indicators:
        tables[schema.MEASURED.name] = read_table(
            transaction,
            schema.MEASURED,
            schema.MEASURED.properties,
            "b.code IN $codes",
            codes=list(reads.indicators),
        )
    covered = catalog.coverage(catalog.sources(transaction))
    return History(tables, {name: covered[name] for name in reads.owners & set(covered)}, added)


def _match(element: Element) -> str:
    live = (
        f"NOT a:{RETIRED} AND NOT b:{RETIRED} AND NOT coalesce(x.retired = true, false)"
        if isinstance(element, Relationship)
        else f"NOT x:{RETIRED}"
    )
    return f"MATCH {cypher.pattern(element)} WHERE {live}"


def _typed(element: Element, known: Property, values: Sequence[Any]) -> pa.Array:
    wanted = ARROW_TYPES[known.kind]
    try:
        if known.kind == "flag":  # Panels show flags as 0 and 1, so a user may well write them that way.
            values = [_FLAGS[value] for value in values]
        if pa.types.is_list(wanted):
            return pa.array(values, wanted)
        return pa.array(values, from_pandas=True).cast(wanted)
    except (pa.ArrowException, KeyError, TypeError) as error:
        raise WestphaliaError(
            f"{element.name}.{known.name} should hold {known.kind} values, but the graph has another kind there "
            f"({error}). Mend it with `westphalia query --write`."
        ) from None


def checked(relationship: Relationship, spells: pa.Table) -> pa.Table:
    for name in ("from_year", "to_year", "status"):
        if name in spells.column_names and spells[name].null_count:
            ends = spells.filter(pc.is_null(spells[name])).slice(0, 1).to_pylist()[0]
            between = " and ".join(str(ends[known.name]) for known in relationship.address)
            raise WestphaliaError(
                f"A {relationship.name} between {between} has no {name}, so it cannot be counted. Set it."
            )
    return spells
