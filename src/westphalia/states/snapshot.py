"""One year of the graph as arrays, and as PyTorch Geometric data.

A snapshot knows nothing of later years: not when a spell will end, nor how bad a dispute will get.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.states.history import History, Reads
from westphalia.states.series import series_matrix
from westphalia.states.system import System
from westphalia.states.ties import TIES, Tie

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData


@dataclass(frozen=True)
class Edges:
    """The ties of one kind, each in both directions."""

    index: NDArray[np.int64]
    """(2, edges): places in the snapshot's `ccodes`."""
    values: NDArray[np.float64]
    """(edges, attributes), NaN where missing."""
    attributes: tuple[str, ...]
    covered: NDArray[np.bool_]
    """(states,): the source covers this state in this year. Where it does not, no edge means no data."""


@dataclass(frozen=True)
class Snapshot:
    year: int
    ccodes: NDArray[np.int64]
    """(states,), ascending."""
    names: tuple[str, ...]
    values: NDArray[np.float64]
    """(states, attributes), NaN where missing."""
    attributes: tuple[str, ...]
    ties: Mapping[str, Edges]

    def to_pyg(self) -> "HeteroData":
        """Node type `state` and an edge type per tie. A missing value is 0 with False in its mask."""
        import_pyg()
        import torch
        from torch_geometric.data import HeteroData

        def store(name: str, values: NDArray[np.float64], names: Sequence[str]) -> dict[str, object]:
            return {
                name: torch.tensor(np.nan_to_num(values), dtype=torch.float32),
                f"{name}_mask": torch.tensor(~np.isnan(values)),
                f"{name}_names": list(names),
            }

        data = HeteroData(year=self.year)
        data["state"].update(store("x", self.values, self.attributes))
        data["state"].update(
            {"ccode": torch.tensor(self.ccodes), "name": list(self.names), "num_nodes": len(self.ccodes)}
        )
        for name, edges in self.ties.items():
            data["state"][f"{name}_covered"] = torch.tensor(edges.covered)
            data["state", name, "state"].edge_index = torch.tensor(edges.index)
            data["state", name, "state"].update(store("edge_attr", edges.values, edges.attributes))
        return data


def import_pyg() -> None:
    """Without the warning about its own use of TorchScript, which no caller can mend."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*torch.jit.script")
        import_module("torch_geometric")


def snapshot_reads(attributes: Sequence[str], series: Sequence[str] = ()) -> Reads:
    return Reads.union([Reads(("name", *attributes), series=tuple(series)), *(tie.reads for tie in TIES)])


def take_snapshot(history: History, year: int, attributes: Sequence[str], series: Sequence[str] = ()) -> Snapshot:
    """The year's states with the given numeric `StateYear` properties, all their ties, and the given dyadic series."""
    system = System(history, year)
    if not len(system):
        raise WestphaliaError(f"There are no states in {year}: the state list covers {history.years}.")
    values = np.empty((len(system), len(attributes)))
    for at, name in enumerate(attributes):
        values[:, at] = system.numbers(name)
    ties = {tie.name: _tie(system, tie) for tie in TIES} | {name: _series(system, name) for name in series}
    return Snapshot(year, system.ccodes, tuple(system.column("name")), values, tuple(attributes), ties)


def _tie(system: System, tie: Tie) -> Edges:
    matrices = [system.derive(tie.matrices)[name] for name in tie.attributes]
    i, j = np.nonzero((matrices[0] > 0) & system.dyads)
    values = np.stack([matrix[i, j] for matrix in matrices], axis=1, dtype=np.float64)
    return Edges(np.stack([i, j]), values, tie.attributes, ~np.isnan(matrices[0].diagonal()))


def _series(system: System, name: str) -> Edges:
    """An edge wherever the series has a value, even 0. No edge always means no data."""
    matrix = series_matrix(system, name)
    i, j = np.nonzero(~np.isnan(matrix) & system.dyads)
    return Edges(np.stack([i, j]), matrix[i, j, None].astype(np.float64), (name,), np.zeros(len(system), dtype=bool))
