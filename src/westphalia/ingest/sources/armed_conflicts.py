"""UCDP/PRIO armed conflicts between and within states. They are another outcome than disputes, and never extend them.

A state may be a primary party or send troops in support. That includes backing rebels, which is how Russia faces
Ukraine from 2014 to 2021. Codes are Gleditsch and Ward's, and a cell may list several. Side A is not the attacker.
A civil conflict, internationalised or not, counts for the state whose government is side A; a colonial war for none.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.ingest.columns import Text, read_table, refuse, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Glance, Link, RawFile, Release, Source, Terms
from westphalia.ingest.spells import with_dates
from westphalia.network.variable import Values, combined
from westphalia.references import Reference, article, dataset
from westphalia.schema.elements import Property, Relationship
from westphalia.schema.table import Table
from westphalia.states import crosswalk
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import GraphVariable, Matrices, pair_variable

INTERSTATE, CIVIL = 2, (3, 4)
PARTIES = ("gwno_a", "gwno_a_2nd", "gwno_b", "gwno_b_2nd")
SAME = ["conflict", "start_ccode", "end_ccode", "interstate", "supporters", "intensity"]
"""A spell lasts as long as these stay as they are."""
PAGE = "https://ucdp.uu.se/downloads/"
KNOWN_RELEASE = 26
"""Releases are numbered by their year: 26.1 came out in 2026, and covers 2025."""
YEARLY_ARTICLES = {
    25: article(
        "davies2025organized",
        "Shawn Davies and Therése Pettersson and Margareta Sollenberg and Magnus Öberg",
        2025,
        "Organized Violence 1989–2024",
        "Journal of Peace Research 62(4)",
    ),
    26: Reference(
        "article",
        "davies2026organized",
        "Shawn Davies and Therése Pettersson and Magnus Öberg",
        2026,
        "Organized Violence 1989–2025, and Violent Political Protests",
        {"journal": "Journal of Peace Research", "doi": "10.1093/jopres/xjag046"},
    ),
}
FIRST_ARTICLE = article(
    "gleditsch2002armed",
    "Nils Petter Gleditsch and Peter Wallensteen and Mikael Eriksson and Margareta Sollenberg and Håvard Strand",
    2002,
    "Armed Conflict 1946–2001",
    "Journal of Peace Research 39(5)",
)

IN_ARMED_CONFLICT_WITH = Relationship(
    name="IN_ARMED_CONFLICT_WITH",
    meaning="Consecutive years in which two states had troops on opposite sides of a UCDP/PRIO conflict.",
    owners=("armed_conflicts",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    key=("conflict", "from_year"),
    properties=(
        Property("conflict", "integer", "UCDP conflict id"),
        *schema.SPELL,
        Property("interstate", "flag", "The conflict is between states; otherwise one of the two backs rebels"),
        Property("supporters", "integers", "Those of the two that only support a primary party"),
        Property("intensity", "integer", "The conflict's, in each of these years: 1 from 25 deaths, 2 from 1,000"),
    ),
)
HAD_CIVIL_CONFLICT = Relationship(
    name="HAD_CIVIL_CONFLICT",
    meaning="Its government fought a UCDP/PRIO conflict within the state in that year.",
    owners=("armed_conflicts",),
    start=schema.STATE,
    end=schema.YEAR,
    key=("conflict",),
    properties=(
        IN_ARMED_CONFLICT_WITH["conflict"],
        Property("intensity", "integer", "1 from 25 deaths in the year, 2 from 1,000"),
        Property("internationalized", "flag", "Another state sent troops to either side"),
    ),
)


def read(files: Files) -> Dataset:
    file = files["conflicts"]
    columns = {
        "conflict_id": whole(1, 999_999),
        "year": whole(1946, file.year_limit),
        "type_of_conflict": whole(1, 4),
        "intensity_level": whole(1, 2),
    }
    rows = read_table(file, {**columns, **dict.fromkeys(PARTIES, Text(optional=True))})
    refuse_repeats(file.name, rows, "conflict_id", "year")
    for column in PARTIES:
        rows[column] = rows[column].fillna("").replace("NA", "")
        listed = rows[column].str.fullmatch(r"(?:\d{1,3}(?:\.0)?(?:, *\d{1,3})*)?")
        refuse(
            file.name, ~listed, column, "it is not a list of state codes; a spreadsheet may have taken it for a number"
        )
    coverage = file.coverage(1946, rows["year"].max())
    years = pd.DataFrame([pair for row in rows.itertuples() for pair in _opponents(row)], columns=[*SAME, "year"])
    run = years["year"] - years.sort_values("year").groupby(SAME).cumcount()
    spells = years.assign(run=run).groupby([*SAME, "run"])["year"].agg(from_year="min", to_year="max").reset_index()
    spells = spells.assign(ongoing=spells["to_year"] == coverage.last, supporters=spells["supporters"].map(list))
    table = Table(IN_ARMED_CONFLICT_WITH, with_dates(spells.drop(columns="run")))
    version = file.version.replace("_", ".")
    return Dataset(
        [table, Table(HAD_CIVIL_CONFLICT, _civil(rows))], version, coverage, len(rows), references=_references(version)
    )


def _states(cell: str, year: int) -> set[int]:
    codes = map(int, re.findall(r"\d+", cell.removesuffix(".0")))
    return {crosswalk.from_gleditsch_ward(code, year) or code for code in codes}


def _civil(rows: pd.DataFrame) -> pd.DataFrame:
    conflicts = [
        (ccode, row.year, row.conflict_id, row.intensity_level, row.type_of_conflict == CIVIL[1])
        for row in rows[rows["type_of_conflict"].isin(CIVIL)].itertuples()
        for ccode in sorted(_states(row.gwno_a, row.year))
    ]
    return pd.DataFrame(conflicts, columns=["start_ccode", "end_year", "conflict", "intensity", "internationalized"])


def _opponents(row: Any) -> Iterator[tuple[Any, ...]]:
    a, with_a, b, with_b = (_states(getattr(row, column), row.year) for column in PARTIES)
    for pair in sorted({tuple(sorted(pair)) for pair in product(a | with_a, b | with_b) if pair[0] != pair[1]}):
        supporters = tuple(ccode for ccode in pair if ccode not in a | b)
        yield row.conflict_id, *pair, row.type_of_conflict == INTERSTATE, supporters, row.intensity_level, row.year


def _references(version: str) -> list[Reference]:
    """Each release has an article. Where that is not known here, the data set is cited by its version."""
    release = int(version.partition(".")[0])
    title = f"UCDP/PRIO Armed Conflict Dataset, version {version}"
    itself = dataset(f"ucdp{2000 + release}", "{Uppsala Conflict Data Program}", 2000 + release, title, PAGE)
    return [YEARLY_ARTICLES.get(release, itself), FIRST_ARTICLE]


def _link(release: int) -> Link:
    return Link(f"{PAGE}ucdpprio/ucdp-prio-acd-{release}1-csv.zip", f"UcdpPrioConflict_v{release}_1.csv")


def _current(glance: Glance, loaded: RawFile | None) -> Link:
    """Later years' addresses are tried until one has no zip with a file of that release."""
    release = max(KNOWN_RELEASE, int(loaded.version.partition("_")[0]) if loaded else 0)
    while (answer := glance(_link(release + 1).url)).startswith(b"PK") and f"_v{release + 1}_".encode() in answer:
        release += 1
    return _link(release)


