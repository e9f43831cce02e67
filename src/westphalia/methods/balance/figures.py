"""The figures of `signed`."""

import altair as alt
import pandas as pd

from westphalia.methods.balance.triads import TRIADS
from westphalia.methods.charts import GREY, WIDTH
from westphalia.methods.period_axis import PERIOD, along_periods
from westphalia.network.temporal import Keys

KINDS = dict(zip(TRIADS, ("+ + + (balanced)", "+ + −", "+ − − (balanced)", "− − −"), strict=True))


def balance(periods: pd.DataFrame, keys: Keys) -> alt.VConcatChart:
    rows, axis = along_periods(periods, keys.time)
    base = alt.Chart(rows, width=WIDTH, height=200).encode(x=axis)
    null = base.mark_rule(color=GREY, opacity=0.5, strokeWidth=3).encode(y="null_low:Q", y2="null_high:Q")
    share = base.mark_circle(size=16, opacity=1).encode(y=alt.Y("balance:Q", title="Balanced triads").axis(format="%"))
    frustration = base.encode(y=alt.Y("frustration:Q", title="Frustration")).properties(height=120)
    bounds = frustration.mark_point(shape="triangle-down").transform_filter("!datum.frustration_exact")
    subtitle = [
        f"Grey: 95% of shuffles of the signs over the same ties. A {keys.period_noun} without a triad has no point."
    ]
    if not periods["frustration_exact"].all():
        subtitle.append("A triangle marks the best split found: the true frustration may be lower.")
    title = alt.Title("Structural balance and frustration", subtitle=subtitle)
    return alt.vconcat(null + share, frustration.mark_line() + bounds, title=title)


def triads(periods: pd.DataFrame, keys: Keys) -> alt.FacetChart:
    rows, axis = along_periods(periods, keys.time)
    counts = rows.rename(columns=KINDS).melt(PERIOD, list(KINDS.values()), "kind", "triads")
    chart = alt.Chart(counts, width=WIDTH, height=70).encode(x=axis, y=alt.Y("triads:Q", title=None))
    facets = alt.Facet("kind:N", title=None, sort=list(KINDS.values())).header(labelAnchor="start")
    title = alt.Title("The census of signed triads", subtitle="One large group of friends makes thousands of triads.")
    marks = chart.mark_area() if len(rows) > 1 else chart.mark_bar()
    return marks.facet(facets, columns=1, title=title).resolve_scale(y="independent")


def skill(scores: pd.DataFrame, tested: str, keys: Keys) -> alt.Chart:
    long = scores.drop(columns="log_loss").melt("model", var_name="change")
    subtitle = f"Each {keys.period_noun} from fits to earlier ones only."
    title = alt.Title(f"Predicting changes of sign, {tested}", subtitle=subtitle)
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
