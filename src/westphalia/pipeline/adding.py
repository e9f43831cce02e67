"""Adding a user's table to the graph, from a file or a DataFrame."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from westphalia.core.errors import WestphaliaError
from westphalia.core.references import Reference
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.load import Loaded
from westphalia.graphdb.reads import read_index
from westphalia.ingest import discover, limits
from westphalia.ingest.user_table import Choices, UserTable, read_user_table
from westphalia.ingest.user_values import slug
from westphalia.pipeline.loading import described
from westphalia.pipeline.steps import now
from westphalia.pipeline.storing import check_table, store_table
from westphalia.settings import Settings


@dataclass(frozen=True)
class Added:
    source: str
    read: UserTable
    loaded: Loaded
    replaced: bool
    dropped: Sequence[str]
    """The columns that the replaced table had and this one lacks."""


def add_table(graph: Graph, settings: Settings, path: Path, choices: Choices, *, named: bool) -> Added:
    """`named` says that the user gave the table's name, and did not leave it to the file's."""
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
    (table,) = read.dataset.tables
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
    earlier = check_table(graph, entry, table, named=named)
    loaded = store_table(graph, entry, table)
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
