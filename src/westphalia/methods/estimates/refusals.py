"""The formulas that could be computed, but whose estimates would mislead."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates.formula import LAGGED
from westphalia.methods.estimates.labels import term_name
from westphalia.methods.estimates.matrices import evaluated
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Combination, Variable


def refuse_other_than_network(network: object) -> None:
    if not isinstance(network, TemporalNetwork):
        raise WestphaliaError(
            f"A fit takes a TemporalNetwork, not a {type(network).__name__}. "
            "TemporalNetwork.from_frames makes one from a table of pairs."
        )


def refuse_outcome_on_both_sides(
    outcomes: Mapping[str, Variable], predictors: Mapping[str, Variable], *, lag: bool
) -> None:
    """Only if the right side holds every input of the left, so that a change may depend on its starting level."""
    holders = {
        (part.name, part.level): name
        for name, variable in predictors.items()
        for part in ([variable] if lag and variable.role == "covariate" else _of_own_period(variable))
    }
    inputs = [(variable.name, variable.level) for variable in outcomes.values()]
    if all(key in holders for key in inputs):
        name, holder = inputs[0][0], holders[inputs[0]]
        through = "" if holder == name else f", since {holder} is made from it"
        raise WestphaliaError(
            f"{name} is on both sides of the formula{through}. For the earlier value, write lag({holder})."
        )


def _of_own_period(variable: Variable) -> Iterator[Variable]:
    """Itself and its ingredients, but for those that it takes from earlier periods or from the other direction."""
    yield variable
    is_reverse = isinstance(variable.values, Combination) and variable.values.combine is np.transpose
    if LAGGED.fullmatch(variable.name) or (is_reverse and not variable.symmetric):
        return
    for part in variable.made_from:
        if variable.role != "known" or part.role == "known":
            yield from _of_own_period(part)


def counterparts(network: TemporalNetwork, variables: Mapping[str, Variable]) -> dict[str, str]:
    """For each one-sided variable of undirected pairs, the one of the other side, which has to be among them too."""
    others = {}
    for written, variable in variables.items():
        if network.directed or variable.symmetric:
            continue
        name = variable.made_from[0].name if LAGGED.fullmatch(written) else written
        if name[-1] in "12" and name[:-1] in network.variables:
            stem, other = name[:-1], name[:-1] + {"1": "2", "2": "1"}[name[-1]]
        else:
            stem = name.removesuffix("_reverse")
            other = f"{name}_reverse" if stem == name else stem
        others[written] = written.replace(name, other)
        if others[written] not in variables:
            instead = f"same_{stem}" if variable.kind == "category" else f"min_{stem} or max_{stem}"
            raise _one_sided(network, name, f"Use {instead}, add {other}")
    return others


def refuse_unlike_sides(
    network: TemporalNetwork,
    others: Mapping[str, str],
    spec: ModelSpec,
    frame: pd.DataFrame,
    matrix: NDArray[np.float64],
) -> None:
    """With the two sides swapped, each column has to be itself or another, as `age1` becomes `age2`.

    To span the same space is not enough: `age1 - age2` does, and its sign is an accident of the ids.
    """
    if not others:
        return
    swapped = evaluated(spec.formula, frame.rename(columns=others))[0]
    weights = np.random.default_rng(0).normal(size=len(matrix))  # Only equal columns have equal random sums.
    gaps = np.abs(np.subtract.outer(weights @ matrix, weights @ swapped))
    has_match = (gaps <= 1e-8 * np.linalg.norm(matrix, axis=0)[:, None]).any(axis=1)
    if not has_match.all():
        term = term_name(spec.column_names[has_match.argmin()])
        raise _one_sided(network, term, "Treat both alike, as x1 + x2 and absdiff_x do")


def _one_sided(network: TemporalNetwork, name: str, advice: str) -> WestphaliaError:
    return WestphaliaError(
        f"{name} depends on which {network.keys.unit_noun} comes first, and these pairs have no direction. "
        f"{advice}, or make the rows directed."
    )


def refuse_dependence_on_other_rows(spec: ModelSpec, frame: pd.DataFrame, matrix: NDArray[np.float64]) -> None:
    """formulaic forgets what it has fitted if an expression repeats a transform, and so would predict wrongly."""
    rows = np.linspace(len(frame) - 1, 0, 7).astype(np.intp)
    alone = evaluated(spec, frame.iloc[rows].reset_index(drop=True))[0]
    if len(differing := np.flatnonzero(~np.isclose(alone, matrix[rows], rtol=1e-9).all(axis=0))):
        raise WestphaliaError(
            f"{term_name(spec.column_names[differing[0]])} depends on other rows than its own. "
            "Write each transform once in it, as in I(scale(x)^2)."
        )
