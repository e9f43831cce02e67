"""The figures of a latent factor model."""

import altair as alt
import numpy as np
import pandas as pd

from westphalia.methods.charts import GREY
from westphalia.methods.latent_factors.fit_statistics import STATISTICS

SHOWN_AT_EACH_END = 15
LABELLED = 20
SIDE = 380
LONGEST_NAME = 110
"""Pixels. Half of it is kept free on either side of the points."""
OBSERVED = "#d62728"


def effects_plot(units: pd.DataFrame) -> alt.HConcatChart:
    """The units with the highest and the lowest additive effects."""
    panels = []
    for column in [name for name in ("effect", "sender_effect", "receiver_effect") if name in units]:
        ranked = units[["name", column, f"{column}_low", f"{column}_high"]].sort_values(column, ascending=False)
        title = f"{column.replace('_', ' ').capitalize()}, with its 95% interval"
        if len(ranked) > 2 * SHOWN_AT_EACH_END:
            ranked = pd.concat([ranked.head(SHOWN_AT_EACH_END), ranked.tail(SHOWN_AT_EACH_END)])
            title += f": the {SHOWN_AT_EACH_END} highest and lowest"
        # Two units may have one name, so the axis counts places and only shows the names.
        axis = alt.Axis(labelExpr="slice(datum.value, 4)", ticks=False, domain=False, title=None)
        ranked["place"] = [f"{place:03d} {name}" for place, name in enumerate(ranked["name"])]
        base = alt.Chart(ranked).encode(y=alt.Y("place:O", axis=axis))
        points = base.mark_point(filled=True, opacity=1).encode(x=alt.X(f"{column}:Q", title=title))
        intervals = base.mark_rule().encode(x=f"{column}_low:Q", x2=f"{column}_high:Q")
        zero = alt.Chart(pd.DataFrame({"zero": [0]})).mark_rule(color=GREY, strokeDash=[4, 3]).encode(x="zero:Q")
        panels.append(alt.layer(zero, intervals, points).properties(width=SIDE, height=14 * len(ranked)))
    return alt.hconcat(*panels).resolve_scale(y="independent")


def positions_plot(units: pd.DataFrame, dimensions: pd.DataFrame) -> alt.HConcatChart:
    """The first two dimensions, or the only one against the additive effect. The outermost units are named."""
    panels = []
    for role in ["sender_", "receiver_"] if "sender_effect" in units else [""]:
        titles = [
            f"Dimension {dimension}: the outcome is higher between {'opposite' if strength < 0 else 'like'} signs"
            if not role
            else f"Dimension {dimension}, as {role.rstrip('_')}"
            for dimension, strength in dimensions["strength"].items()
        ]
        second = f"{role}position_2" if len(titles) > 1 else f"{role}effect"
        points = pd.DataFrame({"name": units["name"], "x": units[f"{role}position_1"], "y": units[second]})
        x = alt.X("x:Q", title=titles[0]).scale(padding=LONGEST_NAME // 2)
        y = alt.Y("y:Q", title=[*titles, "Additive effect"][1]).scale(padding=20)
        dots = alt.Chart(points).mark_circle(size=35).encode(x, y, tooltip="name:N")
        names = (
            alt.Chart(_legible(points)).mark_text(dy=-8, fontSize=10, limit=LONGEST_NAME).encode(x, y, text="name:N")
        )
        panels.append((dots + names).properties(width=SIDE, height=SIDE))
    return alt.hconcat(*panels)


def _legible(points: pd.DataFrame) -> pd.DataFrame:
    """From the outside in, the points whose names do not run into one that is already there."""
    pixels = points[["x", "y"]].to_numpy() / np.ptp(points[["x", "y"]].to_numpy(), axis=0) * (SIDE - LONGEST_NAME)
    half_widths = np.minimum(3 * points["name"].str.len().to_numpy(), LONGEST_NAME / 2) + 2
    chosen: list[int] = []
    for place in np.argsort(-np.linalg.norm(pixels, axis=1)):
        gaps = np.abs(pixels[chosen] - pixels[place])
        if (
            len(chosen) < LABELLED
            and ((gaps[:, 0] > half_widths[chosen] + half_widths[place]) | (gaps[:, 1] > 12)).all()
        ):
            chosen.append(place)
    return points.iloc[chosen]


def fit_plot(goodness_of_fit: pd.DataFrame, simulations: pd.DataFrame) -> alt.ConcatChart:
    """For each statistic, a histogram of the simulated networks and a line at the observed one."""
    panels = []
    for statistic, observed in goodness_of_fit["observed"].items():
        networks, edges = np.histogram(simulations[statistic].dropna(), bins=15)
        bins = pd.DataFrame({"start": edges[:-1], "end": edges[1:], "networks": networks, "zero": 0})
        x = alt.X("start:Q", title=STATISTICS[str(statistic)]).scale(zero=False, padding=15).axis(tickCount=4)
        y = alt.Y("networks:Q", title="Simulated networks")
        bars = alt.Chart(bins).mark_rect(color=GREY).encode(x, y, x2="end:Q", y2="zero:Q")
        mark = alt.Chart(pd.DataFrame({"start": [observed]})).encode(x)
        line = mark.mark_rule(color=OBSERVED, strokeWidth=2)
        label = mark.mark_text(color=OBSERVED, text="Observed", y=0, dy=-7)
        panels.append((bars + line + label).properties(width=200, height=130))
    return alt.concat(*panels, columns=3)
