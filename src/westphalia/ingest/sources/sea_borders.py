"""Present-day sea borders, from Marine Regions' exclusive economic zones.

A zone belongs to its territory, not its sovereign: New Caledonia borders Australia, and France does not. Two
territories share a border when their zones touch, or when both are parties to one joint or disputed zone. A disputed
zone around a single territory, as Ukraine's and Taiwan's are, is that territory's own.
"""

import hashlib
from itertools import combinations

import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.ingest import maps
from westphalia.ingest.columns import corrected
from westphalia.ingest.discover import looks_like_a_page
from westphalia.ingest.source import Dataset, Erratum, File, Files, Glance, Link, RawFile, Release, Source, Terms
from westphalia.references import Reference, dataset
from westphalia.schema.table import Table

PARTS = {
    **dict.fromkeys(["GLP", "GUF", "MTQ", "MYT", "REU"], "FRA"),
    **dict.fromkeys(["CCK", "CXR"], "AUS"),
    **{"BES": "NLD", "SJM": "NOR", "TKL": "NZL", "UMI": "USA"},
}
"""Territories with a code of their own that the land map draws as part of another country."""
PARTIES = [f"iso_{role}{number}" for number in (1, 2, 3) for role in ("ter", "sov")]
LAYER = (
    "https://geo.vliz.be/geoserver/MarineRegions/wfs?service=WFS&version=2.0.0&request=GetFeature"
    "&typeNames=MarineRegions:eez"
)
SHAPES = Link(f"{LAYER}&outputFormat=SHAPE-ZIP", "eez.shp")
ATTRIBUTES = f"{LAYER}&outputFormat=csv&propertyName=mrgid,pol_type,territory1,area_km2,{','.join(PARTIES)}"
RELEASES = {"12": Release(285), "11": Release(267)}
DOIS = {"12": (2023, "10.14284/632"), "11": (2019, "10.14284/386")}
ERRATA = (
    Erratum(
        "The South China Sea claim lists China alone, although six other countries claim parts of it.",
        {"mrgid": 49003},
    ),
)


def read(files: Files) -> Dataset:
    file = files["zones"]
    shapes = maps.read_map(file, ["mrgid", "pol_type", "territory1", *PARTIES])
    zones = corrected(shapes, ERRATA)
    codes = zones[PARTIES].astype(object).where(zones[PARTIES].notna() & (zones[PARTIES] != ""))
    parties = pd.DataFrame({n: codes[f"iso_ter{n}"].fillna(codes[f"iso_sov{n}"]) for n in (1, 2, 3)}).replace(PARTS)
    ordinary = zones["pol_type"].str.replace(" ", "") == "200NM"
    is_of_one = ordinary | (parties.nunique(axis=1) == 1)
    held = zones[is_of_one].assign(iso3=parties[1], name=zones["territory1"].where(codes["iso_ter1"] == parties[1]))
    shared = [pair for _, row in parties[~is_of_one].iterrows() for pair in combinations(row.dropna(), 2)]
    borders = maps.borders([*maps.touching(held.dropna(subset="iso3")), *shared], "sea")
    bordering = pd.DataFrame({"iso3": borders[["start_iso3", "end_iso3"]].stack().unique()})
    tables = (
        maps.countries(bordering.merge(held.dropna(subset="name"), how="left")),
        Table(maps.BORDERS, borders),
    )
    # The map server's files name no version, but each version has its own number of zones.
    version = file.version or next((name for name, release in RELEASES.items() if release.rows == len(shapes)), "")
    return Dataset(tables, version or "undated", None, len(shapes), references=[_reference(version)])


def _reference(version: str) -> Reference:
    title = "Maritime Boundaries Geodatabase: Maritime Boundaries and Exclusive Economic Zones (200NM)"
    year, doi = DOIS.get(version, (None, None))
    return dataset(
        "marineregions",
        "{Flanders Marine Institute}",
        year,
        f"{title}, version {version}" if version else title,
        f"https://doi.org/{doi}" if doi else "https://www.marineregions.org",
    )


def _current(glance: Glance, _: RawFile | None) -> Link:
    """The server packs the large shapes anew for each request. The zones' parties and areas show if they changed."""
    attributes = glance(ATTRIBUTES)
    if not attributes or looks_like_a_page(attributes):
        raise WestphaliaError("the map server gave no list of its zones")
    return Link(SHAPES.url, SHAPES.name, stamp=hashlib.sha256(attributes).hexdigest())


SOURCE = Source(
    name="sea_borders",
    title="Marine Regions, exclusive economic zones",
    terms=Terms(
        "Marine Regions",
        "CC BY 4.0. The zones have no legal value, and the publisher asks that they not be offered for download "
        "elsewhere. See https://www.marineregions.org/disclaimer.php",
    ),
    references=[_reference("12")],
    coverage="present day",
    files={
        "zones": File(
            SHAPES.name,
            r"eez(?:Polygon)?(?:_v(?P<version>\d+))?(?:_lowres)?(?:_simplified)?",
            RELEASES,
            SHAPES.url,
            archive=r"World_EEZ_v\d+.*",
            suffixes=maps.SUFFIXES,
            current=_current,
        )
    },
    read=read,
    elements=[maps.BORDERS],
    errata=ERRATA,
    needs=(),
)
