"""The colours of every figure and page. Colour never stands alone: a mark also has a shape, a dash or its number."""

OKABE_ITO = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555"]
"""Colours that colour-blind readers can tell apart."""
SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left"]
"""Vega's symbols, one for each colour."""
DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 3], [1, 4], [6, 2, 1, 2, 1, 2]]
"""Of lines, one for each colour."""


def bloc_colour(bloc: int) -> str:
    """The same on every page and in every figure, whichever other blocs are shown. Blocs count from 1."""
    return OKABE_ITO[(bloc - 1) % len(OKABE_ITO)]


def bloc_shape(bloc: int) -> str:
    """When the colours come round again, each has another shape."""
    rounds, place = divmod(bloc - 1, len(SHAPES))
    return SHAPES[(place + rounds) % len(SHAPES)]


def is_dark(colour: str) -> bool:
    """Of these colours, those on which white text reads better than black."""
    return colour in {"#0072B2", "#555555"}
