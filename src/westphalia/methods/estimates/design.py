"""A formula's design matrix on a network's rows, with an account of the rows that had to be dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec, SimpleFormula
from formulaic.errors import FormulaicError
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates.formula import FUNCTIONS, LAGGED, categories_in, columns_in, parse
from westphalia.methods.estimates.labels import label_of, term_labels, term_name
from westphalia.network.as_of import Lags, as_of, existed
from westphalia.network.panel import pair_columns, typed
from westphalia.network.snapshot import Places, Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable, derived
from westphalia.words import count

MOST_LEVELS, MOST_CELLS = 1000, 100_000_000
"""Of one category's columns. So many cells have 0.8 GB, and a fit holds several copies."""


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

    @property
    def period_range(self) -> range:
        """The positions from the first period with a row to the last."""
        return range(self.positions[0], self.positions[-1] + 1)

    def matrix_of(self, predictors: pd.DataFrame) -> NDArray[np.float64]:
        """The matrix for other values of the predictors. Centres, scales, knots and levels stay as they were."""
        return evaluated(self.spec, predictors)[0]

    def without(self, rows: NDArray[np.bool_], cause: str) -> "Design":
        """The same terms, with these rows dropped for this cause."""
        if not rows.any():
            return self
        dropped = {**self.dropped, cause: self.dropped.get(cause, 0) + int(rows.sum())}
        kept = ~rows
        _require_rows(kept, dropped)
        return replace(
            self,
            outcome=self.outcome[kept],
            matrix=self.matrix[kept],
            positions=self.positions[kept],
            first=self.first[kept],
            second=self.second[kept],
            predictors=self.predictors[kept].reset_index(drop=True),
            dropped=dropped,
        )


def design_matrix(network: TemporalNetwork, formula: str, *, lag: bool = False) -> Design:
    """The outcome and the terms of a formula, for each of the network's rows that has them all.

    Args:
        network: Its chosen periods and rows are used.
        formula: As in "tie ~ log(x) * z + age1 + age2 + lag(tie)". It may also name the column of periods.
        lag: Take the covariates from the period before. The outcome is never lagged.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> design = design_matrix(legislature(seats=10, terms=3), "tie ~ committee * min_age", lag=True)
        >>> design.terms
        ('Intercept', 'committee', 'min_age', 'committee:min_age')
        >>> list(design.dropped)
        ['Not a pair in the period before']
    """
    sides = parse(formula)
    outcomes, predictors = (
        {name: pair_variable(network, name) for name in columns_in(side)} for side in (sides.outcome, sides.predictors)
    )
    variables = outcomes | predictors
    if both := [name for name in outcomes if name in predictors]:
        raise WestphaliaError(
            f"{both[0]} is on both sides of the formula. For its earlier value, write lag({both[0]})."
        )
    if not network.directed:
        _refuse_one_sided(network, list(variables.values()))
    (positions, first, second, is_new), columns = _rows(network, outcomes, predictors, lag=lag)

    kept, dropped = np.ones(len(positions), dtype=bool), dict[str, int]()

    def drop(rows: NDArray[np.bool_], cause: str) -> None:
        if number := int((rows & kept).sum()):
            dropped[cause] = dropped.get(cause, 0) + number
            kept[rows] = False

    for name, values in columns.items():
        missing = np.isnan(values)
        looks_back = any(isinstance(part.values, _Earlier) for part in variables[name].ingredients)
        if looks_back or (lag and name in predictors and variables[name].role == "covariate"):
            drop(missing & is_new, f"Not a pair in the {network.keys.period_noun} before")
        drop(missing, f"{name} is missing")
    while True:
        _require_rows(kept, dropped)
        frame = pd.DataFrame(
            {name: _column(values[kept], variables[name]) for name, values in columns.items()}, copy=False
        )
        _refuse_large(frame, sides.predictors)
        outcome, outcome_spec = evaluated(sides.outcome, frame)
        matrix, spec = evaluated(sides.predictors, frame)
        if np.isfinite(outcome).all() and np.isfinite(matrix).all():
            break
        places = np.flatnonzero(kept)
        for name, values in zip([*outcome_spec.column_names, *spec.column_names], [*outcome.T, *matrix.T], strict=True):
            undefined = np.zeros_like(kept)
            undefined[places] = ~np.isfinite(values)
            drop(undefined, f"{term_name(name)} is undefined")
    if outcome.shape[1] != 1 or outcome_spec.factor_contrasts:
        raise WestphaliaError(f"The outcome {sides.outcome} is not a number. For one level, write I(x == 'level').")
    if not matrix.shape[1]:
        raise WestphaliaError(f"The formula {formula!r} has no terms.")
    _refuse_dependence_on_other_rows(spec, frame, matrix)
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
        predictors=frame[list(predictors)],
        spec=spec,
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


