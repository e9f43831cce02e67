"""The forecast's inputs from the disputes so far, of each pair and of each state. One that returns finds its past.

Saved models know these inputs by their names and their order.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

import numpy as np

from westphalia.network.as_of import PERIOD_BEFORE, as_of
from westphalia.network.snapshot import Snapshot
from westphalia.network.transforms import decayed
from westphalia.network.variable import Tally, Values, Variable, combined, derived
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import Matrices, pair_variable

DISPUTES, EPISODES = "dyadic_disputes", "IN_DISPUTE_WITH"
RECORD, ACTIVITY = "dispute record", "dispute activity"
FORCE = 4
NEVER = 2400
"""Months since the last dispute, for a pair that has had none."""
RECENT_YEARS = 5


def dispute_history(half_life: float) -> list[Variable]:
    def summed(name: str, event: str, half_life: float) -> Variable:
        return _input(name, RECORD, np.log1p, decayed(_event(event), half_life))

    def of_states(name: str, event: str, half_life: float, axis: int = 1) -> Variable:
        values = partial(_with_all_others, _event(event), axis)
        yearly = derived(name, name, _event(event), level="unit", values=values)
        return _input(name, ACTIVITY, np.log1p, decayed(yearly, half_life))

    def tally(name: str, values: Tally, theme: str = RECORD) -> Variable:
        return derived(name, name, _event("under_way"), values=values, level=values.level, theme=theme)

    years = tally("years", Tally("pair", _shift_years))
    last_share = tally("last_share", Tally("pair", partial(_keep_last, "share")))
    quiet = Tally("pair", _count_months, start=(NEVER,))
    return [
        summed("history", "under_way", half_life),
        summed("history_short", "under_way", 1.5),
        summed("history_long", "under_way", 20),
        summed("onsets_short", "onsets", 2),
        summed("onsets", "onsets", 6),
        summed("onsets_long", "onsets", 25),
        summed("force", "force", 5),
        summed("deaths", "deaths", 8),
        summed("months_in_dispute", "months", 4),
        summed("late_onsets", "lateness", 0.7),
        summed("original_onsets", "original", 4),
        _input("mutual_initiation", RECORD, _both_ways, decayed(_event("initiated"), 5)),
        _input("dispute_last_year", RECORD, lambda bits: bits.astype(np.uint16) & 1, years),
        _input("any_earlier_dispute", RECORD, np.sign, last_share),
        _input("years_of_last_ten", RECORD, lambda bits: np.bitwise_count(bits.astype(np.uint16)), years),
        tally("quiet_months", quiet),
        tally("last_hostility", Tally("pair", partial(_keep_last, "hostility"))),
        last_share,
        of_states("activity_short", "onsets", 2),
        of_states("activity", "onsets", 6),
        of_states("activity_long", "onsets", 25),
        of_states("initiations", "initiated", 5),
        of_states("embroiled", "under_way", 1.5),
        of_states("deadly_activity", "deaths", 8),
        of_states("original_activity", "original", 4),
        of_states("targeted", "initiated", 5, axis=0),
        tally("recent_opponents", _RecentOpponents("unit", quiet.step, quiet_months=quiet), ACTIVITY),
    ]


def _input(name: str, theme: str, compute: Callable[..., Values], *parts: Variable) -> Variable:
    return combined(name, name, compute, *parts, theme=theme)


def _event(name: str) -> Variable:
    reads = Reads(relationships=(EPISODES,), with_months=(EPISODES,))
    values = _deaths_that_became_known if name == "deaths" else lambda snapshot: snapshot.derive(_events)[name]
    return pair_variable(name, "float", name, source=DISPUTES, role="outcome", reads=reads, values=values)


def _events(snapshot: StateSnapshot) -> Matrices:
    """At the end of a year, an episode that will outlast it looks like one that ends in its December."""
    spells, blank, year = snapshot.spells(EPISODES), snapshot.blank(DISPUTES), snapshot.year
    onset = spells["from_year"] == year
    first = np.where(onset, np.nan_to_num(spells["start_month"], nan=1), 1)
    last = np.where(spells["to_year"] > year, 12, np.nan_to_num(spells["end_month"], nan=12))
    # A coalition's many pairs say less about each pair than a quarrel between two does.
    share = 1 / np.sqrt((spells["dispute"][:, None] == spells["dispute"]).sum(axis=1).clip(min=1))
    onsets = blank.copy()
    np.add.at(onsets, (spells["i"], spells["j"]), share * onset)
    of_episodes = {
        "under_way": 1,
        "share": share,
        "last_month": last,
        "months": (last - first + 1) / 12,
        "lateness": onset * first / 12,
        "original": onset & (spells["originators"] == 1),
        "deaths": (last < 12) & (spells["fatality"] > 0),
    }
    events = {name: highest(blank, spells, values) for name, values in of_episodes.items()}
    hostility = snapshot.unmasked("hostility")
    return events | {
        "onsets": onsets + onsets.T,
        "hostility": hostility,
        "force": (hostility >= FORCE).astype(np.float32),
        "initiated": (snapshot.unmasked("initiator") == 1) * events["share"],
    }


def _december_deaths(snapshot: StateSnapshot) -> Values:
    spells = snapshot.spells(EPISODES)
    ends_in_december = (spells["to_year"] == snapshot.year) & ~(spells["end_month"] < 12)
    return highest(snapshot.blank(DISPUTES), spells, ends_in_december & (spells["fatality"] > 0))


_DECEMBER_DEATHS = pair_variable(
    "december_deaths", "flag", "", source=DISPUTES, role="outcome", reads=Reads(), values=_december_deaths
)


def _deaths_that_became_known(snapshot: StateSnapshot) -> Values:
    """That an episode ended in December, and so its deaths, is known only in the next year."""
    return np.fmax(snapshot.derive(_events)["deaths"], as_of(snapshot, _DECEMBER_DEATHS, PERIOD_BEFORE))


def _with_all_others(event: Variable, axis: int, snapshot: Snapshot) -> Values:
    return np.nansum(snapshot.unmasked(event), axis=axis, where=snapshot.pairs)


def _both_ways(initiated: Values) -> Values:
    return np.log1p(np.minimum(initiated, initiated.T))


def _in_dispute(snapshot: Snapshot, event: str) -> tuple[tuple[int | np.ndarray, ...], Values]:
    """The index among a tally's totals of the pairs that are in dispute and have a value, and their values."""
    events = cast(StateSnapshot, snapshot).derive(_events)
    first, second = np.nonzero((events["under_way"] == 1) & snapshot.pairs & ~np.isnan(events[event]))
    return (0, snapshot.places[first], snapshot.places[second]), events[event][first, second]


def _keep_last(event: str, totals: Values, snapshot: Snapshot) -> None:
    pairs, values = _in_dispute(snapshot, event)
    totals[pairs] = values


def _count_months(totals: Values, snapshot: Snapshot) -> None:
    pairs, last_month = _in_dispute(snapshot, "last_month")
    np.minimum(totals + 12, NEVER, out=totals)
    totals[pairs] = 12 - last_month


def _shift_years(totals: Values, snapshot: Snapshot) -> None:
    """A bit for each of the last ten years."""
    totals[:] = (totals.astype(np.uint16) << 1) & (2**10 - 1)
    totals[_in_dispute(snapshot, "under_way")[0]] += 1


@dataclass(frozen=True, eq=False)
class _RecentOpponents(Tally):
    """Among all states that ever existed, since an opponent may have left the system."""

    quiet_months: Tally = field(kw_only=True)

    def through(self, position: int, snapshot: Snapshot) -> Values:
        months = snapshot.network.totals(self.quiet_months, position)[0]
        return (months[snapshot.places] < 12 * RECENT_YEARS).sum(axis=1)
