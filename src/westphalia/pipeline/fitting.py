"""Running an analysis with options of the caller's own, and leaving the graph as it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from westphalia.analytics.analysis import Analysis, OptionsT, Result
from westphalia.errors import WestphaliaError
from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.published import trace
from westphalia.graphdb.reads import read_history
from westphalia.output.rendering import render
from westphalia.output.result_folders import write_to_users_folder
from westphalia.pipeline import registry
from westphalia.pipeline.analyzing import absent_inputs, describe_inputs, describe_run
from westphalia.pipeline.out_folders import check_out
from westphalia.pipeline.steps import now
from westphalia.provenance import Provenance
from westphalia.provenance.manifest import with_manifest
from westphalia.schema.elements import Row
from westphalia.states.history import History


@dataclass(frozen=True)
class Inputs(Generic[OptionsT]):
    history: History
    options: OptionsT
    provenance: Provenance


def fit_aside(graph: Graph, analysis: Analysis[Any], changed: Mapping[str, Any], out: Path | None) -> Result:
    started = now()
    if out:
        check_out(graph.settings, out, analysis.name)
    inputs = inputs_aside(graph, analysis, changed)
    result = analysis.run(inputs.history, inputs.options, graph.settings.seed)
    if out:
        write_aside(graph, analysis, inputs, result, started, out, command=analysis.name)
    return result


def inputs_aside(graph: Graph, analysis: Analysis[OptionsT], changed: Mapping[str, Any]) -> Inputs[OptionsT]:
    """What `changed` leaves out comes from the settings."""
    options = registry.options_of(analysis, graph.settings, changed)
    if absent := absent_inputs(graph, analysis, options):
        raise WestphaliaError(f"These choices need {', '.join(absent)}. Run `westphalia refresh` first.")

    def read(transaction: Transaction) -> Inputs[OptionsT]:
        history = read_history(transaction, reads := analysis.reads(options))
        return Inputs(history, options, trace(transaction, history, reads))

    return read_facts(graph, read)


def write_aside(
    graph: Graph,
    analysis: Analysis[Any],
    inputs: Inputs[Any],
    result: Result,
    started: str,
    out: Path,
    *,
    command: str,
    choices: Row | None = None,
) -> None:
    """`choices` are the command's own options, beside the analysis's."""
    described = describe_inputs(analysis, inputs.options, inputs.history, graph.settings.seed)
    run = describe_run(analysis, described, result, started)
    files = render(result.exports, result.figures) | dict(result.files)
    chosen = run | {"parameters": run["parameters"] | (choices or {})}
    write_to_users_folder(out, command, run, with_manifest(files, command, chosen, inputs.provenance))
