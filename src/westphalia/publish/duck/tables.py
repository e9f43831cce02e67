"""Replacing our tables in a DuckDB database, and nothing that a user made.

A table is ours only while it is exactly as we left it. Any other that has a name we need is renamed, so a user's own
table and their edits to one of ours are kept alike.
"""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import duckdb

from westphalia.publish.duck.catalog import IN_FILE, IN_MAIN, Database, comments_on, relations, rows
from westphalia.publish.duck.loading import load_table, names_for
from westphalia.publish.duck.seals import Seal, intact_seals, seal_tables
from westphalia.publish.sql import identifier, literal


def replace_tables(database: Database, tables: Sequence[Path], earlier_tables: Path) -> list[str]:
    """Gives notes on whatever of the user's had to be renamed, or no longer fits our tables."""
    present = relations(database)
    ours = intact_seals(database, earlier_tables)
    views = _working_views(database, but_for=ours)
    additions = [statement for name, seal in ours.items() for statement in _additions_to(database, name, seal)]
    for name in ours:
        database.execute(f"DROP {present[name]} main.{identifier(name)}")
    needed = [name for file in tables for name in names_for(file)]
    notes = [_rename(database, name, present[name]) for name in present if name not in ours and name.lower() in needed]
    database.execute("CHECKPOINT")  # So that the new tables take the room of the old.
    for file in tables:
        load_table(database, file)
    seal_tables(database, needed)
    for statement in additions:
        try:
            database.execute(statement)
        except duckdb.Error as error:
            notes.append(f"In the DuckDB file, your `{statement}` no longer applies: {_first_line(error)}")
    for view in views:
        if fault := _fault_of(database, view):
            notes.append(f"In the DuckDB file, your view {view} is kept, but no longer runs: {fault}")
    return notes


def _additions_to(database: Database, table: str, seal: Seal) -> Iterator[str]:
    """The statements that give a new table of ours the constraints, indexes and comments that a user gave the old."""
    name, of_table = f"main.{identifier(table)}", f"{IN_MAIN} AND table_name = ?"
    constraints = f"SELECT constraint_text FROM duckdb_constraints() WHERE {of_table} AND constraint_type <> 'NOT NULL'"
    columns = rows(
        database, f"SELECT column_name, is_nullable, column_default FROM duckdb_columns() WHERE {of_table}", table
    )
    for column, nullable, default in columns:
        if not nullable:
            yield f"ALTER TABLE {name} ALTER {identifier(column)} SET NOT NULL"
        if default is not None:
            yield f"ALTER TABLE {name} ALTER {identifier(column)} SET DEFAULT {default}"
    yield from (comment for comment in comments_on(database, table) if not seal.has_comment(comment))
    for (constraint,) in rows(database, constraints, table):
        yield f"ALTER TABLE {name} ADD {constraint}"
    yield from _indexes_on(database, table).values()


def _indexes_on(database: Database, table: str) -> dict[str, str]:
    """By name, the statements that make each again."""
    indexes = f"SELECT index_name, sql, comment FROM duckdb_indexes() WHERE {IN_MAIN} AND table_name = ?"
    return {
        index: f"{sql} COMMENT ON INDEX {identifier(index)} IS {literal(comment)}" if comment else sql
        for index, sql, comment in rows(database, indexes, table)
    }


def _rename(database: Database, name: str, kind: str) -> str:
    """DuckDB renames no table that has an index, so those are made anew."""
    new_name = _unused(f"{name}_own", {taken.lower() for taken in relations(database)})
    indexes = _indexes_on(database, name)
    for index in indexes:
        database.execute(f"DROP INDEX main.{identifier(index)}")
    database.execute(f"ALTER {kind} main.{identifier(name)} RENAME TO {identifier(new_name)}")
    for statement in indexes.values():
        database.execute(re.sub(rf'(?i) ON \S*?{name}"?', f" ON {identifier(new_name)}", statement, count=1))
    return (
        f"In the DuckDB file, you made or changed {name}, which is a name that Westphalia publishes. Yours is now "
        f"{new_name}, and any view of {name} reads the published table."
    )


def _unused(name: str, taken: Collection[str]) -> str:
    candidates = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate.lower() not in taken)


def _working_views(database: Database, but_for: Collection[str]) -> list[str]:
    views = rows(database, f"SELECT schema_name, view_name FROM duckdb_views() WHERE {IN_FILE} AND NOT internal")
    names = [f"{identifier(schema)}.{identifier(view)}" for schema, view in views if view not in but_for]
    return [name for name in names if not _fault_of(database, name)]


def _fault_of(database: Database, view: str) -> str | None:
    try:
        database.execute(f"DESCRIBE FROM {view}")
    except duckdb.Error as error:
        return _first_line(error)
    return None


def _first_line(error: duckdb.Error) -> str:
    return str(error).partition("\n")[0]
