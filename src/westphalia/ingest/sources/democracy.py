"""V-Dem's electoral democracy index, from Our World in Data's export.

The export gives a country its ruler's score for the years before independence; those are no state-years, and fall
away. Former states have no ISO code, so they go straight to their COW codes by name: a join on ISO would lose them.
"""

from collections.abc import Sequence

import pandas as pd

from westphalia import schema
from westphalia.ingest.columns import Columns, Number, Text, parse, refuse_repeats, whole
from westphalia.ingest.sheet import read_best_sheet
from westphalia.ingest.source import Dataset, File, Files, Release, Source, Terms
from westphalia.references import dataset
from westphalia.schema.table import Table
from westphalia.states import crosswalk
from westphalia.states.variables import state_variable, weak_link
from westphalia.states.years import Years
from westphalia.words import some

SCORES = ("electdem_vdem_estimate_best", "electoral_democracy_index")
"""The column's lasting name, which the download asks for, and the chart's label, which a browser gets."""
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


def _lacking(header: Sequence[str]) -> list[str]:
    return [names[-1] for names in (("entity",), ("code",), ("year",), SCORES) if not set(names) & set(header)]


def read(files: Files) -> Dataset:
    file = files["index"]
    sheet = read_best_sheet(file.path, _lacking, SCORES)
    score = next(name for name in SCORES if name in sheet.cells)
    columns: Columns = {
        "entity": Text(),
        "code": Text(optional=True),
        "year": whole(1700, 2100),
        score: Number(0, 1, optional=True),
    }
    rows = parse(sheet, columns)
    last_row = rows[["code", "year"]].tail(1).to_numpy().tolist()
    file.check_size(len(rows), ends_as_usual=last_row == [["ZWE", rows["year"].max()]])
    refuse_repeats(file.name, rows, "entity", "year")
    scores = rows.assign(iso3=rows["code"].str.upper(), democracy=rows[score]).dropna(subset=score)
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
