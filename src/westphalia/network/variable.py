"""A variable of a unit, a pair or a period, and the ways in which its values come about."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from westphalia.network.snapshot import Snapshot

Level = Literal["unit", "pair", "period"]
Role = Literal["outcome", "covariate", "known"]
Kind = Literal["flag", "integer", "float", "category"]
Listed = Literal["default", "all", "by name"]
Values = NDArray[np.floating[Any]]
"""(units,), (units, units) from the row's unit to the column's, or () for a period. NaN is missing."""
DIMENSIONS: dict[Level, int] = {"period": 0, "unit": 1, "pair": 2}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Variable:
    """The one declaration behind a panel column, its codebook row, a snapshot's attribute and a model's input.

    Args:
        name: What users call it.
        meaning: A line for the codebook.
        level: Whether it describes a unit, a pair or a whole period.
        role: `outcome` tells of what happened in the period, and a `covariate` of its circumstances. A `known`
            variable is settled when the period starts, as the time since the last event is.
        values: Gives its values in a snapshot.
        kind: A `flag` is 0 or 1, and a `category` is a place in `categories`.
        unit: The unit of measurement.
        symmetric: It is the same from either unit of a pair.
        source: Who gives it.
        theme: What it is about, such as "geography". A forecast's reasons are by theme.
        hindsight: It was coded with knowledge of later periods, so it never feeds a forecast unasked.
        descriptive: It comes from a fit to all periods at once, and the same holds.
        categories: The labels of a category.
        is_distance: Its smallest values are the closest ties.
        is_code: Its numbers name things, and are no amounts.
        listed: Whether a panel has it by default, with `all`, or only by name.
        delay: For a value that depends on later periods: how many more have to pass until it is settled.
        made_from: The variables that it is computed from.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> senior = Variable(
        ...     name="senior", meaning="Older than 60", level="unit", role="known", kind="flag",
        ...     values=lambda snapshot: np.sign(snapshot["age"] - 60).clip(min=0),
        ... )
        >>> legislature().with_variables(senior).panel(["senior"]).columns[-2:].tolist()
        ['senior1', 'senior2']
    """

    name: str
    meaning: str
    level: Level
    role: Role
    values: Callable[["Snapshot"], Values]
    kind: Kind = "float"
    unit: str = ""
    symmetric: bool = True
    source: str = ""
    theme: str = ""
    hindsight: bool = False
    descriptive: bool = False
    categories: tuple[str, ...] = ()
    is_distance: bool = False
    is_code: bool = False
    listed: Listed = "default"
    delay: Callable[["Snapshot"], Values] | None = None
    made_from: tuple["Variable", ...] = ()

    def __repr__(self) -> str:
        return f"<Variable {self.name}: {self.kind} of a {self.level}, {self.role}>"

    @property
    def is_amount(self) -> bool:
        """More of it means more of something, which a flag or a code does not say."""
        return self.kind in {"integer", "float"} and not self.is_code

    @property
    def may_be_open(self) -> bool:
        """Some of its values depend on later periods."""
        return any(ingredient.delay for ingredient in self.ingredients)

    @property
    def ingredients(self) -> list["Variable"]:
        """Itself and all that it is made from, however indirectly."""
        return [self, *(ingredient for part in self.made_from for ingredient in part.ingredients)]


@dataclass(frozen=True, eq=False)
class Constant:
    """Values that never change, so that they are known for a unit before it enters."""

    of_all_units: Values

    def __call__(self, snapshot: "Snapshot") -> Values:
        return self.of_all_units[snapshot.among_all(self.of_all_units.ndim)]


@dataclass(frozen=True, eq=False)
class Combination:
    """A function of other variables. Taken from earlier periods, each input has the age of its own source."""

    inputs: tuple[Variable, ...]
    combine: Callable[..., Values]

    def __call__(self, snapshot: "Snapshot") -> Values:
        return self.combine(*map(snapshot.unmasked, self.inputs))


@dataclass(frozen=True, eq=False)
class Tally:
    """Values that build up over the periods. They are kept for every unit, so one that returns finds its past."""

    level: Level
    step: Callable[[Values, "Snapshot"], None]
    """Adds a period, in place, to the (len(start), all units, all units) totals; a unit's have one axis fewer."""
    start: tuple[float, ...] = (0,)
    """The first of the totals is the value, and any others are the step's own."""

    def __call__(self, snapshot: "Snapshot") -> Values:
        return self.through(snapshot.position, snapshot)

    def through(self, position: int, snapshot: "Snapshot") -> Values:
        """The value at the end of the period at that position, for the snapshot's units."""
        totals = snapshot.network.totals(self, position)
        return np.asarray(totals[0][snapshot.among_all(DIMENSIONS[self.level])])


def derived(name: str, meaning: str, *inputs: Variable, **declared: Any) -> Variable:
    """A variable made from others. Unless `declared` says otherwise, it has the first's level, kind, source and theme.

    It is an outcome if any input is, and has hindsight if any has.
    """
    first, roles = inputs[0], {variable.role for variable in inputs}
    inherited: dict[str, Any] = {
        "level": first.level,
        "kind": first.kind,
        "unit": first.unit,
        "source": first.source,
        "theme": first.theme,
        "listed": first.listed,
        "role": next(role for role in ("outcome", "covariate", "known") if role in roles),
        "symmetric": all(variable.symmetric for variable in inputs),
        "hindsight": any(variable.hindsight for variable in inputs),
        "descriptive": any(variable.descriptive for variable in inputs),
    }
    return Variable(name=name, meaning=meaning, made_from=inputs, **inherited | declared)


def combined(name: str, meaning: str, combine: Callable[..., Values], *inputs: Variable, **declared: Any) -> Variable:
    """A `derived` variable whose values are `combine` of the inputs' values."""
    return derived(name, meaning, *inputs, values=Combination(inputs, combine), **declared)
