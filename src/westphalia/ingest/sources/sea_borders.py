"""Present-day sea borders, from Marine Regions' exclusive economic zones.

A zone belongs to its territory, not its sovereign: New Caledonia borders Australia, and France does not. Two
territories share a border when their zones touch, or when both are parties to one joint or disputed zone. A disputed
zone around a single territory, as Ukraine's and Taiwan's are, is that territory's own.
"""

from itertools import combinations

import pandas as pd

from westphalia.core import schema
from westphalia.core.references import dataset
from westphalia.core.table import Table
from westphalia.ingest import maps
from westphalia.ingest.columns import corrected
from westphalia.ingest.source import Dataset, Erratum, File, Files, Release, Source, Terms

PARTS = {
    **dict.fromkeys(["GLP", "GUF", "MTQ", "MYT", "REU"], "FRA"),
    **dict.fromkeys(["CCK", "CXR"], "AUS"),
    **{"BES": "NLD", "SJM": "NOR", "TKL": "NZL", "UMI": "USA"},
}
"""Territories with a code of their own that the land map draws as part of another country."""
PARTIES = [f"iso_{role}{number}" for number in (1, 2, 3) for role in ("ter", "sov")]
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
    own = ordinary | (parties.nunique(axis=1) == 1)
    held = zones[own].assign(iso3=parties[1], name=zones["territory1"].where(codes["iso_ter1"] == parties[1]))
    shared = [pair for _, row in parties[~own].iterrows() for pair in combinations(row.dropna(), 2)]
    borders = maps.borders([*maps.touching(held.dropna(subset="iso3")), *shared], "sea")
    bordering = pd.DataFrame({"iso3": borders[["start_iso3", "end_iso3"]].stack().unique()})
    tables = (
        maps.countries(bordering.merge(held.dropna(subset="name"), how="left")),
        Table(schema.BORDERS, borders),
    )
    return Dataset(tables, file.version or "undated", None, len(shapes))


SOURCE = Source(
    name="sea_borders",
    title="Marine Regions, exclusive economic zones",
    terms=Terms(
        "Marine Regions",
        "CC BY 4.0. The zones have no legal value, and the publisher asks that they not be offered for download "
        "elsewhere. See https://www.marineregions.org/disclaimer.php",
    ),
    references=[
        dataset(
            "marineregions",
            "{Flanders Marine Institute}",
            None,
            "Maritime Boundaries Geodatabase: Maritime Boundaries and Exclusive Economic Zones (200NM)",
            "https://www.marineregions.org",
        )
    ],
    coverage="present day",
    files={
        "zones": File(
            "eez.shp",
            r"eez(?:Polygon)?(?:_v(?P<version>\d+))?(?:_lowres)?(?:_simplified)?",
            {"12": Release(285), "11": Release(267)},
            "https://geo.vliz.be/geoserver/MarineRegions/wfs?service=WFS&version=2.0.0&request=GetFeature"
            "&typeNames=MarineRegions:eez&outputFormat=SHAPE-ZIP",
            archive=r"World_EEZ_v\d+.*",
            suffixes=maps.SUFFIXES,
            rolling=True,
        )
    },
    read=read,
    errata=ERRATA,
    needs=(),
)
