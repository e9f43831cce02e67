"""International Crisis Behavior: named crises, and the pairs of states that were adversaries in them.

The dyadic file has a row per pair and year, each with the pair's own dates, but not every year of a crisis has one. So
the dates make the spells. Days 66, 77 and 88 stand for an inexact date. Germany and Yemen keep their old codes after
1990. The file of crises, if it is there, adds those without a pair of states, and each crisis's own dates.
"""

import re
from functools import partial

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.ingest.columns import CCODE, Columns, Text, read_table, refuse_repeats, whole
from westphalia.ingest.dispute_names import lent_names
from westphalia.ingest.source import Dataset, File, Files, RawFile, Release, Source, Terms
from westphalia.ingest.sources import disputes, dyadic_disputes
from westphalia.ingest.spells import Parts, dated_spells, pair, span
from westphalia.network.as_of import existed
from westphalia.references import Reference, article, dataset
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states import crosswalk
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import Matrices, pair_variable

PAGE = "https://sites.duke.edu/icbdata/data-collections/"
FIRST_YEAR = 1918
INEXACT = (66, 77, 88)
CAPITALS = r"[IVX]+|WWII|US|UAR|UAE|UDI|PLO|DRC|EC|SWAPO|ZIPRA|UNSCOM"
SMALL_WORDS = {"OF", "IN", "ON", "THE", "TO", "FROM", "INTO", "S"}

NAME = Property("name", "text", "ICB's name for the crisis")
CRISIS = Node(
    name="Crisis",
    meaning="An international crisis. Its pairs of adversaries are in `IN_CRISIS_WITH`.",
    owners=("icb",),
    once_loaded=True,
    key=("id",),
    own_properties=(Property("id", "integer", "ICB's crisis number"), NAME, *schema.DATED_SPELL),
)
IN_CRISIS_WITH = Relationship(
    name="IN_CRISIS_WITH",
    meaning="Two states that are adversaries in a crisis, from its trigger for them to its end.",
    owners=("icb",),
    once_loaded=True,
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    key=("crisis", "from_year"),
    properties=(Property("crisis", "integer", "The `Crisis`'s id"), NAME, *schema.DATED_SPELL),
)
CRISIS_NAMES = Property("crisis_names", "texts", "The ICB crises whose pairs and dates it fits best", owner="icb")


def read(files: Files) -> Dataset:
    file = files["dyads"]
    start, end = ("trgyrdy", "trgmody", "trgdady"), ("trmyrdy", "trmmody", "trmdady")
    rows = read_table(file, {**_columns(start, end), "statea": CCODE, "stateb": CCODE})
    coverage = file.coverage(FIRST_YEAR, rows["trgyrdy"].max())
    for side in ("statea", "stateb"):
        rows[side] = rows[side].mask(
            rows["trgyrdy"] >= crosswalk.UNIFICATION_YEAR, rows[side].replace(crosswalk.UNIFIED)
        )
    pairs = _spells(file, rows, start, end, coverage.last).join(pair(file.name, rows, "statea", "stateb"))
    pairs = pairs.drop_duplicates()
    crises = span(pairs, ["crisis"]).join(pairs.groupby("crisis")["name"].first())
    if "crises" in files:
        listed = _crises(files["crises"], coverage.last)
        # The list gives one crisis no end, although its pair has one.
        crises = pd.concat([listed[~listed["ongoing"]], crises, listed[listed["ongoing"]]])
        crises = crises[~crises.index.duplicated()]
    pairs["name"] = pairs["crisis"].map(crises["name"])
    tables = [Table(CRISIS, crises.reset_index(names="id")), Table(IN_CRISIS_WITH, pairs)]
    if episodes := files.get("dyadic_disputes.dyads"):
        tables.append(lent_names(CRISIS_NAMES, pairs, dyadic_disputes.published_episodes(episodes)))
    return Dataset(tables, file.version, coverage, len(rows), references=_references(file.version))


def _columns(start: Parts, end: Parts) -> Columns:
    month, day = whole(1, 12, optional=True), whole(1, 31, *INEXACT)
    dates = (whole(FIRST_YEAR, 2100), month, day, whole(FIRST_YEAR, 2100, optional=True), month, day)
    return {"crisno": whole(1, 9999), "crisname": Text(), **dict(zip((*start, *end), dates, strict=True))}


