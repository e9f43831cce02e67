"""Which states consider, pursue or possess nuclear weapons, after Bleek, from Our World in Data's export.

Names are today's, and rows run back before independence: Russia is the Soviet Union, and Serbia is Yugoslavia. Former
states and a few others have no ISO code, and go by name. Secret programmes are dated from what came out later.
"""

from functools import partial

import pandas as pd

from westphalia.ingest import owid
from westphalia.ingest.columns import Columns, Text, parse, refuse_repeats, whole
from westphalia.ingest.sheet import read_sheet
from westphalia.ingest.source import Dataset, File, Files, Release, Source, Terms
from westphalia.references import Reference, dataset
from westphalia.states import crosswalk
from westphalia.states.variables import state_table, state_variable
from westphalia.states.years import Years

CHART = "https://ourworldindata.org/grapher/country-position-nuclear-weapons"
POSSESSES = 3
NAMES = ("country", "entity")
STATUS = ("status", "nuclear_weapons_status")
"""The column's lasting name, which the download asks for, and the chart's label, which a browser gets."""
ENTITIES = owid.ENTITIES | {
    **{"Antigua & Barbuda": 58, "German Democratic Republic": 265, "Czechoslovakia": 315, "The Gambia": 420},
    **{"Swaziland": 572, "South Yemen": 680, "South Vietnam": 817, "Federated States of Micronesia": 987},
}


def read(files: Files) -> Dataset:
    file = files["status"]
    sheet = read_sheet(file.path, [NAMES, "code", "year", STATUS])
    entity, status = sheet.first_of(NAMES), sheet.first_of(STATUS)
    columns: Columns = {
        entity: Text(),
        "code": Text(optional=True),
        "year": whole(1900, 2100),
        status: whole(0, POSSESSES),
    }
    rows = parse(sheet, columns)
    owid.check_size(file, rows)
    refuse_repeats(file.name, rows, entity, "year")
    coverage = Years(int(rows["year"].min()), int(rows["year"].max()))
    coded = crosswalk.coded(rows.assign(iso3=rows["code"].str.upper()), on="iso3")
    placed = pd.concat([owid.placed_by_name(rows, entity, ENTITIES), coded, _before_unification(coded)])
    states = placed.drop_duplicates(["ccode", "year"])
    states = states.assign(nuclear=states[status] == POSSESSES, nuclear_status=states[status])
    notes = owid.left_out(set(rows[entity]) - set(placed[entity]))
    return Dataset([state_table(states, VARIABLES)], f"through {coverage.last}", coverage, len(rows), notes)


def _before_unification(coded: pd.DataFrame) -> pd.DataFrame:
    """Germany's and Yemen's rows for 1990 are also those of the states that they were for part of that year."""
    earlier = coded["ccode"].map(crosswalk.BEFORE_UNIFICATION)
    return coded.assign(ccode=earlier)[coded["year"] == crosswalk.UNIFICATION_YEAR].dropna(subset="ccode")


_nuclear = partial(
    state_variable, source="nuclear", role="covariate", theme="arms", hindsight=True, listed="by name", once_loaded=True
)
VARIABLES = (
    _nuclear("nuclear", "flag", "It possesses nuclear weapons"),
    _nuclear("nuclear_status", "integer", "Nuclear weapons: 0 not considered, 1 considered, 2 pursued, 3 possessed"),
)


SOURCE = Source(
    name="nuclear",
    title="Nuclear weapons status",
    terms=Terms("Bleek and Our World in Data", "CC BY 4.0 for Our World in Data's work. Credit it and its sources."),
    references=[
        Reference(
            "techreport",
            "bleek2017proliferate",
            "Philipp C. Bleek",
            2017,
            "When Did (and Didn't) States Proliferate? Chronicling the Spread of Nuclear Weapons",
            {"institution": "Belfer Center for Science and International Affairs"},
        ),
        dataset(
            "owid_nuclear",
            "{Our World in Data}",
            None,
            "Country position on nuclear weapons, after Bleek and the Nuclear Threat Initiative",
            CHART,
        ),
    ],
    coverage="1938 onward",
    files={
        "status": File(
            "country-position-nuclear-weapons.csv",
            "country-position-nuclear-weapons",
            {"": Release(16_848)},
            f"{CHART}.csv?v=1&csvType=full&useColumnShortNames=true",
            rolling=True,
        )
    },
    read=read,
    variables=VARIABLES,
)
