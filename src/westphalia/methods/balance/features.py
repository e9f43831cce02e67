"""What is known of each pair when a period begins: its own history, and the signs around it."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from westphalia.methods.balance.signs import SignedTies, outcome
from westphalia.network.as_of import PERIOD_BEFORE, as_of
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.transforms import decayed
from westphalia.network.variable import Tally, Values, Variable

SHORT_HALF_LIFE, LONG_HALF_LIFE = 2, 15
"""In periods."""
OWN = ["positive", "recent_negative", "past_negative", "past_positive", "periods_unchanged"]
AROUND = [
    "common_friends",
    "friends_overlap",
    "common_enemies",
    "enemies_friends",
    *(f"{end}_{what}" for what in ("friends", "enemies", "new_friends", "lost_friends") for end in ("fewer", "more")),
]
COUNTS = [name for name in OWN + AROUND if name not in {"positive", "friends_overlap"}]
"""They are given as log(1 + n)."""


def pair_rows(network: TemporalNetwork, ties: SignedTies, through: int) -> Iterator[pd.DataFrame]:
    """For each period after the network's first, up to the one after `through`: its pairs that had a sign before.

    A row has the period's `position`, its units' places in that snapshot (`first`, `second`), the `sign` before, the
    features as they were then, and the period's own sign as `next`, which is missing after `through`.
    """
    features = _features(ties)
    sign_of_rows = outcome(
        "sign", ties.sign, values=lambda now: np.where(now.rows | now.rows.T, now[ties.sign], np.nan)
    )
    for position in range(network.positions.start + 1, through + 2):
        snapshot = network.snapshot(position)
        before = as_of(snapshot, sign_of_rows, PERIOD_BEFORE)
        following = snapshot[ties.sign] if position <= through else np.full_like(before, np.nan)
        kept = np.triu(~np.isnan(before) & (~np.isnan(following) | (position > through)))
        first, second = np.nonzero(kept)
        columns = {
            feature.name: as_of(snapshot, feature, PERIOD_BEFORE)[kept].astype(np.float32) for feature in features
        }
        yield pd.DataFrame(
            {
                "position": np.int32(position),
                "first": first.astype(np.int32),
                "second": second.astype(np.int32),
                "sign": before[kept].astype(np.int8),
                "next": following[kept].astype(np.float32),
                **{name: np.log1p(column) if name in COUNTS else column for name, column in columns.items()},
            }
        )


def _features(ties: SignedTies) -> list[Variable]:
    """`OWN` and `AROUND`, at the end of a period."""
    recent_negative = decayed(ties.negative, SHORT_HALF_LIFE, "recent_negative")
    around = partial(_around, ties.positive, recent_negative)
    return [
        ties.positive,
        recent_negative,
        decayed(ties.negative, LONG_HALF_LIFE, "past_negative"),
        decayed(ties.positive, LONG_HALF_LIFE, "past_positive"),
        outcome(
            "periods_unchanged", ties.sign, values=Tally("pair", partial(_count_unchanged, ties.sign), start=(0, 0))
        ),
        *(outcome(name, ties.sign, values=partial(_one_of, around, name)) for name in AROUND),
    ]


def _count_unchanged(sign: Variable, totals: Values, snapshot: Snapshot) -> None:
    """The totals are the periods since the sign changed, and the last known sign."""
    block, now = snapshot.among_all(2), snapshot[sign]
    periods, last = totals[0][block], totals[1][block]
    totals[0, *block] = np.where(np.isnan(now), periods, np.where(now == last, periods + 1, 0))
    totals[1, *block] = np.where(np.isnan(now), last, now)


def _around(positive: Variable, recent_negative: Variable, snapshot: Snapshot) -> dict[str, Values]:
    """A friend has a positive tie, and an enemy counts for as much as its negative ties are recent."""
    friends, enemies = np.nan_to_num(snapshot[positive]), np.nan_to_num(snapshot[recent_negative]).clip(max=1)
    change = np.nan_to_num(snapshot[positive] - np.nan_to_num(as_of(snapshot, positive, PERIOD_BEFORE)))
    common, across, degree = friends @ friends, enemies @ friends, friends.sum(axis=1)
    features = {
        "common_friends": common,
        "friends_overlap": common / np.maximum(np.add.outer(degree, degree) - common, 1),
        "common_enemies": enemies @ enemies,
        "enemies_friends": across + across.T,
    }
    partners = {"friends": friends, "enemies": enemies, "new_friends": change > 0, "lost_friends": change < 0}
    for what, matrix in partners.items():
        degree = matrix.sum(axis=1, dtype=np.float32)
        features[f"fewer_{what}"] = np.minimum.outer(degree, degree)
        features[f"more_{what}"] = np.maximum.outer(degree, degree)
    return features


def _one_of(compute: Callable[[Snapshot], dict[str, Values]], name: str, snapshot: Snapshot) -> Values:
    return snapshot.derive(compute)[name]
