"""New variables from old: a pair's view of its two units, and what builds up over the periods."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from westphalia.network.variable import DIMENSIONS, Tally, Values, Variable, combined, derived

if TYPE_CHECKING:
    from westphalia.network.snapshot import Snapshot


def side(variable: Variable, which: Literal[1, 2], noun: str = "unit") -> Variable:
    """`x1` or `x2`: the value of a pair's first or second unit."""

    def of_pairs(values: Values) -> Values:
        return np.broadcast_to(values[:, None] if which == 1 else values, (len(values),) * 2)

    name, meaning = f"{variable.name}{which}", f"{variable.meaning}, {noun} {which}"
    return combined(name, meaning, of_pairs, variable, level="pair", symmetric=False, **_same_scale(variable))


def extreme(variable: Variable, which: Literal["min", "max"]) -> Variable:
    """`min_x` or `max_x`: of a pair's two units, or of its two directions. It is missing if either is."""
    pick, word = (np.minimum, "lower") if which == "min" else (np.maximum, "higher")

    def of_pairs(values: Values) -> Values:
        return pick.outer(values, values) if variable.level == "unit" else pick(values, values.T)

    name, meaning = f"{which}_{variable.name}", f"{variable.meaning}, the {word} of the two"
    return combined(name, meaning, of_pairs, variable, level="pair", symmetric=True, **_same_scale(variable))


def gap(variable: Variable) -> Variable:
    """`absdiff_x`: how far apart a pair's two units are."""
    name, meaning = f"absdiff_{variable.name}", f"{variable.meaning}, the gap between the two"
    return combined(name, meaning, absolute_gaps, variable, level="pair", is_distance=True)


def absolute_gaps(values: Values) -> Values:
    return np.abs(np.subtract.outer(values, values))


def match(variable: Variable) -> Variable:
    """`same_x`: a pair's two units have the same value."""
    name, meaning = f"same_{variable.name}", f"{variable.meaning}, the same for the two"
    return combined(
        name, meaning, lambda values: 1 - np.sign(absolute_gaps(values)), variable, level="pair", kind="flag", unit=""
    )


def reverse(variable: Variable, noun: str = "unit") -> Variable:
    """`x_reverse`: a pair's value in the other direction."""
    meaning = variable.meaning.removesuffix(f", from {noun} 1 to {noun} 2") + f", from {noun} 2 to {noun} 1"
    return combined(f"{variable.name}_reverse", meaning, np.transpose, variable, **_same_scale(variable))


def decayed(variable: Variable, half_life: float, name: str | None = None) -> Variable:
    """The sum of its values up to and including the period. Older ones weigh less: half for each `half_life` periods.

    A value adds nothing if it is missing, or not settled by the end of its period.
    """

    def step(totals: Values, snapshot: "Snapshot") -> None:
        totals *= 0.5 ** (1 / half_life)
        totals[0, *_block(variable, snapshot)] += np.nan_to_num(snapshot.settled(variable))

    meaning = f"{variable.meaning}, summed with a half-life of {half_life:g}"
    tally = Tally(variable.level, step)
    return derived(name or f"decayed_{variable.name}", meaning, variable, values=tally, kind="float")


def carried(variable: Variable, longest_gap: float) -> Variable:
    """Its last known value, for up to `longest_gap` periods. A unit that leaves the network loses it.

    A period in which nobody has a value is past the end of the source, and does not count towards the gap.
    """

    def step(totals: Values, snapshot: "Snapshot") -> None:
        block, values = _block(variable, snapshot), snapshot.settled(variable)
        missing = np.isnan(values)
        gaps = np.where(missing, totals[1][block] + (not missing.all()), 0)
        values = np.where(missing & (gaps <= longest_gap), totals[0][block], values)
        totals[0], totals[1] = np.nan, 0
        totals[0, *block], totals[1, *block] = values, gaps

    tally = Tally(variable.level, step, start=(np.nan, 0))
    return derived(variable.name, variable.meaning, variable, values=tally, **_same_scale(variable))


def periods_since(flag: Variable, name: str, noun: str = "period") -> Variable:
    """The periods without the event that come directly before this one, counted from the first with data.

    Periods in which the unit or the pair is absent, or the flag is missing, are skipped.
    """

    def step(totals: Values, snapshot: "Snapshot") -> None:
        block, happened = _block(flag, snapshot), snapshot[flag]
        counted = totals[0][block]
        totals[0, *block] = np.where(np.isnan(happened), counted, (counted + 1) * (happened == 0))

    meaning = f"{noun.capitalize()}s since the last one with {flag.name}"
    tally = derived(name, meaning, flag, values=Tally(flag.level, step), kind="integer", unit=f"{noun}s")
    tally = replace(tally, hindsight=flag.hindsight or flag.may_be_open)
    return before_the_period(tally)


def before_the_period(total: Variable) -> Variable:
    """A tally as it stands when the period starts. It is known until the period after its variable's data end."""
    tally, counted = total.values, total.made_from[0]
    assert isinstance(tally, Tally)

    def values(snapshot: "Snapshot") -> Values:
        totals = tally.through(snapshot.position - 1, snapshot)
        if snapshot.covers(counted) or snapshot.network.snapshot(snapshot.position - 1).covers(counted):
            return totals
        return np.full_like(totals, np.nan)

    return replace(total, values=values, role="known")


def _block(variable: Variable, snapshot: "Snapshot") -> tuple[Any, ...]:
    return snapshot.among_all(DIMENSIONS[variable.level])


def _same_scale(variable: Variable) -> dict[str, Any]:
    return {"categories": variable.categories, "is_code": variable.is_code, "is_distance": variable.is_distance}
