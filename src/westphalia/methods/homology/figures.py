"""The figures of `topology`."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from westphalia.methods.charts import GREY, WIDTH
from westphalia.methods.period_axis import PERIOD, along_periods
from westphalia.network.temporal import Keys


def entropy(periods: pd.DataFrame, keys: Keys, cloud_size: int) -> alt.VConcatChart:
    rows, axis = along_periods(periods, keys.time)
    base = alt.Chart(rows, width=WIDTH, height=110).encode(x=axis)
    units = f"{keys.unit_noun}s"

    def panel(column: str, title: str) -> alt.LayerChart:
        series = base.encode(y=alt.Y(f"{column}:Q", title=title).scale(zero=False))
        classes = series.mark_circle(size=40, opacity=1).encode(color=alt.Color("topology_class:N", title="Class"))
        return series.mark_line(color=GREY, strokeWidth=1) + classes.transform_filter("isValid(datum.topology_class)")

    return alt.vconcat(
        panel("separation", "Separation"),
        panel("entropy", "Entropy (nats)"),
        panel("persistence_entropy", "Raw entropy (nats)"),
        panel("points", units.capitalize()),
        title=alt.Title(
            "Separation, persistence entropy and topological class",
            subtitle=f"The first two are of random clouds of {cloud_size} {units}. Raw entropy counts the {units}.",
        ),
    )


def diagrams(features: pd.DataFrame, time: str, periods: Sequence[Any]) -> alt.FacetChart:
    shown = features[features[time].isin(periods)]
    labels = shown[time].astype(str)
    shown = shown.drop(columns=time).assign(**{PERIOD: labels})
    extent = alt.Scale(domain=[0, shown["death"].max() if len(shown) else 1], nice=True)
    base = alt.Chart(shown, width=190, height=190).encode(x=alt.X("birth:Q", title="Birth", scale=extent))
    diagonal = base.mark_line(color="#bbb", strokeWidth=1).encode(y=alt.Y("birth:Q", title="Death", scale=extent))
    points = base.mark_circle(size=22).encode(
        y=alt.Y("death:Q", title="Death", scale=extent), color=alt.Color("dimension:N", title="Dimension")
    )
    return (diagonal + points).facet(
        column=alt.Column(f"{PERIOD}:O", title=None, sort=labels.unique().tolist()),
        title=alt.Title("Persistence diagrams", subtitle="The farther above the diagonal, the longer a feature lasts."),
    )
