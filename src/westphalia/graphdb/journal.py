"""A write that may be too large for one transaction, and that readers still see as a whole or not at all.

Neo4j holds a transaction in its heap, with every property of each node that it changes. So a write does only its first
part at once. It puts the rest aside in the graph, as numbered steps that no reader looks at. Its commit then marks the
graph as `unfinished`, which is the point of no return: whoever next takes the graph's lock carries out the steps, each
in a transaction of its own, before anything is read. That is the writer itself, or after a crash the next command.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import date
from typing import Any

import msgpack
from neo4j import Transaction
from neo4j.spatial import WGS84Point

from westphalia.errors import WestphaliaError
from westphalia.graphdb import cypher
from westphalia.schema.elements import Row

DRAFT = "WestphaliaDraft"
"""The label of a step, and of any other bookkeeping node that does not count yet, or no longer."""
BUDGET = 150 * 2**20
"""Bytes of the server's heap that one transaction may be expected to take, which is a fifth of the default's room."""
VALUE_BYTES, NEIGHBOUR_BYTES, ITEM_BYTES = 2000, 125, 60
"""Of heap, as measured: for a value that is written, for each other property of its node, and for an item of a list."""
_DATE, _POINT = 1, 2
Begin = Callable[[int], AbstractContextManager[Transaction]]
"""Opens a transaction that needs no lock, if the disk has room for that many more bytes."""


class UnfinishedWriteError(WestphaliaError):
    def __init__(self, cause: WestphaliaError) -> None:
        super().__init__(
            f"A large write is not finished yet. Nothing is lost, and the next command goes on with it. {cause} If a "
            "constraint or an index of yours is in its way, drop that with `westphalia query --write`."
        )


class Journal:
    """Statements given to it take effect in their order, but not always at once: `transaction` may not see them."""

    def __init__(self, transaction: Transaction, begin: Begin) -> None:
        self.transaction = transaction
        self.steps = 0
        self.bytes_to_come = 0
        """By how much the steps will make the store grow, roughly."""
        self.has_drafts = False
        self._begin = begin
        self._spent = 0
        self._widths: dict[str, int] = {}

    def unwind(self, statement: str, rows: Iterable[Any], label: str | None = None) -> None:
        """Run the statement for each `row`. `label` is that of the nodes whose properties it changes."""
        import pyarrow as pa  # Late, as every command imports this module.

        for batch, heap in self._batches(rows, label):
            if self._fits(heap):
                cypher.unwind(self.transaction, statement, batch)
                continue
            packed = msgpack.packb(batch, default=_pack, strict_types=True)
            self.steps += 1
            self.bytes_to_come += 3 * len(packed)
            step = {"step": self.steps, "statement": statement, "size": len(packed)}
            self._draft(step | {"rows": pa.compress(packed, "zstd", asbytes=True)})

    def keep(self, label: str, properties: Row) -> None:
        """Create a bookkeeping node, which may hold megabytes. It is there for `transaction` at once."""
        if self._fits(_heap_bytes(properties)):
            cypher.unwind(self.transaction, f"CREATE (x:{label}) SET x = row {cypher.KEEP}", [properties])
        else:
            adopt = f"MATCH (x) WHERE elementId(x) = $id REMOVE x:{DRAFT} SET x:{label} {cypher.KEEP}"
            self.transaction.run(f"{adopt} WITH x MATCH (x)-[loop]->(x) DELETE loop", id=self._draft(properties))

    def discard(self, label: str, identities: Sequence[str]) -> None:
        """Delete bookkeeping nodes, which may hold megabytes. They are gone for `transaction` at once."""
        self.has_drafts |= bool(identities)
        relabel = f"MATCH (x) WHERE elementId(x) = row REMOVE x:{label} SET x:{DRAFT}"
        cypher.unwind(self.transaction, f"{relabel} WITH x MATCH (x)<-[link:KEEPS]-() DELETE link", identities)

    def _fits(self, heap: int) -> bool:
        """Once one statement has had to wait, all later ones do, so that they keep their order."""
        self._spent += heap
        return self._spent <= BUDGET

    def _draft(self, properties: Row) -> str:
        """The loop keeps it from a user who deletes all unconnected nodes, without locking the marker."""
        self.has_drafts = True
        size = sum(len(value) for value in properties.values() if isinstance(value, bytes))
        with self._begin(size) as transaction:
            create = f"CREATE (x:{DRAFT})-[:KEEPS]->(x) SET x = $rows[0] RETURN elementId(x)"
            return transaction.run(create, rows=cypher.Rows([properties])).value()[0]

    def _batches(self, rows: Iterable[Any], label: str | None) -> Iterator[tuple[list[Any], int]]:
        """Each with the heap that it takes."""
        batch: list[Any] = []
        heap = 0
        for row in rows:
            cost = _heap_bytes(row) + (self._width(label) * NEIGHBOUR_BYTES if label else 0)
            if batch and heap + cost > BUDGET:
                yield batch, heap
                batch, heap = [], 0
            batch.append(row)
            heap += cost
        if batch:
            yield batch, heap

    def _width(self, label: str) -> int:
        """How many properties a node of this label has, on average."""
        if label not in self._widths:
            mean = f"MATCH (x:{label}) RETURN toInteger(coalesce(avg(size(keys(x))), 0))"
            self._widths[label] = self.transaction.run(mean).value()[0]
        return self._widths[label]


def carry_out(begin: Begin) -> None:
    """Do the steps that a committed write has left. The caller holds the graph's lock."""
    import pyarrow as pa

    while True:
        with begin(0) as transaction:
            first = f"MATCH (x:{DRAFT}) WHERE x.step IS NOT NULL WITH x ORDER BY x.step LIMIT 1"
            step = transaction.run(f"{first} WITH x, properties(x) AS step DETACH DELETE x RETURN step").value()
            if not step:
                return
            packed = pa.decompress(step[0]["rows"], step[0]["size"], "zstd")
            cypher.unwind(transaction, step[0]["statement"], msgpack.unpackb(packed, ext_hook=_unpack))


def delete_drafts(begin: Begin) -> None:
    """Those that a write has discarded, or has left by failing. The caller holds the lock of a finished graph."""
    while True:
        with begin(0) as transaction:
            if not transaction.run(f"MATCH (x:{DRAFT}) WITH x LIMIT 4 DETACH DELETE x RETURN 1").value():
                return


def _heap_bytes(row: Any) -> int:
    """For a map of properties, or a list that has one."""
    properties = row if isinstance(row, dict) else next((part for part in row if isinstance(part, dict)), {})
    heap = VALUE_BYTES * (len(properties) or 1)
    for value in properties.values():
        if type(value) in (list, str, bytes):
            heap += len(value) * (ITEM_BYTES if type(value) is list else 4)
    return heap


def _pack(value: Any) -> Any:
    if isinstance(value, WGS84Point):
        return msgpack.ExtType(_POINT, msgpack.packb(list(value)))
    if isinstance(value, date):
        return msgpack.ExtType(_DATE, value.isoformat().encode())
    if isinstance(value, tuple):
        return list(value)
    raise TypeError(f"A write cannot put a {type(value).__name__} aside.")


def _unpack(code: int, content: bytes) -> Any:
    return WGS84Point(msgpack.unpackb(content)) if code == _POINT else date.fromisoformat(content.decode())
