"""Borders as SVG paths, and places, projected to Equal Earth and rounded, so that the page only has to scale them."""

from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.schema.elements import Row

EQUAL_EARTH = "EPSG:8857"
UNIT = 5_000
"""Metres."""
TOLERANCE, SMALLEST_ISLAND = 2, 40
"""In units and square units. A state's largest part stays, however small."""


def geography(contents: Contents) -> Row:
    """`land` is today's. A territory is drawn in the years at whose end it was held, or in which the state ended."""
    frame = contents.history.frame
    countries = frame(schema.COUNTRY.name).query("iso3 != 'ATA'").dropna(subset="outline")
    territories = frame("Territory").dropna(subset="outline").set_index("id")
    held = frame("HELD").sort_values(["start_date", "end_id"])
    held = held[held["end_id"].isin(territories.index)]
    shapes = dict(zip(territories.index, map(_path, _shapes(territories["outline"])), strict=True))
    states = frame(schema.STATE.name).dropna(subset="location")
    places = _projected(gpd.GeoSeries(shapely.points(np.reshape(states["location"].tolist(), (-1, 2)))))
    land = _shapes(countries["outline"])
    return {
        "bounds": shapely.total_bounds([*land, *places]).tolist() if len(places) else None,
        "land": "".join(map(_path, land)),
        "territories": [
            {
                "ccode": int(row.start_ccode),
                "first": int(row.from_year),
                "last": int(row.to_year),
                "shape": shapes[row.end_id],
            }
            for row in held.itertuples()
        ],
        "places": dict(zip(map(str, states["ccode"]), _rounded(shapely.get_coordinates(places)).tolist(), strict=True)),
    }


def _projected(shapes: gpd.GeoSeries) -> Any:
    """With y growing downwards, as on a screen."""
    in_metres = shapes.set_crs("EPSG:4326").to_crs(EQUAL_EARTH).to_numpy()
    return shapely.transform(in_metres, lambda metres: metres / (UNIT, -UNIT))


def _shapes(outlines: pd.Series) -> Any:
    return _projected(gpd.GeoSeries.from_wkt(outlines.to_numpy(object), on_invalid="ignore"))


def _path(shape: Any) -> str:
    parts = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon) and not part.is_empty]
    enough = min(SMALLEST_ISLAND, max((part.area for part in parts), default=0))
    kept = shapely.simplify([part for part in parts if part.area >= enough], TOLERANCE)
    return "".join(_ring(ring.coords) for part in kept for ring in (part.exterior, *part.interiors))


def _ring(coordinates: Any) -> str:
    """Each point after the first is a step from the one before, which takes fewer digits."""
    steps = np.diff(_rounded(coordinates)[:-1], axis=0, prepend=0).ravel().tolist()
    return f"M{steps[0]} {steps[1]}l{' '.join(map(str, steps[2:]))}z"


def _rounded(coordinates: Any) -> Any:
    return np.rint(coordinates).astype(int)
