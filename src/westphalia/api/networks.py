"""Temporal networks from the graph: that of the states, and a user's own."""

import logging
import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from westphalia.api.calls import Calls, Names, as_names
from westphalia.errors import WestphaliaError
from westphalia.graphdb.panels import read_monthly_network, read_network
from westphalia.network.periods import PeriodsLike
from westphalia.network.temporal import TemporalNetwork
from westphalia.schema.networks import NetworkChoices

log = logging.getLogger(__name__)
Table: TypeAlias = pd.DataFrame | str | os.PathLike[str]


class NetworkCalls(Calls):
    def network(
        self,
        periods: PeriodsLike = None,
        *,
        name: str | None = None,
        columns: Names | None = None,
        monthly: bool = False,
    ) -> TemporalNetwork:
        """The states or a network of yours, for `westphalia.methods`. It is read once, and needs the graph no more.

        Args:
            periods: The years or periods, as in "1946:2014". Lags and histories still reach the earlier ones.
            name: That of a network which you added, in place of the states.
            columns: Only these variables. By default all are there, but for the results of your network's analyses.
            monthly: The states month by month, with the monthly series. `columns` may also name yearly variables.

        Example:
            methods.topology(graph.network("1946:2014"), distance="igo_distance")
        """
        if name is None:
            return (read_monthly_network if monthly else read_network)(self._graph, periods, as_names(columns))
        if monthly:
            raise WestphaliaError("`monthly` is for the states. A network of yours has the periods that you gave it.")
        from westphalia.pipeline.networks import open_network

        opened, names = open_network(self._graph, name), as_names(columns)
        return (opened.network if names is None else opened.with_only(names)).between(periods)

    def add_network(
        self,
        name: str,
        pairs: Table,
        units: Table | None = None,
        *,
        pair: Sequence[str] = (),
        unit: str | None = None,
        time: str | None = None,
        directed: bool | None = None,
        fill: float | None = None,
        tie: str | None = None,
        outcome: str | None = None,
        label: str | None = None,
        distances: Names = (),
        known: Names = (),
        hindsight: Names = (),
        columns: Names = (),
        missing: Names = (),
        text: Names = (),
        sheets: Names = (),
        encoding: str | None = None,
        decimal: str | None = None,
        dry_run: bool = False,
    ) -> list[str]:
        """Store a network beside the states, as `westphalia network add` does. Headers are put in lower case.

        Args:
            name: What to call it. A network of the same name is replaced, and your edits to it are kept.
            pairs: A row per pair and period, as a DataFrame or the path of a file.
            units: A row per unit and period, or per unit. Its column `name` has the units' names.
            pair: The two columns of ids in `pairs`. By default those whose headers say so, as `id1` and `id2` do.
            unit: The column of ids in `units`.
            time: The column of periods, or "" for one period. By default the one with a usual header, such as `year`.
            directed: Whether a row speaks only of the direction from its first unit to its second.
            fill: The value of a pair that has no row, as 0 in a list of ties. By default it is missing.
            tie: The variable of pairs that the analyses take as the network.
            outcome: The variable of pairs to explain and to forecast.
            label: The variable of units that the graph networks predict.
            distances: The columns of `pairs` in which small values are close ties.
            known: The columns that are settled when their period starts.
            hindsight: The columns that were coded with knowledge of later periods.
            columns: Only these variables.
            missing: A file's further marks or codes for no value, such as -99.
            text: A file's columns to keep as they are written.
            sheets: The only sheets of a workbook on which to look for the tables.
            encoding: That of a text file, such as "cp1250".
            decimal: The decimal mark of numbers that are written as text.
            dry_run: Write nothing, and put how the tables were read before the remarks.

        Returns:
            The remarks: what was left out, and what a rule decided.

        Example:
            graph.add_network("senate", pairs, members, tie="share_agreed", label="party")
        """
        from westphalia.pipeline.job import exclusively
        from westphalia.pipeline.network_storing import add_network

        lists = {"pair": pair, "distances": distances, "known": known, "hindsight": hindsight, "columns": columns}
        lists |= {"missing": missing, "text": text, "sheets": sheets}
        choices = NetworkChoices(
            unit=unit,
            time=time,
            directed=directed,
            fill=fill,
            tie=tie,
            outcome=outcome,
            label=label,
            encoding=encoding,
            decimal=decimal,
            **{option: as_names(names) or () for option, names in lists.items()},
        )
        of_units = None if units is None else _given(units)
        with nullcontext() if dry_run else exclusively(self._graph.settings):
            added = add_network(self._graph, name, _given(pairs), of_units, choices, dry_run=dry_run)
        for line in added.reading:
            log.info("%s", line)
        for note in added.notes:
            log.warning("%s", note)
        return [*added.reading, *added.notes] if dry_run else list(added.notes)

    def remove_network(self, name: str) -> None:
        """Take a network and its results out of the graph, as `westphalia network remove` does.

        Args:
            name: The network's name, in any letter case.

        Example:
            graph.remove_network("senate")
        """
        from westphalia.pipeline.job import exclusively
        from westphalia.pipeline.network_storing import remove_network

        with exclusively(self._graph.settings):
            remove_network(self._graph, name)


def _given(table: Table) -> pd.DataFrame | Path:
    if not isinstance(table, pd.DataFrame | str | os.PathLike):
        raise WestphaliaError(f"A table has to be a pandas DataFrame or a path, not a {type(table).__name__}.")
    return table if isinstance(table, pd.DataFrame) else Path(table)
