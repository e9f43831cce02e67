"""The figures of `topology`."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from westphalia.methods.charts import GREY, WIDTH, shaped
from westphalia.methods.period_axis import PERIOD, along_periods
from westphalia.network.temporal import Keys

FEATURES = {"H0": "Groups (H0)", "H1": "Loops (H1)", "H2": "Voids (H2)"}


def entropy(periods: pd.DataFrame, keys: Keys, cloud_size: int) -> alt.VConcatChart:
    rows, axis = along_periods(periods, keys.time)
    base = alt.Chart(rows, width=WIDTH, height=110).encode(x=axis)
    units = f"{keys.unit_noun}s"
    by_class = shaped("topology_class", "Class", range(1, int(periods["topology_class"].max()) + 1))

    def panel(column: str, title: str) -> alt.LayerChart:
        series = base.encode(y=alt.Y(f"{column}:Q", title=title).scale(zero=False))
        classes = series.mark_point(filled=True, size=45, opacity=1).encode(*by_class)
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
    shown = shown.drop(columns=time).assign(**{PERIOD: labels}, dimension=shown["dimension"].map(FEATURES))
    extent = alt.Scale(domain=[0, shown["death"].max() if len(shown) else 1], nice=True)
    base = alt.Chart(shown, width=190, height=190).encode(
        x=alt.X("birth:Q", title="Distance at birth", scale=extent).axis(tickCount=4)
    )
    diagonal = base.mark_line(color="#bbb", strokeWidth=1).encode(
        y=alt.Y("birth:Q", title="Distance at death", scale=extent)
    )
    points = base.mark_point(size=22, strokeWidth=1).encode(
        *shaped("dimension", "Feature", list(FEATURES.values())),
        y=alt.Y("death:Q", title="Distance at death", scale=extent),
    )
    return (diagonal + points).facet(
        column=alt.Column(f"{PERIOD}:O", title=None, sort=labels.unique().tolist()),
        title=alt.Title("Persistence diagrams", subtitle="The farther above the diagonal, the longer a feature lasts."),
    )
