"""Linear, logit, probit, Poisson and negative binomial regression of pairs, with dyad-robust errors.

The errors are those of Aronow, Samii and Assenova (2015), "Cluster-robust variance estimation for dyadic data",
Political Analysis 23(4), without any correction. They are too small in a small sample, so the intervals take their
quantile from a t distribution whose degrees of freedom come from the units, and not from the normal. All errors use the
observed Hessian, and those of a negative binomial take its dispersion as known.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.estimates.design import design_matrix
from westphalia.methods.estimates.result import FitResult, coefficient_frame, findings, from_design
from westphalia.methods.regression import errors as standard_errors
from westphalia.methods.regression.errors import Uncertainty
from westphalia.methods.regression.families import DISPERSIONS, Binary, Linear, NegativeBinomial, family_for
from westphalia.methods.regression.fixed_effects import KINDS
from westphalia.methods.regression.likelihood import Maximum, maximize
from westphalia.methods.regression.margins import Margins
from westphalia.methods.result import Figures
from westphalia.methods.threads import one_blas_thread
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.references import article
from westphalia.words import count, some

DYAD_ROBUST = article(
    "aronow2015",
    "Peter M. Aronow and Cyrus Samii and Valentina A. Assenova",
    2015,
    "Cluster-Robust Variance Estimation for Dyadic Data",
    "Political Analysis 23(4): 564–577",
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Regression(FitResult):
    """A fitted regression. Its marginal effects and predictions are computed when they are asked for."""

    method = "regress"
    has_standard_errors = True
    covariance: pd.DataFrame
    """Of the estimates, by term."""
    _fit: Maximum
    _uncertainty: Uncertainty

    @cached_property
    def marginal_effects(self) -> pd.DataFrame:
        """By variable: the average change in the prediction for the `change`, such as "0 to 1" or "per unit"."""
        return self._margins.effects(derivatives=True).set_index("variable")

    @cached_property
    def effects(self) -> pd.DataFrame:
        """First differences: as `marginal_effects`, but an amount goes from its 10th percentile to its 90th."""
        return self._margins.effects(derivatives=False).set_index("variable")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The average prediction at several values of each variable in turn."""
        return self._margins.curves()

    def predict(self, values: Mapping[str, Any]) -> pd.DataFrame:
        """The average prediction if every row had these values, and its own for all other variables.

        Args:
            values: One value or several, by variable, in its own units and before any transform.

        Returns:
            A row for each combination, with `estimate`, `se`, `low` and `high`.

        Example:
            >>> from westphalia.network.examples import legislature
            >>> fit = regress(legislature(), "tie ~ committee * log(agreement + 1)")
            >>> fit.predict({"committee": [0, 1], "agreement": 0.8})["estimate"].is_monotonic_increasing
            True
        """
        if not isinstance(values, Mapping) or not values:
            raise WestphaliaError('Say which variables to set, as in predict({"x": [0, 1]}).')
        return self._margins.predict(values)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        effects = {"marginal_effects": self.marginal_effects.reset_index(), "effects": self.effects.reset_index()}
        return super().tables | effects | {"predictions": self.predictions}

    @property
    def figures(self) -> Figures:
        from westphalia.methods.regression.figures import effects_plot, predictions_plot

        if self.effects.empty:
            return super().figures
        return {
            **super().figures,
            "effects": effects_plot(self.effects, self._fit.family.prediction),
            "predictions": predictions_plot(self.predictions, self._fit.family.prediction),
        }

    @cached_property
    def _margins(self) -> Margins:
        return Margins(self._fit, self._uncertainty)

    def _contents(self) -> str:
        return (
            "See also .marginal_effects, .effects, .predictions, .predict(values), .table, .figures and .save(folder)."
        )


