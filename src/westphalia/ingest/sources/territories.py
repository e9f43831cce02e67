"""Historical borders and capitals, from CShapes 2.0.

The download is the authors' R package, for its edition with COW codes. Its other edition and the website's maps are
read too; they have Gleditsch-Ward codes and lack microstates. The first and last day of the data are limits, not
events. Dependencies that never became states are left out. A state-year takes the capital of its last territory in that
year, and `capitals` fills the years before and after. Distances between territories are measured on the full outlines.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia import schema
from westphalia.ingest import maps
from westphalia.ingest.capitals import for_every_year
from westphalia.ingest.columns import corrected, refuse
from westphalia.ingest.source import Dataset, Erratum, File, Files, Release, Source, Terms
from westphalia.ingest.spells import dated_spells, each_year
from westphalia.network.variable import Values
from westphalia.references import article
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states import crosswalk
from westphalia.states.history import History
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot
from westphalia.states.variables import pair_variable
from westphalia.words import count

CAPITAL = ["capname", "caplong", "caplat"]
PACKAGE = ["country_name", "start", "end", *CAPITAL]
START, END = ("gwsyear", "gwsmonth", "gwsday"), ("gweyear", "gwemonth", "gweday")
TOLERANCE = 0.05
"""Degrees."""
EQUAL_AREA = "EPSG:6933"
ERRATA = (
    Erratum(
        "Nigeria's capital is Abuja from 1960, although it was Lagos until December 1991.",
        {"capname": "Abuja", "year": tuple(range(1886, 1991))},
        {"capname": "Lagos", "caplong": 3.4, "caplat": 6.45},
    ),
    *(
        Erratum(f"{capital} is placed {error}.", {"capname": capital}, {"caplong": longitude, "caplat": latitude})
        for capital, error, longitude, latitude in (
            ("Tarawa", "on Kiritimati, 3,300 km to the east", 172.98, 1.33),
            ("Koror", "50 km out at sea", 134.48, 7.34),
            ("N'Djamena", "50 km too far south", 15.05, 12.11),
        )
    ),
)

EARTH_RADIUS_KM = 6371.0088
TERRITORY = Node(
    name="Territory",
    meaning="The land that a state or dependency held over a period, de facto.",
    owners=("territories",),
    key=("id",),
    inseparable=("others", "distances"),
    own_properties=(
        Property("id", "text", "The unit's code and the first day"),
        Property("name", "text", "The unit's name"),
        Property("area", "float", "Area", "km²"),
        Property("outline", "text", "WKT in longitude and latitude, simplified to 0.05 degrees"),
        Property("others", "texts", "The ids of the territories that come after it and were held in one of its years"),
        Property("distances", "floats", "The shortest distance to each of `others`", "km"),
    ),
)
HELD = Relationship(
    name="HELD",
    meaning="The days on which a state, or the dependency that it once was, had these borders.",
    owners=("territories",),
    start=schema.STATE,
    end=TERRITORY,
    properties=schema.DATED_SPELL,
)
CAPITALS = (
    Property("capital", "text", "The capital at the end of the year", owner="territories", every_year=True),
    Property("capital_location", "point", "Where the capital is", "degrees", owner="territories", every_year=True),
)


def read(files: Files) -> Dataset:
    file = files["shapes"]
    shapes = maps.read_map(
        file, ["cowcode", *PACKAGE], ["gwcode", *PACKAGE], ["gwcode", "cntry_name", *START, *END, *CAPITAL]
    )
    shapes = shapes.set_axis(shapes.index + 1).rename(columns={"cntry_name": "country_name"})
    if "start" in shapes:  # The package has dates, where the website's maps have their parts.
        for column, parts in (("start", START), ("end", END)):
            days = pd.to_datetime(shapes[column], errors="coerce")
            refuse(file.name, days.isna(), column, "it is not a date")
            shapes = shapes.assign(**dict(zip(parts, (days.dt.year, days.dt.month, days.dt.day), strict=True)))
    refuse(
        file.name,
        ~(shapes["caplong"].between(-180, 180) & shapes["caplat"].between(-90, 90)),
        "caplong",
        "it is no place on Earth",
    )
    coverage = file.coverage(int(shapes["gwsyear"].min()), shapes["gweyear"].max())
    still_open = (shapes[list(END)] == [coverage.last, 12, 31]).all(axis=1)
    spells = dated_spells(file.name, pd.DataFrame(shapes[[*START, *END]]), START, END, still_open, coverage.last)
    codes = (
        shapes["cowcode"]
        if "cowcode" in shapes
        else shapes["gwcode"].combine(spells["from_year"], crosswalk.from_gleditsch_ward)
    )
    held = spells.assign(start_ccode=codes)[
        codes.isin({coding.ccode for coding in crosswalk.CODINGS} | crosswalk.WITHOUT_ISO)
    ]
    held = held.astype({"start_ccode": int}).sort_values("start_date")
    held["end_id"] = held["start_ccode"].astype(str) + "/" + held["start_date"].dt.strftime("%Y-%m-%d")
    refuse(file.name, held["end_id"].duplicated(), "start", "the state has another territory from the same day")
    kept = shapes.loc[held.index].set_crs("EPSG:4326", allow_override=True)
    territories = pd.DataFrame(
        {
            "id": held["end_id"],
            "name": kept["country_name"],
            "area": (kept.to_crs(EQUAL_AREA).area / 1e6).round(1),
            "outline": kept.simplify(TOLERANCE).to_wkt(rounding_precision=3),
            **_distances_between(held, kept.geometry.to_numpy()),
        }
    )
    capitals = each_year(held.join(kept[CAPITAL])).rename(columns={"start_ccode": "ccode"})
    capitals = corrected(capitals.drop_duplicates(["ccode", "year"], keep="last").reset_index(drop=True), ERRATA)
    capitals = for_every_year(capitals[["ccode", "year", *CAPITAL]], coverage)
    capitals = capitals.assign(capital=capitals["capname"], capital_location=capitals[CAPITAL[1:]].to_numpy().tolist())
    tables = (
        Table(TERRITORY, territories),
        Table(schema.STATE_YEAR, capitals[["ccode", "year", "capital", "capital_location"]], incidental=True),
        Table(HELD, held),
    )
    never = len(shapes) - len(held)
    notes = [f"Left out {count(never, 'shape')} of units that never were states."] if never else []
    if "cowcode" not in shapes:
        notes.append("This edition lacks the microstates, which get no capital. The one with COW codes has them.")
    return Dataset(
        tables, "2.0, " + ("COW" if "cowcode" in shapes else "Gleditsch-Ward") + " codes", coverage, len(shapes), notes
    )


def _distances_between(held: pd.DataFrame, shapes: NDArray[Any]) -> dict[str, list[Any]]:
    """The columns `others` and `distances`, for every two territories of different states that share a year."""
    from westphalia.ingest.proximity import shortest_arcs  # It imports Numba.

    ccodes, starts, ends = (held[name].to_numpy() for name in ("start_ccode", "from_year", "to_year"))
    shares_a_year = (starts[:, None] <= ends) & (starts <= ends[:, None])
    first, second = np.nonzero(np.triu(shares_a_year & (ccodes[:, None] != ccodes)))
    distances = (EARTH_RADIUS_KM * shortest_arcs(shapes, first, second)).round()
    cuts = np.searchsorted(first, np.arange(1, len(held)))
    return {"others": np.split(held["end_id"].to_numpy(object)[second], cuts), "distances": np.split(distances, cuts)}


def _all_distances(history: History) -> tuple[pd.Index, Values]:
    """The territories' ids, and their distances with a last row and column of NaN for one that is not known."""
    territories = history.arrays(TERRITORY.name)
    ids = pd.Index(territories["id"])
    matrix = np.full((len(ids) + 1,) * 2, np.nan)
    for place, (others, distances) in enumerate(zip(territories["others"], territories["distances"], strict=True)):
        if others is not None and distances is not None and len(others) == len(distances):
            places = ids.get_indexer(others)
            matrix[place, places] = matrix[places, place] = distances
    matrix[-1] = matrix[:, -1] = np.nan
    return ids, matrix


