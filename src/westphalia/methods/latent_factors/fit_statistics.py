"""Goodness of fit: the network statistics of amen's `gofstats`, observed and in networks simulated from the fit."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from westphalia.methods.latent_factors.dyads import Dyads, Floats
from westphalia.methods.latent_factors.model import Parameters
from westphalia.network.snapshot import Places

STATISTICS = {
    "sd_row_means": "Spread of row means",
    "sd_column_means": "Spread of column means",
    "dyadic_dependence": "Dyadic dependence",
    "cycle_dependence": "Cycle dependence",
    "transitive_dependence": "Transitive dependence",
}
UNDIRECTED = ["sd_row_means", "transitive_dependence"]
"""Without direction, the others repeat these or are 1."""


class Square:
    """One period's rows, as cells of a square matrix."""

    def __init__(self, dyads: Dyads, rows: Places) -> None:
        units, ends = np.unique([dyads.sender[rows], dyads.receiver[rows]], return_inverse=True)
        self.rows, self.size, self.directed = rows, len(units), dyads.directed
        self.cells = np.ravel_multi_index(tuple(ends), (self.size, self.size))
        observed = self._filled(np.ones(len(rows)))
        self.in_row, self.in_column, self.mutual = observed.sum(axis=1), observed.sum(axis=0), observed * observed.T > 0
        self.triads = _triads(observed)

    def statistics(self, outcome: Floats) -> Floats:
        """In the order of `STATISTICS`, from the outcome of all periods' rows. What is undefined is NaN."""
        centred = self._filled(outcome[self.rows] - outcome[self.rows].mean())
        spread = np.sqrt(np.vdot(centred, centred) / (self.in_row.sum() - 1))
        means = [
            centred.sum(axis)[cells > 0] / cells[cells > 0] for axis, cells in ((1, self.in_row), (0, self.in_column))
        ]
        spreads = [values.std(ddof=1) if len(values) > 1 else np.nan for values in means]
        dyadic = np.nan
        if self.directed and self.mutual.any():
            sent, returned = centred[self.mutual], centred.T[self.mutual]
            dyadic = np.mean((sent - sent.mean()) * (returned - sent.mean())) / sent.var()
        return np.array([*spreads, dyadic, *_triads(centred) / (self.triads * spread**3)])

    def _filled(self, values: Floats) -> Floats:
        square = np.zeros((self.size, self.size))
        square.put(self.cells, values)
        return square if self.directed else square + square.T


def _triads(square: Floats) -> Floats:
    """The sums of the products around each cycle, and along each two-step path with its shortcut."""
    paths = square @ square
    return np.array([(paths * square.T).sum(), (paths * square).sum()])


def simulate(dyads: Dyads, state: Parameters, rng: np.random.Generator) -> Floats:
    """(rows,): an outcome with new errors, and the same effects."""
    errors = rng.standard_normal(len(dyads.cell))
    later = np.flatnonzero(dyads.paired & (dyads.cell % 2 == 1))
    errors[later] = state.reciprocity * errors[later - 1] + np.sqrt(1 - state.reciprocity**2) * errors[later]
    latent = state.latent_mean(dyads) + np.sqrt(state.error_variance) * errors
    return (latent > 0).astype(np.float64) if dyads.binary else latent


def goodness_of_fit(
    dyads: Dyads, states: Iterable[Parameters], rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each statistic beside its simulations' mean and 95% range, and the simulations. Periods are averaged."""
    by_period = np.split(np.argsort(dyads.period, kind="stable"), np.cumsum(np.bincount(dyads.period))[:-1])
    squares = [Square(dyads, rows) for rows in by_period]

    def statistics(outcome: Floats) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            of_periods = np.ma.masked_invalid([square.statistics(outcome) for square in squares])
        return of_periods.mean(axis=0).filled(np.nan)

    observed = pd.Series(statistics(dyads.outcome), pd.Index(STATISTICS, name="statistic"))
    observed = (observed if dyads.directed else observed[UNDIRECTED]).dropna()
    simulated = pd.DataFrame([statistics(simulate(dyads, state, rng)) for state in states], columns=list(STATISTICS))
    simulated = simulated[observed.index.tolist()]
    columns = {"simulated": simulated.mean(), "low": simulated.quantile(0.025), "high": simulated.quantile(0.975)}
    return pd.DataFrame({"observed": observed, **columns}, observed.index), simulated
