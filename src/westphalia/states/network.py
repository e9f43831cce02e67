"""The state system as a temporal network, with every variable that was read from the graph."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.network.catalogue import Catalogue
from westphalia.network.conversions import Tie
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.network.variable import Variable
from westphalia.schema.elements import Series
from westphalia.states.catalogue import ColumnCatalogue, built_in_ties
from westphalia.states.history import History
from westphalia.states.snapshot import StateSnapshot
from westphalia.states.variables import from_series, reads_of
from westphalia.states.years import Years, YearsLike, select_years

KEYS = Keys(unit="ccode", pair=("ccode1", "ccode2"), time="year", unit_noun="state", period_noun="year")


class StateNetwork(TemporalNetwork):
    """Undirected. Its pair variables are derived from spells for one year at a time, so no dyad-year is stored."""

    snapshot_type = StateSnapshot

    def __init__(
        self, history: History, attributes: Sequence[str] | None = None, more_ties: Sequence[Tie] = ()
    ) -> None:
        """`attributes` are a snapshot's node features; by default all the states' numbers that are no results."""
        self.history = history
        series = {name: stored for name, stored in history.added.items() if isinstance(stored, Series)}
        offered = ColumnCatalogue(history.state_properties, series)
        variables = Catalogue(filter(self._has_inputs, offered.variables.declared()), "state", "year")
        named = [variable.name for variable in offered.measurements] if attributes is None else attributes
        self._attributes = [variables.find(name, "unit") for name in named]
        ties = [tie for tie in built_in_ties() if all(map(self._has_inputs, tie.attributes))]
        ties += [Tie(name, (from_series(series[name], role="covariate"),), includes_zeros=True) for name in series]
        states = history.state_years
        rows = [np.flatnonzero(states["year"] == year) for year in history.years]
        super().__init__(
            keys=KEYS,
            timeline=pd.Index(list(history.years)),
            units=history.ccodes,
            members=[np.searchsorted(history.ccodes, states["ccode"][of_year]) for of_year in rows],
            names=[states["name"][of_year] for of_year in rows],
            variables=variables,
            ties=[*ties, *more_ties],
        )

    @property
    def attributes(self) -> list[Variable]:
        return self._attributes

    @property
    def years(self) -> Years:
        """The chosen ones."""
        return Years(self.label(self.positions[0]), self.label(self.positions[-1]))

    def select(self, wanted: YearsLike) -> range:
        years, first = select_years(wanted, self.years), self.history.years.first
        return range(years.first - first, years.last - first + 1)

    def label(self, position: int) -> int:
        return self.history.years.first + position

    def snapshot(self, position: int) -> StateSnapshot:
        return cast(StateSnapshot, super().snapshot(position))

    def at(self, period: Any) -> StateSnapshot:
        return cast(StateSnapshot, super().at(period))

    def _has_inputs(self, variable: Variable) -> bool:
        reads, tables = reads_of([variable]), self.history.tables
        of_years = tables[schema.YEAR.name].column_names if schema.YEAR.name in tables else []
        return (
            set(reads.columns) <= set(tables[schema.STATE_YEAR.name].column_names)
            and set(reads.years) <= set(of_years)
            and {*reads.relationships, *reads.nodes} <= set(tables)
            and set(reads.series) <= set(self.history.added)
            and set(reads.monthly) <= set(self.history.monthly)
        )
