"""What the analyses `classes`, `latent` and `subgraphs` share: options, and the states' label, being in a dispute."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from westphalia import schema
from westphalia.analytics.analysis import Options
from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks import FEWEST_PERIODS
from westphalia.network.as_of import PERIOD_BEFORE, as_of
from westphalia.network.snapshot import Snapshot
from westphalia.network.variable import Values, Variable
from westphalia.schema.elements import Relationship
from westphalia.schema.table import Table
from westphalia.states.catalogue import reads_for
from westphalia.states.history import History
from westphalia.states.network import StateNetwork
from westphalia.states.reads import Reads
from westphalia.states.years import Years, select_years

DISPUTE_LAST_YEAR = "dispute_last_year"


class NetworkOptions(Options):
    first_year: int = 1946
    last_year: int | None = None
    node_inputs: tuple[str, ...] = Field(("major", DISPUTE_LAST_YEAR), min_length=1)
    ties: tuple[str, ...] = Field(("contiguity", "shared_igos"), min_length=1)
    """Dyad columns that make an edge: a flag or `contiguity` wherever it is set, any other to the highest few."""
    partners: int = Field(3, ge=1)
    edge_inputs: tuple[str, ...] = Field(("shared_igos", "land_contiguity", "allied"), min_length=1)
    steps: int = Field(360, ge=1)
    """Of training, each on a batch of four years."""

    @field_validator("node_inputs", "alignment", check_fields=False)
    @classmethod
    def _no_results(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if results := [result.name for result in schema.STATE_YEAR.results if result.name in names]:
            raise ValueError(f"{results[0]} is a result that rests on the year's disputes, which are the labels")
        return names

    @property
    def reads(self) -> Reads:
        of_states = [name for name in self.node_inputs if name != DISPUTE_LAST_YEAR]
        return reads_for([*of_states, "mid_ongoing", *self.ties, *self.edge_inputs])

    @property
    def inputs(self) -> dict[str, Any]:
        """The arguments that say what a year's graph is made of."""
        return self.model_dump(include={"ties", "partners", "node_inputs", "edge_inputs"})


def _in_dispute(snapshot: Snapshot) -> Values:
    return np.fmax.reduce(snapshot["mid_ongoing"], axis=1, initial=np.nan)


def _dispute_last_year(snapshot: Snapshot) -> Values:
    """A state that was not yet in the system was in no dispute."""
    before = as_of(snapshot, IN_DISPUTE, PERIOD_BEFORE)
    return before if np.isnan(before).all() else np.nan_to_num(before)


IN_DISPUTE = Variable(
    name="in_dispute", meaning="In a dispute in the year", level="unit", role="outcome", kind="flag", values=_in_dispute
)
_LAST_YEAR = Variable(
    name=DISPUTE_LAST_YEAR,
    meaning="In a dispute in the year before",
    level="unit",
    role="known",
    kind="flag",
    values=_dispute_last_year,
)


def state_network(history: History, years: Years) -> StateNetwork:
    return StateNetwork(history).with_variables(_LAST_YEAR).between((years.first, years.last))


def training_network(history: History, options: NetworkOptions) -> StateNetwork:
    """Of the chosen years that `topology` has described and the dispute data cover."""
    chosen = select_years((options.first_year, options.last_year), history.years)
    described = history.by_year(options.reads.years).index
    years = [year for year in chosen if year in described and history.covers("dyadic_disputes", year)]
    if len(years) < FEWEST_PERIODS:
        raise WestphaliaError(
            f"{chosen} has {len(years)} years with dispute data and a result of `topology`, and {FEWEST_PERIODS} are "
            "needed. The years of `topology` are set under [analyses.topology]."
        )
    return state_network(history, Years(years[0], years[-1]))


def disputes_under_way(network: StateNetwork, years: Sequence[int]) -> pd.Series:
    """By year."""
    return pd.Series({year: len(set(network.at(year).spells("IN_DISPUTE_WITH")["dispute"])) for year in years})


def as_ties(relationship: Relationship, pairs: pd.DataFrame) -> Table:
    """Rows of pairs as relationships between state-years."""
    ends = {
        "start_ccode": pairs["ccode1"],
        "end_ccode": pairs["ccode2"],
        "start_year": pairs["year"],
        "end_year": pairs["year"],
    }
    return Table(relationship, pairs[[name for name in pairs if name in relationship]].assign(**ends))
