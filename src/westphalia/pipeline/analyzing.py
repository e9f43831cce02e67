"""The step that runs one analysis, if what it reads has changed."""

import hashlib
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa

from westphalia import plugins, schema, source_code
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.files import write_if_changed
from westphalia.graphdb import catalog
from westphalia.graphdb.copy import Copy
from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.indexes import vector_indexes
from westphalia.graphdb.published import trace
from westphalia.graphdb.reads import read_history
from westphalia.graphdb.results import names_taken, replace_result
from westphalia.graphdb.tables import read_table
from westphalia.output.findings import Answer
from westphalia.output.rendering import descriptions, render
from westphalia.output.result_folders import holds_result, write_result
from westphalia.pipeline.steps import Computation, Outcome, now
from westphalia.provenance.manifest import with_manifest
from westphalia.schema.elements import Row, family
from westphalia.settings import Settings
from westphalia.states.history import History

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Due:
    """An analysis that has to run."""

    history: History
    inputs: Row


@dataclass(frozen=True, kw_only=True)
class Rendered:
    result: Result
    """Without its figures."""
    files: dict[str, bytes]
    figures: dict[str, dict[str, str]]
    """Their titles and captions."""


def analyze(
    graph: Graph, copy: Copy, settings: Settings, analysis: Analysis[Any], options: Options, *, force: bool = False
) -> Outcome | Computation:
    started, due = now(), _look(graph, copy, settings, analysis, options, force=force)
    if isinstance(due, Outcome):
        return due
    log.info("Running %s.", analysis.name)
    provenance = graph.read(lambda transaction: trace(transaction, due.history, analysis.reads(options)))

    def store(computed: Callable[[], Rendered]) -> Outcome:
        rendered = computed()
        result = rendered.result
        run = describe_run(analysis, due.inputs, result, started)
        news = analysis.news(result, graph.read(partial(_earlier_result, analysis=analysis))) if analysis.news else None
        with vector_indexes(graph, result.tables), graph.journal() as journal:
            # Neo4j has no nested properties.
            flat = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in run.items()}
            replace_result(journal, flat, result.tables)
        if result.model:
            write_if_changed(settings.model_file(analysis.name), result.model)
        files = with_manifest(rendered.files, analysis.name, run, provenance)
        write_result(settings.exports / analysis.name, run | {"figures": rendered.figures}, files)
        return Outcome("done", result.summary, shown=result.shown, answer=Answer.of(run), news=news)

    return Computation(partial(_run_and_render, analysis, due.history, options, settings.seed), store)


def is_current(graph: Graph, copy: Copy, settings: Settings, analysis: Analysis[Any], options: Options) -> bool:
    """Whether `analyze` would compute nothing."""
    return isinstance(_look(graph, copy, settings, analysis, options, force=False), Outcome)


def _look(
    graph: Graph, copy: Copy, settings: Settings, analysis: Analysis[Any], options: Options, *, force: bool
) -> Due | Outcome:
    """Its inputs, or why it does not run."""
    if absent := absent_inputs(graph, analysis, options):
        return Outcome("skipped", f"needs {', '.join(absent)}")
    if taken := graph.read(lambda transaction: names_taken(transaction, analysis.name)):
        named = " and ".join(f"{name} in {place}" for name, place in taken.items())
        return Outcome(
            "skipped", f"it would overwrite your own {named}. Rename that, and add a table again if it has it"
        )
    reads = analysis.reads(options)
    history, runs = read_facts(
        graph, lambda tx: (read_history(tx, reads, copy.read_table), catalog.runs(tx)), copy.malformed
    )
    inputs, last = describe_inputs(analysis, options, history, settings.seed), runs.get(analysis.name, {})
    has_model = settings.model_file(analysis.name).is_file() or not analysis.reuse
    whole = has_model and holds_result(settings.exports / analysis.name, inputs["id"])
    if last.get("id") == inputs["id"] and whole and not (force or last.get("incomplete")):
        return Outcome("unchanged", standing=last["summary"])
    return Due(history=history, inputs=inputs)


def _run_and_render(analysis: Analysis[Any], history: History, options: Options, seed: int) -> Rendered:
    result = analysis.run(history, options, seed)
    return Rendered(
        result=replace(result, figures={}),
        files=render(result.exports, result.figures) | dict(result.files),
        figures=descriptions(result.figures, analysis.captions),
    )


def _earlier_result(transaction: Transaction, analysis: Analysis[Any]) -> dict[str, pa.Table]:
    return {element.name: read_table(transaction, element, element.properties) for element in analysis.elements}


def absent_inputs(graph: Graph, analysis: Analysis[Any], options: Options) -> list[str]:
    """The sources that it needs and were never loaded, and the analyses that never ran."""
    reads = analysis.reads(options)
    results = [result for result in schema.STATE_YEAR.results if result.name in reads.columns]
    overwriting = graph.read(
        lambda tx: {result.owner for result in results if result.name in names_taken(tx, result.owner)}
    )
    needed = reads.owners - overwriting - set(analysis.dispensable)
    present = needed & graph.read(lambda transaction: {*catalog.sources(transaction), *catalog.runs(transaction)})
    enough = {family(name) for name in present}.intersection(analysis.optional)
    return sorted(name for name in needed - present if family(name) not in enough)


def describe_inputs(analysis: Analysis[Any], options: Options, history: History, seed: int) -> Row:
    """All that decides the result, and the `id` that is its hash."""
    inputs = {
        "version": analysis.version,
        "seed": seed,
        "parameters": options.model_dump(mode="json"),
        "input_hashes": history.hashes() | {"the sources' code": _code_of_variables(history)},
    }
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()
    return {"id": f"{analysis.name}-{digest[:12]}"} | inputs


def _code_of_variables(history: History) -> str:
    """A source computes its variables from the tables that were read, so its code is an input too."""
    read = {family(name) for name in history.coverage}
    sources = (source for source in plugins.declared(plugins.SOURCES) if family(source.name) in read)
    return source_code.hash_of(module for source in sources for module in source.modules_of_variables)[:16]


def describe_run(analysis: Analysis[Any], inputs: Row, result: Result, started: str) -> Row:
    return inputs | {
        "analysis": analysis.name,
        "descriptive": analysis.descriptive,
        "first_year": result.years and result.years.first,
        "last_year": result.years and result.years.last,
        "title": analysis.title or None,
        "question": analysis.question or None,
        "finding": result.finding or None,
        "verdict": result.verdict,
        "summary": result.summary,
        "metrics": dict(result.metrics),
        "started_at": started,
        "finished_at": now(),
    }
