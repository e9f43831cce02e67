"""One pair's memberships, alliances and disputes, with their days."""

from collections.abc import Mapping

from westphalia.core import schema
from westphalia.core.days import PairRecord
from westphalia.core.elements import Relationship, Row
from westphalia.core.errors import WestphaliaError
from westphalia.core.history import IDENTITY
from westphalia.core.identify import identify_argument
from westphalia.core.years import YearsLike, select_years
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.reads import checked, read_index, read_table

SOURCES = {"alliances": "alliances", "disputes": "dyadic_disputes"}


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
    properties = [schema.STATE_YEAR[name] for name in IDENTITY]
    rows = read_table(transaction, schema.STATE_YEAR, properties, "x.ccode IN $ccodes", ccodes=ccodes).to_pylist()
    state_years = {(row["ccode"], row["year"]): row for row in rows}
    ones, others = (_state_years(own, state_years) for own in (one, other))
    members = [(a, b) for a in ones for b in others if a["year"] == b["year"]]
    first, second = (
        "/".join({row["ccode"]: row["name"] or index.names[row["ccode"]] for row in side}.values())
        for side in (ones, others)
    )

    def spells(relationship: Relationship) -> list[Row]:
        between = "a.ccode IN $ccodes AND b.ccode IN $ccodes"
        return checked(
            relationship, read_table(transaction, relationship, schema.DATED_SPELL, between, ccodes=ccodes)
        ).to_pylist()

    coverage = {name: covered[source] for name, source in SOURCES.items()}
    return PairRecord((first, second), members, spells(schema.ALLIED_WITH), spells(schema.IN_DISPUTE_WITH), coverage)


def _state_years(ccodes: Mapping[int, int], rows: Mapping[tuple[int, int], Row]) -> list[Row]:
    """By date. When a name passes from one state to another, as Germany's in 1990, both have their days."""
    chosen = {}
    for year, ccode in ccodes.items():
        own = chosen[ccode, year] = rows[ccode, year]
        for near in (rows.get((ccodes.get(year + step, ccode), year), own) for step in (-1, 1)):
            if near["end_date"] < own["start_date"] or own["end_date"] < near["start_date"]:
                chosen[near["ccode"], year] = near
    return sorted(chosen.values(), key=lambda row: row["start_date"])
