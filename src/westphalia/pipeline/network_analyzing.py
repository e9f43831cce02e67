"""The steps that run the analyses on a user's network, if what they read has changed.

Nothing here touches the states' results: a network has its own runs, its own properties and its own folder of exports.
"""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from westphalia import methods
from westphalia.errors import WestphaliaError
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.network_writes import create_constraints, replace_result
from westphalia.ingest.spelling import slug
from westphalia.network.temporal import TemporalNetwork
from westphalia.output.findings import Answer
from westphalia.output.rendering import descriptions
from westphalia.output.result_folders import holds_result, write_result
from westphalia.pipeline.network_methods import (
    ANALYSES,
    STORED_PREDICTIONS,
    NetworkAnalysis,
    Options,
    checked_options,
)
from westphalia.pipeline.networks import OpenedNetwork, describe_inputs, open_network, result_files
from westphalia.pipeline.staleness import changes_beside_the_data
from westphalia.pipeline.steps import Outcome, State, now
from westphalia.schema.elements import Row
from westphalia.schema.network_tables import stored_period
from westphalia.schema.networks import ENDS, KEYS, PERIOD, PREDICTED_TIE, PREDICTION
from westphalia.schema.stored_network import variables_on_nodes
from westphalia.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Prepared:
    """An analysis as it would run now."""

    options: Options
    inputs: Row
    """All that decides its result, and the `id` that is the hash of that."""
    skipped: str | None


class NetworkAnalyzer:
    """For one network. It is read again only after something was committed."""

    def __init__(self, graph: Graph, settings: Settings, name: str) -> None:
        self._graph, self._settings, self._name = graph, settings, name
        self._given = next((given for table, given in settings.networks.items() if slug(table) == name), {})
        self._opened: dict[str, OpenedNetwork] = {}

    @property
    def opened(self) -> OpenedNetwork:
        if (commit := self._graph.last_commit()) not in self._opened:
            self._opened = {commit: open_network(self._graph, self._name)}
        return self._opened[commit]

    def analyze(self, name: str, *, force: bool = False) -> Outcome:
        analysis, opened, started = ANALYSES[name], self.opened, now()
        prepared, last = self._prepare(analysis, opened), opened.stored.runs.get(name, {})
        if prepared.skipped:
            return Outcome("skipped", prepared.skipped)
        folder, run_id = self._settings.network_exports(self._name) / name, prepared.inputs["id"]
        if last.get("id") == run_id and holds_result(folder, run_id) and not force:
            return Outcome("unchanged", standing=last["summary"])
        log.info("Running %s on %s.", name, self._name)
        network = _with_topology(opened) if prepared.inputs["topology"] else opened.network
        result = getattr(methods, name)(network, **checked_options(self._name, name, prepared.options))
        tables = {element: _stored(name, element, table, network) for element, table in analysis.stored(result).items()}
        predicted = tables.pop(PREDICTED_TIE, None)
        _refuse_to_overwrite(opened, tables)
        run = prepared.inputs | {
            "title": analysis.title,
            "question": analysis.question,
            "finding": result.finding or None,
            "verdict": result.verdict,
            "summary": result.summary,
            "metrics": dict(result.metrics),
            "started_at": started,
            "finished_at": now(),
        }
        files = result_files(opened, result, name, run)
        create_constraints(self._graph)
        with self._graph.journal() as journal:
            # Neo4j has no nested properties.
            flat = {key: json.dumps(value) if isinstance(value, dict) else value for key, value in run.items()}
            replace_result(journal, flat, tables, predicted)
        write_result(folder, run | {"figures": descriptions(result.figures, {})}, files)
        return Outcome("done", result.summary, shown=result.shown, answer=Answer.of(run))

    def is_current(self, name: str, state: State) -> bool:
        """Whether `analyze`, which ended in `state`, would now compute nothing."""
        prepared = self._prepare(ANALYSES[name], self.opened)
        if prepared.skipped:
            return state == "skipped"
        folder, run_id = self._settings.network_exports(self._name) / name, prepared.inputs["id"]
        return self.opened.stored.runs.get(name, {}).get("id") == run_id and holds_result(folder, run_id)

    def stale(self) -> dict[str, str]:
        """By analysis, what has changed since its result was computed."""
        opened = self.opened
        runs = {name: run for name, run in opened.stored.runs.items() if name in ANALYSES}
        now_decided_by = {name: self._prepare(ANALYSES[name], opened).inputs for name in runs}
        changes = {name: "; ".join(_changes(run, now_decided_by[name])) for name, run in runs.items()}
        return {name: changed for name, changed in changes.items() if changed}

    def _prepare(self, analysis: NetworkAnalysis, opened: OpenedNetwork) -> Prepared:
        """The stored topology is handed on only while it is current. Without it, a method makes its own."""
        options = analysis.options(opened.network, opened.choices, self._given.get(analysis.name, {}))
        options = {"seed": self._settings.seed} | options
        topology = opened.stored.runs.get("topology", {}).get("id") if analysis.uses_topology else None
        if topology and topology != self._prepare(ANALYSES["topology"], opened).inputs["id"]:
            topology = None
        return Prepared(
            options=options,
            inputs=describe_inputs(opened, analysis.name, options, version=_code_version(), topology=topology),
            skipped=analysis.why_skipped(self._name, opened.network, options),
        )


