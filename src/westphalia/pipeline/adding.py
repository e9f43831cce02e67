"""Adding a user's table as a source of its own, and removing a source."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import pandas as pd

from westphalia.core import schema
from westphalia.core.dyad_columns import DYAD_KEYS, Offer, series_columns, side_columns
from westphalia.core.elements import BY_HAND, Property, Series, family
from westphalia.core.errors import WestphaliaError, unknown
from westphalia.core.references import Reference
from westphalia.core.table import Table
from westphalia.core.ties import TIES
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.load import Loaded, load_tables
from westphalia.graphdb.reads import read_index, read_offer
from westphalia.ingest import discover, limits
from westphalia.ingest.user_table import Choices, UserTable, read_user_table
from westphalia.ingest.user_values import slug
from westphalia.pipeline import registry
from westphalia.pipeline.loading import described
from westphalia.pipeline.steps import now
from westphalia.settings import Settings

P = TypeVar("P", bound=Property)
RESERVED = {"all", "default", "start_ccode", "end_ccode", *(key.name for key in DYAD_KEYS), *(tie.name for tie in TIES)}


@dataclass(frozen=True)
class Added:
    source: str
    read: UserTable
    loaded: Loaded
    replaced: bool
    dropped: Sequence[str]
    """The columns that the replaced table had and this one lacks."""


def add_table(graph: Graph, settings: Settings, path: Path, choices: Choices, *, named: bool) -> Added:
    """A table replaces the one of the same name. Unless the user gave that name, it must come from the same file."""
    if not path.is_file():
        raise WestphaliaError(f"There is no file {path}.")
    limits.check_table(path)
    choices = replace(choices, name=slug(choices.name))
    source, origin = f"user:{choices.name}", path.resolve().as_uri()
    read = read_user_table(path, choices, graph.read(read_index))
    sha256 = discover.keep(settings.home / "raw", path.name, path.read_bytes())
    reference = Reference(
        "misc", source, "", None, f"{choices.name}, from {path.name}", {"note": "The user's own table"}
    )
    with graph.write() as transaction:
        earlier = catalog.sources(transaction).get(source)
        (table,) = read.dataset.tables
        if earlier and not named and earlier["url"] != origin:
            raise WestphaliaError(
                f"A table called {choices.name} is already there, from another file. Replace it with "
                f"--name {choices.name}, or give this one another name."
            )
        _refuse_clashes(table, read_offer(transaction), source)
        loaded = load_tables(transaction, source, [table])
        entry = described(read.dataset, [reference]) | {
            "name": source,
            "title": choices.name,
            "files": json.dumps({"table": {"name": path.name, "sha256": sha256}}),
            "sha256": sha256,
            "fingerprint": sha256,
            "url": origin,
            "retrieved_at": now(),
            "notes": read.remarks,
        }
        catalog.record_source(transaction, entry)
    had = {column["name"] for column in json.loads(earlier["columns"])} if earlier else set()
    return Added(source, read, loaded, bool(earlier), sorted(had - {each.name for each in table.added}))


def add_frame(graph: Graph, frame: pd.DataFrame, name: str, codes: str | None, directed: bool | None) -> Added:
    """By way of a file, so that it passes the same checks and is kept in `raw/` as any other."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        try:
            frame.reset_index(drop=not any(frame.index.names)).rename(columns=str).to_parquet(path, index=False)
        except (TypeError, ValueError) as error:
            raise WestphaliaError(f"Each column needs a name of its own, and one kind of value: {error}") from None
        return add_table(graph, graph.settings, path, Choices(name, codes, directed=directed), named=True)


def remove_source(graph: Graph, settings: Settings, name: str) -> tuple[str, Loaded]:
    """A user's table, an optional source, or a series that is no longer in the settings."""
    standing = {source.name for source in registry.sources(settings) if not source.optional}
    with graph.write() as transaction:
        present = list(catalog.sources(transaction))
        matches = [each for each in present if name.lower() in {each.lower(), each.lower().partition(":")[2]}]
        if not matches:
            raise unknown("loaded source", name, present)
        source = max(matches, key=lambda each: (each == name, family(each) == "user"))
        if source in standing:
            raise WestphaliaError(f"{source} is a standing source, which the next refresh would load again.")
        loaded = load_tables(transaction, source, [])
        catalog.forget_source(transaction, source)
    return source, loaded


def _refuse_clashes(table: Table, offer: Offer, source: str) -> None:
    """A new column may take no name that another has in either panel. It may adopt one that was set by hand."""

    def others(known: Mapping[str, P], new: Sequence[Property]) -> dict[str, P]:
        adopted = {each.name for each in new if not schema.STATE_YEAR.is_fact(each.name)}
        return {
            name: each for name, each in known.items() if each.owner != source and (each.owner or name not in adopted)
        }

    def whose(known: Property) -> str:
        if family(known.owner) == "user":
            return f"a column of {known.owner}"
        return "a column that you set by hand" if known.meaning.startswith(BY_HAND) else "a built-in column"

    rest = Offer(others(offer.properties, table.extra), others(offer.series, table.series))
    taken = dict.fromkeys(RESERVED, "a built-in column")
    taken |= {
        known.name: whose(known)
        for known in (*rest.properties.values(), *(each.about for each in rest.dyad_columns.values()))
    }
    for each in table.added:
        derived = series_columns([each]) if isinstance(each, Series) else side_columns([each])
        for name in dict.fromkeys([each.name, *(column.about.name for column in derived)]):
            if name in taken:
                raise WestphaliaError(
                    f"The column {each.name} clashes with {name}, {taken[name]}. Rename it, "
                    "or choose the others with --columns."
                )
            taken[name] = "another column of this table"
