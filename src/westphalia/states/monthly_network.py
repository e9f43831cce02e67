"""The state system month by month: the monthly series, and any yearly variable as it stood when the year began."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.network import transforms
from westphalia.network.as_of import PERIOD_BEFORE, as_of
from westphalia.network.catalogue import Catalogue
from westphalia.network.conversions import Tie
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable, combined, derived
from westphalia.schema.elements import family
from westphalia.schema.months import MonthlySeries, as_period, from_period
from westphalia.states.history import History
from westphalia.states.months import ENOUGH_DAYS, MonthsLike, monthly_values, select_months
from westphalia.states.network import KEYS, StateNetwork
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot
from westphalia.states.variables import GraphVariable
from westphalia.words import some


class MonthlySnapshot(Snapshot):
    """Its states are those that were members on a day of the month."""

    network: "MonthlyNetwork"

    @property
    def month(self) -> int:
        """YYYYMM."""
        return from_period(self.period)

    @property
    def of_year(self) -> StateSnapshot:
        """Its year's snapshot, of which nothing is known if that is past the state list."""
        return self.network.yearly.snapshot(self.period.year - self.network.history.years.first)

    @property
    def listed_year(self) -> StateSnapshot:
        """Its year's snapshot, or that of the state list's last year."""
        return self.network.yearly.snapshot(min(self.of_year.position, self.network.yearly.positions[-1]))

    @cached_property
    def pairs(self) -> NDArray[np.bool_]:
        """(states, states): the two were members on at least one common day."""
        return self.from_year(self.listed_year.pairs)

    def from_year(self, values: NDArray[Any]) -> NDArray[Any]:
        """This month's part of an array over the states of its year."""
        return values[np.ix_(*[self.listed_year.positions(self.units)] * values.ndim)]


class MonthlyNetwork(TemporalNetwork):
    """Its periods are pandas' monthly `Period`s, from the first that a series covers to the last.

    Past the end of the state list, the states of its last day stand in.
    """

    snapshot_type = MonthlySnapshot

    def __init__(self, history: History, yearly: Sequence[Variable] = ()) -> None:
        """`yearly` are variables of the `StateNetwork`, to have beside the monthly series."""
        self.history, self.yearly = history, StateNetwork(history, attributes=())
        timeline = monthly_timeline(history)
        rows, states = [_members(history, month) for month in timeline], history.state_years
        monthly = monthly_catalogue(history.monthly).declared()
        of_pairs = [variable for variable in monthly if variable.level == "pair" and variable.name in history.monthly]
        super().__init__(
            keys=replace(KEYS, time="month", period_noun="month"),
            timeline=timeline,
            units=history.ccodes,
            members=[np.searchsorted(history.ccodes, states["ccode"][of_month]) for of_month in rows],
            names=[states["name"][of_month] for of_month in rows],
            variables=Catalogue([*monthly, *map(at_start_of_year, yearly)], "state", "month"),
            ties=[Tie(variable.name, (variable,)) for variable in of_pairs],
        )
        self.notes = tuple(self.notes_on(history.monthly.values()))

    def between(self, periods: MonthsLike) -> Self:
        network = super().between(periods)
        network.notes = tuple(network.notes_on(self.history.monthly.values()))
        return network

    def select(self, wanted: MonthsLike) -> range:
        months = select_months(wanted, self.timeline[self.positions.start : self.positions.stop])
        return range(self.timeline.get_loc(months[0]), self.timeline.get_loc(months[-1]) + 1)

    def snapshot(self, position: int) -> MonthlySnapshot:
        return cast(MonthlySnapshot, super().snapshot(position))

    def at(self, period: Any) -> MonthlySnapshot:
        return cast(MonthlySnapshot, super().at(period))

    def notes_on(self, series: Iterable[MonthlySeries]) -> Iterator[str]:
        """What to know of the chosen months, and of these series in them."""
        months, last_year = list(map(from_period, self.periods)), self.history.years.last
        if months[-1] // 100 > last_year:
            yield f"The state list ends in {last_year}. Its last states stand in for the months after it."
        stored = self.history.derive(monthly_values)
        for source, coverage in {one.owner or one.name: stored[one.name].coverage for one in series}.items():
            if missing := [month for month in months if coverage.observed.get(month, 0) < ENOUGH_DAYS]:
                yield f"Values of {source} are missing, not 0, in months that it does not cover: {_runs(missing)}."
            if provisional := [month for month in months if coverage.is_provisional(month)]:
                yield f"Values of {source} are provisional from {as_period(provisional[0])}, and will be revised."