def regress(
    network: TemporalNetwork,
    formula: str,
    *,
    family: str | None = None,
    errors: str = "dyad_robust",
    fixed_effects: str | Sequence[str] | None = None,
    lag: bool = False,
) -> Regression:
    """Fit a generalised linear model to the network's pairs, by maximum likelihood.

    Args:
        network: Its chosen periods and rows are fitted.
        formula: As in "tie ~ log(x) * z + min_age + lag(tie)". A unit's `x` is `x1` and `x2`.
        family: `gaussian`, `binomial` (a logit), `probit`, `poisson` or `negative_binomial`. By default it is
            `binomial` for an outcome of 0 and 1, and otherwise `gaussian`.
        errors: `dyad_robust` lets any two rows that share a unit be correlated, `pair` only the rows of one pair, and
            `classical` none.
        fixed_effects: `units`, `periods` or both. In a directed network a unit has one as sender and one as receiver.
        lag: Take the covariates from the period before.

    Returns:
        `coefficients` with `estimate`, `se`, `low`, `high` and `p`; `marginal_effects`, `effects`, `predictions`
        and `predict` in natural units; and the `table` for a paper. Collinearity and separation are errors that name
        the terms.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> fit = regress(legislature(), "tie ~ committee + same_party + min_age")
        >>> fit.coefficients.query("low > 0").index.tolist()
        ['committee', 'same_party']
    """
    is_several = isinstance(fixed_effects, Iterable) and not isinstance(fixed_effects, str)
    kinds = list(dict.fromkeys(map(str, fixed_effects if is_several else [fixed_effects]))) if fixed_effects else []
    if unknown_kinds := [kind for kind in kinds if kind not in KINDS]:
        raise unknown("kind of fixed effects", unknown_kinds[0], KINDS)
    if errors not in standard_errors.KINDS:
        raise unknown("kind of errors", errors, standard_errors.KINDS)
    design = design_matrix(network, formula, lag=lag)
    with one_blas_thread():
        fit = maximize(
            design, family_for(family, design.outcome, design.outcome_name), kinds, directed=network.directed
        )
        uncertainty = standard_errors.uncertainty_of(fit, errors, network.keys.unit_noun)
    design, freedom = fit.design, uncertainty.degrees_of_freedom
    coefficients = coefficient_frame(design.terms, **uncertainty.intervals(fit.estimates, np.eye(len(design.terms))))
    coefficients["p"] = 2 * special.stdtr(freedom, -(coefficients["estimate"] / coefficients["se"]).abs())
    notes, metrics = _notes(fit, coefficients), _metrics(fit, uncertainty)
    scope = f"{count(len(design.outcome), 'row')} of {count(uncertainty.units, network.keys.unit_noun)}"
    opening = f"{fit.family.name} model of {design.outcome_name}, on {scope} in {network.span(design.period_range)}"
    return Regression(
        summary=" ".join(
            [f"{opening}.", findings(coefficients, standard_errors.KINDS[errors], design.dropped), *notes]
        ),
        metrics=metrics,
        coefficients=coefficients,
        covariance=pd.DataFrame(uncertainty.covariance, coefficients.index, list(design.terms)),
        formula=formula,
        model=fit.family.name,
        uncertainty=standard_errors.KINDS[errors],
        statistics=_statistics(metrics, network.keys, kinds, errors),
        notes=notes,
        references=[DYAD_ROBUST] if errors == "dyad_robust" else [],
        _fit=fit,
        _uncertainty=uncertainty,
        **from_design(design),
    )


def _notes(fit: Maximum, coefficients: pd.DataFrame) -> list[str]:
    notes = []
    if negative := coefficients.index[coefficients["se"].isna()].tolist():
        notes.append(
            f"The estimated variance is negative or 0 for {some(negative)}, so there is no standard error. "
            "Errors clustered by pair are never negative, but allow for less."
        )
    if isinstance(fit.family, NegativeBinomial) and fit.family.dispersion == DISPERSIONS[0]:
        notes.append("The counts are not overdispersed, so this is the Poisson fit.")
    return notes


def _metrics(fit: Maximum, uncertainty: Uncertainty) -> dict[str, Any]:
    outcome = fit.design.outcome
    metrics: dict[str, Any] = {"rows": len(outcome), "pairs": uncertainty.pairs, "units": uncertainty.units}
    if np.isfinite(uncertainty.degrees_of_freedom):
        metrics["degrees_of_freedom"] = uncertainty.degrees_of_freedom
    if isinstance(fit.family, Binary):
        metrics["events"] = int(outcome.sum())
    if isinstance(fit.family, NegativeBinomial):
        metrics["dispersion"] = fit.family.dispersion
    if isinstance(fit.family, Linear):
        metrics["r_squared"] = float(1 - np.mean((outcome - fit.linear) ** 2) / outcome.var())
    return metrics | {"log_likelihood": fit.log_likelihood}


def _statistics(metrics: Mapping[str, Any], keys: Keys, kinds: Sequence[str], errors: str) -> dict[str, str]:
    """For the foot of a table."""
    lines = {
        "events": ("Events", ","),
        "pairs": ("Pairs", ","),
        "units": (f"{keys.unit_noun.capitalize()}s", ","),
        "dispersion": ("Dispersion", ".3f"),
        **({"r_squared": ("R²", ".3f")} if "r_squared" in metrics else {"log_likelihood": ("Log-likelihood", ",.1f")}),
        **({"degrees_of_freedom": ("Degrees of freedom of t", ".1f")} if errors == "dyad_robust" else {}),
    }
    statistics = {label: format(metrics[name], form) for name, (label, form) in lines.items() if name in metrics}
    nouns = {"units": keys.unit_noun, "periods": keys.period_noun}
    return statistics | ({"Fixed effects": ", ".join(f"{nouns[kind]}s" for kind in kinds)} if kinds else {})
