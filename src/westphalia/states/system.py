"""The state system in one year: who is in it, and which spells are in force."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from westphalia.states.history import Arrays, History

Matrix = NDArray[np.floating[Any]]
"""(states, states), NaN where there is no data."""
Matrices = dict[str, Matrix]


class System:
    """One year of a history. It remembers the matrices derived from it."""

    def __init__(self, history: History, year: int) -> None:
        self.history = history
        self.year = year
        self.rows = np.flatnonzero(history.state_years["year"] == year)
        self.ccodes: NDArray[np.int64] = history.state_years["ccode"][self.rows]
        self._derived: dict[Callable[[System], Matrices], Matrices] = {}

    def __len__(self) -> int:
        return len(self.ccodes)

    def column(self, name: str) -> NDArray[Any]:
        """(states,): a `StateYear` property."""
        return self.history.state_years[name][self.rows]

    def numbers(self, name: str) -> NDArray[np.float64]:
        """(states,): a numeric `StateYear` property, NaN where missing."""
        return self.history.numbers(name)[self.rows].astype(np.float64)

    @cached_property
    def dyads(self) -> NDArray[np.bool_]:
        """(states, states): the two were members on at least one common day of the year."""
        apart = self.column("start_date")[:, None] > self.column("end_date")
        return ~(apart | apart.T | np.eye(len(self), dtype=bool))

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """(states,): each state's place among all that ever existed."""
        return np.searchsorted(self.history.ccodes, self.ccodes)

    def positions(self, ccodes: NDArray[Any]) -> NDArray[np.intp]:
        """Each code's place in this year's matrices, or -1 for a state outside the system."""
        if not len(self):
            return np.full(len(ccodes), -1)
        at = np.searchsorted(self.ccodes, ccodes).clip(max=len(self) - 1)
        return np.where(self.ccodes[at] == ccodes, at, -1)

    def borrow(self, other: "System", matrix: Matrix) -> Matrix:
        """Another year's matrix for this year's states: NaN for a pair that was no dyad then."""
        padded = np.pad(np.where(other.dyads, matrix, np.nan), (0, 1), constant_values=np.nan)
        at = other.positions(self.ccodes)
        return padded[np.ix_(at, at)]

    def spells(self, relationship: str) -> Arrays:
        """The spells in force among this year's states, with their `row` and the places `i` and `j` of their ends."""
        spells = self.history.arrays(relationship)
        rows = np.flatnonzero((spells["from_year"] <= self.year) & (self.year <= spells["to_year"]))
        ends = {"i": "start_ccode", "j": "end_ccode"}
        places = {end: self.positions(spells[name][rows]) for end, name in ends.items() if name in spells}
        inside = np.min(list(places.values()), axis=0) >= 0
        kept = rows[inside]
        located = {name: at[inside] for name, at in places.items()} | {"row": kept}
        return located | {name: values[kept] for name, values in spells.items()}

    def derive(self, matrices: Callable[["System"], Matrices]) -> Matrices:
        if matrices not in self._derived:
            self._derived[matrices] = matrices(self)
        return self._derived[matrices]

    def blank(self, source: str) -> Matrix:
        """Zeros in a year that the source covers, and NaN in any other."""
        value = 0 if self.history.covers(source, self.year) else np.nan
        return np.full((len(self), len(self)), value, dtype=np.float32)
