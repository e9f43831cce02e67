"""A formula's design matrix on a network's rows, with an account of the rows that had to be dropped."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates import refusals
from westphalia.methods.estimates.formula import LAGGED, columns_in, parse
from westphalia.methods.estimates.labels import label_of, term_labels, term_name
from westphalia.methods.estimates.matrices import evaluated, undefined_argument
from westphalia.methods.limits import check_size
from westphalia.network.as_of import Lags, as_of, existed
from westphalia.network.panel import pair_columns, typed
from westphalia.network.snapshot import Places, Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable, derived
from westphalia.words import count

Columns = dict[str, NDArray[np.float64]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    """The complete rows, in the order of their periods."""

    outcome: NDArray[np.float64]
    """(rows,)"""
    matrix: NDArray[np.float64]
    """(rows, terms)"""
    terms: tuple[str, ...]
    """In the formula's order, with `Intercept` first."""
    labels: Mapping[str, str]
    """Readable ones, by term."""
    outcome_name: str
    outcome_label: str
    positions: Places
    """(rows,): each row's period, as its position in the timeline."""
    first: Places
    """(rows,): the place of each row's first unit in `network.units`."""
    second: Places
    dropped: Mapping[str, int]
    """Rows by cause. Each counts under the first cause that applies."""
    variables: Mapping[str, Variable]
    """Those of both sides, by their names in the formula."""
    predictors: pd.DataFrame
    """The variables of the right side, before any transform."""
    spec: ModelSpec
    timing: str = ""
    """A sentence that says so, if the covariates are lagged."""

    @property
    def period_range(self) -> range:
        """The positions from the first period with a row to the last."""
        return range(self.positions[0], self.positions[-1] + 1)

    def without(self, rows: NDArray[np.bool_], cause: str) -> "Design":
        """With these rows dropped for this cause. Scales, knots and levels are then those of the other rows."""
        if not rows.any():
            return self
        dropped = {**self.dropped, cause: self.dropped.get(cause, 0) + int(rows.sum())}
        kept = ~rows
        _require_rows(kept, dropped)
        predictors = self.predictors[kept].reset_index(drop=True)
        for name in predictors.select_dtypes("category"):
            predictors[name] = predictors[name].cat.remove_unused_categories()
        matrix, spec = evaluated(self.spec.formula, predictors)
        labels = term_labels(spec, self.variables)
        if not (is_defined := np.isfinite(matrix).all(axis=0)).all():
            raise WestphaliaError(
                f"{list(labels)[is_defined.argmin()]} does not vary in the rows that are left. {cause}."
            )
        return replace(
            self,
            outcome=self.outcome[kept],
            matrix=matrix,
            terms=tuple(labels),
            labels=labels,
            positions=self.positions[kept],
            first=self.first[kept],
            second=self.second[kept],
            predictors=predictors,
            spec=spec,
            dropped=dropped,
        )


def design_matrix(network: TemporalNetwork, formula: str, *, lag: bool = False, method: str = "regress") -> Design:
    """The outcome and the terms of a formula, for each of the network's rows that has them all.

    Args:
        network: Its chosen periods and rows are used.
        formula: As in "tie ~ log(x) * z + age1 + age2 + lag(tie)". It may also name the column of periods.
        lag: Take the covariates from the period before. The outcome is never lagged.
        method: Whose limits of size hold.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> design = design_matrix(legislature(seats=10, terms=3), "tie ~ committee * min_age", lag=True)
        >>> design.terms
        ('Intercept', 'committee', 'min_age', 'committee:min_age')
        >>> list(design.dropped)
        ['Not a pair in the period before']
    """
    refusals.refuse_other_than_network(network)
    sides = parse(formula)
    check_size(method, network, terms=len(sides.predictors))
    outcomes, predictors = (
        {name: pair_variable(network, name) for name in columns_in(side)} for side in (sides.outcome, sides.predictors)
    )
    variables = outcomes | predictors
    refusals.refuse_outcome_on_both_sides(outcomes, predictors, lag=lag)
    swaps = [refusals.counterparts(network, side) for side in (outcomes, predictors)]
    (positions, first, second, is_new), left, right = _rows(network, outcomes, predictors, lag=lag)

    kept, dropped = np.ones(len(positions), dtype=bool), dict[str, int]()

    def drop(rows: NDArray[np.bool_], cause: str) -> None:
        if number := int((rows & kept).sum()):
            dropped[cause] = dropped.get(cause, 0) + number
            kept[rows] = False

    for columns, is_lagged in ((left, False), (right, lag)):
        for name, values in columns.items():
            missing = np.isnan(values)
            looks_back = any(isinstance(part.values, _Earlier) for part in variables[name].ingredients)
            if looks_back or (is_lagged and variables[name].role == "covariate"):
                drop(missing & is_new, f"Not a pair in the {network.keys.period_noun} before")
            drop(missing, f"{name} is missing")
    while True:
        _require_rows(kept, dropped)
        places = np.flatnonzero(kept)
        outcome_frame, frame = (_frame(columns, kept, variables) for columns in (left, right))
        if fault := undefined_argument(sides.outcome, outcome_frame) or undefined_argument(sides.predictors, frame):
            faults = [fault]
        else:
            outcome, outcome_spec = evaluated(sides.outcome, outcome_frame)
            matrix, spec = evaluated(sides.predictors, frame)
            if np.isfinite(outcome).all() and np.isfinite(matrix).all():
                break
            names = map(term_name, [*outcome_spec.column_names, *spec.column_names])
            faults = list(zip(names, [*~np.isfinite(outcome.T), *~np.isfinite(matrix.T)], strict=True))
        for name, rows in faults:
            undefined = np.zeros_like(kept)
            undefined[places] = rows
            drop(undefined, f"{name} is undefined")
    if outcome.shape[1] != 1 or outcome_spec.factor_contrasts:
        raise WestphaliaError(f"The outcome {sides.outcome} is not a number. For one level, write I(x == 'level').")
    if not matrix.shape[1]:
        raise WestphaliaError(f"The formula {formula!r} has no terms.")
    refusals.refuse_dependence_on_other_rows(spec, frame, matrix)
    refusals.refuse_unlike_sides(network, swaps[0], outcome_spec, outcome_frame, outcome)
    refusals.refuse_unlike_sides(network, swaps[1], spec, frame, matrix)
    ((outcome_name, outcome_label),) = term_labels(outcome_spec, variables).items()
    labels = term_labels(spec, variables)
    return Design(
        outcome=outcome[:, 0],
        matrix=matrix,
        terms=tuple(labels),
        labels=labels,
        outcome_name=outcome_name,
        outcome_label=outcome_label,
        positions=positions[kept],
        first=first[kept],
        second=second[kept],
        dropped=dropped,
        variables=variables,
        predictors=frame,
        spec=spec,
        timing=f"Covariates are from the {network.keys.period_noun} before." if lag else "",
    )


