"""ergm's and btergm's terms as variables of pairs, so that they go into a formula as any other does."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.methods.ergm import change_statistics as changes
from westphalia.methods.estimates.design import earlier, pair_variable
from westphalia.methods.estimates.formula import QUOTED, Sides, columns_in, parse
from westphalia.methods.estimates.matrices import evaluated
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable, combined, derived

MOST_DECAY = 10


@dataclass(frozen=True)
class Term:
    label: str
    compute: Callable[..., Values] | None = None
    """From the ties, and any argument."""
    directed: bool | None = None
    """Which networks it is for, if not for all."""
    example: str = ""
    """Of its argument, if it takes one."""
    remembers: bool = False
    """It is made of the ties of the period before."""
    of_own_pair: bool = False
    """It is made of the pair's own ties, and so is missing where they are."""


TERMS = {
    "edges": Term("Edges"),
    "mutual": Term("Reciprocity", changes.mutual, directed=True, of_own_pair=True),
    "ttriple": Term("Transitive triples", changes.transitive_triples, directed=True),
    "ctriple": Term("Cyclic triples", changes.cyclic_triples, directed=True),
    "triangle": Term("Triangles", changes.cyclic_triples, directed=False),
    "kstar": Term("{}-stars", changes.stars, directed=False, example="2"),
    "istar": Term("In-{}-stars", changes.in_stars, directed=True, example="2"),
    "ostar": Term("Out-{}-stars", changes.out_stars, directed=True, example="2"),
    "gwesp": Term("Shared partners (GWESP, decay {})", changes.shared_partners, example="0.5"),
    "nodematch": Term("", example="x"),
    "delrecip": Term("Delayed reciprocity", np.transpose, directed=True, remembers=True),
    "stability": Term("Stability", lambda ties: 2 * ties - 1, remembers=True),
    "autoregression": Term("Autoregression", np.asarray, remembers=True),
}
_WRITTEN = re.compile(rf"{QUOTED}|(?<![\w.])({'|'.join(TERMS)})\b(?:\s*\(([^()]*)\))?")


def as_plain_formula(formula: str) -> tuple[str, dict[str, tuple[str, str]]]:
    """The formula with ergm's terms as the names of columns, and each such column's term and argument."""
    used = {}

    def column(written: re.Match[str]) -> str:
        if not written[1]:
            return written[0]
        name = written[1]
        argument = re.sub(r"^decay\s*=|,\s*fixed\s*=\s*(TRUE|True|T)$", "", (written[2] or "").strip()).strip(" '\"`")
        if bool(argument) != bool(TERMS[name].example):
            usual = f"{name}({TERMS[name].example})".removesuffix("()")
            raise WestphaliaError(f"{written[0]} is written as in {usual}.")
        used[whole := f"{name}({argument})".removesuffix("()")] = name, argument
        return "1" if name == "edges" else f"`{whole}`"

    outcome, tilde, predictors = str(formula).partition("~")
    return outcome + tilde + _WRITTEN.sub(column, predictors), used


def variables_in(formula: str) -> list[str]:
    """The names of the network's own variables that the formula needs."""
    plain, used = as_plain_formula(formula)
    matched = [f"same_{argument}" for name, argument in used.values() if name == "nodematch"]
    return [name for name in parse(plain).variables if name not in used] + matched


def with_terms(network: TemporalNetwork, formula: str) -> tuple[TemporalNetwork, str]:
    """The network with a variable for each of ergm's terms in the formula, and the formula that names those."""
    plain, used = as_plain_formula(formula)
    tie = _tie(network, parse(plain))
    if clashes := [variable.name for variable in network.variables.declared("pair") if variable.name in used]:
        raise WestphaliaError(
            f"{clashes[0]} is both a term of tergm and a variable. For the variable, write `{clashes[0]}`."
        )
    terms = (_variable(network, tie, column, *parts) for column, parts in used.items() if column != "edges")
    return network.with_variables(*terms), plain


def taken_as_absent(network: TemporalNetwork, formula: str, positions: Iterable[int]) -> int:
    """The missing ties of these periods, if the formula has a term that counts other pairs' ties."""
    plain, used = as_plain_formula(formula)
    terms = (TERMS[name] for name, _ in used.values())
    if not any(term.compute and not (term.remembers or term.of_own_pair) for term in terms):
        return 0
    tie, snapshots = _tie(network, parse(plain)), map(network.snapshot, positions)
    missing = sum(int((np.isnan(snapshot[tie]) & snapshot.pairs).sum()) for snapshot in snapshots)
    return missing if network.directed else missing // 2


def _tie(network: TemporalNetwork, sides: Sides) -> Variable:
    """The outcome as a variable, also where it is an expression such as I(x > 0)."""
    inputs = {name: pair_variable(network, name) for name in columns_in(sides.outcome)}
    if list(inputs) == [str(sides.outcome)]:
        return network.variables.find(str(sides.outcome), "pair")

    def values(snapshot: Snapshot) -> Values:
        shape = snapshot.pairs.shape
        frame = pd.DataFrame({name: np.broadcast_to(snapshot[part], shape).ravel() for name, part in inputs.items()})
        return np.where(frame.isna().any(axis=1), np.nan, evaluated(sides.outcome, frame)[0][:, 0]).reshape(shape)

    return derived(str(sides.outcome), str(sides.outcome), *inputs.values(), level="pair", kind="flag", values=values)


def _variable(network: TemporalNetwork, tie: Variable, column: str, name: str, argument: str) -> Variable:
    term = TERMS[name]
    if term.compute is None:
        network.variables.find(argument, "unit")
        return replace(network.variables[f"same_{argument}"], name=column)
    if term.directed not in {None, network.directed}:
        fitting = [other for other in TERMS if TERMS[other].directed == network.directed]
        raise WestphaliaError(
            f"{name} is for {'' if term.directed else 'un'}directed networks. This one has {', '.join(fitting)}."
        )
    compute, numbers = term.compute, [_number(name, argument)] if argument else []
    if term.remembers:
        return combined(column, term.label, compute, earlier(tie, 1, network.keys.period_noun), kind="float")

    def values(snapshot: Snapshot) -> Values:
        return compute(snapshot[tie] if term.of_own_pair else (snapshot[tie] == 1).astype(np.float64), *numbers)

    # No lag may reach it, since a change statistic belongs to the outcome's own period.
    statistic = derived(column, term.label.format(argument), tie, values=values, role="outcome", kind="float")
    return replace(statistic, made_from=())  # It never holds the row's own tie, so it may stand opposite it.


def _number(name: str, argument: str) -> float:
    number = float(argument) if re.fullmatch(r"\d+\.?\d*|\.\d+", argument) else np.nan
    if name == "gwesp" and not number <= MOST_DECAY:
        raise WestphaliaError(f"gwesp takes a fixed decay from 0 to {MOST_DECAY}, as in gwesp(0.5), not {argument}.")
    if name != "gwesp" and not (number >= 2 and number % 1 == 0):
        raise WestphaliaError(f"{name} takes one whole number from 2, as in {name}(2), not {argument}.")
    return number
