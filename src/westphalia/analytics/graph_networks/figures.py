"""The graph networks' figures for states, each from the tables that its analysis exports."""

from collections.abc import Sequence
from functools import partial

import altair as alt
import pandas as pd

from westphalia.analytics.graph_networks import IN_DISPUTE
from westphalia.methods.graph_networks.figures import of_classes, of_latent, of_subgraphs
from westphalia.methods.graph_networks.figures.parts import circle
from westphalia.methods.period_axis import some_periods
from westphalia.states.network import KEYS

DISPUTES = [("disputes", "Disputes under way")]
PAPERS_STATES = (2, 365, 710, 200, 475, 140)
"""The United States, Russia, China, the United Kingdom, Nigeria and Brazil."""
LANDMARKS = (*PAPERS_STATES, 220, 255, 260, 265, 290, 40, 740, 750, 651, 630)

topology_and_disputes = partial(of_classes.topology, keys=KEYS, beside=DISPUTES)
largest_attention = partial(of_classes.largest_attention, keys=KEYS, beside=DISPUTES)
class_probabilities = partial(of_classes.class_probabilities, keys=KEYS)
cohesion = partial(of_latent.cohesion, keys=KEYS, beside=DISPUTES)
removal = partial(of_subgraphs.removal, keys=KEYS)


def attention_edges(attention: pd.DataFrame, igos: pd.DataFrame, years: Sequence[int] | None = None) -> alt.ConcatChart:
    def most_shared(year: int) -> alt.LayerChart:
        shared = igos[igos["year"] == year]
        return circle(shared, KEYS, f"{year}: most shared IGOs", shared["shared_igos"].astype(str))

    years = some_periods(attention["year"], years, (1985, 2010))
    return of_classes.attention_edges(attention, KEYS, years, beside=most_shared)


def latent_densities(states: pd.DataFrame, year: int | None = None) -> alt.FacetChart:
    year = some_periods(states["year"], [year] if year else None, (2010,))[-1]
    return of_latent.latent_densities(states, KEYS, IN_DISPUTE.name, year)


def memberships(states: pd.DataFrame, ccodes: Sequence[int] = ()) -> alt.FacetChart:
    return of_latent.memberships(states, KEYS, ccodes or _present(states, PAPERS_STATES))


def blocs(states: pd.DataFrame, ccodes: Sequence[int] = ()) -> alt.HConcatChart:
    return of_latent.blocs(states, KEYS, ccodes or _present(states, LANDMARKS))


def key_subgraphs(ties: pd.DataFrame, years: Sequence[int] | None = None) -> alt.ConcatChart:
    years = some_periods(ties["year"], years, (1950, 1970, 1990, 2010))
    return of_subgraphs.key_subgraphs(ties, KEYS, IN_DISPUTE.name, years)


def _present(states: pd.DataFrame, ccodes: Sequence[int]) -> list[int]:
    return [ccode for ccode in ccodes if ccode in states["ccode"].to_numpy()]
