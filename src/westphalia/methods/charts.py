"""Parts that several analyses' figures share."""

import altair as alt

WIDTH = 620
GREY = "#999"


def year_axis(field: str = "year") -> alt.X:
    return alt.X(f"{field}:Q", title=None).axis(format="d", tickMinStep=1).scale(nice=False, zero=False)
