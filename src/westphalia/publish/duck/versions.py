"""Keeping the file in a storage version that the DuckDB 1.x inside BI drivers reads."""

from pathlib import Path

import duckdb

from westphalia.publish.sql import literal

STORAGE_VERSION = "v1.0.0"


def convert_if_newer(database: duckdb.DuckDBPyConnection, file: Path) -> list[str]:
    """Rewrite a file of DuckDB 2's format, as release 0.2.0 wrote it. Gives a note if its contents need that format."""
    converted = file.with_name("converted.duckdb")
    database.execute(f"ATTACH {literal(str(file))} AS newer (READ_ONLY)")
    ((tags,),) = database.execute("SELECT tags FROM duckdb_databases() WHERE database_name = 'newer'").fetchall()
    if tags["storage_version"].startswith(("v0.", "v1.")):
        return []
    database.execute(f"ATTACH {literal(str(converted))} AS older (STORAGE_VERSION {literal(STORAGE_VERSION)})")
    try:
        if database.execute("FROM duckdb_triggers() WHERE database_name = 'newer'").fetchall():
            raise duckdb.NotImplementedException("it has a trigger.")
        database.execute("COPY FROM DATABASE newer TO older")
    except duckdb.IOException:
        raise
    except duckdb.Error as error:
        return [f"DuckDB 1.x cannot read {file.name}, as something that you added to it needs DuckDB 2: {error}"]
    database.execute("CHECKPOINT older; DETACH older; DETACH newer")
    converted.replace(file)
    return []