def _spells(file: RawFile, rows: pd.DataFrame, start: Parts, end: Parts, last_year: int) -> pd.DataFrame:
    """One without an end is open, as the invasion of Ukraine is."""
    last_year = max(last_year, rows[start[0]].max())
    spells = dated_spells(file.name, rows, start, end, rows[end[0]].isna(), last_year)
    return spells.assign(crisis=rows["crisno"], name=rows["crisname"].map(_as_title))


def _crises(file: RawFile, last_year: int) -> pd.DataFrame:
    start, end = ("yrtrig", "motrig", "datrig"), ("yrterm", "moterm", "daterm")
    rows = read_table(file, _columns(start, end))
    refuse_repeats(file.name, rows, "crisno")
    return _spells(file, rows, start, end, last_year).set_index("crisis")


def _as_title(name: str) -> str:
    """ICB writes names in capitals."""

    def spelled(word: re.Match[str]) -> str:
        if re.fullmatch(CAPITALS, word[0]):
            return word[0]
        is_small = word[0] in SMALL_WORDS and word.start() > 0
        return word[0].lower() if is_small else word[0].capitalize()

    return re.sub(r"[^\W\d]+", spelled, name.upper())


def _references(version: str) -> list[Reference]:
    authors = "Michael Brecher and Jonathan Wilkenfeld"
    return [
        Reference(
            "book",
            "brecher1997study",
            authors,
            1997,
            "A Study of Crisis",
            {"publisher": "University of Michigan Press"},
        ),
        dataset(
            f"brecher_icb{version}",
            f"{authors} and Kyle Beardsley and Patrick James and David Quinn",
            {"16": 2025}.get(version),
            f"International Crisis Behavior Data Codebook, Version {version}",
            PAGE,
        ),
        article(
            "hewitt2003dyadic",
            "J. Joseph Hewitt",
            2003,
            "Dyadic Processes and International Crises",
            "Journal of Conflict Resolution 47(5)",
        ),
    ]


def _in_crisis(snapshot: StateSnapshot) -> Matrices:
    """A crisis may outlast the years that ICB covers, which does not make those years known."""
    spells, blank = snapshot.spells(IN_CRISIS_WITH.name), snapshot.blank("icb")
    # The crisis over Palestine is triggered in 1947, before Israel is a state.
    is_new = (spells["from_year"] == snapshot.year) | ~existed(snapshot)[spells["i"], spells["j"]]
    onset = highest(blank, {end: spells[end][is_new] for end in "ij"}, 1)
    return {"crisis_onset": onset, "crisis_ongoing": np.fmax(highest(blank, spells, 1) + blank, onset)}


_outcome = partial(
    pair_variable,
    source="icb",
    role="outcome",
    theme="conflict",
    listed="all",
    reads=Reads(relationships=(IN_CRISIS_WITH.name,)),
    matrices=_in_crisis,
)
VARIABLES = (
    _outcome("crisis_onset", "flag", "An ICB crisis between the two is triggered"),
    _outcome("crisis_ongoing", "flag", "An ICB crisis between the two is under way, new or not"),
)


SOURCE = Source(
    name="icb",
    title="International Crisis Behavior",
    terms=Terms("ICB", f"Free to download, with no stated licence. Cite the data set, and see {PAGE}"),
    references=_references("16"),
    coverage="1918–2021; version 15 to 2019",
    files={
        "dyads": File(
            "icbdy_v16.csv",
            r"icbdy_?v(?P<version>\d+)",
            {"16": Release(1388, 2021), "15": Release(1363, 2019)},
            "https://duke.box.com/shared/static/ipk9fsayfen4d4vg1u3hkb3y7s83f9vp.csv",
            page=PAGE,
        ),
        # Crises keep their numbers, so this file may be of another version than the dyads.
        "crises": File(
            "icb1v15.csv", r"icb1_?v\d+", {"": Release(496)}, optional=True, recency=lambda file: file.name.lower()
        ),
    },
    read=read,
    elements=[CRISIS, IN_CRISIS_WITH],
    properties={disputes.DISPUTE.name: [CRISIS_NAMES]},
    variables=VARIABLES,
    annotates=(disputes.SOURCE, dyadic_disputes.SOURCE),
)
