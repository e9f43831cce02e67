"""A network's signs as variables of pairs without direction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.network.catalogue import Name
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable, derived

Signs = NDArray[np.int8]
"""(units, units), symmetric: −1, +1, or 0 for a pair that is neutral or not known."""


@dataclass(frozen=True, kw_only=True)
class SignedTies:
    positive: Variable
    """A flag. A pair can have it along with a negative tie, as allies in a dispute do."""
    negative: Variable
    sign: Variable
    """−1 with a negative tie, else +1 with a positive one, else 0. It is missing if either flag is."""

    def matrix(self, snapshot: Snapshot) -> Signs:
        return np.nan_to_num(snapshot[self.sign]).astype(np.int8)


def signed_ties(
    network: TemporalNetwork,
    positive: Name | None,
    negative: Name | None,
    sign: Name | None,
    neutral: tuple[float, float],
) -> SignedTies:
    """From the options of `signed`."""
    low, high = neutral
    if low > high:
        raise WestphaliaError("`neutral` is the lowest and the highest value that have no sign, in that order.")
    if (
        positive is None
        and negative is None
        and sign is None
        and len(declared := network.variables.declared("pair")) == 1
    ):
        sign = declared[0]
    if sign is not None and positive is None and negative is None:
        variable = _numeric(network, sign)
        flags = _beyond("positive", variable, high, direction=1), _beyond("negative", variable, low, direction=-1)
    elif sign is None and positive is not None and negative is not None:
        if low or high:
            raise WestphaliaError(
                "`neutral` goes with `sign`. In `positive` and `negative`, any value above 0 is a tie."
            )
        flags = (
            _beyond("positive", _numeric(network, positive), 0, direction=1),
            _beyond("negative", _numeric(network, negative), 0, direction=1),
        )
    else:
        raise WestphaliaError("Give either `sign`, or both `positive` and `negative`.")

    def signs(snapshot: Snapshot) -> Values:
        is_positive, is_negative = map(snapshot.unmasked, flags)
        return is_positive * (1 - is_negative) - is_negative

    return SignedTies(positive=flags[0], negative=flags[1], sign=outcome("sign", *flags, values=signs))


def outcome(name: str, *inputs: Variable, **declared: Any) -> Variable:
    """A variable of pairs that is known only once its period is over, whatever the role of its inputs."""
    return derived(name, name, *inputs, role="outcome", kind="float", symmetric=True, **declared)


def _numeric(network: TemporalNetwork, name: Name) -> Variable:
    variable = network.variables.find(name, "pair")
    if variable.kind == "category":
        raise WestphaliaError(f"{variable.name} holds categories. Give the signs as numbers, such as -1, 0 and 1.")
    return variable


def _beyond(name: str, variable: Variable, bound: float, *, direction: int) -> Variable:
    """A flag: in either order of the pair, the variable is above the bound (`direction` 1) or below it (−1)."""

    def values(snapshot: Snapshot) -> Values:
        excess = direction * (snapshot.settled(variable) - bound)
        return np.sign(np.fmax(excess, excess.T)).clip(min=0)

    return outcome(name, variable, values=values)
