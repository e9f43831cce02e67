"""An analysis's tables as CSV, and its figures as PNG in one style."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from westphalia.output.spreadsheet import as_csv

if TYPE_CHECKING:
    import altair as alt

OKABE_ITO = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555"]
"""Colours that colour-blind readers can tell apart."""
THEME = {
    "view": {"stroke": None},
    "axis": {"gridColor": "#eee", "labelFontSize": 11, "titleFontWeight": "normal"},
    "title": {"anchor": "start", "fontSize": 15, "offset": 12, "subtitleColor": "#555"},
    "mark": {"color": OKABE_ITO[0]},
    "range": {"category": OKABE_ITO},
}
STYLE = {"config": THEME, "padding": 14}


def render(tables: Mapping[str, pd.DataFrame], figures: Mapping[str, "alt.TopLevelMixin"]) -> dict[str, bytes]:
    """The files' contents by name."""
    import altair as alt
    import vl_convert

    files = {}
    for name, frame in tables.items():
        periods = {column: "str" for column, kind in frame.dtypes.items() if isinstance(kind, pd.PeriodDtype)}
        files[f"{name}.csv"] = as_csv(pa.Table.from_pandas(frame.astype(periods), preserve_index=False))
    with alt.data_transformers.disable_max_rows():
        for name, figure in figures.items():
            files[f"{name}.png"] = vl_convert.vegalite_to_png(figure.to_dict() | STYLE, scale=2)
    return files
