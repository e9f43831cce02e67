"""Capitals outside the years of CShapes.

Before its first year a state has the capital with which it starts there, unless `EARLIER` says otherwise. After its
last year a state keeps its last.
"""

import pandas as pd

from westphalia.ingest import cow
from westphalia.states.crosswalk import FORMER_CAPITALS
from westphalia.states.years import Years

LATEST_YEAR = 2050
"""The load keeps only the years that the state list has."""
_GONE_BY_1886 = {
    **{240: "Hanover", 245: "Munich", 267: "Karlsruhe", 269: "Dresden", 271: "Stuttgart", 273: "Kassel"},
    **{275: "Darmstadt", 280: "Schwerin", 327: "Rome", 329: "Naples", 332: "Modena", 335: "Parma", 337: "Florence"},
}
EARLIER = (
    *((ccode, 1816, 1871, name, *FORMER_CAPITALS[ccode]) for ccode, name in _GONE_BY_1886.items()),
    (160, 1854, 1860, "Paraná", -60.53, -31.73),
    (325, 1816, 1864, "Turin", 7.68, 45.07),
    (325, 1865, 1870, "Florence", 11.25, 43.77),
    (350, 1828, 1833, "Nafplio", 22.80, 37.57),
)
"""The state, the first and the last year at whose end it was the capital, its name, longitude and latitude."""


def for_every_year(capitals: pd.DataFrame, covered: Years) -> pd.DataFrame:
    """Rows of `ccode`, `year`, `capname`, `caplong` and `caplat`, from those of the covered years."""
    before, after = range(cow.FIRST_YEAR, covered.first), range(covered.last + 1, LATEST_YEAR + 1)
    first, last = capitals.sort_values("year").drop_duplicates("ccode"), capitals[capitals["year"] == covered.last]
    carried = (
        rows.drop(columns="year").merge(pd.DataFrame({"year": years}), how="cross")
        for rows, years in ((first, before), (last, after))
    )
    earlier = pd.DataFrame(
        [(ccode, year, *place) for ccode, start, end, *place in EARLIER for year in range(start, end + 1)],
        columns=["ccode", "year", "capname", "caplong", "caplat"],
    )
    return pd.concat([capitals, earlier, *carried], ignore_index=True).drop_duplicates(["ccode", "year"])