def monthly_timeline(history: History) -> pd.PeriodIndex:
    """From the first month that a series covers, within the state list's years, to the last."""
    stored = history.derive(monthly_values).values()
    covered = [month for series in stored for month in series.coverage.observed if month // 100 >= history.years.first]
    if not covered:
        raise WestphaliaError(
            "There is no monthly data. Run `westphalia load ucdp_events`, or add a table of your own."
        )
    return pd.period_range(as_period(min(covered)), as_period(max(covered)), freq="M")


def monthly_catalogue(series: Mapping[str, MonthlySeries]) -> Catalogue:
    """Each series, the sums that are watched, and for each source how far a month can be trusted."""
    stored = {name: _stored(one) for name, one in series.items()}
    variables: list[Variable] = []
    for variable in stored.values():
        variables += [variable] if variable.symmetric else [variable, transforms.reverse(variable, "state")]
    for name in dict.fromkeys(one.watched_as for one in series.values() if one.watched_as not in {"", *series}):
        parts = [stored[one.name] for one in series.values() if one.watched_as == name]
        meaning = f"{' and '.join(part.name for part in parts)}, in both directions"
        variables.append(combined(name, meaning, partial(_total, parts), *parts, symmetric=True))
    by_source = {one.owner: one for one in series.values() if one.owner}
    for source, one in by_source.items():
        table = source.rpartition(":")[2]  # A user's table may be named like one of our sources.
        variables += _quality(one, prefix=f"{table}_own" if table != source and table in by_source else table)
    return Catalogue(variables, "state", "month")


def at_start_of_year(variable: Variable) -> Variable:
    """A yearly variable for months. It is of the year before, as the month's own year would tell of later months."""

    def values(snapshot: Any) -> Values:
        return snapshot.from_year(as_of(snapshot.of_year, variable, PERIOD_BEFORE))

    when = "at the start of the year" if variable.role == "known" else "in the year before"
    scale = {"categories": variable.categories, "is_code": variable.is_code, "is_distance": variable.is_distance}
    # Only what it is read from is kept, since its values are settled, and no longer a tally of years.
    parts = (replace(part, delay=None, made_from=()) for part in variable.ingredients)
    timed = derived(variable.name, f"{variable.meaning}, {when}", variable, values=values, role="known", **scale)
    return replace(timed, listed="default", made_from=tuple(parts))


def _members(history: History, month: pd.Period) -> NDArray[np.intp]:
    """Their rows in the table of state-years."""
    states, year = history.state_years, min(month.year, history.years.last)
    rows = np.flatnonzero(states["year"] == year)
    entered, left = states["start_date"][rows], states["end_date"][rows]
    if month.start_time > left.max():
        return rows[left == left.max()]
    return rows[(entered <= month.end_time) & (left >= month.start_time)]


def _stored(series: MonthlySeries) -> Variable:
    def values(snapshot: MonthlySnapshot) -> Values:
        stored = snapshot.network.history.derive(monthly_values)[series.name]
        matrix = stored.matrix(snapshot.month, snapshot.units)
        if 0 < stored.coverage.observed.get(snapshot.month, 0) < ENOUGH_DAYS:
            matrix[:] = np.nan
        return matrix.diagonal() if series.of_states else matrix

    is_one_way = not (series.symmetric or series.of_states)
    return GraphVariable(
        name=series.name,
        meaning=f"{series.meaning}, from state 1 to state 2" if is_one_way else series.meaning,
        level="unit" if series.of_states else "pair",
        role="covariate" if family(series.owner) in {"user", ""} else "outcome",
        kind=cast(Any, series.kind),
        unit=series.unit,
        symmetric=not is_one_way,
        source=series.owner,
        theme="events",
        reads=Reads(monthly=(series.name,)),
        values=values,
    )


def _total(parts: Sequence[Variable], *values: Values) -> Values:
    """Missing if any part is, since a model would take a partial sum for the whole. Alerts count what there is."""
    both_ways = (one if part.symmetric else one + one.T for part, one in zip(parts, values, strict=True))
    return np.sum(list(both_ways), axis=0)


def _quality(series: MonthlySeries, prefix: str) -> Iterator[Variable]:
    """Of the series' source, where it has months that are partly observed, or provisional."""
    coverage, stored = series.coverage, _stored(series)
    declare = partial(derived, level="period", unit="", symmetric=True)
    if any(share < 1 for share in coverage.observed.values()):
        yield declare(
            f"{prefix}_days_observed",
            f"The share of the month's days that {prefix} observed",
            stored,
            kind="float",
            values=lambda snapshot: np.asarray(coverage.observed.get(snapshot.month, 0.0)),
        )
    if coverage.provisional_from:
        yield declare(
            f"{prefix}_provisional",
            f"The month's values from {prefix} will still be revised",
            stored,
            kind="flag",
            values=lambda snapshot: np.asarray(
                coverage.is_provisional(snapshot.month) if snapshot.month in coverage.observed else np.nan
            ),
        )


def _runs(months: Sequence[int]) -> str:
    """As in "2019-03, 2020-01 to 2020-06"."""
    periods = pd.Series(map(as_period, months))
    runs = periods.groupby(periods.astype("int64") - periods.index).agg(["first", "last"])
    return some([str(first) if first == last else f"{first} to {last}" for first, last in runs.to_numpy()], 4)
