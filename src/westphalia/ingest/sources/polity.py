"""Polity5's regime score. Optional.

`polity2` is read, because `polity` mixes scores with the codes -66, -77 and -88. Polity's `ccode` only looks like
COW's: its 347 is Yugoslavia, which in COW is Kosovo. Where two of its polities share a year and a COW state, the one
that carries on stands for it, since a score describes the end of the year.
"""

import pandas as pd

from westphalia import schema
from westphalia.ingest.columns import CCODE, read_table, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source, Terms
from westphalia.references import dataset
from westphalia.schema.table import Table
from westphalia.states.variables import state_variable, weak_link

TO_COW = {
    99: 100,  # Gran Colombia
    324: 325,  # Sardinia
    341: 347,  # Kosovo
    342: 345,  # Serbia
    347: 345,  # Yugoslavia from 1991
    348: 341,  # Montenegro
    364: 365,  # the Soviet Union
    525: 626,  # South Sudan
    529: 530,  # Ethiopia from 1993
    626: 625,  # Sudan from 2011
    769: 770,  # Pakistan to 1971
    818: 816,  # unified Vietnam
}
AUSTRIA, AUSTRIA_HUNGARY = 305, 300


def read(files: Files) -> Dataset:
    file = files["scores"]
    rows = read_table(file, {"ccode": CCODE, "year": whole(1700, 2100), "polity2": whole(-10, 10, optional=True)})
    refuse_repeats(file.name, rows, "ccode", "year")
    empire = (rows["ccode"] == AUSTRIA) & (rows["year"] <= 1918)
    following = pd.MultiIndex.from_arrays([rows["ccode"], rows["year"] + 1])
    scores = rows.assign(
        ccode=rows["ccode"].map(lambda code: TO_COW.get(code, code)).mask(empire, AUSTRIA_HUNGARY),
        carries_on=following.isin(rows.set_index(["ccode", "year"]).index),
        polity=rows["polity2"],
    )
    scores = scores[scores["carries_on"] == scores.groupby(["ccode", "year"])["carries_on"].transform("max")]
    refuse_repeats(file.name, scores, "ccode", "year")
    table = Table(schema.STATE_YEAR, scores[["ccode", "year", "polity"]].dropna())
    return Dataset([table], f"5, {file.version}", file.coverage(1800, rows["year"].max()), len(rows))


POLITY = state_variable(
    "polity",
    "integer",
    "Polity5's revised combined score, polity2",
    "−10 to 10",
    source="polity",
    role="covariate",
    theme="regime",
)


SOURCE = Source(
    name="polity",
    title="Polity5",
    terms=Terms(
        "the Center for Systemic Peace", "See https://www.systemicpeace.org/inscrdata.html before passing it on."
    ),
    references=[
        dataset(
            "marshall2020polity",
            "Monty G. Marshall and Ted Robert Gurr",
            2020,
            "Polity5: Political Regime Characteristics and Transitions, 1800–2018",
            "https://www.systemicpeace.org/inscrdata.html",
        )
    ],
    coverage="1800–2018; the United States to 2020",
    files={
        "scores": File(
            "p5v2018.xls",
            r"p5v(?P<version>\d{4})",
            {"2018": Release(17_574)},
            "http://www.systemicpeace.org/inscr/p5v2018.xls",
        )
    },
    read=read,
    variables=[POLITY, weak_link(POLITY, "The lower Polity score")],
    optional=True,
)
