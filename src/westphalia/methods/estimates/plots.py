"""Plots for a paper. They have no title, which is the caption's business."""

import textwrap
from collections.abc import Mapping

import altair as alt
import pandas as pd

from westphalia.methods.charts import GREY
from westphalia.methods.estimates.result import INTERCEPTS, FitResult
from westphalia.output.palette import OKABE_ITO, SHAPES

LINE_LENGTH = 44


def coefficient_plot(fits: Mapping[str, FitResult], labels: Mapping[str, str]) -> alt.LayerChart:
    """Each term's estimate and interval, by model. An intercept would dwarf the rest, and is left out."""
    frames = {name: fit.coefficients for name, fit in fits.items()}
    estimates = pd.concat(frames, names=["model", "term"]).reset_index()
    if not (is_intercept := estimates["term"].isin(INTERCEPTS)).all():
        estimates = estimates[~is_intercept]
    return interval_plot(estimates.assign(label=estimates["term"].map(labels)), "Coefficient, with its 95% interval")


def interval_plot(estimates: pd.DataFrame, axis_title: str) -> alt.LayerChart:
    """From the columns `model`, `label`, `estimate`, `low` and `high`. Models differ in shape too, for print."""
    estimates = estimates[["model", "label", "estimate", "low", "high"]].assign(label=estimates["label"].map(wrapped))
    models, labels = (list(estimates[column].unique()) for column in ("model", "label"))
    lines = max((label.count("\n") + 1 for label in labels), default=1)
    axis = alt.Axis(labelExpr="split(datum.value, '\\n')", labelLimit=0, ticks=False, domain=False, labelPadding=8)
    axis.labelOffset = alt.ExprRef("-6.5 * (length(split(datum.value, '\\n')) - 1)")
    base = alt.Chart(estimates).encode(y=alt.Y("label:N", sort=labels, title=None, axis=axis))
    points = base.mark_point(filled=True, size=50, opacity=1).encode(
        x=alt.X("estimate:Q", title=axis_title).axis(tickCount=6)
    )
    intervals = base.mark_rule(strokeWidth=1.5, color=OKABE_ITO[0]).encode(x="low:Q", x2="high:Q")
    if len(models) > 1:
        legend = alt.Legend(orient="bottom", title=None, labelLimit=0, columns=3)
        by_model = [alt.Color("model:N", legend=legend).scale(domain=models), alt.YOffset("model:N", sort=models)]
        shape = alt.Shape("model:N", legend=legend).scale(domain=models, range=SHAPES)
        points, intervals = points.encode(*by_model, shape), intervals.encode(*by_model)
    zero = alt.Chart(pd.DataFrame({"zero": [0]})).mark_rule(color=GREY, strokeDash=[4, 3]).encode(x="zero:Q")
    height = len(labels) * (max(13 * lines, 9 * len(models)) + 14)
    return alt.LayerChart(layer=[zero, intervals, points], width=380, height=height)


def wrapped(label: str, width: int = LINE_LENGTH) -> str:
    return textwrap.fill(label, width, break_long_words=False)