def _min_distance(snapshot: StateSnapshot) -> Values:
    """Between the last territories that the two held in the year. An id ends in its first day."""
    (ids, distances), held = snapshot.history.derive(_all_distances), snapshot.spells(HELD.name)
    order, places = np.argsort(held["end_id"]), np.full(len(snapshot), -1)
    places[held["i"][order]] = ids.get_indexer(held["end_id"][order])
    return distances[np.ix_(places, places)]


def _capital_distance(snapshot: StateSnapshot) -> Values:
    """Along a great circle, by the haversine formula."""
    places = [(np.nan, np.nan) if place is None else place for place in snapshot.column("capital_location")]
    longitude, latitude = np.radians(np.reshape(places, (-1, 2))).T
    across, along = (np.sin(np.abs(np.subtract.outer(angle, angle)) / 2) ** 2 for angle in (latitude, longitude))
    haversine = across + np.outer(np.cos(latitude), np.cos(latitude)) * along
    return (2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine.clip(max=1)))).round(1)


_distance = partial(
    pair_variable, kind="float", unit="km", source="territories", role="covariate", theme="geography", is_distance=True
)
VARIABLES = (
    _distance(
        name="capital_distance",
        meaning="Great-circle distance between the capitals",
        reads=Reads(columns=("capital_location",)),
        values=_capital_distance,
    ),
    _distance(
        name="min_distance",
        meaning="Shortest great-circle distance between the territories, without colonies; 0 where they touch",
        reads=Reads(relationships=(HELD.name,), nodes=(TERRITORY.name,)),
        values=_min_distance,
        listed="all",
    ),
)


SOURCE = Source(
    name="territories",
    title="CShapes",
    terms=Terms("CShapes", "CC BY-NC-SA 4.0: no commercial use, and share alike."),
    references=[
        article(
            "schvitz2022cshapes",
            "Guy Schvitz and Luc Girardin and Seraina Rüegger and Nils B. Weidmann and Lars-Erik Cederman and "
            "Kristian Skrede Gleditsch",
            2022,
            "Mapping the International System, 1886–2019: The CShapes 2.0 Dataset",
            "Journal of Conflict Resolution 66(1)",
        )
    ],
    coverage="1886–2019",
    files={
        "shapes": File(
            "cshapes_2_cow.topojson",
            r"cshapes[-_]2(?:\.0|_(?P<version>cow|gw))",
            {"cow": Release(805, 2019), "gw": Release(710, 2019), "": Release(710, 2019)},
            "https://icr.ethz.ch/data/cshapes/cshapes_2.0.tar.gz",
            archive=r"cshapes_2[\d.]*",
            suffixes=maps.SUFFIXES,
            recency=lambda file: file.version.lower() == "cow",
        )
    },
    read=read,
    elements=[TERRITORY, HELD],
    properties={schema.STATE_YEAR.name: CAPITALS},
    variables=VARIABLES,
    errata=ERRATA,
)
