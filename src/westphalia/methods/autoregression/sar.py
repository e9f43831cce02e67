"""The Bayesian network-autoregressive model: equations 2.1, 4.1 and 5.1 of Arfi (2025), doi:10.1017/pan.2025.10019.

    η = α + (1 + ρW + … + ρ⁴W⁴) X β + Σ H (ζ + δ ΣX) + Σ L (ξ + θ ΣX) + u

H are a period's topological factors, L a pair's latent factors, and u a period's random effect. It departs from the
paper in three ways:

- The paper has no u, and so treats some 65 values of H as hundreds of thousands.
- Its intervals take the rows as independent. Ours do not: see `sandwich`.
- The model with L has hindsight, so it is fitted only on request, and ranked last.

The paper does not say how W links pairs: `lags` has our reading.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.autoregression import FACTORS, FEWEST_DRAWS, Intervals, LikelihoodName, Sampler, summary, tables
from westphalia.methods.autoregression.comparison import compare
from westphalia.methods.autoregression.design import read_design
from westphalia.methods.autoregression.libraries import az
from westphalia.methods.autoregression.likelihoods import Normal, ZeroInflated, choose_likelihood
from westphalia.methods.autoregression.mcmc import Fit, fit
from westphalia.methods.autoregression.model import Model
from westphalia.methods.autoregression.predictive_check import predictive_check
from westphalia.methods.autoregression.priors import PRIORS
from westphalia.methods.autoregression.reduced import Reduction, predict_from_reduced
from westphalia.methods.autoregression.result import SarResult
from westphalia.methods.autoregression.specification import Specification, choose_models, find_flag, specify
from westphalia.methods.estimates.labels import label_of
from westphalia.methods.limits import check_size
from westphalia.methods.threads import one_blas_thread
from westphalia.network.catalogue import Name, Names
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.words import count, heading, spaced

log = logging.getLogger(__name__)


def sar(
    network: TemporalNetwork,
    *,
    outcome: Name | None = None,
    covariates: Names | None = None,
    ties: Name | None = None,
    models: str | Sequence[str] | None = None,
    likelihood: LikelihoodName = "auto",
    lag: bool | None = None,
    period_effects: bool | None = None,
    population: Name | None = None,
    intervals: Intervals = "robust",
    reduced: Name | None = None,
    labels: Mapping[str, str] | None = None,
    sampler: Sampler = "fast",
    draws: int = 1000,
    seed: int = 0,
) -> SarResult:
    """Does a pair's outcome depend on the circumstances of the pairs around it? Nested models, ranked by PSIS-LOO.

    Args:
        network: Its `rows` are fitted, so `between` and `where` choose them.
        outcome: A variable of pairs; by default the only one, or the only one whose role is outcome.
        covariates: By default the outcome in the period before. A unit's `x` gives `min_x` and `max_x`, or `x1` and
            `x2` in a directed network, or `same_x` if it is a category.
        ties: The variable of pairs that gives W; by default the outcome in the period before. A distance is inverted.
        models: Of `bare`, which has no W; `network`; `topology`, which needs the variables `h1_pc1` and `h1_pc2`; and
            `latent`, which also needs `latent_1` and `latent_2`. By default the first three, as far as they can be had.
        likelihood: `binary` is the zero-inflated binomial, `count` the negative binomial, and `continuous` the normal,
            of the standardised outcome. `auto` takes the first that the values allow.
        lag: Take the covariates and the ties as they were known when the period began. By default it does, unless the
            network has only one period.
        period_effects: Give each period a random effect. By default it does, if the rows span several.
        population: A flag of the pairs to fit. Unlike `where`, it counts those for which it is unknown as dropped.
        intervals: `robust` ones allow for dependence between rows that share a unit or a period. `posterior` ones take
            the rows as independent.
        reduced: A flag of pairs, such as those of the key subgraphs. For a binary outcome, the model `network` is also
            fitted to these alone, and predicts all other rows, whatever the `population`.
        labels: What to call covariates in the forest plot and in LaTeX, in place of their meanings.
        sampler: `fast`, which hands over to NUTS where it does not mix, or `nuts`.
        draws: The number of draws in each of the four chains.
        seed: The random seed of the sampler and the simulations.

    Returns:
        The `coefficients`, the `comparison` of the models, their `posteriors`, and checks. A fit that fails its
        diagnostics is an error.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> fit = sar(legislature(20, 6), outcome="agreement", covariates="party", models="bare")
        >>> bool(fit.coefficients.set_index("term").loc["same_party", "low"] > 0)
        True
    """
    _check_options(likelihood=likelihood, intervals=intervals, sampler=sampler, draws=draws)
    keys, lag = network.keys, len(network.timeline) > 1 if lag is None else lag
    names = choose_models(network, models, has_ties=lag or ties is not None)
    key = None if reduced is None else find_flag(network, reduced)
    specification = specify(
        network,
        outcome=outcome,
        covariates=covariates,
        ties=ties,
        needs_ties=names != ["bare"] or key is not None,
        factors=FACTORS[names[-1]],
        lag=lag,
        population=population,
    )
    check_size("sar", network if population is None else network.where(population))
    with one_blas_thread():
        design = read_design(network, replace(specification, ties=None) if names == ["bare"] else specification)
        if clashes := set(design.names) & {*PRIORS, *design.factors, f"{keys.period_noun}_sd"}:
            raise WestphaliaError(f"The covariate {min(clashes)} has the name of a term of the model. Rename it.")
        if period_effects is None:
            period_effects = len(design.periods) > 1
        elif period_effects and len(design.periods) == 1:
            noun = keys.period_noun
            raise WestphaliaError(
                f"{noun.capitalize()} effects need more {noun}s than {design.periods[0]}. Add some, or turn them off."
            )
        explained = specification.outcome.name
        family = choose_likelihood(design.outcome, explained, likelihood)
        if isinstance(family, Normal):
            design, explained = design.with_standardized_outcome(explained), f"standardised {explained}"
        fits = []
        for name in names:
            log.info("Fitting the model %s to %s.", name, count(len(design.outcome), "row"))
            fits.append(fit(Model(name, design, family, period_effects), sampler, draws, seed))
        readable = _covariate_labels(specification, keys, labels or {})
        in_words = spaced(label_of(specification.outcome)) + (", standardised" if isinstance(family, Normal) else "")
        result = _report(
            fits, keys, outcome=explained, outcome_label=in_words, labels=readable, intervals=intervals, seed=seed
        )
        if key is None or not isinstance(family, ZeroInflated):
            return result
        try:
            reduction = predict_from_reduced(network, specification, key, sampler, draws, seed)
        except WestphaliaError as error:  # Its failure costs the other models nothing.
            return replace(result, summary=f"{result.summary} The reduced panel was not tested. {error}")
        return _with_reduction(result, reduction, robust=intervals == "robust")


def _check_options(*, likelihood: str, intervals: str, sampler: str, draws: int) -> None:
    choices = {"likelihood": (likelihood, LikelihoodName), "kind of intervals": (intervals, Intervals)}
    for what, (chosen, allowed) in (choices | {"sampler": (sampler, Sampler)}).items():
        if chosen not in get_args(allowed):
            raise unknown(what, str(chosen), get_args(allowed))
    if draws < FEWEST_DRAWS:
        raise WestphaliaError(f"Each chain needs at least {FEWEST_DRAWS} `draws`.")


def _covariate_labels(specification: Specification, keys: Keys, given: Mapping[str, str]) -> dict[str, str]:
    labels = {covariate.name: heading(label_of(covariate)) for covariate in specification.covariates}
    if specification.outcome.name in labels:
        labels[specification.outcome.name] += f", in the {keys.period_noun} before"
    return {name: given.get(name, label) for name, label in labels.items()}


def _report(
    fits: Sequence[Fit],
    keys: Keys,
    *,
    outcome: str,
    outcome_label: str,
    labels: Mapping[str, str],
    intervals: Intervals,
    seed: int,
) -> SarResult:
    robust = intervals == "robust"
    ranked = compare(fits, robust=robust, period_noun=keys.period_noun)
    best = next(fitted for fitted in fits if fitted.model.name == ranked["model"][0])
    model, check = best.model, predictive_check(best, keys, np.random.default_rng(seed))
    terms = pd.concat([tables.coefficients(fitted, robust=robust) for fitted in fits], ignore_index=True)
    terms = terms.replace({"term": {"period_sd": f"{keys.period_noun}_sd"}})
    clustering = terms[terms["model"] == model.name].set_index("term")[tables.WIDENING]
    metrics: dict[str, Any] = {
        "rows": len(model.design.outcome),
        "dropped": dict(model.design.dropped),
        "likelihood": model.likelihood.name,
        "intervals": intervals,
        "elpd": dict(zip(ranked["model"], ranked["elpd"], strict=True)),
    }
    sentences = [
        summary.about_models(terms, ranked),
        summary.about_rows(model, outcome, keys),
        summary.about_intervals(clustering.loc[model.design.names, "widening"], keys, robust=robust),
    ]
    if isinstance(model.likelihood, ZeroInflated):
        metrics["zero_inflation"] = tables.zero_inflation(best)
        sentences.append(summary.about_zero_inflation(metrics["zero_inflation"]))
    sentences.append(summary.about_simulations(check.statistics))
    effects = [tables.period_effects(fitted, keys.time) for fitted in fits if model.period_effects]
    finding, verdict = summary.finding(ranked, outcome.removeprefix("standardised "))
    return SarResult(
        finding=finding,
        verdict=verdict,
        summary=" ".join(filter(None, sentences)),
        metrics=metrics,
        coefficients=terms.drop(columns=tables.WIDENING),
        comparison=ranked,
        diagnostics=pd.DataFrame([{"model": fitted.model.name} | fitted.diagnostics for fitted in fits]),
        clustering=clustering.reset_index(),
        dropped=pd.DataFrame(model.design.dropped.items(), columns=["cause", "rows"]),
        scales=model.design.scales,
        period_effects=pd.concat(effects, ignore_index=True) if effects else None,
        predictive_periods=check.periods,
        predictive_statistics=check.statistics,
        posteriors={fitted.model.name: _in_own_words(fitted, keys) for fitted in fits},
        outcome=outcome,
        outcome_label=outcome_label,
        labels=labels,
        keys=keys,
    )


def _with_reduction(result: SarResult, reduction: Reduction, *, robust: bool) -> SarResult:
    fitted, scores = reduction.fit, reduction.scores
    terms = tables.coefficients(fitted, robust=robust).drop(columns=tables.WIDENING)
    diagnostics = [*result.diagnostics.to_dict("records"), {"model": "reduced"} | fitted.diagnostics]
    return replace(
        result,
        summary=f"{result.summary} {summary.about_reduction(scores)}",
        metrics={**result.metrics, "reduced_auc": dict(zip(scores["training"], scores["auc"], strict=True))},
        diagnostics=pd.DataFrame(diagnostics),
        reduced_coefficients=terms.assign(model="reduced"),
        reduced_scales=fitted.model.design.scales,
        reduced_scores=scores,
        reduced_roc=reduction.curves,
        posteriors={**result.posteriors, "reduced": fitted.posterior},
    )


def _in_own_words(fitted: Fit, keys: Keys) -> az.InferenceData:
    """`period_sd` becomes `year_sd` in a network of years, and so on."""
    names = ("period", "period_sd", "period_effect") if fitted.model.period_effects else ()
    return fitted.posterior.rename({name: name.replace("period", keys.period_noun) for name in names})
