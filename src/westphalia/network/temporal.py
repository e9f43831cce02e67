"""The temporal network: units that enter and leave, ordered periods, and variables that are computed when asked for."""

import copy
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.network import periods, transforms
from westphalia.network.catalogue import Catalogue, Name, Names
from westphalia.network.columns import Columns
from westphalia.network.conversions import Tie
from westphalia.network.panel import panel_frame
from westphalia.network.periods import PeriodsLike
from westphalia.network.snapshot import Places, Snapshot
from westphalia.network.variable import DIMENSIONS, Level, Role, Tally, Values, Variable
from westphalia.words import count

MOST_UNITS = 10_000
"""Over all periods. A matrix of so many has 800 MB."""
KEPT_SNAPSHOTS = 8
"""Each holds every matrix that was asked of it, so only the last few that were used stay in memory."""
KEPT_TOTALS = 3
"""Of a tally's last periods. To go back further, it starts again."""
CHECKPOINT_EVERY = 5
RowFilter = Callable[[Snapshot], NDArray[np.bool_]]


@dataclass(frozen=True, kw_only=True)
class Keys:
    """What the columns that identify a row are called, and the words for its units and periods."""

    unit: str
    pair: tuple[str, str]
    time: str
    unit_noun: str = "unit"
    period_noun: str = "period"


