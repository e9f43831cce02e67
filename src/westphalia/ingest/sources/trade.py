"""Correlates of War bilateral trade. Optional, because it is large.

`flow1` is what the first state imports from the second, so it is the series from the second to the first. The flows
are the reported ones, not the smoothed. -9 is missing, and a pair-year without a row is missing too.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Number, read_table, refuse, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source
from westphalia.ingest.sources.worldbank import GDP
from westphalia.ingest.spells import pair
from westphalia.network import transforms
from westphalia.network.variable import Values, combined
from westphalia.references import article, dataset
from westphalia.states.variables import series_variable

FIRST_YEAR = 1870
TRADE = "trade"
FLOW = series_variable(
    TRADE,
    "float",
    "Exports",
    "million current US dollars",
    source=TRADE,
    role="covariate",
    symmetric=False,
    theme="trade",
)
"""As it is stored. The panel's column of that name is the sum of both directions."""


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
        rows[[exporter, importer, "year", column]].set_axis(["ccode1", "ccode2", "year", TRADE], axis=1)
        for exporter, importer, column in (("ccode2", "ccode1", "flow1"), ("ccode1", "ccode2", "flow2"))
    ]
    coverage = file.coverage(FIRST_YEAR, rows["year"].max())
    return Dataset([FLOW.table(pd.concat(flows))], file.version, coverage, len(rows))


def _dependence(flow: Values, gdp: Values) -> Values:
    return 1e6 * (flow + flow.T) / np.where(gdp > 0, gdp, np.nan)[:, None]


DEPENDENCE = combined(
    "trade_share",
    "Trade with state 2 over state 1's GDP, both in current dollars",
    _dependence,
    FLOW,
    GDP,
    unit="share",
    listed="all",
)
VARIABLES = (
    combined(TRADE, "Trade in both directions; missing if either is", lambda flow: flow + flow.T, FLOW, symmetric=True),
    combined("exports", "What state 1 sells to state 2", np.asarray, FLOW, listed="all"),
    combined("imports", "What state 1 buys from state 2", np.transpose, FLOW, listed="all"),
    replace(
        transforms.extreme(DEPENDENCE, "min"),
        name="trade_dependence",
        meaning="The lower of the two states' trade_share",
    ),
    DEPENDENCE,
    replace(transforms.extreme(FLOW, "min"), meaning="Exports, the lower of the two", listed="by name"),
    replace(transforms.extreme(FLOW, "max"), meaning="Exports, the higher of the two", listed="by name"),
)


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
    variables=VARIABLES,
    optional=True,
)
