"""Militarized interstate disputes and their participants (MID 5).

Months are always known, but days are not. A state can take part in one dispute several
times, and on both sides. Crossing side A with side B would invent conflicts, so pairs come from Dyadic MID alone.
"""

import pandas as pd

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, FLAG, MONTH, Columns, read_table, refuse, refuse_repeats, whole
from westphalia.ingest.source import Dataset, Erratum, File, Files, RawFile, Release, Source
from westphalia.ingest.spells import dated_spells
from westphalia.references import article
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states import labels

ERRATA = (
    Erratum(
        "Dispute 4598 is flagged as under way at the end of 2014, but ends in July 2012.",
        {"dispnum": 4598, "ongo2014": 1, "endyear": 2012},
        {"ongo2014": 0},
    ),
    Erratum(
        "Sweden has deaths in dispute 3093, over a stranded Soviet submarine in 1981, but the dispute has none.",
        {"dispnum": 3093, "ccode": 380, "fatality": 1},
        {"fatality": 0},
    ),
)

HOSTILITY = Property("hostility", "integer", "Highest level: 1 none, 2 threat, 3 display, 4 force, 5 war")
FATALITY = Property("fatality", "integer", "Deaths, from 0 (none) to 6 (1,000 or more); missing if unknown")
DISPUTE = Node(
    name="Dispute",
    meaning="A militarized interstate dispute.",
    owners=("disputes",),
    key=("id",),
    own_properties=(
        Property("id", "integer", "MID number"),
        *schema.DATED_SPELL,
        HOSTILITY,
        Property("hostility_label", "text", "`hostility` in words"),
        FATALITY,
        Property("fatality_label", "text", "`fatality` in words"),
        Property("outcome", "integer", "Outcome code from 1 to 9; missing if unknown"),
        Property("outcome_label", "text", "`outcome` in words"),
        Property("reciprocated", "flag", "Side B answered with a militarized action"),
    ),
)
PARTY_TO = Relationship(
    name="PARTY_TO",
    meaning="A state's part in a dispute. Pairs of opponents are in `IN_DISPUTE_WITH`, not here.",
    owners=("disputes",),
    start=schema.STATE,
    end=DISPUTE,
    key=("from_year",),
    properties=(
        *schema.DATED_SPELL,
        Property("side", "text", "`A`, which acted first, or `B`"),
        Property("originator", "flag", "It took part on the first day"),
        HOSTILITY,
        FATALITY,
    ),
)


def read(files: Files) -> Dataset:
    more = {"outcome": whole(1, 9, cow.UNKNOWN), "recip": FLAG, "ongo2014": FLAG}
    disputes, dispute_spells = _read(files["disputes"], more)
    parties, party_spells = _read(files["participants"], {"ccode": CCODE, "sidea": FLAG, "orig": FLAG})
    refuse_repeats(files["disputes"].name, disputes, "dispnum")
    refuse_repeats(files["participants"].name, parties, "dispnum", "ccode", "styear", "stmon", "stday")
    orphans = ~parties["dispnum"].isin(disputes["dispnum"])
    refuse(files["participants"].name, orphans, "dispnum", f"{files['disputes'].name} lacks this dispute")
    deserted = ~disputes["dispnum"].isin(parties["dispnum"])
    refuse(files["disputes"].name, deserted, "dispnum", f"{files['participants'].name} lacks this dispute")
    coverage = files["disputes"].coverage(cow.FIRST_YEAR, disputes["endyear"].max())
    # A dispute under way at the end of the data keeps the date of its last incident.
    ongoing = disputes["ongo2014"] == 1
    nodes = dispute_spells.assign(
        id=disputes["dispnum"],
        ongoing=ongoing,
        hostility_label=disputes["hostlev"].map(labels.HOSTILITY),
        fatality_label=disputes["fatality"].map(labels.FATALITY),
        outcome=disputes["outcome"],
        outcome_label=disputes["outcome"].map(labels.OUTCOME),
        reciprocated=disputes["recip"],
    )
    last_incidents = disputes[ongoing].set_index(["dispnum", "endyear", "endmon", "endday"]).index
    party_to = party_spells.assign(
        start_ccode=parties["ccode"],
        end_id=parties["dispnum"],
        ongoing=parties.set_index(["dispnum", "endyear", "endmon", "endday"]).index.isin(last_incidents),
        side=parties["sidea"].map({1: "A", 0: "B"}),
        originator=parties["orig"],
    )
    tables = Table(DISPUTE, nodes), Table(PARTY_TO, party_to)
    return Dataset(tables, files["disputes"].version, coverage, len(disputes) + len(parties))


def _read(file: RawFile, more: Columns) -> tuple[pd.DataFrame, pd.DataFrame]:
    year, day = whole(cow.FIRST_YEAR, file.year_limit), whole(1, 31, cow.UNKNOWN)
    columns = {
        "dispnum": whole(1, 99_999),
        **{"styear": year, "stmon": MONTH, "stday": day, "endyear": year, "endmon": MONTH, "endday": day},
        "hostlev": whole(1, 5),
        "fatality": whole(0, 6, cow.UNKNOWN),
    }
    rows = read_table(file, {**columns, **more}, ERRATA)
    spells = dated_spells(file.name, rows, ("styear", "stmon", "stday"), ("endyear", "endmon", "endday"))
    return rows, spells.assign(hostility=rows["hostlev"], fatality=rows["fatality"])


def _file(letter: str, rows: int) -> File:
    return File(
        f"MID{letter} 5.0.csv",
        rf"MID{letter}[ _](?P<version>5\.\d+)",
        {"5.0": Release(rows, 2014)},
        f"{cow.UPLOADS}/MID-5-Data-and-Supporting-Materials.zip",
        archive="MID-5-Data-and-Supporting-Materials",
    )


SOURCE = Source(
    name="disputes",
    title="Militarized Interstate Disputes",
    terms=cow.TERMS,
    references=[
        article(
            "palmer2022mid5",
            "Glenn Palmer and Roseanne W. McManus and Vito D'Orazio and Michael R. Kenwick and Mikaela Karstens "
            "and Chase Bloch and Nick Dietrich and Kayla Kahn and Kellan Ritter and Michael J. Soules",
            2022,
            "The MID5 Dataset, 2011–2014: Procedures, Coding Rules, and Description",
            "Conflict Management and Peace Science 39(4): 470–482",
        )
    ],
    coverage="1816–2014",
    files={"disputes": _file("A", 2436), "participants": _file("B", 5883)},
    read=read,
    elements=[DISPUTE, PARTY_TO],
    errata=ERRATA,
)
