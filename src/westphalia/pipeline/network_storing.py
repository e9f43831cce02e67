"""Adding a user's network to the graph, reading its files again when they change, and removing it."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from westphalia.edits.networks import carry_over, find_edits, renumbered
from westphalia.errors import WestphaliaError
from westphalia.files import file_checksum
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.network_reads import StoredNetwork, called, network_nodes, network_runs, read_stored
from westphalia.graphdb.network_writes import count_retired, create_constraints, delete_network, write_network
from westphalia.ingest import discover, limits
from westphalia.ingest.network_files import Given, read_network_frames
from westphalia.ingest.spelling import slug
from westphalia.network.temporal import TemporalNetwork
from westphalia.output.result_folders import RECORD, write_result
from westphalia.pipeline.steps import Outcome, now
from westphalia.schema.elements import Row
from westphalia.schema.network_tables import Tables, declare, in_order, users_frame
from westphalia.schema.networks import KEYS, PERIOD, TIE, Declaration, NetworkChoices, NetworkFile
from westphalia.schema.stored_network import network_of
from westphalia.words import count, some

LISTED_CONFLICTS = 100
LONGEST_NAME = 40
"""Bytes. The names of its tables then fit PostgreSQL's."""


@dataclass(frozen=True)
class AddedNetwork:
    node: Row
    """The properties of its `TemporalNetwork` node."""
    network: TemporalNetwork
    reading: Sequence[str]
    notes: Sequence[str]
    replaced: bool


def add_network(
    graph: Graph, name: str, pairs: Given, units: Given | None, choices: NetworkChoices, *, dry_run: bool = False
) -> AddedNetwork:
    """One of the same name is replaced, with the user's edits carried over. The caller holds the home's lock."""
    if len(slug(name).encode()) > LONGEST_NAME:
        raise WestphaliaError(f"A network's name has at most {LONGEST_NAME} letters, and fewer if they are not Latin.")
    given = {"pairs": pairs} if units is None else {"pairs": pairs, "units": units}
    files = {role: _file(table) for role, table in given.items()}
    frames = read_network_frames(pairs, units, choices)
    declaration, loaded = declare(slug(name), frames.pairs, frames.units, frames.choices, files)
    notes = [*frames.account.cautions, *frames.account.notes]
    if dry_run:
        network = network_of(declaration, loaded, loaded)
        replaced = declaration.name in graph.read(network_nodes)
        node = _node(declaration, network, loaded, conflicts=[])
        return AddedNetwork(node, network, frames.account.reading, [*notes, *network.notes], replaced)
    for path in (table for table in given.values() if isinstance(table, Path)):
        discover.keep(graph.settings.home / "raw", path.name, path.read_bytes())
    create_constraints(graph)
    with graph.journal() as journal:
        replaced = declaration.name in network_nodes(journal.transaction)
        earlier = read_stored(journal.transaction, declaration.name) if replaced else None
        loaded, tables, network, conflicts = _with_edits(declaration, loaded, earlier, notes)
        node = _node(declaration, network, tables, conflicts)
        write_network(journal, node, loaded, tables, earlier)
    return AddedNetwork(node, network, frames.account.reading, [*notes, *network.notes], replaced)


def read_again(graph: Graph, name: str) -> Outcome:
    """The step of a refresh. A table that came as a DataFrame stays as it was."""
    declaration = Declaration.model_validate_json(graph.read(network_nodes)[name]["declaration"])
    paths = {role: Path(file.path) for role, file in declaration.files.items() if file.path}
    if gone := [str(path) for path in paths.values() if not path.is_file()]:
        return Outcome("kept", f"there is no {some(gone)} any more")
    if not changed_files(declaration):
        return Outcome("unchanged")
    tables: dict[str, Given] = dict(paths)
    for role, element in (("pairs", TIE), ("units", declaration.units_table)):
        if element and role not in paths:
            loaded = graph.read(lambda transaction: read_stored(transaction, name)).loaded
            tables[role] = users_frame(declaration, loaded, element)
    added = add_network(graph, name, tables["pairs"], tables.get("units"), declaration.choices)
    return Outcome("done", size_of(added.node), notes=tuple(added.notes))


def changed_files(declaration: Declaration) -> list[Path]:
    """Since they were last read. One that is gone has not changed."""
    checksums = {Path(file.path): file.sha256 for file in declaration.files.values() if file.path}
    return [path for path, sha256 in checksums.items() if path.is_file() and file_checksum(path) != sha256]


