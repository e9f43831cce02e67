"""One pair's memberships, alliances and disputes, with their days."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog
from westphalia.graphdb.checks import checked
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.published import trace
from westphalia.graphdb.reads import read_index
from westphalia.graphdb.tables import read_table
from westphalia.provenance import Provenance
from westphalia.schema.elements import Row
from westphalia.states.days import PairRecord
from westphalia.states.history import IDENTITY, History
from westphalia.states.identify import identify_argument
from westphalia.states.reads import Reads
from westphalia.states.years import YearsLike, select_years

SOURCES = {"alliances": "alliances", "disputes": "dyadic_disputes"}
_READS = Reads(relationships=("ALLIED_WITH", "IN_DISPUTE_WITH"))


def read_pair(transaction: Transaction, pair: tuple[str, str], years: YearsLike, codes: str | None) -> PairRecord:
    covered = catalog.coverage(catalog.sources(transaction))
    if absent := [name for name in ("states", *SOURCES.values()) if name not in covered]:
        raise WestphaliaError(f"A pair's history needs {', '.join(absent)}. Run `westphalia refresh` first.")
    index = read_index(transaction)
    chosen = select_years(years, covered["states"])
    one, other = (identify_argument(index, label, chosen, codes) for label in pair)
    if any(one[year] == other.get(year) for year in one):
        raise WestphaliaError(f"{pair[0]} and {pair[1]} are the same state.")
    ccodes = [*{*one.values(), *other.values()}]
    tables = _tables_of(transaction, ccodes)
    rows = tables[schema.STATE_YEAR.name].to_pylist()
    state_years = {(row["ccode"], row["year"]): row for row in rows}
    ones, others = (_state_years(by_year, state_years) for by_year in (one, other))
    members = [(a, b) for a in ones for b in others if a["year"] == b["year"]]
    first, second = (
        "/".join({row["ccode"]: row["name"] or index.names[row["ccode"]] for row in side}.values())
        for side in (ones, others)
    )
    coverage = {name: covered[source] for name, source in SOURCES.items()}
    alliances, disputes = (tables[name].to_pylist() for name in _READS.relationships)
    return PairRecord((first, second), members, alliances, disputes, coverage)


def trace_pairs(transaction: Transaction, records: Sequence[PairRecord]) -> Provenance:
    ccodes = sorted({state["ccode"] for record in records for year in record.members for state in year})
    return trace(transaction, History(_tables_of(transaction, ccodes), coverage={}), _READS, ccodes)


def _tables_of(transaction: Transaction, ccodes: Sequence[int]) -> dict[str, pa.Table]:
    """These states' years, and the spells among them."""
    identity = [schema.STATE_YEAR[name] for name in IDENTITY]
    state_years = read_table(transaction, schema.STATE_YEAR, identity, "x.ccode IN $ccodes", ccodes=ccodes)
    tables = {schema.STATE_YEAR.name: checked(schema.STATE_YEAR, state_years)}
    for relationship in map(schema.relationship, _READS.relationships):
        properties = [*(relationship[name] for name in relationship.key), *schema.DATED_SPELL]
        among = "a.ccode IN $ccodes AND b.ccode IN $ccodes"
        spells = read_table(transaction, relationship, properties, among, ccodes=ccodes)
        tables[relationship.name] = checked(relationship, spells)
    return tables


def _state_years(ccodes: Mapping[int, int], rows: Mapping[tuple[int, int], Row]) -> list[Row]:
    """By date. When a name passes from one state to another, as Germany's in 1990, both have their days."""
    chosen = {}
    for year, ccode in ccodes.items():
        named = chosen[ccode, year] = rows[ccode, year]
        for near in (rows.get((ccodes.get(year + step, ccode), year), named) for step in (-1, 1)):
            if near["end_date"] < named["start_date"] or named["end_date"] < near["start_date"]:
                chosen[near["ccode"], year] = near
    return sorted(chosen.values(), key=lambda row: row["start_date"])
