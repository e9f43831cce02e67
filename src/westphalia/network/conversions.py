"""A snapshot as lists of edges, for PyTorch Geometric and for NetworkX."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from westphalia.network.catalogue import Name, as_list
from westphalia.network.variable import Variable

if TYPE_CHECKING:
    import networkx
    from torch_geometric.data import HeteroData

    from westphalia.network.snapshot import Snapshot


@dataclass(frozen=True)
class Tie:
    """A kind of edge. Two units have one where its first attribute is known and not 0."""

    name: str
    attributes: tuple[Variable, ...]
    includes_zeros: bool = False
    """There is an edge wherever the first attribute has a value, so no edge always means no data."""
    order: float = math.inf
    """Among a snapshot's kinds."""


@dataclass(frozen=True)
class Edges:
    """The ties of one kind. An undirected one is there in both directions."""

    index: NDArray[np.int64]
    """(2, edges): places in the snapshot's `units`."""
    values: NDArray[np.float64]
    """(edges, attributes), NaN where missing."""
    attributes: tuple[str, ...]
    covered: NDArray[np.bool_]
    """(units,): the source covers this unit in this period. Where it does not, no edge means no data."""


def edges_of(snapshot: "Snapshot", tie: Tie) -> Edges:
    matrices = [snapshot.unmasked(variable) for variable in tie.attributes]
    observed = ~np.isnan(matrices[0])
    first, second = np.nonzero(snapshot.pairs & observed & (tie.includes_zeros | (matrices[0] != 0)))
    return Edges(
        index=np.stack([first, second]),
        values=np.stack([matrix[first, second] for matrix in matrices], axis=1, dtype=np.float64),
        attributes=tuple(variable.name for variable in tie.attributes),
        covered=(observed.diagonal() | (observed | ~snapshot.pairs).all(axis=1)) & (not tie.includes_zeros),
    )


def import_pyg() -> None:
    """Without the warning about its own use of TorchScript, which no caller can mend."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*torch.jit.script")
        import_module("torch_geometric")


def to_pyg(snapshot: "Snapshot") -> "HeteroData":
    import_pyg()
    import torch
    from torch_geometric.data import HeteroData

    def with_mask(name: str, values: NDArray[np.float64], names: Sequence[str]) -> dict[str, object]:
        return {
            name: torch.tensor(np.nan_to_num(values), dtype=torch.float32),
            f"{name}_mask": torch.tensor(~np.isnan(values)),
            f"{name}_names": list(names),
        }

    keys, data = snapshot.network.keys, HeteroData()
    data[keys.time] = snapshot.period
    nodes = data[keys.unit_noun]
    ids = torch.tensor(snapshot.units) if snapshot.units.dtype.kind in "iuf" else snapshot.units.tolist()
    nodes.update({keys.unit: ids, "name": list(snapshot.names), "num_nodes": len(snapshot)})
    nodes.update(with_mask("x", snapshot.values, snapshot.attributes))
    for name, edges in snapshot.ties.items():
        nodes[f"{name}_covered"] = torch.tensor(edges.covered)
        store = data[keys.unit_noun, name, keys.unit_noun]
        store.edge_index = torch.tensor(edges.index)
        store.update(with_mask("edge_attr", edges.values, edges.attributes))
    return data


def to_networkx(snapshot: "Snapshot", names: Name | list[Name] | None) -> "networkx.Graph":
    import networkx

    network, ids = snapshot.network, snapshot.units.tolist()
    kinds = {tie.name: tie for tie in network.ties}
    ties = list(network.ties) if names is None else [_tie(snapshot, name, kinds) for name in as_list(names)]
    directed = network.directed or not all(tie.attributes[0].symmetric for tie in ties)
    graph = networkx.DiGraph() if directed else networkx.Graph()
    graph.graph[network.keys.time] = str(snapshot.period)
    graph.add_nodes_from((unit, {"name": name, "label": name}) for unit, name in zip(ids, snapshot.names, strict=True))
    for variable in network.variables.declared("unit"):
        networkx.set_node_attributes(graph, _plain(variable, ids, snapshot[variable]), variable.name)
    for tie in ties:
        first, second = edges_of(snapshot, tie).index
        pairs = [(ids[one], ids[other]) for one, other in zip(first, second, strict=True)]
        graph.add_edges_from(pairs)
        # An edge without a direction has no place for an attribute that has one.
        for variable in (variable for variable in tie.attributes if directed or variable.symmetric):
            values = _plain(variable, pairs, snapshot.unmasked(variable)[first, second])
            networkx.set_edge_attributes(graph, values, variable.name)
            if len(ties) == len(tie.attributes) == 1 and variable.is_amount:
                networkx.set_edge_attributes(graph, values, "weight")
    return graph


def _tie(snapshot: "Snapshot", name: Name, kinds: dict[str, Tie]) -> Tie:
    if isinstance(name, str) and name in kinds and not kinds[name].includes_zeros:
        return kinds[name]
    variable = snapshot.network.variables.find(name, "pair")
    return Tie(variable.name, (variable,), includes_zeros=variable.kind == "category")


def _plain(variable: Variable, owners: Sequence[Any], values: NDArray[Any]) -> dict[Any, Any]:
    """The known values as Python's own numbers and text, which GraphML and GEXF can hold."""

    def plain(value: float) -> Any:
        if variable.kind == "category":
            return variable.categories[int(value)]
        return value if variable.kind == "float" else int(value)

    return {owner: plain(value) for owner, value in zip(owners, values.tolist(), strict=True) if not np.isnan(value)}
