"""The running record of disputes between all states, which has seen the years so far and no other."""

import numpy as np

from westphalia import schema
from westphalia.states import ties
from westphalia.states.history import Arrays
from westphalia.states.system import Matrices, System

FORCE = 4
NEVER = 2400
"""Months since the last dispute, for a pair that has had none."""
RECENT_YEARS = 5


class Record:
    """Its matrices are over all states that ever existed, so a state that returns finds its past."""

    def __init__(self, states: int, half_life: float) -> None:
        self._decays = {
            "history": ("under_way", half_life),
            "history_short": ("under_way", 1.5),
            "history_long": ("under_way", 20),
            "onsets_short": ("own_onsets", 2),
            "onsets": ("own_onsets", 6),
            "onsets_long": ("own_onsets", 25),
            "force": ("force", 5),
            "deaths": ("deaths", 8),
            "months_in_dispute": ("months", 4),
            "late_onsets": ("lateness", 0.7),
            "original_onsets": ("original", 4),
            "initiated": ("initiated", 5),
        }
        self._sums = {name: np.zeros((states, states), np.float32) for name in self._decays}
        self._quiet_months = np.full((states, states), NEVER, np.float32)
        self._last_hostility, self._last_share = np.zeros((2, states, states), np.float32)
        self._years = np.zeros((states, states), np.uint16)  # A bit for each of the last years.

    def add(self, system: System) -> None:
        """The year after the last that was added."""
        block, events = np.ix_(system.places, system.places), _events(system)
        for name, (event, half_life) in self._decays.items():
            self._sums[name] *= 0.5 ** (1 / half_life)
            self._sums[name][block] += events[event]
        self._quiet_months = np.minimum(self._quiet_months + 12, NEVER)
        under_way = events["under_way"] == 1
        for last, now in (
            (self._quiet_months, 12 - events["last_month"]),
            (self._last_hostility, events["hostility"]),
            (self._last_share, events["share"]),
        ):
            # Where the year's hostility is not coded, the last that was is carried forward.
            last[block] = np.where(under_way & ~np.isnan(now), now, last[block])
        self._years <<= 1
        self._years[block] |= under_way

    def pairs(self) -> Matrices:
        initiated = self._sums["initiated"]
        return {name: np.log1p(total) for name, total in self._sums.items() if name != "initiated"} | {
            "mutual_initiation": np.log1p(np.minimum(initiated, initiated.T)),
            "dispute_last_year": (self._years & 1).astype(np.float32),
            "any_earlier_dispute": (self._last_share > 0).astype(np.float32),
            "years_of_last_ten": np.bitwise_count(self._years & 2**10 - 1).astype(np.float32),
            "quiet_months": self._quiet_months,
            "last_hostility": self._last_hostility,
            "last_share": self._last_share,
        }

    def states(self) -> Arrays:
        summed = {"activity_short": "onsets_short", "activity": "onsets", "activity_long": "onsets_long"}
        summed |= {"initiations": "initiated", "embroiled": "history_short"}
        summed |= {"deadly_activity": "deaths", "original_activity": "original_onsets"}
        return {name: np.log1p(self._sums[of].sum(axis=1)) for name, of in summed.items()} | {
            "targeted": np.log1p(self._sums["initiated"].sum(axis=0)),
            "recent_opponents": (self._quiet_months < 12 * RECENT_YEARS).sum(axis=1),
        }


def _events(system: System) -> Matrices:
    """An episode that outlasts the year looks like one that ends in its December, and neither shows its deaths."""
    spells, disputes = system.spells(schema.IN_DISPUTE_WITH), system.derive(ties.disputes)
    blank, onset = np.zeros((len(system),) * 2, np.float32), spells["from_year"] == system.year
    first = np.where(onset, np.nan_to_num(spells["start_month"], nan=1), 1)
    last = np.where(spells["to_year"] > system.year, 12, np.nan_to_num(spells["end_month"], nan=12))
    # A coalition's many pairs say less about each pair than a quarrel between two does.
    share = 1 / np.sqrt((spells["dispute"][:, None] == spells["dispute"]).sum(axis=1).clip(min=1))
    own_onsets = blank.copy()
    np.add.at(own_onsets, (spells["i"], spells["j"]), share * onset)
    of_episodes = {
        "under_way": 1,
        "share": share,
        "last_month": last,
        "months": (last - first + 1) / 12,
        "lateness": onset * first / 12,
        "original": onset & (spells["originators"] == 1),
        "deaths": (last < 12) & (spells["fatality"] > 0),
    }
    events = {name: ties.highest(blank, spells, values) for name, values in of_episodes.items()}
    events |= {
        "own_onsets": own_onsets + own_onsets.T,
        "hostility": disputes["hostility"],
        "force": (disputes["hostility"] >= FORCE).astype(np.float32),
        "initiated": (disputes["initiator"] == 1) * events["share"],
    }
    return {name: matrix * system.dyads for name, matrix in events.items()}
