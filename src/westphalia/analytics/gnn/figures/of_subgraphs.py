"""The figures of `subgraphs`: the paper's 12, and the test by removal."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from westphalia.analytics.gnn.figures.network import network
from westphalia.methods.charts import WIDTH, shown_years, year_axis


def key_subgraphs(ties: pd.DataFrame, years: Sequence[int] | None = None) -> alt.ConcatChart:
    panels = []
    for year in shown_years(ties["year"], years, (1950, 1970, 1990, 2010)):
        own = ties[ties["year"] == year]
        disputing = {*own["ccode1"][own["in_dispute1"] == 1], *own["ccode2"][own["in_dispute2"] == 1]}
        panels.append(network(own, str(year), filled=disputing))
    title = alt.Title(
        "Key subgraphs",
        subtitle="The connected states that lower the dispute loss the most. Filled: in a dispute, with anyone.",
    )
    return alt.concat(*panels, columns=2, title=title)


def removal(years: pd.DataFrame) -> alt.Chart:
    kinds = {"shift": "The key subgraph", "random_shift": "A random connected one"}
    title = alt.Title(
        "How far the predictions move when a subgraph is removed",
        subtitle="The change in the probability of a dispute, summed over all states.",
    )
    return (
        alt.Chart(years.rename(columns=kinds).melt("year", list(kinds.values())), width=WIDTH, height=220, title=title)
        .mark_line()
        .encode(x=year_axis(), y=alt.Y("value:Q", title="Shift"), color=alt.Color("variable:N", title=None, sort=None))
    )
