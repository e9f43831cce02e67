"""The Python API. Every call sees what any client has just loaded or corrected."""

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
        """End the connection, as leaving a `with` block does."""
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
        """Run Cypher, and give its rows.

        Args:
            cypher: The statement, with `$name` for each parameter.
            parameters: Their values.
            write: Allow it to change the graph.
            **named: Further parameters.

        Example:
            graph.query("MATCH (s:StateYear {year: $year}) RETURN s.name, s.cinc", year=1913)
        """
        answer = run_query(self._graph, cypher, {**(parameters or {}), **named}, write=write)
        return pd.DataFrame(answer.rows, columns=answer.columns)

    def ccode(self, country: str | int, year: int, codes: str | None = None) -> int:
        """The COW code that a name or a code stands for in that year.

        Args:
            country: A name or a code.
            year: The year, since codes have dates.
            codes: How it is written, if that is in doubt: name, iso3, iso2, iso-numeric, cow or gw.

        Example:
            graph.ccode("DEU", 1980)
        """
        return identify_argument(self._recent.index(), str(country), Years(year, year), codes)[year]


def connect(home: str | os.PathLike[str] | None = None) -> Connection:
    """Open the graph that the command line uses, starting the local server if need be.

    Args:
        home: The folder of the database, as `--home` names it. By default that of the settings.

    Example:
        with westphalia.connect() as graph:
            dyads = graph.dyads("1946:2014", relevant=True)
    """
    return Connection(Graph(load_settings(home)))
