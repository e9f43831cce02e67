"""Standard errors that allow for dependence between rows, which the likelihood takes as independent.

They are those of a sandwich around the posterior mean, whose bread includes the priors. Its variance has three parts:

- The priors' own. The period effects' prior gives a term that has one value a period nearly all of its variance.
- That between rows which share a unit, in any periods (Aronow, Samii and Assenova 2015). Their estimator is too small
  where a few units have much leverage, so it is corrected to a one-step jackknife over the units. It can be negative,
  so it is at least that of errors clustered by pair.
- Whatever a jackknife over runs of adjacent periods finds beyond those two. That is much where an effect changes over
  time, where period effects last, or where the model has none.

The degrees of freedom are Satterthwaite's, from the effective numbers of units and of runs for each term.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from westphalia.methods.autoregression.design import Floats
from westphalia.methods.autoregression.laplace import point_map, prior_precisions
from westphalia.methods.autoregression.mcmc import Fit
from westphalia.methods.regression.dyad_robust import meat
from westphalia.network.snapshot import Places

RUNS = 16
"""Of adjacent periods, at most."""
RHO_PRECISION, LOG_PARAMETER_PRECISION = 12, 1
"""Of normal priors with the variance of a uniform ρ, and of the log of a uniform ψ."""


@dataclass(frozen=True, kw_only=True)
class _Jackknife:
    """Each is (terms,)."""

    variance: Floats
    clustered: Floats
    """The plain sum of the groups' squared influence."""
    groups: Floats
    """How many groups of equal weight would be as informative."""


@dataclass(frozen=True, kw_only=True)
class _Linearised:
    """A model around its posterior mean. Its parameters are the terms, and then any period effects."""

    jacobian: Floats
    """(rows, terms): of η. The last term is the log of the likelihood's parameter, on which η does not depend."""
    scores: Floats
    information: Floats
    """Both as `Likelihood.derivatives` gives them."""
    period_of_row: Places
    prior_precisions: Floats

    @property
    def terms(self) -> int:
        return self.jacobian.shape[1]

    def totals(self, rows: Places) -> tuple[Floats, Floats]:
        """These rows' score and information, over all parameters."""
        periods, last = len(self.prior_precisions) - self.terms, self.terms - 1
        jacobian = np.hstack([self.jacobian[rows], self.period_of_row[rows, None] == np.arange(periods)])
        scores, weights = self.scores[rows], self.information[rows]
        score, information = scores[:, 0] @ jacobian, (jacobian.T * weights[:, 0, 0]) @ jacobian
        information[last] = information[:, last] = weights[:, 0, 1] @ jacobian
        score[last], information[last, last] = scores[:, 1].sum(), weights[:, 1, 1].sum()
        return score, information

    @cached_property
    def precision(self) -> Floats:
        by_period = (self.totals(rows)[1] for rows in _rows_by(self.period_of_row))
        return sum(by_period, np.diag(self.prior_precisions))

    @cached_property
    def bread(self) -> Floats:
        """(parameters, terms)"""
        return np.linalg.inv(self.precision)[:, : self.terms].astype(np.float64)

    def influence(self) -> Floats:
        """(rows, terms): how far each row moves each estimate."""
        of_eta = self.jacobian @ self.bread[: self.terms]
        if len(self.bread) > self.terms:
            of_eta += self.bread[self.terms + self.period_of_row]
        return self.scores[:, :1] * of_eta + self.scores[:, 1:] * self.bread[self.terms - 1]

    def jackknife(self, groups: Iterable[Places]) -> _Jackknife:
        """Each group of rows is left out in turn, for one step of Newton's method."""
        shifts, influences, weights = [], [], []
        for score, information in map(self.totals, groups):
            shifts.append(np.linalg.solve(self.precision - information, score)[: self.terms])
            influences.append(score @ self.bread)
            weights.append((information @ self.bread * self.bread).sum(axis=0))
        squares = np.square(shifts)
        # Lasting effects make a few groups count for more than their information says. Normal shifts have kurtosis 3.
        effective = np.fmin(_effective_number(np.array(weights)), 3 * _effective_number(squares))
        return _Jackknife(
            variance=squares.sum(axis=0) * (1 - 1 / len(shifts)),
            clustered=np.square(influences).sum(axis=0),
            groups=np.fmin(effective, max(len(shifts) - 1, 1)),
        )