def remove_network(graph: Graph, name: str) -> tuple[str, int]:
    """Its name, and how many of its nodes stay, retired, as they hold something of the user's."""
    with graph.journal() as journal:
        name = called(slug(name), network_nodes(journal.transaction), exactly=True)
        delete_network(journal, read_stored(journal.transaction, name))
    folder = graph.settings.network_exports(slug(name))
    for record in folder.glob(f"*/{RECORD}"):
        write_result(record.parent, {}, {})  # It deletes the files that a refresh wrote, and no other.
        record.unlink()
    for emptied in (*folder.glob("*/"), folder):
        with suppress(OSError):
            emptied.rmdir()
    return name, graph.read(lambda transaction: count_retired(transaction, name))


def list_stored(transaction: Transaction) -> list[Row]:
    """Each network's sizes, choices, files and analyses."""
    networks = []
    for name, node in network_nodes(transaction).items():
        declared = json.loads(node.pop("declaration"))
        analyses = list(network_runs(transaction, name))
        networks.append(node | {"choices": declared["choices"], "files": declared["files"], "analyses": analyses})
    return networks


def size_of(node: Row) -> str:
    direction = "directed" if node["directed"] else "undirected"
    periods = count(node["periods"], "period") + (f" ({node['span']})" if node["periods"] > 1 else "")
    return f"{count(node['units'], 'unit')} in {periods}, with {count(node['rows'], 'row')} of {direction} pairs"


def _file(table: Given) -> NetworkFile:
    if isinstance(table, pd.DataFrame):
        content = pd.util.hash_pandas_object(table).to_numpy().tobytes()
        return NetworkFile(name="a DataFrame", sha256=hashlib.sha256(content).hexdigest(), path=None)
    if not table.is_file():
        raise WestphaliaError(f"There is no file {table}.")
    limits.check_table(table)
    return NetworkFile(name=table.name, sha256=file_checksum(table), path=str(table.absolute()))


def _with_edits(
    declaration: Declaration, loaded: Tables, earlier: StoredNetwork | None, notes: list[str]
) -> tuple[Tables, Tables, TemporalNetwork, list[str]]:
    """The tables for the ledger, those to be stored, their network, and the conflicts. Annotations stay untouched."""
    if earlier is None:
        return loaded, loaded, network_of(declaration, loaded, loaded), []
    for column in declaration.columns:
        if analysis := earlier.result_names.get(column.name):
            raise WestphaliaError(f"The column {column.name} has the name of a result of {analysis}. Rename it.")
    present = {
        element: earlier.tables[element].drop(
            columns=earlier.annotations(element) - {*loaded[element]}, errors="ignore"
        )
        for element in KEYS
    }
    edits = find_edits(earlier.loaded, present)
    if not (edited := sum(map(len, edits.values()))):
        return loaded, loaded, network_of(declaration, loaded, loaded), []
    misfit = (
        f"Your edits to {count(edited, 'row')} of {declaration.name} do not fit the new tables, so nothing changed."
    )
    way_on = "Mend them with `westphalia query --write`, or remove the network to discard them."
    for element, table in present.items():
        for name in table.columns.intersection(loaded[element].columns):
            if len(edits[element]) and (table[name].dtype.kind == "O") != (loaded[element][name].dtype.kind == "O"):
                raise WestphaliaError(f"{misfit} Only one of the two has text as its {name}. {way_on}")
    tables, conflicts = carry_over(edits, loaded, has_fill=declaration.choices.fill is not None)
    try:
        of_files, kept = renumbered(edits[PERIOD], loaded[PERIOD], tables[PERIOD])
        loaded = {**loaded, PERIOD: of_files}
        tables = in_order({**tables, PERIOD: kept}, directed=bool(declaration.choices.directed))
        network = network_of(declaration, tables, loaded)
    except WestphaliaError as error:
        raise WestphaliaError(f"{misfit} {error} {way_on}") from None
    notes.append(f"Kept your edits to {count(edited, 'row')}.")
    if conflicts:
        notes.append(f"The files changed {count(len(conflicts), 'value')} of yours too: {some(conflicts, 3)}.")
    return loaded, tables, network, conflicts


def _node(declaration: Declaration, network: TemporalNetwork, tables: Tables, conflicts: Sequence[str]) -> Row:
    return {
        "name": declaration.name,
        "directed": network.directed,
        "units": len(network.units),
        "periods": len(network.timeline),
        "span": network.span(),
        "rows": len(tables[TIE]),
        "added_at": now(),
        "conflicts": list(conflicts[:LISTED_CONFLICTS]),
        "declaration": declaration.model_dump_json(),
    }
