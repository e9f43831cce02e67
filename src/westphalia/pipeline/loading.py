"""The step that loads one source: get its files, see whether anything changed, and write the difference."""

import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from westphalia import ingest, schema, source_code, states
from westphalia.edits.merge import Changes
from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog
from westphalia.graphdb.corrections import follow_corrections
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.load import load_tables
from westphalia.graphdb.names import columns_in_use, elements_in_use, renaming
from westphalia.ingest import discover
from westphalia.ingest.source import Dataset, Files, RawFile, Source
from westphalia.pipeline.read_ahead import ReadAhead
from westphalia.pipeline.steps import Outcome, State, now
from westphalia.pipeline.supply import Supply
from westphalia.references import Reference
from westphalia.schema.elements import Element, Node, Row
from westphalia.settings import Settings, without_secrets
from westphalia.words import count, some

WITHDRAWN = 0.02
"""The share of its rows that a publisher may take out of a file without a new release."""
SHRUNK = 0.9
"""A release with a smaller share of the last one's rows is held back."""


class Loader:
    def __init__(
        self, graph: Graph, settings: Settings, *, accept: bool = False, upcoming: Sequence[Source] = ()
    ) -> None:
        """`upcoming` are the sources that it will be asked to load for the first time, in that order."""
        self._graph = graph
        self._accept = accept
        self._settings = settings
        self._supply = Supply(settings, settings.home / "raw")
        self._ahead = ReadAhead(upcoming, settings.folder, self._vetted)

    def load(self, source: Source, *, required: bool = False) -> Outcome:
        """From the folder or the publisher. A file that is not offered is the one that was loaded last.

        That goes for a failed download too, unless the source is `required`: the user asked for it by name.
        """
        loaded = self._graph.read(catalog.sources)
        offered = self._supply.offered(source, self._supply.kept(source, loaded))
        self._supply.claim(source, loaded, offered.files)
        if offered.failure and required:
            raise offered.failure
        outcome = self._load_files(source, offered.files, loaded, required=required)
        loaded = self._graph.read(catalog.sources)
        self._supply.prune(source, loaded)
        if not offered.failure or outcome.stopped:
            return outcome
        return replace(
            outcome,
            state="done" if outcome.state == "done" else "kept",
            detail=f"{outcome.detail}, {_age(loaded[source.name])}",
            notes=(*outcome.notes, str(offered.failure)),
            error=offered.failure,
        )

    def _load_files(self, source: Source, offered: Files, loaded: Mapping[str, Row], *, required: bool) -> Outcome:
        files = offered if source.gather else {**self._supply.kept(source, loaded), **offered}
        absent = [file.name for role, file in source.files.items() if not (file.optional or role in files)]
        if not offered and not (required or absent) and source.name in loaded:
            return self.revisit(source)
        if not offered and not (required or source.name in loaded) and source.url:
            return Outcome("missing", "not in the folder")
        if source.gather and not offered:
            raise self._lacking(source, [f"a file such as {next(iter(source.files.values())).name}"])
        if absent or not offered:
            raise self._lacking(source, absent or [file.name for file in source.files.values() if not file.optional])
        return self._merge(source, files, loaded)

    def peek(self, source: Source) -> Dataset:
        """What the source's files hold, without loading or keeping them."""
        with tempfile.TemporaryDirectory() as store:
            offered = Supply(self._settings, Path(store)).offered(source, {}).files
            if absent := [file.name for role, file in source.files.items() if not (file.optional or role in offered)]:
                raise self._lacking(source, absent)
            if not source.gather:
                discover.check_same_release(offered)
            return source.read({role: self._vetted(file, None) for role, file in offered.items()})

    def revisit(self, source: Source) -> Outcome:
        """Read the kept files again if the state list or the readers have changed since."""
        loaded = self._graph.read(catalog.sources)
        kept = self._supply.kept(source, loaded)
        if kept and all(file.path.is_file() for file in kept.values()):
            outcome = self._merge(source, kept, loaded)
            if outcome.state == "done":
                return outcome
        return Outcome("kept", loaded[source.name]["version"])

    def is_current(self, source: Source, state: State) -> bool:
        """Whether a load that ended in `state` would now change nothing, if it were offered the same files."""
        loaded = self._graph.read(catalog.sources)
        if source.name not in loaded:
            gives_way = state == "skipped" and self._graph.read(partial(elements_in_use, elements=source.elements))
            return state == "missing" or bool(gives_way)
        kept = self._supply.kept(source, loaded)
        if not (kept and all(file.path.is_file() for file in kept.values())):
            return state == "kept"
        return loaded[source.name]["fingerprint"] == _fingerprint(source, kept, loaded, self._columns_taken(source))

    def restore(self, source: Source) -> Outcome:
        """Put back the publisher's values from the files that were loaded last."""
        loaded = self._graph.read(catalog.sources)
        if not (kept := self._supply.kept(source, loaded)):
            return Outcome("missing", "not loaded")
        return self._merge(source, kept, loaded, restore=True)

    def _lacking(self, source: Source, files: Sequence[str]) -> WestphaliaError:
        place = (
            f"in {self._settings.folder}" if self._settings.folder else "downloaded. Supply it with `load --from DIR`"
        )
        return WestphaliaError(f"{source.title} needs {' and '.join(files)}, which is not {place}.")

    def _consulted(self, source: Source, loaded: Mapping[str, Row]) -> dict[str, RawFile]:
        """The files that the sources which it consults were last loaded from."""
        files = {}
        for other in (*source.consults, *source.annotates):
            for role, file in self._supply.kept(other, loaded).items():
                if not file.path.is_file():
                    raise WestphaliaError(f"This home lacks {file.name}. Run `westphalia load {other.name}` first.")
                files[f"{other.name}.{role}"] = self._vetted(file, file)
        return files

    def _merge(self, source: Source, files: Files, loaded: Mapping[str, Row], *, restore: bool = False) -> Outcome:
        last = loaded.get(source.name, {})
        needed = [*source.needs, *(other.name for other in source.consults)]
        if absent := [name for name in dict.fromkeys(needed) if name not in loaded]:
            return Outcome("blocked", f"needs {', '.join(absent)}")
        if source.name not in loaded and (
            users := self._graph.read(partial(elements_in_use, elements=source.elements))
        ):
            return _given_way(users)
        taken = self._columns_taken(source)
        sha256, fingerprint = _checksum(files), _fingerprint(source, files, loaded, taken)
        if fingerprint == last.get("fingerprint") and not restore:
            return Outcome("unchanged", last["version"], Changes())
        if not source.gather:
            discover.check_same_release(files)
        elif lost := [file.name for file in files.values() if not file.path.is_file()]:
            raise WestphaliaError(f"This home lacks {some(lost)}, from which {source.name} was loaded.")
        kept = self._supply.kept(source, loaded)
        vetted = {role: self._vetted(file, kept.get(role)) for role, file in files.items()}
        dataset = self._ahead.dataset(source, vetted | self._consulted(source, loaded))
        dataset = _without_columns(dataset, taken)
        if last.get("title") == source.title and last["sha256"] != sha256 and not self._accept:
            _hold_back(source, dataset, last)
        if nodes := {node.name: node.key for node in source.elements if isinstance(node, Node) and node.once_loaded}:
            self._graph.make_unique(nodes)
        with self._graph.journal() as journal:
            result = load_tables(journal, source.name, dataset.tables, restore=restore)
            notes = [*dataset.notes, *result.notes]
            entry: Row = self._entry(source, files, dataset) | {
                "sha256": sha256,
                "fingerprint": fingerprint,
                "notes": notes,
            }
            retrieved_at = min(file.retrieved_at or now() for file in files.values())
            entry["retrieved_at"] = last["retrieved_at"] if sha256 == last.get("sha256") else retrieved_at
            catalog.record_source(journal.transaction, entry)
        if result.met_corrections:
            follow_corrections(self._graph)
        if result.conflicts:
            notes.append(f"The publisher also changed {count(result.conflicts, 'value')} that you had. See `status`.")
        if sha256 == last.get("sha256") and result.changes == Changes():
            return Outcome("unchanged", entry["version"], Changes())
        return Outcome("done", entry["version"], result.changes, tuple(notes))

    def _columns_taken(self, source: Source) -> Mapping[str, str]:
        columns = source.columns_once_loaded
        return self._graph.read(partial(columns_in_use, columns=columns)) if columns else {}

    def _vetted(self, file: RawFile, earlier: RawFile | None) -> RawFile:
        """A file that was accepted once is not measured again, and one that ends as the last did was not cut."""
        share = 1.0
        if not self._settings.check_sizes or (earlier and earlier.sha256 == file.sha256):
            share = 0
        elif earlier and earlier.path.is_file() and _last_line(earlier) == _last_line(file):
            share = 1 - WITHDRAWN
        return replace(file, release=replace(file.release, rows=round(file.release.rows * share)))

    def _entry(self, source: Source, files: Files, dataset: Dataset) -> Row:
        listed = {role: {"name": files[role].name, "sha256": files[role].sha256} for role in sorted(files)}
        dataset = replace(dataset, version="simulated") if self._settings.simulated else dataset
        return described(dataset, dataset.references or source.references) | {
            "name": source.name,
            "title": source.title,
            "files": json.dumps(listed),
            "url": _address(source, files),
            "licence": source.terms.text,
            "consults": source.consulted,
        }


