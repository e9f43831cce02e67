"""Fitted forecasts as a file, and their use on other years."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from westphalia.analytics.analysis import SavedModel
from westphalia.analytics.forecast import ForecastOptions, reads
from westphalia.analytics.forecast.armed_conflicts import BACKING, INTERVENTION, opposed_troops
from westphalia.analytics.forecast.design import FROM_THIRD_STATES, state_design, state_lags, state_target, years_of
from westphalia.analytics.forecast.dispute_history import DISPUTES
from westphalia.analytics.forecast.watchlists import with_stand_ins
from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting.design import Design
from westphalia.methods.forecasting.features import Features, features_of
from westphalia.methods.forecasting.forecast import Forecast
from westphalia.methods.forecasting.models import MEMORY
from westphalia.methods.forecasting.models.calibration import PlattScaling
from westphalia.methods.forecasting.models.catalogue import Forecaster, ModelCatalogue
from westphalia.methods.forecasting.models.ensemble import Ensemble
from westphalia.methods.model_files import pack, unpack
from westphalia.methods.threads import one_blas_thread
from westphalia.network.as_of import Lags
from westphalia.states.history import History
from westphalia.states.years import Years

Held = dict[str, Any]
"""One fit, as the file has it. One of release 0.2.0 has `horizon` in place of `lags` and `inputs`."""


def model_bytes(fits: Sequence[tuple[Forecast, Design]], options: ForecastOptions, seed: int) -> bytes:
    held = []
    for forecast, design in fits:
        learned = [member.learned for member in _members(forecast.model)]
        first = learned[0].get("first_position", forecast.trained.start)
        trained = years_of(design.target, range(first, forecast.trained.stop))
        ensemble = forecast.model if isinstance(forecast.model, Ensemble) else None
        held.append(
            {
                "learned": learned,
                "line": ensemble and ensemble.scaling and list(ensemble.scaling),
                "member_weights": ensemble and ensemble.weights,
                "trained": [trained.first, trained.last],
                "lags": asdict(design.lags),
                "inputs": [variable.name for variable in design.inputs],
            }
        )
    family = fits[0][1].target.family
    return pack("forecast", {"options": options.model_dump(), "family": family, "seed": seed, "fits": held})


def open_model(content: bytes) -> SavedModel:
    held = unpack(content, "forecast")
    options = ForecastOptions(**held["options"])
    name = options.model_name

    def predictions(history: History, years: Years) -> Iterator[pd.DataFrame]:
        """Each year by the fit with the shortest horizon that has inputs for it."""
        history = with_stand_ins(history)
        target, left, first = state_target(history, options, held.get("family")), set(years), history.years.first
        observed = years_of(target, target.observed)
        for fit in held["fits"]:
            old = fit.get("horizon")
            lags = state_lags(target, old["disputes"], old["others"]) if old else Lags(**fit["lags"])
            chosen = {
                year for year in left if year - lags.outcomes in observed and year - lags.covariates in history.years
            }
            chosen = {year for year in chosen if history.covers(DISPUTES, year - lags.by_source[DISPUTES])}
            if not chosen:
                continue
            left -= chosen
            design = state_design(target, options, lags)
            if old or "opposed_troops" in fit["inputs"]:
                design = _with_opposed_troops(design)
            model = _restored(fit, ModelCatalogue(design, options.tree_count, options.steps, held["seed"]), name)
            start = max(min(chosen) - MEMORY + 1, observed.first + lags.outcomes)
            for features in features_of(
                target.network, design.variables, lags, range(start - first, max(chosen) + 1 - first)
            ):
                if old:
                    _fill_as_in_0_2_0(features)
                if features.year in chosen:
                    yield features.keys.assign(
                        **{target.predicted_column: model.predict(features)},
                        disputes_through=features.year - lags.by_source[DISPUTES],
                        in_training=int(features.year in Years(*fit["trained"])),
                    )
        if left:
            raise WestphaliaError(f"This model has no inputs for {min(left)}. Use `forecast --year`.")

    def apply(history: History, years: Years) -> pd.DataFrame:
        with one_blas_thread():
            return pd.concat(list(predictions(history, years)), ignore_index=True)

    return SavedModel(reads(options), apply)


def _restored(fit: Held, catalogue: ModelCatalogue, name: str) -> Forecaster:
    inputs = [variable.name for variable in catalogue.design.inputs]
    if changed := sorted(set(inputs) ^ set(fit.get("inputs", inputs))):
        raise WestphaliaError(f"The input {changed[0]} is not what it was when the model was fitted. Fit it again.")
    model = catalogue.builtin(name)
    for member, learned in zip(_members(model), fit["learned"], strict=True):
        member.learned = _from_0_2_0(learned, member.inputs) if "horizon" in fit else learned
    if not isinstance(model, Ensemble):
        return model
    return replace(model, scaling=fit["line"] and PlattScaling(*fit["line"]), weights=fit.get("member_weights"))


def _members(model: Forecaster) -> tuple[Any, ...]:
    return model.members if isinstance(model, Ensemble) else (model,)


def _with_opposed_troops(design: Design) -> Design:
    """Earlier models have one input for all ways of being opposed, in the place of those for the two of support."""
    variables = tuple(
        opposed_troops() if variable.theme == INTERVENTION else variable
        for variable in design.defaults.variables
        if variable.theme != BACKING
    )
    return replace(design, defaults=replace(design.defaults, variables=variables))


def _from_0_2_0(learned: Held, inputs: Sequence[str]) -> Held:
    def scale(columns: dict[str, list[float]]) -> Held:
        mean, spread = ([values[place] for values in columns.values()] for place in (0, 1))
        return {"names": list(columns), "scaler": {"mean": mean, "spread": spread, "gaps": [False] * len(columns)}}

    if "slopes" in learned:
        return learned | {"inputs": list(inputs), "if_missing": [0.0] * len(inputs)}
    if "weights" in learned:
        return learned | {"units": scale(learned["states"]), "pairs": scale(learned["pairs"]), "spread": 1.0}
    return learned


def _fill_as_in_0_2_0(features: Features) -> None:
    """That release's models learned to read unknown borders and treaties as none."""
    for frame in (features.pairs, features.units):
        frame.fillna(dict.fromkeys(("contiguous", *FROM_THIRD_STATES), 0), inplace=True)
