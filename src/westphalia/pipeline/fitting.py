"""Running an analysis with options of the caller's own, and leaving the graph as it is."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from westphalia.analytics.analysis import Analysis, Result
from westphalia.core.errors import WestphaliaError
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.reads import read_history
from westphalia.pipeline import registry
from westphalia.pipeline.analyzing import absent_inputs, describe_inputs, describe_run
from westphalia.pipeline.steps import now
from westphalia.publish.results import check_folder, render, write_result


def fit_aside(graph: Graph, analysis: Analysis[Any], changed: Mapping[str, Any], out: Path | None) -> Result:
    """What `changed` leaves out comes from the settings."""
    settings, started = graph.settings, now()
    options = registry.options_of(analysis, settings, changed)
    if out:
        check_folder(out)
    if absent := absent_inputs(graph, analysis, options):
        raise WestphaliaError(f"These choices need {', '.join(absent)}. Run `westphalia refresh` first.")
    history = graph.read(lambda transaction: read_history(transaction, analysis.reads(options)))
    result = analysis.run(history, options, settings.seed)
    if out:
        run = describe_run(analysis, describe_inputs(analysis, options, history, settings.seed), result, started)
        write_result(out, run, render(result.exports, result.figures) | dict(result.files))
    return result
