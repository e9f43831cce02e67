"""The analyses' figures as Altair charts, for years and states of your choice. Save one with `.save("figure.pdf")`.

Each takes a connection, and draws from the tables that the analysis left in `exports/`.
"""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from westphalia.analytics.graph_networks import figures as of_networks
from westphalia.analytics.topology import diagrams_figure
from westphalia.api import Connection
from westphalia.errors import WestphaliaError
from westphalia.output.rendering import STYLE

Figure = alt.TopLevelMixin
States = Sequence[str | int] | str | int


def persistence_diagrams(graph: Connection, years: Sequence[int] | None = None) -> Figure:
    return _styled(diagrams_figure(graph.table("topology", "diagrams"), years))


def topology_and_disputes(graph: Connection) -> Figure:
    return _styled(of_networks.topology_and_disputes(graph.table("classes", "years")))


def class_probabilities(graph: Connection) -> Figure:
    return _styled(of_networks.class_probabilities(graph.table("classes", "years")))


def largest_attention(graph: Connection) -> Figure:
    return _styled(of_networks.largest_attention(graph.table("classes", "years")))


def attention_edges(graph: Connection, years: Sequence[int] | None = None) -> Figure:
    tables = graph.table("classes", "attention"), graph.table("classes", "shared_igos")
    return _styled(of_networks.attention_edges(*tables, years))


def latent_densities(graph: Connection, year: int | None = None) -> Figure:
    return _styled(of_networks.latent_densities(graph.table("latent", "states"), year))


def cohesion(graph: Connection) -> Figure:
    return _styled(of_networks.cohesion(graph.table("latent", "cohesion")))


def memberships(graph: Connection, states: States = ()) -> Figure:
    """`states` are names, or COW codes as numbers."""
    rows = graph.table("latent", "states")
    return _styled(of_networks.memberships(rows, _ccodes(graph, rows, states)))


def blocs(graph: Connection, states: States = ()) -> Figure:
    rows = graph.table("latent", "states")
    return _styled(of_networks.blocs(rows, _ccodes(graph, rows, states)))


def key_subgraphs(graph: Connection, years: Sequence[int] | None = None) -> Figure:
    return _styled(of_networks.key_subgraphs(graph.table("subgraphs", "ties"), years))


def _ccodes(graph: Connection, rows: pd.DataFrame, states: States) -> list[int]:
    """A name may stand for several codes over the years, as Germany does."""
    ccodes: list[int] = []
    for state in [states] if isinstance(states, str | int) else states:
        years = rows["year"].min(), rows["year"].max()
        ccodes += (
            graph.states(years, columns="name", countries=state)["ccode"].tolist()
            if isinstance(state, str)
            else [state]
        )
    if absent := set(ccodes) - set(rows["ccode"]):
        raise WestphaliaError(f"`latent` has no result for the COW code {min(absent)}.")
    return list(dict.fromkeys(ccodes))


def _styled(figure: Figure) -> Figure:
    """With its rows written into it, which Altair otherwise refuses to do for more than 5,000."""
    with alt.data_transformers.disable_max_rows():
        return type(figure).from_dict(figure.to_dict() | STYLE)
