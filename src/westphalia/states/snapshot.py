"""The state system in one year: who is in it, and which spells are in force."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from westphalia.network.snapshot import Snapshot
from westphalia.network.variable import Values
from westphalia.states.history import Arrays, History

if TYPE_CHECKING:
    from westphalia.states.network import StateNetwork


class StateSnapshot(Snapshot):
    """A snapshot that also gives the graph's own rows, from which the sources compute their variables."""

    network: "StateNetwork"

    @property
    def year(self) -> int:
        return self.period

    @property
    def ccodes(self) -> NDArray[np.int64]:
        return self.units

    @property
    def history(self) -> History:
        return self.network.history

    @cached_property
    def table_rows(self) -> NDArray[np.intp]:
        """(states,): their rows in the table of state-years."""
        return np.flatnonzero(self.history.state_years["year"] == min(self.year, self.history.years.last))

    @cached_property
    def pairs(self) -> NDArray[np.bool_]:
        """(states, states): the two were members on at least one common day of the year."""
        apart = self.column("start_date")[:, None] > self.column("end_date")
        return ~(apart | apart.T | np.eye(len(self), dtype=bool))

    def column(self, name: str) -> NDArray[Any]:
        """(states,): a `StateYear` property of any kind."""
        return self.history.state_years[name][self.table_rows]

    def numbers(self, name: str) -> NDArray[np.float64]:
        """(states,): a numeric `StateYear` property, NaN where missing."""
        return self.history.numbers(name)[self.table_rows].astype(np.float64)

    def spells(self, relationship: str) -> Arrays:
        """The spells in force among this year's states, with their `row` and the places `i` and `j` of their ends."""
        if relationship not in self._computed:
            self._computed[relationship] = self._in_force(self.history.arrays(relationship))
        return self._computed[relationship]

    def _in_force(self, spells: Arrays) -> Arrays:
        rows = np.flatnonzero((spells["from_year"] <= self.year) & (self.year <= spells["to_year"]))
        ends = {"i": "start_ccode", "j": "end_ccode"}
        places = {end: self.positions(spells[name][rows]) for end, name in ends.items() if name in spells}
        inside = np.min(list(places.values()), axis=0) >= 0
        kept = rows[inside]
        located = {name: at[inside] for name, at in places.items()} | {"row": kept}
        return located | {name: values[kept] for name, values in spells.items()}

    def blank(self, source: str) -> Values:
        """(states, states): zeros in a year that the source covers, and NaN in any other."""
        value = 0 if self.history.covers(source, self.year) else np.nan
        return np.full((len(self), len(self)), value, dtype=np.float32)


def highest(blank: Values, spells: Arrays, values: Any, reverse: Any = None) -> Values:
    """Each pair's highest value over its spells; `reverse` gives the values from j to i, if others.

    An unknown value makes the pair unknown, unless another spell has one above zero.
    """
    i, j = np.concatenate([spells["i"], spells["j"]]), np.concatenate([spells["j"], spells["i"]])
    given = np.empty((2, len(spells["i"])), dtype=np.float32)
    given[0], given[1] = values, values if reverse is None else reverse
    matrix = blank.copy()
    np.fmax.at(matrix, (i, j), given.ravel())
    unknown = np.isnan(given.ravel()) & (matrix[i, j] == 0)
    matrix[i[unknown], j[unknown]] = np.nan
    return matrix
