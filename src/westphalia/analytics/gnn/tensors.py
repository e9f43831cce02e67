"""Yearly graphs as PyG data, scaled as the training years were."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch_geometric.data import Data

from westphalia.analytics.gnn.graphs import YearGraph

FARTHEST = 5
"""Standard deviations."""


@dataclass(frozen=True)
class Scale:
    """A missing value becomes the mean. An input that had gaps in training gets a column that marks them.

    A flag is only centred: divided by its spread, a rare one such as `major` would take all the attention.
    """

    mean: list[float]
    spread: list[float]
    gaps: list[bool]

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> Self:
        known = np.ma.masked_invalid(values)
        spread = known.std(axis=0).filled(0)
        spread[np.isin(known.filled(0), (0, 1)).all(axis=0)] = 1
        gaps = [bool(np.isnan(column).any()) for column in values.T]
        return cls(known.mean(axis=0).filled(0).tolist(), np.where(spread > 0, spread, 1).tolist(), gaps)

    @property
    def width(self) -> int:
        return len(self.mean) + sum(self.gaps)

    def __call__(self, values: NDArray[np.float64]) -> Tensor:
        scaled = np.nan_to_num((values - self.mean) / self.spread).clip(-FARTHEST, FARTHEST)
        return torch.tensor(np.c_[scaled, np.isnan(values)[:, self.gaps]], dtype=torch.float32)


@dataclass(frozen=True)
class Scales:
    nodes: Scale
    edges: Scale

    @classmethod
    def of(cls, graphs: Sequence[YearGraph]) -> Self:
        nodes, edges = zip(*((graph.nodes, graph.edges) for graph in graphs), strict=True)
        return cls(Scale.of(np.concatenate(nodes)), Scale.of(np.concatenate(edges)))

    def data(self, graph: YearGraph, **more: Tensor) -> Data:
        """Every state also has a tie to itself, with average inputs, so that it can attend to itself."""
        loops, edges = torch.arange(len(graph)).expand(2, -1), self.edges(graph.edges)
        return Data(
            x=self.nodes(graph.nodes),
            edge_index=torch.cat([torch.tensor(graph.index), loops], dim=1),
            edge_attr=torch.cat([edges, edges.new_zeros(len(graph), self.edges.width)]),
            in_dispute=torch.tensor(graph.in_dispute, dtype=torch.float32),
            **more,
        )
