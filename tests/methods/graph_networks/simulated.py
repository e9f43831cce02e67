"""Networks with something planted in them."""

import numpy as np
import pandas as pd

from westphalia.methods.graph_networks import FACTORS
from westphalia.methods.graph_networks.graphs import Inputs
from westphalia.methods.graph_networks.labels import Label
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Variable


def network_of(pairs, units=None, *, directed=False, classes=None, **options):
    """From each variable's arrays by period, for the periods 0, 1, ... and the units 0, 1, ...

    Its topology is noise, but for the `classes` if they are given.
    """
    sizes = [len(matrix) for matrix in next(iter(pairs.values()))]
    of_pairs, of_units = [], []
    for period, size in enumerate(sizes):
        first, second = np.nonzero(~np.eye(size, dtype=bool)) if directed else np.triu_indices(size, 1)
        values = {name: matrices[period][first, second] for name, matrices in pairs.items()}
        of_pairs.append(pd.DataFrame({"period": period, "unit1": first, "unit2": second, **values}))
        values = {name: arrays[period] for name, arrays in (units or {}).items()}
        of_units.append(pd.DataFrame({"period": period, "unit": np.arange(size), **values}))
    keys = {"pair": ("unit1", "unit2"), "unit": "unit", "time": "period"}
    network = TemporalNetwork.from_frames(
        pd.concat(of_pairs), pd.concat(of_units), **keys, directed=directed, **options
    )
    rng = np.random.default_rng(0)
    topology = {name: rng.normal(size=len(sizes)) for name in ("persistence_entropy", *FACTORS)}
    topology["topology_class"] = np.arange(len(sizes)) % 2 + 1 if classes is None else classes
    return network.with_variables(*(_of_periods(name, values) for name, values in topology.items()))


def graphs_of(network, ties="tie", partners=3, node_inputs=(), edge_inputs=None, label=None):
    label = label and Label.named(network, label)
    options = {"ties": ties, "partners": partners, "node_inputs": node_inputs, "edge_inputs": edge_inputs}
    return Inputs.named(network, **options, label=label).graphs(network.positions, for_training=True)


def random_ties(units, density, rng):
    return rng.random((units, units)) < density


def _of_periods(name, values):
    return Variable(
        name=name, meaning=name, level="period", role="covariate", values=lambda snapshot: values[snapshot.position]
    )