class TemporalNetwork:
    """Units and their ties over time. Make one with `from_frames`, or with `westphalia.connect().network()`.

    Attributes:
        variables: The `Catalogue`, which also finds names such as `x1`, `min_x` and `degree_x`.
        periods: The labels of the chosen periods, in order.
        timeline: Those of all periods with data. Lags and histories look back into it, before the chosen periods.
        units: The ids of all units that are ever there, ascending.
        directed: Whether a pair has a row for each direction, in which unit 1 sends.
        notes: What to know of how it was made.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> network = legislature(seats=20, terms=6).between("2:5")
        >>> network.periods, len(network.panel())
        ((2, 3, 4, 5), 760)
    """

    snapshot_type: type[Snapshot] = Snapshot

    def __init__(
        self,
        *,
        keys: Keys,
        timeline: pd.Index,
        units: NDArray[Any],
        members: Sequence[Places],
        variables: Catalogue,
        directed: bool = False,
        names: Sequence[NDArray[np.object_]] | None = None,
        ties: Sequence[Tie] = (),
        notes: Sequence[str] = (),
    ) -> None:
        """`members` has each period's places in `units`, ascending, and `names` has what those were called."""
        self.keys, self.timeline, self.units = keys, timeline, units
        self.variables, self.directed, self.ties, self.notes = variables, directed, tuple(ties), tuple(notes)
        self.positions = range(len(timeline))
        """Those of the chosen periods in the timeline."""
        self.filters: tuple[RowFilter, ...] = ()
        self.checkpoints: dict[Tally, dict[int, Values]] | None = None
        """If set, each tally is kept here for every few periods, and the network's copies go on from the nearest."""
        self._members, self._names = members, names
        self._forget()

    @staticmethod
    def from_frames(
        pairs: pd.DataFrame,
        units: pd.DataFrame | None = None,
        *,
        pair: tuple[str, str],
        unit: str | None = None,
        time: str | None = None,
        directed: bool = False,
        fill: float | None = None,
        roles: Mapping[str, Role] | None = None,
        hindsight: str | Sequence[str] = (),
        distances: str | Sequence[str] = (),
    ) -> "TemporalNetwork":
        """A network from a table of pairs and, if there is one, a table of units. It needs no database.

        Every other column becomes a variable: a flag if it holds only 0 and 1, a category if it holds text.

        Args:
            pairs: A row per pair and period.
            units: A row per unit and period, which also says who is there when. Without the time column, a row per
                unit, of values that never change. Its column `name` has the units' names.
            pair: The two columns of ids in `pairs`. In a directed network the first sends.
            unit: The column of ids in `units`.
            time: The column of periods: numbers, dates, an ordered Categorical, or text such as "wave 2". None means
                that there is one period.
            directed: Whether a row speaks for one direction only.
            fill: The value of a pair that has no row, as 0 in a list of ties. By default it is missing, and so it
                always is in a distance or a category.
            roles: "outcome" or "known" for columns that are no "covariate". A forecast takes a column that is known
                at the start of its period from that same period, and every other from an earlier one.
            hindsight: The columns that were coded with knowledge of later periods.
            distances: The columns of `pairs` in which small values are close ties.

        Example:
            >>> pairs = pd.DataFrame({"a": list("xxy"), "b": list("yzz"), "wave": [1, 1, 2], "calls": [3, 1, 2]})
            >>> network = TemporalNetwork.from_frames(pairs, pair=("a", "b"), time="wave")
            >>> network.at(1)["calls"][0].tolist()
            [nan, 3.0, 1.0]
        """
        from westphalia.network.frames import network_from

        hindsight, distances = ([names] if isinstance(names, str) else names for names in (hindsight, distances))
        columns = Columns(pair=pair, unit=unit, time=time, roles=roles or {}, hindsight=hindsight, distances=distances)
        return network_from(pairs, units, columns, directed=directed, fill=fill)

    def __repr__(self) -> str:
        size = f"{count(len(self.periods), self.keys.period_noun)}, {self.span()}"
        units = count(len(np.unique(np.concatenate([self.members(at) for at in self.positions]))), self.keys.unit_noun)
        direction = "directed" if self.directed else "undirected"
        heading = f"<TemporalNetwork, {direction}: {units} in {size}; {count(len(self.variables), 'variable')}>"
        return "\n".join([heading, *self.notes])

    def __iter__(self) -> Iterator[Snapshot]:
        return map(self.snapshot, self.positions)

    @property
    def periods(self) -> tuple[Any, ...]:
        return tuple(self.timeline[self.positions.start : self.positions.stop].tolist())

    @property
    def attributes(self) -> list[Variable]:
        """The units' variables that a snapshot has as its node features."""
        return [variable for variable in self.variables.declared("unit") if variable.kind != "category"]

    def at(self, period: Any) -> Snapshot:
        """The snapshot of one period.

        Args:
            period: Its label, such as 1990.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> legislature(seats=20).at(3)["age"].shape
            (20,)
        """
        return self.snapshot(self.select(period)[-1])

    def panel(
        self, columns: Names | None = None, *, level: Level = "pair", lag: bool = False, periods: PeriodsLike = None
    ) -> pd.DataFrame:
        """A row per pair and period, or per unit and period, or per period.

        Args:
            columns: Variables by name; by default the usual ones. For pairs, a unit's `x` gives `x1` and `x2`.
            level: What a row describes.
            lag: Take the covariates from the period before. They are missing for a pair that did not exist then.
            periods: Only these, as in "100:117".

        Example:
            >>> from westphalia.network.examples import legislature
            >>> legislature().panel(["tie", "same_party", "degree_tie"]).columns[-4:].tolist()
            ['tie', 'same_party', 'degree_tie1', 'degree_tie2']
        """
        return panel_frame(self.between(periods), columns, level, lag=lag)

    def between(self, periods: PeriodsLike) -> Self:
        """The same network with only these periods chosen. Lags still reach the earlier ones.

        Args:
            periods: One period, or the first and the last, as in "100:117". Either end may be left out.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> legislature().between("10:").periods
            (10, 11, 12)
        """
        return self._changed(positions=self.select(periods))

    def where(self, keep: Name | RowFilter) -> Self:
        """The same network, in which only some pairs are rows of a panel or a model. All ties are still there.

        Args:
            keep: A flag of pairs, or a function from a snapshot to a (units, units) mask.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> legislature().where("same_party").panel("same_party")["same_party"].min().item()
            1
        """
        if not callable(keep):
            return self.where(partial(_is_set, self.variables.find(keep, "pair")))
        return self._changed(filters=(*self.filters, keep))

    def as_directed(self) -> Self:
        """The same network with each pair in both orders.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> len(legislature(seats=10, terms=1).as_directed().panel())
            90
        """
        return self._changed(directed=True)

    def with_variables(self, *variables: Variable) -> Self:
        """The same network with more variables, each in place of any that has its name and level.

        Args:
            variables: Your own `Variable`s, or the `variables` of a method's result.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> decades = Variable(
            ...     name="decades", meaning="Age in decades", level="unit", role="known",
            ...     values=lambda snapshot: snapshot["age"] / 10,
            ... )
            >>> legislature().with_variables(decades).panel("min_decades").columns[-1]
            'min_decades'
        """
        return self._changed(variables=self.variables.with_variables(*variables))

    def with_outcome(self, name: Name) -> Self:
        """The same network, in which this variable is an outcome: a lagged panel has it from the row's own period.

        Args:
            name: The variable.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> legislature().with_outcome("committee").variables["committee"].role
            'outcome'
        """
        variable = self.variables[name]
        return self.with_variables(variable if variable.role == "outcome" else replace(variable, role="outcome"))

    def select(self, wanted: PeriodsLike) -> range:
        """The positions of these periods, among the chosen ones."""
        return periods.select(self.timeline, wanted, self.positions, self.keys.period_noun)

    def label(self, position: int) -> Any:
        return periods.label_at(self.timeline, position)

    def span(self, positions: Sequence[int] | None = None) -> str:
        """The first and the last of these periods, or of the chosen ones, for a sentence."""
        positions = self.positions if positions is None else positions
        return periods.span(self.label(positions[0]), self.label(positions[-1]))

    def members(self, position: int) -> Places:
        return self._members[min(position, len(self.timeline) - 1)] if position >= 0 else np.zeros(0, np.intp)

    def names(self, position: int) -> NDArray[np.object_] | None:
        """None if the units have no names."""
        if self._names is None:
            return None
        return self._names[min(position, len(self.timeline) - 1)] if position >= 0 else np.zeros(0, object)

    def snapshot(self, position: int) -> Snapshot:
        """By its position in the timeline, which may also be before the first period or after the last."""
        with self._lock:
            snapshot = self._snapshots.pop(position, None)
            self._snapshots[position] = self.snapshot_type(self, position) if snapshot is None else snapshot
            if len(self._snapshots) > KEPT_SNAPSHOTS:
                del self._snapshots[next(iter(self._snapshots))]
            return self._snapshots[position]

    def totals(self, tally: Tally, position: int) -> Values:
        """A tally at the end of that period, for all units. Going through the periods in order is quickest."""
        with self._lock:
            position, kept = max(position, -1), self._totals.setdefault(tally, {})
            if not kept or position < min(kept):
                shape = (len(self.units),) * DIMENSIONS[tally.level]
                kept.clear()
                kept[-1] = np.array([np.full(shape, value) for value in tally.start], dtype=np.float64)
            checkpoints = {} if self.checkpoints is None else self.checkpoints.setdefault(tally, {})
            nearest = max((earlier for earlier in list(checkpoints) if earlier <= position), default=-1)
            if nearest > max(kept) + 1:
                kept.clear()
                kept[nearest] = checkpoints[nearest]
            for following in range(max(kept) + 1, position + 1):
                totals = kept[following - 1].copy()
                tally.step(totals, self.snapshot(following))
                kept[following] = totals
                if self.checkpoints is not None and following % CHECKPOINT_EVERY == 0:
                    checkpoints[following] = totals
                kept.pop(following - KEPT_TOTALS, None)
            return kept[position]

    def carried(self, variable: Variable, longest_gap: float) -> Variable:
        """One for each variable, so that its tally goes on from period to period."""
        return self._carried.setdefault((variable, longest_gap), transforms.carried(variable, longest_gap))

    def __getstate__(self) -> dict[str, Any]:
        computed = {"_lock", "_snapshots", "_totals", "_carried"}
        return {name: value for name, value in vars(self).items() if name not in computed}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    def _forget(self) -> None:
        self._lock = threading.RLock()
        self._snapshots: dict[int, Snapshot] = {}
        self._totals: dict[Tally, dict[int, Values]] = {}
        self._carried: dict[tuple[Variable, float], Variable] = {}

    def _changed(self, **attributes: Any) -> Self:
        network = copy.copy(self)
        vars(network).update(attributes)
        return network


def _is_set(flag: Variable, snapshot: Snapshot) -> NDArray[np.bool_]:
    """A user's column of 0 and 1 is declared as a number, so its values have to tell."""
    values = snapshot.unmasked(flag)
    has_others = flag.kind != "flag" and (snapshot.pairs & (values != 0) & (values != 1) & ~np.isnan(values)).any()
    if has_others or flag.kind == "category":
        raise WestphaliaError(f"{flag.name} is no flag of 0 and 1, so it cannot say which pairs to keep.")
    return values == 1
