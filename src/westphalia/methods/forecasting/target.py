"""What is predicted: the outcome, its family, and the periods in which it is observed."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.forecasting import PERSISTENCE, FamilyName, ModelName
from westphalia.methods.limits import check_size
from westphalia.network.catalogue import Name
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Variable

Numbers = NDArray[np.float64]
SMALLEST = 1e-9
LARGEST_LOG_COUNT = 30
RESULT_COLUMNS = {"model", "probability", "expected", PERSISTENCE, *get_args(ModelName)}


@dataclass(frozen=True, kw_only=True, eq=False)
class Target:
    network: TemporalNetwork
    outcome: Variable
    family: FamilyName
    observed: range
    """The positions from the first period with a value to the last."""
    column: str
    """What tables call the outcome."""
    event_noun: str = "event"
    row_noun: str = "row"
    title: str
    """What a forecast ranks, as in "The likeliest dispute onsets"."""
    subject: str = ""
    """The outcome in plain words and in the plural, as in "dispute onsets", if it has such a name."""
    is_lasting: bool = False
    """The event is a condition that tends to go on, such as a war, so the hard part is to foresee a new one."""

    @property
    def is_binary(self) -> bool:
        return self.family == "binomial"

    @property
    def predicted_column(self) -> str:
        return "probability" if self.is_binary else "expected"

    @property
    def baseline(self) -> str:
        """The model that every other is compared with."""
        if self.is_lasting:
            return PERSISTENCE
        return "logit" if self.is_binary else "history"


def target_of(network: TemporalNetwork, outcome: Name | None, family: FamilyName | None = None) -> Target:
    """An outcome that depends on which unit comes first makes the network directed."""
    check_size("forecast", network, positions=())  # Its rows are counted once the periods are known.
    variable = network.variables.find(_only_outcome(network) if outcome is None else outcome, "pair")
    if variable.kind == "category" or variable.is_code:
        raise WestphaliaError(f"{variable.name} holds labels, not amounts. To forecast one of them, make a flag of it.")
    network = (network if variable.symmetric else network.as_directed()).with_outcome(variable)
    variable = network.variables.find(variable.name, "pair")
    observed, name = observed_positions(network, variable), variable.name
    if not observed:
        raise WestphaliaError(f"{name} has no value in any {network.keys.period_noun}.")
    family = _family(network, variable, observed, family)
    return Target(
        network=network,
        outcome=variable,
        family=family,
        observed=observed,
        column=f"observed_{name}" if name in RESULT_COLUMNS else name,
        title=f"The pairs likeliest to have {name}" if family == "binomial" else f"The highest expected {name}",
    )


def require_family_known_by(target: Target, cutoff: int) -> None:
    """A family that was not asked for must follow from the periods up to the cut-off, or the test would choose it."""
    if not (training := range(target.observed.start, min(cutoff + 1, target.observed.stop))):
        return
    so_far, needed = (_narrowest_family(target, positions) for positions in (training, target.observed))
    if so_far != needed:
        raise WestphaliaError(
            f"Up to {target.network.span([training[-1]])}, {target.outcome.name} fits the family {so_far}, and only "
            f"later values rule that out. The test must not choose the model, so set the option `family` to {needed}."
        )


def _narrowest_family(target: Target, positions: range) -> FamilyName:
    family: FamilyName = "binomial"
    for position in positions:
        values = target.network.snapshot(position)[target.outcome]
        if (values < 0).any() or (values % 1 > 0).any():
            return "gaussian"
        if (values > 1).any():
            family = "poisson"
    return family


def observed_positions(network: TemporalNetwork, variable: Variable) -> range:
    """From the first period in which it has a value to the last."""
    positions = range(len(network.timeline))
    first = next((position for position in positions if network.snapshot(position).covers(variable)), None)
    if first is None:
        return range(0)
    last = next(position for position in reversed(positions) if network.snapshot(position).covers(variable))
    return range(first, last + 1)


def link(family: FamilyName, means: Numbers) -> Numbers:
    """Log odds, logarithms, or the values themselves."""
    if family == "binomial":
        return logit(np.clip(means, SMALLEST, 1 - SMALLEST))
    return np.log(np.maximum(means, SMALLEST)) if family == "poisson" else means


def inverse_link(family: FamilyName, scores: Numbers) -> Numbers:
    if family == "binomial":
        return expit(scores)
    return np.exp(np.minimum(scores, LARGEST_LOG_COUNT)) if family == "poisson" else scores


def _only_outcome(network: TemporalNetwork) -> Variable:
    numeric = [variable for variable in network.variables.declared("pair") if variable.kind != "category"]
    candidates = [variable for variable in numeric if variable.role == "outcome"] or numeric
    if len(candidates) != 1:
        names = ", ".join(variable.name for variable in candidates)
        raise WestphaliaError(f"Say with `outcome` which variable of pairs to predict: {names or 'there is none'}.")
    return candidates[0]


def _family(network: TemporalNetwork, outcome: Variable, observed: range, asked: FamilyName | None) -> FamilyName:
    if asked is not None and asked not in get_args(FamilyName):
        raise unknown("family for a forecast", asked, get_args(FamilyName))
    if asked == "binomial" and outcome.kind != "flag":
        raise WestphaliaError(f"The family binomial is for outcomes of 0 and 1, and {outcome.name} has other values.")
    family = asked or ("binomial" if outcome.kind == "flag" else "poisson" if outcome.kind == "integer" else "gaussian")
    if family == "poisson" and any((network.snapshot(position)[outcome] < 0).any() for position in observed):
        if asked:
            raise WestphaliaError(f"The family poisson is for counts, and {outcome.name} has negative values.")
        return "gaussian"
    return family
