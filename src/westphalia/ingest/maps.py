"""Reading polygons, and finding the countries that touch."""

import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.ingest.source import RawFile
from westphalia.schema.elements import Property, Relationship, Row
from westphalia.schema.table import Table
from westphalia.words import some

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".topojson")
Pair = tuple[str, str]


def _land_and_sea(rows: Sequence[Row]) -> Row:
    return rows[0] if len(rows) == 1 else {"kind": "both"}


BORDERS = Relationship(
    name="BORDERS",
    meaning="A present-day border, de facto: Natural Earth draws Crimea in Russia. It says nothing about past years.",
    owners=("land_borders", "sea_borders"),
    start=schema.COUNTRY,
    end=schema.COUNTRY,
    symmetric=True,
    properties=(Property("kind", "text", "`land`, `sea` or `both`"),),
    combine=_land_and_sea,
)


def read_map(file: RawFile, columns: list[str], *layouts: list[str]) -> "GeoDataFrame":
    """Valid shapes with the given columns, or with those of another layout. Names are in lower case."""
    import geopandas
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # GDAL's remarks on ring order
            shapes = geopandas.read_file(file.path).rename(columns=str.lower)
    except (DataLayerError, DataSourceError):
        raise WestphaliaError(f"{file.name} is damaged or cut short. Download it again.") from None
    file.check_size(len(shapes))
    if layouts:
        columns = min([columns, *layouts], key=lambda layout: len(set(layout) - set(shapes)))
    if missing := [name for name in (*columns, "geometry") if name not in shapes]:
        raise WestphaliaError(f"{file.name} lacks the publisher's columns {some(missing)}.")
    if (empty := shapes.geometry.isna()).any():
        raise WestphaliaError(f"{file.name}, feature {empty.argmax() + 1}: it has no shape. Is the file cut short?")
    return shapes[columns].pipe(geopandas.GeoDataFrame, geometry=shapes.make_valid())


def touching(shapes: "GeoDataFrame") -> set[Pair]:
    """The pairs of `iso3` whose shapes have a point in common."""
    one, other = shapes.sindex.query(shapes.geometry, predicate="intersects")
    codes = shapes["iso3"].to_numpy()
    return set(zip(codes[one], codes[other], strict=True))


def borders(pairs: Iterable[Pair], kind: str) -> pd.DataFrame:
    distinct = sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})
    return pd.DataFrame(distinct, columns=["start_iso3", "end_iso3"]).assign(kind=kind)


def countries(named: pd.DataFrame) -> Table:
    """The `Country` nodes that a source needs, each with the first name that it gives."""
    return Table(schema.COUNTRY, named[["iso3", "name"]].drop_duplicates("iso3"), incidental=True)