def _refuse_one_sided(network: TemporalNetwork, variables: Sequence[Variable]) -> None:
    """Which unit of an undirected pair comes first is an accident of their ids."""
    one_sided = [variable for variable in variables if not variable.symmetric]
    names = {variable.name for variable in one_sided}
    for variable in one_sided:
        name = variable.made_from[0].name if LAGGED.fullmatch(variable.name) else variable.name
        if name[-1] in "12" and name[:-1] in network.variables:
            stem, other = name[:-1], name[:-1] + {"1": "2", "2": "1"}[name[-1]]
        else:
            stem = name.removesuffix("_reverse")
            other = f"{name}_reverse" if stem == name else stem
        if variable.name.replace(name, other) not in names:
            instead = f"same_{stem}" if variable.kind == "category" else f"min_{stem} or max_{stem}"
            raise WestphaliaError(
                f"{name} depends on which {network.keys.unit_noun} comes first, and these pairs have no direction. "
                f"Use {instead}, add {other}, or make the rows directed."
            )


def _rows(
    network: TemporalNetwork, outcomes: Mapping[str, Variable], predictors: Mapping[str, Variable], *, lag: bool
) -> tuple[list[NDArray[Any]], dict[str, NDArray[np.float64]]]:
    """Each row's position, two places and whether the pair is new; and the variables' columns."""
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
    columns = (values.astype(np.float64, copy=False) for values in whole[4:])
    return whole[:4], dict(zip([*outcomes, *predictors], columns, strict=True))


def _column(values: NDArray[np.float64], variable: Variable) -> NDArray[np.float64] | pd.Categorical:
    """Amounts are floats, since a power of integers can overflow in silence. Codes are categories."""
    if variable.kind == "category":
        return typed(values, variable).remove_unused_categories()
    return pd.Categorical(typed(values, variable)) if variable.is_code else values


def evaluated(side: SimpleFormula | ModelSpec, frame: pd.DataFrame) -> tuple[NDArray[np.float64], ModelSpec]:
    """One side of a formula on these columns, and the spec that computes it alike on others."""
    spec = side if isinstance(side, ModelSpec) else ModelSpec(formula=side, na_action="ignore")
    try:
        with np.errstate(all="ignore"):
            matrix = spec.get_model_matrix(frame, context=FUNCTIONS)
        return matrix.to_numpy(np.float64), matrix.model_spec
    except (FormulaicError, TypeError, ValueError) as error:
        raise WestphaliaError(f"The formula cannot be computed. {str(error).splitlines()[0]}") from None


def _require_rows(kept: NDArray[np.bool_], dropped: Mapping[str, int]) -> None:
    if not kept.any():
        causes = "; ".join(f"{cause}: {count(rows, 'row')}" for cause, rows in dropped.items())
        raise WestphaliaError(f"No rows are left to fit. {causes or 'None were chosen'}.")


def _refuse_large(frame: pd.DataFrame, side: SimpleFormula) -> None:
    most = min(MOST_LEVELS, MOST_CELLS // len(frame))
    for name in [*frame.select_dtypes("category"), *categories_in(side)]:
        if (levels := frame[name].nunique()) > most:
            raise WestphaliaError(
                f"{name} has {levels:,} levels, and a category of so many rows takes at most {most:,}. "
                "For units or periods, ask for fixed effects."
            )


def _refuse_dependence_on_other_rows(spec: ModelSpec, frame: pd.DataFrame, matrix: NDArray[np.float64]) -> None:
    """A term such as `x.shift()` would mix up pairs, and `x - x.mean()` would move with x in every prediction."""
    rows = np.linspace(len(frame) - 1, 0, 7).astype(np.intp)
    alone = evaluated(spec, frame.iloc[rows].reset_index(drop=True))[0]
    if len(differing := np.flatnonzero(~np.isclose(alone, matrix[rows], rtol=1e-9).all(axis=0))):
        raise WestphaliaError(
            f"{term_name(spec.column_names[differing[0]])} depends on other rows than its own. "
            "Use center(x), scale(x) or lag(x)."
        )