def _checksum(files: Files) -> str:
    checksums = [files[role].sha256 for role in sorted(files)]
    return checksums[0] if len(files) == 1 else _hash(*checksums)


def _fingerprint(source: Source, files: Files, loaded: Mapping[str, Row], taken: Mapping[str, str]) -> str:
    """A hash of all that decides the source's tables."""
    versions = [files[role].version for role in sorted(files)]
    upstream = [loaded[name]["fingerprint"] for name in source.builds_on if name in loaded]
    return _hash(_checksum(files), *versions, _code_that_reads(source.module), *upstream, *taken)


def _given_way(elements: Sequence[Element]) -> Outcome:
    names = " and ".join(element.name for element in elements)
    notes = (
        f'Rename your {element.name} with `westphalia query --write "{renaming(element)}"`.' for element in elements
    )
    return Outcome("skipped", f"you have your own {names}", notes=tuple(notes))


def _without_columns(dataset: Dataset, taken: Mapping[str, str]) -> Dataset:
    """`taken` says for each of these columns of states how the user can free its name."""
    tables = list(dataset.tables)
    for at, table in enumerate(tables):
        if dropped := [column.name for column in table.extra if column.name in taken]:
            free = tuple(column for column in table.extra if column.name not in taken)
            tables[at] = replace(table, frame=table.frame.drop(columns=dropped), extra=free)
    notes = (f"Left out {name}, as you have a column of that name. To get it, {how}." for name, how in taken.items())
    return replace(dataset, tables=tables, notes=[*dataset.notes, *notes])


