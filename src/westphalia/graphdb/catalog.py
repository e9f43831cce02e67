"""What the graph says about itself: the loaded sources and the runs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb.cypher import KEEP
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.journal import DRAFT
from westphalia.schema import networks
from westphalia.schema.elements import Element, Property, Row, Series
from westphalia.schema.months import MonthCoverage, MonthlySeries
from westphalia.states.years import Years


def sources(transaction: Transaction) -> dict[str, Row]:
    # Only a loaded source has a fingerprint; a user's own Source node has none.
    nodes = transaction.run("MATCH (s:Source) WHERE s.fingerprint IS NOT NULL RETURN properties(s) ORDER BY s.name")
    return {source["name"]: source for source in nodes.value()}


def coverage(loaded: Mapping[str, Row]) -> dict[str, Years]:
    dated = (source for source in loaded.values() if "first_year" in source)
    return {source["name"]: Years(source["first_year"], source["last_year"]) for source in dated}


def with_results(loaded: Mapping[str, Row], by_analysis: Mapping[str, Row]) -> dict[str, Row]:
    """The sources, and each run with a yearly result described as one, for a codebook."""
    results = {
        name: run | {"name": name, "title": f"The analysis {name}", "version": run["id"]}
        for name, run in by_analysis.items()
        if "first_year" in run
    }
    return {**loaded, **results}


def record_source(transaction: Transaction, source: Row) -> None:
    transaction.run(f"MERGE (x:Source {{name: $source.name}}) SET x += $source {KEEP}", source=source).consume()


def forget_source(transaction: Transaction, name: str) -> None:
    transaction.run("MATCH (s:Source {name: $name}) DETACH DELETE s", name=name).consume()
    transaction.run("MATCH (o:Override {source: $name}) DETACH DELETE o", name=name).consume()


def added_columns(loaded: Mapping[str, Row]) -> dict[str, Property]:
    """The columns and series that loaded sources add to the schema's, each with its owner."""
    return {
        column["name"]: (Series if "symmetric" in column else Property)(**column | {"owner": name})
        for name, source in loaded.items()
        for column in json.loads(source["columns"])
    }


def columns_claimed(added: Mapping[str, Property], columns: Mapping[str, Property]) -> set[str]:
    """Those that their own source has written. Any other of these names is free, or a user's."""
    return {name for name, column in columns.items() if name in added and added[name].owner == column.owner}


def added_series(loaded: Mapping[str, Row]) -> dict[str, Series]:
    return {name: column for name, column in added_columns(loaded).items() if isinstance(column, Series)}


def monthly_series(loaded: Mapping[str, Row]) -> dict[str, MonthlySeries]:
    """The monthly series of the loaded sources, each with its owner and its coverage."""
    series = {}
    for name, source in loaded.items():
        observed = dict(zip(source.get("months", ()), source.get("days_observed", ()), strict=True))
        coverage = MonthCoverage(observed, source.get("provisional_from"))
        for described in json.loads(source.get("monthly_series") or "[]"):
            series[described["name"]] = MonthlySeries(**described | {"owner": name, "coverage": coverage})
    return series


def describe_months(series: Sequence[MonthlySeries], coverage: MonthCoverage | None) -> Row:
    """What a `Source` node says of its monthly series. None removes what an earlier load said."""
    if not series:
        return dict.fromkeys(("monthly_series", "months", "days_observed", "provisional_from"))
    if coverage is None:
        raise WestphaliaError(f"The monthly series {series[0].name} comes without the `months` that it covers.")
    months = sorted(map(int, coverage.observed))
    return {
        "monthly_series": json.dumps([asdict(described) | {"coverage": None} for described in series]),
        "months": months,
        "days_observed": [float(coverage.observed[month]) for month in months],
        "provisional_from": coverage.provisional_from and int(coverage.provisional_from),
    }


def series_of(loaded: Mapping[str, Row], element: Element) -> Mapping[str, Series | MonthlySeries]:
    """What the loaded sources store in `DYAD_SERIES`, or in `MONTHLY_SERIES`."""
    return monthly_series(loaded) if element is schema.MONTHLY_SERIES else added_series(loaded)


def unclaimed(transaction: Transaction) -> set[str]:
    """The labels and relationship types that are not ours yet, as their source was never loaded."""
    loaded = sources(transaction)
    return {
        name for name, element in schema.by_name().items() if element.once_loaded and element.owners[0] not in loaded
    }


def is_unclaimed(transaction: Transaction, element: Element) -> bool:
    return element.once_loaded and element.name in unclaimed(transaction)


def users_own(transaction: Transaction) -> list[str]:
    """The labels and relationship types in use that are not Westphalia's."""
    names = transaction.run("CALL db.labels()").value() + transaction.run("CALL db.relationshipTypes()").value()
    bookkeeping = {"Westphalia", "Ledger", "Override", "Retired", "KEEPS", DRAFT}
    return sorted(set(names) - {*schema.by_name(), *networks.NAMES, *bookkeeping})


def runs(transaction: Transaction) -> dict[str, Row]:
    nodes = transaction.run("MATCH (r:Run) WHERE r.input_hashes IS NOT NULL RETURN properties(r) ORDER BY r.analysis")
    return {run["analysis"]: run for run in nodes.value()}
