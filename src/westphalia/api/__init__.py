"""The Python API. It reads the graph anew at every call, so it sees what was just loaded or corrected."""

import os
from collections.abc import Mapping
from typing import Any, Self

import pandas as pd

from westphalia.api.fits import FitCalls
from westphalia.api.forecasts import ForecastCalls
from westphalia.api.monitoring import MonitoringCalls
from westphalia.api.networks import NetworkCalls
from westphalia.api.panels import PanelCalls
from westphalia.api.results import ResultCalls
from westphalia.api.sar import SarCalls
from westphalia.api.tables import TableCalls
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.query import run_query
from westphalia.graphdb.reads import read_index
from westphalia.settings import load_settings
from westphalia.states.identify import identify_argument
from westphalia.states.years import Years

__all__ = ["Connection", "connect"]


class Connection(PanelCalls, TableCalls, NetworkCalls, FitCalls, ForecastCalls, SarCalls, ResultCalls, MonitoringCalls):
    """An open graph. Closing it leaves the server running."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._graph.close()

    def query(
        self,
        cypher: str,
        parameters: Mapping[str, Any] | None = None,
        /,
        *,
        write: bool = False,
        **named: Any,
    ) -> pd.DataFrame:
        """Run Cypher, with parameters as a mapping or by name. It may change the graph only with `write=True`."""
        answer = run_query(self._graph, cypher, {**(parameters or {}), **named}, write=write)
        return pd.DataFrame(answer.rows, columns=answer.columns)

    def ccode(self, country: str | int, year: int, codes: str | None = None) -> int:
        """The COW code that a name or a code stands for in that year."""
        return identify_argument(self._graph.read(read_index), str(country), Years(year, year), codes)[year]


def connect(home: str | os.PathLike[str] | None = None) -> Connection:
    """Open the graph that the command line uses, starting the local server if need be."""
    return Connection(Graph(load_settings(home)))
