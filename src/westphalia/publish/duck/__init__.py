"""`westphalia.duckdb`: the star schema's Parquet files, copied into a file that users add to.

The new file starts as a copy of the old one, in which only our tables are replaced. So whatever a user put there
survives, of whatever kind, and a reader who holds the old file open is not disturbed.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from westphalia.errors import WestphaliaError
from westphalia.files import unused_path
from westphalia.publish.duck.loading import rows_per_group
from westphalia.publish.duck.tables import replace_tables
from westphalia.publish.duck.versions import STORAGE_VERSION, convert_if_newer
from westphalia.publish.sql import identifier, literal

MEMORY_LIMIT = "600MB"
_DAMAGE = ("not a valid DuckDB", "Could not read enough bytes", "Corrupt database file")
"""DuckDB raises the same class of error for a file that is locked, forbidden or too new, so only its words tell."""


class LeftAlone(WestphaliaError):  # noqa: N818
    """The file cannot be replaced without harm to something of the user's. The rest can still be published."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"All else is published, but {path} keeps its earlier tables. {reason}")


class _DamageError(Exception):
    """The old file opens, but not all of it can be read."""


@dataclass(frozen=True)
class Draft:
    """The new file, written in full and waiting to take the old one's place."""

    file: Path
    target: Path
    copied: tuple[int, int] | None
    """The size and time of the old file when it was copied."""
    notes: Sequence[str]

    def install(self) -> None:
        with _guarded(self.target) as guard:
            if _stamp(self.target) != self.copied:
                raise LeftAlone(self.target, "Another program changed it meanwhile. Run `westphalia publish` again.")
            if os.name == "nt":  # Where an open file cannot be replaced.
                guard.close()
            try:
                self.file.replace(self.target)
            except OSError as error:
                raise LeftAlone(self.target, f"It cannot be replaced: {error.strerror}.") from None


def write_draft(path: Path, tables: Sequence[Path], earlier_tables: Path, scratch: Path) -> Draft:
    """`earlier_tables` is the folder of the last publication's Parquet files. `scratch` is an empty one by `path`."""
    target = path.resolve()
    notes = _set_aside(target, broken=target.is_file() and not _is_database(target))
    try:
        return _write_draft(path, tables, earlier_tables, scratch, notes)
    except _DamageError:  # DuckDB reads a table's blocks only when it needs them.
        for copy in (scratch / path.name, _log_of(scratch / path.name)):
            copy.unlink(missing_ok=True)
        return _write_draft(path, tables, earlier_tables, scratch, _set_aside(target, broken=True))


def _write_draft(path: Path, tables: Sequence[Path], earlier_tables: Path, scratch: Path, notes: list[str]) -> Draft:
    target, draft = path.resolve(), scratch / path.name
    with _guarded(target):
        copied = _stamp(target)
    if copied:
        shutil.copy(target, draft)
    try:
        if copied:
            with _session(scratch) as database:
                notes += convert_if_newer(database, draft)
        with _session(scratch) as database:
            options = f"ROW_GROUP_SIZE {rows_per_group(tables)}"
            if not copied:
                options += f", STORAGE_VERSION {literal(STORAGE_VERSION)}"
            # A user's views may name the catalogue. They may also name files and addresses, which we do not open.
            database.execute(f"ATTACH {literal(str(draft))} AS {identifier(path.stem)} ({options})")
            database.execute(f"USE {identifier(path.stem)}; SET enable_external_access = false")
            notes += replace_tables(database, tables, earlier_tables)
            database.execute("CHECKPOINT")
    except (duckdb.DependencyException, duckdb.CatalogException) as error:
        raise LeftAlone(target, f"Something of yours in it, such as a foreign key, holds on to them: {error}") from None
    except duckdb.Error as error:
        if copied and _tells_of_damage(error):
            raise _DamageError from None
        raise WestphaliaError(f"The DuckDB file could not be written: {error}") from None
    return Draft(draft, target, copied, notes)


def _session(scratch: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(
        config={
            "memory_limit": MEMORY_LIMIT,
            "threads": 2,
            "temp_directory": str(scratch / "spilled"),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
    )
    return database.execute("SET enable_progress_bar = false")


@contextmanager
def _guarded(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Keep writers out, and refuse if one is in: what it wrote next would go to a file that no longer has a name.

    Changes that a program left in the write-ahead log are first moved into the file.
    """
    try:
        if path.exists() and _log_of(path).exists():
            with duckdb.connect(path) as writer:
                writer.execute("CHECKPOINT")
        guard = duckdb.connect(path, read_only=True) if path.exists() else duckdb.connect()
    except duckdb.Error as error:
        raise LeftAlone(
            path,
            "If a program has it open for writing, close that or connect it read-only, and run `westphalia publish`. "
            f"DuckDB says: {error}",
        ) from None
    with guard:
        yield guard


def _set_aside(path: Path, *, broken: bool) -> list[str]:
    """A broken file, or a log whose database is gone, would stand in the way of every publication."""
    files = [path] if broken else []
    if _log_of(path).exists() and (broken or not path.exists()):
        files.append(_log_of(path))
    return [f"{file.name} could not be used, and is kept as {file.rename(unused_path(file)).name}." for file in files]


def _tells_of_damage(error: duckdb.Error) -> bool:
    return any(words in str(error) for words in _DAMAGE)


def _is_database(path: Path) -> bool:
    try:
        duckdb.connect(path, read_only=True).close()
    except duckdb.Error as error:
        return not _tells_of_damage(error)
    return True


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
