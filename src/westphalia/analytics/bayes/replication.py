"""The posterior predictive check: outcomes simulated from the fit, beside the real ones.

Year effects make the yearly means fit almost whatever the model, so it also checks what the model was not fitted to.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.analytics.bayes.sampling import Fit

REPLICATES = 200


@dataclass(frozen=True)
class Replication:
    years: pd.DataFrame
    """The `observed` mean of each `year`, and the `mean`, `low` and `high` of the central 94% of replicates."""
    statistics: pd.DataFrame
    """The same for each `statistic`."""
    clustering: pd.DataFrame
    """For each covariate, how many times wider its interval would be with errors clustered by pair."""


def replicate(fit: Fit, rng: np.random.Generator) -> Replication:
    model, draws = fit.model, fit.draws(REPLICATES)
    keys, value = model.sample.keys, draws[model.likelihood.parameter]
    simulated = np.empty((1 + len(value), len(keys)), dtype=np.float32)
    simulated[0] = model.sample.outcome
    for rows, eta in model.predictors(model.coefficients(draws)):
        simulated[1:, rows] = model.likelihood.simulate(eta, value, rng).T
    pairs = keys.groupby(["ccode1", "ccode2"]).ngroup().to_numpy()
    state_years = pd.MultiIndex.from_arrays(
        [np.tile(keys["year"], 2), np.r_[keys["ccode1"], keys["ccode2"]]]
    ).factorize()[0]

    def statistics(outcome: NDArray[np.float32]) -> dict[str, float]:
        return {
            "Standard deviation": outcome.std(dtype=np.float64),
            "Spread of pairs' totals": np.bincount(pairs, outcome).std(),
            "Spread of state-years' totals": np.bincount(state_years, np.tile(outcome, 2)).std(),
        }

    yearly = [np.bincount(model.year_of_row, outcome) / np.bincount(model.year_of_row) for outcome in simulated]
    return Replication(
        _beside(pd.DataFrame(yearly, columns=np.unique(keys["year"])), "year"),
        _beside(pd.DataFrame(map(statistics, simulated)), "statistic"),
        _clustering(fit, simulated[0] - simulated[1:].mean(axis=0), pairs),
    )


def _clustering(fit: Fit, residuals: NDArray[np.float32], pairs: NDArray[np.intp]) -> pd.DataFrame:
    """The ratio of two sandwich errors. The model takes a pair's years as independent, which they may not be."""
    covariates = fit.model.sample.covariates[:, 0]
    scores = (covariates @ np.linalg.pinv(covariates.T @ covariates) * residuals[:, None]).T
    widening = [np.linalg.norm(np.bincount(pairs, own)) / np.linalg.norm(own) for own in scores]
    return pd.DataFrame({"term": fit.model.sample.names, "widening": widening})


def _beside(values: pd.DataFrame, name: str) -> pd.DataFrame:
    """The first row is the observed one."""
    replicates = values.iloc[1:]
    ends = {"low": replicates.quantile(0.03), "high": replicates.quantile(0.97)}
    return pd.DataFrame({"observed": values.iloc[0], "mean": replicates.mean(), **ends}).reset_index(names=name)
