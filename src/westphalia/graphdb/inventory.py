"""What a graph holds beside what a backup holds, so that a restore writes only the difference.

Both are known by the hashes of their lines. A node of the backup takes the place of the graph's node with the same id,
whatever that holds. So an equal line means the same node, or the same relationship between the same nodes, and can
stay. Ids that mean other things, as in another home's backup, only leave less to keep.

All of it is in a temporary file, as it grows with the graph.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

from westphalia.graphdb.graph import MARKER
from westphalia.graphdb.json_lines import Entry, from_lines, is_node

FileId = int | str
_TABLES = """
CREATE TABLE node (id PRIMARY KEY, labels, hash, size) WITHOUT ROWID;
CREATE TABLE relationship (id, start, end, hash, size);
CREATE TABLE saved_node (id PRIMARY KEY, line, hash, is_marker) WITHOUT ROWID;
CREATE TABLE saved_relationship (line, hash);
CREATE TABLE kept (line INTEGER PRIMARY KEY, relationship);
CREATE TABLE place (saved PRIMARY KEY, id) WITHOUT ROWID;
"""
# The marker stays whatever its id, as it turns other commands away. Equal parallel relationships are all written anew.
_COMPARISON = """
CREATE TABLE marker AS SELECT id FROM saved_node WHERE is_marker UNION SELECT id FROM node WHERE labels IS NULL;
INSERT INTO place SELECT id, id FROM node JOIN saved_node USING (id) WHERE id NOT IN marker;
INSERT INTO kept SELECT line, NULL FROM node JOIN saved_node USING (id, hash) WHERE id NOT IN marker;
INSERT INTO kept SELECT max(line), max(id) FROM (
    SELECT NULL AS line, id, hash FROM relationship WHERE start NOT IN marker AND end NOT IN marker
    UNION ALL SELECT line, NULL, hash FROM saved_relationship
) GROUP BY hash HAVING count(line) = 1 AND count(id) = 1 ORDER BY 1;
"""


@dataclass(frozen=True)
class Lines:
    """Some of a graph's nodes, or of its relationships: their ids, entries and lines, in the same order."""

    are_nodes: bool
    ids: Sequence[int]
    entries: Sequence[Entry]
    lines: Sequence[bytes]


class Inventory:
    """First `begin` and `add` the graph's lines, then `compare` the backup's, and then ask."""

    def __init__(self) -> None:
        self.as_of: str | None = None
        """The graph's last commit when it was read."""
        self._file = sqlite3.connect("")
        self._file.executescript(_TABLES)

    def close(self) -> None:
        self._file.close()

    def begin(self, last_commit: str) -> None:
        self._file.executescript("DELETE FROM node; DELETE FROM relationship")
        self.as_of = last_commit

    def add(self, batch: Lines) -> None:
        rows = zip(batch.ids, batch.entries, map(_hash, batch.lines), map(len, batch.lines), strict=True)
        if batch.are_nodes:
            self._file.executemany(
                "INSERT OR REPLACE INTO node VALUES (?, ?, ?, ?)",
                ((node, None if MARKER in entry[1] else json.dumps(entry[1]), *rest) for node, entry, *rest in rows),
            )
        else:
            self._file.executemany(
                "INSERT INTO relationship VALUES (?, ?, ?, ?, ?)",
                ((relationship, entry[0], entry[3], *rest) for relationship, entry, *rest in rows),
            )

    def compare(self, saved: Iterable[dict[int, bytes]]) -> float:
        """With a backup's lines by their numbers. It gives the share of them that the graph has already."""
        if not self._file.execute("SELECT 1 FROM node WHERE labels IS NOT NULL").fetchone():
            return 0
        total = 0
        for lines in saved:
            total += len(lines)
            nodes = {number: line for number, line in lines.items() if is_node(line)}
            self._file.executemany(
                "INSERT INTO saved_node VALUES (?, ?, ?, ?)",
                (
                    (entry[0], number, _hash(nodes[number]), MARKER in entry[1])
                    for number, entry in zip(nodes, from_lines(list(nodes.values())), strict=True)
                ),
            )
            self._file.executemany(
                "INSERT INTO saved_relationship VALUES (?, ?)",
                ((number, _hash(line)) for number, line in lines.items() if number not in nodes),
            )
        self._file.executescript(_COMPARISON)
        return self._file.execute("SELECT count(*) FROM kept").fetchone()[0] / max(total, 1)

    def surplus_relationships(self) -> Iterator[tuple[int, int]]:
        """The id of each that the backup lacks, and the size of its line."""
        kept = "SELECT relationship FROM kept WHERE relationship IS NOT NULL"
        return self._file.execute(f"SELECT id, size FROM relationship WHERE id NOT IN ({kept})")

    def surplus_nodes(self) -> Iterator[tuple[int, int]]:
        """The id of each whose place no node of the backup takes, and the size of its line."""
        placed = "SELECT saved FROM place"
        return self._file.execute(f"SELECT id, size FROM node WHERE labels IS NOT NULL AND id NOT IN ({placed})")

    def changed_nodes(self) -> Iterator[tuple[list[str], Iterator[tuple[int, int]]]]:
        """By their labels, the id and size of those whose place a different node of the backup takes."""
        changed = "FROM node JOIN saved_node USING (id) WHERE id NOT IN (SELECT id FROM node WHERE labels IS NULL) "
        changed += "AND NOT is_marker AND node.hash <> saved_node.hash"
        for (labels,) in self._file.execute(f"SELECT DISTINCT labels {changed}").fetchall():
            yield json.loads(labels), self._file.execute(f"SELECT id, size {changed} AND labels = ?", [labels])

    def missing(self, lines: dict[int, bytes]) -> list[bytes]:
        """Those of the backup's lines that the graph lacks."""
        within = self._file.execute("SELECT line FROM kept WHERE line BETWEEN ? AND ?", [min(lines), max(lines)])
        kept = {number for (number,) in within}
        return [line for number, line in lines.items() if number not in kept]

    def place(self, saved: Sequence[FileId], ids: Sequence[int]) -> None:
        """Record the ids that these nodes of the backup have in the graph."""
        self._file.executemany("INSERT INTO place VALUES (?, ?)", zip(saved, ids, strict=True))

    def places(self, saved: Collection[FileId]) -> dict[FileId, int]:
        """The ids in the graph, for those of these nodes of the backup that have one yet."""
        select = "SELECT saved, id FROM place WHERE saved IN (SELECT value FROM json_each(?))"
        return dict(self._file.execute(select, [json.dumps(list(saved))]))


def _hash(line: bytes) -> bytes:
    return sha256(line).digest()[:16]
