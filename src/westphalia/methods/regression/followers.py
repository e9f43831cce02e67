"""The predictors that follow from others in every row, as `same_party` and `peace_years_squared` do."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from westphalia.methods.estimates.formula import LAGGED
from westphalia.methods.regression.families import Vector
from westphalia.network.variable import Variable

Rule = tuple[Callable[..., Vector], tuple[str, ...]]
"""How a column follows from others, and from which."""


def equality(first: Any, second: Any) -> Vector:
    """Of numbers, or of categories by their labels."""
    return np.equal(np.asarray(first), np.asarray(second)).astype(np.float64)


RULES: dict[int, list[Callable[..., Vector]]] = {
    1: [np.square, lambda values: values * values * values],
    2: [np.multiply, np.minimum, np.maximum, lambda first, second: np.abs(first - second)],
}


def followers_among(predictors: pd.DataFrame, variables: Mapping[str, Variable]) -> dict[str, Rule]:
    """Each comes after those that it follows from, whatever the order of the columns.

    A unit's own value never follows. Nor do columns that each follow from the others, since none of them leads.
    """
    numbers = sorted(predictors.select_dtypes("number"))
    sides = sorted(name for name in predictors if _is_of_one_unit(variables[name]))
    # Most rules fail at once on a few rows, if those hold each column's extremes.
    extremes = [row for name in numbers for row in (predictors[name].argmin(), predictors[name].argmax())]
    rows = [*extremes, *range(0, len(predictors), len(predictors) // 20 + 1)]
    columns = {name: column.to_numpy() for name, column in predictors.items()}
    few = {name: column[rows] for name, column in columns.items()}

    def candidates(name: str) -> Iterator[Rule]:
        others = [other for other in numbers if other != name]
        yield from ((rule, sources) for size in RULES for sources in combinations(others, size) for rule in RULES[size])
        yield from ((equality, sources) for sources in combinations(sides, 2))

    def holds(name: str, rule: Rule, values: Mapping[Any, Any]) -> bool:
        computed = rule[0](*(values[source] for source in rule[1]))
        return bool((np.abs(computed - values[name]) <= 1e-6 * np.abs(computed)).all())

    rules = {
        name: [rule for rule in candidates(name) if holds(name, rule, few) and holds(name, rule, columns)]
        for name in numbers
        if name not in sides
    }
    waiting = {name for name in rules if rules[name]}
    followers: dict[str, Rule] = {}
    while ready := {name: rule for name in waiting for rule in rules[name][::-1] if waiting.isdisjoint(rule[1])}:
        followers |= ready
        waiting -= set(ready)
    return followers


def _is_of_one_unit(variable: Variable) -> bool:
    """As `x1` and `lag(x2)` are."""
    if LAGGED.fullmatch(variable.name) and variable.made_from:
        return _is_of_one_unit(variable.made_from[0])
    return any(
        part.level == "unit" and variable.name in {f"{part.name}1", f"{part.name}2"} for part in variable.made_from
    )
