"""Predictions and marginal effects, in the variables' own units and averaged over the rows that were fitted.

A variable is changed before any transform, and every term that it enters is computed again. A column that follows
from others, as `peace_years_squared` and `same_party` do, moves with them. Errors come by the delta method.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.estimates.expressions import names_in
from westphalia.methods.estimates.formula import columns_of, fitted_in
from westphalia.methods.estimates.labels import label_of
from westphalia.methods.estimates.matrices import evaluated
from westphalia.methods.regression.dyad_robust import Matrix
from westphalia.methods.regression.errors import Uncertainty
from westphalia.methods.regression.families import Vector
from westphalia.methods.regression.followers import Rule, equality, followers_among
from westphalia.methods.regression.likelihood import Maximum

CURVE_POINTS = 21
NUDGE = 1e-5
"""For a derivative, as a share of the value."""
STEPWISE = re.compile(r"[<>%]|[=!]=|//|\b(floor|ceil|round|rint|trunc|sign|digitize|isin|where)\(")
Estimate = tuple[float, Vector]
"""A quantity, and its gradient by the coefficients."""


class Margins:
    def __init__(self, fit: Maximum, uncertainty: Uncertainty) -> None:
        self._fit, self._design, self._uncertainty = fit, fit.design, uncertainty
        self._followers = followers_among(fit.design.predictors, fit.design.variables)
        self.variables = [name for name in fit.design.predictors if name not in self._followers]

    def effects(self, *, derivatives: bool) -> pd.DataFrame:
        """A row for each amount and each flag, and for each level of a category but the first.

        An amount has its derivative, or else the change from its 10th percentile to its 90th.
        """
        rows, estimates = [], []
        for name in self.variables:
            variable, levels = self._design.variables[name], self._levels(name) or self._ends(name)
            if not levels and not derivatives:
                levels = self._middle(name, 0.8)
            if levels:
                (base, at_base), *others = self._averages([{name: level} for level in levels])
                estimates += [(mean - base, gradient - at_base) for mean, gradient in others]
                changes = [f"{_written(levels[0])} to {_written(level)}" for level in levels[1:]]
            else:
                estimates.append(self._derivative(name))
                changes = ["per unit"]
            rows += [(name, label_of(variable), change) for change in changes]
        return pd.DataFrame(rows, columns=["variable", "label", "change"]).assign(**self._intervals(estimates))

    def curves(self) -> pd.DataFrame:
        """Predictions over each variable's levels, or its middle 98%. `value` is for amounts, `level` for the rest."""
        parts = []
        for name in self.variables:
            levels = self._levels(name)
            predicted = self.predict({name: levels or self._grid(name)})
            values = predicted.pop(name)
            keys = {"variable": name, "label": label_of(self._design.variables[name])}
            keys |= {"value": np.nan, "level": values.map(_written)} if levels else {"value": values, "level": None}
            parts.append(pd.DataFrame(keys).join(predicted))
        columns = ["variable", "label", "value", "level", "estimate", "se", "low", "high"]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)

    def predict(self, values: Mapping[str, Any]) -> pd.DataFrame:
        """A row for each combination of the values."""
        choices = {name: list(chosen) if np.ndim(chosen) else [chosen] for name, chosen in values.items()}
        for name, chosen in choices.items():
            self._check(name, chosen)
        settings = [dict(zip(choices, combination, strict=True)) for combination in product(*choices.values())]
        intervals, family = self._intervals(self._averages(settings)), self._fit.family
        # On the scale of the link, an interval stays within what is possible.
        with np.errstate(divide="ignore", invalid="ignore"):
            centre = family.link(intervals["estimate"])
            margin = (intervals["high"] - intervals["estimate"]) / family.slope(centre, intervals["estimate"])
            intervals |= {"low": family.mean(centre - margin), "high": family.mean(centre + margin)}
        if self._fit.absorbed:  # A level rests on the fixed effects, whose errors are not estimated.
            intervals |= dict.fromkeys(["se", "low", "high"], np.nan)
        return pd.DataFrame(settings).assign(**intervals)

    def _averages(self, settings: Sequence[Mapping[str, Any]]) -> list[Estimate]:
        """The mean prediction under each setting. All of them set the same variables."""
        fit, (columns, compute) = self._fit, self._terms_with(list(settings[0]))
        observed, coefficients = self._design.matrix[:, columns], fit.estimates[columns]
        rest, averages = fit.linear - observed @ coefficients, []
        for setting in settings:
            changed = compute(setting)
            linear = rest + changed @ coefficients
            mean = fit.family.mean(linear)
            slope = fit.family.slope(linear, mean)
            gradient = slope @ fit.partialled
            gradient[columns] += (slope.sum(keepdims=True) if len(changed) == 1 else slope) @ changed - slope @ observed
            averages.append((float(mean.mean()), gradient / len(mean)))
        return averages

    def _derivative(self, name: str) -> Estimate:
        fit, (columns, compute) = self._fit, self._terms_with([name])
        values = self._design.predictors[name].to_numpy()
        nudge = NUDGE * np.where(values == 0, np.abs(values[values != 0]).min(), np.abs(values))
        # A spline is undefined beyond the values that it was fitted to.
        below, above = np.maximum(values - nudge, values.min()), np.minimum(values + nudge, values.max())
        of_terms = (compute({name: above}) - compute({name: below})) / (above - below)[:, None]
        of_linear, mean = of_terms @ fit.estimates[columns], fit.family.mean(fit.linear)
        slope = fit.family.slope(fit.linear, mean)
        gradient = (fit.family.curvature(fit.linear, mean) * of_linear) @ fit.partialled
        gradient[columns] += slope @ of_terms
        return float(slope @ of_linear) / len(mean), gradient / len(mean)

    def _terms_with(self, names: Sequence[str]) -> tuple[list[int], Callable[[Mapping[str, Any]], Matrix]]:
        """The columns that move with these variables, and their values for a setting: one row, if all are alike."""
        design = self._design
        followers: dict[str, Rule] = {}
        for follower, rule in self._followers.items():
            if set(rule[1]) & {*names, *followers}:
                followers[follower] = rule
        inputs = {
            term: {name for factor in term.factors for name in columns_of(factor)} for term in design.spec.formula
        }
        terms = [term for term in inputs if inputs[term] & {*names, *followers}]
        needed = set().union(*(inputs[term] for term in terms), *(sources for _, sources in followers.values()))
        unchanged = design.predictors[sorted(needed - {*names, *followers})]
        spec = design.spec.subset(terms, ordering="none")
        skipped = len(design.spec.column_names) - len(design.terms)

        def compute(setting: Mapping[str, Any]) -> Matrix:
            is_alike = unchanged.columns.empty and not any(map(np.ndim, setting.values()))
            frame = (unchanged.iloc[:1] if is_alike else unchanged).assign(**setting)
            frame = frame.astype(design.predictors.dtypes[names])
            for name, (rule, sources) in followers.items():
                frame[name] = rule(*(frame[source] for source in sources))
            return evaluated(spec, frame)[0]

        return [design.spec.column_indices[name] - skipped for name in spec.column_names], compute

    def _levels(self, name: str) -> list[Any]:
        """Of a category, a flag, or a number that the formula takes as a category. An amount has none."""
        column = self._design.predictors[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.cat.remove_unused_categories().cat.categories.tolist()
        inside = self._categories_with(name)
        # A threshold, as in C(x > 0), may cut up an amount with a value for every row.
        as_category = bool(inside) and (not all(map(STEPWISE.search, inside)) or column.nunique() <= CURVE_POINTS)
        if as_category or self._design.variables[name].kind == "flag" or column.min() == column.max():
            return sorted(column.unique().tolist())
        return []

    def _categories_with(self, name: str) -> list[str]:
        """The arguments of `C` that it enters."""
        calls = fitted_in(self._design.spec.formula)
        return [argument for transform, argument in calls if transform == "C" and name in names_in(argument)]

    def _ends(self, name: str) -> list[Any]:
        """Of an amount that has no derivative, since it enters by a threshold, a match, or a root that reaches 0."""
        column = self._design.predictors[name]
        written = " ".join(factor.expr for factor in self._design.spec.factors if name in columns_of(factor))
        is_steep = column.min() == 0 and re.search(r"\bsqrt\(|\*\* (0\.|\(1 /)", written)
        is_matched = any(rule is equality and name in sources for rule, sources in self._followers.values())
        return [column.min(), column.max()] if is_steep or is_matched or STEPWISE.search(written) else []

    def _middle(self, name: str, share: float) -> list[float]:
        """The two ends of the middle share of its values, or of all of them if that share is all one value."""
        values = self._design.predictors[name].to_numpy()
        least, most = np.quantile(values, [(1 - share) / 2, (1 + share) / 2], method="nearest")
        return [least, most] if least < most else [values.min(), values.max()]

    def _grid(self, name: str) -> Vector:
        if self._categories_with(name):  # A value between those observed may have no level.
            shares = np.linspace(0.01, 0.99, CURVE_POINTS)
            return np.unique(np.quantile(self._design.predictors[name], shares, method="nearest"))
        least, most = self._middle(name, 0.98)
        grid = np.linspace(least, most, CURVE_POINTS)
        return np.unique(grid.round()) if self._design.variables[name].kind == "integer" else grid

    def _check(self, name: str, chosen: Sequence[Any]) -> None:
        if name in self._followers:
            raise WestphaliaError(f"{name} follows from {' and '.join(self._followers[name][1])}. Set that instead.")
        if name not in self.variables:
            raise unknown("variable in the formula", name, self.variables)
        levels = self._levels(name)
        if not chosen or not all(
            value in levels if levels else isinstance(value, int | float | np.number) for value in chosen
        ):
            raise WestphaliaError(f"{name} takes {', '.join(map(_written, levels)) or 'numbers'}, not {list(chosen)}.")

    def _intervals(self, estimates: Sequence[Estimate]) -> dict[str, Any]:
        gradients = np.reshape([gradient for _, gradient in estimates], (len(estimates), len(self._design.terms)))
        return self._uncertainty.intervals(np.array([value for value, _ in estimates]), gradients)


def _written(value: Any) -> str:
    return f"{value:{'.0f' if abs(value) >= 1000 else '.3g'}}" if isinstance(value, float) else str(value)
