"""What is known of each pair at the end of a year: its own history, and the signs around it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from westphalia.analytics.signed.years import SignedYear
from westphalia.states.history import History
from westphalia.states.system import System

HALF_LIVES = {"recent_disputes": 2, "old_disputes": 15, "past_alliance": 15}
OWN = ["treaty", "recent_disputes", "old_disputes", "past_alliance", "years_unchanged"]
AROUND = [
    "common_allies",
    "allies_overlap",
    "common_enemies",
    "enemies_allies",
    *(f"{end}_{what}" for what in ("allies", "enemies", "new_allies", "lost_allies") for end in ("fewer", "more")),
]


def pair_years(history: History, years: Sequence[SignedYear]) -> Iterator[pd.DataFrame]:
    """For each year, the pairs that also exist in the next: the target `year`, the `sign` now, and the `next` one.

    In the last, `next` is missing. Counts are given as log(1 + n).
    """
    size = (len(history.ccodes),) * 2
    past = {name: np.zeros(size, np.float32) for name in (*HALF_LIVES, "years_unchanged", "sign", "treaty")}
    for now, following in zip(years, [*years[1:], None], strict=True):
        block, treaty = np.ix_(now.system.places, now.system.places), now.treaties.astype(np.float32)
        for name, half_life in HALF_LIVES.items():
            past[name] *= 0.5 ** (1 / half_life)
            past[name][block] += treaty if name == "past_alliance" else now.signs < 0
        past["years_unchanged"][block] = (past["years_unchanged"][block] + 1) * (past["sign"][block] == now.signs)
        changed, enemies = treaty - past["treaty"][block], past["recent_disputes"][block].clip(max=1)
        past["sign"][block], past["treaty"][block] = now.signs, treaty
        common, across, allies = treaty @ treaty, enemies @ treaty, treaty.sum(axis=1)
        counts = {name: past[name][block] for name in OWN[1:]}
        counts |= {"common_allies": common, "common_enemies": enemies @ enemies, "enemies_allies": across + across.T}
        degrees = {"allies": treaty, "enemies": enemies, "new_allies": changed > 0, "lost_allies": changed < 0}
        for what, ties in degrees.items():
            own = ties.sum(axis=1, dtype=np.float32)
            counts |= {f"fewer_{what}": np.minimum.outer(own, own), f"more_{what}": np.maximum.outer(own, own)}
        after = following.system if following else System(history, min(now.system.year + 1, history.years.last))
        later = now.system.borrow(after, (following.signs if following else after.dyads).astype(float))
        i, j = np.nonzero(np.triu(now.system.dyads) & ~np.isnan(later))
        yield pd.DataFrame(
            {
                "year": now.system.year + 1,
                "ccode1": now.system.ccodes[i],
                "ccode2": now.system.ccodes[j],
                "sign": now.signs[i, j],
                "next": later[i, j] if following else np.nan,
                "treaty": treaty[i, j],
                "allies_overlap": common[i, j] / np.maximum(allies[i] + allies[j] - common[i, j], 1),
                **{name: np.log1p(matrix[i, j]) for name, matrix in counts.items()},
            }
        )
