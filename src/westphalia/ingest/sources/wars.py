"""Correlates of War inter-state wars.

The file lists participants, each with one or two periods, and a state that changed sides has two rows. It has no
pairs. Where both sides have several states, crossing them would set the Soviet Union against Japan in 1942, so Dyadic
MID says which faced each other, and from when. They then stay at war until one leaves it, although that file may have
no row for a year without a battle, as for Canada and Germany in 1941.
"""

from functools import partial

import pandas as pd

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Columns, Text, corrected, read_table, refuse, refuse_repeats, whole
from westphalia.ingest.dispute_names import lent_names
from westphalia.ingest.source import Dataset, Erratum, File, Files, Release, Source
from westphalia.ingest.sources import dyadic_disputes
from westphalia.ingest.sources.disputes import DISPUTE
from westphalia.ingest.spells import START, couples, dated_spells, overlap, pair
from westphalia.references import Reference
from westphalia.schema.elements import Property, Relationship
from westphalia.schema.table import Table
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import Matrices, pair_variable

DOES_NOT_APPLY = -8
WAR = 5
"""The level of hostility."""
ENDS = ["start_ccode", "end_ccode"]
ERRATA = (
    Erratum(
        "Dyadic MID lacks Italy's war with the Soviet Union, where it had an army from 1941 to 1943.",
        {"war": 139, "start_ccode": 325, "end_ccode": 365},
        {"faced": True},
    ),
    Erratum(
        "Dyadic MID lacks France's war with Japan, which they fought in Indochina in 1945.",
        {"war": 139, "start_ccode": 220, "end_ccode": 740},
        {"faced": True},
    ),
)

AT_WAR_WITH = Relationship(
    name="AT_WAR_WITH",
    meaning="Two states on opposite sides of a COW inter-state war, from when they faced each other until one left it.",
    owners=("wars",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    key=("war", "from_year"),
    properties=(
        Property("war", "integer", "COW war number"),
        Property("name", "text", "The war's name"),
        *schema.DATED_SPELL,
    ),
)
WAR_NAMES = Property("war_names", "texts", "The COW wars that it became", owner="wars")


def read(files: Files) -> Dataset:
    file = files["wars"]
    ranges = {"year": (cow.FIRST_YEAR, file.year_limit), "month": (1, 12), "day": (1, 31)}
    dates: Columns = {
        f"{edge}{part}{period}": whole(*limits, cow.UNKNOWN, DOES_NOT_APPLY)
        for period in (1, 2)
        for edge in ("start", "end")
        for part, limits in ranges.items()
    }
    rows = read_table(file, {"warnum": whole(1, 9999), "warname": Text(), "ccode": CCODE, "side": whole(1, 2), **dates})
    refuse(file.name, rows["startyear1"].isna(), "startyear1", "the state's part in the war has no start")
    refuse_repeats(file.name, rows, "warnum", "side", "ccode")
    periods = []
    for period in (1, 2):
        given = rows.dropna(subset=f"startyear{period}")
        start, end = (
            (f"{edge}year{period}", f"{edge}month{period}", f"{edge}day{period}") for edge in ("start", "end")
        )
        periods.append(given[["warnum", "warname", "ccode", "side"]].join(dated_spells(file.name, given, start, end)))
    coverage = file.coverage(cow.FIRST_YEAR, rows["endyear1"].max())
    opposed = _opponents(file.name, pd.concat(periods, ignore_index=True))
    episodes = dyadic_disputes.published_episodes(files["dyadic_disputes.dyads"])
    # A state that stands alone faces everyone on the other side.
    alone = rows.groupby(["warnum", "side"])["ccode"].nunique().groupby("warnum").min() == 1
    pairs = _faced(opposed.assign(faced=opposed["war"].map(alone)), episodes)
    names = lent_names(WAR_NAMES, pairs, episodes[episodes["hostility"] == WAR])
    return Dataset([Table(AT_WAR_WITH, pairs), names], file.version, coverage, len(rows))


def _opponents(name: str, periods: pd.DataFrame) -> pd.DataFrame:
    one, other = couples(periods, within="warnum", ordered_by="side")
    # A state that changed sides is on both, and is not its own opponent.
    opposed = one.assign(opponent=other["ccode"]).query("ccode != opponent")
    pairs = pair(name, opposed, "ccode", "opponent").assign(war=opposed["warnum"], name=opposed["warname"])
    return overlap(one, other).join(pairs, how="inner")


def _faced(opposed: pd.DataFrame, episodes: pd.DataFrame) -> pd.DataFrame:
    """The pairs that are known to have `faced` each other, and the others from their first episode in a war."""
    opposed = corrected(opposed, ERRATA)
    faced = opposed.pop("faced").astype(bool)
    in_wars = episodes[episodes.groupby("dispute")["hostility"].transform("max") == WAR]
    met = opposed.loc[~faced, ENDS].reset_index(names="tie").merge(in_wars, on=ENDS)
    crossed = opposed.loc[met["tie"]].set_axis(met.index)
    starts = overlap(crossed, met)[START].assign(tie=met["tie"]).sort_values("start_date").drop_duplicates("tie")
    confirmed = opposed.drop(columns=START).join(starts.set_index("tie"), how="inner")
    return pd.concat([opposed[faced], confirmed])


def _at_war(snapshot: StateSnapshot) -> Matrices:
    spells, blank = snapshot.spells(AT_WAR_WITH.name), snapshot.blank("wars")
    return {"war": highest(blank, spells, 1), "war_onset": highest(blank, spells, spells["from_year"] == snapshot.year)}


_outcome = partial(
    pair_variable,
    source="wars",
    role="outcome",
    theme="conflict",
    reads=Reads(relationships=(AT_WAR_WITH.name,)),
    matrices=_at_war,
)
VARIABLES = (
    _outcome("war", "flag", "The two are at war with each other, in a COW inter-state war"),
    _outcome("war_onset", "flag", "They come to be so in this year", listed="all"),
)


SOURCE = Source(
    name="wars",
    title="Inter-State Wars",
    terms=cow.TERMS,
    references=[
        Reference(
            "book",
            "sarkees2010resort",
            "Meredith Reid Sarkees and Frank Wayman",
            2010,
            "Resort to War: 1816–2007",
            {"publisher": "CQ Press"},
        )
    ],
    coverage="1816–2007",
    files={
        "wars": File(
            "Inter-StateWarData_v4.0.csv",
            r"Inter-StateWarData_v(?P<version>\d+\.\d+)",
            {"4.0": Release(337, 2007)},
            f"{cow.UPLOADS}/Inter-StateWarData_v4.0.csv",
        )
    },
    read=read,
    elements=[AT_WAR_WITH],
    properties={DISPUTE.name: [WAR_NAMES]},
    variables=VARIABLES,
    errata=ERRATA,
    needs=("states", "disputes"),
    consults=(dyadic_disputes.SOURCE,),
)
