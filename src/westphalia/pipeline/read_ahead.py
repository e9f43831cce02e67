"""Reading the next sources of a first load in a thread, while the server writes the present one.

It is a guess, made from the folder alone, that leaves nothing in the home. A dataset is used only if the step comes
with the very same files. Otherwise, and after any error, the step reads for itself, and reports what it always would.
"""

import logging
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from westphalia import ingest
from westphalia.ingest import discover
from westphalia.ingest.source import Dataset, Files, RawFile, Source

log = logging.getLogger(__name__)
SOURCES_AHEAD = 8
"""It bounds the memory, and how long an interrupted command takes to end."""
Vet = Callable[[RawFile, RawFile | None], RawFile]
"""Gives a file the size that it must have, knowing the one that was loaded before it."""


class ReadAhead:
    def __init__(self, upcoming: Sequence[Source], folder: Path | None, vet: Vet) -> None:
        """`upcoming` are in the order of their steps. Plug-ins are left out, as theirs may not bear a thread."""
        self._upcoming = [
            source for source in upcoming if folder and not source.gather and source.module.startswith(ingest.__name__)
        ]
        self._folder, self._vet = folder, vet
        self._reader = ThreadPoolExecutor(1)
        self._readings: dict[str, Future[tuple[Files, Dataset]]] = {}

    def dataset(self, source: Source, files: Files) -> Dataset:
        """What `source.read(files)` gives."""
        names = [upcoming.name for upcoming in self._upcoming]
        if source.name not in names:
            return source.read(files)
        reading = self._readings.pop(source.name, None)
        self._upcoming = self._upcoming[names.index(source.name) + 1 :]
        dataset = _if_of(reading, files) or source.read(files)
        self._readings = {
            upcoming.name: self._readings.get(upcoming.name) or self._reader.submit(self._read, upcoming)
            for upcoming in self._upcoming[:SOURCES_AHEAD]
        }
        return dataset

    def _read(self, source: Source) -> tuple[Files, Dataset]:
        with tempfile.TemporaryDirectory() as scratch:
            store = Path(scratch, "raw")
            files = {role: self._vet(file, None) for role, file in self._in_folder(source, store).items()}
            for other in (*source.consults, *source.annotates):
                for role, file in self._in_folder(other, store).items():
                    files[f"{other.name}.{role}"] = self._vet(file, file)
            return files, source.read(files)

    def _in_folder(self, source: Source, store: Path) -> dict[str, RawFile]:
        assert self._folder
        return {role: raw for role, file in source.files.items() if (raw := discover.find(file, self._folder, store))}


def _if_of(reading: Future[tuple[Files, Dataset]] | None, files: Files) -> Dataset | None:
    """The reading's dataset, if it is one of these files."""
    if reading is None:
        return None
    if error := reading.exception():
        log.debug("Reading ahead failed: %r", error)
        return None
    guessed, dataset = reading.result()
    return dataset if _wherever_kept(guessed) == _wherever_kept(files) else None


def _wherever_kept(files: Files) -> Files:
    return {role: replace(file, path=Path()) for role, file in files.items()}
