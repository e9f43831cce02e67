"""The step that runs one analysis, if what it reads has changed."""

import hashlib
import json
import logging
from typing import Any

from westphalia.analytics.analysis import Analysis, Options
from westphalia.core.elements import family
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.indexes import vector_indexes
from westphalia.graphdb.reads import read_history
from westphalia.graphdb.results import names_taken, replace_result
from westphalia.pipeline.steps import Outcome, now
from westphalia.publish.files import write_if_changed
from westphalia.publish.results import holds_result, render, write_result
from westphalia.settings import Settings

log = logging.getLogger(__name__)


def analyze(
    graph: Graph, settings: Settings, analysis: Analysis[Any], options: Options, *, force: bool = False
) -> Outcome:
    reads, folder, started = analysis.reads(options), settings.exports / analysis.name, now()
    sources, runs = graph.read(lambda transaction: (catalog.sources(transaction), catalog.runs(transaction)))
    present = reads.owners & {*sources, *runs}
    enough = {family(name) for name in present}.intersection(analysis.optional)
    if absent := sorted(name for name in reads.owners - present if family(name) not in enough):
        return Outcome("skipped", f"needs {', '.join(absent)}")
    if taken := graph.read(lambda transaction: names_taken(transaction, analysis.name)):
        return Outcome("skipped", f"it would overwrite your own {', '.join(taken)}; give that another name")
    history = graph.read(lambda transaction: read_history(transaction, reads))
    inputs = {
        "version": analysis.version,
        "seed": settings.seed,
        "parameters": options.model_dump(mode="json"),
        "input_hashes": history.hashes(),
    }
    run_id = f"{analysis.name}-{hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:12]}"
    last = runs.get(analysis.name, {})
    whole = holds_result(folder, run_id) and (not analysis.reuse or settings.model_file(analysis.name).is_file())
    if last.get("id") == run_id and whole and not (force or last.get("incomplete")):
        return Outcome("unchanged")
    log.info("Running %s.", analysis.name)
    result = analysis.run(history, options, settings.seed)
    files = render(result.exports, result.figures)
    run = inputs | {
        "id": run_id,
        "analysis": analysis.name,
        "descriptive": analysis.descriptive,
        "first_year": result.years and result.years.first,
        "last_year": result.years and result.years.last,
        "summary": result.summary,
        "metrics": dict(result.metrics),
        "started_at": started,
        "finished_at": now(),
    }
    with vector_indexes(graph, result.tables), graph.write() as transaction:
        # Neo4j has no nested properties.
        flat = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in run.items()}
        replace_result(transaction, flat, result.tables)
    if result.model:
        write_if_changed(settings.model_file(analysis.name), result.model)
    write_result(folder, run, files)
    return Outcome("done", result.summary)
