"""Fitted forecasts as a file, and their use on other years."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from westphalia.analytics.analysis import SavedModel
from westphalia.analytics.forecast import READS, ForecastOptions
from westphalia.analytics.forecast.eve import eves
from westphalia.analytics.forecast.horizon import Horizon, known_years
from westphalia.analytics.forecast.lineup import Contender, built_in
from westphalia.analytics.forecast.models.ensemble import Ensemble
from westphalia.errors import WestphaliaError
from westphalia.methods.model_files import pack, unpack
from westphalia.methods.threads import one_blas_thread
from westphalia.states.history import History
from westphalia.states.years import Years


@dataclass(frozen=True)
class Fitted:
    model: Contender
    trained: Years
    horizon: Horizon


def model_bytes(fits: Sequence[Fitted], options: ForecastOptions, seed: int) -> bytes:
    held = [
        {
            "learned": [member.learned for member in _members(fit.model)],
            "line": list(fit.model.line) if isinstance(fit.model, Ensemble) else None,
            "trained": [_members(fit.model)[0].learned.get("first_year", fit.trained.first), fit.trained.last],
            "horizon": asdict(fit.horizon),
        }
        for fit in fits
    ]
    return pack("forecast", {"options": options.model_dump(), "seed": seed, "fits": held})


def open_model(content: bytes) -> SavedModel:
    held = unpack(content, "forecast")
    options = ForecastOptions(**held["options"])

    def predictions(history: History, years: Years) -> Iterator[pd.DataFrame]:
        """Each year by the fit with the shortest horizon that has inputs for it."""
        known, left = known_years(history), set(years)
        for fit in (_restored(each, options, held["seed"]) for each in held["fits"]):
            lags = fit.horizon
            own = {year for year in left if year - lags.disputes in known and year - lags.shortest in history.years}
            left -= own
            for eve in eves(history, max(own, default=0), lags, options.half_life):
                if eve.year in own:
                    seen = {"disputes_through": eve.through, "in_training": int(eve.year in fit.trained)}
                    yield eve.keys.assign(probability=fit.model.predict(eve), **seen)
        if left:
            raise WestphaliaError(f"This model has no inputs for {min(left)}. Use `forecast --year`.")

    def apply(history: History, years: Years) -> pd.DataFrame:
        with one_blas_thread():
            return pd.concat(list(predictions(history, years)), ignore_index=True)

    return SavedModel(READS, apply)


def _restored(held: dict[str, Any], options: ForecastOptions, seed: int) -> Fitted:
    model = built_in(options, seed)[options.model]
    for member, learned in zip(_members(model), held["learned"], strict=True):
        member.learned = learned
    if isinstance(model, Ensemble):
        model = Ensemble(model.members, tuple(held["line"]))
    return Fitted(model, Years(*held["trained"]), Horizon(**held["horizon"]))


def _members(model: Contender) -> tuple[Any, ...]:
    return model.members if isinstance(model, Ensemble) else (model,)
