"""Membership of intergovernmental organisations, from the state-year layout.

The publisher's two layouts disagree in places, and only this one is read for membership. The organisation-year
file, if it is there, gives the organisations' names and nothing else. A member whose status turns to -9 has not
been seen to leave: its spell is `censored`. A state-year without a row has no `igos_unknown`, which is how a
snapshot knows that its memberships are missing.
"""

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Text, parse, read_whole, refuse_repeats, whole
from westphalia.ingest.sheet import normalised, read_sheet
from westphalia.ingest.source import Dataset, File, Files, RawFile, Release, Source
from westphalia.ingest.spells import with_dates
from westphalia.references import article
from westphalia.schema.table import Table

STATUS = {1: "full", 2: "associate", 3: "observer"}
NOT_IN_EXISTENCE = -1
NOT_ORGANIZATIONS = {"ccode", "year", "state", "version"}


def read(files: Files) -> Dataset:
    file = files["members"]
    sheet = read_whole(file, ["ccode", "year"])
    codes = [name for name in sheet.cells if name not in NOT_ORGANIZATIONS]
    cell = whole(NOT_IN_EXISTENCE, max(STATUS), cow.UNKNOWN)
    rows = parse(sheet, {"ccode": CCODE, "year": whole(cow.FIRST_YEAR, file.year_limit)} | dict.fromkeys(codes, cell))
    refuse_repeats(file.name, rows, "ccode", "year")
    rows = rows.sort_values(["ccode", "year"])
    coverage = file.coverage(cow.FIRST_YEAR, rows["year"].max())
    names = _names(files["names"]) if "names" in files else {}
    organizations = pd.DataFrame({"code": [code.upper() for code in codes]})
    organizations["name"] = [names.get(code, code.upper()) for code in codes]
    spells = _spells(rows[["ccode", "year"]], rows[codes].to_numpy(), organizations["code"])
    tables = (
        Table(schema.ORGANIZATION, organizations),
        Table(schema.STATE_YEAR, rows[["ccode", "year"]].assign(igos_unknown=rows[codes].isna().sum(axis=1))),
        Table(schema.MEMBER_OF, with_dates(spells).assign(ongoing=spells["to_year"] == coverage.last)),
    )
    return Dataset(tables, file.version, coverage, len(rows))


def _spells(state_years: pd.DataFrame, status: np.ndarray, codes: pd.Series) -> pd.DataFrame:
    """Runs of one status down each column of `status` (state-years, organisations), sorted by state and year."""
    ccodes, years = state_years["ccode"].to_numpy(), state_years["year"].to_numpy()
    follows = ((np.diff(ccodes) == 0) & (np.diff(years) == 1))[:, None]
    edge = np.zeros((1, len(codes)), dtype=bool)
    continues = follows & (status[1:] == status[:-1])
    # Transposed, so that the starts and the ends both come by organisation and then by row.
    organization, first = np.nonzero(((status > 0) & ~np.r_[edge, continues]).T)
    _, last = np.nonzero(((status > 0) & ~np.r_[continues, edge]).T)
    return pd.DataFrame(
        {
            "start_ccode": ccodes[first],
            "end_code": codes.to_numpy()[organization],
            "from_year": years[first],
            "to_year": years[last],
            "status": pd.Series(status[first, organization]).map(STATUS),
            "censored": np.r_[follows & np.isnan(status[1:]), edge][last, organization],
        }
    )


def _names(file: RawFile) -> dict[str, str]:
    columns = {"ioname": Text(), "longorgname": Text(optional=True)}
    rows = parse(read_sheet(file.path, columns, encoding="mac_roman"), columns).dropna()
    return dict(zip(rows["ioname"].map(normalised), rows["longorgname"], strict=True))


SOURCE = Source(
    name="igos",
    title="Intergovernmental Organizations",
    terms=cow.TERMS,
    references=[
        article(
            "pevehouse2020igo",
            "Jon C. W. Pevehouse and Timothy Nordstrom and Roseanne W. McManus and Anne Spencer Jamison",
            2020,
            "Tracking Organizations in the World: The Correlates of War IGO Version 3.0 Datasets",
            "Journal of Peace Research 57(3): 492–503",
        )
    ],
    coverage="1816–2014",
    files={
        "members": File(
            "state_year_formatv3.csv",
            r"state_year_formatv?(?P<version>\d+)",
            {"3": Release(15_557, 2014)},
            f"{cow.UPLOADS}/state_year_formatv3.zip",
        ),
        "names": File(
            "igo_year_formatv3.csv",
            r"igo_year_formatv?(?P<version>\d+)",
            {"3": Release(19_335, 2014)},
            f"{cow.UPLOADS}/igo_year_formatv3.zip",
            optional=True,
        ),
    },
    read=read,
)
