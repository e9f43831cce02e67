"""Correlates of War Formal Alliances, read only from files that the user supplies.

Their maintainer objects to automatic loaders, so they are never downloaded. The pairs are the publisher's own. In an
asymmetric one, the member file says who owes defence. An entente is stored as `consultation`; `offense` is not coded.
"""

import pandas as pd

from westphalia.ingest import cow, treaties
from westphalia.ingest.columns import CCODE, DAY, FLAG, MONTH, Columns, read_table, whole
from westphalia.ingest.source import Dataset, Erratum, File, Files, RawFile, Release, Source
from westphalia.ingest.spells import dated_spells, pair
from westphalia.references import Reference

DUTIES = {
    "defense": "defense",
    "neutrality": "neutrality",
    "nonaggression": "nonaggression",
    "entente": "consultation",
}


def _west_germany_leaves(column: str, prefix: str) -> Erratum:
    return Erratum(
        f"West Germany ({column} 260) never leaves alliance 218, although the state ends on 2 October 1990.",
        {"version4id": 218, column: 260, "right_censor": 1},
        {f"{prefix}_end_year": 1990, f"{prefix}_end_month": 10, f"{prefix}_end_day": 2, "right_censor": 0},
    )


ERRATA = (
    Erratum(
        "Unified Yemen is paired with its two predecessors in alliances 199 and 230, ending before the start.",
        {"version4id": (199, 230), "ccode1": (678, 679), "ccode2": (679, 680), "dyad_st_year": 1990},
    ),
    Erratum(
        "Germany is paired with West Germany in alliance 227, ending before the start.",
        {"version4id": 227, "ccode1": 255, "ccode2": 260},
    ),
    Erratum(
        "Six rows of alliance 234 end the day before they start; its real pairs have rows of their own.",
        {"version4id": 234, "dyad_end_year": 1954, "dyad_end_month": 8, "dyad_end_day": 8},
    ),
    Erratum(
        "West Germany is paired with Greece in alliance 218 from 1992, two years after its end.",
        {"version4id": 218, "ccode1": 260, "dyad_st_year": 1992},
    ),
    _west_germany_leaves("ccode", "mem"),
    _west_germany_leaves("ccode1", "dyad"),
    _west_germany_leaves("ccode2", "dyad"),
)


def read(files: Files) -> Dataset:
    members = _read(files["members"], "mem", {"ccode": CCODE})
    dyads = _read(files["dyads"], "dyad", {"ccode1": CCODE, "ccode2": CCODE, "asymmetric": FLAG})
    pairs = dyads.join(pair(files["dyads"].name, dyads, "ccode1", "ccode2"))
    pairs = pairs.assign(defenders=_defenders(pairs, members)).drop(columns=["ccode1", "ccode2", "asymmetric"])
    coverage = files["members"].coverage(cow.FIRST_YEAR, members["to_year"].max())
    return Dataset(
        treaties.treaty_tables("cow", members, pairs),
        f"COW {files['members'].version}",
        coverage,
        len(members) + len(dyads),
    )


def _read(file: RawFile, prefix: str, more: Columns) -> pd.DataFrame:
    start = f"{prefix}_st_year", f"{prefix}_st_month", f"{prefix}_st_day"
    end = f"{prefix}_end_year", f"{prefix}_end_month", f"{prefix}_end_day"
    columns = {
        **{
            "version4id": whole(1, 99_999),
            "right_censor": FLAG,
            **dict.fromkeys(DUTIES, whole(0, 1, optional=True)),
        },
        **{start[0]: whole(cow.FIRST_YEAR, file.year_limit), start[1]: MONTH, start[2]: DAY},
        end[0]: whole(cow.FIRST_YEAR, file.year_limit, optional=True),
        **{end[1]: whole(1, 12, optional=True), end[2]: whole(1, 31, optional=True)},
    }
    rows = read_table(file, {**columns, **more}, ERRATA).drop_duplicates()
    last_year = file.coverage(cow.FIRST_YEAR, rows[[start[0], end[0]]].max(axis=None)).last
    names = {"version4id": "alliance", **DUTIES}
    spells = dated_spells(file.name, rows, start, end, rows["right_censor"] == 1, last_year)
    return rows[[*names, *more]].rename(columns=names).join(spells)


def _defenders(pairs: pd.DataFrame, members: pd.DataFrame) -> list[list[int]]:
    owing = members[members["defense"] == 1].groupby(["alliance", "ccode"])
    terms = {key: list(zip(rows["start_date"], rows["end_date"], strict=True)) for key, rows in owing}

    def owes(alliance: int, ccode: int, day: pd.Timestamp) -> bool:
        return any(first <= day <= last for first, last in terms.get((alliance, ccode), ()))

    return [
        [
            ccode
            for ccode in (row.start_ccode, row.end_ccode)
            if row.defense == 1 and (not row.asymmetric or owes(row.alliance, ccode, row.start_date))
        ]
        for row in pairs.itertuples()
    ]


def _file(layout: str, rows: int) -> File:
    return File(
        f"alliance_v4.1_by_{layout}.csv",
        rf"alliance_v(?P<version>\d+\.\d+)_by_{layout}",
        {"4.1": Release(rows, 2012)},
        archive=r"version[\d.]+_csv",
    )


SOURCE = Source(
    name="alliances",
    title="Formal Alliances (Correlates of War)",
    terms=cow.TERMS,
    references=[
        Reference(
            "book",
            "gibler2009alliances",
            "Douglas M. Gibler",
            2009,
            "International Military Alliances, 1648–2008",
            {"publisher": "CQ Press"},
        )
    ],
    coverage="1816–2012",
    files={"members": _file("member", 1221), "dyads": _file("dyad", 3222)},
    read=read,
    elements=treaties.ELEMENTS,
    variables=treaties.VARIABLES,
    ties=[treaties.TIE],
    errata=ERRATA,
)
