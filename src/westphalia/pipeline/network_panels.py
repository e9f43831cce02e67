"""A user's stored network as a panel, with the same codebook and manifest as the states' panels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import pandas as pd
import pyarrow as pa

from westphalia.graphdb.graph import Graph
from westphalia.network.panel import panel_variables
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Level, Variable
from westphalia.pipeline.networks import OpenedNetwork, open_network
from westphalia.provenance import manifest
from westphalia.schema.elements import Property, Row
from westphalia.schema.network_tables import as_arrow, stored_period
from westphalia.schema.table import ARROW_TYPES
from westphalia.states.panel import Described, Panel
from westphalia.words import count, some

EVERYTHING = {"all", "default"}


@dataclass(frozen=True)
class NetworkPanelOptions:
    """All that a user chooses of such a panel."""

    on: str
    unit: Literal["pairs", "units"]
    periods: Any = None
    columns: Sequence[str] | None = None
    lag: bool = False
    directed: bool = False


def read_network_panel(graph: Graph, options: NetworkPanelOptions) -> tuple[Panel, Row]:
    """The panel, and its manifest without the `output`. A result of an analysis enters only by name."""
    opened = open_network(graph, options.on)
    level: Level = "pair" if options.unit == "pairs" else "unit"
    notes: list[str] = []
    network = opened.with_results(options.columns or (), warn=notes.append)
    network = network.between(tuple(options.periods) if isinstance(options.periods, list) else options.periods)
    network = network.as_directed() if options.directed else network
    chosen: list[str | Variable] = []
    for name in options.columns or ["all"]:
        is_group = name in EVERYTHING and name not in network.variables
        chosen += panel_variables(opened.network, None, level) if is_group else [name]
    variables = list({variable.name: variable for variable in panel_variables(network, chosen, level)}.values())
    frame = network.panel(variables, level=level, lag=options.lag)
    periods, are_days = frame[network.keys.time], getattr(network.timeline, "is_normalized", False)
    frame[network.keys.time] = periods.dt.date if are_days else stored_period(network, periods)
    table, source = as_arrow(frame), f"network:{opened.name}"
    described = [Described(key, [source]) for key in _keys(network, table, without=variables)]
    described += [Described(_property(variable, lag=options.lag), [source]) for variable in variables]
    table = table.select([column.about.name for column in described])
    table = table.cast(pa.schema({column.about.name: ARROW_TYPES[column.about.kind] for column in described}))
    files = opened.stored.declaration.files.values()
    about = {"title": f"Your network {opened.name}", "version": ", ".join(file.name for file in files)}
    edited = _edited(opened, variables)
    notes += [*network.notes, *_lag_notes(variables if options.lag else ())]
    if edited:
        edits = count(len(opened.provenance.edits), "row")
        notes.insert(0, f"Your edits to {edits} of the network bear on {some(edited, 6)}. The manifest lists them.")
    panel = Panel(
        parts=lambda: iter([table]),
        rows=len(table),
        columns=described,
        notes=notes,
        used=[source],
        sources={source: about},
        edited=edited,
    )
    # Spelled out, they mean the same in a network that has since grown.
    ends = stored_period(network, pd.Series(network.timeline[[network.positions[0], network.positions[-1]]]))
    settled = replace(options, on=opened.name, periods=ends.tolist(), columns=[variable.name for variable in variables])
    return panel, manifest.describe("panel", asdict(settled), opened.provenance)


def _keys(network: TemporalNetwork, table: pa.Table, without: Sequence[Variable]) -> list[Property]:
    keys, names = network.keys, {variable.name for variable in without}
    meanings = {"name": "The unit's name", "name1": "The name of unit 1", "name2": "The name of unit 2"}
    meanings |= {keys.unit: "The unit", keys.pair[0]: "Unit 1", keys.pair[1]: "Unit 2", keys.time: "The period"}
    kinds: dict[pa.DataType, Any] = {pa.string(): "text", pa.float64(): "float", pa.date32(): "date"}
    return [
        Property(field.name, kinds.get(field.type, "integer"), meanings[field.name])
        for field in table.schema
        if field.name not in names
    ]


def _property(variable: Variable, *, lag: bool) -> Property:
    meaning = variable.meaning + (", in the period before" if lag and variable.role == "covariate" else "")
    return Property(variable.name, "text" if variable.kind == "category" else variable.kind, meaning, variable.unit)


def _edited(opened: OpenedNetwork, variables: Sequence[Variable]) -> list[str]:
    """The columns that are made from an edited value. A row that was added or deleted bears on them all."""
    edits = opened.provenance.edits
    if any(edit.change != "changed" for edit in edits):
        return [variable.name for variable in variables]
    names = {column.stored_as: column.name for column in opened.stored.declaration.columns}
    changed = {names.get(name, name) for edit in edits for name in edit.values}
    return [variable.name for variable in variables if changed & {part.name for part in variable.ingredients}]


def _lag_notes(variables: Sequence[Variable]) -> list[str]:
    if not variables:
        return []
    if unlagged := [variable.name for variable in variables if variable.role != "covariate"]:
        return [f"All columns are of the period before, but for {some(unlagged)}."]
    return ["All columns are of the period before. One that the network was given as its --outcome would not be."]
