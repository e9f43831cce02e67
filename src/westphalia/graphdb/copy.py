"""One read of the whole graph, shared by a job's steps for as long as Westphalia writes nothing.

A refresh with nothing to do would otherwise read the same spells once per analysis, and all of them again to publish.
An outside client's edit during the job is seen by the next one, as it would be had it come a moment later.

The series are left out, since a user can add any number of them. They are read one at a time.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import values
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.reads import read_catalogue
from westphalia.graphdb.tables import properties_of, read_table, reading_from
from westphalia.schema.elements import Element, Node, Property
from westphalia.states.catalogue import ColumnCatalogue


class Whole(NamedTuple):
    tables: dict[str, pa.Table]
    """Every label and relationship type of the schema but the series, with the user's properties too."""
    available: ColumnCatalogue


class Copy:
    def __init__(self) -> None:
        self.malformed: Sequence[str] | None = None
        """For `read_facts`, if the job has followed the corrections since its loads."""
        self._revision: list[int] | None = None
        self._whole: Whole | None = None

    def take(self, graph: Graph) -> None:
        """A value that cannot be read is left for the step that needs it to report."""
        with suppress(WestphaliaError):
            self._revision, self._whole = graph.read(
                lambda transaction: (_revision(transaction), self.whole(transaction))
            )

    def whole(self, transaction: Transaction) -> Whole:
        return self._current(transaction) or _read_whole(transaction)

    def read_table(self, transaction: Transaction, element: Element, properties: Sequence[Property]) -> pa.Table:
        whole = self._current(transaction)
        return reading_from(whole.tables if whole else {})(transaction, element, properties)

    def _current(self, transaction: Transaction) -> Whole | None:
        if self._revision != _revision(transaction):
            self._whole = None
        return self._whole


def read_each_series(transaction: Transaction, element: Element, names: Collection[str]) -> Iterator[pa.Table]:
    """The rows for one of the names at a time, and at last those that an edit left without any of them."""
    properties = list(properties_of(transaction, element).values())
    for name in sorted(names):
        yield read_table(transaction, element, properties, "x.name = $name", name=name)
    yield read_table(transaction, element, properties, "NOT coalesce(x.name IN $names, false)", names=list(names))


def _read_whole(transaction: Transaction) -> Whole:
    """The server takes longer to plan a query than to read a small table, so none is asked whose answer is known."""
    available, tables = read_catalogue(transaction), {}
    elements = {name: element for name, element in schema.by_name().items() if not element.periods}
    held = _held_properties(transaction, [element for element in elements.values() if element is not schema.STATE_YEAR])
    for name, element in elements.items():
        if element is schema.STATE_YEAR:
            tables[name] = read_table(transaction, element, list(available.properties.values()))
            continue
        properties = list(properties_of(transaction, element, among=held.get(name, ())).values())
        if name in held:
            tables[name] = read_table(transaction, element, properties)
        else:
            tables[name] = values.to_table(element, [*element.address, *properties], [])
    return Whole(tables, available)


def _held_properties(transaction: Transaction, elements: Sequence[Element]) -> dict[str, set[str]]:
    """By each of these labels and types that is in use, the names of the properties that occur on it."""
    labels = "|".join(element.name for element in elements if isinstance(element, Node))
    types = "|".join(element.name for element in elements if not isinstance(element, Node))
    key_lists = transaction.run(
        f"MATCH (x:{labels}) UNWIND labels(x) AS name RETURN name, collect(DISTINCT keys(x)) AS lists UNION ALL "
        f"MATCH ()-[x:{types}]->() RETURN type(x) AS name, collect(DISTINCT keys(x)) AS lists"
    )
    held: dict[str, set[str]] = {}
    for name, lists in key_lists:  # A user's label may have the name of one of our types.
        held.setdefault(name, set()).update(*lists)
    return held


def _revision(transaction: Transaction) -> list[int]:
    return transaction.run("MATCH (m:Westphalia) RETURN m.revision").value()
