"""The report's analyses, of the states and of a user's networks: each one's question, answer, figures and tables."""

import base64
import csv
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from PIL import Image

from westphalia.files import read_record
from westphalia.output.findings import IN_WORDS, Answer, sentences
from westphalia.output.formulas import as_it_was
from westphalia.output.result_folders import holds_result, recorded
from westphalia.provenance.manifest import OF_A_FIT
from westphalia.publish.contents import Contents
from westphalia.publish.network_results import NetworkResults
from westphalia.schema.elements import Row

MOST_ROWS = 1000
"""A longer table is only named."""


@dataclass(frozen=True, kw_only=True)
class Result:
    name: str
    run: Row
    exports: Path
    network: NetworkResults | None = None

    @property
    def folder(self) -> Path:
        return (self.network.folder if self.network else self.exports) / self.name

    @cached_property
    def files(self) -> list[Path]:
        """None, unless the folder holds this very run. After a restore, say, the graph has the run alone."""
        if not holds_result(self.folder, self.run["id"]):
            return []
        return [self.folder / Path(name).name for name in recorded(self.folder)["files"]]

    def opening(self) -> Row:
        """What the list of analyses shows, and other pages need."""
        answer = Answer.of(self.run)
        manifest = read_record(self.folder / OF_A_FIT) if self.files else {}
        return {
            "name": self.name,
            "network": self.network and self.network.name,
            "title": answer.title,
            "question": answer.question,
            "finding": answer.finding,
            "verdict": answer.verdict and IN_WORDS[answer.verdict],
            "detail": sentences(answer.detail),
            "blocRestsOn": json.loads(self.run["metrics"]).get("bloc_rests_on"),
            "sources": list(manifest.get("sources", ())),
            "folder": self.folder.relative_to(self.exports.parent).as_posix(),
        }

    def details(self) -> Row:
        """What only its own page shows."""
        described = recorded(self.folder).get("figures", {})
        tables = {file.name: _table(file) for file in self.files if file.suffix == ".csv"}
        return {
            "figures": [
                _figure(file, self.files) | _words(file.stem, described.get(file.stem, {}))
                for file in self.files
                if file.suffix == ".png"
            ],
            "tables": [table for table in tables.values() if table],
            "leftOut": [name for name, table in tables.items() if not table],
            "members": self.network.bloc_members if self.network and self.name == "latent" else [],
        }


def results(contents: Contents, exports: Path) -> list[Result]:
    """Those of the states, and then those of each network, in the order in which they run."""
    runs = contents.runs
    of_states = [Result(name=name, run=runs[name], exports=exports) for name in contents.analyses if name in runs]
    return of_states + [
        Result(name=name, run=run, exports=exports, network=network)
        for network in contents.networks
        for name, run in network.runs.items()
    ]


def _words(name: str, described: Row) -> Row:
    title = described.get("title") or name.replace("_", " ").capitalize()
    return {"title": title, "caption": described.get("caption") or title}


def _figure(png: Path, files: Sequence[Path]) -> Row:
    """As SVG, if the result has that too. A PNG is drawn at twice its size, and looks the same with 256 colours."""
    if (svg := png.with_suffix(".svg")) in files:
        return {"svg": svg.read_text(encoding="utf-8", errors="replace")}
    with Image.open(png) as image:
        image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(packed := io.BytesIO(), "PNG")
    return {"png": base64.b64encode(packed.getvalue()).decode(), "size": [image.width // 2, image.height // 2]}


def _table(file: Path) -> Row | None:
    with file.open(encoding="utf-8", errors="replace", newline="") as text:
        lines = [list(map(as_it_was, line)) for line in islice(csv.reader(text), MOST_ROWS + 2)]
    if not 0 < len(lines) <= MOST_ROWS + 1:
        return None
    return {"name": file.stem, "columns": lines[0], "rows": lines[1:]}
