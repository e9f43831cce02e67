"""One period of the states' network or of a user's, as a file for other programs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from westphalia.errors import WestphaliaError
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.panels import read_network
from westphalia.network.temporal import TemporalNetwork
from westphalia.pipeline.networks import open_network
from westphalia.publish.snapshot_files import write_snapshot

if TYPE_CHECKING:
    import networkx


def export_period(graph: Graph, on: str | None, period: str | None, ties: Sequence[str], out: Path) -> "networkx.Graph":
    """By default a user's network has the edges of its `tie`, and the states have those of every kind."""
    network: TemporalNetwork
    if on:
        opened = open_network(graph, on)
        network = opened.with_results([*opened.stored.result_names, *ties]).between(period)
        ties = ties or ([opened.choices.tie] if opened.choices.tie else [])
    else:
        network = read_network(graph, period, None)
    if len(network.positions) > 1:
        raise WestphaliaError(f"A file holds one {network.keys.period_noun}. Name one of {network.span()} with --year.")
    return write_snapshot(network.snapshot(network.positions[0]), list(ties) or None, out)
