"""The report: one HTML file with its data, its figures and Vega-Lite inside. It makes no request of any kind."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

import vl_convert
from PIL import Image
from pydantic_core import to_json

from westphalia.output.result_folders import holds_result, recorded
from westphalia.publish.contents import Contents
from westphalia.publish.report.data import report_data
from westphalia.publish.report.geography import geography
from westphalia.schema.elements import Row

SCRIPTS = ("elements", "data", "charts", "map", "watchlist", "state", "pair", "about", "pages")


def write_report(
    path: Path,
    contents: Contents,
    tables: Path,
    exports: Path,
    captions: Mapping[str, Mapping[str, str]],
    changes: Sequence[str],
    *,
    simulated: bool,
) -> None:
    """`tables` is the folder of the star schema, which has the same numbers as every other export."""
    current = {name: exports / name for name, run in contents.runs.items() if holds_result(exports / name, run["id"])}
    data = report_data(contents, tables, current.get("forecast")) | geography(contents)
    data |= {"changes": changes, "simulated": simulated, "publishedAt": contents.published_at}
    data["analyses"] = [
        {"name": name, "summary": contents.runs[name]["summary"], "figures": list(_figures(current.get(name), own))}
        for name, own in captions.items()
        if name in contents.runs
    ]

    def part(name: str) -> str:
        return files(__name__).joinpath(name).read_text(encoding="utf-8")

    page = Template(part("page.html")).substitute(
        style=part("style.css"),
        library=vl_convert.javascript_bundle(),  # type: ignore[call-arg]
        # With no "<" in it, no name can end the element that holds it.
        data=to_json(data, inf_nan_mode="null").decode().replace("<", "\\u003c"),
        script="\n".join(part(f"{name}.js") for name in SCRIPTS),
    )
    path.write_text(page, encoding="utf-8")


def _figures(folder: Path | None, captions: Mapping[str, str]) -> Iterator[Row]:
    for file in (folder / Path(name).name for name in recorded(folder)["files"]) if folder else ():
        if file.suffix == ".png":
            yield {"caption": captions[file.stem]} | _packed(file)


def _packed(figure: Path) -> Row:
    """With 256 colours a chart looks the same, in far fewer bytes. Figures are drawn at twice their width."""
    with Image.open(figure) as image:
        image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(packed := io.BytesIO(), "PNG")
    return {"image": f"data:image/png;base64,{base64.b64encode(packed.getvalue()).decode()}", "width": image.width // 2}
