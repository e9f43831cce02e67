"""Alliance Treaty Obligations and Provisions, from the member-level file.

A member has a row per phase, each with its own obligations, so defence can be one-way. Two members are tied on the
days that their rows share; an unknown day counts as the whole month. An exit in the year 0 means "has not left".

The file says what a member promises, but not to whom. That is every other member, except in the treaties that `ERRATA`
lists after ATOP's own dyad-year file. Two members of whom neither owes the other anything have no tie.
"""

import numpy as np
import pandas as pd

from westphalia.ingest import treaties
from westphalia.ingest.columns import CCODE, FLAG, MONTH, corrected, read_table, refuse, whole
from westphalia.ingest.source import Dataset, Erratum, File, Files, Release, Source, Terms
from westphalia.ingest.spells import couples, dated_spells, overlap
from westphalia.references import article

FIRST_YEAR = 1815
OBLIGATIONS = [duty.name for duty in treaties.OBLIGATIONS]
SUCCESSIONS = [(255, 260), (678, 679), (679, 680)]
"""Germany and Yemen join their treaties on the day that their predecessors leave, which ties no two states."""
DUTIES = {
    "defense": "defense",
    "offense": "offense",
    "neutral": "neutrality",
    "nonagg": "nonaggression",
    "consul": "consultation",
}


def _not_owed(reason: str, alliance: int, *duties: str, **between: int | tuple[int, ...]) -> Erratum:
    """`between` may name the `partner` who is not owed them, and the `ccode` that does not owe them."""
    return Erratum(reason, {"alliance": alliance, **between}, dict.fromkeys(duties, 0))


ERRATA = (
    _not_owed("The Quadruple Alliance of 1834 defends only Spain and Portugal.", 1100, "defense", partner=(200, 220)),
    _not_owed(
        "The London Convention of 1840 defends only the Ottoman Empire.", 1110, "defense", partner=(200, 255, 300, 365)
    ),
    _not_owed("That convention promises Prussia and Russia no help in an attack.", 1110, "offense", partner=(255, 365)),
    _not_owed("The protocol of 1847 defends only Portugal.", 1120, "defense", partner=(200, 220, 230)),
    _not_owed(
        "The Crimean alliance of 1854 defends only the Ottoman Empire.", 1160, "defense", partner=(200, 220, 325)
    ),
    _not_owed("Argentina and Brazil guarantee Uruguay in 1859, not each other.", 1205, "defense", partner=(140, 160)),
    _not_owed(
        "In the German states' pact of 1862, neutrality is owed only to Austria.",
        1227,
        "neutrality",
        partner=(240, 245, 269, 271, 275),
    ),
    _not_owed("In the Triple Alliance, Germany promises only Italy help in an attack.", 1350, "offense", partner=300),
    _not_owed("Italy joins Romania's alliance in 1888 for consultation alone.", 1355, "defense", partner=325),
    _not_owed(
        "Britain and Italy are the guarantors of Locarno, and are promised nothing.",
        2130,
        "defense",
        "nonaggression",
        partner=(200, 325),
    ),
    _not_owed("Germany guarantees no other state at Locarno.", 2130, "defense", ccode=255),
    _not_owed("At Sèvres in 1956, Britain promises neutrality only to Israel.", 3322, "neutrality", partner=220),
)


def read(files: Files) -> Dataset:
    file = files["members"]
    columns = {
        **{"atopid": whole(1, 99_999), "member": CCODE, "ineffect": FLAG, **dict.fromkeys(DUTIES, FLAG)},
        **{"yrent": whole(FIRST_YEAR, file.year_limit), "moent": MONTH, "dayent": whole(1, 31, 0)},
        **{
            "yrexit": whole(FIRST_YEAR, file.year_limit, 0),
            "moexit": whole(1, 12, 0),
            "dayexit": whole(1, 31, 0),
        },
    }
    rows = read_table(file, columns)
    in_effect = rows["ineffect"] == 1
    refuse(
        file.name,
        in_effect & rows["yrexit"].notna(),
        "yrexit",
        "the member has left, yet is marked in effect",
    )
    coverage = file.coverage(FIRST_YEAR, rows[["yrent", "yrexit"]].max(axis=None))
    entry, leave = ("yrent", "moent", "dayent"), ("yrexit", "moexit", "dayexit")
    names = {"atopid": "alliance", "member": "ccode", **DUTIES}
    members = rows[list(names)].rename(columns=names)
    members = members.join(dated_spells(file.name, rows, entry, leave, in_effect, coverage.last)).drop_duplicates()
    return Dataset(
        treaties.treaty_tables("atop", members, _pairs(members)),
        f"ATOP {file.version.replace('_', '.')}",
        coverage,
        len(rows),
    )


def _pairs(members: pd.DataFrame) -> pd.DataFrame:
    one, other = couples(members, within="alliance", ordered_by="ccode")
    owes, is_owed = (
        corrected(member.assign(partner=partner["ccode"]), ERRATA) for member, partner in ((one, other), (other, one))
    )
    pairs = np.maximum(owes[OBLIGATIONS], is_owed[OBLIGATIONS]).assign(
        alliance=one["alliance"],
        start_ccode=one["ccode"],
        end_ccode=other["ccode"],
        defenders=[
            [ccode for ccode in owing if ccode]
            for owing in zip(one["ccode"] * owes["defense"], other["ccode"] * is_owed["defense"], strict=True)
        ],
    )
    succession = pairs.set_index(["start_ccode", "end_ccode"]).index.isin(SUCCESSIONS)
    return overlap(one, other).join(pairs[pairs[OBLIGATIONS].any(axis=1) & ~succession], how="inner")


SOURCE = Source(
    name="alliances",
    title="Alliance Treaty Obligations and Provisions (ATOP)",
    terms=Terms("ATOP", "Cite the data set, and read the publisher's conditions at http://www.atopdata.org/"),
    references=[
        article(
            "leeds2002atop",
            "Brett Ashley Leeds and Jeffrey M. Ritter and Sara McLaughlin Mitchell and Andrew G. Long",
            2002,
            "Alliance Treaty Obligations and Provisions, 1815–1944",
            "International Interactions 28(3): 237–260",
        )
    ],
    coverage="1815–2018",
    files={
        "members": File(
            "atop5_1m.csv",
            r"atop(?P<version>\d+_\d+)m",
            {"5_1": Release(2510, 2018)},
            "http://www.atopdata.org/uploads/6/9/1/3/69134503/atop_5.1__.csv_.zip",
            archive=r"atop[ _]\d.*",
        )
    },
    read=read,
    elements=treaties.ELEMENTS,
    variables=treaties.VARIABLES,
    ties=[treaties.TIE],
    errata=ERRATA,
)
