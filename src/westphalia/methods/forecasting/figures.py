"""The watchlist, and how forecasts fared."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd
from scipy.stats import beta
from sklearn.metrics import average_precision_score, precision_recall_curve

from westphalia.methods.charts import GREY
from westphalia.methods.forecasting.target import Numbers, Target

SHOWN = 20
MOST_POINTS = 500
RARE = 0.05
"""Events that are rarer than this are drawn on logarithmic axes."""
RARE_BINS = [0, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 1]
FLOOR = 1e-5


def watchlist(target: Target, pairs: pd.DataFrame, title: str, subtitle: str) -> alt.Chart:
    top, joint = pairs.head(SHOWN), " → " if target.network.directed else " – "
    bars = pd.DataFrame({"pair": top["name1"] + joint + top["name2"], "value": top[target.predicted_column]})
    # Two units may have one name, and their bars would be stacked.
    bars["pair"] += [" " * repeats for repeats in bars.groupby("pair").cumcount()]
    axis = alt.Axis(title="Probability", format="%") if target.is_binary else alt.Axis(title="Expected")
    return (
        alt.Chart(bars, width=380, title=alt.Title(title, subtitle=subtitle))
        .mark_bar()
        .encode(x=alt.X("value:Q", axis=axis), y=alt.Y("pair:N", title=None, sort=None).axis(labelLimit=420))
    )


def precision_recall(target: Target, observed: Numbers, predicted: Mapping[str, Numbers], span: str) -> alt.Chart:
    curves, events = [], f"{target.event_noun}s"
    for name, probabilities in predicted.items() if observed.any() else ():
        precision, recall, _ = precision_recall_curve(observed, probabilities)
        points = pd.DataFrame({"recall": recall, "precision": precision})[:-1].query("recall > 0")
        points = points.groupby("recall", as_index=False).max()
        label = f"{name} ({average_precision_score(observed, probabilities):.3f})"
        curves.append(points[:: -(len(points) // MOST_POINTS + 1)].assign(model=label))
    title = alt.Title(
        f"Precision and recall of {target.outcome.name}, {span}",
        subtitle=f"All pairs. Chance is {observed.mean():.4f}.",
    )
    data = pd.concat(curves) if curves else pd.DataFrame(columns=["recall", "precision", "model"])
    return (
        alt.Chart(data, width=440, height=320, title=title)
        .mark_line(interpolate="step-before", strokeWidth=1.5)
        .encode(
            x=alt.X("recall:Q", title=f"Recall: the share of {events} that were flagged").scale(domain=[0, 1]),
            y=alt.Y("precision:Q", title=f"Precision: the share of flags that were {events}").scale(domain=[0, 1]),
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
        frames.append(means.assign(low=low, high=high).clip(lower=FLOOR if is_rare else None).assign(model=name))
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
        f"Calibration of {target.outcome.name}, {span}",
        subtitle="The observed mean by prediction, with 95% intervals. The dashed line is perfect.",
    )
    panels = panel.facet(alt.Facet("model:N", title=None, sort=list(predicted)), columns=3, title=title)
    return panels.resolve_scale(x="independent")
