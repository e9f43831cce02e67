"""Graphs as a network takes them: scaled as the training periods were, and with each unit tied to itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch_geometric.data import Data

from westphalia.methods.scaling import Scaler


@dataclass(frozen=True)
class Scalers:
    """A flag is only centred: divided by its spread, a rare one would take all the attention."""

    nodes: Scaler
    edges: Scaler

    @classmethod
    def fit(cls, graphs: Sequence[Data]) -> Self:
        nodes, edges = torch.cat([graph.x for graph in graphs]), torch.cat([graph.edge_attr for graph in graphs])
        return cls(Scaler.fit(nodes.numpy(), scale_flags=False), Scaler.fit(edges.numpy(), scale_flags=False))

    def scaled(self, graph: Data, **attributes: Tensor) -> Data:
        """A unit's tie to itself has average inputs, and lets it attend to itself."""
        loops = torch.arange(graph.num_nodes).expand(2, -1)
        edges = torch.tensor(self.edges.marked(graph.edge_attr.numpy()))
        return Data(
            x=torch.tensor(self.nodes.marked(graph.x.numpy())),
            edge_index=torch.cat([graph.edge_index, loops], dim=1),
            edge_attr=torch.cat([edges, edges.new_zeros(graph.num_nodes, self.edges.marked_width)]),
            label=graph.label,
            **attributes,
        )