def _with_topology(opened: OpenedNetwork) -> TemporalNetwork:
    """With its stored results, under the names that the other methods look for."""
    results = variables_on_nodes(opened.network, {PERIOD: opened.stored.results[PERIOD]}, descriptive=True)
    return opened.network.with_variables(
        *(
            variable if variable.name == "topology_class" else replace(variable, name=variable.name.partition("_")[2])
            for variable in results
            if opened.stored.result_names.get(variable.name) == "topology"
        )
    )


def _stored(analysis: str, element: str, table: pd.DataFrame, network: TemporalNetwork) -> pd.DataFrame:
    """With the graph's keys. On a node, a result's name starts with that of its analysis."""
    keys = network.keys
    if element == PREDICTED_TIE:
        if network.directed and ANALYSES[analysis].ignores_direction:
            table = table.reset_index(drop=True)
            mirrored = table.rename(columns=dict(zip(keys.pair, reversed(keys.pair), strict=True)))
            table = pd.concat([table, mirrored]).sort_index(kind="stable", ignore_index=True)
        table = table.head(STORED_PREDICTIONS)
        users_keys = dict(zip(ENDS, keys.pair, strict=True))
        values = table[[name for name in table if name in PREDICTION and name not in {keys.time, *keys.pair}]]
    else:
        users_keys = {"id": keys.unit} if "id" in KEYS[element] else {}
        values = table.drop(columns=[keys.unit, keys.time, "name"], errors="ignore")
        values = values.rename(columns=lambda name: f"{analysis}_{name.removeprefix(f'{analysis}_')}")
    stored_keys: dict[str, Any] = {key: table[header] for key, header in users_keys.items()}
    return values.assign(**stored_keys, period=stored_period(network, table[keys.time]))


def _refuse_to_overwrite(opened: OpenedNetwork, results: Mapping[str, pd.DataFrame]) -> None:
    names = {name for element, table in results.items() for name in table.columns.drop(KEYS[element])}
    held = {name for rows in opened.stored.held.values() for row in rows for name in row.properties}
    if taken := sorted(names & held - opened.stored.result_names.keys()):
        raise WestphaliaError(f"Its result would overwrite your own {taken[0]} in {opened.name}. Rename that.")


def _changes(run: Row, inputs: Row) -> Iterator[str]:
    if json.loads(run["input_hashes"]) != inputs["input_hashes"]:
        yield "the network changed"
    elif run.get("topology") != inputs["topology"]:
        yield "topology changed"
    yield from changes_beside_the_data(run, inputs)


@cache
def _code_version() -> str:
    """A hash of the methods, the network and these steps, so that a release which mends one computes it again."""
    root = Path(methods.__path__[0]).parent
    files = sorted(
        path for pattern in ("methods/**/*.py", "network/*.py", "*/network_*.py") for path in root.glob(pattern)
    )
    return hashlib.sha256("".join(path.read_text(encoding="utf-8") for path in files).encode()).hexdigest()[:12]
