"""The figures of `sar`."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from westphalia.methods.charts import GREY, WIDTH, dashed
from westphalia.methods.estimates.plots import interval_plot
from westphalia.methods.period_axis import along_periods
from westphalia.words import heading

SHARES = ("rho", "psi")


def forest(
    coefficients: pd.DataFrame, slopes: Sequence[str], labels: Mapping[str, str], title: str, outcome: str
) -> alt.VConcatChart:
    """`title` is that of the slopes' axis. ρ and ψ are shares, so they have an axis of their own."""

    def panel(terms: Sequence[str], axis_title: str) -> alt.LayerChart:
        # Every model has a row for every term, if only an empty one, so that it has one colour in both panels.
        cells = pd.MultiIndex.from_product([terms, coefficients["model"].unique()], names=["term", "model"])
        rows = coefficients.set_index(["term", "model"]).reindex(cells).reset_index()
        return interval_plot(rows.assign(label=rows["term"].map(labels)), axis_title)

    shares = [term for term in SHARES if term in labels]
    panels = [panel(slopes, title), *([panel(shares, "Share, from 0 to 1")] if shares else [])]
    subtitle = f"The outcome: {outcome}."
    return alt.vconcat(*panels, title=alt.Title("The estimates of each model", subtitle=subtitle))


def predictive_check(periods: pd.DataFrame, statistics: pd.DataFrame, model: str, outcome: str) -> alt.VConcatChart:
    """The first column of `periods` has their labels."""
    periods, axis = along_periods(periods, periods.columns[0])
    means = alt.Chart(periods, width=WIDTH, height=190).encode(x=axis)
    band = means.mark_area(opacity=0.3) if len(periods) > 1 else means.mark_rule(opacity=0.3, strokeWidth=12)
    band = band.encode(y=alt.Y("low:Q", title="Mean outcome"), y2="high:Q")
    panels = []
    for name, row in statistics.groupby("statistic", sort=False):
        base = alt.Chart(row, width=185, height=30, title=alt.Title(name, fontSize=11, fontWeight="normal", offset=4))
        across = alt.X("low:Q", title=None).scale(zero=False, padding=15).axis(tickCount=3)
        interval = base.mark_bar(height=12, opacity=0.3).encode(x=across, x2="high:Q")
        panels.append(interval + base.mark_circle(color="black", size=50, opacity=1).encode(x="observed:Q"))
    title = alt.Title(
        "What the best model simulates, and what happened",
        subtitle=[
            f"The outcome: {outcome}. The model: {model}.",
            "Points: observed. Bands: the central 94% of simulations. The last two test for clustering.",
        ],
    )
    dots = means.mark_circle(color="black", size=18, opacity=1).encode(y="observed:Q")
    return alt.vconcat(band + dots, alt.hconcat(*panels), title=title)


def comparison(ranked: pd.DataFrame) -> alt.LayerChart:
    spans = ranked[["model", "elpd_difference"]].assign(
        low=ranked["elpd_difference"] - 2 * ranked["difference_se"],
        high=ranked["elpd_difference"] + 2 * ranked["difference_se"],
    )
    base = alt.Chart(spans).encode(y=alt.Y("model:N", title=None, sort=list(ranked["model"])).axis(labelLimit=0))
    axis = alt.X("low:Q", title="Predictive fit (ELPD), less that of the model ranked first")
    layers = [
        base.mark_rule(strokeWidth=1.5).encode(x=axis, x2="high:Q"),
        base.mark_circle(size=60, opacity=1).encode(x="elpd_difference:Q"),
    ]
    title = alt.Title(
        "How well each model predicts rows that it did not see",
        subtitle="By PSIS-LOO, with two standard errors. A line that reaches 0 is no worse.",
    )
    return alt.LayerChart(layer=layers, width=480, height=32 * len(ranked), title=title)


def roc(curves: pd.DataFrame, scores: pd.DataFrame) -> alt.LayerChart:
    labels = {row.training: f"{heading(row.training)} (AUC {row.auc:.3f})" for row in scores.itertuples()}
    lines = (
        alt.Chart(curves.assign(training=curves["training"].map(labels)))
        .mark_line(strokeWidth=1.5)
        .encode(
            *dashed("training", "Fitted to", list(labels.values())),
            x=alt.X("false_positive_rate:Q", title="False positive rate"),
            y=alt.Y("true_positive_rate:Q", title="True positive rate"),
        )
    )
    ends = pd.DataFrame({"x": [0, 1], "y": [0, 1]})
    chance = alt.Chart(ends).mark_line(color=GREY, strokeWidth=1).encode(x="x:Q", y="y:Q")
    first = scores.iloc[0]
    title = alt.Title(
        "Predicting all other rows",
        subtitle=f"Each fit saw {first['rows']:,} rows with {first['events']:,} events. The diagonal is chance.",
    )
    return alt.LayerChart(layer=[lines, chance], width=340, height=340, title=title)
