"""Reconciling Dyadic MID's episodes with MID 5, which is newer but has no pairs.

Dyadic MID never revisited what was under way when MID 4 ended in 2010, and it often writes no deaths where they are
unknown. Which states faced each other, when they began and how hostile each year was remain its own.
"""

import pandas as pd

from westphalia.ingest.spells import END, START, overlap

MID_4_END = pd.Timestamp("2010-12-31")
PAIR = ["dispute", "start_ccode", "end_ccode"]


def with_mid5_ends(episodes: pd.DataFrame, parties: pd.DataFrame) -> pd.DataFrame:
    """An episode that was cut off with MID 4 ends when the first of its two states leaves the dispute in MID 5.

    `parties` are the rows of `PARTY_TO`. An episode that ends with a dispute still under way is `ongoing`.
    """
    common = _common_spells(episodes, parties)
    last = episodes["start_date"] == episodes.groupby(PAIR)["start_date"].transform("max")
    coded = episodes.loc[common.index]
    outlasts_mid_4 = (coded["to_year"] == MID_4_END.year) & (common["end_date"] > MID_4_END)
    still_under_way = common["ongoing"] & (common["end_date"] == coded["end_date"])
    revised = common[last[common.index] & (outlasts_mid_4 | (coded["end_date"] == MID_4_END) | still_under_way)]
    ends = pd.concat([episodes[END].drop(revised.index), revised[END]])
    return episodes.assign(**ends)


def _common_spells(episodes: pd.DataFrame, parties: pd.DataFrame) -> pd.DataFrame:
    """By episode, the last spell in which MID 5 has its states on opposite sides, of those that overlap it."""
    spells = parties.rename(columns={"end_id": "dispute", "start_ccode": "ccode"}).reset_index(drop=True)
    listed = spells[["dispute", "ccode", "side"]].reset_index(names="spell")
    met = (
        episodes[[*PAIR, "start_date", "end_date"]]
        .reset_index(names="episode")
        .merge(listed.rename(columns={"ccode": "start_ccode"}))
        .merge(listed.rename(columns={"ccode": "end_ccode"}), on=["dispute", "end_ccode"])
        .query("side_x != side_y")
    )
    one, other = (spells.loc[met[spell], [*START, *END]].set_axis(met.index) for spell in ("spell_x", "spell_y"))
    common = overlap(one, other)
    met = met.loc[common.index]
    common = common[(common["start_date"] <= met["end_date"]) & (met["start_date"] <= common["end_date"])]
    return common.assign(episode=met["episode"]).sort_values("end_date").groupby("episode").tail(1).set_index("episode")


def with_mid5_deaths(episodes: pd.DataFrame, disputes: pd.DataFrame, parties: pd.DataFrame) -> pd.DataFrame:
    """An episode without deaths in Dyadic MID takes those that MID 5 can place in it, or else its doubt or its 0.

    MID 5 counts a state's deaths against all its opponents. They belong to a pair when the state had no other
    opponent, and so do those of a whole dispute between two states. `disputes` are the rows of `Dispute`.
    """
    parties = parties.rename(columns={"end_id": "dispute", "start_ccode": "ccode"})
    states = parties.groupby("dispute")["ccode"].transform("nunique")
    opponents = states - parties.groupby(["dispute", "side"])["ccode"].transform("nunique")
    whole = parties["dispute"].map(disputes.set_index("id")["fatality"]).where(states == 2)
    losses = (
        parties.assign(
            deaths=pd.concat([parties["fatality"].where(opponents == 1), whole], axis=1).max(axis=1),
            unknown=parties["fatality"].isna(),
            any_lost=parties["fatality"] != 0,
        )
        .groupby(["dispute", "ccode"])[["deaths", "unknown", "any_lost"]]
        .max()
    )
    both = pd.concat(episodes[PAIR].join(losses, on=["dispute", end]) for end in ("start_ccode", "end_ccode"))
    deaths, unknown = both["deaths"].groupby(level=0).max(), both["unknown"].eq(True).groupby(level=0).any()
    bloodless = both["any_lost"].eq(False).groupby(level=0).all()

    of_pair = episodes.groupby(PAIR)["fatality"]
    overlooked = (deaths > 0) & ~(of_pair.transform("max") > 0)
    # Of a pair's several episodes in one dispute, any may be the fatal one.
    placed = overlooked & (of_pair.transform("size") == 1)
    doubted = (episodes["fatality"] == 0) & (unknown | overlooked)
    fatality = episodes["fatality"].mask(bloodless & episodes["fatality"].isna(), 0)
    return episodes.assign(fatality=fatality.mask(doubted).mask(placed, deaths))
