"""Opening a user's stored network for a method, and saving what the method makes of it."""

import copy
import hashlib
import json
import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from westphalia.edits.networks import TableEdits, describe, find_edits
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.network_reads import StoredNetwork, read_stored
from westphalia.methods.result import MethodResult
from westphalia.network.catalogue import Catalogue, possible_stems
from westphalia.network.temporal import TemporalNetwork
from westphalia.output.rendering import render
from westphalia.output.result_folders import write_to_users_folder
from westphalia.pipeline.out_folders import check_not_reserved
from westphalia.pipeline.steps import now
from westphalia.provenance import Provenance, UserEdit
from westphalia.provenance.checksums import ColumnChecksums
from westphalia.provenance.manifest import with_manifest
from westphalia.schema.elements import Row
from westphalia.schema.network_tables import Tables, as_arrow
from westphalia.schema.networks import NetworkChoices
from westphalia.schema.stored_network import network_of, variables_on_nodes
from westphalia.words import some

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpenedNetwork:
    """From one consistent read of the graph."""

    stored: StoredNetwork
    used_runs: dict[str, Row] = field(default_factory=dict)
    """By analysis, those whose results `with_results` has given out."""

    @property
    def name(self) -> str:
        return self.stored.declaration.name

    @property
    def choices(self) -> NetworkChoices:
        """Its `tie`, `outcome` and `label` are the variables that the user named for these, or None."""
        return self.stored.declaration.choices

    @cached_property
    def network(self) -> TemporalNetwork:
        """With the user's corrections and annotations, and without the results of analyses."""
        return network_of(self.stored.declaration, self.stored.tables, self.stored.loaded)

    def with_results(self, names: Collection[str], warn: Callable[[str], None] = log.warning) -> TemporalNetwork:
        """The network, with those results as variables that these names ask for. It warns of any that are stale."""
        stems = set().union(*map(possible_stems, names))
        results = []
        for variable in variables_on_nodes(self.network, self.stored.results, descriptive=True):
            if variable.name in stems and (analysis := self.stored.analysis_behind(variable.name)):
                meaning = f"{variable.name.removeprefix(f'{analysis}_')}, by the analysis {analysis}"
                results.append(replace(variable, meaning=meaning, source=analysis))
        runs = {variable.source: self.stored.runs[variable.source] for variable in results}
        if stale := [name for name, run in runs.items() if json.loads(run["input_hashes"]) != self.input_hashes]:
            warn(f"The network has changed since {some(stale)} ran. Run `analyze --on {self.name}` again.")
        self.used_runs.update(runs)
        return self.network.with_variables(*results)

    def with_only(self, names: Collection[str]) -> TemporalNetwork:
        """The network with just the variables, results too, that these names are made from."""
        network = copy.copy(self.with_results(names))
        needed = {part.name for name in names for part in network.variables[name].ingredients}
        network.variables = Catalogue(variable for variable in network.variables.declared() if variable.name in needed)
        network.ties = tuple(tie for tie in network.ties if tie.name in needed)
        return network

    @cached_property
    def edits(self) -> dict[str, TableEdits]:
        return find_edits(self.stored.loaded, self.stored.tables)

    @cached_property
    def input_hashes(self) -> dict[str, str]:
        """Of each table as it is now, and of the choices that make a network of them."""
        hashes = {name: ColumnChecksums().update(table).whole() for name, table in _arrow(self.stored.tables).items()}
        declared = self.stored.declaration.model_dump_json(exclude={"files"})
        return hashes | {"choices": hashlib.sha256(declared.encode()).hexdigest()[:16]}

    @cached_property
    def provenance(self) -> Provenance:
        declaration = self.stored.declaration
        options = declaration.choices.model_dump(mode="json", exclude_defaults=True)
        tables = {
            role: file.model_dump(exclude={"path"}) | {"options": options} for role, file in declaration.files.items()
        }
        return Provenance(
            sources={f"user:{self.name}/{role}": {"files": json.dumps({"table": tables[role]})} for role in tables},
            runs=self.used_runs,
            inputs=_arrow(self.stored.tables),
            unedited=_arrow(self.stored.loaded),
            edits=[edit for element, edits in self.edits.items() for edit in _listed(element, edits)],
        )


def open_network(graph: Graph, name: str) -> OpenedNetwork:
    return OpenedNetwork(graph.read(partial(read_stored, name=name)))


def save_result(
    graph: Graph, opened: OpenedNetwork, result: MethodResult, out: Path, command: str, options: Mapping[str, Any]
) -> None:
    """Write the result's tables, figures, `run.json` and manifest to a user's folder. `options` may have the `seed`."""
    check_not_reserved(graph.settings, out)
    results = {analysis: run["id"] for analysis, run in opened.used_runs.items()}
    run = describe_inputs(opened, command, {"seed": graph.settings.seed, **options}, results=results)
    run |= {"summary": result.summary, "metrics": dict(result.metrics), "finished_at": now()}
    write_to_users_folder(out, command, run, result_files(opened, result, command, run))


def describe_inputs(opened: OpenedNetwork, analysis: str, options: Mapping[str, Any], **more: Any) -> Row:
    """All that decides a result, and the `id` that is its hash. `options` has the `seed`."""
    parameters = json.loads(json.dumps(dict(options), default=str))
    inputs = {"seed": parameters.pop("seed"), "parameters": parameters, "input_hashes": opened.input_hashes, **more}
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()
    return {"id": f"{analysis}-{digest[:12]}", "network": opened.name, "analysis": analysis} | inputs


def result_files(opened: OpenedNetwork, result: MethodResult, command: str, run: Row) -> dict[str, bytes]:
    files = render(result.tables, result.figures, pdf=result.with_pdf) | dict(result.files)
    on_network = run | {"parameters": {"on": opened.name} | run["parameters"]}
    return with_manifest(files, command, on_network, opened.provenance)


def _arrow(tables: Tables) -> dict[str, pa.Table]:
    return {name: as_arrow(table) for name, table in tables.items()}


def _listed(element: str, edits: TableEdits) -> Iterator[UserEdit]:
    edit = partial(UserEdit, element, follows=False, years=None)
    for key in edits.deleted:
        yield edit(describe(element, key), "deleted", {})
    rows = edits.now.loc[edits.changed.index].astype(object)
    values = rows.where(rows.notna(), None).to_numpy().tolist()
    is_new = ~rows.index.isin(edits.before.index)
    for key, row, is_users, added in zip(rows.index, values, edits.changed.to_numpy(), is_new, strict=True):
        users = {name: value for name, value, changed in zip(rows.columns, row, is_users, strict=True) if changed}
        yield edit(describe(element, key), "added" if added else "changed", users)
