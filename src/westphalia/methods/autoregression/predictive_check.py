"""The posterior predictive check: outcomes simulated from the fit, beside the real ones.

Period effects make the periods' means fit almost whatever the model, so it also checks what was not fitted.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.methods.autoregression.mcmc import Fit
from westphalia.network.temporal import Keys

REPLICATES = 200


@dataclass(frozen=True, kw_only=True)
class PredictiveCheck:
    periods: pd.DataFrame
    """The `observed` mean of each period, and the `mean`, `low` and `high` of the central 94% of replicates."""
    statistics: pd.DataFrame
    """The same for each `statistic`."""


def predictive_check(fit: Fit, keys: Keys, rng: np.random.Generator) -> PredictiveCheck:
    model, design, draws = fit.model, fit.model.design, fit.draws(REPLICATES)
    value, period_of_row = draws[model.likelihood.parameter], design.period_of_row
    simulated = np.empty((1 + len(value), len(period_of_row)), dtype=np.float32)
    simulated[0] = design.outcome
    for rows, eta in model.predictors(model.coefficients(draws)):
        simulated[1:, rows] = model.likelihood.simulate(eta, value, rng).T
    (first, second), units = design.ends.T, design.ends.max() + 1
    pairs = pd.factorize(first * units + second)[0]
    unit_periods = pd.factorize(np.tile(period_of_row, 2) * units + np.r_[first, second])[0]

    def statistics(outcome: NDArray[np.float32]) -> dict[str, float]:
        of_units = np.bincount(unit_periods, np.tile(outcome, 2))
        return {
            "Standard deviation": outcome.std(dtype=np.float64),
            "Spread of pairs' totals": np.bincount(pairs, outcome).std(),
            f"Spread of {keys.unit_noun}-{keys.period_noun}s' totals": of_units.std(),
        }

    sizes = np.bincount(period_of_row)
    means = [np.bincount(period_of_row, outcome) / sizes for outcome in simulated]
    return PredictiveCheck(
        periods=_beside(pd.DataFrame(means, columns=design.periods), keys.time),
        statistics=_beside(pd.DataFrame(map(statistics, simulated)), "statistic"),
    )


def _beside(values: pd.DataFrame, name: str) -> pd.DataFrame:
    """The first row is the observed one."""
    replicates = values.iloc[1:]
    ends = {"low": replicates.quantile(0.03), "high": replicates.quantile(0.97)}
    return pd.DataFrame({"observed": values.iloc[0], "mean": replicates.mean(), **ends}).reset_index(names=name)
