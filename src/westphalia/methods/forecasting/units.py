"""Each unit's forecast, from those of its pairs."""

import numpy as np
import pandas as pd

from westphalia.methods.forecasting.models.calibration import PlattScaling
from westphalia.methods.forecasting.target import SMALLEST, Target
from westphalia.network.temporal import Keys


def unit_forecasts(target: Target, pairs: pd.DataFrame, tested: pd.DataFrame) -> pd.DataFrame:
    """`expected` is the sum over its pairs, or the mean for an amount that is no count.

    For a flag, `probability` is that of an event with any other unit. A unit's events come together, so independence
    overstates it, and the predictions of the test periods correct that. It is never below its likeliest pair's, nor
    above the sum of its pairs'.
    """
    keys = target.network.keys
    sums = _by_unit(pairs, keys)[target.predicted_column].agg("mean" if target.family == "gaussian" else "sum")
    units = sums.to_frame("expected")
    if target.is_binary:
        units.insert(0, "probability", _calibrated(any_event(pairs, keys), any_event(tested, keys, target.column)))
    return units.reset_index()


def units_as_tested(target: Target, tested: pd.DataFrame) -> pd.DataFrame:
    """By test period and unit: the `probability` that the same calibration gives, and what `happened`."""
    past = any_event(tested, target.network.keys, target.column)
    return past.assign(probability=_calibrated(past, past))


def _calibrated(units: pd.DataFrame, past: pd.DataFrame) -> pd.Series:
    scaling = PlattScaling.fit(past["independent"].to_numpy(), past["happened"].to_numpy())
    calibrated = pd.Series(scaling.apply(units["independent"].to_numpy()), units.index)
    return calibrated.clip(units["likeliest"], units["sum"])


def any_event(pairs: pd.DataFrame, keys: Keys, outcome: str | None = None) -> pd.DataFrame:
    """By period and unit: the chance were its pairs `independent`, their `likeliest` and `sum`, and what happened."""
    units = _by_unit(pairs.assign(log_none=np.log1p(-pairs["probability"].clip(upper=1 - SMALLEST))), keys)
    table = pd.DataFrame({"independent": -np.expm1(units["log_none"].sum()), "likeliest": units["probability"].max()})
    table["sum"] = units["probability"].sum()
    return table.assign(happened=units[outcome].max()) if outcome else table


def _by_unit(pairs: pd.DataFrame, keys: Keys) -> "pd.api.typing.DataFrameGroupBy":
    values = pairs.drop(columns=list(keys.pair))
    return pd.concat(values.assign(**{keys.unit: pairs[end]}) for end in keys.pair).groupby([keys.time, keys.unit])
