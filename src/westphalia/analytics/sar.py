"""The Bayesian network-autoregressive models of dispute onset, among the politically relevant dyads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import pandas as pd
from pydantic import Field, field_validator

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression import FACTORS, FEWEST_DRAWS, Intervals, LikelihoodName, ModelName, Sampler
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
        summary=fit.summary,
        metrics=fit.metrics,
        tables=[
            Table(schema.SAR_MODEL, models[[name for name in models if name in schema.SAR_MODEL]]),
            Table(schema.SAR_COEFFICIENT, terms),
            Table(schema.ESTIMATES, pd.DataFrame(ends)),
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
ANALYSIS = Analysis("sar", SarOptions, reads, run, descriptive=True, captions=CAPTIONS)
