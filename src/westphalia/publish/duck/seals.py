"""Telling which tables of a DuckDB file are still as we left them.

The checksums stand in the file itself, as a macro, so that they change with the tables and no BI tool lists them.
"""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb

from westphalia.output import parquet
from westphalia.publish.duck.catalog import Database, comments_on, relations, rows
from westphalia.publish.sql import comments, identifier, literal

MACRO = "westphalia_checksums"


@dataclass(frozen=True)
class Seal:
    """The checksums of a table as it was published."""

    content: str
    comments: Sequence[int]

    def has_comment(self, statement: str) -> bool:
        return zlib.crc32(statement.encode()) in self.comments


def seal_tables(database: Database, names: Iterable[str]) -> None:
    kinds = relations(database)
    seals = {name: asdict(_seal(_content(database, name, kinds[name]), comments_on(database, name))) for name in names}
    database.execute(f"CREATE OR REPLACE MACRO {MACRO}() AS {literal(json.dumps(seals))}")


def intact_seals(database: Database, earlier_tables: Path) -> dict[str, Seal]:
    """By name, of the tables whose columns and rows nobody has changed.

    Release 0.2.0 left no checksums, and another DuckDB may hash otherwise. Then a table has to equal its Parquet file
    of the last publication, in the folder `earlier_tables`.
    """
    try:
        recorded = {name: Seal(**seal) for name, seal in json.loads(rows(database, f"SELECT {MACRO}()")[0][0]).items()}
    except duckdb.CatalogException:
        recorded = {}
    files = {file.stem: file for file in earlier_tables.glob("*.parquet")}
    intact = {}
    for name, kind in relations(database).items():
        if name not in (recorded or files):
            continue
        content, seal = _content(database, name, kind), recorded.get(name)
        if name in files and not (seal and seal.content == content):
            seal = _seal_of_file(database, files[name])
        if seal and seal.content == content:
            intact[name] = seal
    return intact


def _seal_of_file(database: Database, file: Path) -> Seal | None:
    """None for a file that is not ours."""
    try:
        stream = parquet.stream(file)
    except (OSError, ValueError):
        return None
    if b"grain" not in (stream.schema.metadata or {}):
        return None
    database.register("earlier", stream)
    content = _content(database, "earlier", "TABLE")
    database.unregister("earlier")
    return _seal(content, comments(identifier(file.stem), stream.schema))


def _seal(content: str, statements: Iterable[str]) -> Seal:
    return Seal(content, [zlib.crc32(statement.encode()) for statement in statements])


def _content(database: Database, name: str, kind: str) -> str:
    """A checksum of a table's columns and of its rows in any order.

    DuckDB does not print a view's query the same way twice. A view that a user replaced has lost our comment, though.
    """
    if kind == "VIEW":
        return str(zlib.crc32(next(comments_on(database, name), "").encode()))
    relation = identifier(name)
    columns = [column[:2] for column in rows(database, f"DESCRIBE {relation}")]
    content = rows(database, f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {relation}")
    return str((zlib.crc32(str(columns).encode()), *content[0]))
