"""A forecast's design: its target, its inputs, and how old each is. Nothing is an input unless it was asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting import DEFAULT
from westphalia.methods.forecasting.features import Features, side_names
from westphalia.methods.forecasting.target import Numbers, Target
from westphalia.network import transforms
from westphalia.network.as_of import Lags, as_of
from westphalia.network.catalogue import Name, Names, as_list
from westphalia.network.snapshot import Places
from westphalia.network.variable import Values, Variable, combined
from westphalia.words import count, some

LONGEST_GAP = 5
"""Periods for which a covariate's last known value stands in for a missing one."""
MOST_CATEGORIES = 30
Facts = Callable[[Features, NDArray[np.object_]], Mapping[str, Sequence[str]]]
"""From a period and its units' names: by theme, what to say of each pair, or "" where there is no fact to state."""


@dataclass(frozen=True, kw_only=True)
class Subgroup:
    """Rows that are also scored by themselves: those whose flag has this value."""

    name: str
    column: str
    flag: Callable[[Features], NDArray[np.bool_]]
    value: bool


@dataclass(frozen=True, kw_only=True)
class DefaultInputs:
    """What `default` stands for, and how the built-in models use it. Inputs are given by name."""

    variables: tuple[Variable, ...]
    cover: tuple[Variable, ...]
    """The network's variables that are among them under another name."""
    naive: str
    """The one input of the model `history`."""
    last: str = ""
    """The outcome's last known value, if that is among them: the one input of the baseline `persistence`."""
    terms: tuple[str, ...]
    """Those of the model `logit`."""
    window: int | None = None
    """The logits learn from so many periods at most."""
    from_third_units: tuple[str, ...]
    hindsight: tuple[str, ...] = ()
    """Those that the graph network does without."""
    marked: tuple[str, ...]
    """Those whose gaps the graph network is told of."""
    logged: Mapping[str, float] = field(default_factory=dict)
    """Skewed ones, with what the graph network adds to each before it takes the logarithm."""
    edges: Callable[[Features], tuple[Places, Numbers]]
    """The rows that are the graph network's edges, and their (edges, attributes) values of about 0 to 1."""
    sampling_rates: Callable[[Features, int], Numbers]
    """(pairs,): the chance that a row is trained on if its outcome is 0, given about how many rows are enough."""
    facts: Facts
    subgroups: tuple[Subgroup, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Design:
    target: Target
    lags: Lags
    defaults: DefaultInputs
    """They are computed even if they are no inputs, since the baseline and the sampling of rows rest on them."""
    uses_defaults: bool
    added: tuple[Variable, ...]
    named_defaults: tuple[str, ...]
    """Default inputs that were also asked for by name, which makes them terms of the logit."""
    tried: tuple[Variable, ...]
    """Inputs only of the models that are compared with the others."""
    tried_names: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (*self.defaults.variables, *self.added, *self.tried)

    @property
    def inputs(self) -> tuple[Variable, ...]:
        """Those that were asked for, without any that are tried."""
        return (*(self.defaults.variables if self.uses_defaults else ()), *self.added)

    @property
    def horizon(self) -> int:
        """Periods from the last outcome that is known to the one that is predicted."""
        return self.lags.of(self.target.outcome)

    def missing_share(self, variable: Variable, positions: Iterable[int]) -> float:
        """Of these periods' rows, before any last known value stands in."""
        lags, missing = replace(self.lags, longest_gap=None), [np.zeros(0, bool)]
        for snapshot in map(self.target.network.snapshot, positions):
            gaps = np.isnan(as_of(snapshot, variable, lags))
            gaps = np.logical_or.outer(gaps, gaps) if variable.level == "unit" else gaps
            missing.append(np.broadcast_to(gaps, snapshot.rows.shape)[snapshot.rows])
        gaps = np.concatenate(missing)
        return float(gaps.mean()) if len(gaps) else 1.0


def lags_for(horizon: int) -> Lags:
    if horizon < 1:
        raise WestphaliaError("The horizon is at least 1: a forecast cannot use the outcomes that it predicts.")
    return Lags(covariates=horizon, outcomes=horizon, longest_gap=LONGEST_GAP)


def design_of(target: Target, defaults: DefaultInputs, lags: Lags, inputs: Names, tried: Names = ()) -> Design:
    """An input that is named twice counts once, but one that is to be tried has to be new."""
    names = as_list(inputs)
    if not names:
        raise WestphaliaError(f"A forecast needs inputs. Name some, or `{DEFAULT}`.")
    horizon, noun = lags.of(target.outcome), target.network.keys.period_noun
    if len(target.observed) <= 2 * horizon:
        raise WestphaliaError(
            f"To learn and test a forecast {count(horizon, noun)} ahead takes {count(2 * horizon + 1, noun)} of "
            f"{target.outcome.name}, and the network has {len(target.observed)}."
        )
    columns = _Columns(target, defaults, uses_defaults=DEFAULT in names)
    added = [column for name in names if name != DEFAULT for column in columns.add(name)]
    new = []
    for name in dict.fromkeys(as_list(tried)):
        if name == DEFAULT:
            raise WestphaliaError(f"`{DEFAULT}` cannot be tried. Name a column.")
        if not (more := columns.add(name)):
            raise WestphaliaError(
                f"{_label(name)} is among the inputs already, so trying it would change nothing. "
                "To see what it adds, name inputs that lack it."
            )
        new += more
    return Design(
        target=target,
        lags=lags,
        defaults=defaults,
        uses_defaults=DEFAULT in names,
        added=tuple(added),
        named_defaults=tuple(columns.named_defaults),
        tried=tuple(new),
        tried_names=tuple(dict.fromkeys(map(_label, as_list(tried)))),
        notes=tuple(dict.fromkeys([*columns.notes, *target.network.notes])),
    )


def require_values(design: Design, positions: range, purpose: str) -> None:
    """An input of the user's that has no value in these periods would be reported as having no effect."""
    network = design.target.network
    for variable in (*design.added, *design.tried):
        if all(design.missing_share(variable, [position]) == 1 for position in positions):
            raise WestphaliaError(
                f"{variable.name} has no value to {purpose} in {network.span(positions)}. Choose "
                f"{network.keys.period_noun}s before which it has values, or leave it out."
            )


def gap_notes(design: Design, positions: Sequence[int], rows: str) -> list[str]:
    """For the user's inputs that most rows of these periods lack."""
    inputs = (*design.added, *design.tried)
    shares = pd.Series({variable.name: design.missing_share(variable, positions) for variable in inputs}, dtype=float)
    return [
        f"{some(list(names.index), 4)}: missing in {share:.0%} of {rows}. A covariate's last value stands in."
        for share, names in shares[shares > 0.5].groupby(shares)
    ]


class _Columns:
    """Makes the user's variables into inputs, under names that no other input has."""

    def __init__(self, target: Target, defaults: DefaultInputs, *, uses_defaults: bool) -> None:
        self._network = target.network
        self._defaults, self._covered = (defaults.variables, defaults.cover) if uses_defaults else ((), ())
        self._added: list[Variable] = []
        self._taken = {name for variable in defaults.variables for name in self._names_of(variable)}
        self.named_defaults: list[str] = []
        self.notes: list[str] = []

    def add(self, name: Name) -> list[Variable]:
        """The new inputs, of which there are none if it is one already."""
        variable = self._network.variables[name]
        if matching := [default.name for default in self._defaults if self._is_part_of(variable, default)]:
            self.named_defaults += matching
        if matching or variable in self._covered:
            return []
        columns = self._as_numbers(variable)
        columns = [column for column in columns if not any(self._is_part_of(column, other) for other in self._added)]
        self._added += columns
        if variable.hindsight:
            self.notes.append(f"{variable.name} was coded with hindsight, which a forecaster of the time lacked.")
        if variable.descriptive:
            self.notes.append(f"{variable.name} comes from a fit to all periods, so it knows of what it predicts.")
        return [self._with_free_name(column) for column in columns]

    def _as_numbers(self, variable: Variable) -> list[Variable]:
        columns = [variable]
        if variable.kind == "category" or variable.is_code:
            columns = self._of_labelled_units(variable) if variable.level == "unit" else self._flags(variable)
        if variable.symmetric or self._network.directed or variable.level != "pair":
            return columns
        return [transforms.extreme(column, which) for column in columns for which in ("min", "max")]

    def _of_labelled_units(self, variable: Variable) -> list[Variable]:
        """Whether the two have the same label and, unless there are too many, which each has."""
        if 0 < len(variable.categories) <= MOST_CATEGORIES:
            return [transforms.match(variable), *self._flags(variable)]
        self.notes.append(f"Of {variable.name}, the input is only whether the two have the same.")
        return [transforms.match(variable)]

    def _flags(self, variable: Variable) -> list[Variable]:
        """One for each label or code."""
        labels: dict[float, str] = dict(enumerate(variable.categories))
        for position in () if labels else range(len(self._network.timeline)):
            codes = pd.unique(self._network.snapshot(position)[variable].ravel())
            labels |= {code: f"{code:g}" for code in codes[~np.isnan(codes)]}
        if not 0 < len(labels) <= MOST_CATEGORIES:
            raise WestphaliaError(
                f"{variable.name} has {len(labels):,} labels or codes, and an input may have 1 to {MOST_CATEGORIES}."
            )
        return [
            combined(f"{variable.name}={label}", variable.meaning, partial(_equals, code), variable, kind="flag")
            for code, label in sorted(labels.items())
        ]

    def _is_part_of(self, column: Variable, other: Variable) -> bool:
        """It is the other, or one of its sides. Another source's column of the same name is another input."""
        return column.name in self._names_of(other) and _origins(column) == _origins(other)

    def _with_free_name(self, column: Variable) -> Variable:
        renamed = column
        while self._taken.intersection(self._names_of(renamed)):
            renamed = replace(column, name=f"added_{renamed.name}")
        self._taken.update(self._names_of(renamed))
        return renamed

    def _names_of(self, variable: Variable) -> list[str]:
        sides = side_names([variable.name], directed=self._network.directed) if variable.level == "unit" else []
        return [variable.name, *sides]


def _origins(variable: Variable) -> set[Any]:
    """The sources that it is made from, or the variables themselves where they name none."""
    return {part.source or part for part in variable.ingredients if not part.made_from}


def _equals(code: float, codes: Values) -> Values:
    return np.where(np.isnan(codes), np.nan, codes == code)


def _label(name: Name) -> str:
    return name if isinstance(name, str) else name.name
