"""One period of a network: its units, its pairs, and any variable as an array."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.network import conversions
from westphalia.network.catalogue import Name
from westphalia.network.conversions import Edges
from westphalia.network.variable import DIMENSIONS, Combination, Constant, Tally, Values

if TYPE_CHECKING:
    import networkx
    from torch_geometric.data import HeteroData

    from westphalia.network.temporal import TemporalNetwork

T = TypeVar("T")
Places = NDArray[np.intp]


class Snapshot:
    """`snapshot["x"]` is (units,) for a variable of units, (units, units) for one of pairs, and NaN where missing.

    Attributes:
        period: Its label, such as 1990.
        position: Its place in the network's `timeline`. Before the first period there are no units, and after the last
            that one's stand in, with nothing known of them.
        units: (units,): their ids, ascending. Every array is in this order.
        places: (units,): their places among all of the network's units.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> snapshot = legislature(seats=20).at(1)
        >>> snapshot["agreement"].shape
        (20, 20)
    """

    def __init__(self, network: "TemporalNetwork", position: int) -> None:
        self.network = network
        self.position = position
        self.period = network.label(position)
        self.places = network.members(position)
        self.units = network.units[self.places]
        self._computed: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.places)

    def __repr__(self) -> str:
        return f"<Snapshot of {self.network.keys.time} {self.period}: {len(self)} {self.network.keys.unit_noun}s>"

    def __getitem__(self, variable: Name) -> Values:
        return self.masked(self.unmasked(variable))

    def unmasked(self, variable: Name) -> Values:
        """Without the cost of a copy: what it holds outside `pairs` means nothing, and it must not be changed."""
        variable = self.network.variables[variable]
        if variable not in self._computed:
            if self.has_data or isinstance(variable.values, Combination | Constant | Tally) or variable.role == "known":
                values = np.asarray(variable.values(self))
            else:
                values = np.full((len(self),) * DIMENSIONS[variable.level], np.nan)
            self._computed[variable] = values if values.dtype.kind == "f" else values.astype(np.float64)
        return self._computed[variable]

    def settled(self, variable: Name, within: int = 0) -> Values:
        """Without the values that are still open so many periods after this one. Most variables have none."""
        variable = self.network.variables[variable]
        if variable.delay and self.has_data:
            return np.where(variable.delay(self) > within, np.nan, self[variable])
        if isinstance(variable.values, Combination) and variable.may_be_open:
            return self.masked(
                variable.values.combine(*(self.settled(part, within) for part in variable.values.inputs))
            )
        return self[variable]

    @property
    def has_data(self) -> bool:
        """It is within the timeline."""
        return 0 <= self.position < len(self.network.timeline)

    def masked(self, values: Values) -> Values:
        """A copy, which for pairs is NaN wherever the two units are no pair."""
        return np.where(self.pairs, values, np.nan) if values.ndim == 2 else values.copy()

    def covers(self, variable: Name) -> bool:
        """Its source has data for the period."""
        return not np.isnan(self.unmasked(variable)).all()

    def derive(self, compute: Callable[[Self], T]) -> T:
        """What `compute` makes of this snapshot, computed once. Several variables can share one calculation so."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        return self._computed[compute]

    @cached_property
    def pairs(self) -> NDArray[np.bool_]:
        """(units, units): the two were there together."""
        return ~np.eye(len(self), dtype=bool)

    @cached_property
    def rows(self) -> NDArray[np.bool_]:
        """(units, units): the rows of a panel or a model. An undirected pair has one, the lower id first."""
        rows = self.pairs if self.network.directed else np.triu(self.pairs)
        for keep in self.network.filters:
            rows = rows & keep(self)
        return rows

    @cached_property
    def names(self) -> NDArray[np.object_]:
        """(units,): what they were called, or their ids as text."""
        names = self.network.names(self.position)
        return self.units.astype(str).astype(object) if names is None else names

    def positions(self, ids: NDArray[Any]) -> Places:
        """Each id's place in this snapshot's arrays, or -1 for a unit that is absent."""
        if not len(self):
            return np.full(len(ids), -1)
        places = np.searchsorted(self.units, ids).clip(max=len(self) - 1)
        return np.where(self.units[places] == ids, places, -1)

    def among_all(self, dimensions: int) -> tuple[Any, ...]:
        """The index of this snapshot's part in an array over all of the network's units."""
        return np.ix_(*[self.places] * dimensions)

    def unit_keys(self) -> pd.DataFrame:
        """A row per unit: its id, the period and its name."""
        keys = self.network.keys
        return pd.DataFrame({keys.unit: self.units, keys.time: self.period, "name": self.names})

    def pair_keys(self, first: Places, second: Places) -> pd.DataFrame:
        """A row for each two places: the period, the ids and the names."""
        keys = self.network.keys
        ids = dict(zip(keys.pair, (self.units[first], self.units[second]), strict=True))
        return pd.DataFrame({keys.time: self.period, **ids, "name1": self.names[first], "name2": self.names[second]})

    @property
    def attributes(self) -> tuple[str, ...]:
        """The names of the units' numeric variables."""
        return tuple(variable.name for variable in self.network.attributes)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """(units, attributes)"""
        columns = [self.unmasked(variable) for variable in self.network.attributes]
        return np.array(columns, dtype=np.float64).reshape(len(columns), len(self)).T

    @cached_property
    def ties(self) -> dict[str, Edges]:
        """The edges of each kind."""
        return {tie.name: conversions.edges_of(self, tie) for tie in self.network.ties}

    def to_pyg(self) -> "HeteroData":
        """PyTorch Geometric data, with an edge type per tie. A missing value is 0, with False in its mask.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> legislature().at(1).to_pyg().edge_types[0]
            ('unit', 'agreement', 'unit')
        """
        return conversions.to_pyg(self)

    def to_networkx(self, ties: Name | list[Name] | None = None) -> "networkx.Graph":
        """A graph with the units' variables on its nodes. What is missing is left out.

        Args:
            ties: The kinds of tie, or the pair variables, that make an edge and are its attributes; by default all
                kinds. A variable makes one wherever it is known and not 0, and a single amount is also `weight`.

        Returns:
            A `DiGraph` if the network or one of the ties has a direction, and otherwise a `Graph`.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> legislature(seats=20).at(1).to_networkx("tie").number_of_nodes()
            20
        """
        return conversions.to_networkx(self, ties)
