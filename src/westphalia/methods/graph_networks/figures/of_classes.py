"""The figures of `classes`: the paper's 3, 5, 6 and 7."""

from collections.abc import Callable, Sequence
from typing import Any

import altair as alt
import pandas as pd

from westphalia.methods.charts import DARK, GREY, WIDTH, coloured
from westphalia.methods.graph_networks.figures.parts import Titled, circle, in_steps, series
from westphalia.methods.period_axis import some_periods
from westphalia.network.periods import span
from westphalia.network.temporal import Keys
from westphalia.words import spaced

ENTROPY = ("persistence_entropy", "Persistence entropy")
CROSS = "M-0.7,-0.7L0.7,0.7M-0.7,0.7L0.7,-0.7"


def topology(periods: pd.DataFrame, keys: Keys, beside: Titled = ()) -> alt.VConcatChart:
    title = alt.Title(
        "Entropy and the mean topological component",
        subtitle=f"Series that each follow the number of {keys.unit_noun}s will look alike, related or not.",
    )
    return alt.vconcat(*series(periods, keys, [ENTROPY, *beside, ("mean_component", "Mean component")]), title=title)


def largest_attention(periods: pd.DataFrame, keys: Keys, beside: Titled = ()) -> alt.VConcatChart:
    title = alt.Title(
        "The largest attention weight, with entropy",
        subtitle=f"Unsmoothed. A {keys.unit_noun} with few ties has large weights whatever the model has learnt.",
    )
    return alt.vconcat(*series(periods, keys, [("max_attention", "Largest weight"), ENTROPY, *beside]), title=title)


def class_probabilities(periods: pd.DataFrame, keys: Keys) -> alt.LayerChart:
    """A row for each class."""
    rows, axis = in_steps(periods, keys, labelled=10)
    shares = rows.melt(["start", "end"], list(rows.filter(regex=r"^class\d+_probability$")), "class", "probability")
    shares["class"] = shares["class"].str.extract(r"(\d+)", expand=False).astype(int)
    numbers = range(1, shares["class"].max() + 1)
    row = alt.Y("foot:Q", title=None).scale(domain=[len(numbers), 0], nice=False)
    row = row.axis(
        values=list(numbers), labelExpr="'Class ' + datum.value", labelOffset=-35, ticks=False, gridColor=GREY
    )
    fitted = (
        alt.Chart(shares.assign(foot=shares["class"] - 0.25, top=shares["class"] - 0.25 - 0.65 * shares["probability"]))
        .mark_rect(opacity=0.75)
        .encode(coloured("class", None, numbers).legend(None), x=axis, x2="end:Q", y=row, y2="top:Q")
    )
    kinds = {"topology_class": "True class", "held_out_class": "Held out"}
    marks = rows.rename(columns=kinds).melt("start", list(kinds.values()), "kind", "class")
    classes = (
        alt.Chart(marks.assign(start=marks["start"] + 0.5, foot=marks["class"] - 0.12))
        .mark_point(color=DARK, size=45, opacity=1, strokeWidth=1)
        .encode(
            x=axis,
            y=row,
            shape=alt.Shape("kind:N", title=None).scale(domain=list(kinds.values()), range=["circle", CROSS]),
        )
    )
    noun = keys.period_noun
    subtitle = [
        f"Bars: each class's probability, from 0 to 100%, by the model that saw every {noun}.",
        f"A cross outside a ring is a mistake of the model that saw none of the {noun}'s block.",
    ]
    title = alt.Title(f"The class of each {spaced(keys.time)}", subtitle=subtitle)
    return alt.LayerChart(layer=[fitted, classes], width=WIDTH, height=70 * len(numbers), title=title)


def attention_edges(
    attention: pd.DataFrame,
    keys: Keys,
    periods: Sequence[Any] | None = None,
    beside: Callable[[Any], alt.LayerChart] | None = None,
) -> alt.ConcatChart:
    """`beside` draws what to compare a period's edges with."""
    panels = []
    for period in some_periods(attention[keys.time], periods):
        edges = attention[attention[keys.time] == period]
        weights = edges["weight"].map("{:.2f}".format)
        panels.append(circle(edges, keys, f"{span(period, period)}: attention", weights, directed=True))
        if beside:
            panels.append(beside(period))
    title = alt.Title(
        "The top attention edges",
        subtitle=f"An arrow points at the {keys.unit_noun} that is attended to. Another fit would pick partly others.",
    )
    return alt.concat(*panels, columns=2, title=title)
