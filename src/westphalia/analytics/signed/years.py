"""A year's signs as a matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from westphalia import schema
from westphalia.states.history import History
from westphalia.states.system import System
from westphalia.states.ties import highest, under_way


@dataclass(frozen=True)
class SignedYear:
    system: System
    treaties: NDArray[np.bool_]
    """(states, states): allied, in a dispute or not."""
    signs: NDArray[np.int8]


def signed_years(history: History) -> list[SignedYear]:
    """Those that both sources cover."""
    years = []
    for year in history.years:
        if history.covers("alliances", year) and history.covers("dyadic_disputes", year):
            system = System(history, year)
            treaties = (highest(system.blank("alliances"), system.spells(schema.ALLIED_WITH), 1) == 1) & system.dyads
            signs = np.where((under_way(system) == 1) & system.dyads, -1, treaties).astype(np.int8)
            years.append(SignedYear(system, treaties, signs))
    return years
