"""Periods of any kind on a figure's axis: numbers, dates or text."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.network.periods import span
from westphalia.words import heading

PERIOD = "period"
"""What the column of periods is called in a figure's data, since Vega-Lite reads `.` and `[` in a name specially."""


def along_periods(rows: pd.DataFrame, time: str) -> tuple[pd.DataFrame, alt.X]:
    """The rows, which are in order, with the column `time` as `PERIOD` in a form that JSON can hold; and its axis."""
    labels, title = rows[time], axis_title(time)
    if isinstance(labels.dtype, pd.PeriodDtype):
        labels = labels.dt.to_timestamp()
    if labels.dtype.kind in "iuf":
        axis = alt.X(f"{PERIOD}:Q", title=title).scale(nice=False, zero=False, padding=8)
        axis = axis if labels.dtype.kind == "f" else axis.axis(format="d", tickMinStep=1)
    elif labels.dtype.kind == "M":
        axis = alt.X(f"{PERIOD}:T", title=title).scale(padding=8)
    else:
        labels = labels.astype(str)
        axis = alt.X(f"{PERIOD}:O", title=title, sort=labels.unique().tolist()).axis(labelOverlap=True)
    return rows.drop(columns=time).assign(**{PERIOD: labels}), axis


def axis_title(time: str) -> str | None:
    """Years need none."""
    return None if time == "year" else heading(time)


def some_periods(available: pd.Series, wanted: Sequence[Any] | None, usual: Sequence[Any] = ()) -> list[Any]:
    """Those that were asked for; else the usual ones; else four, spread evenly. The available are in order."""
    periods = available.drop_duplicates().tolist()
    if not periods:
        return []
    if absent := [period for period in wanted or () if period not in periods]:
        raise WestphaliaError(
            f"There is no result for {absent[0]}: the analysis covers {span(periods[0], periods[-1])}."
        )
    if wanted or (usual and set(usual) <= set(periods)):
        return list(wanted or usual)
    return [periods[place] for place in np.unique(np.linspace(0, len(periods) - 1, 4).round().astype(int))]
