"""The models ranked by PSIS-LOO (Vehtari, Gelman and Gabry 2017), without ever holding rows × draws in memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.analytics.bayes.libraries import az
from westphalia.analytics.bayes.sample import Floats
from westphalia.analytics.bayes.sampling import WORST_K, Fit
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
            own = densities[wide].astype(np.float64)
            with np.errstate(over="ignore"):
                weights, shapes = az.psislw(-own)
            elpd[wide] = np.logaddexp.reduce(weights + own, axis=1)
            doubtful += int((shapes > WORST_K).sum())
        parts.append(elpd)
    return np.concatenate(parts), doubtful


def compare(fits: Sequence[Fit]) -> pd.DataFrame:
    """The best first. The last error takes whole years as the independent units, as the rows of a year are not."""
    pointwise = dict(zip((fit.model.name for fit in fits), in_parallel(leave_one_out, fits), strict=True))
    best = max((elpd for elpd, _ in pointwise.values()), key=np.sum)
    years = fits[0].model.year_of_row

    def error(values: NDArray[Any]) -> float:
        return float(np.sqrt(len(values)) * values.std())

    rows = [
        {
            "model": name,
            "elpd": elpd.sum(),
            "se": error(elpd),
            "elpd_difference": (elpd - best).sum(),
            "difference_se": error(elpd - best),
            "difference_se_by_year": error(np.bincount(years, elpd - best)),
            "doubtful_rows": doubtful,
        }
        for name, (elpd, doubtful) in pointwise.items()
    ]
    ranked = pd.DataFrame(rows).sort_values("elpd", ascending=False, ignore_index=True)
    return ranked.assign(rank=ranked.index + 1)
