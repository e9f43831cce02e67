"""Section 5.4: the model with W, fitted to the key subgraphs' pairs alone, predicts all other rows.

Beside it stands a fit to a random sample with as many rows and as many events. Neither has period effects, which rows
that were chosen by their outcomes cannot give. Both are tested on the rows that neither saw.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import auc, roc_curve

from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression import Sampler
from westphalia.methods.autoregression.design import Design, Floats, read_design
from westphalia.methods.autoregression.likelihoods import ZeroInflated
from westphalia.methods.autoregression.mcmc import Fit, fit
from westphalia.methods.autoregression.model import Model
from westphalia.methods.autoregression.specification import Specification
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Variable

DRAWS, FEWEST_EVENTS = 100, 10
REDUCED, RANDOM = "reduced panel", "random sample"
STEPS = np.r_[np.geomspace(1e-4, 0.05, 60), np.linspace(0.06, 1, 95)]
"""The false positive rates at which the curves are kept."""


@dataclass(frozen=True, kw_only=True)
class Reduction:
    fit: Fit
    scores: pd.DataFrame
    curves: pd.DataFrame


def predict_from_reduced(
    network: TemporalNetwork, specification: Specification, key: Variable, sampler: Sampler, draws: int, seed: int
) -> Reduction:
    """`key` flags the reduced panel. All rows are predicted, and those of any population are also scored apart."""
    population = [specification.population] if specification.population else []
    everyone = read_design(network, replace(specification, population=None, factors=()), flags=[key, *population])
    if not np.isin(everyone.outcome, (0, 1)).all():
        raise WestphaliaError(f"{specification.outcome.name} is not binary on all pairs.")
    events, in_key, rng = everyone.outcome == 1, everyone.flags[key.name], np.random.default_rng(seed)
    strata = [(stratum, int((stratum & in_key).sum())) for stratum in (events, ~events)]
    key_events = strata[0][1]
    if any(not FEWEST_EVENTS <= size <= stratum.sum() / 2 for stratum, size in strata):
        raise WestphaliaError(f"It has {key_events:,} of {events.sum():,} events, in {in_key.sum():,} rows.")
    drawn = np.concatenate([rng.choice(np.flatnonzero(stratum), size, replace=False) for stratum, size in strata])
    trained = {REDUCED: np.flatnonzero(in_key), RANDOM: np.sort(drawn)}
    tested = _model(everyone.take(~np.isin(np.arange(len(events)), np.concatenate(list(trained.values())))))
    truth, fits, scores, curves = tested.design.outcome, {}, [], []
    for name, rows in trained.items():
        fits[name] = fit(_model(everyone.take(rows)), sampler, draws, seed)
        probability = _probability(tested, fits[name])
        false, true, _ = roc_curve(truth, probability)
        score = {"training": name, "rows": len(rows), "events": key_events, "test_rows": len(truth)}
        score |= {"test_events": int(truth.sum()), "auc": auc(false, true)}
        for flag in population:
            among = tested.design.flags[flag.name]
            has_events = truth[among].any()
            score[f"auc_{flag.name}"] = auc(*roc_curve(truth[among], probability[among])[:2]) if has_events else np.nan
        scores.append(score)
        rates = {"false_positive_rate": STEPS, "true_positive_rate": np.interp(STEPS, false, true)}
        curves.append(pd.DataFrame({"training": name, **rates}))
    return Reduction(fit=fits[REDUCED], scores=pd.DataFrame(scores), curves=pd.concat(curves, ignore_index=True))


def _model(design: Design) -> Model:
    return Model("network", design, ZeroInflated(), period_effects=False)


def _probability(model: Model, fitted: Fit) -> Floats:
    draws = fitted.draws(DRAWS)
    weights = draws["psi"] / len(draws["psi"])
    with np.errstate(over="ignore"):  # NumPy's exp is vectorised, and SciPy's expit is not.
        parts = [1 / (1 + np.exp(-eta)) @ weights for _, eta in model.predictors(model.coefficients(draws))]
    return np.concatenate(parts)
