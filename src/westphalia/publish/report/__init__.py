"""The report: one HTML file with its data, its figures and Vega-Lite inside. It makes no request of any kind.

The data are in parts, each gzipped JSON in base64, so no name can end the element that holds it. The page unpacks
`main` when it opens, and any other when it is first needed.
"""

import base64
import gzip
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from string import Template

import vl_convert
from pydantic_core import to_json

from westphalia.errors import WestphaliaError
from westphalia.files import write_if_changed
from westphalia.output.palette import OKABE_ITO
from westphalia.publish.contents import Contents
from westphalia.publish.report import months
from westphalia.publish.report.analyses import results
from westphalia.publish.report.geography import geography
from westphalia.publish.report.states import states
from westphalia.publish.report.tables import Star
from westphalia.publish.report.ties import shared_igos, ties
from westphalia.publish.report.watchlists import watchlists
from westphalia.schema.elements import Row

SCRIPTS = (
    *("elements", "words", "data", "address", "conflicts", "treaties"),
    *("tables", "tooltip", "years", "charts", "search", "camera", "map", "scenes", "blocs", "profile"),
    *("world", "state", "pair", "latest", "watchlist", "analyses", "sources", "pages"),
)
"""They are joined in this order into one module: the data, what pages are built of, and the pages."""


def write_report(
    path: Path, contents: Contents, tables: Path, exports: Path, changes: Sequence[str], *, simulated: bool, cache: Path
) -> None:
    """`tables` is the folder of the star schema, and `exports` has the analyses' folders."""
    star, analyses = Star(tables), results(contents, exports)
    parts: dict[str, object] = {
        "main": {
            "world": _world(contents, star, simulated=simulated) if contents.has_states else None,
            "analyses": [analysis.opening() for analysis in analyses],
            "blocColors": OKABE_ITO,
            "changes": changes,
            "simulated": simulated,
            "publishedAt": contents.published_at,
        }
    }
    parts |= {f"analysis-{at}": analysis.details() for at, analysis in enumerate(analyses)}
    if contents.has_states:
        parts["igos"] = shared_igos(star)
        parts["months"] = months.latest_months(contents, star)
        parts["watchlists"] = watchlists(contents, star, exports)
    page = Template(_text("page.html")).substitute(
        style=_text("style.css"),
        parts="\n".join(_packed(name, data) for name, data in parts.items()),
        library=vega_library(cache),
        script="\n".join(_text(f"scripts/{name}.js") for name in SCRIPTS),
    )
    path.write_text(page, encoding="utf-8")


def vega_library(cache: Path) -> str:
    """Vega-Lite as one script. Bundling it takes seconds, in which no other thread runs, so it is kept in `cache`."""
    kept = cache / f"vl-convert-{version('vl-convert-python')}.js"
    if kept.is_file():
        return kept.read_text(encoding="utf-8")
    library: str = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    with suppress(WestphaliaError):  # With a read-only cache it is merely bundled again.
        write_if_changed(kept, library.encode())
    return library


def _world(contents: Contents, star: Star, *, simulated: bool) -> Row:
    history = contents.history
    described = ("source", "title", "version", "url", "first_year", "last_year", "licence", "citation")
    return {
        "years": [history.years.first, history.years.last],
        "coverage": {name: {"first": years.first, "last": years.last} for name, years in history.coverage.items()},
        "sources": star.scan("dim_source").select(described).collect().to_dicts(),
        **states(contents, star, simulated=simulated),
        **ties(contents),
        **months.by_year(contents, star),
        **geography(contents),
    }


def _text(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _packed(name: str, data: object) -> str:
    packed = gzip.compress(to_json(data, inf_nan_mode="null"), compresslevel=6, mtime=0)
    return f'<script type="application/gzip" data-part="{name}">{base64.b64encode(packed).decode()}</script>'
