"""The Correlates of War state system, its major powers, and the crosswalk to ISO codes.

A state-year exists when the state was a member on at least one day of it. Code 345 has two rows that share a day,
as Yugoslavia and as Serbia; a state-year takes the label of its last day, and its name from `states/names.py`.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.ingest import cow, maps
from westphalia.ingest.columns import (
    CCODE,
    DAY,
    MONTH,
    Columns,
    Text,
    read_table,
    refuse,
    refuse_repeats,
    whole,
)
from westphalia.ingest.source import Dataset, File, Files, RawFile, Release, Source
from westphalia.ingest.spells import dated_spells, each_year, with_dates
from westphalia.network import transforms
from westphalia.references import dataset
from westphalia.schema.elements import Property, Relationship
from westphalia.schema.table import Table
from westphalia.states import crosswalk
from westphalia.states.names import name_in
from westphalia.states.reads import Reads
from westphalia.states.variables import GraphVariable, state_variable
from westphalia.words import some

REGIONS = {
    0: "Americas",
    200: "Europe",
    400: "Sub-Saharan Africa",
    600: "Middle East and North Africa",
    625: "Sub-Saharan Africa",
    630: "Middle East and North Africa",
    700: "Asia",
    900: "Oceania",
}
"""Each region's first code."""

CODED_AS = Relationship(
    name="CODED_AS",
    meaning="The dated crosswalk. In any year an ISO code stands for one state at most.",
    owners=("states",),
    start=schema.STATE,
    end=schema.COUNTRY,
    key=("from_year",),
    properties=(
        *schema.SPELL,
        Property("same_territory", "flag", "The country's series, from 1960 on, describe the state's territory"),
    ),
)


def read(files: Files) -> Dataset:
    members = _spells(files["states"], {"stateabb": Text(), "statenme": Text()})
    majors = _spells(files["majors"], {})
    coverage = files["states"].coverage(cow.FIRST_YEAR, members["to_year"].max())
    state_years = _state_years(files["states"].name, members, majors)
    codings = _codings(state_years, coverage.last)
    states = members.drop_duplicates("ccode", keep="last").rename(columns={"statenme": "name", "stateabb": "abbr"})
    states = states[["ccode", "name", "abbr"]].assign(
        iso3=states["ccode"].map(codings[codings["ongoing"]].set_index("start_ccode")["end_iso3"]),
        region=pd.Series(REGIONS).asof(states["ccode"].to_numpy()).to_numpy(),
    )
    addresses = state_years[["ccode", "year"]].add_prefix("start_")
    uncoded = sorted(set(states["ccode"]) - set(codings["start_ccode"]) - crosswalk.WITHOUT_ISO)
    tables = (
        Table(schema.STATE, states),
        Table(schema.STATE_YEAR, state_years),
        Table(schema.YEAR, state_years.groupby("year").size().reset_index(name="states")),
        maps.countries(state_years.dropna(subset="iso3").sort_values("year", ascending=False)),
        Table(schema.OF, addresses.assign(end_ccode=state_years["ccode"]), incidental=True),
        Table(schema.IN, addresses.assign(end_year=state_years["year"]), incidental=True),
        Table(CODED_AS, codings),
    )
    notes = [f"The crosswalk has no ISO code for the states {some(uncoded)}."] if uncoded else []
    return Dataset(tables, files["states"].version, coverage, len(members) + len(majors), notes)


def _spells(file: RawFile, more: Columns) -> pd.DataFrame:
    year = whole(cow.FIRST_YEAR, file.year_limit)
    start = {"styear": year, "stmonth": MONTH, "stday": DAY}
    end = {"endyear": year, "endmonth": MONTH, "endday": DAY}
    rows = read_table(file, {"ccode": CCODE, **start, **end, **more})
    refuse_repeats(file.name, rows, "ccode", *start)
    spells = dated_spells(file.name, rows, ("styear", "stmonth", "stday"), ("endyear", "endmonth", "endday"))
    return rows[["ccode", *more]].join(spells).sort_values(["ccode", "start_date"])


def _state_years(name: str, members: pd.DataFrame, majors: pd.DataFrame) -> pd.DataFrame:
    before = members.groupby("ccode")["end_date"].shift()
    away = (members["from_year"] == before.dt.year) & ((members["start_date"] - before).dt.days > 1)
    refuse(name, away, "stday", "the state leaves and returns within a year, which a state-year cannot hold")
    years = each_year(members)
    years["start_date"] = years["start_date"].clip(lower=pd.to_datetime(years["year"].astype(str) + "-01-01"))
    years["end_date"] = years["end_date"].clip(upper=pd.to_datetime(years["year"].astype(str) + "-12-31"))
    state_years = years.groupby(["ccode", "year"]).agg(
        cow_name=("statenme", "last"), start_date=("start_date", "min"), end_date=("end_date", "max")
    )
    state_years["major"] = state_years.index.isin(each_year(majors).set_index(["ccode", "year"]).index)
    state_years["name"] = [name_in(year, ccode, label) for (ccode, year), label in state_years["cow_name"].items()]
    state_years = state_years.reset_index()
    return state_years.assign(
        iso3=crosswalk.coded(state_years[["ccode", "year"]].reset_index(), on="ccode").set_index("index")["iso3"]
    )


def _codings(state_years: pd.DataFrame, last_year: int) -> pd.DataFrame:
    """The crosswalk, cut to the first and last year in which each state was a member."""
    years = crosswalk.coded(state_years[["ccode", "year"]], on="ccode")
    spells = years.groupby(["ccode", "iso3", "same_territory"])["year"].agg(from_year="min", to_year="max")
    spells = spells.reset_index().rename(columns={"ccode": "start_ccode", "iso3": "end_iso3"})
    return with_dates(spells).assign(ongoing=spells["to_year"] == last_year)


MAJOR = state_variable(
    "major",
    "flag",
    "A major power on at least one day of the year",
    source="states",
    role="covariate",
    theme="power",
    listed="default",
)
EITHER_MAJOR = replace(transforms.extreme(MAJOR, "max"), name="either_major", meaning="At least one is a major power")
GWCODE = GraphVariable(
    name="gwcode",
    meaning="Gleditsch and Ward's code, which UCDP uses",
    level="unit",
    kind="integer",
    source="states",
    role="known",
    is_code=True,
    listed="by name",
    reads=Reads(),
    values=lambda snapshot: np.array([crosswalk.to_gleditsch_ward(ccode, snapshot.year) for ccode in snapshot.units]),
)


SOURCE = Source(
    name="states",
    title="State System Membership",
    terms=cow.TERMS,
    references=[
        dataset(
            "cow2025states",
            "{Correlates of War Project}",
            2025,
            "State System Membership, v2024",
            "https://correlatesofwar.org",
        )
    ],
    coverage="1816–2024",
    files={
        "states": File(
            "statelist2024.csv",
            r"(?:statelist|states)(?P<version>\d{4})",
            {"2024": Release(244, 2024), "2016": Release(243, 2016)},
            f"{cow.UPLOADS}/States2024.zip",
        ),
        "majors": File(
            "majors2024.csv",
            r"majors(?P<version>\d{4})",
            {"2024": Release(14, 2024), "2016": Release(14, 2016)},
            f"{cow.UPLOADS}/MajorPowers2024.zip",
            archive=r"MajorPowers\d{4}",
        ),
    },
    read=read,
    elements=[CODED_AS],
    variables=[MAJOR, EITHER_MAJOR, GWCODE],
    needs=(),
)
