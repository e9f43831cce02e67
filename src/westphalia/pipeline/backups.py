"""A home as one zip: the graph, and the files that a refresh would otherwise have to fetch or fit again.

Settings files stay out of it, as they may hold passwords.
"""

import io
import json
import logging
import shutil
import zipfile
import zlib
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import tenacity

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.files import replacing
from westphalia.graphdb import backup, restore
from westphalia.graphdb.graph import Graph, holds_data
from westphalia.graphdb.inventory import Inventory
from westphalia.graphdb.server import LocalServer, StoreError
from westphalia.pipeline import failures, registry
from westphalia.pipeline.steps import now
from westphalia.schema.elements import Row
from westphalia.settings import REMEMBERED, Settings, load_settings, remember

log = logging.getLogger(__name__)
FORMAT = 1
MANIFEST, GRAPH = "westphalia-backup.json", "graph.jsonl"
KEPT = (
    "raw/",
    "models/",
    "exports/networks/",
    *(f"exports/{analysis.name}/" for analysis in registry.ANALYSES),
    REMEMBERED,
)
_COMPRESSED = {".gz", ".nc", ".parquet", ".png", ".rda", ".xlsx", ".xz"}


@dataclass(frozen=True)
class Restored:
    manifest: Row
    replaced: Path | None
    """A backup of what was there before."""
    set_aside: Path | None = None
    """The files of a database that Neo4j could not read, and so could not back up."""


def write_backup(graph: Graph, path: Path, inventory: Inventory | None = None) -> Row:
    """It replaces an earlier backup, and no other file. An `inventory` of the graph is taken along the way."""
    if path.exists() and not (zipfile.is_zipfile(path) and zipfile.Path(path, MANIFEST).is_file()):
        raise WestphaliaError(f"{path} is there already, and is no backup. Name another file.")
    home = graph.settings.home
    if not graph.read(holds_data):
        raise WestphaliaError(f"The graph at {graph.uri} is empty, so nothing was saved. Is {home} the right home?")
    files = [file for name in KEPT for file in [home / name, *(home / name).rglob("*")] if file.is_file()]
    with replacing(path) as draft:
        nodes, relationships, definitions = _write_graph(graph, draft, inventory)
        with _archive(draft, "a") as archive:
            for file in files:
                archive.write(file, file.relative_to(home), zipfile.ZIP_STORED if file.suffix in _COMPRESSED else None)
            manifest = {"format": FORMAT, "schema_version": schema.VERSION, "made_at": now()}
            manifest |= {"nodes": nodes, "relationships": relationships, "files": len(files)}
            archive.writestr(MANIFEST, json.dumps(manifest | {"definitions": definitions}))
    return manifest


def read_manifest(path: Path) -> Row:
    """Of a backup that is whole, and that this release can read."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = (
                None if archive.testzip() or GRAPH not in archive.namelist() else json.loads(archive.read(MANIFEST))
            )
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError):
        manifest = None
    except OSError as error:
        raise WestphaliaError(f"{path} could not be read: {error.strerror or error}.") from None
    if not manifest:
        raise WestphaliaError(f"{path} is not a whole backup of Westphalia's. Nothing was changed.")
    if manifest["format"] > FORMAT or manifest["schema_version"] > schema.VERSION:
        raise WestphaliaError(f"{path} is from a newer Westphalia. Upgrade this one.")
    return manifest


def restore_home(settings: Settings, path: Path, manifest: Row) -> Restored:
    """As `restore_backup`, even where the local database is beyond use. Its files are then moved aside, and kept."""
    try:
        with Graph(settings) as graph:
            return restore_backup(graph, path, manifest)
    except StoreError as error:
        log.debug("The database is beyond use: %s", error)
    aside = settings.home / "backups" / f"damaged-store-{_stamp()}"
    log.warning("Neo4j cannot use this home's database. Moving its files to %s.", aside)
    LocalServer(settings).start_on_new_store(aside)
    with Graph(settings) as graph:
        return replace(restore_backup(graph, path, manifest), set_aside=aside)


def restore_backup(graph: Graph, path: Path, manifest: Row) -> Restored:
    """A graph of an older schema is migrated when it is next opened, as any other."""
    home, replaced = graph.settings.home, None
    with zipfile.ZipFile(path) as archive, closing(Inventory()) as inventory:
        if not restore.is_half_restored(graph) and graph.read(holds_data):
            replaced = home / "backups" / f"before-restore-{_stamp()}.zip"
            log.info("Saving what is there now.")
            write_backup(graph, replaced, inventory)
        # The store takes about as many bytes as the text of its values.
        graph.require_room(sum(member.file_size for member in archive.infolist()))
        with archive.open(GRAPH) as member:
            lines = io.BufferedReader(member, 2**20)  # type: ignore[type-var]
            restore.restore_graph(graph, lines, manifest["definitions"], inventory)
        for name in (REMEMBERED, failures.FILE):
            (home / name).unlink(missing_ok=True)
        for name in (name for name in archive.namelist() if name.startswith(KEPT) and ".." not in Path(name).parts):
            with replacing(home / name) as draft, archive.open(name) as member, draft.open("wb") as file:
                shutil.copyfileobj(member, file)
    if graph.settings.neo4j_uri:  # A home that is marked as the demo's would turn away from this server.
        remember(home, simulated=False)
    if (folder := load_settings(home).folder) and not folder.is_dir():
        log.warning("The backup's files came from %s, which is not here. Name another with --from.", folder)
        remember(home, folder=graph.settings.folder)
    return Restored({name: value for name, value in manifest.items() if name != "definitions"}, replaced)


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(backup.OverlapError), stop=tenacity.stop_after_attempt(3), reraise=True
)
def _write_graph(graph: Graph, path: Path, inventory: Inventory | None) -> tuple[int, int, backup.Definitions]:
    """A new zip with the graph's lines. It gives the numbers of nodes and relationships, and the definitions."""

    def write(_: object) -> tuple[int, int, backup.Definitions]:
        with _archive(path, "w") as archive, archive.open(GRAPH, "w", force_zip64=True) as member:
            return backup.dump_graph(graph, member, inventory)

    return graph.read(write)


def _archive(path: Path, mode: Literal["w", "a"]) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, mode, zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False)


def _stamp() -> str:
    return now()[:19].replace(":", "")
