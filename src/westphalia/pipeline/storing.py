"""Storing a user's table as a source of its own, and removing a source."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from westphalia import schema
from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.load import Loaded, load_tables
from westphalia.graphdb.reads import read_catalogue
from westphalia.pipeline import registry
from westphalia.schema.elements import BY_HAND, Property, Row, Series, family
from westphalia.schema.table import Table
from westphalia.settings import Settings
from westphalia.states.catalogue import DYAD_KEYS, ColumnCatalogue, built_in_ties, is_ours

P = TypeVar("P", bound=Property)
RESERVED = {"all", "default", "start_ccode", "end_ccode", *(key.name for key in DYAD_KEYS)}


def check_table(graph: Graph, entry: Row, table: Table, *, named: bool) -> Row | None:
    """Refuse a table that cannot be stored, and give the `Source` node of the one that it would replace.

    A table replaces the one of the same name. Unless the user gave that name, it must come from the same file.
    """
    loaded, available = graph.read(lambda transaction: (catalog.sources(transaction), read_catalogue(transaction)))
    earlier = loaded.get(entry["name"])
    if earlier and not named and earlier["url"] != entry["url"]:
        raise WestphaliaError(
            f"A table called {entry['title']} is already there, from another file. Replace it with "
            f"--name {entry['title']}, or give this one another name."
        )
    _refuse_clashes(table, available, entry["name"])
    return earlier


def store_table(graph: Graph, entry: Row, table: Table) -> Loaded:
    """Write a table that `check_table` let through, with `entry` as its `Source` node."""
    with graph.journal() as journal:
        loaded = load_tables(journal, entry["name"], [table])
        catalog.record_source(journal.transaction, entry)
    return loaded


def remove_source(graph: Graph, settings: Settings, name: str) -> tuple[str, Loaded]:
    """A user's table, an optional source, or a series that is no longer in the settings."""
    standing = {source.name for source in registry.sources(settings) if not source.optional}
    with graph.journal() as journal:
        present = list(catalog.sources(journal.transaction))
        matches = [each for each in present if name.lower() in {each.lower(), each.lower().partition(":")[2]}]
        if not matches:
            raise unknown("loaded source", name, present)
        source = max(matches, key=lambda each: (each == name, family(each) == "user"))
        if source in standing:
            raise WestphaliaError(f"{source} is a standing source, which the next refresh would load again.")
        loaded = load_tables(journal, source, [])
        catalog.forget_source(journal.transaction, source)
    return source, loaded


def _refuse_clashes(table: Table, available: ColumnCatalogue, source: str) -> None:
    """A new column may take no name that another has in either panel. It may adopt one that was set by hand."""

    def others(known: Mapping[str, P], new: Sequence[Property]) -> dict[str, P]:
        adopted = {each.name for each in new if not schema.STATE_YEAR.is_fact(each.name)}
        return {
            name: each for name, each in known.items() if each.owner != source and (each.owner or name not in adopted)
        }

    def whose(owner: str, meaning: str) -> str:
        if family(owner) == "user":
            return f"a column of {owner}"
        return "a column that you set by hand" if meaning.startswith(BY_HAND) else "a built-in column"

    rest = ColumnCatalogue(others(available.properties, table.extra), others(available.series, table.series))
    taken = dict.fromkeys([*RESERVED, *(tie.name for tie in built_in_ties())], "a built-in column")
    taken |= {stored.name: whose(stored.owner, stored.meaning) for stored in rest.properties.values()}
    # A user's column goes before one of ours that does not come by default.
    listed = [column for column in rest.listed_columns if column.listed == "default" or not is_ours(column)]
    taken |= {column.name: whose(column.source, column.meaning) for column in listed}
    for each in table.added:
        suffixes = ["", "1", "2"]
        if isinstance(each, Series):
            suffixes = [""] if each.symmetric else ["", "_reverse"]
        for name in (each.name + suffix for suffix in suffixes):
            if name in taken:
                raise WestphaliaError(f"The column {each.name} clashes with {name}, {taken[name]}.")
            taken[name] = "another column of this table"
