"""A column of a user's table as a variable: its kind, its role, and its values in each period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.network.snapshot import Places, Snapshot
from westphalia.network.variable import Kind, Level, Role, Values, Variable


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What the user says of the columns. `TemporalNetwork.from_frames` explains each."""

    pair: tuple[str, str]
    unit: str | None
    time: str | None
    roles: Mapping[str, Role]
    hindsight: Sequence[str]
    distances: Sequence[str]


@dataclass(frozen=True, eq=False)
class StoredColumn:
    """A column's values, from rows that are sorted by period."""

    starts: Places
    """(periods + 1,): where each period's rows begin."""
    places: tuple[Places, ...]
    """For each axis, every row's place among its period's units."""
    values: Values
    both_ways: bool = False
    fill: float = np.nan

    def __call__(self, snapshot: Snapshot) -> Values:
        shape = (len(snapshot),) * len(self.places)
        # Before the table's first period and after its last there are no data, and so nothing to fill.
        if (
            not snapshot.has_data
            or self.starts[snapshot.position + 1] == 0
            or self.starts[snapshot.position] == len(self.values)
        ):
            return np.full(shape, np.nan)
        rows = slice(*self.starts[snapshot.position : snapshot.position + 2])
        places, array = tuple(axis[rows] for axis in self.places), np.full(shape, self.fill, dtype=np.float64)
        array[places] = self.values[rows]
        if self.both_ways:
            array[places[::-1]] = self.values[rows]
        return array


def as_numbers(column: pd.Series, fill: float | None) -> tuple[Values, dict[str, Any]]:
    """The column as floats, and its variable's kind and categories."""
    if column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype.kind not in "biuf":
        categorical = pd.Categorical(column.map(str, na_action="ignore") if column.dtype == object else column)
        categorical = categorical.remove_unused_categories()
        codes = np.where(categorical.codes < 0, np.nan, categorical.codes)
        return codes, {"kind": "category", "categories": tuple(map(str, categorical.categories))}
    numbers = column.to_numpy(np.float64, na_value=np.nan)
    if np.isinf(numbers).any():
        raise WestphaliaError(f"{column.name} has an infinite value. Make it missing, or transform the column.")
    given = np.append(numbers[~np.isnan(numbers)], fill or 0)
    kind: Kind = "flag" if np.isin(given, (0, 1)).all() else "integer" if (given % 1 == 0).all() else "float"
    return numbers, {"kind": "float" if np.abs(given).max() > 2**53 else kind}


def column_variable(
    name: str, level: Level, columns: Columns, *, role: Role = "covariate", **declared: Any
) -> Variable:
    return Variable(
        name=name,
        meaning=name,
        level=level,
        role=columns.roles.get(name, role),
        hindsight=name in columns.hindsight,
        is_distance=name in columns.distances,
        **declared,
    )
