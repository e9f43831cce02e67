"""Where a source's files come from: the user's folder, the publisher, or what the home already has."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from westphalia.files import read_record, write_if_changed
from westphalia.ingest import discover
from westphalia.ingest.download import Downloader, DownloadError, Undelivered
from westphalia.ingest.shelf import Shelf
from westphalia.ingest.source import Files, RawFile, Source
from westphalia.schema.elements import Row
from westphalia.settings import Settings

IN_USE = "raw-in-use.json"
"""The checksums that each graph of this home rests on. A home has several if `neo4j_uri` is sometimes changed."""
CLAIMED = "raw-claimed.json"
"""By source, the files in the store that were offered as its own. No others are ever removed."""


@dataclass(frozen=True)
class Offered:
    files: Files
    failure: DownloadError | None
    """The downloads that failed, for which earlier copies stand in."""


class Supply:
    def __init__(self, settings: Settings, store: Path) -> None:
        self._settings = settings
        self._store = store
        self._downloader = Downloader(settings)

    def kept(self, source: Source, loaded: Mapping[str, Row]) -> dict[str, RawFile]:
        """The files that it was last loaded from. Empty if that was from another publisher, as `alliances` may be."""
        listed = json.loads(loaded[source.name]["files"]) if source.name in loaded else {}
        return {
            role: discover.kept(file, self._store, **entry)
            for role, entry in listed.items()
            if (file := source.files.get(role.partition(":")[0])) and discover.is_called(file, entry["name"])
        }

    def offered(self, source: Source, kept: Files) -> Offered:
        """Each file from the folder, else from its publisher, else, unless it is `kept`, from an earlier download."""
        if source.gather:
            return self._gathered(source, kept)
        files: dict[str, RawFile] = {}
        undelivered: dict[str, Undelivered] = {}
        folder = self._settings.folder
        for role, file in source.files.items():
            raw = discover.find(file, folder, self._store) if folder else None
            if not raw and file.url and self._settings.asks_publishers:
                try:
                    raw = self._downloader.get(file, source.terms, self._store, kept.get(role))
                except DownloadError as error:
                    (undelivered[role],) = error.missing
            if not raw and file.url and role not in kept:
                raw = self._downloader.earlier(file, self._store)
            if raw:
                files[role] = raw
        needed = {role for role in undelivered if not source.files[role].optional}
        failure = DownloadError(list(undelivered.values()))
        if needed - {*files, *kept}:
            raise failure
        return Offered(files, failure if needed else None)

    def _gathered(self, source: Source, kept: Files) -> Offered:
        assert source.gather
        shelf = Shelf(source, self._settings, self._store, self._downloader, kept)
        try:
            files = source.gather(shelf)
        finally:  # Also the releases that were fetched and then passed over, so that they are pruned.
            self.claim(source, {}, {str(file.path): file for file in shelf.stored})
        failure = DownloadError(shelf.undelivered) if shelf.undelivered else None
        if failure and not (files or kept):
            raise failure
        return Offered(files, failure)

    def claim(self, source: Source, loaded: Mapping[str, Row], offered: Files) -> None:
        """Before a load, record which stored files are the source's. A name cannot tell them from a user's tables."""
        listed = json.loads(loaded[source.name]["files"]) if source.name in loaded else {}
        paths = {f"{file['sha256']}/{file['name']}" for file in listed.values()}
        paths |= {f"{file.sha256}/{file.name}" for file in offered.values()}
        self._record(CLAIMED, source.name, paths | self._claimed(source))

    def prune(self, source: Source, loaded: Mapping[str, Row]) -> None:
        """Remove the files that the source has claimed and that nothing loaded, such as a user's table, rests on."""
        settings = self._settings
        graph = hashlib.sha256(f"{settings.neo4j_uri} {settings.neo4j_database}".encode()).hexdigest()[:16]
        checksums = {file["sha256"] for entry in loaded.values() for file in json.loads(entry["files"]).values()}
        spared = set().union(*self._record(IN_USE, graph, checksums).values())
        claimed = self._claimed(source)
        for path in list(self._store.glob("*/*")):
            if path.parent.name not in spared and (name := f"{path.parent.name}/{path.name}") in claimed:
                discover.discard(path)
                claimed.remove(name)
        self._record(CLAIMED, source.name, claimed)

    def _claimed(self, source: Source) -> set[str]:
        return set(read_record(self._settings.home / CLAIMED).get(source.name, ()))

    def _record(self, file: str, key: str, values: set[str]) -> dict[str, list[str]]:
        record = read_record(self._settings.home / file) | {key: sorted(values)}
        write_if_changed(self._settings.home / file, json.dumps(record).encode())
        return record
