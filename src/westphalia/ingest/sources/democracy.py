"""V-Dem's electoral democracy index, from Our World in Data's export.

The export gives a country its ruler's score for the years before independence; those are no state-years, and fall
away. Former states have no ISO code, so they go straight to their COW codes by name: a join on ISO would lose them.
"""

import pandas as pd

from westphalia.core import crosswalk, schema
from westphalia.core.references import dataset
from westphalia.core.table import Table
from westphalia.core.words import some
from westphalia.core.years import Years
from westphalia.ingest.columns import Columns, Number, Text, read_table, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source, Terms

SCORE = "electoral_democracy_index"
ENTITIES = {
    **{"Hanover": 240, "Bavaria": 245, "West Germany": 260, "East Germany": 265, "Baden": 267, "Saxony": 269},
    **{"Wurttemberg": 271, "Hesse Electoral": 273, "Hesse Grand Ducal": 275, "Mecklenburg Schwerin": 280},
    **{"Piedmont-Sardinia": 325, "Vatican": 327, "Two Sicilies": 329, "Modena": 332, "Parma": 335, "Tuscany": 337},
    **{"Kosovo": 347, "Zanzibar": 511, "Yemen Arab Republic": 678, "Yemen People's Republic": 680},
    **{"Democratic Republic of Vietnam": 816, "Republic of Vietnam": 817},
}
PREDECESSORS = {"AUT": (300, 1918), "KOR": (730, 1905)}
"""Austria-Hungary and Korea, which V-Dem counts as earlier years of a present country, and their last year."""
AVERAGES = r"(?i)(?:world|africa|asia|europe|north america|south america|oceania)(?: \(.*\))?"


def read(files: Files) -> Dataset:
    file = files["index"]
    columns: Columns = {
        "entity": Text(),
        "code": Text(optional=True),
        "year": whole(1700, 2100),
        SCORE: Number(0, 1, optional=True),
    }
    rows = read_table(file, columns)
    refuse_repeats(file.name, rows, "entity", "year")
    scores = rows.assign(iso3=rows["code"].str.upper(), democracy=rows[SCORE]).dropna(subset=SCORE)
    named = scores["entity"].str.casefold().map({name.casefold(): ccode for name, ccode in ENTITIES.items()})
    parts = [
        scores.assign(ccode=named).dropna(subset="ccode"),
        *(
            scores[(scores["iso3"] == iso3) & (scores["year"] <= last)].assign(ccode=ccode)
            for iso3, (ccode, last) in PREDECESSORS.items()
        ),
        crosswalk.coded(scores, on="iso3"),
    ]
    # Where an entity of its own and a filled-in country cover one state-year, as Sardinia and Italy do, the first wins.
    states = pd.concat(parts).drop_duplicates(["ccode", "year"])
    others = sorted(set(scores["entity"][~scores["entity"].str.fullmatch(AVERAGES)]) - set(pd.concat(parts)["entity"]))
    coverage = Years(int(scores["year"].min()), int(scores["year"].max()))
    notes = [f"Left out, as they are not in the state list: {some(others, 20)}."] if others else []
    table = Table(schema.STATE_YEAR, states[["ccode", "year", "democracy"]])
    return Dataset([table], f"through {coverage.last}", coverage, len(rows), notes)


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
            "https://ourworldindata.org/grapher/electoral-democracy-index.csv",
            rolling=True,
        )
    },
    read=read,
)
