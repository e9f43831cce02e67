"""Inertias, the Fisher criterion and dispersion (equations 1 to 6), from prefix sums, with no window built.

Each of a window's days is centred and rescaled over all patterns, so the global inertia counts the days that vary.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from westphalia.states.days import SIGNS, Signs

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Geometry:
    global_inertia: float
    within_inertia: float
    between_inertia: float
    fisher_criterion: float | None
    dispersion: dict[str, dict[str, float | None]]
    """Of the classes that occur: the distance between two centres, over the inner class's root inertia."""


def window_moments(signs: Signs, lag: int, chosen: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """(lag,): the mean and the variance of each of a window's days, over the chosen patterns.

    Consecutive patterns are a slice of the series, so each run of them costs one difference of prefix sums.
    """
    starts, ends = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).T
    prefixes = np.pad(np.cumsum([signs, signs**2], axis=1, dtype=np.int64), ((0, 0), (1, 0)))
    sums = np.zeros((2, lag), dtype=np.int64)
    for start, end in zip(starts, ends, strict=True):
        sums += prefixes[:, end : end + lag] - prefixes[:, start : start + lag]
    patterns = int(chosen.sum())
    return sums[0] / patterns, (sums[1] * patterns - sums[0] ** 2) / patterns**2


def window_scale(signs: Signs, lag: int) -> tuple[Floats, Floats]:
    """The mean and the divisor that centre and rescale each of a window's days."""
    mean, variance = window_moments(signs, lag, np.ones(len(signs) - lag, dtype=bool))
    return mean, np.sqrt(np.where(variance > 0, variance, 1))


def measure_geometry(signs: Signs, lag: int) -> Geometry:
    mean, spread = window_scale(signs, lag)
    priors, centres, inertias = {}, {}, {}
    for name, sign in SIGNS.items():
        if (chosen := signs[lag:] == sign).any():
            class_mean, variance = window_moments(signs, lag, chosen)
            priors[name], centres[name] = chosen.mean(), (class_mean - mean) / spread
            inertias[name] = (variance / spread**2).sum()
    within = float(sum(priors[name] * inertias[name] for name in priors))
    between = float(sum(priors[name] * centres[name] @ centres[name] for name in priors))
    dispersion = {
        one: {
            other: float(np.linalg.norm(centres[one] - centres[other]) / np.sqrt(inertia)) if inertia else None
            for other, inertia in inertias.items()
        }
        for one in priors
    }
    return Geometry(within + between, within, between, between / within if within else None, dispersion)
