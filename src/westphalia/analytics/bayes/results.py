"""The analysis from the graph's tables to its results."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.bayes import MODELS, SarOptions, figures, tables
from westphalia.analytics.bayes.comparison import compare
from westphalia.analytics.bayes.libraries import az
from westphalia.analytics.bayes.likelihoods import Likelihood, Normal, ZeroInflated, choose_likelihood
from westphalia.analytics.bayes.model import Model
from westphalia.analytics.bayes.priors import PRIORS
from westphalia.analytics.bayes.reduced import RANDOM, Reduction, predict_from_reduced
from westphalia.analytics.bayes.replication import replicate
from westphalia.analytics.bayes.sample import Sample, read_sample
from westphalia.analytics.bayes.sampling import Fit, fit
from westphalia.errors import WestphaliaError
from westphalia.methods.result import verdict
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.states.years import Years
from westphalia.words import count

log = logging.getLogger(__name__)
WORST_WIDENING = 1.5


@dataclass(frozen=True)
class SarResult(Result):
    posteriors: Mapping[str, az.InferenceData] = field(default_factory=dict)

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.exports["coefficients"]

    @property
    def comparison(self) -> pd.DataFrame:
        return self.exports["comparison"]


def fit_models(history: History, options: SarOptions, seed: int) -> SarResult:
    sample, likelihood = _prepared(history, options)
    years = Years(int(sample.keys["year"].min()), int(sample.keys["year"].max()))
    if options.year_effects and years.first == years.last:
        raise WestphaliaError(f"Year effects need more years than {years}. Add some, or turn `year_effects` off.")
    fits: dict[str, Fit] = {}
    for name in (name for name in MODELS if name in options.models):
        log.info("Fitting the model %s to %s.", name, count(len(sample.outcome), "dyad-year"))
        fits[name] = fit(Model(name, sample, likelihood, options.year_effects), options.sampler, options.draws, seed)
    ranked = compare(list(fits.values()))
    best = fits[ranked["model"][0]]
    replication = replicate(best, np.random.default_rng(seed))
    binary = isinstance(likelihood, ZeroInflated)
    outcome = f"standardised {options.outcome}" if isinstance(likelihood, Normal) else options.outcome
    reduction, about_reduction = _reduction(history, options, seed) if binary and options.reduced else (None, "")
    every = fits | ({"reduced": reduction.fit} if reduction else {})
    coefficients = tables.coefficients(fits)
    wide = tables.side_by_side(coefficients)
    diagnostics = pd.DataFrame([{"model": name} | each.diagnostics for name, each in every.items()])
    metrics: dict[str, Any] = {
        "rows": len(sample.outcome),
        "dropped": dict(sample.dropped),
        "likelihood": likelihood.name,
        "elpd": dict(zip(ranked["model"], ranked["elpd"], strict=True)),
    }
    exports = {
        "coefficients": coefficients,
        "comparison": ranked,
        "diagnostics": diagnostics,
        "dropped": pd.DataFrame(sample.dropped.items(), columns=["cause", "rows"]),
        "scales": sample.scales,
        "clustering": replication.clustering,
        "predictive_years": replication.years,
        "predictive_statistics": replication.statistics,
    }
    charts = {
        "forest": figures.forest(coefficients, wide["term"].tolist()),
        "predictive_check": figures.predictive_check(replication, best.model.name, outcome),
        "comparison": figures.comparison(ranked),
    }
    sentences = [_about_rows(sample, outcome, likelihood, years), _about_models(coefficients, ranked)]
    if options.year_effects:
        exports["year_effects"] = tables.year_effects(fits)
    elif options.includes("topology"):
        sentences.append("Without year effects the topological factors' intervals are far too narrow.")
    if binary:
        inflation = metrics["zero_inflation"] = tables.zero_inflation(best)
        sentences.append(
            f"The data identify the zero-inflation {inflation['identified']}: ψ is {inflation['psi']:.2f}, "
            f"with {inflation['share_of_prior_sd']:.0%} of its prior's spread."
        )
    if (widening := replication.clustering["widening"].max()) > WORST_WIDENING:
        sentences.append(
            f"Errors last within pairs, so the intervals are up to {widening:.1f} times too narrow."
            + f" Add {options.outcome} itself as a covariate, which lags it." * (options.outcome != "mid_onset")
        )
    if misses := replication.statistics.query("observed < low or observed > high")["statistic"].tolist():
        sentences.append(f"Simulations from it miss the {' and the '.join(misses).lower()}.")
    if reduction:
        exports |= {"reduced_coefficients": tables.coefficients({"reduced": reduction.fit})}
        exports |= {"reduced_scales": reduction.fit.model.sample.scales}
        exports |= {"reduced_scores": reduction.scores, "reduced_roc": reduction.curves}
        charts["roc"] = figures.roc(reduction.curves, reduction.scores)
        metrics["reduced_auc"] = dict(zip(reduction.scores["training"], reduction.scores["auc"], strict=True))
    sentences += [about_reduction] if about_reduction else []
    files = {f"posterior_{name}.nc": _as_netcdf(each.posterior) for name, each in every.items()}
    return SarResult(
        " ".join(sentences),
        metrics,
        _for_the_graph(coefficients, ranked.merge(diagnostics), outcome, len(sample.outcome)),
        exports,
        charts,
        years,
        files=files | {"coefficients.tex": tables.as_latex(wide, outcome).encode()},
        shown=[wide, ranked.drop(columns=["rank", "doubtful_rows"]).round(1)],
        posteriors={name: each.posterior for name, each in every.items()},
    )


def _prepared(history: History, options: SarOptions) -> tuple[Sample, Likelihood]:
    sample = read_sample(history, options)
    for name in sorted(set(sample.names) & {*PRIORS, *sample.factors}):
        raise WestphaliaError(f"The covariate {name} has the name of one of the model's own terms. Rename it.")
    likelihood = choose_likelihood(sample.outcome, options.outcome, options.likelihood)
    if isinstance(likelihood, Normal):
        mean, sd = sample.outcome.mean(), sample.outcome.std()
        own = pd.DataFrame({"term": [f"outcome: {options.outcome}"], "mean": mean, "sd": sd})
        sample = replace(sample, outcome=(sample.outcome - mean) / sd, scales=pd.concat([sample.scales, own]))
    return sample, likelihood


def _about_rows(sample: Sample, outcome: str, likelihood: Likelihood, years: Years) -> str:
    causes = ", ".join(f"{rows:,} with {cause}" for cause, rows in sample.dropped.items())
    kept = f"{outcome} in {count(len(sample.outcome), 'dyad-year')}, {years}, as {likelihood.name}"
    return f"{kept}; dropped: {causes}." if causes else f"{kept}."


def _about_models(coefficients: pd.DataFrame, ranked: pd.DataFrame) -> str:
    (best, *rest), words = ranked.itertuples(), []
    if rest:
        gaps = ", ".join(f"{each.model} by {-each.elpd_difference:.1f} ± {each.difference_se:.1f}" for each in rest)
        words.append(f"By ELPD the model {best.model} leads {gaps}.")
    for rho in coefficients.query("term == 'rho'").head(1).itertuples():
        words.append(f"In {rho.model}, ρ is {rho.mean:.3f} (94% HDI {rho.hdi_low:.3f} to {rho.hdi_high:.3f}).")
    if "latent" in set(ranked["model"]):
        words.append("The latent factors were trained on all years' disputes, so they have hindsight.")
    if doubtful := ranked["doubtful_rows"].max():
        words.append(f"The ELPD of {count(doubtful, 'row')} is doubtful (Pareto k above 0.7).")
    return " ".join(words) or f"The ELPD is {best.elpd:.1f} ± {best.se:.1f}."


def _reduction(history: History, options: SarOptions, seed: int) -> tuple[Reduction | None, str]:
    """With a sentence about it. Its failure costs the other models nothing."""
    try:
        reduction = predict_from_reduced(history, options, seed)
    except WestphaliaError as error:
        return None, f"The reduced panel was not tested. {error}"
    everywhere, relevant = (
        f"{ours:.3f}; {verdict(ours, at_random, f'from a {RANDOM}')}"
        for ours, at_random in (reduction.scores["auc"], reduction.scores["auc_relevant"])
    )
    return reduction, f"AUC from the reduced panel on all other dyads: {everywhere}. On the relevant ones: {relevant}."


def _for_the_graph(coefficients: pd.DataFrame, models: pd.DataFrame, outcome: str, rows: int) -> list[Table]:
    models = models.assign(outcome=outcome, rows=rows)
    ends = {"start_model": coefficients["model"], "end_model": coefficients["model"], "end_term": coefficients["term"]}
    return [
        Table(schema.SAR_MODEL, models[[name for name in models if name in schema.SAR_MODEL]]),
        Table(schema.SAR_COEFFICIENT, coefficients),
        Table(schema.ESTIMATES, pd.DataFrame(ends)),
    ]


def _as_netcdf(posterior: az.InferenceData) -> bytes:
    with TemporaryDirectory() as folder:
        return Path(posterior.to_netcdf(str(Path(folder) / "posterior.nc"))).read_bytes()
