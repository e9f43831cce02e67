"""The steps that write the graph to files and to PostgreSQL. The graph is always read, as users edit it unannounced."""

from pathlib import Path

from westphalia.core import schema
from westphalia.core.errors import WestphaliaError
from westphalia.core.history import History
from westphalia.core.words import some
from westphalia.graphdb import catalog
from westphalia.graphdb.copy import Copy
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.reads import checked, read_offer
from westphalia.pipeline import registry
from westphalia.pipeline.steps import Outcome, now
from westphalia.publish import publication
from westphalia.publish.contents import Contents
from westphalia.publish.postgres import write_postgres
from westphalia.publish.results import holds_result
from westphalia.settings import Settings


def publish(graph: Graph, copy: Copy, settings: Settings) -> Outcome:
    if "states" not in graph.read(catalog.sources):
        return Outcome("skipped", "needs states")
    captions = {analysis.name: analysis.captions for analysis in registry.ANALYSES}

    def read(transaction: Transaction) -> tuple[Contents, dict[str, bytes]] | None:
        tables, sources, runs = copy.whole(transaction), catalog.sources(transaction), catalog.runs(transaction)
        files = {name: publication.as_parquet(table) for name, table in tables.items()}
        drawn = [name for name, run in runs.items() if holds_result(settings.exports / name, run["id"])]
        wanted = publication.publication_id(files, settings.csv, drawn, captions)
        if publication.is_published(settings.exports, wanted):
            return None
        for relationship in schema.RELATIONSHIPS:
            checked(relationship, tables[relationship.name])
        history = History(tables, catalog.coverage(sources))
        return Contents(history, read_offer(transaction), sources, runs, wanted, now()), files

    if not (found := graph.read(read)):
        return Outcome("unchanged")
    published = publication.write_publication(
        *found, settings.exports, captions, csv=settings.csv, simulated=settings.simulated
    )
    if published.left_alone:
        raise published.left_alone
    own = graph.read(catalog.users_own)
    notes = (f"Your own labels and types have no key to publish them by: {some(own)}.",) if own else ()
    return Outcome(
        "done",
        f"{published.tables} tables as Parquet{', CSV' * settings.csv} and DuckDB, and the report",
        notes=(*notes, *published.notes),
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
