"""Parts that several analyses' figures share."""

from collections.abc import Iterable, Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError

WIDTH = 620
GREY = "#999"


def year_axis(field: str = "year") -> alt.X:
    return alt.X(f"{field}:Q", title=None).axis(format="d", tickMinStep=1).scale(nice=False, zero=False)


def over_years(years: pd.DataFrame, columns: Mapping[str, str]) -> list[alt.Chart]:
    """A line for each column, in a panel of its own under its label: one axis for two units would suggest a fit."""
    return [
        alt.Chart(years[["year", column]], width=WIDTH, height=120)
        .mark_line()
        .encode(x=year_axis(), y=alt.Y(f"{column}:Q", title=label).scale(zero=False))
        for column, label in columns.items()
    ]


def shown_years(available: Iterable[int], wanted: Sequence[int] | None, usual: Sequence[int]) -> list[int]:
    """Those that were asked for; else the usual ones; else as many, spread evenly over what there is."""
    years = sorted(set(available))
    if not years:
        return []
    if absent := [year for year in wanted or () if year not in years]:
        raise WestphaliaError(f"There is no result for {absent[0]}: the analysis covers {years[0]}–{years[-1]}.")
    if wanted or set(usual) <= set(years):
        return list(wanted or usual)
    return sorted({years[at] for at in np.linspace(len(years) - 1, 0, len(usual)).round().astype(int)})
