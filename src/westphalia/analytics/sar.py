"""The Bayesian network-autoregressive models of dispute onset, among the politically relevant dyads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import pandas as pd
from pydantic import Field, field_validator

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression import FACTORS, FEWEST_DRAWS, Intervals, LikelihoodName, ModelName, Sampler
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states.catalogue import reads_for
from westphalia.states.history import History
from westphalia.states.network import StateNetwork
from westphalia.states.reads import Reads
from westphalia.states.years import Years

if TYPE_CHECKING:
    from arviz import InferenceData

COVARIATES = {
    "land_contiguity": "Land border",
    "either_major": "Either is a major power",
    "capability_ratio": "Capability ratio",
    "defense": "Defence pact",
    "min_democracy": "Democracy, the lower",
    "shared_igos": "Shared IGOs",
    "past_disputes": "Past disputes",
}
"""The default ones, with their labels."""
NETWORKS = {"igos": "shared_igos", "alliances": "allied"}
"""Other words for two of the dyad columns that can give W."""
CODES = {"contiguity": "land_contiguity", "dispute": "mid_ongoing"}
"""Columns whose numbers are no amounts, and what to use instead."""
SAR_MODEL = Node(
    name="SarModel",
    meaning="One of the nested Bayesian models. It passed its diagnostics.",
    owners=("sar",),
    key=("model",),
    result=True,
    own_properties=(
        Property("model", "text", "`bare`, `network`, `topology` or `latent`"),
        Property("outcome", "text", "The dyad column that it explains"),
        Property("rows", "integer", "Dyad-years fitted"),
        Property("rank", "integer", "1 for the highest ELPD; a model with hindsight is last"),
        Property("hindsight", "flag", "Its factors were trained on the outcomes"),
        Property("intervals", "text", "`robust` to dependence between rows, or the plain `posterior`"),
        Property("elpd", "float", "Expected log predictive density, by PSIS-LOO"),
        Property("se", "float", "Its standard error"),
        Property("elpd_difference", "float", "Less that of the model with rank 1"),
        Property("difference_se", "float", "The standard error of that"),
        Property("sampler", "text", "`fast` or `nuts`"),
        Property("r_hat", "float", "The highest of any parameter"),
        Property("ess_bulk", "float", "The lowest effective sample size of any parameter"),
        schema.RUN_ID,
    ),
)
SAR_COEFFICIENT = replace(
    SAR_MODEL,
    name="SarCoefficient",
    meaning="A term's posterior. The effect of a covariate or factor is that of one standard deviation.",
    key=("model", "term"),
    own_properties=(
        SAR_MODEL.own_properties[0],
        Property("term", "text", "A covariate, a factor, or a parameter such as `rho`"),
        Property("mean", "float", "Posterior mean"),
        Property("sd", "float", "Posterior standard deviation, widened for dependence if the intervals are `robust`"),
        Property("hdi_low", "float", "The lower end of the 94% highest density interval"),
        Property("hdi_high", "float", "Its upper end"),
        Property("estimate", "float", "The same as `mean`"),
        Property("se", "float", "Its standard error, the same as `sd`"),
        Property("low", "float", "The lower end of the 95% interval"),
        Property("high", "float", "The upper end of the 95% interval"),
        Property("ess", "float", "Effective sample size of the draws"),
        Property("r_hat", "float", "How far the chains disagree; 1 if they do not"),
        schema.RUN_ID,
    ),
)
ESTIMATES = Relationship(
    name="ESTIMATES",
    meaning="A model's term.",
    owners=("sar",),
    start=SAR_MODEL,
    end=SAR_COEFFICIENT,
    result=True,
    properties=(schema.RUN_ID,),
)


class SarOptions(Options):
    first_year: int = 1946
    last_year: int | None = 2010
    population: Literal["relevant", "all"] = "relevant"
    outcome: str = "mid_onset"
    likelihood: LikelihoodName = "auto"
    covariates: tuple[str, ...] = Field(tuple(COVARIATES), min_length=1)
    network: str = "igos"
    """For W: `igos`, `alliances`, or any dyad column, such as `contiguity`."""
    models: tuple[ModelName, ...] = Field(("bare", "network", "topology"), min_length=1)
    year_effects: bool = True
    intervals: Intervals = "robust"
    sampler: Sampler = "fast"
    draws: int = Field(1000, ge=FEWEST_DRAWS)
    """In each of four chains."""
    reduced: bool = True
    """Also fit the reduced panel of `subgraphs`, and predict all other dyad-years."""

    @field_validator("covariates")
    @classmethod
    def _with_defaults(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(column for name in names for column in (COVARIATES if name == "default" else [name]))

    @property
    def ties(self) -> str:
        return NETWORKS.get(self.network, self.network)


@dataclass(frozen=True)
class SarAnalysisResult(Result):
    posteriors: Mapping[str, "InferenceData"] = field(default_factory=dict)

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.exports["coefficients"]

    @property
    def comparison(self) -> pd.DataFrame:
        return self.exports["comparison"]

    @property
    def diagnostics(self) -> pd.DataFrame:
        return self.exports["diagnostics"]


def reads(options: SarOptions) -> Reads:
    names = [options.outcome, *options.covariates, *(name for model in options.models for name in FACTORS[model])]
    if options.population == "relevant":
        names.append("relevant")
    if options.reduced:
        names.append("key_pair")
    if options.reduced or set(options.models) != {"bare"}:
        names.append(options.ties)
    return reads_for(names)


def run(history: History, options: SarOptions, seed: int) -> SarAnalysisResult:
    from westphalia.methods.autoregression.sar import sar

    if codes := CODES.keys() & {options.outcome, *options.covariates}:
        raise WestphaliaError(f"{min(codes)} holds codes, not amounts. Use {CODES[min(codes)]}.")
    fit = sar(
        StateNetwork(history).between((options.first_year, options.last_year)),
        outcome=options.outcome,
        covariates=options.covariates,
        ties=options.ties,
        models=options.models,
        likelihood=options.likelihood,
        period_effects=options.year_effects,
        population="relevant" if options.population == "relevant" else None,
        intervals=options.intervals,
        reduced="key_pair" if options.reduced else None,
        labels=COVARIATES,
        sampler=options.sampler,
        draws=options.draws,
        seed=seed,
    )
    terms, years = fit.coefficients, fit.predictive_periods["year"]
    models = fit.comparison.merge(fit.diagnostics)
    models = models.assign(outcome=fit.outcome, rows=fit.metrics["rows"], intervals=options.intervals)
    ends = {"start_model": terms["model"], "end_model": terms["model"], "end_term": terms["term"]}
    return SarAnalysisResult(
        finding=fit.finding.replace("mid_onset", "disputes") if options.outcome == "mid_onset" else fit.finding,
        verdict=fit.verdict,
        summary=fit.summary,
        metrics=fit.metrics,
        tables=[
            Table(SAR_MODEL, models[[name for name in models if name in SAR_MODEL]]),
            Table(SAR_COEFFICIENT, terms),
            Table(ESTIMATES, pd.DataFrame(ends)),
        ],
        exports=fit.tables,
        figures=fit.figures,
        years=Years(int(years.min()), int(years.max())),
        files=fit.files,
        shown=fit.shown,
        posteriors=fit.posteriors,
    )


CAPTIONS = {
    "forest": "How each term shifts the outcome in each model; an interval that crosses zero is no clear effect.",
    "predictive_check": (
        "What the best model simulates, beside what happened; a sound model has the observed values inside its bands."
    ),
    "comparison": (
        "How well each model predicts rows that it did not see; the baseline is the bare model, which has no network."
    ),
    "roc": (
        "How well a fit to the key subgraphs ranks all other pairs; the baselines are a random sample of the same "
        "size, and chance."
    ),
}
ANALYSIS = Analysis(
    "sar",
    SarOptions,
    reads,
    run,
    descriptive=True,
    title="Spillover between pairs",
    question="Does a pair's risk of a dispute depend on the circumstances of the pairs around it?",
    captions=CAPTIONS,
    elements=[SAR_MODEL, SAR_COEFFICIENT, ESTIMATES],
)
