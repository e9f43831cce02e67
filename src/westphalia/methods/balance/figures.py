"""The figures of `signed`."""

import altair as alt
import pandas as pd

from westphalia.methods.balance.pooled import ALONE, MARKOV, POOLED
from westphalia.methods.balance.triads import TRIADS
from westphalia.methods.charts import GREY, WIDTH, coloured
from westphalia.methods.period_axis import PERIOD, along_periods
from westphalia.network.temporal import Keys
from westphalia.words import heading

IN_WORDS = (
    "Three friends (+ + +), balanced",
    "Two enemies with a common friend (+ + −)",
    "Two friends with a common enemy (+ − −), balanced",
    "Three enemies (− − −)",
)
KINDS = dict(zip(TRIADS, IN_WORDS, strict=True))
MODELS = {POOLED: "The model", ALONE: "Baseline: without neighbours", MARKOV: "Baseline: the last sign alone"}
CHANGES = {"new_positive": "New positive tie", "new_negative": "New negative tie"}


def balance(periods: pd.DataFrame, keys: Keys) -> alt.VConcatChart:
    rows, axis = along_periods(periods, keys.time)
    base = alt.Chart(rows, width=WIDTH, height=200).encode(x=axis)
    breadth = min(max(WIDTH // len(rows), 3), 14)
    null = base.mark_rule(color=GREY, opacity=0.5, strokeWidth=breadth).encode(y="null_low:Q", y2="null_high:Q")
    null_mean = base.mark_tick(color=GREY, orient="horizontal", size=breadth, opacity=1).encode(y="balance_null:Q")
    share = base.mark_circle(size=5 * breadth, opacity=1).encode(
        y=alt.Y("balance:Q", title="Balanced triads").axis(format="%")
    )
    frustration = base.encode(y=alt.Y("frustration:Q", title="Frustration (ties)")).properties(height=120)
    bounds = frustration.mark_point(shape="triangle-down").transform_filter("!datum.frustration_exact")
    subtitle = [
        f"Points: observed, in each {keys.period_noun} with a triad. Bars: 95% of shuffled signs, and their mean.",
        "Frustration is the fewest ties that any split into two camps breaks.",
    ]
    if not periods["frustration_exact"].all():
        subtitle.append("A triangle marks the best split found: the true frustration may be lower.")
    title = alt.Title("Structural balance and frustration", subtitle=subtitle)
    return alt.vconcat(null + null_mean + share, frustration.mark_line() + bounds, title=title)


def triads(periods: pd.DataFrame, keys: Keys) -> alt.FacetChart:
    rows, axis = along_periods(periods, keys.time)
    counts = rows.rename(columns=KINDS).melt(PERIOD, list(KINDS.values()), "kind", "triads")
    chart = alt.Chart(counts, width=WIDTH, height=70).encode(x=axis, y=alt.Y("triads:Q", title=None))
    facets = alt.Facet("kind:N", title=None, sort=list(KINDS.values())).header(labelAnchor="start")
    title = alt.Title("The census of signed triads", subtitle="One large group of friends makes thousands of triads.")
    marks = chart.mark_area() if len(rows) > 1 else chart.mark_bar()
    return marks.facet(facets, columns=1, title=title).resolve_scale(y="independent")


def skill(scores: pd.DataFrame, tested: str, keys: Keys) -> alt.FacetChart:
    long = scores.drop(columns="log_loss").melt("model", var_name="change")
    long["model"] = long["model"].map(MODELS)
    long["change"] = [CHANGES.get(change, heading(change)) for change in long["change"]]
    models = list(MODELS.values())
    base = alt.Chart(long, width=400, height=54).encode(
        x=alt.X("value:Q", title="Average precision").axis(tickCount=6), y=alt.Y("model:N", title=None, sort=models)
    )
    bars = base.mark_bar().encode(coloured("model", None, models).legend(None))
    values = base.mark_text(align="left", dx=4, color="black").encode(text=alt.Text("value:Q", format=".3f"))
    subtitle = f"Each {keys.period_noun} from fits to earlier ones only. Longer is better."
    title = alt.Title(f"Predicting changes of sign, {tested}", subtitle=subtitle)
    changes = alt.Facet("change:N", title=None, sort=long["change"].unique().tolist()).header(labelAnchor="start")
    return (bars + values).facet(changes, columns=1, title=title, spacing=8)