def pair_variable(network: TemporalNetwork, name: str) -> Variable:
    """What a name in a formula stands for."""
    if name == network.keys.time and name not in network.variables:
        return _period(network)
    if name not in network.variables and (lagged := LAGGED.fullmatch(name)):
        periods = int(lagged[2] or 1)
        return replace(earlier(pair_variable(network, lagged[1]), periods, network.keys.period_noun), name=name)
    variable = network.variables[name]
    if variable.level == "unit":
        both = f"same_{name}" if variable.kind == "category" else f"min_{name}, max_{name}, absdiff_{name}"
        raise WestphaliaError(
            f"{name} describes a {network.keys.unit_noun}, and a row is a pair. Write {name}1 + {name}2, or {both}."
        )
    return variable


def _period(network: TemporalNetwork) -> Variable:
    """The column of periods: a number if they are numbers, and otherwise a category."""
    name, is_number = network.keys.time, network.timeline.dtype.kind in "iuf"
    return Variable(
        name=name,
        meaning=name.capitalize(),
        level="period",
        role="known",
        kind="float" if is_number else "category",
        categories=() if is_number else tuple(network.timeline.astype(str)),
        values=lambda snapshot: np.array(snapshot.period if is_number else snapshot.position, dtype=np.float64),
    )


def earlier(variable: Variable, periods: int, noun: str) -> Variable:
    """Its value so many periods before the row's, whatever its role."""
    whole = replace(variable, role="covariate", values=lambda snapshot: snapshot.unmasked(variable))
    return derived(
        f"lag({variable.name})",
        f"{label_of(variable)}, {count(periods, noun)} before",
        variable,
        role="known",
        values=_Earlier(whole, Lags(covariates=periods, outcomes=periods, with_hindsight=True)),
        categories=variable.categories,
        is_code=variable.is_code,
    )


@dataclass(frozen=True, eq=False)
class _Earlier:
    variable: Variable
    lags: Lags

    def __call__(self, snapshot: Snapshot) -> Values:
        return as_of(snapshot, self.variable, self.lags)


def _rows(
    network: TemporalNetwork, outcomes: Mapping[str, Variable], predictors: Mapping[str, Variable], *, lag: bool
) -> tuple[list[NDArray[Any]], Columns, Columns]:
    """Each row's position, two places and whether the pair is new; and the columns of the two sides."""
    parts = []
    for snapshot in network:
        first, second = np.nonzero(snapshot.rows)
        keys = [np.full(len(first), snapshot.position), snapshot.places[first], snapshot.places[second]]
        parts.append(
            [
                *keys,
                ~existed(snapshot)[snapshot.rows],
                *pair_columns(snapshot, list(outcomes.values()), lag=False),
                *pair_columns(snapshot, list(predictors.values()), lag=lag),
            ]
        )
    whole = [np.concatenate(column) for column in zip(*parts, strict=True)]
    columns = [values.astype(np.float64, copy=False) for values in whole[4:]]
    left, right = columns[: len(outcomes)], columns[len(outcomes) :]
    return whole[:4], dict(zip(outcomes, left, strict=True)), dict(zip(predictors, right, strict=True))


def _frame(columns: Columns, kept: NDArray[np.bool_], variables: Mapping[str, Variable]) -> pd.DataFrame:
    chosen = {name: _column(values[kept], variables[name]) for name, values in columns.items()}
    return pd.DataFrame(chosen, index=pd.RangeIndex(kept.sum()), copy=False)


def _column(values: NDArray[np.float64], variable: Variable) -> NDArray[np.float64] | pd.Categorical:
    """Amounts are floats, since a power of integers can overflow in silence. Codes are categories."""
    if variable.kind == "category":
        return typed(values, variable).remove_unused_categories()
    return pd.Categorical(typed(values, variable)) if variable.is_code else values


def _require_rows(kept: NDArray[np.bool_], dropped: Mapping[str, int]) -> None:
    if not kept.any():
        causes = "; ".join(f"{cause}: {count(rows, 'row')}" for cause, rows in dropped.items())
        raise WestphaliaError(f"No rows are left to fit. {causes or 'None were chosen'}.")
