"""Present-day land borders, from Natural Earth's country polygons.

The borders are de facto, and France includes French Guiana. `ISO_A3` is -99 for France and Norway, so the code comes
from `ISO_A3_EH`, and from `PARTS` for the features that have none there either.
"""

import zipfile
from functools import partial

import pandas as pd

from westphalia import schema
from westphalia.ingest import maps
from westphalia.ingest.columns import corrected
from westphalia.ingest.source import Dataset, Erratum, File, Files, RawFile, Release, Source, Terms
from westphalia.references import dataset
from westphalia.schema.elements import Property
from westphalia.schema.table import Table
from westphalia.states import crosswalk
from westphalia.words import some

PARTS = {"KOS": "XKX", "SOL": "SOM", "CYN": "CYP"}
"""Kosovo; and Somaliland and Northern Cyprus, which the state system counts in Somalia and Cyprus."""
TOLERANCE = 0.2
"""Degrees."""
ERRATA = (
    Erratum(
        "Namibia and Zimbabwe touch on the map, but a short stretch of the Zambezi parts them.",
        {"start_iso3": "NAM", "end_iso3": "ZWE"},
    ),
)

_drawn = partial(Property, owner="land_borders")
PROPERTIES = {
    schema.STATE.name: [
        _drawn("location", "point", "A point inside today's territory, or a former state's last capital")
    ],
    schema.COUNTRY.name: [
        _drawn("location", "point", "A point inside it"),
        _drawn("outline", "text", "WKT in longitude and latitude, simplified to 0.2 degrees"),
    ],
}


def read(files: Files) -> Dataset:
    file = files["countries"]
    shapes = maps.read_map(file, ["admin", "iso_a3_eh", "adm0_a3", "label_x", "label_y"])
    shapes["iso3"] = shapes["adm0_a3"].map(PARTS).fillna(shapes["iso_a3_eh"])
    uncoded = shapes["iso3"] == "-99"
    # Where features share a code, the largest gives the country its name and its point.
    coded = shapes[~uncoded].rename(columns={"admin": "name"})
    coded = coded.iloc[pd.Series([shape.area for shape in coded.geometry]).argsort()[::-1]]
    countries = pd.DataFrame(coded.drop_duplicates("iso3"))
    countries["location"] = countries[["label_x", "label_y"]].to_numpy().tolist()
    countries["outline"] = countries["iso3"].map(
        coded.dissolve("iso3").simplify(TOLERANCE).to_wkt(rounding_precision=2)
    )
    states = pd.DataFrame(crosswalk.CURRENT.items(), columns=["ccode", "iso3"]).merge(countries, on="iso3")
    former = pd.DataFrame({"ccode": ccode, "location": [*at]} for ccode, at in crosswalk.FORMER_CAPITALS.items())
    states = pd.concat([states, former], ignore_index=True)
    tables = (
        Table(schema.COUNTRY, countries[["iso3", "name", "location", "outline"]], incidental=True),
        Table(schema.STATE, states[["ccode", "location"]], incidental=True),
        Table(maps.BORDERS, corrected(maps.borders(maps.touching(coded), "land"), ERRATA)),
    )
    notes = [f"Left out, having no country code: {some(list(shapes['admin'][uncoded]))}."] if uncoded.any() else []
    return Dataset(tables, f"{_version(file)} 1:{file.version}m".strip(), None, len(shapes), notes)


def _version(file: RawFile) -> str:
    if file.path.suffix != ".zip":
        return ""
    with zipfile.ZipFile(file.path) as archive:
        stamps = [name for name in archive.namelist() if name.endswith("VERSION.txt")]
        return archive.read(stamps[0]).decode(errors="replace").strip() if stamps else ""


SOURCE = Source(
    name="land_borders",
    title="Natural Earth, Admin 0 countries",
    terms=Terms("Natural Earth", "Public domain."),
    references=[
        dataset("naturalearth", "{Natural Earth}", None, "Admin 0: Countries", "https://www.naturalearthdata.com")
    ],
    coverage="present day",
    files={
        "countries": File(
            "ne_50m_admin_0_countries.zip",
            r"ne_(?P<version>10|50|110)m_admin_0_countries(?:\.\w+)?",
            {"10": Release(258), "50": Release(242), "110": Release(177)},
            "https://naciscdn.org/naturalearth/50m/cultural/ne_50m_admin_0_countries.zip",
            suffixes=maps.SUFFIXES,
            recency=lambda file: -int(file.version),
            rolling=True,
        )
    },
    read=read,
    elements=[maps.BORDERS],
    properties=PROPERTIES,
    errata=ERRATA,
    needs=(),
)
