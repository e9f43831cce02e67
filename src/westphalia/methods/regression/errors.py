"""Standard errors of three kinds, and the t distribution from which each takes its intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from westphalia.errors import WestphaliaError
from westphalia.methods.regression.dyad_robust import Matrix, meat, pairs_of, sums_by
from westphalia.methods.regression.families import Linear, Vector
from westphalia.methods.regression.likelihood import Maximum

KINDS = {
    "dyad_robust": "dyad-robust standard errors",
    "pair": "standard errors clustered by pair",
    "classical": "classical standard errors",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Uncertainty:
    covariance: Matrix
    rounding: Matrix
    """A variance below the one that this gives is 0, but for rounding."""
    degrees_of_freedom: float
    pairs: int
    """Unordered."""
    units: int

    def intervals(self, estimates: Vector, gradients: Matrix) -> dict[str, Any]:
        """`estimate`, `se`, `low` and `high` of quantities with these (quantities, terms) gradients.

        The last three are missing where the variance is not positive.
        """
        variances, floors = np.einsum("ij,mjk,ik->mi", gradients, np.array([self.covariance, self.rounding]), gradients)
        errors = np.sqrt(np.where(variances > floors, variances, np.nan))
        margins = special.stdtrit(self.degrees_of_freedom, 0.975) * errors
        return {"estimate": estimates, "se": errors, "low": estimates - margins, "high": estimates + margins}


def uncertainty_of(fit: Maximum, kind: str, unit_noun: str) -> Uncertainty:
    design = fit.design
    pair, lower, higher = pairs_of(design.first, design.second)
    partners = np.bincount(np.concatenate([lower, higher]))
    partners = partners[partners > 0]
    if isinstance(fit.family, Linear) and (design.outcome - fit.linear).std() < 1e-10 * design.outcome.std():
        raise WestphaliaError(f"{design.outcome_name} follows exactly from the terms, so there are no errors to give.")
    if kind == "classical" and isinstance(fit.family, Linear):
        freedom: float = len(design.outcome) - len(design.terms) - fit.absorbed
        covariance = fit.inverse_hessian * ((design.outcome - fit.linear) ** 2).sum() / freedom
    elif kind == "classical":
        covariance, freedom = fit.inverse_hessian, np.inf
    elif len(lower) == 1:
        raise WestphaliaError("All rows are of one pair, so only classical errors can be had.")
    elif kind == "pair":
        by_pair = sums_by(pair, fit.influence)
        covariance, freedom = by_pair.T @ by_pair, len(lower) - 1
    elif partners.max() == len(lower) or len(partners) == 3:
        raise WestphaliaError(
            f"Every two rows share a {unit_noun}, so dyad-robust errors would be 0. Ask for the errors 'pair'."
        )
    else:
        covariance = meat(sums_by(pair, fit.influence), lower, higher)
        # Where a few units are in most pairs, as major powers are in relevant dyads, the variance rests on those few.
        freedom = min(len(partners) * np.median(partners) / partners.max(), len(partners) - 1)
    rounding = 1e-10 * fit.dispersion * fit.inverse_hessian
    return Uncertainty(
        covariance=covariance,
        rounding=rounding,
        degrees_of_freedom=float(freedom),
        pairs=len(lower),
        units=len(partners),
    )
