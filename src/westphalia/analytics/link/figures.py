"""A pair's timeline, and its curve of mutual information."""

import altair as alt
import pandas as pd

from westphalia.methods.charts import GREY, WIDTH
from westphalia.states.days import SIGNS

POINTS = 1500


def timeline(spells: pd.DataFrame, label: str) -> alt.Chart:
    """In years as numbers, since Vega's own dates go by the time zone."""
    first, last = (pd.to_datetime(spells[end]) for end in ("first_day", "last_day"))
    rows = pd.DataFrame(
        {
            "sign": spells["sign"],
            "start": first.dt.year + (first.dt.dayofyear - 1) / 366,
            "end": last.dt.year + last.dt.dayofyear / 366,
        }
    )
    colour = alt.Scale(domain=list(SIGNS), range=["#0072B2", "#bbb", "#D55E00"])
    title = alt.Title(label, subtitle="A spell is at least one pixel wide. In a gap, one of the two was not a member.")
    return (
        alt.Chart(rows, width=WIDTH, height=105, title=title)
        .mark_rect(strokeWidth=0.8)
        .encode(
            x=alt.X("start:Q", title=None).axis(format="d", tickMinStep=1).scale(nice=False, zero=False),
            x2="end:Q",
            y=alt.Y("sign:N", title=None).scale(domain=list(SIGNS), paddingInner=0.25),
            fill=alt.Fill("sign:N", scale=colour, legend=None),
            stroke=alt.Stroke("sign:N", scale=colour, legend=None),
        )
    )


def information(curve: pd.DataFrame, lag: int | None, label: str) -> alt.LayerChart:
    across = alt.X("delay_days:Q", title="Delay (days)").scale(nice=False).axis(tickCount=8)
    layers = [
        alt.Chart(curve.iloc[:: len(curve) // POINTS + 1])
        .mark_line()
        .encode(x=across, y=alt.Y("mutual_information:Q", title="Mutual information (nats)")),
        alt.Chart(curve[curve["delay_days"] == lag]).mark_rule(color=GREY, strokeDash=[4, 3]).encode(x=across),
    ]
    subtitle = f"Dashed: the lag, {lag:,} days." if lag else "The curve has no minimum."
    return alt.LayerChart(
        layer=layers, width=WIDTH, height=240, title=alt.Title(f"The memory of {label}", subtitle=subtitle)
    )
