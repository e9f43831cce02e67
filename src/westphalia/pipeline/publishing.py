"""The step that writes the graph to files. It always reads the graph, since users edit that without telling us."""

from westphalia.core.errors import count, some
from westphalia.graphdb import catalog
from westphalia.graphdb.copy import Copy
from westphalia.graphdb.graph import Graph
from westphalia.pipeline.steps import Outcome
from westphalia.publish.tables import write_tables
from westphalia.settings import Settings


def publish(graph: Graph, copy: Copy, settings: Settings) -> Outcome:
    if not graph.read(catalog.sources):
        return Outcome("skipped", "nothing is loaded")
    tables = graph.read(copy.whole)
    changed = write_tables(tables, settings.exports / "graph")
    if not changed:
        return Outcome("unchanged")
    own = graph.read(catalog.users_own)
    notes = (f"Your own labels and types have no key to publish them by: {some(own)}.",) if own else ()
    return Outcome("done", f"{count(changed, 'Parquet table')} written", notes=notes)
