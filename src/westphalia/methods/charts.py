"""Parts that several analyses' figures share."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

import altair as alt

from westphalia.output.palette import DASHES, bloc_colour, bloc_shape

WIDTH = 620
GREY = "#999"
DARK = "#444"


def coloured(field: str, title: str | None, kinds: Sequence[Any]) -> alt.Color:
    """The first kind has the colour of bloc 1, and so on, whichever of them the rows have."""
    colours = [bloc_colour(number) for number in range(1, len(kinds) + 1)]
    return alt.Color(f"{field}:N", title=title).scale(domain=list(kinds), range=colours)


def shaped(field: str, title: str | None, kinds: Sequence[Any]) -> tuple[alt.Color, alt.Shape]:
    """For points, so that kinds differ in shape as well as in colour."""
    shapes = [bloc_shape(number) for number in range(1, len(kinds) + 1)]
    return coloured(field, title, kinds), alt.Shape(f"{field}:N", title=title).scale(domain=list(kinds), range=shapes)


def dashed(field: str, title: str | None, kinds: Sequence[Any]) -> tuple[alt.Color, alt.StrokeDash]:
    """For lines, so that kinds differ in their dashes as well as in colour."""
    dashes = alt.Scale(domain=list(kinds), range=list(islice(cycle(DASHES), len(kinds))))
    legend = alt.Legend(symbolSize=700)
    return coloured(field, title, kinds).legend(legend), alt.StrokeDash(f"{field}:N", title=title, scale=dashes)
