"""An attribute's values over the periods as node features, and as distances between units."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from westphalia.errors import WestphaliaError
from westphalia.methods.scaling import Scaler
from westphalia.network.snapshot import Snapshot
from westphalia.network.variable import Variable

Layer = NDArray[np.float32]
"""(units, features + 1). The last column is 1 for a unit with no value at all, which sits at the mean."""
SKEWED = 2
"""Above this skewness a series without negative values, such as GDP, is taken in logs."""


def attribute_layers(last: Snapshot, attributes: list[Variable]) -> dict[str, Layer]:
    """For the snapshot's units, from the network's chosen periods up to that one."""
    network = last.network
    values = np.full((len(attributes), len(network.units), last.position + 1), np.nan)
    for position in range(network.positions.start, last.position + 1):
        snapshot = network.snapshot(position)
        for number, attribute in enumerate(attributes):
            values[number, snapshot.places, position] = snapshot[attribute]
    layers = {}
    for attribute, of_units in zip(attributes, values[:, last.places], strict=True):
        series = pd.DataFrame(of_units).dropna(how="all").dropna(how="all", axis=1)
        if series.empty:
            raise WestphaliaError(f"No {network.keys.unit_noun} of {last.period} has a value of {attribute.name}.")
        if attribute.kind == "category" or attribute.is_code:
            series = pd.get_dummies(series.ffill(axis=1).iloc[:, -1], dtype=float)
        else:
            series = _filled(series)
        features = np.zeros((len(last), series.shape[1]))
        features[series.index] = Scaler.fit(series.to_numpy()).standardized(series.to_numpy())
        has_none = ~np.isin(np.arange(len(last)), series.index)
        layers[attribute.name] = np.column_stack([features, has_none]).astype(np.float32)
    return layers


def _filled(series: pd.DataFrame) -> pd.DataFrame:
    """(units, periods): a gap is interpolated within the unit, and its first and last values are carried outward."""
    values = pd.Series(series.to_numpy().ravel()).dropna()
    if values.min() >= 0 and values.skew() > SKEWED:
        series = np.log1p(series / values[values > 0].quantile(0.05))
    return series.interpolate("index", axis=1, limit_direction="both")


def has_value(layer: Layer) -> NDArray[np.bool_]:
    return layer[:, -1] == 0


def distances(layer: Layer) -> NDArray[np.float64]:
    """(units, units): the root mean square gap in standard deviations, and NaN if either has no data."""
    series = np.where(has_value(layer)[:, None], layer[:, :-1], np.nan)
    return cdist(series, series) / np.sqrt(series.shape[1])
