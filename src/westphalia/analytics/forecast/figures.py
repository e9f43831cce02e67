"""The watchlist, and how forecasts fared."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd
from scipy.stats import beta
from sklearn.metrics import average_precision_score, precision_recall_curve

from westphalia.analytics.forecast.models import Probabilities
from westphalia.methods.charts import GREY
from westphalia.states.years import Years

SHOWN = 20
BINS = [0, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 1]
FLOOR = 1e-5


def watchlists(years: Sequence[pd.DataFrame]) -> alt.VConcatChart:
    return alt.vconcat(*map(_watchlist, years), spacing=30).resolve_scale(x="shared")


def _watchlist(pairs: pd.DataFrame) -> alt.Chart:
    top, first = pairs.head(SHOWN), pairs.iloc[0]
    title = alt.Title(
        f"The likeliest dispute onsets in {first['year']}",
        subtitle=f"By the model {first['model']}, on data through {first['data_through']} and disputes through "
        f"{first['disputes_through']}.",
    )
    return (
        alt.Chart(top[["probability"]].assign(pair=top["name1"] + " – " + top["name2"]), width=380, title=title)
        .mark_bar()
        .encode(
            x=alt.X("probability:Q", title="Probability of an onset").axis(format="%"),
            y=alt.Y("pair:N", title=None, sort=None).axis(labelLimit=320),
        )
    )


def precision_recall(onset: pd.Series, predictions: Mapping[str, Probabilities], test: Years) -> alt.Chart:
    curves = [pd.DataFrame(columns=["recall", "precision", "model"])] if not onset.any() else []
    for name, probabilities in predictions.items() if onset.any() else ():
        precision, recall, _ = precision_recall_curve(onset, probabilities)
        points = pd.DataFrame({"recall": recall, "precision": precision})[:-1].query("recall > 0")
        label = f"{name} ({average_precision_score(onset, probabilities):.3f})"
        curves.append(points.groupby("recall", as_index=False).max().assign(model=label))
    title = alt.Title(f"Precision and recall, {test}", subtitle=f"All dyads. Chance is {onset.mean():.4f}.")
    return (
        alt.Chart(pd.concat(curves), width=440, height=320, title=title)
        .mark_line(interpolate="step-before", strokeWidth=1.5)
        .encode(
            x=alt.X("recall:Q", title="Recall: the share of onsets that were flagged").scale(domain=[0, 1]),
            y=alt.Y("precision:Q", title="Precision: the share of flags that were onsets").scale(domain=[0, 1]),
            color=alt.Color("model:N", title="Model (average precision)", sort=None).legend(labelLimit=260),
        )
    )


def calibration(onset: pd.Series, predictions: Mapping[str, Probabilities], test: Years) -> alt.FacetChart:
    """The intervals are Jeffreys', and take rows as independent."""
    frames = []
    for name, probabilities in predictions.items():
        rows = pd.DataFrame({"predicted": probabilities, "observed": onset.to_numpy()})
        binned = rows.groupby(np.digitize(probabilities, BINS, right=True))
        hits, size = binned["observed"].sum(), binned.size()
        low, high = (beta.ppf(tail, hits + 0.5, size - hits + 0.5) for tail in (0.025, 0.975))
        frames.append(binned.mean().assign(low=low, high=high).clip(lower=FLOOR).assign(model=name))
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
        f"Calibration, {test}",
        subtitle="The share of onsets by predicted probability, with 95% intervals. The dashed line is perfect.",
    )
    panels = panel.facet(alt.Facet("model:N", title=None, sort=list(predictions)), columns=3, title=title)
    return panels.resolve_scale(x="independent")
