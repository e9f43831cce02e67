"""The graph as a Parquet file for each label and relationship type, written while it is read.

What may be large, the dyadic series and a user's own labels and types, is afterwards read from these files alone.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from westphalia.files import file_checksum
from westphalia.output import parquet
from westphalia.schema.elements import Property
from westphalia.schema.users_table import UsersTable

OWN_TABLE = "own_"
LONGEST_STEM = 48
"""Bytes. With the prefix and a suffix, that fits the names of PostgreSQL."""
DEVICES = r"(?i)con|prn|aux|nul|com\d|lpt\d"
"""Windows has no file of these names."""


@dataclass(frozen=True)
class GraphFile:
    path: Path
    rows: int
    sha256: str


@dataclass(frozen=True)
class UsersFile:
    file: GraphFile
    stem: str
    """Its name in `graph/`."""
    table: str
    """Its name in the star schema."""
    meaning: str
    columns: Sequence[Property]


def write_graph_file(parts: Iterable[pa.Table], path: Path) -> GraphFile:
    parquet.write(parts, path)
    return GraphFile(path, pq.read_metadata(path).num_rows, file_checksum(path))


def write_users_files(tables: Iterable[UsersTable], folder: Path, our_stems: Iterable[str]) -> list[UsersFile]:
    written = [
        (table, write_graph_file(table.parts, folder / f"{OWN_TABLE}{number}.parquet"))
        for number, table in enumerate(tables)
    ]
    uses = Counter(table.name.casefold() for table, _ in written)
    ours = {name.casefold() for name in our_stems}
    files = []
    for table, file in written:
        stem = _stem(table, is_shared=uses[table.name.casefold()] > 1)
        users_file = UsersFile(file, stem, OWN_TABLE + stem.lower(), table.meaning, table.columns)
        if stem.casefold() in ours or re.fullmatch(DEVICES, stem):
            users_file = replace(users_file, stem=f"{stem}_{_digest(table)}")
        files.append(users_file)
    return files


def _stem(table: UsersTable, *, is_shared: bool) -> str:
    """The name itself, or else its letters and a hash, which stays the same whatever other names there are.

    Neither SQL nor every file system tells names apart by their case.
    """
    letters = re.sub(r"\W+", "_", table.name).encode()[:LONGEST_STEM].decode(errors="ignore")
    return table.name if letters == table.name and not is_shared else f"{letters}_{_digest(table)}"


def _digest(table: UsersTable) -> str:
    """The meaning has the name, and says whether that is a label or a type."""
    return hashlib.sha256(table.meaning.encode()).hexdigest()[:6]
