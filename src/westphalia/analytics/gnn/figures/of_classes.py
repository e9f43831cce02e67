"""The figures of `classes`: the paper's 3, 5, 6 and 7."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from westphalia.analytics.gnn.figures.network import network
from westphalia.methods.charts import WIDTH, over_years, shown_years, year_axis

DISPUTES = {"disputes": "Disputes under way"}
ENTROPY = {"persistence_entropy": "Persistence entropy"}


def topology_and_disputes(years: pd.DataFrame) -> alt.VConcatChart:
    title = alt.Title(
        "Entropy, disputes and the mean topological component",
        subtitle="Series that each follow the number of states will look alike, whether or not they are related.",
    )
    return alt.vconcat(*over_years(years, ENTROPY | DISPUTES | {"mean_component": "Mean component"}), title=title)


def largest_attention(years: pd.DataFrame) -> alt.VConcatChart:
    title = alt.Title(
        "The largest attention weight, with entropy and disputes",
        subtitle="Unsmoothed. A state with few ties has large weights whatever the network has learnt.",
    )
    return alt.vconcat(*over_years(years, {"max_attention": "Largest weight"} | ENTROPY | DISPUTES), title=title)


def class_probabilities(years: pd.DataFrame) -> alt.VConcatChart:
    spans = years.assign(start=years["year"] - 0.5, end=years["year"] + 0.5)
    shares = spans.melt(["start", "end"], list(years.filter(like="_probability")), "class", "probability")
    shares["class"] = shares["class"].str.extract(r"(\d+)", expand=False).astype(int)
    shares["top"] = shares.groupby("start")["probability"].cumsum()
    shares["bottom"] = shares["top"] - shares["probability"]
    colour = alt.Color("class:N", title="Class")
    fitted = (
        alt.Chart(shares, width=WIDTH, height=200)
        .mark_rect()
        .encode(
            x=year_axis("start"),
            x2="end:Q",
            y=alt.Y("bottom:Q", title="Probability").scale(domain=[0, 1]).axis(format="%"),
            y2="top:Q",
            color=colour,
        )
    )
    rows = {"topology_class": "True class", "held_out_class": "Held out"}
    labels = spans.rename(columns=rows).melt(["start", "end"], list(rows.values()), "row", "class")
    strips = (
        alt.Chart(labels, width=WIDTH, height=44)
        .mark_rect(stroke="white", strokeWidth=0.5)
        .encode(x=year_axis("start"), x2="end:Q", y=alt.Y("row:N", title=None, sort=None), color=colour)
    )
    title = alt.Title(
        "Class probabilities by year",
        subtitle="Above, from the network that saw every year. Held out: from one that saw none of the year's block.",
    )
    return alt.vconcat(fitted, strips, title=title)


def attention_edges(
    attention: pd.DataFrame, igos: pd.DataFrame, years: Sequence[int] | None = None
) -> alt.VConcatChart:
    rows = []
    for year in shown_years(attention["year"], years, (1985, 2010)):
        heeded, shared = attention[attention["year"] == year], igos[igos["year"] == year]
        rows.append(
            network(heeded, f"{year}: attention", heeded["weight"].map("{:.2f}".format), directed=True)
            | network(shared, f"{year}: most shared IGOs", shared["shared_igos"].astype(str))
        )
    title = alt.Title(
        "The top attention edges, beside the top shared-IGO edges",
        subtitle="An arrow points at the state that is attended to. Another fit would pick partly other edges.",
    )
    return alt.vconcat(*rows, title=title)
