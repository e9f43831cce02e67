"""What the graph networks take from `topology`: each period's class and principal components."""

from collections.abc import Sequence
from itertools import compress

import pandas as pd
from torch_geometric.data import Data

from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks.graphs import Inputs
from westphalia.network.temporal import TemporalNetwork

FACTORS = tuple(f"h{dimension}_pc{number}" for dimension in range(3) for number in (1, 2))
FEWEST_PERIODS = 4
"""With fewer, there is too little to find classes or components in."""


def graphs_with_topology(inputs: Inputs, names: Sequence[str], seed: int) -> tuple[list[Data], pd.DataFrame]:
    """The training graphs, and a row of these period variables for each. A period that lacks them is left out.

    If the network does not have them, they are the topology of its first tie; or all 1, in too few periods.
    """
    network = inputs.network
    if not all(name in network.variables for name in names):
        graphs = inputs.graphs(network.positions, for_training=True)
        periods = inputs.period_index(graphs)
        if len(graphs) < FEWEST_PERIODS:
            return graphs, pd.DataFrame(1.0, index=periods, columns=list(names))
        described = _with_topology(inputs, seed).panel(names, level="period").set_index(network.keys.time).loc[periods]
        return list(compress(graphs, described.notna().all(axis=1))), described.dropna()
    described = network.panel(names, level="period").set_index(network.keys.time)
    if not (positions := list(compress(network.positions, described.notna().all(axis=1)))):
        raise WestphaliaError(f"{names[0]} has no value in {network.span()}.")
    graphs = inputs.graphs(positions, for_training=True)
    return graphs, described.loc[inputs.period_index(graphs)]


def _with_topology(inputs: Inputs, seed: int) -> TemporalNetwork:
    from westphalia.methods.homology.topology import topology

    network, tie = inputs.network, inputs.first_tie()
    if tie.is_distance:
        return network.with_variables(*topology(network, distance=tie, seed=seed).variables)
    return network.with_variables(*topology(network, similarity=tie, seed=seed).variables)
