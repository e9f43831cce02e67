"""The monthly series that were read from the graph, as matrices of one month or of one year."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.network.variable import Values
from westphalia.schema.months import MonthCoverage, MonthlySeries, as_period, from_period, month_number
from westphalia.states.history import History
from westphalia.states.snapshot import StateSnapshot

ENOUGH_DAYS = 0.9
"""With a smaller share of its days observed, a month is missing: its counts would pass for those of a quiet one."""
_YEAR = r"[12]\d{3}"
_MONTH = f"{_YEAR}-(0?[1-9]|1[0-2])"
Sign = Literal["negative", "positive"]
MonthsLike = Any
"""A month as in "2019-02", a year, "A:B" or (A, B) with both ends included, or None for all."""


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
        uncovered = np.append(np.isin(ccodes, self.series.uncovered_states), False)
        matrix[uncovered] = matrix[:, uncovered] = np.nan
        rows, places = slice(*np.searchsorted(self.months, [month, month + 1])), pd.Index(ccodes)
        matrix[places.get_indexer(self.starts[rows]), places.get_indexer(self.ends[rows])] = self.values[rows]
        return matrix[:-1, :-1]


def one_month(text: str) -> pd.Period:
    if not re.fullmatch(_MONTH, text := str(text).strip()):
        raise WestphaliaError(f"Write a month as 2019-02, not {text!r}.")
    return pd.Period(text, "M")


def select_months(wanted: MonthsLike, available: pd.PeriodIndex) -> pd.PeriodIndex:
    """The available months among `wanted`. A year stands for all its months, and either end may be left out."""
    if wanted is None:
        return available
    if isinstance(wanted, range) and wanted.step == 1:
        wanted = (wanted.start, wanted.stop - 1)
    ends = wanted if isinstance(wanted, tuple) else str(wanted).split(":")
    texts = ["" if end is None else str(end).strip() for end in ends]
    if len(texts) > 2 or not all(re.fullmatch(f"{_MONTH}|{_YEAR}|", text) for text in texts):
        raise WestphaliaError(f"Write months as 2019-02, 2019-02:2020-06, 2019:2020 or 2019-02:, not {wanted!r}.")
    first, last = (
        pd.Period(text).asfreq("M", how) if text else end
        for text, how, end in ((texts[0], "start", available[0]), (texts[-1], "end", available[-1]))
    )
    if not len(chosen := available[(first <= available) & (available <= last)]):
        raise WestphaliaError(f"There is no month in {wanted}: the series cover {available[0]} to {available[-1]}.")
    return chosen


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


@dataclass(frozen=True)
class Watched:
    """A monthly series, or the sum of those that are watched under one name, with a pair's two directions together."""

    name: str
    parts: Sequence[MonthlyValues]
    sign: Sign | Literal["both"]
    """Of the values that count. Those of the other sign are 0, and negative ones count by their size."""

    @property
    def coverage(self) -> MonthCoverage:
        return self.parts[0].coverage

    @property
    def of_states(self) -> bool:
        return self.parts[0].series.of_states

    @property
    def adds_up(self) -> bool:
        return self.parts[0].series.adds_up

    @property
    def months(self) -> list[pd.Period]:
        return [as_period(month) for month in sorted(self.coverage.observed)]

    @property
    def span(self) -> str:
        return f"{self.months[0]} to {self.months[-1]}"

    def days_observed(self, month: pd.Period) -> float:
        return self.coverage.observed.get(from_period(month), 0.0)

    def exposure(self, month: pd.Period) -> float:
        """How much of a whole month's value to expect from the days that were observed."""
        observed = self.days_observed(month)
        return observed if self.adds_up else float(observed > 0)

    def matrix(self, month: pd.Period, ccodes: NDArray[np.int64]) -> Values:
        """(states, states), symmetric. It is missing where neither direction has a value."""
        directions = []
        for part in self.parts:
            matrix = part.matrix(from_period(month), ccodes)
            directions += [matrix] if part.series.symmetric or part.series.of_states else [matrix, matrix.T]
        values = np.array(directions)
        if self.sign != "both":
            values = np.maximum(values if self.sign == "positive" else -values, 0)
        given, total = (~np.isnan(values)).sum(axis=0), np.nansum(values, axis=0)
        return np.where(given, total if self.adds_up else total / given.clip(min=1), np.nan)


def watched_series(history: History, name: str, sign: Sign | Literal["both"] | None) -> Watched:
    """Without a `sign`, a series that has negative values is refused."""
    stored = history.derive(monthly_values)
    parts = [stored[name]] if name in stored else [part for part in stored.values() if part.series.watched_as == name]
    if sign is None and any((part.values < 0).any() for part in parts):
        raise WestphaliaError(
            f"{name} has negative values. Say which are the hostile ones, with --negative or --positive, or in the "
            f'settings with hostile = {{ {name} = "negative" }} under [analyses.alerts].'
        )
    return Watched(name, parts, sign or "positive")


def yearly_sum(snapshot: StateSnapshot, name: str) -> Values:
    """(states, states): a monthly series over the snapshot's year. It is missing unless every day was observed."""
    stored = snapshot.history.derive(monthly_values)[name]
    months = [month_number(snapshot.year, month) for month in range(1, 13)]
    if any(stored.coverage.observed.get(month, 0) < 1 for month in months):
        return np.full((len(snapshot),) * 2, np.nan)
    return np.sum([stored.matrix(month, snapshot.ccodes) for month in months], axis=0)
