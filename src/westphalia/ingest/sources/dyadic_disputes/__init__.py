"""Dyadic MID: which states really faced each other in a dispute, and when.

The file has a row per direction and year. The rows of one dispute, pair and start date make an episode, and where
they disagree the episode takes the latest end and the highest levels. Deaths stand on an episode's last row, with
zeros before it, so an episode whose only other code is -9 has unknown fatalities. So has one without deaths in which a
state's own, which may count other opponents too, are not 0. The publisher fills in unknown days: the dates look more
exact than they are. Ends and deaths are then reconciled with MID 5, in `ingest/reconciliation.py`.
"""

from itertools import islice

import numpy as np
import pandas as pd

from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, DAY, FLAG, MONTH, corrected, parse, read_whole, refuse, whole
from westphalia.ingest.reconciliation import with_mid5_deaths, with_mid5_ends
from westphalia.ingest.source import Dataset, Erratum, File, Files, RawFile, Release, Source
from westphalia.ingest.sources import disputes
from westphalia.ingest.sources.dyadic_disputes.variables import IN_DISPUTE_WITH, TIE, VARIABLES
from westphalia.ingest.spells import dated_spells, pair, span
from westphalia.references import article
from westphalia.schema.table import Table

EPISODE = ["start_ccode", "end_ccode", "dispute", "episode"]
PRIMARY_INITIATOR = 1
ERRATA = (
    Erratum(
        "In dispute 611, one Thailand–North Vietnam row starts on 1 September 1967; all others say the 21st.",
        {"disno": 611, "statea": 800, "stateb": 816, "strtyr": 1967, "strtday": 1},
        {"strtday": 21},
    ),
    Erratum(
        "In dispute 3250, Russia–China starts in July 1900 and its mirror in August, as both do in MID 5.",
        {"disno": 3250, "statea": 365, "stateb": 710, "strtyr": 1900, "strtmnth": 7},
        {"strtmnth": 8},
    ),
    Erratum(
        "In dispute 4182, the Israel–Syria episode of 1995 ends in 1996 but has rows to 1999. The rows are kept.",
        {"disno": 4182, "statea": (652, 666), "stateb": (652, 666), "strtyr": 1995, "endyear": 1996},
        {"endyear": 1999},
    ),
)


def read(files: Files) -> Dataset:
    file = files["dyads"]
    rows = _read_rows(file)
    mid5 = disputes.read({role: files[f"disputes.{role}"] for role in disputes.SOURCE.files})
    nodes, parties = (table.frame for table in mid5.tables)
    episodes = with_mid5_deaths(with_mid5_ends(_episodes(rows), parties), nodes, parties)
    coverage = file.coverage(cow.FIRST_YEAR, rows["year"].max())
    return Dataset([Table(IN_DISPUTE_WITH, episodes)], file.version, coverage, len(rows))


def published_episodes(file: RawFile) -> pd.DataFrame:
    """The episodes as this file alone has them."""
    return _episodes(_read_rows(file))


def _read_rows(file: RawFile) -> pd.DataFrame:
    year = whole(cow.FIRST_YEAR, file.year_limit)
    columns = {
        **{"disno": whole(1, 99_999), "statea": CCODE, "stateb": CCODE, "year": year},
        **{
            "strtyr": year,
            "strtmnth": MONTH,
            "strtday": DAY,
            "endyear": year,
            "endmnth": MONTH,
            "endday": DAY,
        },
        **{"hihost": whole(1, 5), "fatlev": whole(0, 6, cow.UNKNOWN), "dyad_rolea": whole(1, 4)},
        **{"orignata": FLAG, "orignatb": FLAG, "ongo2014": whole(0, 1, optional=True)},
    }
    sheet = read_whole(file, columns)
    own_deaths = {"fatleva": columns["fatlev"]} if "fatleva" in sheet.cells else {}
    rows = corrected(parse(sheet, columns | own_deaths), ERRATA)
    spells = dated_spells(file.name, rows, ("strtyr", "strtmnth", "strtday"), ("endyear", "endmnth", "endday"))
    rows = rows.join(spells).join(pair(file.name, rows, "statea", "stateb"))
    rows = rows.assign(dispute=rows["disno"], episode=rows["start_date"], ongoing=rows["ongo2014"] == 1)
    _check_episodes(file.name, rows)
    return rows


def _episodes(rows: pd.DataFrame) -> pd.DataFrame:
    return span(rows, EPISODE).join([_severity(rows), _roles(rows)]).reset_index().drop(columns="episode")


def _check_episodes(name: str, rows: pd.DataFrame) -> None:
    refuse(
        name,
        ~rows["year"].between(rows["from_year"], rows["to_year"]),
        "year",
        "it is outside the episode's dates",
    )
    episodes = rows.groupby(EPISODE)
    refuse(name, episodes["statea"].transform("nunique") < 2, "stateb", "the episode has no mirror row")
    years = episodes["to_year"].transform("max") - rows["from_year"] + 1
    refuse(name, episodes["year"].transform("nunique") < years, "year", "a year of this episode has no row")


def _severity(rows: pd.DataFrame) -> pd.DataFrame:
    deaths = rows.filter(["fatlev", "fatleva"])  # The pair's, and the first state's own.
    episodes = rows.assign(doubtful=(deaths != 0).any(axis=1)).groupby(EPISODE)
    fatality = episodes["fatlev"].max()
    by_year = iter(rows.groupby([*EPISODE, "year"])["hihost"].max())
    return pd.DataFrame(
        {
            "hostility": episodes["hihost"].max(),
            "hostility_by_year": [list(islice(by_year, years)) for years in episodes["year"].nunique()],
            "fatality": fatality.mask((fatality == 0) & episodes["doubtful"].any()),
        }
    )


def _roles(rows: pd.DataFrame) -> pd.DataFrame:
    onsets = rows[rows["year"] == rows["from_year"]]
    episodes = onsets.assign(
        initiator=np.where(onsets["dyad_rolea"] == PRIMARY_INITIATOR, onsets["statea"], np.nan),
        originators=(onsets["orignata"] == 1) & (onsets["orignatb"] == 1),
    ).groupby(EPISODE)
    mutual = episodes["initiator"].nunique() == 2
    return pd.DataFrame(
        {
            "initiator": episodes["initiator"].max().mask(mutual),
            "mutual": mutual,
            "originators": episodes["originators"].any(),
        }
    )


SOURCE = Source(
    name="dyadic_disputes",
    title="Dyadic Militarized Interstate Disputes",
    terms=cow.TERMS,
    references=[
        article(
            "maoz2019dyadic",
            "Zeev Maoz and Paul L. Johnson and Jasper Kaplan and Fiona Ogunkoya and Aaron P. Shreve",
            2019,
            "The Dyadic Militarized Interstate Disputes (MIDs) Dataset Version 3.0: Logic, Characteristics, "
            "and Comparisons to Alternative Datasets",
            "Journal of Conflict Resolution 63(3): 811–835",
        )
    ],
    coverage="1816–2014",
    files={
        "dyads": File(
            "dyadic_mid_4.03.csv",
            r"dyadic[ _]mid[ _](?P<version>\d+\.\d+)",
            {"4.03": Release(10_358, 2014), "4.02": Release(10_358, 2014)},
            f"{cow.UPLOADS}/dyadic_mid_4.03_update.zip",
            archive=r"dyadic_mid_[\d.]+_update",
        )
    },
    read=read,
    elements=[IN_DISPUTE_WITH],
    variables=VARIABLES,
    ties=[TIE],
    errata=ERRATA,
    consults=(disputes.SOURCE,),
)
