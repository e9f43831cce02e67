"""One publication: every file in `exports/` that stands for the whole graph. All are written before any is replaced."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from westphalia import source_code
from westphalia.errors import WestphaliaError
from westphalia.files import read_record, replacing, sweep_drafts, unused_path, write_if_changed
from westphalia.output.spreadsheet import copy_to_csv
from westphalia.publish.changes import changes_between, describe_state
from westphalia.publish.checks import check_contents
from westphalia.publish.contents import Contents
from westphalia.publish.folders import replacing_folder, scratch_folder
from westphalia.publish.graph_files import GraphFile
from westphalia.schema.elements import Row

RECORD, DATABASE, REPORT = "publication.json", "westphalia.duckdb", "report.html"
BEHIND = ".tables-in-duckdb"
"""While the DuckDB file lags behind `tables/`, the files that it was made from. They tell our tables from a user's."""


def publication_id(graph_files: Mapping[str, GraphFile], *more: object) -> str:
    checksums = {name: file.sha256 for name, file in graph_files.items()}
    return hashlib.sha256(_publishing_code() + repr((checksums, more)).encode()).hexdigest()[:16]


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


def networks_without_states(exports: Path) -> list[str]:
    """The user's networks in the last publication, unless it has the states too."""
    last = last_publication(exports)
    return [] if "states" in last.get("state", {}).get("sources", ()) else last.get("networks", [])


@dataclass(frozen=True)
class Published:
    tables: int
    """How many the star schema has."""
    notes: Sequence[str]
    left_alone: WestphaliaError | None
    """Why the DuckDB file alone was not replaced."""


def write_publication(contents: Contents, exports: Path, *, csv: bool, simulated: bool, cache: Path) -> Published:
    from westphalia.publish import duck, star
    from westphalia.publish.report import write_report

    check_contents(contents)
    last, state = last_publication(exports), describe_state(contents)
    record: dict[str, Any] = {"published_at": contents.published_at, "state": state}
    record["networks"] = [network.name for network in contents.networks]
    record["changes"] = changes_between(last.get("state"), state) or last.get("changes", [])
    table_names = star.names(contents)
    names = {
        "graph": [f"{name}.parquet" for name in contents.graph_files],
        "tables": [f"{name}.parquet" for name in table_names],
    }
    if csv:
        names["csv"] = [f"{name}.csv" for name in table_names]
    in_folders = [f"{folder}/{name}" for folder in names for name in names[folder]]
    for name in (REPORT, DATABASE):
        sweep_drafts(exports / name)
    with ExitStack() as stack:
        drafts = {
            folder: stack.enter_context(replacing_folder(exports / folder, {*names[folder], *_listed(last, folder)}))
            for folder in names
        }
        report = stack.enter_context(replacing(exports / REPORT))
        scratch = stack.enter_context(scratch_folder((exports / DATABASE).resolve().with_name(".westphalia.new")))
        star.write_star(contents, drafts["tables"])
        for name, file in contents.graph_files.items():
            shutil.move(file.path, drafts["graph"] / f"{name}.parquet")
        tables = [drafts["tables"] / name for name in names["tables"]]
        for table in tables if csv else ():
            copy_to_csv(table, drafts["csv"] / f"{table.stem}.csv")
        left_alone: WestphaliaError | None = None
        earlier_tables = exports / (BEHIND if (exports / BEHIND).is_dir() else "tables")
        with ThreadPoolExecutor(1) as beside:  # Both only read the tables, and DuckDB leaves Python free meanwhile.
            reporting = beside.submit(
                write_report,
                report,
                contents,
                drafts["tables"],
                exports,
                record["changes"],
                simulated=simulated,
                cache=cache,
            )
            try:
                database = duck.write_draft(exports / DATABASE, tables, earlier_tables, scratch)
            except duck.LeftAlone as error:
                database, left_alone = None, error
            reporting.result()
        notes = _make_way(exports, last, in_folders)
        if database:
            try:
                database.install()
                notes += database.notes
            except duck.LeftAlone as error:
                left_alone = error
        if not left_alone:
            shutil.rmtree(exports / BEHIND, ignore_errors=True)
        elif earlier_tables.name != BEHIND:
            _keep_behind(earlier_tables, exports / BEHIND)
    for name in () if csv else _listed(last, "csv"):
        (exports / "csv" / name).unlink(missing_ok=True)
    files = [REPORT, *in_folders] if left_alone else [DATABASE, REPORT, *in_folders]
    write_if_changed(exports / RECORD, json.dumps({"id": contents.id, **record, "files": files}, indent=2).encode())
    return Published(len(tables), notes, left_alone)


def _keep_behind(tables: Path, behind: Path) -> None:
    with replacing_folder(behind, ()) as draft:
        for file in tables.glob("*.parquet"):
            shutil.copy(file, draft)


def _listed(last: Row, folder: str) -> list[str]:
    """The files that the last publication put in a folder."""
    return [path.name for path in map(Path, last.get("files", ())) if path.parent.name == folder]


def _make_way(exports: Path, last: Row, arriving: Sequence[str]) -> list[str]:
    """Rename a user's files whose names are newly needed. Without a record, nothing tells theirs from ours.

    Should the process die among the renames that follow, the record claims the files, and vouches for none.
    """
    notes = []
    for path in (exports / name for name in arriving if name not in last.get("files", arriving)):
        if os.path.lexists(path):
            kept = path.rename(unused_path(path))
            notes.append(f"Your {path} has a name that is now published, so it is kept as {kept.name}.")
    claimed = list(dict.fromkeys([*last.get("files", ()), *arriving]))
    write_if_changed(exports / RECORD, json.dumps(last | {"id": None, "files": claimed}).encode())
    return notes


@cache
def _publishing_code() -> bytes:
    """The code that makes the files, so that a new release publishes again."""
    return source_code.hash_of([source_code.PACKAGE]).encode()
