"""Borders and places, projected to Equal Earth and rounded, so that the page only has to scale them."""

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
TOLERANCE, SMALLEST_ISLAND = 3, 40
"""In units and square units. A state's largest part stays, however small."""


def geography(contents: Contents) -> Row:
    """`land` is today's. A territory is drawn in the years at whose end it was held, or in which the state ended."""
    frame = contents.history.frame
    countries = frame(schema.COUNTRY.name).query("iso3 != 'ATA'").dropna(subset="outline")
    territories = frame("Territory").dropna(subset="outline").set_index("id")
    held = frame("HELD").sort_values(["start_date", "end_id"])
    held = held[held["end_id"].isin(territories.index)]
    shapes = dict(zip(territories.index, _outlines(territories["outline"]), strict=True))
    states = frame(schema.STATE.name).dropna(subset="location")
    places = _projected(gpd.GeoSeries(shapely.points(np.reshape(states["location"].tolist(), (-1, 2)))))
    return {
        "land": [outline for outline in _outlines(countries["outline"]) if outline],
        "territories": [
            {
                "ccode": int(row.start_ccode),
                "from": int(row.from_year),
                "to": int(row.to_year),
                "shape": shapes[row.end_id],
            }
            for row in held.itertuples()
        ],
        "places": dict(zip(map(str, states["ccode"]), _rounded(shapely.get_coordinates(places)), strict=True)),
    }


def _projected(shapes: gpd.GeoSeries) -> Any:
    return shapely.transform(shapes.set_crs("EPSG:4326").to_crs(EQUAL_EARTH).to_numpy(), lambda metres: metres / UNIT)


def _outlines(texts: pd.Series) -> list[list[Any]]:
    """The coordinates of a GeoJSON MultiPolygon for each."""
    outlines = []
    for shape in _projected(gpd.GeoSeries.from_wkt(texts.to_numpy(object), on_invalid="ignore")):
        parts = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon) and not part.is_empty]
        enough = min(SMALLEST_ISLAND, max((part.area for part in parts), default=0))
        kept = shapely.orient_polygons(shapely.simplify([part for part in parts if part.area >= enough], TOLERANCE))
        outlines.append([[_rounded(ring.coords) for ring in (part.exterior, *part.interiors)] for part in kept])
    return outlines


def _rounded(coordinates: Any) -> list[list[int]]:
    return np.rint(coordinates).astype(int).tolist()
