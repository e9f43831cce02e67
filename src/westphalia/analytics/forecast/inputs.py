"""What `default` stands for among states: their disputes, borders, treaties, power, politics and armed conflicts.

These variables are not in the network's catalogue, so a user's column of the same name is another one. Saved models
know them by their names and their order.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from westphalia.analytics.forecast.armed_conflicts import armed_opponents, conflict_inputs
from westphalia.analytics.forecast.dispute_history import dispute_history
from westphalia.network import transforms
from westphalia.network.snapshot import Snapshot
from westphalia.network.variable import Constant, Level, Values, Variable, combined, derived
from westphalia.states.catalogue import built_in
from westphalia.states.reads import Reads
from westphalia.states.variables import reads_of

NEARNESS, POWER, THIRD_STATES, POLITICS = "nearness", "strength", "third states", "politics"
LAND = 5
"""The closeness of two states with a land border."""


def default_reads() -> Reads:
    return reads_of(state_inputs(np.zeros(0, np.int64), 1, with_armed_conflicts=True))


def state_inputs(ccodes: NDArray[np.int64], half_life: float, *, with_armed_conflicts: bool) -> list[Variable]:
    """What is made from a state's borders or treaties is missing while those are unknown, as in its first year."""
    ours, disputes = built_in(), dispute_history(half_life)
    history, activity = (next(part for part in disputes if part.name == name) for name in ("history", "activity_short"))
    defense, major = ours["defense"], replace(ours["major"], theme=POWER)
    closeness = _input("closeness", NEARNESS, _closeness, ours["contiguity"])
    militarization = partial(_per_head, ours["milper"], ours["tpop"])
    return [
        *disputes,
        closeness,
        replace(ours["capital_distance"], theme=NEARNESS),
        ours["allied"],
        defense,
        ours["igo_overlap"],
        *(conflict_inputs() if with_armed_conflicts else ()),
        _input("major_power", POWER, lambda major: np.logical_or.outer(major == 1, major == 1), major),
        ours["capability_ratio"],
        replace(ours["ideal_point_distance"], theme=POLITICS),
        _code_gap(ccodes),
        _input("contiguous", NEARNESS, np.sign, closeness),
        _input("common_enemies", THIRD_STATES, lambda enemies: np.log1p(enemies @ enemies), history),
        _input("allies_enemies", THIRD_STATES, _partners_enemies, defense, history),
        _input("neighbours_enemies", THIRD_STATES, _partners_enemies, closeness, history),
        _input("alliance_overlap", "", _alliance_overlap, defense),
        _input("common_neighbours", NEARNESS, lambda near: _where_known(_tied(near) @ _tied(near), near), closeness),
        major,
        replace(ours["cinc"], theme=POWER),
        derived("militarization", "militarization", ours["milper"], ours["tpop"], values=militarization),
        derived("military_spending", "", ours["milex"], values=partial(_world_share, ours["milex"]), theme=POWER),
        replace(ours["democracy"], theme=POLITICS),
        replace(ours["ideal_point"], theme=POLITICS),
        _input("allies", "", _partners, defense, level="unit"),
        _input("borders", "", _partners, closeness, level="unit"),
        _input("unrest_nearby", "", _mean_of_partners, closeness, activity, level="unit"),
        *([armed_opponents()] if with_armed_conflicts else ()),
    ]


def _input(name: str, theme: str, compute: Callable[..., Values], *parts: Variable, level: Level = "pair") -> Variable:
    """As a covariate, it takes each part at the age of that part's own source."""
    return combined(name, name, compute, *parts, level=level, theme=theme, role="covariate")


def _code_gap(ccodes: NDArray[np.int64]) -> Variable:
    """Codes run along the map, and are all that is known of where a new state lies."""
    values = Constant(transforms.absolute_gaps(ccodes.astype(np.float64)))
    return Variable(name="code_gap", meaning="code_gap", level="pair", role="known", theme=NEARNESS, values=values)


def _closeness(contiguity: Values) -> Values:
    return np.where(contiguity > 0, LAND + 1 - contiguity, contiguity)


def _tied(ties: Values) -> Values:
    return (ties > 0).astype(np.float32)


def _where_known(values: Values, ties: Values) -> Values:
    """Missing for a pair whose tie is, or for a state all of whose ties are."""
    return np.where(np.isnan(ties) if values.ndim == 2 else np.isnan(ties).all(axis=1), np.nan, values)


def _partners(ties: Values) -> Values:
    return _where_known(_tied(ties).sum(axis=1), ties)


def _mean_of_partners(ties: Values, values: Values) -> Values:
    return _tied(ties) @ values / _partners(ties).clip(min=1)


def _partners_enemies(ties: Values, enemies: Values) -> Values:
    one_way = _tied(ties) @ enemies.astype(np.float32)
    return _where_known(np.log1p(one_way + one_way.T), ties)


def _alliance_overlap(defense: Values) -> Values:
    """Jaccard's index of the two states' allies, each its own ally."""
    allies = _tied(defense) + np.eye(len(defense), dtype=np.float32)
    shared = allies @ allies
    return _where_known(shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared), defense)


def _per_head(amount: Variable, people: Variable, snapshot: Snapshot) -> Values:
    return snapshot[amount] / np.where(snapshot[people] > 0, snapshot[people], np.nan)


def _world_share(amount: Variable, snapshot: Snapshot) -> Values:
    return snapshot[amount] / (np.nansum(snapshot[amount]) or np.nan)
