"""A small network of named states, drawn on a circle."""

from collections.abc import Collection
from typing import Literal

import altair as alt
import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from westphalia.methods.charts import GREY

RADIUS = 105
"""Pixels, as are all places here."""
WIDTH, HEIGHT = 540, 290


def network(
    ties: pd.DataFrame,
    title: str,
    labels: pd.Series | None = None,
    *,
    directed: bool = False,
    filled: Collection[int] | None = None,
) -> alt.LayerChart:
    """From `ccode1`, `ccode2`, `name1` and `name2`. With `filled`, all other states are drawn hollow."""
    names = dict(zip([*ties["ccode1"], *ties["ccode2"]], [*ties["name1"], *ties["name2"]], strict=True))
    states = pd.DataFrame({"ccode": list(names), "name": list(names.values())})
    ends = [pd.Index(states["ccode"]).get_indexer(ties[end]) for end in ("ccode1", "ccode2")]
    linked = coo_array((np.ones(len(ties)), ends), shape=(len(states),) * 2).tocsr()
    order = np.argsort(reverse_cuthill_mckee(linked)) if len(ties) else np.zeros(0)
    around = np.exp(2j * np.pi * (order + 0.5) / max(len(states), 1)) * -1j
    places = RADIUS * around
    start, end = places[ends[0]], places[ends[1]]
    along = (end - start) / np.abs(end - start)
    hollow = ~states["ccode"].isin(names if filled is None else filled)

    def at(points: np.ndarray, **columns: object) -> alt.Chart:
        rows = pd.DataFrame({"x": WIDTH / 2 + points.real, "y": HEIGHT / 2 + points.imag, **columns})
        return alt.Chart(rows).encode(x=alt.X("x:Q").scale(None), y=alt.Y("y:Q").scale(None))

    layers = [
        at(start, x2=WIDTH / 2 + end.real, y2=HEIGHT / 2 + end.imag).mark_rule(color=GREY).encode(x2="x2", y2="y2")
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
        named = at((RADIUS + 13) * around[side], text=states["name"][side].to_numpy())
        layers.append(named.mark_text(align=align, fontSize=11, limit=WIDTH / 2 - RADIUS - 13).encode(text="text:N"))
    return alt.LayerChart(
        layer=layers, width=WIDTH, height=HEIGHT, title=alt.Title(title, anchor="middle", fontSize=12)
    )
