"""What the graph networks take from `topology`: each period's class and principal components."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from torch_geometric.data import Data

from westphalia.methods.graph_networks import FEWEST_PERIODS
from westphalia.methods.graph_networks.graphs import Inputs


def topology_of(inputs: Inputs, graphs: Sequence[Data], names: Sequence[str], seed: int) -> pd.DataFrame:
    """A row of these period variables for each graph, with NaN where a period has none.

    If the network does not have them, they are the topology of its first tie.
    """
    network, periods = inputs.network, inputs.period_index(graphs)
    if not all(name in network.variables for name in names):
        if len(graphs) < FEWEST_PERIODS:
            return pd.DataFrame(np.nan, index=periods, columns=list(names))
        from westphalia.methods.homology.topology import topology

        tie = inputs.first_tie()
        distance, similarity = (tie, None) if tie.is_distance else (None, tie)
        network = network.with_variables(
            *topology(network, distance=distance, similarity=similarity, seed=seed).variables
        )
    return network.panel(names, level="period").set_index(network.keys.time).loc[periods].astype(np.float64)
