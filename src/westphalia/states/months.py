"""The monthly series that were read from the graph, as matrices of one month or of one year."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from westphalia import schema
from westphalia.network.variable import Values
from westphalia.schema.months import MonthCoverage, MonthlySeries, month_number
from westphalia.states.history import History
from westphalia.states.snapshot import StateSnapshot


@dataclass(frozen=True)
class MonthlyValues:
    """One series, with a row for each stored value. Rows are in the order of their months."""

    series: MonthlySeries
    months: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    values: NDArray[np.float64]
    coverage: MonthCoverage
    """Its source's. A series that was made by hand covers the months in which it has a value."""

    def matrix(self, month: int, ccodes: NDArray[np.int64]) -> Values:
        """(states, states), from the row's state to the column's. A series of single states is on the diagonal."""
        is_filled = self.series.fill is not None and month in self.coverage.observed
        # The extra row and column take the states that are not among `ccodes`.
        matrix = np.full((len(ccodes) + 1,) * 2, self.series.fill if is_filled else np.nan, dtype=np.float64)
        rows, places = slice(*np.searchsorted(self.months, [month, month + 1])), pd.Index(ccodes)
        matrix[places.get_indexer(self.starts[rows]), places.get_indexer(self.ends[rows])] = self.values[rows]
        return matrix[:-1, :-1]


def monthly_values(history: History) -> dict[str, MonthlyValues]:
    """By name. Call it through `history.derive`, which computes it once."""
    by_name = {}
    for name, series in history.monthly.items():
        rows = history.tables[schema.MONTHLY_SERIES.name].filter(pc.field("name") == name)
        months = pc.list_flatten(rows["months"]).to_numpy()
        order = np.argsort(months, kind="stable")
        pairs = pc.list_parent_indices(rows["months"]).to_numpy()[order]
        by_hand = MonthCoverage({} if series.owner else dict.fromkeys(np.unique(months).tolist(), 1.0))
        by_name[name] = MonthlyValues(
            series=series,
            months=months[order],
            starts=rows["start_ccode"].to_numpy()[pairs],
            ends=rows["end_ccode"].to_numpy()[pairs],
            values=pc.list_flatten(rows["values"]).to_numpy()[order],
            coverage=series.coverage if series.owner else by_hand,
        )
    return by_name


def yearly_sum(snapshot: StateSnapshot, name: str) -> Values:
    """(states, states): a monthly series over the snapshot's year. It is missing unless every day was observed."""
    stored = snapshot.history.derive(monthly_values)[name]
    months = [month_number(snapshot.year, month) for month in range(1, 13)]
    if any(stored.coverage.observed.get(month, 0) < 1 for month in months):
        return np.full((len(snapshot),) * 2, np.nan)
    return np.sum([stored.matrix(month, snapshot.ccodes) for month in months], axis=0)
