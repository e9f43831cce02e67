"""The simulation. What it plants is what the analyses should find.

States are squares on a grid, in two blocs from west to east. Disputes are likelier between neighbours, with a major
power, and after an earlier dispute. Development varies smoothly across the map.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from westphalia.states.crosswalk import CURRENT

FIRST_YEAR, LAST_YEAR = 1920, 2024
DISPUTES_THROUGH = 2014
COLUMNS = 8
CCODES = (
    *(2, 20, 70, 100, 135, 140, 155, 160, 200, 210, 220, 225, 230, 235, 290, 310),
    *(325, 350, 365, 369, 375, 380, 385, 390, 432, 452, 475, 501, 560, 600, 615, 630),
    *(640, 645, 652, 666, 700, 710, 732, 740, 750, 770, 800, 840, 850, 900, 910, 920),
)
MAJORS = (2, 200, 365, 710)
_STEMS = ("Ard", "Bel", "Cor", "Dun", "Esk", "Fal", "Gar", "Hol", "Ist", "Jor", "Kel", "Lum")
_ENDINGS = ("avia", "enmark", "oria", "wyth")


@dataclass(frozen=True)
class World:
    states: pd.DataFrame
    """By `ccode`: `name`, `abbr`, `iso3`, `row`, `column`, `bloc`, `entry`, `size` and `development`."""
    neighbours: dict[tuple[int, int], int]
    """The contiguity type of each pair that has one, the lower code first."""
    disputes: pd.DataFrame
    """`id`, `attacker`, `target`, `start`, `end`, `hostility`, `fatality`."""
    seed: int

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each file, so that adding a source changes no other."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def state_years(self, first: int, last: int) -> pd.DataFrame:
        rows = self.states.reset_index().merge(pd.DataFrame({"year": range(first, last + 1)}), how="cross")
        return rows[rows["year"] >= rows["entry"]].reset_index(drop=True)


def simulate(seed: int, ccodes: Sequence[int] = CCODES) -> World:
    """`ccodes` are present-day states, ascending. Only a world of the usual size fits on a map."""
    rng = np.random.default_rng(seed)
    states = _states(ccodes, rng)
    neighbours = {}
    for a, b in combinations(states.itertuples(), 2):
        rows, columns = abs(a.row - b.row), abs(a.column - b.column)
        if max(rows, columns) == 1:
            neighbours[a.Index, b.Index] = 1 if rows + columns == 1 else 4
    return World(states, neighbours, _disputes(states, neighbours, rng), seed)


def _states(ccodes: Sequence[int], rng: np.random.Generator) -> pd.DataFrame:
    names = [stem + ending for stem, ending in rng.permutation(list(product(_STEMS, _ENDINGS)))]
    names = [names[at % len(names)] + "n" * (at // len(names)) for at in range(len(ccodes))]
    row, column = np.divmod(np.arange(len(ccodes)), COLUMNS)
    major = np.isin(ccodes, MAJORS)
    founder = major | (rng.random(len(ccodes)) < 0.55)
    return pd.DataFrame(
        {
            "name": names,
            "abbr": [(name[:2] + name[3]).upper() for name in names],
            "iso3": [CURRENT[ccode] for ccode in ccodes],
            "row": row,
            "column": column,
            "bloc": (column >= COLUMNS // 2).astype(int),
            "entry": np.where(founder, FIRST_YEAR, rng.integers(1947, 1995, len(ccodes))),
            "size": rng.lognormal(0, 0.7, len(ccodes)) * np.where(major, 8, 1),
            "development": (1 - row / 7 - column / 25 + rng.normal(0, 0.03, len(ccodes))).clip(0.02, 1),
        },
        index=pd.Index(ccodes, name="ccode"),
    )


def _disputes(states: pd.DataFrame, neighbours: dict[tuple[int, int], int], rng: np.random.Generator) -> pd.DataFrame:
    pairs = np.array(list(combinations(states.index, 2)))
    since = states["entry"].to_numpy()[np.searchsorted(states.index, pairs)].max(axis=1)
    odds = -7.5 + 3 * np.array([tuple(pair) in neighbours for pair in pairs]) + 1.2 * np.isin(pairs, MAJORS).any(axis=1)
    grudge = np.zeros(len(pairs))
    disputes: list[tuple[object, ...]] = []
    for year in range(FIRST_YEAR, DISPUTES_THROUGH + 1):
        onsets = (since < year) & (rng.logistic(size=len(pairs)) < odds + 2 * np.log1p(grudge))
        grudge = 0.85 * grudge + onsets
        for attacker, target in rng.permuted(pairs[onsets], axis=1):
            start = pd.Timestamp(year, 1, 1) + pd.Timedelta(days=int(rng.integers(365)))
            end = min(start + pd.Timedelta(days=int(rng.exponential(120))), pd.Timestamp(DISPUTES_THROUGH, 12, 31))
            hostility = rng.choice([2, 3, 4, 5], p=[0.05, 0.35, 0.55, 0.05])
            fatality = {4: rng.choice([0, 0, 1, 2, -9]), 5: 6}.get(hostility, 0)
            disputes.append((10_001 + len(disputes), attacker, target, start, end, hostility, fatality))
    return pd.DataFrame(disputes, columns=["id", "attacker", "target", "start", "end", "hostility", "fatality"])
