"""The states' forecast as a design: its target, how old each input is, and how the models use them.

Models are trained and tested with inputs of just the age that those of the forecast have.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from westphalia.analytics.forecast import CONFLICT, ONSET, ForecastOptions
from westphalia.analytics.forecast.armed_conflicts import FIGHTING, OTHER_CONFLICTS, UCDP
from westphalia.analytics.forecast.dispute_history import DISPUTES
from westphalia.analytics.forecast.inputs import LAND, state_inputs
from westphalia.analytics.forecast.reasons import facts
from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting import DEFAULT, FamilyName
from westphalia.methods.forecasting.design import LONGEST_GAP, DefaultInputs, Design, Subgroup, design_of
from westphalia.methods.forecasting.features import Features, values_of
from westphalia.methods.forecasting.history import ACTIVITY, RECORD, outcome_history
from westphalia.methods.forecasting.target import Numbers, Target, observed_positions, target_of
from westphalia.network.as_of import Lags
from westphalia.network.snapshot import Places
from westphalia.network.variable import Variable
from westphalia.states.catalogue import built_in
from westphalia.states.history import History
from westphalia.states.network import StateNetwork
from westphalia.states.variables import sources_of
from westphalia.states.years import Years

LONGEST_HORIZON = 20
HINDSIGHT_NOTE = "V-Dem's scores and the UN ideal points were estimated with hindsight."
WITH_HINDSIGHT = {"boosted", "ensemble"}
TERMS = ("history", "dispute_last_year", "any_earlier_dispute", "contiguous", "major_power")
WINDOW = 55
"""Years. Onsets per pair were far more common in a small system, and five terms cannot tell the eras apart."""
FROM_THIRD_STATES = (
    *("common_enemies", "allies_enemies", "neighbours_enemies", "alliance_overlap", "common_neighbours"),
    *("allies", "borders", "unrest_nearby"),
)
UNDER_OTHER_NAMES = ("mid_onset", "mid_ongoing", "past_disputes", "contiguity", "either_major")
LOGGED = {
    **dict.fromkeys(("cinc", "military_spending", "militarization", "capability_ratio"), 1e-4),
    **dict.fromkeys(("quiet_months", "code_gap", "allies", "borders", "recent_opponents", "common_neighbours"), 1),
    "capital_distance": 100,
}
MAJOR_POWERS_RATE, OTHERS_RATE = 0.25, 0.04
"""The shares of peaceful rows that are trained on, beside all those of neighbours and old opponents."""


def state_target(history: History, options: ForecastOptions, family: FamilyName | None = None) -> Target:
    network = StateNetwork(history)
    if options.first_year is not None:
        network = network.between((max(options.first_year, history.years.first), history.years.last))
    target = target_of(network, options.outcome, family or options.family)
    # A spell that reaches past its source's coverage gives a year some values, but says nothing of the other pairs.
    sources = sources_of(target.outcome).intersection(history.coverage)
    covered = [
        place for place in target.observed if all(history.covers(name, network.label(place)) for name in sources)
    ]
    if not covered:
        raise WestphaliaError(f"{options.outcome} has no value in any year that its source covers.")
    target = replace(target, observed=range(covered[0], covered[-1] + 1), row_noun="dyad-year")
    if options.outcome == CONFLICT:
        title, is_lasting = "The likeliest armed conflicts between states", target.is_binary
        return replace(target, event_noun="conflict", title=title, subject="armed conflicts", is_lasting=is_lasting)
    if options.outcome != ONSET:
        return target
    return replace(
        target, column="onset", event_noun="onset", title="The likeliest dispute onsets", subject="dispute onsets"
    )


def years_of(target: Target, positions: range) -> Years:
    return Years(target.network.label(positions[0]), target.network.label(positions[-1]))


def state_lags(target: Target, horizon: int, by_source: Mapping[str, int], covariates: int = 1) -> Lags:
    """Whatever comes from the outcome's own source is as old as the outcome."""
    if not 1 <= horizon <= LONGEST_HORIZON:
        raise WestphaliaError(f"A forecast looks 1 to {LONGEST_HORIZON} years past its outcome's data, not {horizon}.")
    by_source = {DISPUTES: horizon, **by_source} | dict.fromkeys(sources_of(target.outcome), horizon)
    return Lags(covariates=covariates, outcomes=horizon, by_source=by_source, longest_gap=LONGEST_GAP)


