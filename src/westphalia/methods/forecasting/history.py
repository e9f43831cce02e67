"""The default inputs on any network, which are all made from the outcome's own past.

A history is a weighted mean of the values so far, in which older ones weigh less. So a gap in the data is no zero, and
a pair without a past has no history. For the outcome `y` there are:

| Input | Is |
| --- | --- |
| `last_y` | Its last value |
| `y_short`, `y_history`, `y_long` | Its history at three half-lives |
| `y_periods`, `any_earlier_y` | How much of a past there is, and whether a flag was ever set |
| `y_activity`, `y_activity_short` | A unit's history with all others; in a directed network also `y_popularity` |
| `y_shared_partners` | The mean product of the two units' histories with each third |
| `y_similarity` | The correlation of those histories |
| `last_y_reverse`, `y_history_reverse` | In a directed network, the same for the other direction |
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting import NEW, ONGOING
from westphalia.methods.forecasting.design import DefaultInputs, Subgroup
from westphalia.methods.forecasting.features import Features
from westphalia.methods.forecasting.target import Numbers, Target
from westphalia.network import transforms
from westphalia.network.snapshot import Places, Snapshot
from westphalia.network.variable import Values, Variable, combined, derived

SHORT_HALF_LIFE, LONG_HALF_LIFE = 1, 20
ADDED_TO_COUNTS = 0.1
"""Before a history's logarithm is taken."""
NEIGHBOURS = 5
"""The graph network links each unit to so many others, with which its history is strongest."""
RECORD, ACTIVITY, THIRD_UNITS, RECIPROCITY = "own record", "own activity", "third units", "reciprocity"


def outcome_history(target: Target, half_life: float, stem: str | None = None) -> DefaultInputs:
    """`stem` stands for the outcome's name in those of the inputs."""
    if half_life <= 0:
        raise WestphaliaError("`half_life` has to be above 0.")
    outcome, name, directed = target.outcome, stem or target.outcome.name, target.network.directed

    def as_input(label: str, theme: str, compute: Callable[..., Values], *parts: Variable) -> Variable:
        return combined(label, label, compute, *parts, theme=theme, kind="float")

    def on_link_scale(label: str, theme: str, mean: Variable) -> Variable:
        return as_input(label, theme, _logged if target.family == "poisson" else np.asarray, mean)

    mean, periods = _history(outcome, half_life)
    last = as_input(f"last_{name}", RECORD, np.asarray, outcome)
    history = on_link_scale(f"{name}_history", RECORD, mean)
    short = on_link_scale(f"{name}_short", RECORD, _history(outcome, SHORT_HALF_LIFE)[0])
    long_mean = _history(outcome, LONG_HALF_LIFE)[0]
    record = [last, short, history, on_link_scale(f"{name}_long", RECORD, long_mean)]
    record.append(as_input(f"{name}_periods", RECORD, np.log1p, periods))
    terms_by_family = {"binomial": [history, last], "poisson": [history, short], "gaussian": [history, short, last]}
    terms = terms_by_family[target.family]
    subgroups = []
    if target.is_binary:
        record.append(ever := as_input(f"any_earlier_{name}", RECORD, np.sign, long_mean))
        terms.append(ever)
        if target.is_lasting:
            subgroups.append(Subgroup(name=NEW, column=ONGOING, flag=partial(_is_positive, last.name), value=False))
        flag = partial(_is_positive, ever.name)
        subgroups.append(Subgroup(name=f"no earlier {outcome.name}", column=f"earlier_{name}", flag=flag, value=False))

    of_units = []
    for word, axis in [("activity", 1), ("popularity", 0)] if directed else [("activity", 1)]:
        with_all = derived(word, word, outcome, level="unit", values=partial(_mean_with_others, outcome, axis))
        of_units.append(on_link_scale(f"{name}_{word}", ACTIVITY, _history(with_all, half_life)[0]))
        of_units.append(on_link_scale(f"{name}_{word}_short", ACTIVITY, _history(with_all, SHORT_HALF_LIFE)[0]))
        terms.append(of_units[-1])

    third = [
        as_input(f"{name}_shared_partners", THIRD_UNITS, _mean_product, mean),
        as_input(f"{name}_similarity", THIRD_UNITS, _correlation, mean),
    ]
    reverse = []
    if directed:
        reverse = [
            as_input(f"{forward.name}_reverse", RECIPROCITY, np.transpose, forward) for forward in (last, history)
        ]
        terms.append(reverse[-1])
    return DefaultInputs(
        variables=(*record, *reverse, *third, *of_units),
        cover=(outcome,),
        naive=history.name if target.is_binary else last.name,
        last=last.name,
        terms=tuple(term.name for term in terms),
        from_third_units=tuple(variable.name for variable in third),
        marked=(history.name, last.name),
        edges=partial(_strongest_pairs, history.name, outcome.is_distance),
        sampling_rates=partial(_sampling_rates, history.name),
        facts=partial(_facts, target, name),
        subgroups=tuple(subgroups),
    )


