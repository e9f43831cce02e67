"""The steps that write the graph to files and to PostgreSQL. The graph is always read, as users edit it unannounced."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import pyarrow as pa

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog
from westphalia.graphdb.checks import checked, checked_series
from westphalia.graphdb.copy import Copy, read_each_series
from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.network_reads import network_nodes, read_predictions, read_stored
from westphalia.graphdb.reads import read_monthly_series
from westphalia.graphdb.users_tables import read_users_tables
from westphalia.output.result_folders import holds_result
from westphalia.pipeline import registry
from westphalia.pipeline.network_methods import ANALYSES as NETWORK_ANALYSES
from westphalia.pipeline.steps import Outcome, now
from westphalia.publish import publication
from westphalia.publish.contents import Contents
from westphalia.publish.folders import scratch_folder
from westphalia.publish.graph_files import write_graph_file, write_users_files
from westphalia.publish.network_results import NetworkResults, bloc_members
from westphalia.publish.postgres import write_postgres
from westphalia.publish.star.networks import write_network_files
from westphalia.schema.elements import Relationship
from westphalia.schema.networks import PREDICTED_TIE
from westphalia.settings import Settings
from westphalia.states.history import History


def publish(graph: Graph, copy: Copy, settings: Settings) -> Outcome:
    if "states" not in graph.read(catalog.sources) and not graph.read(network_nodes):
        return Outcome("skipped", "needs states")
    with scratch_folder(settings.exports / ".graph.read") as scratch:
        contents = read_facts(graph, partial(_read_contents, copy=copy, settings=settings, scratch=scratch))
        if publication.is_published(settings.exports, contents.id):
            return Outcome("unchanged")
        published = publication.write_publication(
            contents, settings.exports, csv=settings.csv, simulated=settings.simulated, cache=settings.cache
        )
    if published.left_alone:
        raise WestphaliaError(" ".join([str(published.left_alone), *published.notes]))
    formats = "Parquet, CSV and DuckDB" if settings.csv else "Parquet and DuckDB"
    return Outcome("done", f"{published.tables} tables as {formats}, and the report", notes=tuple(published.notes))


def _read_contents(transaction: Transaction, *, copy: Copy, settings: Settings, scratch: Path) -> Contents:
    """Every table is written to `scratch` as it is read, and only those of a bounded size stay in memory."""
    (tables, available), sources, runs = (
        copy.whole(transaction),
        catalog.sources(transaction),
        catalog.runs(transaction),
    )
    files, unclaimed, monthly = {}, catalog.unclaimed(transaction), read_monthly_series(transaction)
    for name, element in schema.by_name().items():
        if name in unclaimed:
            continue
        parts: Iterable[pa.Table] = [tables[name]] if name in tables else []
        if element.periods:
            series = monthly if element is schema.MONTHLY_SERIES else available.series
            parts = (checked_series(element, rows, series) for rows in read_each_series(transaction, element, series))
        elif isinstance(element, Relationship) or element is schema.STATE_YEAR:
            parts = map(partial(checked, element), parts)
        files[name] = write_graph_file(parts, scratch / f"{name}.parquet")
    users_files = write_users_files(read_users_tables(transaction), scratch, files)
    networks = []
    for name in network_nodes(transaction):
        stored = read_stored(transaction, name)
        results = {**stored.results, PREDICTED_TIE: read_predictions(transaction, stored)}
        users_files += write_network_files(stored.declaration, stored.tables, results, stored.runs, scratch)
        networks.append(
            NetworkResults(
                name=name,
                runs={analysis: stored.runs[analysis] for analysis in NETWORK_ANALYSES if analysis in stored.runs},
                folder=settings.network_exports(name),
                bloc_members=bloc_members(stored.tables, stored.results),
            )
        )
    files |= {users_file.stem: users_file.file for users_file in users_files}
    analyses = [analysis.name for analysis in registry.ANALYSES]
    shown = [
        (name, run.get("id"), holds_result(folder / name, run.get("id", "")))
        for folder, in_folder in ((settings.exports, runs), *((network.folder, network.runs) for network in networks))
        for name, run in in_folder.items()
    ]
    return Contents(
        history=History(tables, catalog.coverage(sources), monthly=monthly),
        catalogue=available,
        sources=sources,
        runs=runs,
        analyses=analyses,
        networks=networks,
        graph_files=files,
        users_files=users_files,
        scratch=scratch,
        id=publication.publication_id(files, settings.csv, shown, analyses),
        published_at=now(),
    )


def publish_to_postgres(settings: Settings) -> Outcome:
    assert settings.publish_to
    if not publication.last_publication(settings.exports).get("id"):
        return Outcome("skipped", "needs publish")
    tables = publication.star_files(settings.exports)
    if not write_postgres(tables, settings.publish_to.get_secret_value(), settings.postgres_schema):
        return Outcome("unchanged")
    return Outcome("done", f"{len(tables)} tables in the schema {settings.postgres_schema}")


def report_file(settings: Settings) -> Path:
    if not (path := settings.exports / publication.REPORT).is_file():
        raise WestphaliaError("There is no report yet. Run `westphalia refresh`, or `westphalia publish`.")
    return path
