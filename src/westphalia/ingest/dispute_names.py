"""Disputes have only numbers, so wars and crises lend them their names."""

import pandas as pd

from westphalia.ingest.sources.disputes import DISPUTE
from westphalia.ingest.spells import overlap
from westphalia.schema.elements import Property
from westphalia.schema.table import Table

ENDS = ["start_ccode", "end_ccode"]


def lent_names(lent: Property, named: pd.DataFrame, episodes: pd.DataFrame) -> Table:
    """The property `lent` of the disputes, from spells of pairs that have a `name`.

    A spell goes to the episode of the same two states that fits it best, by the share of their days that they have in
    common. So another incident during a crisis is not named for it. A long dispute may get many names,
    which come in the order of time.
    """
    named, episodes = named.reset_index(drop=True), episodes.reset_index(drop=True)
    met = named[ENDS].reset_index(names="spell").merge(episodes[ENDS].reset_index(names="episode"), on=ENDS)
    one, other = named.loc[met["spell"]].set_axis(met.index), episodes.loc[met["episode"]].set_axis(met.index)
    common = _days(overlap(one, other))
    share = common / (_days(one) + _days(other) - common)
    fits = met.assign(id=other["dispute"], name=one["name"], start=one["start_date"], share=share).dropna(
        subset="share"
    )
    best = fits.sort_values(["share", "id"], ascending=[False, True]).drop_duplicates("spell")
    names = best.sort_values(["start", "name"]).drop_duplicates(["id", "name"]).groupby("id")["name"].agg(list)
    return Table(DISPUTE, names.reset_index(name=lent.name), incidental=True)


def _days(spells: pd.DataFrame) -> pd.Series:
    return (spells["end_date"] - spells["start_date"]).dt.days + 1
