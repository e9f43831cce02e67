"""The watchlist, and how forecasts fared."""

import textwrap
from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd
from scipy.stats import beta
from sklearn.metrics import average_precision_score, precision_recall_curve

from westphalia.methods.charts import GREY
from westphalia.methods.forecasting.target import Numbers, Target
from westphalia.methods.forecasting.wording import is_naive
from westphalia.words import percent

SHOWN = 20
MOST_POINTS = 500
RARE = 0.05
"""Events that are rarer than this are drawn on logarithmic axes."""
RARE_BINS = [0, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 1]
FLOOR = 1e-5
LINE_LENGTH = 105
"""Of a subtitle, in characters."""
MODELS = {
    "ensemble": "Ensemble",
    "boosted": "Boosted trees",
    "gnn": "Graph network",
    "logit": "Simple regression",
    "history": "The pair's past alone",
}


def watchlist(target: Target, pairs: pd.DataFrame, title: str, explained: Sequence[str]) -> alt.LayerChart:
    top, joint = pairs.head(SHOWN), " → " if target.network.directed else " – "
    bars = pd.DataFrame({"pair": top["name1"] + joint + top["name2"], "value": top[target.predicted_column]})
    # Two units may have one name, and their bars would be stacked.
    bars["pair"] += [" " * repeats for repeats in bars.groupby("pair").cumcount()]
    bars["label"] = bars["value"].map(percent if target.is_binary else "{:.3g}".format)
    axis = alt.Axis(title="Expected")
    if target.is_binary:
        axis = alt.Axis(title="Probability", format="%", tickCount=5)
    base = alt.Chart(width=380).encode(
        x=alt.X("value:Q", axis=axis), y=alt.Y("pair:N", title=None, sort=None).axis(labelLimit=420)
    )
    subtitle = [line for sentence in explained for line in textwrap.wrap(sentence, LINE_LENGTH)]
    labels = base.mark_text(align="left", dx=4).encode(text="label:N")
    return alt.LayerChart(data=bars, layer=[base.mark_bar(), labels], title=alt.Title(title, subtitle=subtitle))


def precision_recall(target: Target, observed: Numbers, predicted: Mapping[str, Numbers], span: str) -> alt.Chart:
    curves, events = [], f"{target.event_noun}s"
    for name, probabilities in predicted.items() if observed.any() else ():
        precision, recall, _ = precision_recall_curve(observed, probabilities)
        points = pd.DataFrame({"recall": recall, "precision": precision})[:-1].query("recall > 0")
        points = points.groupby("recall", as_index=False).max()
        label = f"{_label(target, name)} ({average_precision_score(observed, probabilities):.3f})"
        curves.append(points[:: -(len(points) // MOST_POINTS + 1)].assign(model=label))
    title = alt.Title(
        f"How well {_subject(target)} were foreseen, {span}",
        subtitle=f"All pairs. Higher is better; flagging at random has a precision of {100 * observed.mean():.2g}%.",
    )
    data = pd.concat(curves) if curves else pd.DataFrame(columns=["recall", "precision", "model"])
    return (
        alt.Chart(data, width=440, height=320, title=title)
        .mark_line(interpolate="step-before", strokeWidth=1.5)
        .encode(
            x=alt.X("recall:Q", title=f"Recall: the share of {events} that were flagged")
            .scale(domain=[0, 1])
            .axis(format="%"),
            y=alt.Y("precision:Q", title="Precision: the share of flags that came true")
            .scale(domain=[0, 1])
            .axis(format="%"),
            color=alt.Color("model:N", title="Model (average precision)", sort=None).legend(labelLimit=260),
        )
    )


def calibration(target: Target, observed: Numbers, predicted: Mapping[str, Numbers], span: str) -> alt.FacetChart:
    """The intervals take rows as independent. Those of a share are Jeffreys'."""
    is_rare, frames = target.is_binary and observed.mean() < RARE, []
    for name, values in predicted.items():
        tenths = np.linspace(0, 1, 11)
        edges = RARE_BINS if is_rare else tenths if target.is_binary else np.quantile(values, tenths)
        rows = pd.DataFrame({"predicted": values, "observed": observed})
        binned = rows.groupby(np.digitize(values, edges[1:-1], right=True))
        means, hits, size = binned.mean(), binned["observed"].sum(), binned.size()
        if target.is_binary:
            low, high = (beta.ppf(tail, hits + 0.5, size - hits + 0.5) for tail in (0.025, 0.975))
        else:
            low, high = (means["observed"] + sign * 1.96 * binned["observed"].sem().fillna(0) for sign in (-1, 1))
        frames.append(
            means.assign(low=low, high=high).clip(lower=FLOOR if is_rare else None).assign(model=_label(target, name))
        )
    if not target.is_binary:
        scale, ticks = alt.Scale(zero=False), alt.Axis(tickCount=4, format="~g")
    elif not is_rare:
        scale, ticks = alt.Scale(domain=[0, 1]), alt.Axis(values=[0, 0.5, 1], format=".0%")
    else:
        scale, ticks = alt.Scale(type="log", domain=[FLOOR, 1]), alt.Axis(values=[1e-4, 0.01, 1], format=".2~%")
    x = alt.X("predicted:Q", title="Predicted", scale=scale, axis=ticks)

    def y(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", title="Observed", scale=scale, axis=ticks)

    base = alt.Chart(width=200, height=200)
    panel = alt.layer(
        base.mark_line(color=GREY, strokeDash=[4, 3], strokeWidth=1).encode(x=x, y=y("predicted")),
        base.mark_rule().encode(x=x, y=y("low"), y2="high:Q"),
        base.mark_circle(opacity=1, size=45).encode(x=x, y=y("observed")),
        data=pd.concat(frames),
    )
    title = alt.Title(
        f"Predicted and observed {_subject(target)}, {span}",
        subtitle="The observed mean by prediction, with 95% intervals. The dashed line is perfect.",
    )
    order = [_label(target, name) for name in predicted]
    panels = panel.facet(alt.Facet("model:N", title=None, sort=order), columns=3, title=title)
    return panels.resolve_scale(x="independent")


def _label(target: Target, model: str) -> str:
    if is_naive(target, model):
        return f"Same as last {target.network.keys.period_noun}"
    return "Simple logit" if model == "logit" and target.is_binary else MODELS.get(model, model)


def _subject(target: Target) -> str:
    return target.subject or f"values of {target.outcome.name}"
