"""One of the four nested models on its rows: its PyMC definition, and its linear predictor for many draws."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from westphalia.methods.autoregression import FACTORS, ModelName
from westphalia.methods.autoregression.design import Design, Floats
from westphalia.methods.autoregression.lags import POWERS
from westphalia.methods.autoregression.libraries import pm
from westphalia.methods.autoregression.likelihoods import Array, Likelihood
from westphalia.methods.autoregression.priors import variable
from westphalia.network.snapshot import Places

Draws = Mapping[str, Floats]
"""By the names of the PyMC model's variables, each (draws, …)."""
DIMS = {"beta": ["covariate"], "moderation": ["moderator"], "period_effect": ["period"]}
CELLS = 2**17
"""Rows times draws, worked on at a time so that they stay in the processor's cache."""


@dataclass(frozen=True)
class Model:
    name: ModelName
    design: Design
    likelihood: Likelihood
    period_effects: bool

    @property
    def powers(self) -> int:
        return 0 if self.name == "bare" else POWERS

    @cached_property
    def coords(self) -> dict[str, list[Any]]:
        """Each factor has a main effect, and one on its product with the row sum of the covariates."""
        moderators = [term for name in FACTORS[self.name] for term in (name, f"{name}:covariates")]
        labels = self.design.periods
        labels = labels if labels.dtype.kind in "iuf" else labels.astype(str)  # NetCDF holds nothing else.
        periods = labels.tolist() if self.period_effects else []
        return {"covariate": list(self.design.names), "moderator": moderators, "period": periods}

    @cached_property
    def matrix(self) -> Floats:
        """The design matrix, (rows, columns): 1; X, W X and so on; the moderators' terms."""
        covariates = self.design.covariates[:, : self.powers + 1]
        total = covariates[:, 0].sum(axis=1)
        factors = (self.design.factors[name] for name in FACTORS[self.name])
        moderators = [column for factor in factors for column in (factor, factor * total)]
        return np.column_stack([np.ones(len(total)), covariates.reshape(len(total), -1), *moderators])

    @cached_property
    def distinct_rows(self) -> tuple[Places, Places]:
        """The first of each set of equal rows, and how many it has. Flags as the only covariates leave very few."""
        rows = pd.DataFrame(np.column_stack([self.matrix, self.design.outcome, self.design.period_of_row]))
        kinds = rows.groupby(list(rows.columns), sort=False).ngroup()
        _, first, repeats = np.unique(kinds, return_index=True, return_counts=True)
        return first, repeats

    def to_pymc(self) -> pm.Model:
        rows, repeats = self.distinct_rows
        with pm.Model(coords={name: values for name, values in self.coords.items() if values}) as model:
            beta = variable("beta", "covariate")
            rho = variable("rho") if self.powers else 0
            parts = [variable("intercept")[None], beta, *(rho**power * beta for power in range(1, self.powers + 1))]
            parts += [variable("moderation", "moderator")] if self.coords["moderator"] else []
            eta = pm.math.dot(self.matrix[rows], pm.math.concatenate(parts))
            if self.period_effects:
                effects = variable("period_sd") * variable("period_z", "period")
                eta += pm.Deterministic("period_effect", effects, dims="period")[self.design.period_of_row[rows]]
            outcome = self.likelihood.distribution(eta, variable(self.likelihood.parameter))
            pm.Potential("outcome", repeats * pm.logp(outcome, self.design.outcome[rows]))
        return model

    def coefficients(self, draws: Draws) -> Floats:
        """(draws, columns + periods): one for each column of the matrix, and then the period effects."""
        lags = (draws["rho"][:, None] ** power * draws["beta"] for power in range(1, self.powers + 1))
        rest = (draws[name] for name in ("moderation", "period_effect") if name in draws)
        return np.column_stack([draws["intercept"], draws["beta"], *lags, *rest])

    def predictors(self, coefficients: Array) -> Iterator[tuple[slice, Array]]:
        """A few rows at a time, their (rows, draws) η, as precise as the coefficients."""
        slopes, effects = (np.ascontiguousarray(part) for part in np.split(coefficients.T, [self.matrix.shape[1]]))
        step = max(CELLS // len(coefficients), 16)
        for rows in (slice(start, start + step) for start in range(0, len(self.matrix), step)):
            eta = self.matrix[rows].astype(slopes.dtype, copy=False) @ slopes
            if self.period_effects:
                eta += effects[self.design.period_of_row[rows]]
            yield rows, eta

    def predictor(self, coefficients: Floats) -> Floats:
        """(rows,): η for a single set of coefficients."""
        return np.concatenate([eta[:, 0] for _, eta in self.predictors(coefficients[None])])

    def log_densities(self, draws: Draws) -> Iterator[tuple[slice, Array]]:
        """A few rows at a time, their (rows, draws) log-likelihoods."""
        precision = self.likelihood.precision
        outcome, value = self.design.outcome.astype(precision), draws[self.likelihood.parameter].astype(precision)
        for rows, eta in self.predictors(self.coefficients(draws).astype(precision)):
            yield rows, self.likelihood.log_density(outcome[rows, None], eta, value)
