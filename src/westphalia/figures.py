"""The analyses' figures as Altair charts, for years and states of your choice. Save one with `.save("figure.pdf")`.

Each takes a connection, and draws from the tables that the analysis left in `exports/`.
"""

from collections.abc import Iterable, Sequence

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
    """Each topological feature's birth against its death, in a panel for each year. It needs `topology`.

    Args:
        graph: An open connection.
        years: The years to draw. By default four.

    Example:
        figures.persistence_diagrams(graph, [1950, 1990])
    """
    return _styled(diagrams_figure(graph.table("topology", "diagrams"), years))


def topology_and_disputes(graph: Connection) -> Figure:
    """The system's topology over the years, beside the number of disputes. It needs `classes`.

    Args:
        graph: An open connection.

    Example:
        figures.topology_and_disputes(graph)
    """
    return _styled(of_networks.topology_and_disputes(graph.table("classes", "years")))


def class_probabilities(graph: Connection) -> Figure:
    """The probability that the network of `classes` gives each class, year by year.

    Args:
        graph: An open connection.

    Example:
        figures.class_probabilities(graph)
    """
    return _styled(of_networks.class_probabilities(graph.table("classes", "years")))


def largest_attention(graph: Connection) -> Figure:
    """Each year's largest attention weight in `classes`, beside the number of disputes.

    Args:
        graph: An open connection.

    Example:
        figures.largest_attention(graph)
    """
    return _styled(of_networks.largest_attention(graph.table("classes", "years")))


def attention_edges(graph: Connection, years: Sequence[int] | None = None) -> Figure:
    """The ties that get the most attention in `classes`, beside the pairs that share the most IGOs.

    Args:
        graph: An open connection.
        years: The years to draw. By default 1985 and 2010.

    Example:
        figures.attention_edges(graph, [2010])
    """
    tables = graph.table("classes", "attention"), graph.table("classes", "shared_igos")
    return _styled(of_networks.attention_edges(*tables, years))


def latent_densities(graph: Connection, year: int | None = None) -> Figure:
    """How states with and without a dispute are spread over the two components of `latent`.

    Args:
        graph: An open connection.
        year: The year to draw. By default 2010.

    Example:
        figures.latent_densities(graph, 1975)
    """
    return _styled(of_networks.latent_densities(graph.table("latent", "states"), year))


def cohesion(graph: Connection) -> Figure:
    """How alike each bloc's members are in `latent`, year by year, beside the number of disputes.

    Args:
        graph: An open connection.

    Example:
        figures.cohesion(graph)
    """
    return _styled(of_networks.cohesion(graph.table("latent", "cohesion")))


def memberships(graph: Connection, states: States = ()) -> Figure:
    """Each state's probability of being in each bloc of `latent`, year by year.

    Args:
        graph: An open connection.
        states: Names, or COW codes as numbers. By default the paper's six.

    Example:
        figures.memberships(graph, ["Cuba", "Iran", "Poland"])
    """
    rows = graph.table("latent", "states")
    return _styled(of_networks.memberships(rows, _ccodes(graph, rows, states)))


def blocs(graph: Connection, states: States = ()) -> Figure:
    """Each state's bloc in `latent`, year by year, beside its group by ideal points alone.

    Args:
        graph: An open connection.
        states: Names, or COW codes as numbers. By default some well-known ones.

    Example:
        figures.blocs(graph, ["Cuba", "Iran", "Poland"])
    """
    rows = graph.table("latent", "states")
    return _styled(of_networks.blocs(rows, _ccodes(graph, rows, states)))


def key_subgraphs(graph: Connection, years: Sequence[int] | None = None) -> Figure:
    """The key subgraph that `subgraphs` found, in a panel for each year.

    Args:
        graph: An open connection.
        years: The years to draw. By default 1950, 1970, 1990 and 2010.

    Example:
        figures.key_subgraphs(graph, [2010])
    """
    return _styled(of_networks.key_subgraphs(graph.table("subgraphs", "ties"), years))


def _ccodes(graph: Connection, rows: pd.DataFrame, states: States) -> list[int]:
    """A name may stand for several codes over the years, as Germany does."""
    ccodes: list[int] = []
    years = rows["year"].min(), rows["year"].max()
    for state in states if isinstance(states, Iterable) and not isinstance(states, str) else [states]:
        if isinstance(state, str):
            ccodes += graph.states(years, columns="name", countries=state)["ccode"].tolist()
        else:
            ccodes.append(int(state))
    if absent := set(ccodes) - set(rows["ccode"]):
        raise WestphaliaError(f"`latent` has no result for the COW code {min(absent)}.")
    return list(dict.fromkeys(ccodes))


def _styled(figure: Figure) -> Figure:
    """With its rows written into it, which Altair otherwise refuses to do for more than 5,000."""
    with alt.data_transformers.disable_max_rows():
        return type(figure).from_dict(figure.to_dict() | STYLE)
