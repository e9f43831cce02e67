"""What the figures share: series over the periods, periods as steps, and a small network drawn on a circle."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import altair as alt
import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from westphalia.methods.charts import DARK, GREY, WIDTH
from westphalia.methods.period_axis import along_periods, axis_title
from westphalia.network.periods import span
from westphalia.network.temporal import Keys

Titled = Sequence[tuple[str, str]]
"""Columns to draw, each with its title."""
RADIUS = 105
"""Pixels, as are all places here."""
PANEL_WIDTH, PANEL_HEIGHT = 540, 290


def series(periods: pd.DataFrame, keys: Keys, columns: Titled) -> list[alt.Chart]:
    """A line for each column, in a panel of its own under its title: one axis for two scales would suggest a fit."""
    rows, axis = along_periods(periods[[keys.time, *dict(columns)]], keys.time)
    line = alt.Chart(rows, width=WIDTH, height=120).mark_line(color=DARK, point=len(rows) == 1)
    return [line.encode(x=axis, y=alt.Y(f"{name}:Q", title=title).scale(zero=False)) for name, title in columns]


def in_steps(rows: pd.DataFrame, keys: Keys, labelled: int) -> tuple[pd.DataFrame, alt.X]:
    """The rows, which are in order, with their period as a step from `start` to `end`; and an axis for `start`.

    All steps are equally wide, and about so many are `labelled`.
    """
    places, periods = pd.factorize(rows[keys.time])
    names = [span(period, period) for period in periods.tolist()]
    every = next((step for step in (1, 2, 5, 10, 20, 50) if len(names) <= step * labelled), len(names) // labelled)
    round_numbers = [place for place, name in enumerate(names) if name.isdigit() and int(name) % every == 0]
    ticks = round_numbers or list(range(0, len(names), every))
    axis = alt.X("start:Q", title=axis_title(keys.time)).scale(domain=[-0.5, len(names) - 0.5], nice=False)
    axis = axis.axis(values=ticks, labelExpr=f"{json.dumps(names)}[datum.value]", grid=False, labelFlush=False)
    return rows.drop(columns=keys.time).assign(start=places - 0.5, end=places + 0.5), axis


def runs(steps: pd.DataFrame, row: str, value: str) -> pd.DataFrame:
    """For each `row`, the stretches of steps with one `value`, each with its `start`, `end` and `middle`."""
    steps = steps.dropna(subset=value).astype({value: int}).sort_values([row, "start"])
    before = steps.shift()
    begins = (steps[row] != before[row]) | (steps[value] != before[value]) | (steps["start"] != before["end"])
    joined = steps.groupby(begins.cumsum().to_numpy()).agg({row: "first", value: "first", "start": "min", "end": "max"})
    return joined.assign(middle=(joined["start"] + joined["end"]) / 2)


def circle(
    ties: pd.DataFrame,
    keys: Keys,
    title: str,
    labels: pd.Series | None = None,
    *,
    directed: bool = False,
    filled: Collection[Any] | None = None,
    marks: Mapping[Any, Any] | None = None,
) -> alt.LayerChart:
    """From a row per tie. With `filled`, all other units are hollow; and `marks` go before the names."""
    first, second = keys.pair
    names = dict(zip([*ties[first], *ties[second]], [*ties["name1"], *ties["name2"]], strict=True))
    names |= {unit: f"({mark}) {names[unit]}" for unit, mark in (marks or {}).items()}
    units = pd.DataFrame({"id": list(names), "name": list(names.values())})
    ends = [pd.Index(units["id"]).get_indexer(ties[end]) for end in keys.pair]
    linked = coo_array((np.ones(len(ties)), ends), shape=(len(units),) * 2).tocsr()
    order = np.argsort(reverse_cuthill_mckee(linked)) if len(ties) else np.zeros(0)
    around = np.exp(2j * np.pi * (order + 0.5) / max(len(units), 1)) * -1j
    places = RADIUS * around
    start, end = places[ends[0]], places[ends[1]]
    along = (end - start) / np.abs(end - start)
    hollow = ~units["id"].isin(names if filled is None else filled)

    def at(points: np.ndarray, **columns: object) -> alt.Chart:
        rows = pd.DataFrame({"x": PANEL_WIDTH / 2 + points.real, "y": PANEL_HEIGHT / 2 + points.imag, **columns})
        return alt.Chart(rows).encode(x=alt.X("x:Q").scale(None), y=alt.Y("y:Q").scale(None))

    layers = [
        at(start, x2=PANEL_WIDTH / 2 + end.real, y2=PANEL_HEIGHT / 2 + end.imag)
        .mark_rule(color=GREY)
        .encode(x2="x2", y2="y2")
    ]
    if directed:
        tips = at(end - 11 * along, angle=np.angle(along, deg=True) + 90)
        layers.append(
            tips.mark_point(shape="triangle", filled=True, color=GREY, size=60, opacity=1).encode(
                angle=alt.Angle("angle:Q").scale(None)
            )
        )
    if labels is not None:
        # Nearer to the start than to the end, so that the labels of two opposite arrows do not meet.
        beside = 0.62 * start + 0.38 * end
        inwards = 1j * along * np.where((beside.conj() * 1j * along).real > 0, -1, 1)
        layers.append(
            at(beside + 14 * inwards, text=labels.to_numpy()).mark_text(fontSize=10, color="#555").encode(text="text:N")
        )
    layers.append(at(places).mark_circle(size=130, opacity=1))
    layers.append(at(places[hollow]).mark_circle(size=60, opacity=1, color="white"))
    sides: dict[Literal["left", "right"], np.ndarray] = {"left": around.real >= 0, "right": around.real < 0}
    for align, side in sides.items():
        named = at((RADIUS + 13) * around[side], text=units["name"][side].to_numpy())
        layers.append(
            named.mark_text(align=align, fontSize=11, limit=PANEL_WIDTH / 2 - RADIUS - 13).encode(text="text:N")
        )
    return alt.LayerChart(
        layer=layers, width=PANEL_WIDTH, height=PANEL_HEIGHT, title=alt.Title(title, anchor="middle", fontSize=12)
    )
