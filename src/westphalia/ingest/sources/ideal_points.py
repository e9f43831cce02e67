"""States' ideal points, estimated from their votes in the UN General Assembly.

The download is the series from votes on final passage, by calendar year. Releases before 2025, which a user may
supply, rest on all votes and go by session; their year is the one in which the session opened. The join is on `ccode`,
as the file's ISO codes are unreliable. Each release estimates all years anew and with hindsight, so a load replaces
them all.
"""

import json
import re
from dataclasses import replace
from functools import partial

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.ingest.columns import CCODE, Number, parse, refuse_repeats, whole
from westphalia.ingest.sheet import read_sheet
from westphalia.ingest.source import TABULAR, Dataset, File, Files, Glance, Link, RawFile, Release, Source, Terms
from westphalia.network import transforms
from westphalia.references import article
from westphalia.schema.table import Table
from westphalia.states.variables import state_variable

SCORES = {"idealpointfp": "final passage", "idealpointall": "all votes", "idealpoint": "all votes"}
"""The score's name in successive releases, in order of preference, and the votes that it rests on."""
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(MONTHS)})[a-z]{{0,6}}20\d\d(?![\w-])"
_SPAN_END = r"(?<=1946)-20\d\d"
STEM = rf"Idealpoint(?:estimates|s(?={_MONTH}))(?P<version>\w*(?:{_SPAN_END}\w*)?)"
"""As in `IdealpointestimatesAll_Jun2024`, `IdealpointsJuly2025` and `Idealpointestimates1946-2025`."""
SUFFIXES = (*TABULAR, ".tab")
"""Dataverse turns many tables into tab-separated text."""
DOI = "10.7910/DVN/LEJUQZ"
API = "https://dataverse.harvard.edu/api"
KNOWN_RELEASE = Link(f"{API}/access/datafile/14098429", "IdealpointestimatesFP_2026FP.csv")
BEFORE_SESSION_ONE = 1945


def read(files: Files) -> Dataset:
    file = files["estimates"]
    sheet = read_sheet(file.path, ["ccode", ("year", "session"), tuple(SCORES)], ["nvotes", "nvotesall", "nvotesfp"])
    file.check_size(len(sheet.cells))
    score = sheet.first_of(SCORES)
    votes = score.replace("idealpoint", "nvotes")
    when = {"year": whole(1946, 2100)} if "year" in sheet.cells else {"session": whole(1, 155)}
    counted = {votes: whole(0, 9999, optional=True)} if votes in sheet.cells else {}
    rows = parse(sheet, {"ccode": CCODE, score: Number(-10, 10, optional=True), **when, **counted})
    refuse_repeats(file.name, rows, "ccode", *when)
    points = rows[["ccode"]].assign(
        year=rows["year"] if "year" in rows else rows["session"] + BEFORE_SESSION_ONE,
        ideal_point=rows[score],
        un_votes=rows.get(votes),
    )
    coverage = file.coverage(1946, points["year"].max())
    series = f"{SCORES[score]}, by {'calendar year' if 'year' in rows else 'session'}"
    version = f"{file.version.strip('_') or 'undated'} ({series})"
    return Dataset([Table(schema.STATE_YEAR, points)], version, coverage, len(rows))


def _year_in(name: str) -> int:
    return max(map(int, re.findall(r"(?<!\d)20\d\d(?!\d)", name)), default=0)


def _recency(file: RawFile) -> tuple[int, bool, int]:
    """By the latest year in the name, then final passage before all votes, then by month.

    A release that is named for the years it covers came out after the last of them.
    """
    version, month = file.version.lower(), 0
    if re.search(_SPAN_END, version):
        month = len(MONTHS) + 1
    elif named := re.search(_MONTH, version):
        month = MONTHS.index(named[1]) + 1
    return _year_in(version), "all" not in version, month


def _current(glance: Glance, loaded: RawFile | None) -> Link:
    """The estimates that Dataverse names for the latest year, but for those from all votes."""
    try:
        listing = json.loads(glance(f"{API}/datasets/:persistentId/?persistentId=doi:{DOI}"))
        files = [entry["dataFile"] for entry in listing["data"]["latestVersion"]["files"]]
        names = {int(file["id"]): str(file["filename"]) for file in files}
    except (ValueError, LookupError, TypeError):
        raise WestphaliaError("Dataverse gave no list of its files") from None
    estimates = [
        (_year_in(name), number, name)
        for number, name in names.items()
        if re.fullmatch(rf"{STEM}(?:{'|'.join(map(re.escape, SUFFIXES))})", name, re.IGNORECASE)
        and "all" not in name.lower()
        and _year_in(name) >= _year_in(f"{KNOWN_RELEASE.name} {loaded.name if loaded else ''}")
    ]
    if not estimates:
        raise WestphaliaError("Dataverse lists no recent estimates under their usual name")
    _, number, name = max(estimates)
    return Link(f"{API}/access/datafile/{number}", name)


_votes = partial(state_variable, source="ideal_points", role="covariate", theme="votes")
IDEAL_POINT = _votes("ideal_point", "float", "Position in UN General Assembly votes", "relative scale", hindsight=True)
VARIABLES = (
    IDEAL_POINT,
    _votes("un_votes", "integer", "Votes on which the ideal point rests", "votes"),
    replace(
        transforms.gap(IDEAL_POINT),
        name="ideal_point_distance",
        meaning="Distance between UN ideal points",
        listed="default",
    ),
)


SOURCE = Source(
    name="ideal_points",
    title="United Nations General Assembly ideal points",
    terms=Terms("Bailey, Strezhnev and Voeten", f"Cite the article, and see https://doi.org/{DOI}"),
    references=[
        article(
            "bailey2017ideal",
            "Michael A. Bailey and Anton Strezhnev and Erik Voeten",
            2017,
            "Estimating Dynamic State Preferences from United Nations Voting Data",
            "Journal of Conflict Resolution 61(2)",
        )
    ],
    coverage="1946 onward, by calendar year, from votes on final passage",
    files={
        "estimates": File(
            KNOWN_RELEASE.name,
            STEM,
            {"All_Apr2020": Release(10_469)},
            KNOWN_RELEASE.url,
            suffixes=SUFFIXES,
            recency=_recency,
            current=_current,
            page=f"https://doi.org/{DOI}",
        )
    },
    read=read,
    variables=VARIABLES,
)
