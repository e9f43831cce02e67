"""GDELT's machine-coded news events, as counts from state to state by month and CAMEO class.

An actor counts for the country in its code, be it the government, a firm or rebels. Regions and territories are left
out. These are counts of reports: they follow the attention of the press, and GDELT's own volume, as much as the world.
A day without an export is missing and not quiet, so each month says what share of its days it has.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.ingest.source import Dataset, File, Files, Release, Source, Terms
from westphalia.ingest.sources.gdelt import exports, tally
from westphalia.ingest.sources.gdelt.fetching import gather
from westphalia.references import Reference
from westphalia.schema.months import MonthCoverage, MonthlySeries, as_period
from westphalia.schema.table import monthly_table
from westphalia.states import crosswalk
from westphalia.states.years import Years
from westphalia.words import count, some

PAGE = "https://www.gdeltproject.org/"
STATES = {iso3: ccode for ccode, iso3 in crosswalk.CURRENT.items()} | {"ROM": 360, "TMP": 860, "MTN": 341}
"""CAMEO's country codes are ISO's, with a few older ones. No state has come or gone since daily exports began."""
SERIES = tuple(
    MonthlySeries(
        f"gdelt_{name}",
        "integer",
        f"GDELT events of {name.replace('_', ' ')}",
        "events",
        fill=0,
        watched_as="gdelt_hostility" if name.endswith("conflict") else "",
    )
    for name in exports.CLASSES
)
UNCODED = {341: "Montenegro", 346: "Bosnia and Herzegovina", 347: "Kosovo", 349: "Slovenia", 360: "Romania"}
"""States that GDELT is known to pass over. One without any event is missing, and not at peace with all."""
ENDS = ["start_ccode", "end_ccode"]


def read(files: Files) -> Dataset:
    months, observed, events = [], {}, 0
    days: list[date] = []
    codes: set[str] = set()
    for file in sorted(files.values(), key=lambda file: file.version):
        if not tally.days_in(file.path):
            raise WestphaliaError(f"{file.path} is damaged. Delete it, and load gdelt again.")
        month, counted = int(file.version), tally.read_tally(file.path)
        observed[month] = len(counted.days) / as_period(month).days_in_month
        days += counted.days
        events += int(counted.counts.to_numpy().sum())
        codes.update(*counted.counts.index.levels)
        months.append(_between_states(counted.counts).assign(month=np.int32(month)))
    uncovered = tuple(sorted(set(UNCODED) - {STATES.get(code) for code in codes}))
    series = [replace(counts, uncovered_states=uncovered) for counts in SERIES]
    return Dataset(
        [monthly_table(series, pd.concat(months, ignore_index=True))],
        f"1.0, {days[0]} to {days[-1]}",
        Years(days[0].year, days[-1].year),
        events,
        _notes(days, codes, uncovered),
        months=MonthCoverage(observed),
    )


def _between_states(counts: pd.DataFrame) -> pd.DataFrame:
    """In narrow types, and with NaN for 0, which is not stored."""
    ends = [
        counts.index.get_level_values(actor).map(STATES).rename(end)
        for actor, end in zip(exports.PAIR, ENDS, strict=True)
    ]
    sums = counts.groupby(ends).sum().add_prefix("gdelt_")
    rows = sums.astype(np.float32).replace(0, np.nan).reset_index().astype(dict.fromkeys(ENDS, np.int16))
    return rows[rows["start_ccode"] != rows["end_ccode"]]


def _notes(days: list[date], codes: Collection[str], uncovered: Collection[int]) -> list[str]:
    notes = []
    if missing := sorted(set(pd.date_range(days[0], days[-1]).date) - set(days)):
        notes.append(f"No export for {count(len(missing), 'day')}, missing and not quiet: {some(missing)}.")
    if others := sorted(set(codes) - set(STATES)):
        notes.append(f"Left out the codes of regions and territories: {some(others, 40)}.")
    if uncovered:
        notes.append(
            f"GDELT has no code for these, so their pairs are missing: {some([*map(UNCODED.get, uncovered)])}."
        )
    return notes


SOURCE = Source(
    name="gdelt",
    title="GDELT 1.0 events",
    terms=Terms("GDELT", f"Free for any use. Use and redistribution must cite the GDELT Project and link to {PAGE}"),
    references=[
        Reference(
            "inproceedings",
            "leetaru2013gdelt",
            "Kalev Leetaru and Philip A. Schrodt",
            2013,
            "GDELT: Global Data on Events, Location and Tone, 1979–2012",
            {"booktitle": "ISA Annual Convention", "url": PAGE},
        )
    ],
    coverage="April 2013 onward, by month; by default the last 24 months",
    files={
        "exports": File(
            "YYYYMMDD.export.CSV.zip",
            r"(?P<version>\d{8})\.export",
            {},
            "https://data.gdeltproject.org/events/",
            archive=r"\d{8}\.export\.CSV",
            suffixes=(".csv",),
            optional=True,
            rolling=True,
        ),
        "counts": File(
            tally.NAME.format("YYYYMM"),
            r"gdelt_counts_(?P<version>\d{6})",
            {"": Release(0)},
            suffixes=(".parquet",),
            optional=True,
        ),
    },
    gather=gather,
    read=read,
    optional=True,
)