def forecast_lags(history: History, target: Target, options: ForecastOptions) -> dict[int, Lags]:
    """By target year: that asked for, or else the first after the outcome's data, and this year.

    If this year is too far ahead to be tested, the first after the state list takes its place, if that is not.
    """
    observed, listed = years_of(target, target.observed), history.years.last
    year, through, cutoffs = options.year, options.through, Years(observed.first, listed)
    if through is not None and through not in cutoffs:
        raise WestphaliaError(f"There are data for {cutoffs}, so the cut-off cannot be {through}.")
    if year is not None and year <= (observed.first if through is None else through):
        earliest = through or observed.first
        raise WestphaliaError(f"{year} has to come after the cut-off, and that cannot be before {earliest}.")
    ends = last_years(history, target, options.inputs)

    def lags(year: int) -> Lags:
        newest = min(through or listed, year - 1)
        ages = {source: year - min(newest, end) for source, end in ends.items()}
        return state_lags(target, year - min(newest, observed.last), ages, covariates=year - newest)

    if year or through:
        return {(asked := year or (through or 0) + 1): lags(asked)}
    # A horizon needs as many years to look back on, and as many again between the training and its test.
    longest = min(LONGEST_HORIZON, (observed.last - observed.first) // 2, observed.last - (options.first_year or 0))
    present = [year for year in (options.this_year or 0, listed + 1) if 0 < year - observed.last <= longest]
    return {year: lags(year) for year in (observed.last + 1, *present[:1])}


def last_years(history: History, target: Target, inputs: Sequence[str]) -> dict[str, int]:
    """Where each source's data end. A series has no stated coverage, so its values say."""
    network = target.network
    ends: dict[str, int] = {}
    for variable in (network.variables[name] for name in inputs if name != DEFAULT):
        if variable.source and (observed := observed_positions(network, variable)):
            ends[variable.source] = max(ends.get(variable.source, 0), network.label(observed[-1]))
    return ends | {source: years.last for source, years in history.coverage.items()}


def state_design(target: Target, options: ForecastOptions, lags: Lags, tried: Sequence[str] = ()) -> Design:
    """For another outcome than dispute onsets, `default` also has that outcome's own history."""
    defaults = _state_defaults(target, options, lags)
    if options.outcome != ONSET:
        history = outcome_history(target, options.half_life)
        if {part.name for part in history.variables}.intersection(part.name for part in defaults.variables):
            history = outcome_history(target, options.half_life, stem="outcome")
        defaults = _with_history(defaults, _of_conflicts(history) if options.outcome == CONFLICT else history, target)
    return design_of(target, defaults, lags, options.inputs, tried)


def _state_defaults(target: Target, options: ForecastOptions, lags: Lags) -> DefaultInputs:
    """UCDP's conflicts count only where they are newer than the disputes, or are what is predicted."""
    ours, network = built_in(), target.network
    is_newer = lags.by_source.get(UCDP, lags.outcomes) < lags.by_source[DISPUTES]
    variables = state_inputs(
        network.units, options.half_life, with_armed_conflicts=is_newer or target.outcome.source == UCDP
    )

    def is_positive(variable: Variable, features: Features) -> NDArray[np.bool_]:
        """In the year itself, as in the panel. It only chooses rows to score."""
        return network.snapshot(features.position).unmasked(variable)[*features.ends] > 0

    relevant, earlier = (partial(is_positive, ours[name]) for name in ("relevant", "past_disputes"))
    return DefaultInputs(
        variables=tuple(variables),
        cover=tuple(ours[name] for name in UNDER_OTHER_NAMES),
        naive=TERMS[0],
        terms=TERMS,
        window=WINDOW if options.first_year is None else None,
        from_third_units=FROM_THIRD_STATES,
        hindsight=tuple(variable.name for variable in variables if variable.hindsight),
        marked=("contiguous",),
        logged=LOGGED,
        edges=_edges,
        sampling_rates=_sampling_rates,
        facts=partial(facts, cast(StateNetwork, network).history, lags),
        subgroups=(
            Subgroup(name="relevant", column="relevant", flag=relevant, value=True),
            Subgroup(name="no earlier dispute", column="earlier_dispute", flag=earlier, value=False),
        ),
    )


def _of_conflicts(history: DefaultInputs) -> DefaultInputs:
    """The outcome's own past tells what the inputs from UCDP tell, so it is part of the same reasons."""
    themes = {RECORD: FIGHTING, ACTIVITY: OTHER_CONFLICTS}
    variables = tuple(replace(variable, theme=themes.get(variable.theme, "")) for variable in history.variables)
    return replace(history, variables=variables)


def _with_history(states: DefaultInputs, history: DefaultInputs, target: Target) -> DefaultInputs:
    return replace(
        states,
        variables=(*history.variables, *states.variables),
        cover=(*history.cover, *states.cover),
        naive=history.naive,
        last=history.last,
        terms=(*history.terms, "history", "contiguous", "major_power"),
        from_third_units=(*history.from_third_units, *states.from_third_units),
        marked=(*history.marked, *states.marked),
        facts=lambda features, names: {**history.facts(features, names), **states.facts(features, names)},
        subgroups=(*(group for group in states.subgroups[:1] if group.column != target.column), *history.subgroups),
    )


def _edges(features: Features) -> tuple[Places, Numbers]:
    """Borders, recent disputes, and the defence pacts of major powers."""
    names = ["closeness", "defense", "history", "major_power"]
    closeness, defense, history, major_power = values_of(features.pairs, names).T
    rows = np.flatnonzero((closeness > 0) | (history > 0.05) | (defense * major_power > 0))
    ties = values_of(features.pairs, ["closeness", "defense", "history", "history_short"], rows)
    return rows, np.nan_to_num(ties) / [LAND, 1, 1, 1]


def _sampling_rates(features: Features, enough: int) -> Numbers:
    flags = values_of(features.pairs, ["contiguous", "any_earlier_dispute", "major_power"]) > 0
    contiguous, were_opponents, major_power = flags.T
    return np.where(contiguous | were_opponents, 1, np.where(major_power, MAJOR_POWERS_RATE, OTHERS_RATE))
