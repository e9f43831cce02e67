"""One read of the whole graph, shared by a job's steps for as long as Westphalia writes nothing.

A refresh with nothing to do would otherwise read the same spells once per analysis, and all of them again to publish.
An outside client's edit during the job is seen by the next one, as it would be had it come a moment later.
"""

from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa

from westphalia.core import schema
from westphalia.core.elements import Element, Property
from westphalia.core.errors import WestphaliaError
from westphalia.core.table import ARROW_TYPES
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.ledger import in_order
from westphalia.graphdb.reads import properties_of, read_table


class Copy:
    def __init__(self) -> None:
        self._revision: list[int] | None = None
        self._tables: dict[str, pa.Table] = {}

    def take(self, graph: Graph) -> None:
        """A value that cannot be read is left for the step that needs it to report."""
        with suppress(WestphaliaError):
            self._revision, self._tables = graph.read(
                lambda transaction: (_revision(transaction), self.whole(transaction))
            )

    def whole(self, transaction: Transaction) -> dict[str, pa.Table]:
        """Every label and relationship type of the schema, with the user's properties too."""
        if self._revision == _revision(transaction):
            return self._tables
        return {
            name: read_table(transaction, element, list(properties_of(transaction, element).values()))
            for name, element in schema.ELEMENTS.items()
        }

    def read_table(self, transaction: Transaction, element: Element, properties: Sequence[Property]) -> pa.Table:
        wanted = pa.schema({known.name: ARROW_TYPES[known.kind] for known in (*element.address, *properties)})
        if self._revision == _revision(transaction) and set(wanted) <= set((held := self._tables[element.name]).schema):
            return in_order(element, held.select(wanted.names))
        return read_table(transaction, element, properties)


def _revision(transaction: Transaction) -> list[int]:
    return transaction.run("MATCH (m:Westphalia) RETURN m.revision").value()
