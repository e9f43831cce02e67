"""Dyadic series, from a list per pair to a matrix per year."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from westphalia import schema
from westphalia.states.history import Arrays, History
from westphalia.states.system import Matrix, System


def series_matrix(system: System, name: str) -> Matrix:
    """From the row's state to the column's, and NaN where the series has no value."""
    matrix = np.full((len(system) + 1,) * 2, np.nan)  # The extra row and column take the states that are not members.
    if given := system.history.derive(_by_year).get((name, system.year)):
        matrix[system.positions(given["start"]), system.positions(given["end"])] = given["value"]
    return matrix[:-1, :-1]


def _by_year(history: History) -> dict[tuple[str, int], Arrays]:
    """One series at a time, so that only the result has the size of them all."""
    table, by_year = history.tables[schema.DYAD_SERIES.name], {}
    for name in table["name"].unique().to_pylist():
        rows = table.filter(pc.field("name") == name)
        lengths = pc.list_value_length(rows["years"]).fill_null(0).to_numpy()
        flat = {end: np.repeat(rows[f"{end}_ccode"].to_numpy(), lengths) for end in ("start", "end")}
        flat["value"] = pc.list_flatten(rows["values"]).to_numpy()
        years = pd.Series(pc.list_flatten(rows["years"]).to_numpy())
        for year, places in years.groupby(years).indices.items():
            by_year[name, year] = {column: values[places] for column, values in flat.items()}
    return by_year
