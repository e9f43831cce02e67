"""Which months a user's monthly table covers, how much of each, and for which states."""

from collections import Counter
from collections.abc import Collection, Sequence
from copy import copy
from datetime import date

import pandas as pd

from westphalia.ingest.user_tables.choices import Account, Choices
from westphalia.ingest.user_tables.layout import Layout
from westphalia.ingest.user_tables.months import Calendar
from westphalia.ingest.user_tables.placing import Placed
from westphalia.ingest.user_tables.rows import STATES
from westphalia.ingest.user_tables.shapes import MONTH
from westphalia.schema.months import MonthCoverage, as_period, from_period, month_number
from westphalia.states.state_index import StateIndex
from westphalia.words import count, some

DAILY = 0.5
"""A file is taken for daily data if it has rows on this share of its days, and else for rare events."""


def standing_in(index: StateIndex, last_year: int) -> StateIndex:
    """The index with its last states as members until this year."""
    listed_until = index.last_year
    last_states = [ccode for ccode, year in index.members if year == listed_until]
    later = copy(index)
    later.members = index.members | {
        (ccode, year) for year in range(listed_until + 1, last_year + 1) for ccode in last_states
    }
    return later


def months_covered(
    given: Collection[int], years: Sequence[int], calendar: Calendar, choices: Choices, account: Account
) -> MonthCoverage:
    """From the first of the `given` months, which have a state's row, to the last. `years` are the table's."""
    # A row that is not aggregated stands for its whole month, whatever its day.
    days = Counter(month for month, _ in calendar.days) if choices.aggregate else Counter[int]()
    shares = {month: number / as_period(month).days_in_month for month, number in days.items()}
    is_rare = bool(days) and _density(calendar.days) < DAILY
    first, last = min(given), max(given)
    if choices.gaps == "quiet" or (is_rare and not choices.gaps):
        if not choices.gaps:
            account.notes.append(
                "Most days have no row, so the rows are taken for rare events, and every month as observed in whole. "
                "If such days were not observed, pass --gaps missing."
            )
        if choices.years:
            this_month = from_period(pd.Period(date.today(), "M"))
            first, last = month_number(years[0], 1), max(last, min(month_number(years[-1], 12), this_month))
        return MonthCoverage(dict.fromkeys(_months(first, last), 1.0))
    listed = {month_number(*dated[:2]) for dated in calendar.dates.values() if dated}
    observed = {month: shares.get(month, 1.0) for month in _months(first, last) if month in listed}
    _tell_gaps(observed, [month for month in _months(first, last) if month not in listed], days, account)
    return MonthCoverage(observed)


def span_of(coverage: MonthCoverage) -> str:
    """As in "2018-01 to 2024-02"."""
    ends = dict.fromkeys((min(coverage.observed), max(coverage.observed)))
    return " to ".join(str(as_period(month)) for month in ends)


def tell_absent(
    placed: Placed, layout: Layout, fill: float | None, months: Sequence[int], index: StateIndex, account: Account
) -> None:
    """What a state or pair without a row has. Files of events leave out the quiet months, so this matters there."""
    subject, states = "pair" if layout.sides == 2 else "state", STATES[: layout.sides]
    if fill is None:
        given = placed.rows.select(*states, MONTH).unique()
        if len(given) < given.select(states).n_unique() * len(months):
            account.notes.append(
                f"A {subject} without a row in a month is missing there. If that means no events, pass --fill 0."
            )
        return
    account.reading.append(f"Filled: {fill:g} for each {subject} without a row in a covered month.")
    years = {month // 100 for month in months}
    members = {ccode for ccode, year in index.members if year in years}
    unseen = sorted(members.difference(*(placed.rows[state].unique() for state in states)))
    if unseen:
        names = some([index.names[ccode] for ccode in unseen], 8)
        account.notes.append(f"Filled throughout, without a single row: {count(len(unseen), 'state')} ({names}).")


def _months(first: int, last: int) -> list[int]:
    return [from_period(period) for period in pd.period_range(as_period(first), as_period(last))]


def _density(days: Collection[tuple[int, int]]) -> float:
    """The share of days with a row, from the first to the last. Months without any row do not count."""
    (_, first_day), (last_month, last_day) = min(days), max(days)
    length = sum(as_period(month).days_in_month for month in {month for month, _ in days} - {last_month})
    return len(days) / (length + last_day - first_day + 1)


def _tell_gaps(observed: dict[int, float], absent: Sequence[int], days: Counter[int], account: Account) -> None:
    gaps = []
    if absent:
        gaps.append(f"Missing, as the file has no row in them: {some([as_period(month) for month in absent], 5)}.")
    if partial := sorted((month for month in observed if observed[month] < 1), key=observed.__getitem__):
        listed = [f"{as_period(month)} ({days[month]} of {as_period(month).days_in_month} days)" for month in partial]
        gaps.append(
            f"Observed in part, as the file has no row on some days: {count(len(partial), 'month')}. "
            f"Their values are not scaled up: {some(listed, 3)}."
        )
    if gaps:
        account.notes.append(f"{' '.join(gaps)} If nothing happened then, pass --gaps quiet.")
