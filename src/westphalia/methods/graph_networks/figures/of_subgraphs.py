"""The figures of `subgraphs`: the paper's 12, and the test by removal."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from westphalia.methods.charts import WIDTH, shaped
from westphalia.methods.graph_networks.figures.parts import circle
from westphalia.methods.period_axis import PERIOD, along_periods, some_periods
from westphalia.network.periods import span
from westphalia.network.temporal import Keys
from westphalia.words import spaced


def key_subgraphs(
    ties: pd.DataFrame, keys: Keys, label: str, periods: Sequence[Any] | None = None, *, directed: bool = False
) -> alt.ConcatChart:
    """`label` is the stem of the columns with the two units' labels."""
    is_flag = set(ties[[f"{label}1", f"{label}2"]].stack().dropna()) <= {0, 1}
    panels = []
    for period in some_periods(ties[keys.time], periods):
        edges = ties[ties[keys.time] == period]
        labels = pd.concat([edges.set_index(end)[f"{label}{side}"] for side, end in enumerate(keys.pair, 1)]).dropna()
        filled, marks = (labels.index[labels == 1], None) if is_flag else (None, labels.to_dict())
        panels.append(circle(edges, keys, span(period, period), directed=directed, filled=filled, marks=marks))
    key = f"{'Filled' if is_flag else 'In brackets'}: {spaced(label)}."
    title = alt.Title(
        "Key subgraphs",
        subtitle=f"The connected {keys.unit_noun}s that the model needs most for its predictions. {key}",
    )
    return alt.concat(*panels, columns=2, title=title)


def removal(periods: pd.DataFrame, keys: Keys) -> alt.LayerChart:
    kinds = {"shift": "The key subgraph", "random_shift": "A random connected one"}
    rows, axis = along_periods(periods, keys.time)
    title = alt.Title(
        "How far the predictions move when a subgraph is removed",
        subtitle=f"The probability that moves between the label's classes, summed over all {keys.unit_noun}s.",
    )
    colour, shape = shaped("variable", "Without", list(kinds.values()))
    shifts = rows.rename(columns=kinds).melt(PERIOD, list(kinds.values()))
    base = alt.Chart(shifts, width=WIDTH, height=220).encode(colour, x=axis, y=alt.Y("value:Q", title="Shift"))
    points = base.mark_point(filled=True, size=30, opacity=1).encode(shape)
    return alt.LayerChart(layer=[base.mark_line(strokeWidth=1), points], title=title)
