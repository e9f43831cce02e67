"""How far each pair's month stands out from its own last twelve.

With `expected` the pair's average over the days observed in the twelve months before, the surprise of a `value` is
value * log(value / expected): the size of the month, times how steeply it rose. A pair that is as loud as ever has
none, and a pair with a few events has little, however rare they are. It is the leading term of the Poisson deviance.
The whole deviance favours steep rises in small pairs, and shows fewer crises. It orders pairs, and is no test.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.schema.months import from_period
from westphalia.states.monthly_network import MonthlySnapshot
from westphalia.states.months import Watched
from westphalia.words import count

BASELINE_MONTHS = 12
PRIOR_COUNT = 1
"""Added to each pair's past total, so that the first event of a quiet pair is not infinitely surprising."""


@dataclass(frozen=True)
class Alerts:
    """The pairs that rose most in one series and month."""

    series: str
    month: pd.Period
    pairs: pd.DataFrame
    """By `rank`: the two codes and names, `value`, `expected` and `surprise`. A single state is paired with itself."""
    baseline_months: int
    """How many of the twelve months before have data."""
    days_observed: float
    """The share of the month's own days."""
    is_provisional: bool
    without_baseline: int
    """The pairs that have a value above 0 and none before, and so cannot be ranked."""

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.baseline_months < BASELINE_MONTHS:
            notes.append(f"Only {count(self.baseline_months, 'month')} of the twelve before it had data.")
        if self.days_observed < 1:
            notes.append(f"{self.days_observed:.0%} of its days were observed, and `expected` is for those alone.")
        if self.is_provisional:
            notes.append("Its values are provisional, and the publisher will revise them.")
        if self.without_baseline:
            notes.append(
                f"Not ranked, for want of any earlier value: {count(self.without_baseline, 'pair')}. "
                "If a pair without a row had no events, add the table again with --fill 0."
            )
        return notes

    def to_frame(self) -> pd.DataFrame:
        """The pairs, with the series and the month in every row."""
        about = {"series": self.series, "year": self.month.year, "month": self.month.month}
        quality = {"days_observed": self.days_observed, "provisional": self.is_provisional}
        return self.pairs.assign(**about, **quality)[[*about, *self.pairs, *quality]]


def months_with_baseline(watched: Watched) -> list[pd.Period]:
    """The observed months that have another among the twelve before them."""
    return [month for month in watched.months if _baseline(watched, month)]


def rank_pairs(snapshot: MonthlySnapshot, watched: Watched, top: int) -> Alerts:
    """The `top` pairs of the snapshot's month, among those whose value is above what was expected."""
    month, baseline = snapshot.period, _baseline(watched, snapshot.period)
    if not watched.days_observed(month):
        raise WestphaliaError(f"{watched.name} has no data for {month}. It covers {watched.span}.")
    if not baseline:
        raise WestphaliaError(f"{watched.name} has no data for the year before {month}. It covers {watched.span}.")
    rows = np.eye(len(snapshot), dtype=bool) if watched.of_states else np.triu(snapshot.pairs)
    first, second = np.nonzero(rows)
    value, *past = (watched.matrix(one, snapshot.units)[rows] for one in (month, *baseline))
    # (months, pairs). A state has no quiet past from before it was one.
    were_members = np.array([_were_members(snapshot, one)[rows] for one in baseline])
    is_observed = ~np.isnan(past) & were_members
    exposure = np.array([watched.exposure(one) for one in baseline]) @ is_observed
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = (np.sum(past, axis=0, where=is_observed) + PRIOR_COUNT) / exposure * watched.exposure(month)
        surprise = value * np.log(value / expected)
    risen = np.flatnonzero(value > expected)
    chosen = risen[np.argsort(-surprise[risen], kind="stable")[:top]]
    pairs = snapshot.pair_keys(first[chosen], second[chosen]).drop(columns="month")
    pairs = pairs.assign(value=value[chosen], expected=expected[chosen], surprise=surprise[chosen])
    pairs.insert(0, "rank", np.arange(1, len(pairs) + 1))
    return Alerts(
        series=watched.name,
        month=month,
        pairs=pairs,
        baseline_months=len(baseline),
        days_observed=watched.days_observed(month),
        is_provisional=watched.coverage.is_provisional(from_period(month)),
        without_baseline=int(np.sum((value > 0) & (exposure == 0) & were_members.any(axis=0))),
    )


def _baseline(watched: Watched, month: pd.Period) -> list[pd.Period]:
    return [month - back for back in range(1, BASELINE_MONTHS + 1) if watched.days_observed(month - back)]


def _were_members(snapshot: MonthlySnapshot, month: pd.Period) -> np.ndarray:
    """(states, states): both of the snapshot's states were members in that month."""
    network = snapshot.network
    was_member = np.isin(snapshot.places, network.members(snapshot.position - (snapshot.period - month).n))
    return np.outer(was_member, was_member)
