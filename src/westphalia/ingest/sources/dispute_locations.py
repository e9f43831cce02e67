"""Where militarized disputes began (MIDLOC-A). A dispute that has no coordinates still gets its place in words."""

import pandas as pd

from westphalia.ingest import cow
from westphalia.ingest.columns import Columns, Number, Text, read_table, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source
from westphalia.ingest.sources.disputes import DISPUTE
from westphalia.references import article, dataset
from westphalia.schema.elements import Property
from westphalia.schema.table import Table

UNKNOWN = -99

PLACE = (
    Property("location", "point", "Where it began", owner="dispute_locations"),
    Property("location_name", "text", "That place in words", owner="dispute_locations"),
    Property("location_precision", "integer", "MIDLOC's code, from 1 (exact) to 8", owner="dispute_locations"),
)


def read(files: Files) -> Dataset:
    file = files["locations"]
    columns: Columns = {
        "dispnum": whole(1, 99_999),
        "year": whole(cow.FIRST_YEAR, file.year_limit),
        "midloc2_location": Text(optional=True),
        "midloc2_xlongitude": Number(-180, 180, optional=True),
        "midloc2_ylatitude": Number(-90, 90, optional=True),
        "midloc2_precision": whole(0, 8, UNKNOWN),
    }
    rows = read_table(file, columns)
    refuse_repeats(file.name, rows, "dispnum")
    points = rows[["midloc2_xlongitude", "midloc2_ylatitude"]].dropna()
    places = pd.DataFrame(
        {
            "id": rows["dispnum"],
            "location": pd.Series(points.to_numpy().tolist(), points.index, dtype=object),
            "location_name": rows["midloc2_location"].replace(str(UNKNOWN), None),
            "location_precision": rows["midloc2_precision"],
        }
    )
    coverage = file.coverage(cow.FIRST_YEAR, rows["year"].max())
    return Dataset([Table(DISPUTE, places)], file.version, coverage, len(rows))


SOURCE = Source(
    name="dispute_locations",
    title="Militarized Interstate Dispute Locations",
    terms=cow.TERMS,
    references=[
        article(
            "braithwaite2010midloc",
            "Alex Braithwaite",
            2010,
            "MIDLOC: Introducing the Militarized Interstate Dispute (MID) Location Dataset",
            "Journal of Peace Research 47(1): 91–98",
        ),
        dataset(
            "bezerra2019midloc",
            "Paul Bezerra and Alex Braithwaite",
            2019,
            "Codebook for the Militarized Interstate Dispute Location (MIDLOC-A/I) Dataset, v2.1",
            "https://correlatesofwar.org",
        ),
    ],
    coverage="1816–2010",
    files={
        "locations": File(
            "MIDLOCA_2.1.csv",
            r"MIDLOCA_(?P<version>\d+\.\d+)",
            {"2.1": Release(2315, 2010)},
            f"{cow.UPLOADS}/MIDLOC_2.1.zip",
            archive=r"MIDLOC_[\d.]+",
        )
    },
    read=read,
    properties={DISPUTE.name: PLACE},
    needs=("disputes",),
)
