"""The figures of `topology`."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from westphalia.methods.charts import GREY, WIDTH, shown_years


def entropy(years: pd.DataFrame) -> alt.VConcatChart:
    base = alt.Chart(years, width=WIDTH, height=130).encode(
        x=alt.X("year:Q", title=None).axis(format="d").scale(nice=False, padding=8)
    )

    def panel(column: str, title: str) -> alt.LayerChart:
        series = base.encode(y=alt.Y(f"{column}:Q", title=title).scale(zero=False))
        classes = series.mark_circle(size=40, opacity=1).encode(color=alt.Color("topology_class:N", title="Class"))
        return series.mark_line(color=GREY, strokeWidth=1) + classes

    return alt.vconcat(
        panel("persistence_entropy", "Entropy (nats)"),
        panel("points", "States"),
        panel("normalized_entropy", "Normalised entropy"),
        title=alt.Title(
            "Persistence entropy and topological class",
            subtitle="Read raw entropy beside the number of states.",
        ),
    )


def diagrams(features: pd.DataFrame, years: Sequence[int] | None = None) -> alt.FacetChart:
    shown = features[features["year"].isin(shown_years(features["year"], years, (1946, 1969, 1991, 2014)))]
    extent = alt.Scale(domain=[0, shown["death"].max() if len(shown) else 1], nice=True)
    base = alt.Chart(shown, width=190, height=190).encode(x=alt.X("birth:Q", title="Birth", scale=extent))
    diagonal = base.mark_line(color="#bbb", strokeWidth=1).encode(y=alt.Y("birth:Q", title="Death", scale=extent))
    points = base.mark_circle(size=22).encode(
        y=alt.Y("death:Q", title="Death", scale=extent), color=alt.Color("dimension:N", title="Dimension")
    )
    return (diagonal + points).facet(
        column=alt.Column("year:O", title=None),
        title=alt.Title("Persistence diagrams", subtitle="The farther above the diagonal, the longer a feature lasts."),
    )
