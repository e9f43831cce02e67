"""Which borders a country has only through a distant territory, as the Netherlands has with Saint Kitts.

They are true borders, but say little of what the country is like, and they can outnumber those at home.
"""

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from sklearn.metrics import DistanceMetric

from westphalia.methods.similarity.links import Pairs

EARTH_RADIUS_KM = 6371
HAVERSINE = DistanceMetric.get_metric("haversine")
HOME_KM = 3500
"""A piece of land is at home if it comes this near the country's own point. Alaska does, and French Guiana does not."""
WIDEST_SEA_KM = 2000
"""More than two exclusive economic zones span, since islets that the map omits have zones too."""
THROUGH_NAVASSA = ({"USA", "HTI"}, {"USA", "JAM"})
"""The United States claims this islet, which lies too near Florida for the distance to tell."""


def overseas(countries: pd.DataFrame, borders: Pairs) -> NDArray[np.bool_]:
    """(borders,): the two homelands are too far apart to meet. A country that is not on the map has none overseas."""
    mapped = countries.dropna(subset=["outline", "location"])
    homelands = {country.Index: _homeland(country.outline, country.location) for country in mapped.itertuples()}
    codes = countries["iso3"].to_numpy()

    def apart(one: int, other: int) -> bool:
        if one not in homelands or other not in homelands:
            return False
        here, there = homelands[one], homelands[other]
        # Most pairs are settled by their own two points, which spares measuring between their outlines.
        return _gap(here[:1], there[:1]) > WIDEST_SEA_KM and _gap(here, there) > WIDEST_SEA_KM

    return np.array([apart(*pair) or set(codes[pair]) in THROUGH_NAVASSA for pair in borders], dtype=bool)


def _homeland(outline: str, location: NDArray[np.float64]) -> NDArray[np.float64]:
    """(points, 2): the longitudes and latitudes of the country's own point and of its outline at home."""
    point = np.reshape(location, (1, 2))
    pieces = map(shapely.get_coordinates, shapely.get_parts(shapely.from_wkt(outline)))
    return np.vstack([point, *(piece for piece in pieces if len(piece) and _gap(piece, point) <= HOME_KM)])


def _gap(points: NDArray[np.float64], others: NDArray[np.float64]) -> float:
    """The least distance in km between two sets of longitudes and latitudes."""
    return EARTH_RADIUS_KM * HAVERSINE.pairwise(np.radians(points[:, ::-1]), np.radians(others[:, ::-1])).min()
