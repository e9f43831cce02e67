"""Running an analysis with options of the caller's own, and leaving the graph as it is."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from westphalia.analytics.analysis import Analysis, Options, OptionsT, Result
from westphalia.core.errors import WestphaliaError
from westphalia.core.history import History
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.reads import read_history
from westphalia.pipeline import registry
from westphalia.pipeline.analyzing import absent_inputs, describe_inputs, describe_run
from westphalia.pipeline.out_folders import check_out
from westphalia.pipeline.steps import now
from westphalia.publish.rendering import render
from westphalia.publish.results import write_to_users_folder


def fit_aside(graph: Graph, analysis: Analysis[Any], changed: Mapping[str, Any], out: Path | None) -> Result:
    started = now()
    if out:
        check_out(graph.settings, out, analysis.name)
    history, options = inputs_aside(graph, analysis, changed)
    result = analysis.run(history, options, graph.settings.seed)
    if out:
        write_aside(graph, analysis, options, history, result, started, out, command=analysis.name)
    return result


def inputs_aside(graph: Graph, analysis: Analysis[OptionsT], changed: Mapping[str, Any]) -> tuple[History, OptionsT]:
    """What `changed` leaves out comes from the settings."""
    options = registry.options_of(analysis, graph.settings, changed)
    if absent := absent_inputs(graph, analysis, options):
        raise WestphaliaError(f"These choices need {', '.join(absent)}. Run `westphalia refresh` first.")
    return graph.read(lambda transaction: read_history(transaction, analysis.reads(options))), options


def write_aside(
    graph: Graph,
    analysis: Analysis[Any],
    options: Options,
    history: History,
    result: Result,
    started: str,
    out: Path,
    *,
    command: str,
) -> None:
    run = describe_run(analysis, describe_inputs(analysis, options, history, graph.settings.seed), result, started)
    write_to_users_folder(out, command, run, render(result.exports, result.figures) | dict(result.files))
