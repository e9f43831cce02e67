"""One publication: every file in `exports/` that stands for the whole graph. All are written before any is replaced."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from westphalia import core, publish
from westphalia.core.elements import Row
from westphalia.core.errors import WestphaliaError
from westphalia.files import read_record, replacing, sweep_drafts, write_if_changed
from westphalia.publish.changes import changes_between, describe_state
from westphalia.publish.contents import Contents
from westphalia.publish.folders import replacing_folder, scratch_folder
from westphalia.publish.spreadsheet import copy_to_csv

RECORD, DATABASE, REPORT = "publication.json", "westphalia.duckdb", "report.html"
Captions = Mapping[str, Mapping[str, str]]
"""By analysis and figure."""


def as_parquet(table: pa.Table) -> bytes:
    packed = pa.BufferOutputStream()
    pq.write_table(table, packed)
    return packed.getvalue().to_pybytes()


def publication_id(graph_files: Mapping[str, bytes], *more: object) -> str:
    digest = hashlib.sha256(_publishers() + repr(more).encode())
    for content in graph_files.values():
        digest.update(content)
    return digest.hexdigest()[:16]


def last_publication(exports: Path) -> Row:
    return read_record(exports / RECORD)


def is_published(exports: Path, wanted: str) -> bool:
    last = last_publication(exports)
    return (
        last.get("id") == wanted
        and DATABASE in last["files"]
        and all((exports / name).is_file() for name in last["files"])
    )


def star_files(exports: Path) -> list[Path]:
    return [exports / name for name in last_publication(exports)["files"] if name.startswith("tables/")]


@dataclass(frozen=True)
class Published:
    tables: int
    """How many the star schema has."""
    notes: Sequence[str]
    left_alone: WestphaliaError | None
    """Why the DuckDB file alone was not replaced."""


def write_publication(
    contents: Contents,
    graph_files: Mapping[str, bytes],
    exports: Path,
    captions: Captions,
    *,
    csv: bool,
    simulated: bool,
) -> Published:
    from westphalia.publish import duck, star
    from westphalia.publish.report import write_report

    last, state = last_publication(exports), describe_state(contents, graph_files)
    record: dict[str, Any] = {"published_at": contents.published_at, "state": state}
    record["changes"] = changes_between(last.get("state"), state) or last.get("changes", [])
    names = {
        "graph": [f"{name}.parquet" for name in graph_files],
        "tables": [f"{name}.parquet" for name in star.NAMES],
        "csv": [f"{name}.csv" for name in star.NAMES],
    }
    written = [name for name in names if csv or name != "csv"]
    for name in (REPORT, DATABASE):
        sweep_drafts(exports / name)
    with ExitStack() as stack:
        drafts = {name: stack.enter_context(replacing_folder(exports / name, names[name])) for name in written}
        report = stack.enter_context(replacing(exports / REPORT))
        scratch = stack.enter_context(scratch_folder((exports / DATABASE).resolve().with_name(".westphalia.new")))
        for name, content in graph_files.items():
            (drafts["graph"] / f"{name}.parquet").write_bytes(content)
        star.write_star(contents, drafts["tables"])
        tables = [drafts["tables"] / name for name in names["tables"]]
        for table in tables if csv else ():
            copy_to_csv(table, drafts["csv"] / f"{table.stem}.csv")
        write_report(report, contents, drafts["tables"], exports, captions, record["changes"], simulated=simulated)
        notes: list[str] = []
        left_alone = None
        try:
            database = duck.write_draft(exports / DATABASE, tables, exports / "tables", scratch)
            _withdraw(exports, last)
            database.install()
            notes += database.notes
        except duck.LeftAlone as error:
            _withdraw(exports, last)
            left_alone = error
    files = [REPORT, *(f"{folder}/{name}" for folder in written for name in names[folder])]
    files += [] if left_alone else [DATABASE]
    for outdated in set(last.get("files", ())).intersection(f"csv/{name}" for name in names["csv"]) - set(files):
        (exports / outdated).unlink(missing_ok=True)
    write_if_changed(exports / RECORD, json.dumps({"id": contents.id, **record, "files": files}, indent=2).encode())
    return Published(len(tables), notes, left_alone)


def _withdraw(exports: Path, last: Row) -> None:
    """Should the process die among the renames that follow, no record vouches for the files."""
    write_if_changed(exports / RECORD, json.dumps(last | {"id": None}).encode())


@cache
def _publishers() -> bytes:
    """The code that makes the files, so that a new release publishes again."""
    folders = (Path(package.__path__[0]) for package in (core, publish))
    files = sorted(path for folder in folders for path in folder.rglob("*.*") if "__pycache__" not in path.parts)
    return b"".join(path.read_bytes() for path in files)
