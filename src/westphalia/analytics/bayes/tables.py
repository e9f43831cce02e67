"""Posteriors as coefficient tables, and what they say of the zero-inflation."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from westphalia.analytics.bayes.libraries import az
from westphalia.analytics.bayes.sample import Floats
from westphalia.analytics.bayes.sampling import Fit

HDI = 0.94
EVERY = 10**9
UNIFORM_SD = 12**-0.5


def coefficients(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """Covariates and factors are standardised, so an effect is that of one standard deviation."""
    tables = []
    for name, fit in fits.items():
        draws, coords = fit.draws(EVERY), fit.model.coords
        terms = {"intercept": draws["intercept"]} | dict(zip(coords["covariate"], draws["beta"].T, strict=True))
        terms |= dict(zip(coords["moderator"], np.transpose(draws.get("moderation", [])), strict=True))
        terms |= {term: draws[term] for term in ("rho", fit.model.likelihood.parameter, "year_sd") if term in draws}
        tables.append(_summarised(name, "term", terms))
    return pd.concat(tables, ignore_index=True)


def year_effects(fits: Mapping[str, Fit]) -> pd.DataFrame:
    return pd.concat(
        _summarised(name, "year", dict(zip(fit.model.coords["year"], fit.draws(EVERY)["year_effect"].T, strict=True)))
        for name, fit in fits.items()
    )


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """A column per model, with `mean [low, high]` in each cell."""
    cells = table.assign(cell=[f"{row.mean:.3f} [{row.hdi_low:.3f}, {row.hdi_high:.3f}]" for row in table.itertuples()])
    fullest = table.groupby("model", sort=False)["term"].agg(list).sort_values(key=lambda terms: -terms.map(len))
    terms = list(dict.fromkeys(fullest.sum()))
    return (
        cells.pivot(index="term", columns="model", values="cell")
        .loc[terms, table["model"].unique()]
        .fillna("")
        .rename_axis(columns=None)
        .reset_index()
    )


def as_latex(wide: pd.DataFrame, outcome: str) -> str:
    """It needs the package booktabs. Names are escaped, and hyphens before digits become minus signs."""
    caption = r"Posterior means with 94\% highest density intervals, per standard deviation of each term."
    columns = "l" + "r" * (wide.shape[1] - 1)
    named = wide.rename(columns={"term": f"Effect on {outcome}"})
    return re.sub(r"-(?=\d)", "$-$", named.to_latex(index=False, escape=True, column_format=columns, caption=caption))


def zero_inflation(fit: Fit) -> dict[str, Any]:
    """ψ caps the probability of an event, so only rows whose risk comes near that cap tell it from the intercept."""
    draws = fit.draws(EVERY)
    share = float(draws["psi"].std() / UNIFORM_SD)
    return {
        "psi": float(draws["psi"].mean()),
        "share_of_prior_sd": share,
        "correlation_with_intercept": float(np.corrcoef(draws["psi"], draws["intercept"])[0, 1]),
        "identified": "well" if share < 0.25 else "weakly" if share < 0.6 else "hardly at all",
    }


def _summarised(model: str, key: str, draws: Mapping[Any, Floats]) -> pd.DataFrame:
    rows = [(model, name, own.mean(), own.std(ddof=1), *az.hdi(own, HDI)) for name, own in draws.items()]
    return pd.DataFrame(rows, columns=["model", key, "mean", "sd", "hdi_low", "hdi_high"])
