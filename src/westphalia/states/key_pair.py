"""The pairs within a year's key subgraph."""

import numpy as np

from westphalia.network.variable import Values
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot
from westphalia.states.variables import pair_variable


def _in_key_subgraph(snapshot: StateSnapshot) -> Values:
    """Both states are in it, tied to each other or not."""
    ties = snapshot.history.arrays("KEY_TIE")
    of_year = ties["start_year"] == snapshot.year
    inside = np.isin(snapshot.ccodes, [ties["start_ccode"][of_year], ties["end_ccode"][of_year]])
    return np.where(of_year.any(), np.outer(inside, inside), np.nan)


KEY_PAIR = pair_variable(
    "key_pair",
    "flag",
    "Both states are in the year's key subgraph",
    source="subgraphs",
    role="outcome",
    descriptive=True,
    listed="by name",
    reads=Reads(relationships=("KEY_TIE",)),
    values=_in_key_subgraph,
)
