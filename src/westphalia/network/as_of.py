"""What was known when. Every lag, horizon and carried value goes through `as_of`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from westphalia.network.catalogue import Name
from westphalia.network.snapshot import Snapshot
from westphalia.network.variable import Combination, Constant, Role, Tally, Values, Variable


@dataclass(frozen=True, kw_only=True)
class Lags:
    """By how many periods the values are older than the period for which they are wanted.

    What is known at the start of a period rests on the outcomes before it, so it is one period younger than they are.
    """

    covariates: int
    outcomes: int
    by_source: Mapping[str, int] = field(default_factory=dict)
    """In place of those two, for all of a source's variables."""
    longest_gap: float | None = None
    """A missing covariate takes its last known value, for up to so many periods. By default it stays missing."""
    with_hindsight: bool = False
    """An earlier period's value is used even if it was not yet settled then, as by a model that only describes."""

    def of(self, variable: Variable, role: Role | None = None) -> int:
        role = role or variable.role
        lag = self.by_source.get(variable.source, self.covariates if role == "covariate" else self.outcomes)
        return max(lag - 1, 0) if role == "known" else lag


SAME_PERIOD = Lags(covariates=0, outcomes=0)
LAGGED_COVARIATES = Lags(covariates=1, outcomes=0, with_hindsight=True)
"""For a panel, which has the period's own outcomes beside the circumstances of the one before."""
LAGGED_OUTCOMES = Lags(covariates=0, outcomes=1, with_hindsight=True)
"""For a description of the period, whose own outcomes must not be among its inputs."""
PERIOD_BEFORE = Lags(covariates=1, outcomes=1)
"""For a model of the period's outcomes from what was known when it began."""


def as_of(snapshot: Snapshot, variable: Name, lags: Lags) -> Values:
    """A variable's values as they were known `lags` earlier, for the snapshot's units.

    They are missing for a unit or a pair that did not exist then, and where they were not yet settled.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> network = legislature()
        >>> before = as_of(network.at(3), "age", PERIOD_BEFORE)
        >>> set((network.at(3)["age"] - before)[~np.isnan(before)].tolist())
        {2.0}
    """
    variable = snapshot.network.variables[variable]
    return snapshot.masked(_taken(snapshot, variable, lags, variable.role))


def settled_by(snapshot: Snapshot, variable: Name, cutoff: int) -> Values:
    """The period's own values as they were known at the end of the period at position `cutoff`: a model's labels."""
    values = snapshot.settled(variable, within=cutoff - snapshot.position)
    return values if cutoff >= snapshot.position else np.full_like(values, np.nan)


def existed(snapshot: Snapshot, lag: int = 1) -> NDArray[np.bool_]:
    """(units, units): the pair was one so many periods earlier."""
    earlier = snapshot.network.snapshot(snapshot.position - lag)
    return _aligned(np.where(earlier.pairs, 1.0, np.nan), earlier, snapshot) == 1


def _taken(snapshot: Snapshot, variable: Variable, lags: Lags, role: Role) -> Values:
    network, lag = snapshot.network, lags.of(variable, role)
    match variable.values:
        case Constant():
            return snapshot.unmasked(variable)
        case Combination(inputs, combine):
            # All that an outcome is made from is as old as an outcome.
            roles = [role if role == "outcome" else part.role for part in inputs]
            return combine(*(_taken(snapshot, part, lags, as_a) for part, as_a in zip(inputs, roles, strict=True)))
    if role == "covariate" and lags.longest_gap is not None and not isinstance(variable.values, Tally):
        variable = network.carried(variable, lags.longest_gap)
    if isinstance(variable.values, Tally):
        return variable.values.through(snapshot.position - lag, snapshot)
    if lag == 0:
        return snapshot.unmasked(variable)
    earlier = network.snapshot(snapshot.position - lag)
    return _aligned(earlier[variable] if lags.with_hindsight else earlier.settled(variable), earlier, snapshot)


def _aligned(values: Values, earlier: Snapshot, snapshot: Snapshot) -> Values:
    """Another period's values for this one's units."""
    if not values.ndim or np.array_equal(earlier.places, snapshot.places):
        return values
    padded = np.pad(values, (0, 1), constant_values=np.nan)  # A unit that was absent is at -1.
    return padded[np.ix_(*[earlier.positions(snapshot.units)] * values.ndim)]
