"""Storing each state's effects and latent position from `ame` in the graph, as a table of the user's."""

import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph
from westphalia.ingest.user_tables.choices import Choices
from westphalia.network.temporal import TemporalNetwork
from westphalia.pipeline.adding import Added, add_frame
from westphalia.pipeline.job import exclusively
from westphalia.words import some


def check_name(graph: Graph, name: str, network: TemporalNetwork) -> None:
    """Before the fit, which is long. Only an earlier fit's table is replaced."""
    trial = _add(graph, name, _state_years(network).assign(effect=0.5), dry_run=True)
    columns = catalog.added_columns(graph.read(catalog.sources)).values()
    if others := [column.name for column in columns if column.owner == trial.source and not column.descriptive]:
        raise WestphaliaError(f"You have a table called {name}, with {some(others, 3)}. Give --write another name.")


def write_units(graph: Graph, name: str, network: TemporalNetwork, units: pd.DataFrame) -> list[str]:
    """A state has the same values in each chosen year. The columns' names, which come back, start with the table's."""
    with exclusively(graph.settings):
        added = _add(graph, name, _state_years(network).merge(units.drop(columns="name")), dry_run=False)
    return [column.name for table in added.read.dataset.tables for column in table.added]


def _state_years(network: TemporalNetwork) -> pd.DataFrame:
    return network.panel([], level="unit")[["ccode", "year"]]


def _add(graph: Graph, name: str, frame: pd.DataFrame, *, dry_run: bool) -> Added:
    choices = Choices(name, codes="cow", country=["ccode"], year="year", prefix=name)
    return add_frame(graph, frame, choices, dry_run=dry_run, fitted=True)
