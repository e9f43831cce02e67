"""What was known on the eve of each year. Of the year itself, only its list of states is used."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.analytics.forecast.horizon import Horizon, known_years
from westphalia.analytics.forecast.record import Record
from westphalia.analytics.forecast.setting import Setting, overlap
from westphalia.states import ties
from westphalia.states.history import Arrays, History
from westphalia.states.system import Matrices, Matrix, System
from westphalia.states.years import Years

Onsets = NDArray[np.bool_]
"""(pairs,)"""
NETWORK = (
    *("common_enemies", "allies_enemies", "neighbours_enemies", "alliance_overlap", "common_neighbours"),
    *("allies", "borders", "unrest_nearby"),
)
"""The inputs that come from third states."""
HINDSIGHT = ("democracy", "ideal_point", "ideal_point_distance")


@dataclass(frozen=True, eq=False)
class Eve:
    """A year's inputs, which are NaN where they were not known."""

    year: int
    through: int
    """The last year of the disputes among them."""
    as_of: Mapping[str, int] = field(repr=False)
    """The same for each other source."""
    states: pd.DataFrame
    """A row per state of `year`, indexed by `ccode`."""
    pairs: pd.DataFrame
    """A row per undirected dyad of `year`."""
    ends: NDArray[np.intp]
    """(2, pairs): each pair's two rows in `states`, the lower code first."""
    before: "Eve | None" = field(repr=False)
    igo_overlap: Matrix = field(repr=False)
    """Among the states whose memberships are known."""

    @property
    def keys(self) -> pd.DataFrame:
        ccode1, ccode2 = self.states.index.to_numpy()[self.ends]
        return pd.DataFrame({"year": self.year, "ccode1": ccode1, "ccode2": ccode2})

    def table(self, rows: NDArray[np.intp] | slice = slice(None), without: Collection[str] = ()) -> pd.DataFrame:
        """`pairs`, with each input of `states` as `min_X` and `max_X`. If one state's is unknown, so is the lower."""
        pairs, states = (
            frame.drop(columns=list(without), errors="ignore") for frame in (self.pairs.iloc[rows], self.states)
        )
        one, other = states.to_numpy()[self.ends[:, rows]]
        return pd.DataFrame(
            np.hstack([pairs.to_numpy(), np.minimum(one, other), np.fmax(one, other)]),
            columns=[*pairs, *("min_" + states.columns), *("max_" + states.columns)],
        )

    @cached_property
    def diagrams(self) -> list[NDArray[np.float64]]:
        """The persistence diagrams, H0 to H2, of the states at the distance of their memberships."""
        from westphalia.methods.homology.persistence import DIMENSIONS, persistence_diagrams

        if len(self.igo_overlap) < 2:
            return [np.zeros((0, 2)) for _ in DIMENSIONS]
        return persistence_diagrams((1 - self.igo_overlap) * (1 - np.eye(len(self.igo_overlap))))

    def levelled(self, names: Collection[str], years: int) -> "Eve":
        """As if every pair and state had had the median of these inputs, for so many years."""
        pairs, states = (
            frame.assign(**{name: np.float32(frame[name].median()) for name in names if name in frame})
            for frame in (self.pairs, self.states)
        )
        before = self.before.levelled(names, years - 1) if self.before and years > 1 else None
        return replace(self, pairs=pairs, states=states, before=before)


def system_of(history: History, year: int) -> System:
    """Past the end of the state list, its last states stand in."""
    return System(history, min(year, history.years.last))


def onsets_in(history: History, eve: Eve) -> Onsets:
    return ties.disputes(System(history, eve.year))["mid_onset"][*eve.ends] == 1


def eves(history: History, last: int, horizon: Horizon, half_life: float) -> Iterator[Eve]:
    """Each year up to `last` that has disputes to look back on."""
    first, size, eve = known_years(history).first, len(history.ccodes), None
    record, settings = Record(size, half_life), {source: Setting(source, size) for source in horizon.others}
    systems = cache(partial(System, history))
    for year in Years(first + 1, last):
        for source, lag in horizon.others.items():
            settings[source].add(systems(year - lag))
        if year - horizon.disputes < first:
            continue
        record.add(System(history, year - horizon.disputes))
        target, known = system_of(history, year), {k: v for each in settings.values() for k, v in each.known.items()}
        pairs = record.pairs() | {name: values for name, values in known.items() if values.ndim == 2}
        states = record.states() | {name: values for name, values in known.items() if values.ndim == 1}
        block = np.ix_(target.places, target.places)
        pairs = {name: matrix[block] for name, matrix in pairs.items()}
        states = {name: values[target.places] for name, values in states.items()}
        pairs |= _between(states, target.ccodes) | _around_pairs(pairs)
        states |= _around_states(pairs, states)
        ends = np.stack(np.nonzero(np.triu(target.dyads)))
        coded = ~np.isnan(known["igo_overlap"].diagonal())
        eve = Eve(
            year,
            year - horizon.disputes,
            {source: year - lag for source, lag in horizon.others.items()},
            pd.DataFrame(states, pd.Index(target.ccodes, name="ccode"), dtype=np.float32),
            pd.DataFrame(np.stack([matrix[*ends] for matrix in pairs.values()], 1, dtype=np.float32), columns=[*pairs]),
            ends,
            eve,
            np.nan_to_num(known["igo_overlap"][np.ix_(coded, coded)]),
        )
        yield eve


def _between(states: Arrays, ccodes: NDArray[np.int64]) -> Matrices:
    major, cinc = states["major"] == 1, states["cinc"]
    return {
        "major_power": np.logical_or.outer(major, major).astype(np.float32),
        "capability_ratio": np.minimum.outer(cinc, cinc) / np.maximum.outer(cinc, cinc).clip(min=1e-9),
        "ideal_point_distance": np.abs(np.subtract.outer(states["ideal_point"], states["ideal_point"])),
        # Codes run along the map, and are all that is known of where a new state lies.
        "code_gap": np.abs(np.subtract.outer(ccodes, ccodes)).astype(np.float32),
    }


def _around_pairs(pairs: Matrices) -> Matrices:
    enemies, allies, neighbours = pairs["history"], _tied(pairs["defense"]), _tied(pairs["closeness"])
    own = allies + np.eye(len(allies), dtype=np.float32)

    def either_way(ties: Matrix) -> Matrix:
        return np.log1p(ties @ enemies + enemies @ ties)

    return {
        "contiguous": neighbours,
        "common_enemies": np.log1p(enemies @ enemies),
        "allies_enemies": either_way(allies),
        "neighbours_enemies": either_way(neighbours),
        "alliance_overlap": overlap(own @ own),
        "common_neighbours": neighbours @ neighbours,
    }


def _around_states(pairs: Matrices, states: Arrays) -> Arrays:
    borders = pairs["contiguous"].sum(axis=1)
    return {
        "allies": _tied(pairs["defense"]).sum(axis=1),
        "borders": borders,
        "unrest_nearby": pairs["contiguous"] @ states["activity_short"] / borders.clip(min=1),
    } | ({"armed_opponents": np.log1p(np.nansum(pairs["opposed_troops"], axis=1))} if "opposed_troops" in pairs else {})


def _tied(matrix: Matrix) -> Matrix:
    return (matrix > 0).astype(np.float32)
