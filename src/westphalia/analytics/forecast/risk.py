"""Each state's probability of an onset with any other."""

import numpy as np
import pandas as pd

from westphalia.analytics.forecast.models.calibration import calibrated, calibration, log_odds


def by_state(pairs: pd.DataFrame) -> pd.DataFrame:
    """By `year` and `ccode`: the probability were its pairs independent, its `likeliest` pair's, and any `onset`."""
    sides = pd.concat(pairs.rename(columns={end: "ccode"}) for end in ("ccode1", "ccode2"))
    states = sides.assign(peace=np.log1p(-sides["probability"])).groupby(["year", "ccode"])
    found = pd.DataFrame({"independent": -np.expm1(states["peace"].sum()), "likeliest": states["probability"].max()})
    return found.assign(onset=states["onset"].max() == 1) if "onset" in pairs else found


def state_risks(pairs: pd.DataFrame, tested: pd.DataFrame) -> pd.DataFrame:
    """A state's onsets come together, so independence overstates its risk. The test years' predictions correct that."""
    past, states = by_state(tested), by_state(pairs)
    line = calibration(log_odds(past["independent"].to_numpy()), past["onset"].to_numpy())
    risk = calibrated(log_odds(states["independent"].to_numpy()), line)
    return pd.DataFrame({"probability": np.maximum(risk, states["likeliest"])}).reset_index()
