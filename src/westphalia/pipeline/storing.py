"""Storing a user's table as a source of its own, and removing a source."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from westphalia import schema
from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.load import Loaded, load_tables
from westphalia.graphdb.reads import read_catalogue, read_monthly_series
from westphalia.ingest.sources import gdelt, ucdp_events
from westphalia.pipeline import registry
from westphalia.schema.elements import BY_HAND, Property, Row, Series, family
from westphalia.schema.months import MonthlySeries
from westphalia.schema.table import Table
from westphalia.settings import Settings
from westphalia.states import monthly_panel
from westphalia.states.catalogue import DYAD_KEYS, ColumnCatalogue, built_in_ties, is_ours

P = TypeVar("P", bound=Property)
RESERVED = {"all", "default", "start_ccode", "end_ccode", *(key.name for key in DYAD_KEYS)}
OUR_SERIES = (*ucdp_events.SERIES, *gdelt.SERIES)
"""Their names are kept free, since their sources may be loaded later."""


def check_table(graph: Graph, entry: Row, table: Table, *, named: bool) -> Row | None:
    """Refuse a table that cannot be stored, and give the `Source` node of the one that it would replace.

    A table replaces the one of the same name. Unless the user gave that name, it must come from the same file.
    """
    loaded, available, monthly = graph.read(
        lambda transaction: (
            catalog.sources(transaction),
            read_catalogue(transaction),
            read_monthly_series(transaction),
        )
    )
    earlier = loaded.get(entry["name"])
    if earlier and not named and earlier["url"] != entry["url"]:
        raise WestphaliaError(
            f"A table called {entry['title']} is already there, from another file. Replace it with "
            f"--name {entry['title']}, or give this one another name."
        )
    _refuse_clashes(table, available, monthly, entry["name"])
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
        matches = [source for source in present if registry.is_called(source, name)]
        if not matches:
            raise unknown("loaded source", name, present)
        source = max(matches, key=lambda match: (match == name, family(match) == "user"))
        if source in standing:
            raise WestphaliaError(f"{source} is a standing source, which the next refresh would load again.")
        loaded = load_tables(journal, source, [])
        catalog.forget_source(journal.transaction, source)
    return source, loaded


def _refuse_clashes(
    table: Table, available: ColumnCatalogue, monthly: Mapping[str, MonthlySeries], source: str
) -> None:
    """A new column may take no name that another has in any panel. It may adopt one that was set by hand."""

    def others(stored: Mapping[str, P], new: Sequence[Property]) -> dict[str, P]:
        """The stored columns that this table neither replaces nor adopts."""
        adopted = {column.name for column in new if not schema.STATE_YEAR.is_fact(column.name)}
        return {
            name: column
            for name, column in stored.items()
            if column.owner != source and (column.owner or name not in adopted)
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
    rivals = others(monthly, table.monthly).values()
    if table.monthly:
        for variable in rest.variables.declared():  # A monthly panel can hold any yearly column.
            names = [variable.name + side for side in (("", "1", "2") if variable.level == "unit" else ("",))]
            taken = dict.fromkeys(names, whose(variable.source, variable.meaning)) | taken
        taken |= dict.fromkeys(_built_in_monthly([source, *available.sources]), "a built-in column")
        taken |= {series.watched_as: "a built-in column" for series in rivals if series.watched_as}
    for series in rivals:
        if table.monthly or family(series.owner) == "user":
            taken |= dict.fromkeys(_panel_names(series), whose(series.owner, series.meaning))
    for column in (*table.added, *table.monthly):
        for name in _panel_names(column):
            if name in taken:
                raise WestphaliaError(f"The column {column.name} clashes with {name}, {taken[name]}.")
            taken[name] = "another column of this table"


def _built_in_monthly(sources: Sequence[str]) -> set[str]:
    """The keys of monthly panels, our own series, and the columns that say how well a source observed a month."""
    names = {key.name for keys in monthly_panel.KEYS.values() for key in keys}
    names |= {name for series in OUR_SERIES for name in (*_panel_names(series), series.watched_as)}
    prefixes = [source.rpartition(":")[2] for source in sources]
    return names | {f"{prefix}_{quality}" for prefix in prefixes for quality in ("days_observed", "provisional")}


def _panel_names(column: Property) -> list[str]:
    """A state's column comes once for each side of a pair, and a directed one with its reverse."""
    if isinstance(column, Series) or (isinstance(column, MonthlySeries) and not column.of_states):
        return [column.name] if column.symmetric else [column.name, f"{column.name}_reverse"]
    return [column.name + side for side in ("", "1", "2")]
