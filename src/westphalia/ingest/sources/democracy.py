"""V-Dem's electoral democracy index, from Our World in Data's export.

The export gives a country its ruler's score for the years before independence; those are no state-years, and fall
away. Former states have no ISO code, so they go straight to their COW codes by name: a join on ISO would lose them.
"""

import pandas as pd

from westphalia import schema
from westphalia.ingest import owid
from westphalia.ingest.columns import Columns, Number, Text, parse, refuse_repeats, whole
from westphalia.ingest.sheet import read_sheet
from westphalia.ingest.source import Dataset, File, Files, Release, Source, Terms
from westphalia.references import dataset
from westphalia.schema.table import Table
from westphalia.states import crosswalk
from westphalia.states.variables import state_variable, weak_link
from westphalia.states.years import Years

SCORES = ("electdem_vdem_estimate_best", "electoral_democracy_index")
"""The column's lasting name, which the download asks for, and the chart's label, which a browser gets."""
PREDECESSORS = {"AUT": (300, 1918), "KOR": (730, 1905)}
"""Austria-Hungary and Korea, which V-Dem counts as earlier years of a present country, and their last year."""
AVERAGES = r"(?i)(?:world|africa|asia|europe|north america|south america|oceania)(?: \(.*\))?"


def read(files: Files) -> Dataset:
    file = files["index"]
    sheet = read_sheet(file.path, ["entity", "code", "year", SCORES])
    score = sheet.first_of(SCORES)
    columns: Columns = {
        "entity": Text(),
        "code": Text(optional=True),
        "year": whole(1700, 2100),
        score: Number(0, 1, optional=True),
    }
    rows = parse(sheet, columns)
    owid.check_size(file, rows)
    refuse_repeats(file.name, rows, "entity", "year")
    scores = rows.assign(iso3=rows["code"].str.upper(), democracy=rows[score]).dropna(subset=score)
    parts = [
        owid.placed_by_name(scores, "entity", owid.ENTITIES),
        *(
            scores[(scores["iso3"] == iso3) & (scores["year"] <= last)].assign(ccode=ccode)
            for iso3, (ccode, last) in PREDECESSORS.items()
        ),
        crosswalk.coded(scores, on="iso3"),
    ]
    # Where an entity of its own and a filled-in country cover one state-year, as Sardinia and Italy do, the first wins.
    states = pd.concat(parts).drop_duplicates(["ccode", "year"])
    others = set(scores["entity"][~scores["entity"].str.fullmatch(AVERAGES)]) - set(pd.concat(parts)["entity"])
    coverage = Years(int(scores["year"].min()), int(scores["year"].max()))
    table = Table(schema.STATE_YEAR, states[["ccode", "year", "democracy"]])
    return Dataset([table], f"through {coverage.last}", coverage, len(rows), owid.left_out(others))


DEMOCRACY = state_variable(
    "democracy",
    "float",
    "V-Dem's electoral democracy index",
    "0 to 1",
    source="democracy",
    role="covariate",
    theme="regime",
    hindsight=True,
    listed="default",
)


SOURCE = Source(
    name="democracy",
    title="V-Dem electoral democracy index",
    terms=Terms("V-Dem", "Credit V-Dem, processed by Our World in Data, and see https://v-dem.net for its licence."),
    references=[
        dataset(
            "coppedge2026vdem",
            "Michael Coppedge and others",
            2026,
            "V-Dem Country-Year Dataset v16, processed by Our World in Data",
            "https://v-dem.net/data/the-v-dem-dataset/",
        )
    ],
    coverage="1789–2025",
    files={
        "index": File(
            "electoral-democracy-index.csv",
            "electoral-democracy-index",
            {"": Release(34_228)},
            "https://ourworldindata.org/grapher/electoral-democracy-index.csv"
            "?v=1&csvType=full&useColumnShortNames=true",
            rolling=True,
        )
    },
    read=read,
    variables=[DEMOCRACY, weak_link(DEMOCRACY, "The lower democracy index")],
)
