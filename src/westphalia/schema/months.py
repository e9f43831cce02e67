"""Monthly series. A month is the integer YYYYMM, which sorts as months do and is easy to read in Cypher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from westphalia.schema.elements import Property


@dataclass(frozen=True)
class MonthCoverage:
    """The months of which a source has data. Any other month is missing, which is not a zero."""

    observed: Mapping[int, float] = field(default_factory=dict)
    """By month, the share of its days that were observed: above 0, and 1 for a whole month."""
    provisional_from: int | None = None
    """From this month on, the publisher will still revise the values."""

    def is_provisional(self, month: int) -> bool:
        return self.provisional_from is not None and month >= self.provisional_from


@dataclass(frozen=True)
class MonthlySeries(Property):
    """A monthly number, stored in `MONTHLY_SERIES` under its name. Its name is apart from those of yearly columns."""

    symmetric: bool = False
    """It is the same from either state, and is stored in both directions."""
    of_states: bool = False
    """It describes single states, and is stored from each to itself."""
    fill: float | None = None
    """The value of a pair that has none in a covered month: 0 for a count of events."""
    adds_up: bool = True
    """A month's value is the total of its days, as a count is and a mean is not."""
    uncovered_states: Sequence[int] = ()
    """The states that its source never codes, and whose pairs are therefore missing in spite of `fill`."""
    watched_as: str = ""
    """The name of a sum, over both directions and over all series that give this name, for `alerts`."""
    coverage: MonthCoverage = field(default_factory=MonthCoverage, compare=False)
    """Its source's. The graph fills it in when the series is read."""


def month_number(year: Any, month: Any) -> Any:
    """YYYYMM, of two numbers or two arrays.

    Example:
        >>> month_number(2019, 2)
        201902
    """
    return year * 100 + month


def as_period(month: int) -> pd.Period:
    return pd.Period(year=month // 100, month=month % 100, freq="M")


def from_period(period: pd.Period) -> int:
    return month_number(period.year, period.month)
