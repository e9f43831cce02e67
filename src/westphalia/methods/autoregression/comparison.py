"""The models ranked by PSIS-LOO (Vehtari, Gelman and Gabry 2017), without ever holding rows × draws in memory."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from westphalia.methods.autoregression import WITH_HINDSIGHT
from westphalia.methods.autoregression.design import Floats
from westphalia.methods.autoregression.libraries import az
from westphalia.methods.autoregression.mcmc import WORST_K, Fit
from westphalia.methods.regression.dyad_robust import meat
from westphalia.methods.threads import in_parallel

DRAWS = 1000
BOUNDED = 1.0
"""A row whose log weights span less has no tail to smooth. That is nearly every row, and smoothing is the slow part."""


def leave_one_out(fit: Fit) -> tuple[Floats, int]:
    """Each row's ELPD, and how many rows have a Pareto k too high to trust."""
    parts, doubtful = [], 0
    for _, densities in fit.model.log_densities(fit.draws(DRAWS)):
        lowest = densities.min(axis=1, keepdims=True)
        elpd = lowest[:, 0] - np.log(np.exp(lowest - densities).mean(axis=1, dtype=np.float64))
        if (wide := densities.max(axis=1) - lowest[:, 0] > BOUNDED).any():
            with_tails = densities[wide].astype(np.float64)
            with np.errstate(over="ignore"):
                weights, shapes = az.psislw(-with_tails)
            elpd[wide] = np.logaddexp.reduce(weights + with_tails, axis=1)
            doubtful += int((shapes > WORST_K).sum())
        parts.append(elpd)
    return np.concatenate(parts), doubtful


def compare(fits: Sequence[Fit], *, robust: bool = True, period_noun: str = "period") -> pd.DataFrame:
    """The best first. A model with hindsight comes last whatever its ELPD, so its difference can be positive.

    `robust` errors allow for rows that share a unit. The last error takes whole periods as the independent draws.
    """
    pointwise = dict(zip((fit.model.name for fit in fits), in_parallel(leave_one_out, fits), strict=True))
    ranking = sorted(pointwise, key=lambda name: (name == WITH_HINDSIGHT, -pointwise[name][0].sum()))
    best, design = pointwise[ranking[0]][0], fits[0].model.design

    def error(elpd: Floats) -> float:
        dyad_robust = meat((elpd - elpd.mean())[:, None], *design.ends.T).item() if robust else 0
        return float(np.sqrt(max(len(elpd) * elpd.var(), dyad_robust)))

    rows = []
    for rank, name in enumerate(ranking, start=1):
        elpd, doubtful = pointwise[name]
        by_period = np.bincount(design.period_of_row, elpd - best)
        rows.append(
            {
                "model": name,
                "elpd": elpd.sum(),
                "se": error(elpd),
                "elpd_difference": (elpd - best).sum(),
                "difference_se": error(elpd - best),
                f"difference_se_by_{period_noun}": np.sqrt(len(by_period) * by_period.var()),
                "doubtful_rows": doubtful,
                "rank": rank,
                "hindsight": name == WITH_HINDSIGHT,
            }
        )
    return pd.DataFrame(rows)
