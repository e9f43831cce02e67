"""What was known before a period, as a model gets it. Of the period itself, only its list of pairs is used."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.network.as_of import Lags, as_of
from westphalia.network.snapshot import Places
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.network.variable import Tally, Variable

Rows = Places | slice
ALL_ROWS = slice(None)


@dataclass(frozen=True, kw_only=True, eq=False)
class Features:
    """A period's inputs, which are NaN where they were not known.

    Attributes:
        period: Its label. `year` is the same.
        position: Its place in the network's timeline.
        units: A row per unit of the period, indexed by its id. `states` is the same.
        pairs: A row per pair that is predicted.
        ends: (2, pairs): each pair's two rows in `units`.
        directed: Whether the first of a pair sends.
    """

    period: Any
    position: int
    units: pd.DataFrame
    pairs: pd.DataFrame
    ends: Places
    directed: bool
    key_names: Keys = field(repr=False)
    earlier: "Features | None" = field(repr=False)
    left_out: Collection[str] = field(default=(), repr=False)
    """The inputs that `earlier` has and this has not."""

    @property
    def year(self) -> Any:
        return self.period

    @property
    def states(self) -> pd.DataFrame:
        return self.units

    @property
    def before(self) -> "Features | None":
        """The same for the period before."""
        return self.earlier and self.earlier.without(self.left_out)

    @property
    def keys(self) -> pd.DataFrame:
        """The period and the two ids, for each row of `pairs`."""
        ids = dict(zip(self.key_names.pair, self.units.index.to_numpy()[self.ends], strict=True))
        return pd.DataFrame({self.key_names.time: self.period, **ids})

    def table(self, rows: Rows = ALL_ROWS, names: Collection[str] | None = None) -> pd.DataFrame:
        """`pairs`, with each input of `units` as `min_X` and `max_X`, or as `X1` and `X2` if pairs have a direction.

        If one unit's value is unknown, so is the lower. `names` chooses among the inputs.
        """
        of_pairs, of_units = (
            list(frame) if names is None else [name for name in names if name in frame]
            for frame in (self.pairs, self.units)
        )
        first, second = values_of(self.units, of_units).take(self.ends[:, rows], axis=0)
        sides = (first, second) if self.directed else (np.minimum(first, second), np.fmax(first, second))
        columns = [*of_pairs, *side_names(of_units, directed=self.directed)]
        return pd.DataFrame(np.hstack([values_of(self.pairs, of_pairs, rows), *sides]), columns=columns)

    def without(self, names: Collection[str]) -> "Features":
        if not names:
            return self
        pairs, units = (frame.drop(columns=list(names), errors="ignore") for frame in (self.pairs, self.units))
        return replace(self, pairs=pairs, units=units, left_out=names)

    def only_rows(self, kept: NDArray[np.bool_]) -> "Features":
        if kept.all():
            return self
        return replace(self, pairs=self.pairs[kept].reset_index(drop=True), ends=self.ends[:, kept])

    def at_median(self, names: Collection[str], periods: int) -> "Features":
        """As if every pair and unit had had the median of these inputs, for so many periods."""
        pairs, units = (
            frame.assign(**{name: np.float32(frame[name].dropna().median()) for name in names if name in frame})
            for frame in (self.pairs, self.units)
        )
        earlier = self.earlier.at_median(names, periods - 1) if self.earlier and periods > 1 else None
        return replace(self, pairs=pairs, units=units, earlier=earlier)


def values_of(frame: pd.DataFrame, names: Sequence[str], rows: Rows = ALL_ROWS) -> NDArray[np.float32]:
    """(rows, names): a copy of these columns of `units` or `pairs`, without a new frame on the way."""
    return frame.to_numpy(np.float32)[rows][:, [frame.columns.get_loc(name) for name in names]]


def side_names(names: Sequence[str], *, directed: bool) -> list[str]:
    """The columns that `Features.table` makes of these inputs of units."""
    patterns = ("{}1", "{}2") if directed else ("min_{}", "max_{}")
    return [pattern.format(name) for pattern in patterns for name in names]


def features_of(
    network: TemporalNetwork, inputs: Sequence[Variable], lags: Lags, positions: range
) -> Iterator[Features]:
    """For each of these periods that has a pair to predict. An input of whole periods is a column of the pairs."""
    of_units = [variable for variable in inputs if variable.level == "unit"]
    of_pairs = [variable for variable in inputs if variable.level != "unit"]
    features = None
    _catch_up(network, inputs, lags, positions.start)
    for snapshot in map(network.snapshot, positions):
        if not (rows := snapshot.rows).any():
            continue
        pairs = [np.broadcast_to(as_of(snapshot, variable, lags), rows.shape)[rows] for variable in of_pairs]
        units = [as_of(snapshot, variable, lags) for variable in of_units]
        features = Features(
            period=snapshot.period,
            position=snapshot.position,
            units=_frame(units, of_units, pd.Index(snapshot.units, name=network.keys.unit)),
            pairs=_frame(pairs, of_pairs, pd.RangeIndex(rows.sum())),
            ends=np.stack(np.nonzero(rows)),
            directed=network.directed,
            key_names=network.keys,
            earlier=features,
        )
        yield features


def _catch_up(network: TemporalNetwork, inputs: Sequence[Variable], lags: Lags, start: int) -> None:
    """Take all tallies through the earlier periods together. One by one, each would derive those periods anew."""
    parts = (part.values for variable in inputs for part in variable.ingredients)
    tallies = list(dict.fromkeys(values for values in parts if isinstance(values, Tally)))
    nobody = network.snapshot(-1)
    for position in range(start - max(lags.covariates, lags.outcomes, *lags.by_source.values())):
        for tally in tallies:
            tally.through(position, nobody)


def _frame(columns: Sequence[NDArray[Any]], variables: Sequence[Variable], index: pd.Index) -> pd.DataFrame:
    values = np.array(columns, dtype=np.float32).reshape(len(columns), len(index)).T
    return pd.DataFrame(values, index, [variable.name for variable in variables], copy=False)
