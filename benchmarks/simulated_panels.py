"""Seeded panels with known coefficients, in which rows that share a unit or a pair are correlated.

A row's latent value is its terms times `TRUTH`, plus an effect of each of its two units, one of the pair, and standard
normal noise. The effects last through all periods and are independent of the covariates.
"""

import numpy as np
import pandas as pd
from scipy.stats import poisson

from westphalia.network.temporal import TemporalNetwork

TRUTH = {"Intercept": -1.0, "joint_size": 0.3, "distance": -0.5, "trade": 0.4}
TERMS = "joint_size + distance + trade"
UNIT_SD = PAIR_SD = 0.5


def simulated_frames(
    seed: int, *, units: int = 50, periods: int = 10, directed: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pairs and the units of `simulated_panel`."""
    rng = np.random.default_rng(seed)
    first, second = np.nonzero(~np.eye(units, dtype=bool)) if directed else np.triu_indices(units, 1)

    def of_both_units(values: np.ndarray) -> np.ndarray:
        return values[..., first] + values[..., second]

    def of_pairs() -> np.ndarray:
        return rng.normal(size=(units, units))[np.minimum(first, second), np.maximum(first, second)]

    shape = (periods, len(first))
    size, location = rng.normal(size=units), rng.normal(size=(units, 2))
    covariates = {
        "joint_size": of_both_units(size),
        "distance": np.linalg.norm(location[first] - location[second], axis=1),
        "trade": 0.5 * (of_both_units(rng.normal(size=(periods, units)) + rng.normal(size=units)) + of_pairs())
        + 0.5 * rng.normal(size=shape),
    }
    effects = UNIT_SD * of_both_units(rng.normal(size=units)) + PAIR_SD * of_pairs()
    mean = TRUTH["Intercept"] + sum(TRUTH[name] * values for name, values in covariates.items()) + effects
    amount = mean + rng.normal(size=shape)
    outcomes = {"amount": amount, "event": amount > 0, "incidents": poisson.rvs(np.exp(mean), random_state=rng)}
    columns = {"period": np.arange(1, periods + 1)[:, None], "unit1": first, "unit2": second, **covariates, **outcomes}
    pairs = pd.DataFrame({name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()})
    return pairs, pd.DataFrame({"unit": np.arange(units), "size": size})


def simulated_panel(seed: int, *, units: int = 50, periods: int = 10, directed: bool = False) -> TemporalNetwork:
    """A network with three covariates and three outcomes.

    `joint_size` is the sum of the two units' `size`, `distance` is a pair's own, and `trade` changes with the period.
    `amount` is the latent value, `event` says that it is above 0, and `incidents` is a Poisson count whose log mean is
    the latent value without its noise.
    """
    pairs, of_units = simulated_frames(seed, units=units, periods=periods, directed=directed)
    roles = dict.fromkeys(["amount", "event", "incidents"], "outcome")
    return TemporalNetwork.from_frames(
        pairs, of_units, pair=("unit1", "unit2"), unit="unit", time="period", directed=directed, roles=roles
    )


def truth(outcome: str, *, unexplained: float = 2 * UNIT_SD**2 + PAIR_SD**2) -> pd.Series:
    """The coefficients that a linear, a probit or a Poisson model of that outcome estimates.

    `unexplained` is the variance of the effects that the model leaves in its error: by default all of them, and
    `PAIR_SD**2` for one that has the units' effects. It shrinks a probit's coefficients, and raises a count's mean.
    """
    coefficients = pd.Series(TRUTH)
    if outcome == "event":
        return coefficients / np.sqrt(1 + unexplained)
    if outcome == "incidents":
        coefficients["Intercept"] += unexplained / 2
    return coefficients
