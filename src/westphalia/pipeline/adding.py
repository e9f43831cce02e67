"""Adding a user's table to the graph, from a file or a DataFrame."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.files import write_if_changed
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.load import Loaded
from westphalia.graphdb.reads import read_index
from westphalia.ingest import discover
from westphalia.ingest.spelling import slug
from westphalia.ingest.user_tables.choices import Choices, option
from westphalia.ingest.user_tables.reader import UserTable, read_user_table
from westphalia.output.spreadsheet import as_csv
from westphalia.pipeline.loading import described
from westphalia.pipeline.steps import now
from westphalia.pipeline.storing import check_table, store_table
from westphalia.references import Reference
from westphalia.schema.elements import Property, Row, Series
from westphalia.schema.months import MonthlySeries
from westphalia.schema.table import Table
from westphalia.settings import Settings


@dataclass(frozen=True)
class Added:
    source: str
    read: UserTable
    loaded: Loaded | None
    """None after a dry run."""
    replaced: bool
    dropped: Sequence[str]
    """The columns that the replaced table had and this one lacks."""
    left_out: Path | None = None
    """The file that lists the rows left out, if any were."""


def add_table(
    graph: Graph,
    settings: Settings,
    path: Path,
    choices: Choices,
    *,
    named: bool,
    dry_run: bool = False,
    fitted: bool = False,
) -> Added:
    """`named` says that the user gave the table's name, and did not leave it to the file's.

    With `fitted`, its columns of states come from a fit to all years at once, which a forecast must say.
    """
    if not path.is_file():
        raise WestphaliaError(f"There is no file {path}.")
    choices = replace(choices, name=slug(choices.name))
    source = f"user:{choices.name}"
    entry = {"name": source, "title": choices.name, "url": path.resolve().as_uri()}
    earlier = _check(graph, entry, [], named=named)
    read = read_user_table(path, choices, graph.read(read_index), partial(_refuse_clashes, graph, entry, choices))
    (table,) = read.dataset.tables
    if fitted:
        table = replace(table, extra=tuple(replace(column, descriptive=True) for column in table.extra))
        read = replace(read, dataset=replace(read.dataset, tables=[table]))
    listings = [json.loads(earlier.get(part) or "[]") for part in ("columns", "monthly_series")] if earlier else []
    had = {column["name"] for columns in listings for column in columns}
    dropped = sorted(had - {column.name for column in read.columns})
    added = Added(source, read, loaded=None, replaced=bool(earlier), dropped=dropped)
    if dry_run:
        return added
    sha256 = discover.keep(settings.home / "raw", path.name, path.read_bytes())
    loaded = store_table(graph, entry | _provenance(read, path, sha256, choices), table)
    listing = left_out_file(settings, source)
    if read.left_out.is_empty():
        listing.unlink(missing_ok=True)
        return replace(added, loaded=loaded)
    write_if_changed(listing, as_csv(read.left_out.to_arrow()))
    return replace(added, loaded=loaded, left_out=listing)


def add_frame(
    graph: Graph, frame: pd.DataFrame, choices: Choices, *, dry_run: bool = False, fitted: bool = False
) -> Added:
    """By way of a Parquet file, which keeps the types, and is kept in `raw/` as any other."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        frame = frame.reset_index(drop=not any(frame.index.names))
        # Parquet would keep a pandas month as its number since 1970.
        frame = frame.astype(
            {name: "string" for name, kind in frame.dtypes.items() if isinstance(kind, pd.PeriodDtype)}
        )
        headers = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
        try:
            frame.set_axis(headers, axis="columns").to_parquet(path, index=False)
        except (TypeError, ValueError) as error:
            raise WestphaliaError(f"Each column needs a name of its own, and one kind of value: {error}") from None
        return add_table(graph, graph.settings, path, choices, named=True, dry_run=dry_run, fitted=fitted)


def left_out_file(settings: Settings, source: str) -> Path:
    return settings.home / "left-out" / f"{source.replace(':', '-')}.csv"


def _check(graph: Graph, entry: Row, columns: Sequence[Property], *, named: bool = True) -> Row | None:
    """Whether a table with these columns could be stored under this name."""
    monthly = tuple(column for column in columns if isinstance(column, MonthlySeries))
    if monthly:
        return check_table(graph, entry, Table(schema.MONTHLY_SERIES, pd.DataFrame(), monthly=monthly), named=named)
    series = tuple(column for column in columns if isinstance(column, Series))
    if series:
        return check_table(graph, entry, Table(schema.DYAD_SERIES, pd.DataFrame(), series=series), named=named)
    return check_table(graph, entry, Table(schema.STATE_YEAR, pd.DataFrame(), extra=tuple(columns)), named=named)


def _refuse_clashes(graph: Graph, entry: Row, choices: Choices, table: Table) -> None:
    """With a new name for every column that needs one. They are found by halving, as each check reads the graph."""
    accepted: list[Property] = []
    clashes: dict[str, WestphaliaError] = {}

    def admit(columns: Sequence[Property]) -> None:
        try:
            _check(graph, entry, [*accepted, *columns])
            accepted.extend(columns)
        except WestphaliaError as clash:
            if len(columns) == 1:
                clashes[columns[0].name] = clash
            else:
                admit(columns[: len(columns) // 2])
                admit(columns[len(columns) // 2 :])

    admit([*table.added, *table.monthly])
    if clashes:
        bare = (name.removeprefix(f"{slug(choices.prefix)}_") if choices.prefix else name for name in clashes)
        renamings = option("rename", *(f"{name}={name}_own" for name in bare))
        first = next(iter(clashes.values()))
        raise WestphaliaError(f"{first} To keep them all, pass {renamings}. --prefix WORD renames every column.")


def _provenance(read: UserTable, path: Path, sha256: str, choices: Choices) -> Row:
    """What the `Source` node says of the file, and of the options with which it was read."""
    title = f"{choices.name}, from {path.name}"
    reference = Reference("misc", f"user:{choices.name}", "", None, title, {"note": "The user's own table"})
    options = json.dumps(choices.given, sort_keys=True)
    return described(read.dataset, [reference]) | {
        "files": json.dumps({"table": {"name": path.name, "sha256": sha256, "options": choices.given}}),
        "sha256": sha256,
        "fingerprint": hashlib.sha256(f"{sha256}{options}".encode()).hexdigest() if choices.given else sha256,
        "retrieved_at": now(),
        "notes": read.remarks,
    }
