"""The figures of `sar`."""

import altair as alt
import pandas as pd

from westphalia.analytics.bayes.replication import Replication
from westphalia.methods.charts import GREY, WIDTH, year_axis


def forest(coefficients: pd.DataFrame, terms: list[str]) -> alt.LayerChart:
    models = list(coefficients["model"].unique())
    base = alt.Chart(coefficients[coefficients["term"] != "intercept"]).encode(
        y=alt.Y("term:N", title=None, sort=terms).axis(grid=True, tickBand="extent", labelLimit=260),
        yOffset=alt.YOffset("model:N", sort=models),
        color=alt.Color("model:N", title="Model", sort=models),
    )
    title = alt.Title(
        "Coefficients", subtitle="Posterior means and 94% HDIs, per standard deviation of a covariate or factor."
    )
    layers = [
        alt.Chart(pd.DataFrame({"zero": [0]})).mark_rule(color=GREY).encode(x="zero:Q"),
        base.mark_rule(strokeWidth=1.5).encode(x=alt.X("hdi_low:Q", title=None), x2="hdi_high:Q"),
        base.mark_circle(size=28, opacity=1).encode(x="mean:Q"),
    ]
    return alt.LayerChart(layer=layers, width=480, height=len(terms) * (10 + 6 * len(models)), title=title)


def predictive_check(replication: Replication, model: str, outcome: str) -> alt.VConcatChart:
    years = alt.Chart(replication.years, width=WIDTH, height=190).encode(x=year_axis())
    band = years.mark_area(opacity=0.3).encode(y=alt.Y("low:Q", title=f"Mean of {outcome}"), y2="high:Q")
    panels = []
    for name, row in replication.statistics.groupby("statistic", sort=False):
        base = alt.Chart(row, width=185, height=30, title=alt.Title(name, fontSize=11, fontWeight="normal", offset=4))
        across = alt.X("low:Q", title=None).scale(zero=False, padding=15).axis(tickCount=3)
        interval = base.mark_bar(height=12, opacity=0.3).encode(x=across, x2="high:Q")
        panels.append(interval + base.mark_circle(color="black", size=50, opacity=1).encode(x="observed:Q"))
    title = alt.Title(
        f"Posterior predictive check of the model {model}",
        subtitle="Black: observed. Blue: the central 94% of simulations. The last two test for clustering.",
    )
    dots = years.mark_circle(color="black", size=18, opacity=1).encode(y="observed:Q")
    return alt.vconcat(band + dots, alt.hconcat(*panels), title=title)


def comparison(ranked: pd.DataFrame) -> alt.LayerChart:
    spans = ranked.assign(
        low=ranked["elpd_difference"] - 2 * ranked["difference_se"],
        high=ranked["elpd_difference"] + 2 * ranked["difference_se"],
    )
    base = alt.Chart(spans).encode(y=alt.Y("model:N", title=None, sort=list(ranked["model"])))
    layers = [
        base.mark_rule(strokeWidth=1.5).encode(x=alt.X("low:Q", title="ELPD, less the best model's"), x2="high:Q"),
        base.mark_circle(size=60, opacity=1).encode(x="elpd_difference:Q"),
    ]
    title = alt.Title("The models by PSIS-LOO", subtitle="With two standard errors. A line that reaches 0 is no worse.")
    return alt.LayerChart(layer=layers, width=480, height=32 * len(ranked), title=title)


def roc(curves: pd.DataFrame, scores: pd.DataFrame) -> alt.LayerChart:
    labels = {row.training: f"{row.training} (AUC {row.auc:.3f})" for row in scores.itertuples()}
    lines = (
        alt.Chart(curves.assign(training=curves["training"].map(labels)))
        .mark_line(strokeWidth=1.5)
        .encode(
            x=alt.X("false_positive_rate:Q", title="False positive rate"),
            y=alt.Y("true_positive_rate:Q", title="True positive rate"),
            color=alt.Color("training:N", title="Fitted to", sort=list(labels.values())).legend(labelLimit=260),
        )
    )
    ends = pd.DataFrame({"x": [0, 1], "y": [0, 1]})
    chance = alt.Chart(ends).mark_line(color=GREY, strokeWidth=1, strokeDash=[3, 3]).encode(x="x:Q", y="y:Q")
    first = scores.iloc[0]
    title = alt.Title(
        "Predicting all other dyad-years",
        subtitle=f"Each fit saw {first['rows']:,} rows with {first['events']:,} events. Dashed: chance.",
    )
    return alt.LayerChart(layer=[lines, chance], width=340, height=340, title=title)