def _in_conflict(snapshot: StateSnapshot) -> Matrices:
    spells, blank = snapshot.spells(IN_ARMED_CONFLICT_WITH.name), snapshot.blank("armed_conflicts")
    primary = np.array([backers is None or not len(backers) for backers in spells["supporters"]], dtype=bool)
    return {
        "ucdp_conflict": highest(blank, spells, primary),
        "ucdp_involved": highest(blank, spells, 1),
        "ucdp_intensity": highest(blank, spells, np.where(primary, spells["intensity"], 0)),
    }


def _civil_intensity(snapshot: StateSnapshot) -> Values:
    conflicts = snapshot.history.arrays(HAD_CIVIL_CONFLICT.name)
    of_year = conflicts["end_year"] == snapshot.year
    intensity = np.zeros(len(snapshot) + 1)  # The last place takes the states that are no members.
    np.fmax.at(intensity, snapshot.positions(conflicts["start_ccode"][of_year]), conflicts["intensity"][of_year])
    return intensity[:-1] + snapshot.blank("armed_conflicts").diagonal()


CIVIL_INTENSITY = GraphVariable(
    name="civil_intensity",
    meaning="Of its worst civil conflict: 0 none, 1 from 25 deaths, 2 from 1,000",
    level="unit",
    kind="integer",
    source="armed_conflicts",
    role="outcome",
    theme="conflict",
    listed="by name",
    reads=Reads(relationships=(HAD_CIVIL_CONFLICT.name,)),
    values=_civil_intensity,
)
_outcome = partial(
    pair_variable,
    source="armed_conflicts",
    role="outcome",
    theme="conflict",
    reads=Reads(relationships=(IN_ARMED_CONFLICT_WITH.name,)),
    matrices=_in_conflict,
)
VARIABLES = (
    _outcome("ucdp_conflict", "flag", "The two are opposed primary parties of a UCDP interstate conflict"),
    _outcome("ucdp_involved", "flag", "They have troops on opposite sides of a UCDP conflict, if only in support"),
    _outcome("ucdp_intensity", "integer", "Of ucdp_conflict: 0 none, 1 from 25 deaths, 2 from 1,000", listed="all"),
    combined("civil_conflict", "Its government fights a UCDP civil conflict", np.sign, CIVIL_INTENSITY, kind="flag"),
    CIVIL_INTENSITY,
)


SOURCE = Source(
    name="armed_conflicts",
    title="UCDP/PRIO Armed Conflict Dataset",
    terms=Terms("UCDP", "CC BY 4.0."),
    references=_references(f"{KNOWN_RELEASE}.1"),
    coverage="1946 onward",
    files={
        "conflicts": File(
            _link(KNOWN_RELEASE).name,
            r"UcdpPrioConflict_v(?P<version>\d+_\d+)",
            {"25_1": Release(2752, 2024)},
            _link(KNOWN_RELEASE).url,
            archive=r"ucdp-prio-acd-\d+-csv",
            current=_current,
            page=PAGE,
        )
    },
    read=read,
    elements=[IN_ARMED_CONFLICT_WITH, HAD_CIVIL_CONFLICT],
    variables=VARIABLES,
)
