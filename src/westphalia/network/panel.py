"""A network's variables as columns, with a row per pair, unit or period."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from westphalia.network.as_of import LAGGED_COVARIATES, as_of, existed
from westphalia.network.catalogue import Names, as_list
from westphalia.network.snapshot import Snapshot
from westphalia.network.variable import Level, Values, Variable

if TYPE_CHECKING:
    from westphalia.network.temporal import TemporalNetwork


def pair_columns(snapshot: Snapshot, variables: Sequence[Variable], *, lag: bool) -> list[Values]:
    """A (rows,) array for each variable of pairs or periods. A pair that is new has no lagged covariates at all."""
    rows, columns = snapshot.rows, []
    is_new = ~existed(snapshot)[rows] if lag else None
    for variable in variables:
        is_lagged = lag and variable.role == "covariate"
        values = as_of(snapshot, variable, LAGGED_COVARIATES) if is_lagged else snapshot.unmasked(variable)
        column = np.broadcast_to(values, rows.shape)[rows]
        if is_lagged:
            column[is_new] = np.nan
        columns.append(column)
    return columns


def panel_variables(network: "TemporalNetwork", names: Names | None, level: Level) -> list[Variable]:
    catalogue = network.variables
    if level == "pair":
        declared = [*catalogue.declared("pair"), *catalogue.declared("unit"), *catalogue.declared("period")]
        usual = [variable for variable in declared if variable.listed == "default"]
        if not network.directed:  # A one-way variable would speak for the lower id alone.
            usual = [variable for variable in usual if variable.symmetric]
        return catalogue.for_pairs(usual if names is None else names)
    if names is None:
        return [variable for variable in catalogue.declared(level) if variable.listed != "by name"]
    return [catalogue.find(name, level) for name in as_list(names)]


def panel_frame(network: "TemporalNetwork", names: Names | None, level: Level, *, lag: bool) -> pd.DataFrame:
    """The keys, the units' names if they have any, and the variables."""
    variables, keys = panel_variables(network, names, level), network.keys
    ids = {"pair": keys.pair, "unit": (keys.unit,), "period": ()}[level]
    labels = {"pair": ("name1", "name2"), "unit": ("name",), "period": ()}[level]
    parts, sizes = [], []
    for snapshot in network:
        if level == "pair":
            ends, columns = np.nonzero(snapshot.rows), pair_columns(snapshot, variables, lag=lag)
        else:
            ends = (np.arange(len(snapshot)),) if level == "unit" else ()
            lagged = (
                as_of(snapshot, variable, LAGGED_COVARIATES) if lag else snapshot[variable] for variable in variables
            )
            columns = [np.atleast_1d(values) for values in lagged]
        sizes.append(len(ends[0]) if ends else 1)
        part = {name: snapshot.units[end] for name, end in zip(ids, ends, strict=True)}
        if network.names(snapshot.position) is not None:
            part |= {name: snapshot.names[end] for name, end in zip(labels, ends, strict=True)}
        parts.append(part | {variable.name: column for variable, column in zip(variables, columns, strict=True)})
    whole: dict[str, Any] = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    whole |= {variable.name: typed(whole[variable.name], variable) for variable in variables}
    frame = pd.DataFrame(whole, copy=False)
    frame.insert(len(ids), keys.time, network.timeline.take(np.repeat(network.positions, sizes)))
    return frame


def typed(values: Values, variable: Variable) -> Any:
    """Whole numbers are integers unless some are missing, and a category has its labels."""
    missing = np.isnan(values)
    if variable.kind == "category":
        return pd.Categorical.from_codes(np.where(missing, -1, values).astype(np.int64), variable.categories)
    return values.astype(np.float64 if variable.kind == "float" or missing.any() else np.int64, copy=False)
