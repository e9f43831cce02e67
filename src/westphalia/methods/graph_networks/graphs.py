"""A snapshot as PyG data: which pairs get an edge, and the inputs of units and edges, not yet scaled.

A period's graph has these attributes:

- `position` in the timeline, and `units`, the ids.
- `x`: (units, inputs), NaN where missing.
- `edge_index`: (2, edges), each tie in both directions. The second unit attends to the first.
- `edge_sent`: (edges,), the second unit sends a tie to the first. Without direction it always does.
- `edge_attr`: (edges, inputs), NaN where missing. In a directed network it has each input in both directions, and says
  who sends, so that a unit hears from both its senders and its receivers and can tell them apart.
- `label`: (units,), each one's place among the label's classes, NaN where missing.
"""

import copy
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch_geometric.data import Data

from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks.labels import Label
from westphalia.methods.limits import check_ties
from westphalia.methods.options import require_at_least
from westphalia.network.as_of import LAGGED_OUTCOMES, SAME_PERIOD, as_of
from westphalia.network.catalogue import Names, as_list
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable
from westphalia.words import some

log = logging.getLogger(__name__)
Adjacency = NDArray[np.bool_]
"""(units, units)"""


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The variables that a network's graphs are made of."""

    network: TemporalNetwork
    ties: Sequence[Variable]
    partners: int
    nodes: Sequence[Variable]
    """With none, a unit's input is its mean of each of `ties`."""
    edges: Sequence[Variable]
    label: Label | None

    @classmethod
    def named(
        cls,
        network: TemporalNetwork,
        *,
        ties: Names | None,
        partners: int,
        node_inputs: Names,
        edge_inputs: Names | None,
        label: Label | None,
    ) -> Self:
        """From the options that the three methods share."""
        require_at_least(1, partners=partners)
        if not (ties := as_list(() if ties is None else ties)):
            candidates = [variable.name for variable in network.variables.declared("pair")]
            if len(candidates) != 1:
                raise WestphaliaError(f"Say with `ties` which variable ties a pair. Choose from: {some(candidates)}.")
            ties = [candidates[0]]

        def guarded(variables: Iterable[Variable]) -> list[Variable]:
            return [label.kept_out_of(variable) if label else variable for variable in variables]

        of_ties = guarded(_for_pairs(network, ties))
        for tie in of_ties:
            if tie.kind == "category" or tie.level != "pair":
                raise WestphaliaError(f"{tie.name} is no number that describes a pair, so it cannot be one of `ties`.")
        return cls(
            network=network,
            ties=of_ties,
            partners=partners,
            nodes=guarded(network.variables.find(name, "unit") for name in as_list(node_inputs)),
            edges=guarded(_for_pairs(network, edge_inputs or ())) or of_ties,
            label=label,
        )

    def values(self, snapshot: Snapshot, variable: Variable) -> Values:
        """Beside a label, outcomes come from the period before, since they might give it away."""
        return as_of(snapshot, variable, LAGGED_OUTCOMES if self.label else SAME_PERIOD)

    def first_tie(self) -> Variable:
        """With the values that the graphs have of it. A code becomes a flag for being set."""
        tie = self.ties[0]
        if tie.is_code:
            return replace(tie, values=lambda snapshot: np.sign(self.values(snapshot, tie)), kind="flag", is_code=False)
        return replace(tie, values=lambda snapshot: self.values(snapshot, tie))

    def graphs(self, positions: Sequence[int], *, for_training: bool = False) -> list[Data]:
        """A period in which one of the ties has no data is left out, since no edge would read as no tie."""
        graphs, uncovered = [], defaultdict(list)
        covered: dict[str, dict[Any, bool]] = defaultdict(dict)
        for snapshot in map(self.network.snapshot, positions):
            strengths = [self.values(snapshot, tie) for tie in self.ties]
            if lacking := [
                tie.name for tie, matrix in zip(self.ties, strengths, strict=True) if np.isnan(matrix).all()
            ]:
                uncovered[" or ".join(lacking)].append(snapshot.period)
                continue
            graph, has_values = self._graph(snapshot, strengths)
            graphs.append(graph)
            for name, has_value in has_values.items():
                covered[name][snapshot.period] = has_value
        noun = self.network.keys.period_noun
        gaps = "; ".join(f"{names} has no data in {some(periods)}" for names, periods in uncovered.items())
        if not graphs:
            raise WestphaliaError(f"No {noun} is left: {gaps}.")
        if gaps:
            log.warning("%ss are left out: %s.", noun.capitalize(), gaps)
        if for_training and not any(graph.num_edges for graph in graphs):
            names = " or ".join(tie.name for tie in self.ties)
            raise WestphaliaError(f"No two {self.network.keys.unit_noun}s have a tie of {names} above zero.")
        for name, by_period in covered.items():
            if for_training and not any(by_period.values()):
                raise WestphaliaError(f"There is no value in {self.network.span(positions)} for the input {name}.")
            if empty := [period for period, has_value in by_period.items() if not has_value]:
                log.warning("The input %s has no value in %s, where its mean stands in.", name, some(empty))
        return graphs

    def close_pairs(self, graph: Data) -> NDArray[np.float32]:
        """(units, units): 1 for a pair that is close by any tie, 0 for one that is not, and NaN without any data.

        By an amount, a pair is close if it is at least as close as the period's average pair.
        """
        snapshot, by_tie = self.network.snapshot(graph.position), []
        for tie in self.ties:
            closeness = _closeness(tie, self.values(snapshot, tie))
            is_close = closeness > 0
            if tie.is_amount:
                is_close &= closeness >= np.nanmean(closeness)
            by_tie.append(np.where(np.isnan(closeness), np.nan, is_close))
        close = np.fmax.reduce(by_tie).astype(np.float32)
        return close if self.network.directed else np.fmax(close, close.T)

    def unit_rows(self, graphs: Sequence[Data]) -> pd.DataFrame:
        """The keys and the name of every unit in every graph."""
        return pd.concat([self.network.snapshot(graph.position).unit_keys() for graph in graphs], ignore_index=True)

    def period_index(self, graphs: Sequence[Data]) -> pd.Index:
        return self.network.timeline[[graph.position for graph in graphs]].rename(self.network.keys.time)

    def _graph(self, snapshot: Snapshot, strengths: Sequence[Values]) -> tuple[Data, dict[str, bool]]:
        """And whether each input has any value in it."""
        directed = self.network.directed
        by_tie = [_chosen(tie, matrix, self.partners) for tie, matrix in zip(self.ties, strengths, strict=True)]
        sends = np.any(by_tie, axis=0)
        sends = sends if directed else sends | sends.T
        heeded, heeding = np.nonzero(sends | sends.T)
        check_ties("A graph network", len(heeded) // 2, self.network.keys.period_noun)
        of_nodes = [(variable, self.values(snapshot, variable)) for variable in self.nodes]
        of_edges = []
        for variable in self.edges:
            matrix = np.broadcast_to(self.values(snapshot, variable), sends.shape)
            of_edges.append((variable, matrix[heeded, heeding]))
            if directed and not variable.symmetric:
                of_edges.append((variable, matrix[heeding, heeded]))
        nodes = [_columns(*named) for named in of_nodes] or _mean_ties(strengths, directed=directed)
        edges = [_columns(*named) for named in of_edges]
        if directed:
            edges += [sends[heeded, heeding], sends[heeding, heeded]]
        graph = Data(
            position=snapshot.position,
            units=snapshot.units,
            x=torch.tensor(np.column_stack(nodes), dtype=torch.float64),
            edge_index=torch.tensor(np.stack([heeded, heeding])),
            edge_sent=torch.tensor(sends[heeding, heeded]),
            edge_attr=torch.tensor(np.column_stack(edges), dtype=torch.float64),
            label=torch.tensor(self.label.places(snapshot) if self.label else np.full(len(snapshot), np.nan)).float(),
        )
        columns = [*of_nodes, *of_edges]
        return graph, {variable.name: not np.isnan(values).all() for variable, values in columns if len(values)}


def adjacency(graph: Data) -> Adjacency:
    """The two have an edge, whoever sends it."""
    tied = np.zeros((graph.num_nodes,) * 2, dtype=bool)
    tied[*graph.edge_index.numpy()] = True
    return tied


def without(graph: Data, hidden: Adjacency) -> Data:
    """Without the edges between the hidden pairs."""
    kept = torch.tensor(~hidden[*graph.edge_index.numpy()])
    edges = {"edge_index": graph.edge_index[:, kept], "edge_sent": graph.edge_sent[kept]}
    return copy.copy(graph).update(edges | {"edge_attr": graph.edge_attr[kept]})


def _for_pairs(network: TemporalNetwork, names: Names) -> list[Variable]:
    """A unit's variable gives two. A one-way variable will do in an undirected network, since edges go both ways."""
    columns = []
    for variable in map(network.variables.find, as_list(names)):
        columns += network.variables.for_pairs(variable, symmetric=variable.level == "unit" and not network.directed)
    return list({column.name: column for column in columns}.values())


def _closeness(tie: Variable, values: Values) -> Values:
    """Higher is closer, and a pair needs more than 0 to be tied."""
    return np.nanmax(values) + 1 - values.astype(np.float64) if tie.is_distance else values


def _chosen(tie: Variable, values: Values, partners: int) -> Adjacency:
    """Partners that are level with a unit's last one all count, so that the order of the ids decides nothing."""
    closeness = _closeness(tie, values)
    if not tie.is_amount:
        return closeness > 0
    weakest = np.sort(np.nan_to_num(closeness, nan=-np.inf), axis=1)[:, -min(partners, len(closeness)), None]
    return (closeness > 0) & (closeness >= weakest)


def _columns(variable: Variable, values: Values) -> Values:
    """A category becomes a flag for each of its labels."""
    if variable.kind != "category":
        return values
    return np.where(np.isnan(values)[:, None], np.nan, values[:, None] == np.arange(len(variable.categories)))


def _mean_ties(strengths: Sequence[Values], *, directed: bool) -> list[Values]:
    """Each unit's mean of what it sends, and with direction also of what it receives."""
    axes = (1, 0) if directed else (1,)
    return [np.ma.masked_invalid(matrix).mean(axis=axis).filled(np.nan) for matrix in strengths for axis in axes]
