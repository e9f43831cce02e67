"""Posteriors as coefficient tables, and what they say of the zero-inflation."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from westphalia.methods.autoregression.design import Floats
from westphalia.methods.autoregression.libraries import az
from westphalia.methods.autoregression.mcmc import Fit
from westphalia.methods.autoregression.sandwich import robust_errors

HDI, LEVEL = 0.94, 0.95
UNIFORM_SD = 12**-0.5
BOUNDS = {"rho": (0, 1), "psi": (0, 1), "dispersion": (0, np.inf), "sigma": (0, np.inf)}
WIDENING = ["widening", "degrees_of_freedom"]


def coefficients(fit: Fit, *, robust: bool = True) -> pd.DataFrame:
    """A row per term. Covariates and factors are standardised, so an effect is that of one standard deviation.

    For `robust` intervals each term's draws are spread about their mean, to the sandwich's standard error and on to
    Student's t. They are never narrowed. The columns in `WIDENING` say by how much in all.
    """
    errors, tails, rows = robust_errors(fit) if robust else pd.DataFrame(), [(1 - LEVEL) / 2, (1 + LEVEL) / 2], []
    for term, chains in _chains_by_term(fit).items():
        mean, posterior_sd = chains.mean(), chains.std(ddof=1)
        error, freedom = errors.loc[term] if term in errors.index else (posterior_sd, np.inf)
        widening = max(error / posterior_sd * stats.t.ppf(tails[1], freedom) / stats.norm.ppf(tails[1]), 1)
        draws = np.clip(mean + widening * (chains.ravel() - mean), *BOUNDS.get(term, (-np.inf, np.inf)))
        se, (low, high) = max(error, posterior_sd), np.quantile(draws, tails)
        rows.append(
            {"model": fit.model.name, "term": term, **_summary(draws), "mean": mean, "sd": se}
            | {"estimate": mean, "se": se, "low": low, "high": high}
            | {"ess": float(az.ess(chains)), "r_hat": float(az.rhat(chains))}
            | {"widening": widening, "degrees_of_freedom": freedom}
        )
    return pd.DataFrame(rows)


def period_effects(fit: Fit, time: str) -> pd.DataFrame:
    """From the plain posterior."""
    effects = pd.DataFrame(map(_summary, fit.draws()["period_effect"].T))
    return pd.concat([pd.DataFrame({"model": fit.model.name, time: fit.model.design.periods}), effects], axis=1)


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """A column per model, with `estimate [low, high]` in each cell. The terms are in the largest model's order."""
    cells = table.assign(cell=[f"{row.estimate:.3f} [{row.low:.3f}, {row.high:.3f}]" for row in table.itertuples()])
    models = table["model"].unique()
    terms = table.loc[table["model"] == models[-1], "term"]
    wide = cells.pivot(index="term", columns="model", values="cell").loc[terms, models]
    return wide.fillna("").rename_axis(columns=None).reset_index()


def as_latex(wide: pd.DataFrame, outcome: str, intervals: str) -> str:
    """It needs the package booktabs. Names are escaped, and hyphens that start a number become minus signs."""
    caption = rf"Posterior means with 95\% {intervals} intervals, per standard deviation of each term."
    columns = "l" + "r" * (wide.shape[1] - 1)
    named = wide.rename(columns={"term": f"Effect on {outcome}"})
    latex = named.to_latex(index=False, escape=True, column_format=columns, caption=caption)
    return re.sub(r"(?<=[ \[])-(?=\d)", "$-$", latex).replace("ρ", r"$\rho$").replace("ψ", r"$\psi$")


def zero_inflation(fit: Fit) -> dict[str, Any]:
    """ψ caps the probability of an event, so only rows whose risk comes near that cap tell it from the intercept."""
    draws = fit.draws()
    share = float(draws["psi"].std() / UNIFORM_SD)
    return {
        "psi": float(draws["psi"].mean()),
        "share_of_prior_sd": share,
        "correlation_with_intercept": float(np.corrcoef(draws["psi"], draws["intercept"])[0, 1]),
        "identified": "well" if share < 0.25 else "weakly" if share < 0.6 else "hardly at all",
    }


def _chains_by_term(fit: Fit) -> Mapping[str, Floats]:
    """Each (chains, draws)."""
    chains, coords = fit.chains, fit.model.coords
    terms = {"intercept": chains["intercept"]}
    terms |= {term: chains["beta"][..., place] for place, term in enumerate(coords["covariate"])}
    terms |= {term: chains["moderation"][..., place] for place, term in enumerate(coords["moderator"])}
    return terms | {
        term: chains[term] for term in ("rho", fit.model.likelihood.parameter, "period_sd") if term in chains
    }


def _summary(draws: Floats) -> dict[str, float]:
    low, high = az.hdi(draws, HDI)
    return {"mean": draws.mean(), "sd": draws.std(ddof=1), "hdi_low": low, "hdi_high": high}
