"""A year as one graph: states with their inputs, ties with theirs, and who was in a dispute.

A built-in input that records conflict is taken from the year before, so that the label is not among the inputs.
"""

import logging
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia import schema
from westphalia.analytics.gnn import DISPUTE_LAST_YEAR, NetworkOptions
from westphalia.errors import WestphaliaError
from westphalia.schema.elements import Relationship
from westphalia.schema.table import Table
from westphalia.states.dyad_columns import DyadColumn, columns_in
from westphalia.states.history import History
from westphalia.states.system import Matrix, System
from westphalia.states.ties import under_way
from westphalia.states.years import select_years
from westphalia.words import some

log = logging.getLogger(__name__)
FEWEST_YEARS = 4
DISTANCES = {"capital_distance", "ideal_point_distance"}
"""As ties, they go to the nearest."""


@dataclass(frozen=True)
class YearGraph:
    year: int
    ccodes: NDArray[np.int64]
    names: NDArray[Any]
    nodes: NDArray[np.float64]
    """(states, inputs), NaN where missing."""
    index: NDArray[np.int64]
    """(2, edges), each tie in both directions."""
    edges: NDArray[np.float64]
    """(edges, inputs), NaN where missing."""
    in_dispute: NDArray[np.float64]
    """(states,): the label, NaN past the end of the dispute data."""

    def __len__(self) -> int:
        return len(self.ccodes)

    @property
    def adjacency(self) -> NDArray[np.bool_]:
        tied = np.zeros((len(self), len(self)), dtype=bool)
        tied[*self.index] = True
        return tied

    @property
    def states(self) -> pd.DataFrame:
        return pd.DataFrame({"ccode": self.ccodes, "year": self.year, "name": self.names})

    def pairs(self, one: NDArray[np.int64], other: NDArray[np.int64]) -> pd.DataFrame:
        """The keys and names of the pairs at these places."""
        codes = {"ccode1": self.ccodes[one], "ccode2": self.ccodes[other]}
        return pd.DataFrame({"year": self.year, **codes, "name1": self.names[one], "name2": self.names[other]})

    def without(self, hidden: NDArray[np.bool_]) -> "YearGraph":
        """Without the ties that the (states, states) mask hides."""
        kept = ~hidden[*self.index]
        return replace(self, index=self.index[:, kept], edges=self.edges[kept])


def training_graphs(history: History, options: NetworkOptions, described: Container[int]) -> list[YearGraph]:
    """The chosen years that `topology` has described and the dispute data cover."""
    chosen = select_years((options.first_year, options.last_year), history.years)
    years = [year for year in chosen if year in described and history.covers("dyadic_disputes", year)]
    if len(years) < FEWEST_YEARS:
        raise WestphaliaError(
            f"{chosen} has {len(years)} years with dispute data and a result of `topology`, and {FEWEST_YEARS} are "
            "needed. The years of `topology` are set under [analyses.topology]."
        )
    graphs = year_graphs(history, options, years)
    for name in (name for name, empty in _empty_inputs(history, options, graphs).items() if len(empty) == len(graphs)):
        raise WestphaliaError(f"There is no value in {chosen} for the input {name}.")
    return graphs


def year_graphs(history: History, options: NetworkOptions, years: Iterable[int]) -> list[YearGraph]:
    """A year in which one of the ties has no data is left out, since no edge would read as no tie."""
    ties, inputs = columns_in(history, options.ties), columns_in(history, options.edge_inputs)
    graphs, uncovered, lacking = [], [], set()
    for year in years:
        system, before = System(history, year), System(history, year - 1)
        strengths = [_matrix(system, before, column) for column in ties]
        if empty := {tie.about.name for tie, each in zip(ties, strengths, strict=True) if np.isnan(each).all()}:
            uncovered.append(year)
            lacking |= empty
            continue
        tied = np.any([_tied(*each, options.partners) for each in zip(ties, strengths, strict=True)], axis=0)
        i, j = np.nonzero(tied | tied.T)
        nodes = np.column_stack([_node_input(system, before, name) for name in options.node_inputs])
        edges = np.column_stack([_matrix(system, before, column)[i, j] for column in inputs]).astype(np.float64)
        graphs.append(
            YearGraph(year, system.ccodes, system.column("name"), nodes, np.stack([i, j]), edges, in_dispute(system))
        )
    message = f"{' or '.join(sorted(lacking))} has no data in {some(uncovered)}"
    if not graphs:
        raise WestphaliaError(f"No year is left: {message}.")
    if uncovered:
        log.warning("Years are left out: %s.", message)
    for name, years_without in _empty_inputs(history, options, graphs).items():
        log.warning("The input %s has no value in %s, where its mean stands in.", name, some(years_without))
    return graphs


def in_dispute(system: System) -> NDArray[np.float64]:
    """(states,): in at least one dispute during the year."""
    return under_way(system).max(axis=1, initial=0).astype(np.float64)


def disputes_under_way(history: History, years: Sequence[int]) -> list[int]:
    return [len(set(System(history, year).spells(schema.IN_DISPUTE_WITH)["dispute"])) for year in years]


def as_ties(relationship: Relationship, pairs: pd.DataFrame) -> Table:
    """Rows of `YearGraph.pairs` as relationships between state-years."""
    ends = {
        "start_ccode": pairs["ccode1"],
        "end_ccode": pairs["ccode2"],
        "start_year": pairs["year"],
        "end_year": pairs["year"],
    }
    return Table(relationship, pairs[[name for name in pairs if name in relationship]].assign(**ends))


def _empty_inputs(history: History, options: NetworkOptions, graphs: Sequence[YearGraph]) -> dict[str, list[int]]:
    """Those that are wholly missing in some years, with the years."""
    names = [*options.node_inputs, *(column.about.name for column in columns_in(history, options.edge_inputs))]
    empty = defaultdict(list)
    for graph in graphs:
        for name, values in zip(names, [*graph.nodes.T, *graph.edges.T], strict=True):
            if len(values) and np.isnan(values).all():
                empty[name].append(graph.year)
    return empty


def _node_input(system: System, before: System, name: str) -> NDArray[np.float64]:
    if name != DISPUTE_LAST_YEAR:
        return system.numbers(name)
    # A state that was not yet in the system was in no dispute.
    disputed = np.isin(system.ccodes, before.ccodes[in_dispute(before) == 1])
    return np.where(system.history.covers("dyadic_disputes", before.year), disputed, np.nan)


def _matrix(system: System, before: System, column: DyadColumn) -> Matrix:
    matrix = system.borrow(before, column.matrix(before)) if column.outcome else column.matrix(system)
    return np.where(system.dyads, matrix, np.nan)


def _tied(column: DyadColumn, strengths: Matrix, partners: int) -> NDArray[np.bool_]:
    """Partners that are level with a state's last one all count, so that the order of the codes decides nothing."""
    if column.about.kind == "flag" or column.about.name == "contiguity":
        return strengths > 0
    if column.about.name in DISTANCES:
        strengths = 1 / (1 + strengths)
    weakest = np.sort(np.nan_to_num(strengths, nan=-np.inf), axis=1)[:, -min(partners, len(strengths)), None]
    return (strengths > 0) & (strengths >= weakest)
