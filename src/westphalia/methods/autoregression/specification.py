"""Which variables the models are made of: the user's choices, checked, and the defaults where there are none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.autoregression import FACTORS, MODELS, WITH_HINDSIGHT, ModelName
from westphalia.network.as_of import PERIOD_BEFORE, SAME_PERIOD, Lags
from westphalia.network.catalogue import Name, Names, as_list
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Variable
from westphalia.words import some


@dataclass(frozen=True, kw_only=True)
class Specification:
    outcome: Variable
    covariates: Sequence[Variable]
    ties: Variable | None = None
    """For W, if anything needs it."""
    factors: Sequence[Variable] = ()
    lags: Lags = PERIOD_BEFORE
    """Of the covariates and the ties."""
    population: Variable | None = None
    """The flag of the pairs that are fitted."""


def choose_models(network: TemporalNetwork, models: str | Sequence[str] | None, *, has_ties: bool) -> list[ModelName]:
    """In the order in which they are nested. By default, those without hindsight that the network has variables for."""
    lacking = {model: [name for name in FACTORS[model] if name not in network.variables] for model in MODELS}
    if models is None:
        return [model for model in MODELS if model != WITH_HINDSIGHT and not lacking[model]] if has_ties else ["bare"]
    names = [models] if isinstance(models, str) else list(models)
    if unheard_of := [name for name in names if name not in MODELS]:
        raise unknown("model", unheard_of[0], MODELS)
    chosen = [model for model in MODELS if model in names]
    if not chosen:
        raise WestphaliaError(f"Name at least one of the models {some(MODELS)}.")
    if absent := lacking[chosen[-1]]:
        raise WestphaliaError(f"The model {chosen[-1]} needs {some(absent)}, which this network does not have.")
    return chosen


def specify(
    network: TemporalNetwork,
    *,
    outcome: Name | None,
    covariates: Names | None,
    ties: Name | None,
    needs_ties: bool,
    factors: Sequence[str],
    lag: bool,
    population: Name | None,
) -> Specification:
    """`sar` explains the options."""
    catalogue, lags = network.variables, replace(PERIOD_BEFORE, with_hindsight=True) if lag else SAME_PERIOD
    explained = _outcome(network, outcome)
    if covariates is None and not lag:
        raise WestphaliaError("Without a lag the outcome cannot explain itself. Name the `covariates`.")
    if ties is None and needs_ties and not lag:
        raise WestphaliaError("Without a lag the outcome cannot give W. Name a variable of pairs as the `ties`.")
    named = [explained] if covariates is None else [catalogue.find(name) for name in as_list(covariates)]
    columns = {column.name: column for variable in named for column in _columns(network, variable)}
    if not columns:
        raise WestphaliaError("Name at least one covariate.")
    weights = catalogue.find(ties or explained, "pair") if needs_ties else None
    for variable in (explained, *columns.values()):
        if variable.kind == "category" or variable.is_code:
            raise WestphaliaError(f"{variable.name} holds codes, not amounts. Make a flag of it first.")
    if weights and weights.kind == "category":
        raise WestphaliaError(f"{weights.name} holds categories, and W needs ties. Make a flag of it first.")
    for variable in filter(None, (*columns.values(), weights)):
        if not lags.of(variable) and _gives_away(variable, explained):
            raise WestphaliaError(
                f"{variable.name} is not lagged here, and {explained.name} cannot be a covariate of itself or give W."
            )
    return Specification(
        outcome=explained,
        covariates=list(columns.values()),
        ties=weights,
        factors=[catalogue.find(name) for name in factors],
        lags=lags,
        population=None if population is None else find_flag(network, population),
    )


def find_flag(network: TemporalNetwork, name: Name) -> Variable:
    flag = network.variables.find(name, "pair")
    if flag.kind != "flag":
        raise WestphaliaError(f"{flag.name} cannot choose pairs, since it holds more than 0 and 1.")
    return flag


def _outcome(network: TemporalNetwork, name: Name | None) -> Variable:
    if name is not None:
        return network.variables.find(name, "pair")
    of_pairs = network.variables.declared("pair")
    candidates = [variable for variable in of_pairs if variable.role == "outcome"] or of_pairs
    if len(candidates) != 1:
        raise WestphaliaError(f"Name the `outcome`: one of {some([variable.name for variable in candidates])}.")
    return candidates[0]


def _columns(network: TemporalNetwork, variable: Variable) -> list[Variable]:
    """A unit's category gives `same_x` in a directed network too. A pair's direction is judged by its values, later."""
    symmetric = variable.level == "unit" and (variable.kind == "category" or not network.directed)
    return network.variables.for_pairs(variable, symmetric=symmetric)


def _gives_away(variable: Variable, outcome: Variable) -> bool:
    """What is known when a period starts may rest on the earlier outcomes, but not on its own."""
    parts = [variable] if variable.role == "known" else variable.ingredients
    return any((part.name, part.level) == (outcome.name, outcome.level) for part in parts)
