"""A regression's effect plots."""

import altair as alt
import pandas as pd

from westphalia.methods.estimates.plots import interval_plot, wrapped
from westphalia.output.palette import OKABE_ITO

PANEL_WIDTH, PANEL_HEIGHT = 190, 130


def effects_plot(effects: pd.DataFrame, prediction: str) -> alt.LayerChart:
    labelled = effects.assign(
        model="", label=effects["label"] + ": " + effects["change"].str.replace(" ", "\N{NO-BREAK SPACE}")
    )
    return interval_plot(labelled, f"Change in the average {prediction.lower()}, with its 95% interval")


def predictions_plot(predictions: pd.DataFrame, prediction: str) -> alt.ConcatChart:
    """A panel for each variable, all on one scale: a curve for an amount, and points for levels."""
    panels = []
    for _, rows in predictions.groupby("variable", sort=False):
        title = wrapped(rows["label"].iloc[0], 34).splitlines()
        base = alt.Chart(rows[["value", "level", "estimate", "low", "high"]], width=PANEL_WIDTH, height=PANEL_HEIGHT)
        centre, band = alt.Y("estimate:Q", title=prediction).scale(zero=False), (alt.Y("low:Q"), alt.Y2("high:Q"))
        if rows["level"].isna().all():
            base = base.encode(x=alt.X("value:Q", title=title).scale(nice=False, zero=False).axis(tickCount=5))
            panels.append(base.mark_area(opacity=0.2).encode(*band) + base.mark_line().encode(centre))
        else:
            base = base.encode(x=alt.X("level:N", title=title, sort=None).axis(labelAngle=0, labelOverlap=True))
            panels.append(
                base.mark_rule(color=OKABE_ITO[0]).encode(*band)
                + base.mark_point(filled=True, opacity=1).encode(centre)
            )
    return alt.concat(*panels, columns=3).resolve_scale(y="shared")