def robust_errors(fit: Fit) -> pd.DataFrame:
    """The `se` and its `degrees_of_freedom`, by term. The periods' standard deviation has none."""
    model, design = fit.model, fit.model.design
    linearised, parameter = _linearise(fit)
    influence = linearised.influence()
    of_priors = linearised.prior_precisions @ linearised.bread**2

    def shared_unit_variance(rows: Places | slice) -> Floats:
        return np.diag(meat(influence[rows], *design.ends[rows].T))

    units = linearised.jackknife(places // 2 for places in _rows_by(design.ends.ravel()))
    # A sum over the units has each pair's square twice, where the dyad-robust one has it once.
    of_pairs = units.clustered - shared_unit_variance(slice(None))
    of_units = np.maximum(units.variance - of_pairs, of_pairs)

    runs = _rows_by(design.period_of_row * RUNS // len(design.periods))
    periods = linearised.jackknife(runs)
    counted = of_priors + np.maximum(sum(map(shared_unit_variance, runs)), 0)
    of_periods = np.maximum(periods.variance - counted, 0)

    variance = of_priors + of_units + of_periods
    freedom = variance**2 / (of_units**2 / units.groups + of_periods**2 / periods.groups)
    errors = np.sqrt(variance)
    errors[-1] *= parameter  # From the scale of its log.
    rho = ["rho"] if model.powers else []
    terms = ["intercept", *model.coords["covariate"], *model.coords["moderator"], *rho, model.likelihood.parameter]
    return pd.DataFrame({"se": errors, "degrees_of_freedom": freedom}, index=terms)


def _linearise(fit: Fit) -> tuple[_Linearised, float]:
    """And the likelihood's parameter. Its mean is geometric: ψ trades off against the intercept by its log."""
    model, draws = fit.model, fit.draws()
    means = {name: values.mean(axis=0, keepdims=True) for name, values in draws.items()}
    parameter = float(np.exp(np.log(draws[model.likelihood.parameter]).mean()))
    eta = model.predictor(model.coefficients(means)[0])
    scores, information = model.likelihood.derivatives(model.design.outcome, eta, parameter)

    rho = means["rho"].item() if model.powers else 0
    period_sd = np.sqrt(np.mean(draws["period_sd"] ** 2, keepdims=True)) if model.period_effects else np.ones(1)
    slopes = 1 + len(model.coords["covariate"]) + len(model.coords["moderator"])
    of_slopes, of_periods = np.split(prior_precisions(model, period_sd)[0], [slopes])
    columns, precisions = [model.matrix @ point_map(model, rho)[: model.matrix.shape[1], :slopes]], list(of_slopes)
    if model.powers:
        powers = np.arange(1, model.powers + 1)
        columns.append(model.design.covariates[:, 1:] @ means["beta"][0] @ (powers * rho ** (powers - 1)))
        precisions.append(RHO_PRECISION)
    linearised = _Linearised(
        jacobian=np.column_stack([*columns, np.zeros_like(eta)]),
        scores=scores,
        information=information,
        period_of_row=model.design.period_of_row,
        prior_precisions=np.r_[precisions, LOG_PARAMETER_PRECISION, of_periods],
    )
    return linearised, parameter


def _effective_number(weights: Floats) -> Floats:
    """(terms,), from (groups, terms)."""
    return weights.sum(axis=0) ** 2 / np.square(weights).sum(axis=0)


def _rows_by(groups: Places) -> list[Places]:
    return list(pd.Series(groups).groupby(groups).indices.values())
