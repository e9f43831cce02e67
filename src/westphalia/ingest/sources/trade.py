"""Correlates of War bilateral trade. Optional, because it is large.

`flow1` is what the first state imports from the second, so it is the series from the second to the first. The flows
are the reported ones, not the smoothed. -9 is missing, and a pair-year without a row is missing too.
"""

import pandas as pd

from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Number, read_table, refuse, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source
from westphalia.ingest.spells import pair
from westphalia.references import article, dataset
from westphalia.schema.elements import Series
from westphalia.schema.table import series_table
from westphalia.states.dyad_columns import TRADE

FIRST_YEAR = 1870
EXPORTS = Series(TRADE, "float", "Exports", "million current US dollars")


def read(files: Files) -> Dataset:
    file = files["flows"]
    flow = Number(0, missing=(cow.UNKNOWN,))
    rows = read_table(
        file,
        {"ccode1": CCODE, "ccode2": CCODE, "year": whole(FIRST_YEAR, file.year_limit), "flow1": flow, "flow2": flow},
    )
    repeated = pair(file.name, rows, "ccode1", "ccode2").assign(year=rows["year"]).duplicated()
    refuse(file.name, repeated, "year", "an earlier row has the same pair and year")
    flows = [
        rows[[exporter, importer, "year", column]].set_axis(["start_ccode", "end_ccode", "year", TRADE], axis=1)
        for exporter, importer, column in (("ccode2", "ccode1", "flow1"), ("ccode1", "ccode2", "flow2"))
    ]
    coverage = file.coverage(FIRST_YEAR, rows["year"].max())
    return Dataset([series_table([EXPORTS], pd.concat(flows))], file.version, coverage, len(rows))


SOURCE = Source(
    name=TRADE,
    title="Bilateral Trade",
    terms=cow.TERMS,
    references=[
        dataset(
            "barbieri2016trade",
            "Katherine Barbieri and Omar M. G. Keshk",
            2016,
            "Correlates of War Project Trade Data Set Codebook, Version 4.0",
            "https://correlatesofwar.org",
        ),
        article(
            "barbieri2009trading",
            "Katherine Barbieri and Omar M. G. Keshk and Brian Pollins",
            2009,
            "Trading Data: Evaluating our Assumptions and Coding Rules",
            "Conflict Management and Peace Science 26(5): 471–491",
        ),
    ],
    coverage="1870–2014",
    files={
        "flows": File(
            "Dyadic_COW_4.0.csv",
            r"Dyadic_COW_(?P<version>\d+\.\d+)",
            {"4.0": Release(673_654, 2014)},
            f"{cow.UPLOADS}/COW_Trade_4.0.zip",
            archive=r"COW_Trade_[\d.]+",
        )
    },
    read=read,
    optional=True,
)
