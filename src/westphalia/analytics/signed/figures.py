"""The figures of `signed`."""

import altair as alt
import pandas as pd

from westphalia.analytics.signed.balance import TRIADS
from westphalia.methods.charts import GREY, WIDTH, over_years, year_axis
from westphalia.states.years import Years

KINDS = dict(zip(TRIADS, ("+ + + (balanced)", "+ + −", "+ − − (balanced)", "− − −"), strict=True))


def balance(years: pd.DataFrame) -> alt.VConcatChart:
    base = alt.Chart(years, width=WIDTH, height=200).encode(x=year_axis())
    null = base.mark_rule(color=GREY, opacity=0.5, strokeWidth=3).encode(y="null_low:Q", y2="null_high:Q")
    share = alt.Y("balance:Q", title="Balanced triads").axis(format="%")
    title = alt.Title(
        "Structural balance and frustration",
        subtitle="Grey: 95% of years with the same ties and shuffled signs. A year without a triad has no point.",
    )
    frustration = over_years(years, {"frustration": "Frustration"})
    return alt.vconcat(null + base.mark_circle(size=16, opacity=1).encode(y=share), *frustration, title=title)


def triads(years: pd.DataFrame) -> alt.FacetChart:
    counts = years.rename(columns=KINDS).melt("year", list(KINDS.values()), "kind", "triads")
    lines = alt.Chart(counts, width=WIDTH, height=70).mark_area().encode(x=year_axis(), y=alt.Y("triads:Q", title=None))
    rows = alt.Facet("kind:N", title=None, sort=list(KINDS.values())).header(labelAnchor="start")
    title = alt.Title("The census of signed triads", subtitle="One large treaty makes thousands of positive triads.")
    return lines.facet(rows, columns=1, title=title).resolve_scale(y="independent")


def skill(scores: pd.DataFrame, test: Years) -> alt.Chart:
    long = scores.drop(columns="log_loss").melt("model", var_name="change")
    title = alt.Title(f"Predicting changes of sign, {test}", subtitle="Each year from fits to earlier years only.")
    return (
        alt.Chart(long.assign(change=long["change"].str.replace("_", " ")), width=420, height=220, title=title)
        .mark_bar()
        .encode(
            x=alt.X("value:Q", title="Average precision").axis(tickCount=6),
            y=alt.Y("change:N", title=None, sort=None),
            yOffset=alt.YOffset("model:N", sort=None),
            color=alt.Color("model:N", title="Model", sort=None),
        )
    )
