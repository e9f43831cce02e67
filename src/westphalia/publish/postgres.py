"""The star schema's Parquet files, copied into PostgreSQL in one transaction.

Tables are emptied and filled, never dropped, so a user's views, indexes and grants stay. They are emptied by DELETE:
after a TRUNCATE, a dashboard whose transaction began earlier would see no rows at all.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from westphalia.errors import WestphaliaError
from westphalia.output import parquet
from westphalia.publish.graph_files import OWN_TABLE
from westphalia.publish.sql import comments, identifier, literal

STAMP, DICTIONARY = "about_publication", "about_column"
LONGEST_NAME = 63
TYPES = {
    pa.int64(): "bigint",
    pa.float64(): "double precision",
    pa.string(): "text",
    pa.bool_(): "boolean",
    pa.date32(): "date",
}
COLUMNS = """
    SELECT c.relname::text, a.attname::text, format_type(a.atttypid, a.atttypmod),
           EXISTS (SELECT FROM pg_depend d WHERE d.refobjid = c.oid AND d.refobjsubid = a.attnum)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE n.nspname = $1 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND a.attnum > 0 AND NOT a.attisdropped
"""
FOREIGN_KEYS = """
    SELECT k.conname::text, c.relname::text
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.confrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE k.contype = 'f' AND n.nspname = $1
"""
COMMENTS = """
    SELECT c.relname::text, obj_description(c.oid, 'pg_class')
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = $1
"""
EMPTIED = "Westphalia no longer publishes this table, and keeps it for the views that need it."
Present = dict[str, tuple[str, bool]]
"""A table's columns, each with its type and whether something of the user's depends on it."""


def check_address(uri: str) -> None:
    if not uri.startswith(("postgresql://", "postgres://")):
        raise WestphaliaError("Name the server as postgresql://user@host:port/database.")
    if re.search(r"[@/?#\[\]]", uri.partition("://")[2].rpartition("@")[0]):
        raise WestphaliaError(
            "Percent-encode any @ / ? # [ or ] in the user or password, or use PGUSER and PGPASSWORD."
        )
    _driver()


def write_postgres(tables: Sequence[Path], uri: str, schema: str) -> bool:
    """False if the server has this publication already."""
    driver = _driver()
    try:
        with driver.connect(uri) as connection, connection.cursor() as cursor:
            if written := _replace(cursor, tables, schema):
                connection.commit()
            return written
    except driver.Error as error:
        said = re.sub(r"^[A-Z_]+: (\[libpq\] )?", "", str(error)).partition("\nQuery was")[0].strip()
        for secret in re.findall(r"://[^:@/]*:([^@]+)@|password=([^&]+)", uri):
            said = said.replace("".join(secret), "…")
        raise WestphaliaError(f"PostgreSQL keeps its earlier tables. It says: {said}") from None


def _driver() -> Any:
    try:
        import adbc_driver_postgresql.dbapi
    except ImportError:
        raise WestphaliaError(
            "Publishing to PostgreSQL needs the extra `postgres`. In the clone, run `uv sync --extra postgres`."
        ) from None
    return adbc_driver_postgresql.dbapi


def _replace(cursor: Any, tables: Sequence[Path], schema: str) -> bool:
    def rows(statement: str, *parameters: str) -> list[tuple[Any, ...]]:
        cursor.execute(statement, parameters or None)
        return cursor.fetchall()

    cursor.executescript(
        "SET lock_timeout = '60s'; SET standard_conforming_strings = on; SET client_min_messages = error"
    )
    rows(f"SELECT pg_advisory_xact_lock(hashtext({literal('westphalia ' + schema)}))::text")
    present: dict[str, Present] = {}
    for table, column, kind, needed in rows(COLUMNS, schema):
        present.setdefault(table, {})[column] = kind, needed
    if STAMP in present:
        (ours,) = (pq.read_table(file)["publication_id"][0].as_py() for file in tables if file.stem == STAMP)
        theirs = rows(f"SELECT publication_id FROM {identifier(schema)}.{STAMP}")
        if theirs == [(ours,)] and all(file.stem in present for file in tables):
            return False
    elif present:
        raise WestphaliaError(
            f"The schema {schema} holds tables that Westphalia did not put there, and was left untouched. "
            "Name another in the setting `postgres_schema`."
        )
    elif not rows("SELECT 1 FROM pg_namespace WHERE nspname = $1", schema):
        cursor.execute(f"CREATE SCHEMA {identifier(schema)}")
    wanted, earlier = {file.stem for file in tables}, {STAMP, DICTIONARY}
    if DICTIONARY in present:
        earlier.update(name for (name,) in rows(f"SELECT table_name FROM {identifier(schema)}.{DICTIONARY}"))
    comments_on = dict(rows(COMMENTS, schema))
    earlier.update(name for name in present if comments_on.get(name) == EMPTIED)
    if clashing := sorted(name for name in wanted.intersection(present) - earlier if name.startswith(OWN_TABLE)):
        raise WestphaliaError(
            f"Your {clashing[0]} in the schema {schema} has the name of a table that is now published. Rename it."
        )
    outdated = earlier.intersection(present) - wanted
    for key, table in rows(FOREIGN_KEYS, schema):
        if table in wanted | outdated:
            raise WestphaliaError(
                f"Refilling {table} could delete rows of yours, through the foreign key {key}. Drop that."
            )
    for name in outdated:
        _remove_table(cursor, f"{identifier(schema)}.{identifier(name)}")
    for file in tables:
        _replace_table(cursor, file, schema, present.get(file.stem))
    return True


def _remove_table(cursor: Any, table: str) -> None:
    """That of a label or type that the user has deleted. It stays, empty, while a view needs it."""
    cursor.execute(f"SELECT 1 FROM pg_depend WHERE refobjid = {literal(table)}::regclass AND deptype = 'n'")
    if cursor.fetchall():
        cursor.execute(f"DELETE FROM {table}")
        cursor.execute(f"COMMENT ON TABLE {table} IS {literal(EMPTIED)}")
    else:
        cursor.execute(f"DROP TABLE {table}")


def _replace_table(cursor: Any, file: Path, schema: str, present: Present | None) -> None:
    table = f"{identifier(schema)}.{identifier(file.stem)}"
    arriving = parquet.stream(file)
    columns = arriving.schema
    if too_long := [name for name in columns.names if len(name.encode()) > LONGEST_NAME]:
        raise WestphaliaError(f"PostgreSQL takes names of {LONGEST_NAME} bytes at most. Shorten {too_long[0]}.")
    wanted = {field.name: TYPES[field.type] for field in columns}
    if present is None:
        cursor.execute(f"CREATE TABLE {table} ({', '.join(f'{identifier(n)} {kind}' for n, kind in wanted.items())})")
    else:
        cursor.execute(f"DELETE FROM {table}")
        if changes := _changes(present, wanted):
            cursor.execute(f"ALTER TABLE {table} {', '.join(changes)}")
    cursor.adbc_ingest(file.stem, arriving, "append", db_schema_name=schema)
    if present is None:
        cursor.execute(f"ALTER TABLE {table} ADD PRIMARY KEY ({identifier(columns.names[0])})")
    for statement in (*comments(table, columns), f"ANALYZE {table}"):
        cursor.execute(statement)


def _changes(present: Present, wanted: dict[str, str]) -> list[str]:
    """A column that is no longer published stays, empty, for as long as a view needs it."""
    gone = [name for name, (_, needed) in present.items() if name not in wanted and not needed]
    retyped = [name for name in wanted if name in present and present[name][0] != wanted[name]]
    return [
        *(f"DROP COLUMN {identifier(name)}" for name in gone),
        *(f"ADD COLUMN {identifier(name)} {kind}" for name, kind in wanted.items() if name not in present),
        *(f"ALTER COLUMN {identifier(name)} TYPE {wanted[name]} USING NULL" for name in retyped),
    ]
