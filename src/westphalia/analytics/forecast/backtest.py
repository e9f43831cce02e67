"""The backtest on states. With a horizon, outcomes are that many years old, and all else is from the year before."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from westphalia.analytics.forecast import ONSET, BacktestOptions
from westphalia.analytics.forecast.armed_conflicts import UCDP
from westphalia.analytics.forecast.design import (
    HINDSIGHT_NOTE,
    WITH_HINDSIGHT,
    state_design,
    state_lags,
    state_target,
    years_of,
)
from westphalia.analytics.forecast.dispute_history import DISPUTES
from westphalia.analytics.forecast.watchlists import with_stand_ins
from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting.backtest import Backtest, Protocol, run_backtest
from westphalia.methods.forecasting.models.catalogue import Forecaster, ModelCatalogue
from westphalia.methods.forecasting.target import require_family_known_by
from westphalia.states.history import History
from westphalia.states.years import Years, select_years

OPEN_END = 9999


def backtest(history: History, options: BacktestOptions, own: Mapping[str, object], seed: int) -> Backtest:
    history = with_stand_ins(history)
    target = state_target(history, options)
    observed, test = years_of(target, target.observed), select_years(options.test, Years(0, OPEN_END))
    test = Years(test.first, max(observed.last, test.first)) if test.last == OPEN_END else test
    if test.first not in observed or test.last not in observed:
        raise WestphaliaError(f"{options.outcome} is known for {observed}, so {test} cannot be tested.")
    if options.family is None and options.outcome in history.added:  # The kinds of ours are declared.
        require_family_known_by(target, test.first - history.years.first - options.horizon)
    # A year without dispute data is no year of peace, so every year gets disputes as old as the last one's are.
    disputes_end = history.coverage[DISPUTES].last
    ages = {DISPUTES: max(options.horizon, test.last - disputes_end)} | ({UCDP: 1} if UCDP in history.coverage else {})
    design = state_design(target, options, state_lags(target, options.horizon, ages), options.tried)
    notes = []
    if design.uses_defaults and ages[DISPUTES] > options.horizon:
        notes.append(f"The dispute data end in {disputes_end}, so those inputs are always {ages[DISPUTES]} years old.")
    ended = [f"{name} {years.last}" for name, years in sorted(history.coverage.items()) if years.last < test.last - 1]
    if ended := [words for words in ended if design.uses_defaults and not words.startswith(DISPUTES)]:
        notes.append(f"Last known values stand in after: {', '.join(ended)}.")
    if design.uses_defaults and (own or WITH_HINDSIGHT.intersection(options.models or WITH_HINDSIGHT)):
        notes.append(HINDSIGHT_NOTE)
    catalogue, first = ModelCatalogue(design, options.tree_count, options.steps, seed), history.years.first
    protocol = Protocol(
        test=range(test.first - first, test.last - first + 1),
        refit=options.refit,
        models=options.models,
        own=own,
        ablation=options.ablation,
        variants=_with_topology if design.uses_defaults else None,
        notes=notes,
    )
    result = run_backtest(catalogue, protocol)
    metrics = {**result.metrics, "test_years": [test.first, test.last]}
    if options.outcome != ONSET:
        return replace(result, metrics=metrics)
    return replace(
        result,
        metrics=metrics | {"test_onsets": int(result.observed.sum())},
        scores=with_onsets(result.scores),
        ablation=with_onsets(result.ablation),
        tried=with_onsets(result.tried),
    )


def with_onsets(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.rename(columns={"observed": "onsets"})


def _with_topology(boosted: Forecaster) -> dict[str, Forecaster]:
    from westphalia.analytics.forecast.factors import WithTopology

    return {"boosted with topological factors": WithTopology(**vars(boosted))}
