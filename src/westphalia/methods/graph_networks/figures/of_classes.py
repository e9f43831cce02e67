"""The figures of `classes`: the paper's 3, 5, 6 and 7."""

from collections.abc import Callable, Sequence
from typing import Any

import altair as alt
import pandas as pd

from westphalia.methods.charts import WIDTH
from westphalia.methods.graph_networks.figures.parts import Titled, circle, in_bands, series
from westphalia.methods.period_axis import PERIOD, some_periods
from westphalia.network.periods import span
from westphalia.network.temporal import Keys

ENTROPY = ("persistence_entropy", "Persistence entropy")


def topology(periods: pd.DataFrame, keys: Keys, beside: Titled = ()) -> alt.VConcatChart:
    title = alt.Title(
        "Entropy and the mean topological component",
        subtitle=f"Series that each follow the number of {keys.unit_noun}s will look alike, related or not.",
    )
    return alt.vconcat(*series(periods, keys, [ENTROPY, *beside, ("mean_component", "Mean component")]), title=title)


def largest_attention(periods: pd.DataFrame, keys: Keys, beside: Titled = ()) -> alt.VConcatChart:
    title = alt.Title(
        "The largest attention weight, with entropy",
        subtitle=f"Unsmoothed. A {keys.unit_noun} with few ties has large weights whatever the network has learnt.",
    )
    return alt.vconcat(*series(periods, keys, [("max_attention", "Largest weight"), ENTROPY, *beside]), title=title)


def class_probabilities(periods: pd.DataFrame, keys: Keys) -> alt.VConcatChart:
    rows, axis = in_bands(periods, keys, labelled=10)
    shares = rows.melt(PERIOD, list(rows.filter(regex=r"^class\d+_probability$")), "class", "probability")
    shares["class"] = shares["class"].str.extract(r"(\d+)", expand=False).astype(int)
    colour = alt.Color("class:N", title="Class")
    fitted = (
        alt.Chart(shares, width=WIDTH, height=200)
        .mark_bar(width=alt.RelativeBandSize(1.05))
        .encode(
            x=axis, y=alt.Y("probability:Q", title="Probability").scale(domain=[0, 1]).axis(format="%"), color=colour
        )
    )
    kinds = {"topology_class": "True class", "held_out_class": "Held out"}
    strips = (
        alt.Chart(rows.rename(columns=kinds).melt(PERIOD, list(kinds.values()), "row", "class"), width=WIDTH, height=44)
        .mark_rect(stroke="white", strokeWidth=0.5)
        .encode(x=axis, y=alt.Y("row:N", title=None, sort=None), color=colour)
    )
    noun = keys.period_noun
    title = alt.Title(
        f"Class probabilities by {keys.time}",
        subtitle=f"Above, from the network that saw every {noun}. Held out: from one that saw none of its block.",
    )
    return alt.vconcat(fitted, strips, title=title)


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