def described(dataset: Dataset, references: Sequence[Reference]) -> Row:
    """What a `Source` node says of the data, whoever they come from."""
    columns = [
        column for table in dataset.tables for column in table.added if not schema.STATE_YEAR.is_fact(column.name)
    ]
    monthly = [series for table in dataset.tables for series in table.monthly]
    return catalog.describe_months(monthly, dataset.months) | {
        "version": dataset.version,
        "first_year": dataset.coverage and dataset.coverage.first,
        "last_year": dataset.coverage and dataset.coverage.last,
        "rows": dataset.rows,
        "columns": json.dumps([asdict(column) for column in columns]),
        "citation": " ".join(map(str, references)),
        "bibtex": "\n\n".join(reference.bibtex() for reference in references),
    }


def _address(source: Source, files: Files) -> str | None:
    """Of the first file. The publisher's page stands in where the declared address is another release's."""
    role, file = next(iter(source.files.items()))
    if file.url and file.given:
        return without_secrets(file.url)
    if file.page and (source.gather or files[role].name != file.name):
        return file.page
    return file.url


def _age(entry: Row) -> str:
    retrieved = datetime.fromisoformat(entry["retrieved_at"])
    return f"the copy of {retrieved:%Y-%m-%d}, {count((datetime.now(UTC) - retrieved).days, 'day')} old"


def _hold_back(source: Source, dataset: Dataset, last: Row) -> None:
    if dataset.rows < SHRUNK * last["rows"]:
        raise WestphaliaError(
            f"The new files have {count(dataset.rows, 'row')} and the last had {last['rows']:,}, so they are "
            f"held back. If that is right, run `westphalia load {source.name} --accept`."
        )


def _last_line(file: RawFile) -> list[bytes]:
    lines = file.path.read_bytes().splitlines() if file.path.suffix.lower() == ".csv" else [file.sha256.encode()]
    return lines[-1:]


def _hash(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


@cache
def _code_that_reads(module: str) -> str:
    """A hash of all that turns a source's files into tables, so that a new erratum reaches graphs that are loaded."""
    return source_code.hash_of([module, ingest.__name__, schema.__name__, states.__name__])
