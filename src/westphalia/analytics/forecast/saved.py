"""A fitted forecast as a file, and its use on other years."""

from typing import Any

import pandas as pd

from westphalia.analytics.analysis import SavedModel
from westphalia.analytics.forecast import READS, ForecastOptions
from westphalia.analytics.forecast.eve import eves, known_years
from westphalia.analytics.forecast.lineup import Contender, built_in
from westphalia.analytics.forecast.models.ensemble import Ensemble
from westphalia.analytics.model_files import pack, unpack
from westphalia.analytics.threads import one_blas_thread
from westphalia.core.errors import WestphaliaError
from westphalia.core.history import History
from westphalia.core.years import Years


def model_bytes(fitted: Contender, options: ForecastOptions, seed: int, trained: Years, horizon: int) -> bytes:
    held = {"options": options.model_dump(), "seed": seed, "years": [trained.first, trained.last], "horizon": horizon}
    line = list(fitted.line) if isinstance(fitted, Ensemble) else None
    return pack("forecast", held | {"learned": [member.learned for member in _members(fitted)], "line": line})


def open_model(content: bytes) -> SavedModel:
    held = unpack(content, "forecast")
    options, horizon = ForecastOptions(**held["options"]), held["horizon"]
    model = built_in(options, held["seed"])[options.model]
    for member, learned in zip(_members(model), held["learned"], strict=True):
        member.learned = learned
    if isinstance(model, Ensemble):
        model = Ensemble(model.members, tuple(held["line"]))

    def apply(history: History, years: Years) -> pd.DataFrame:
        known = known_years(history)
        if years.first - horizon not in known or years.last - horizon not in known:
            raise WestphaliaError(f"This model has inputs for {Years(known.first + horizon, known.last + horizon)}.")
        with one_blas_thread():
            wanted = (
                eve for eve in eves(history, years.last - horizon, horizon, options.half_life) if eve.year in years
            )
            rows = pd.concat(
                eve.keys.assign(probability=model.predict(eve), data_through=eve.through) for eve in wanted
            )
        return rows.assign(in_training=rows["year"].between(*held["years"]).astype(int)).reset_index(drop=True)

    return SavedModel(READS, apply)


def _members(model: Contender) -> tuple[Any, ...]:
    return model.members if isinstance(model, Ensemble) else (model,)
