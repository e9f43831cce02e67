"""Making a panel again from its manifest, and saying whether it is the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Discriminator, Tag, ValidationError

from westphalia.errors import WestphaliaError
from westphalia.files import file_checksum, read_record
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.panels import PanelOptions, read_panel
from westphalia.pipeline.network_panels import NetworkPanelOptions, read_network_panel
from westphalia.provenance import Provenance, manifest
from westphalia.provenance.checksums import ColumnChecksums
from westphalia.publish.panel_files import files_beside, write_panel
from westphalia.schema.elements import Row
from westphalia.words import count, some


@dataclass(frozen=True)
class Replay:
    rows: int
    is_written: bool
    differences: Sequence[str]
    """In the panel itself. It is identical if there are none."""
    causes: Sequence[str]
    """How the inputs differ, which may have had no effect."""


class _Source(BaseModel):
    release: str
    sha256: str


class _Table(BaseModel):
    name: str
    sha256: str


class _Edit(BaseModel):
    where: str
    change: str
    values: Row


class _Edits(BaseModel):
    count: int
    listed: list[_Edit]


class _Output(BaseModel):
    rows: int
    columns: dict[str, str]


def _subject(options: object) -> str:
    return "network" if isinstance(options, dict) and "on" in options else "states"


class _Manifest(BaseModel, arbitrary_types_allowed=True):
    """What a replay reads of one."""

    westphalia: str
    options: Annotated[
        Annotated[NetworkPanelOptions, Tag("network")] | Annotated[PanelOptions, Tag("states")], Discriminator(_subject)
    ]
    sources: dict[str, _Source]
    your_tables: dict[str, _Table]
    results: dict[str, str]
    inputs: dict[str, Row]
    edits: _Edits
    output: _Output


def read_manifest(path: Path) -> Row:
    if not path.is_file():
        raise WestphaliaError(f"There is no file {path}.")
    recorded = read_record(path)
    if not isinstance(recorded.get("format"), int) or "command" not in recorded:
        raise WestphaliaError(f"{path} is not a manifest. A panel's is beside it, as FILE.manifest.json.")
    if recorded["format"] > manifest.FORMAT:
        raise WestphaliaError(f"{path} was written by a newer Westphalia. Upgrade Westphalia.")
    if recorded["command"] != "panel":
        raise WestphaliaError(f"{path} is the manifest of `{recorded['command']}`, not of a panel.")
    try:
        _Manifest.model_validate(recorded)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))} ({fault['msg'].lower()})" for fault in error.errors()]
        raise WestphaliaError(f"{path} is damaged: {some(faults, 3)}.") from None
    return recorded


def replay(graph: Graph, path: Path, then: Row, out: Path) -> Replay:
    """`then` is the manifest in `path`. A panel that differs is written too, but never over the one it differs from."""
    options = _Manifest.model_validate(then).options
    if isinstance(options, NetworkPanelOptions):
        panel, now = read_network_panel(graph, options)
    else:
        try:
            panel, now = read_panel(graph, options)
        except WestphaliaError as error:
            raise WestphaliaError(" ".join([*_sources_that_differ(graph, then), str(error)])) from None
    is_original = out.is_file() and file_checksum(out) == then["output"].get("sha256")
    is_written = not is_original and files_beside(out).manifest.resolve() != path.resolve()
    if is_written:
        output = write_panel(panel, now, out)
    else:
        checksums = ColumnChecksums()
        for part in panel.parts():
            checksums.update(part)
        output = {"rows": checksums.rows, "columns": checksums.by_column()}
    differences = _differences(then["output"], output)
    if not (is_written or differences):
        write_panel(panel, now, out)
    return Replay(panel.rows, is_written or not differences, differences, manifest.differing_inputs(then, now))


def _differences(then: Row, now: Row) -> list[str]:
    if then["rows"] != now["rows"]:
        return [f"It had {count(then['rows'], 'row')}, and has {now['rows']:,}."]
    old, new = then["columns"], now["columns"]
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    return [f"These columns differ: {some(changed)}."] if changed else []


def _sources_that_differ(graph: Graph, then: Row) -> list[str]:
    """For a panel that cannot be made at all, as when a table that it needs is gone."""
    loaded, runs = graph.read(lambda transaction: (catalog.sources(transaction), catalog.runs(transaction)))
    provenance = Provenance(
        sources={name: loaded[name] for name in loaded.keys() & {*then["sources"], *then["your_tables"]}},
        runs={name: runs[name] for name in runs.keys() & then["results"].keys()},
        inputs={},
        unedited={},
        edits=[],
    )
    return list(manifest.differing_sources(then, manifest.describe("panel", {}, provenance)))