def _history(variable: Variable, half_life: float) -> tuple[Variable, Variable]:
    """Its weighted mean so far, and the sum of the weights."""
    is_known = combined("known", "Has a value", lambda values: np.where(np.isnan(values), np.nan, 1), variable)
    total, weight = transforms.decayed(variable, half_life), transforms.decayed(is_known, half_life)
    return combined("mean", "Mean so far", _ratio, total, weight), weight


def _ratio(above: Values, below: Values) -> Values:
    return above / np.where(below > 0, below, np.nan)


def _logged(means: Values) -> Values:
    return np.log(means + ADDED_TO_COUNTS)


def _mean_with_others(outcome: Variable, axis: int, snapshot: Snapshot) -> Values:
    values = snapshot.settled(outcome)
    return _ratio(np.nansum(values, axis=axis), (~np.isnan(values)).sum(axis=axis))


def _mean_product(history: Values) -> Values:
    """Over the third units for which both are known. With a direction, it follows the paths from 1 to 2."""
    values, is_known = np.nan_to_num(history), 1.0 - np.isnan(history)
    return np.arcsinh(_ratio(values @ values, is_known @ is_known))


def _correlation(history: Values) -> Values:
    means = _ratio(np.nansum(history, axis=1), (~np.isnan(history)).sum(axis=1))
    centred = np.nan_to_num(history - means[:, None])
    lengths = np.linalg.norm(centred, axis=1)
    return _ratio(centred @ centred.T, np.outer(lengths, lengths))


def _is_positive(name: str, features: Features) -> NDArray[np.bool_]:
    return features.pairs[name].to_numpy() > 0


def _strongest_pairs(name: str, is_distance: bool, features: Features) -> tuple[Places, Numbers]:
    """An edge's one attribute is its rank among them, so that the outcome's unit does not matter."""
    strength = features.pairs[name].to_numpy() * (-1 if is_distance else 1)
    strength = np.where(np.isnan(strength), -np.inf, strength)
    matrix = np.full((len(features.units),) * 2, -np.inf, np.float32)
    matrix[*features.ends] = strength
    matrix = matrix if features.directed else np.maximum(matrix, matrix.T)
    chosen = np.zeros(matrix.shape, bool)
    np.put_along_axis(chosen, np.argsort(-matrix, kind="stable")[:, :NEIGHBOURS], True, axis=1)
    chosen = chosen if features.directed else chosen | chosen.T
    weakest = strength[np.isfinite(strength)].min(initial=np.inf)
    rows = np.flatnonzero(chosen[*features.ends] & (strength > weakest))
    return rows, rankdata(strength[rows])[:, None] / max(len(rows), 1)


def _sampling_rates(name: str, features: Features, enough: int) -> Numbers:
    """As many of the rows with the lowest history, which are most in a sparse network, as of all others."""
    history = features.pairs[name]
    is_lowest = (history == history.min()).to_numpy()
    return np.minimum(enough / np.where(is_lowest, is_lowest.sum(), (~is_lowest).sum()), 1)


def _facts(target: Target, stem: str, features: Features, names: NDArray[np.object_]) -> dict[str, list[str]]:
    name, noun, pairs = target.outcome.name, target.network.keys.unit_noun, features.pairs

    def past(ending: str, what: str) -> list[str]:
        last, history = pairs[f"last_{stem}{ending}"], pairs[f"{stem}_history{ending}"]
        if target.is_binary:
            return np.select([last == 1, history > 0], [f"{what} last time", f"earlier {what}"], "").tolist()
        return ["" if pd.isna(value) else f"{what} was {value:.3g} last time" for value in last]

    facts = {RECORD: past("", name), THIRD_UNITS: [f"{name} with the same third {noun}s"] * len(pairs)}
    if features.directed:
        facts[RECIPROCITY] = past("_reverse", f"{name} in return")
        return facts | {ACTIVITY: [f"{name} between them and others"] * len(pairs)}
    first, second = features.units[f"{stem}_activity"].to_numpy()[features.ends]
    busier = np.where(second > first, features.ends[1], features.ends[0])
    return facts | {ACTIVITY: [f"{name} between {unit} and others" for unit in names[busier]]}
