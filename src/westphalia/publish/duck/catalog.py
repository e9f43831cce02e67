"""What the attached DuckDB file holds."""

from collections.abc import Iterator
from typing import Any

import duckdb

from westphalia.publish.sql import identifier, literal

Database = duckdb.DuckDBPyConnection
IN_FILE = "database_name = current_database()"
IN_MAIN = f"{IN_FILE} AND schema_name = 'main'"
_RELATIONS = f"""
    SELECT table_name AS name, 'TABLE' AS kind, comment FROM duckdb_tables() WHERE {IN_MAIN} UNION ALL
    SELECT view_name, 'VIEW', comment FROM duckdb_views() WHERE {IN_MAIN} AND NOT internal
"""


def rows(database: Database, query: str, *parameters: str) -> list[tuple[Any, ...]]:
    return database.execute(query, parameters).fetchall()


def relations(database: Database) -> dict[str, str]:
    """The names in the schema `main`, each with TABLE or VIEW."""
    return dict(rows(database, f"SELECT name, kind FROM ({_RELATIONS}) ORDER BY name"))


def comments_on(database: Database, table: str) -> Iterator[str]:
    """The statements that give a table or view the comments that it has."""
    of_relation = f"SELECT kind, comment FROM ({_RELATIONS}) WHERE name = ? AND comment IS NOT NULL"
    for kind, comment in rows(database, of_relation, table):
        yield f"COMMENT ON {kind} {identifier(table)} IS {literal(comment)}"
    columns = f"SELECT column_name, comment FROM duckdb_columns() WHERE {IN_MAIN} AND table_name = ?"
    for column, comment in rows(database, f"{columns} AND comment IS NOT NULL", table):
        yield f"COMMENT ON COLUMN {identifier(table)}.{identifier(column)} IS {literal(comment)}"
