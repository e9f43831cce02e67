"""Dyadic series, from a list per pair to a matrix per year."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from westphalia.core import schema
from westphalia.core.history import Arrays, History
from westphalia.core.system import Matrix, System


def series_matrix(system: System, name: str) -> Matrix:
    """From the row's state to the column's, and NaN where the series has no value."""
    matrix = np.full((len(system) + 1,) * 2, np.nan)  # The extra row and column take the states that are not members.
    if given := system.history.derive(_by_year).get((name, system.year)):
        matrix[system.positions(given["start"]), system.positions(given["end"])] = given["value"]
    return matrix[:-1, :-1]


def _by_year(history: History) -> dict[tuple[str, int], Arrays]:
    table = history.tables[schema.DYAD_SERIES.name].combine_chunks()
    years = pc.list_value_length(table["years"]).fill_null(0).to_numpy()
    codes, names = pd.factorize(table["name"].to_numpy())
    flat = {end: np.repeat(table[f"{end}_ccode"].to_numpy(), years) for end in ("start", "end")}
    flat["value"] = pc.list_flatten(table["values"]).to_numpy()
    groups = (
        pd.Series(flat["value"]).groupby([np.repeat(codes, years), pc.list_flatten(table["years"]).to_numpy()]).indices
    )
    return {
        (names[code], year): {name: column[rows] for name, column in flat.items()}
        for (code, year), rows in groups.items()
    }
