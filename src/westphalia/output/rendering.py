"""An analysis's tables as CSV, and its figures as SVG and PNG in one style."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from westphalia.output.palette import OKABE_ITO
from westphalia.output.spreadsheet import as_csv

if TYPE_CHECKING:
    import altair as alt

THEME = {
    "aria": False,  # Its label for every mark is most of an SVG's size.
    "view": {"stroke": None},
    "header": {"labelFontSize": 12},
    "legend": {"labelFontSize": 11, "labelLimit": 320, "titleLimit": 320},
    "axis": {"gridColor": "#eee", "labelFontSize": 11, "titleFontWeight": "normal"},
    "title": {"anchor": "start", "fontSize": 15, "offset": 12, "subtitleColor": "#555"},
    "mark": {"color": OKABE_ITO[0]},
    "range": {"category": OKABE_ITO},
}
STYLE = {"config": THEME, "padding": 14}
FONTS = "Liberation Sans,Arial,Helvetica,Roboto,DejaVu Sans Condensed,sans-serif"
"""A figure is laid out for the first. In a viewer whose own sans-serif is wider, the labels would be cut off."""


def render(
    tables: Mapping[str, pd.DataFrame], figures: Mapping[str, "alt.TopLevelMixin"], *, pdf: bool = False
) -> dict[str, bytes]:
    """The files' contents by name. A figure is laid out once, and its other forms are made from the SVG."""
    import altair as alt
    import vl_convert

    files = {}
    for name, frame in tables.items():
        periods = {column: "str" for column, kind in frame.dtypes.items() if isinstance(kind, pd.PeriodDtype)}
        files[f"{name}.csv"] = as_csv(pa.Table.from_pandas(frame.astype(periods), preserve_index=False))
    with alt.data_transformers.disable_max_rows():
        for name, figure in figures.items():
            svg = vl_convert.vegalite_to_svg(figure.to_dict() | STYLE)
            files[f"{name}.svg"] = svg.replace('font-family="sans-serif"', f'font-family="{FONTS}"').encode()
            files[f"{name}.png"] = vl_convert.svg_to_png(svg, scale=2)
            if pdf:
                files[f"{name}.pdf"] = vl_convert.svg_to_pdf(svg)
    return files


def descriptions(figures: Mapping[str, "alt.TopLevelMixin"], captions: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """By name, each figure's `title`, and its `caption`, which is by default its subtitle. Either may be empty."""
    described = {}
    for name, figure in figures.items():
        title = getattr(figure, "title", None)
        text, subtitle = _words(getattr(title, "text", title)), _words(getattr(title, "subtitle", None))
        described[name] = {"title": text, "caption": captions.get(name, subtitle)}
    return described


def _words(text: object) -> str:
    """Altair has a string, a list of lines, or its mark for what is not set."""
    if isinstance(text, list | tuple):
        return " ".join(text)
    return text if isinstance(text, str) else ""
