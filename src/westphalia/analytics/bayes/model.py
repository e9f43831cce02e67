"""One of the four nested models on a sample: its PyMC definition, and its linear predictor for many draws."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from westphalia.analytics.bayes import FACTORS, ModelName
from westphalia.analytics.bayes.lags import POWERS
from westphalia.analytics.bayes.libraries import pm
from westphalia.analytics.bayes.likelihoods import Array, Likelihood
from westphalia.analytics.bayes.priors import variable
from westphalia.analytics.bayes.sample import LATENT, Floats, Sample

Draws = Mapping[str, Floats]
"""By the names of the PyMC model's variables, each (draws, …)."""
MODERATORS: dict[ModelName, Sequence[str]] = {
    "bare": (),
    "network": (),
    "topology": FACTORS,
    "latent": FACTORS + LATENT,
}
DIMS = {"beta": ["covariate"], "moderation": ["moderator"], "year_effect": ["year"]}
CELLS = 2**17
"""Rows times draws, worked on at a time so that they stay in the processor's cache."""


@dataclass(frozen=True)
class Model:
    name: ModelName
    sample: Sample
    likelihood: Likelihood
    year_effects: bool

    @property
    def powers(self) -> int:
        return 0 if self.name == "bare" else POWERS

    @cached_property
    def coords(self) -> dict[str, list[str] | list[int]]:
        """Each moderator has a main effect, and one on its product with the row sum of the covariates."""
        moderators = [term for name in MODERATORS[self.name] for term in (name, f"{name}:covariates")]
        years = sorted(set(self.sample.keys["year"])) if self.year_effects else []
        return {"covariate": list(self.sample.names), "moderator": moderators, "year": years}

    @cached_property
    def design(self) -> Floats:
        """(rows, columns): 1; X, W X and so on; the moderators' terms."""
        covariates = self.sample.covariates[:, : self.powers + 1]
        total = covariates[:, 0].sum(axis=1)
        factors = (self.sample.factors[name] for name in MODERATORS[self.name])
        moderators = [column for factor in factors for column in (factor, factor * total)]
        return np.column_stack([np.ones(len(total)), covariates.reshape(len(total), -1), *moderators])

    @cached_property
    def year_of_row(self) -> NDArray[np.intp]:
        return np.unique(self.sample.keys["year"], return_inverse=True)[1]

    def to_pymc(self) -> pm.Model:
        with pm.Model(coords={name: values for name, values in self.coords.items() if values}) as model:
            beta = variable("beta", "covariate")
            rho = variable("rho") if self.powers else 0
            parts = [variable("intercept")[None], beta, *(rho**power * beta for power in range(1, self.powers + 1))]
            parts += [variable("moderation", "moderator")] if self.coords["moderator"] else []
            eta = pm.math.dot(self.design, pm.math.concatenate(parts))
            if self.year_effects:
                effects = pm.Deterministic("year_effect", variable("year_sd") * variable("year_z", "year"), dims="year")
                eta += effects[self.year_of_row]
            self.likelihood.observe(self.sample.outcome, eta, variable(self.likelihood.parameter))
        return model

    def coefficients(self, draws: Draws) -> Floats:
        """(draws, columns + years): one for each column of the design, and then the year effects."""
        lags = (draws["rho"][:, None] ** power * draws["beta"] for power in range(1, self.powers + 1))
        rest = (draws[name] for name in ("moderation", "year_effect") if name in draws)
        return np.column_stack([draws["intercept"], draws["beta"], *lags, *rest])

    def predictors(self, coefficients: Array) -> Iterator[tuple[slice, Array]]:
        """A few rows at a time, their (rows, draws) η, as precise as the coefficients."""
        slopes, effects = (np.ascontiguousarray(part) for part in np.split(coefficients.T, [self.design.shape[1]]))
        step = max(CELLS // len(coefficients), 16)
        for rows in (slice(start, start + step) for start in range(0, len(self.design), step)):
            eta = self.design[rows].astype(slopes.dtype, copy=False) @ slopes
            if self.year_effects:
                eta += effects[self.year_of_row[rows]]
            yield rows, eta

    def log_densities(self, draws: Draws) -> Iterator[tuple[slice, Array]]:
        """A few rows at a time, their (rows, draws) log-likelihoods."""
        precision = self.likelihood.precision
        outcome, value = self.sample.outcome.astype(precision), draws[self.likelihood.parameter].astype(precision)
        for rows, eta in self.predictors(self.coefficients(draws).astype(precision)):
            yield rows, self.likelihood.log_density(outcome[rows, None], eta, value)
