"""Summaries that do not count units: averages over random clouds that have one size in every period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from westphalia.methods.homology import persistence
from westphalia.methods.homology.clouds import Cloud
from westphalia.methods.homology.persistence import Diagram

USUAL_SHARE = 0.4
USUAL_SIZES = (40, 60)


@dataclass(frozen=True, kw_only=True)
class SizeFree:
    """Of one period."""

    separation: float
    entropy: float
    diagrams: list[Diagram]
    """For each dimension, the features of all the random clouds together."""


def default_size(sizes: Sequence[int]) -> int:
    """Two fifths of the median size, kept from 40 to 60, and no more than the smallest period has.

    A period with under half the median size does not set it for the rest.
    """
    median = np.median(sizes)
    usual = round(np.clip(USUAL_SHARE * median, *USUAL_SIZES))
    return min(usual, *(size for size in sizes if size >= median / 2))


def summarize(priorities: NDArray[np.float64], size: int, cloud: Cloud) -> SizeFree:
    """Each row of the (draws, all units) `priorities` takes the `size` points that come first in it.

    All periods share the priorities, so they draw the same units where they can, and a change from one period to the
    next is seldom the luck of the draw.
    """
    chosen = priorities[:, cloud.places].argsort(axis=1)[:, :size]
    draws = persistence.diagrams_of_clouds([cloud.only(points).distances for points in chosen])
    return SizeFree(
        separation=float(np.mean([separation(diagrams[0], size) for diagrams in draws])),
        entropy=float(np.mean([persistence.entropy(np.concatenate(diagrams)) for diagrams in draws])),
        diagrams=[np.concatenate(of_dimension) for of_dimension in zip(*draws, strict=True)],
    )


def separation(components: Diagram, points: int) -> float:
    """The longest finite H0 bar over the mean one: 1 if all are equal, and `points` - 1 for two perfect groups.

    The mean includes the bars of length 0 between identical points, which the diagram leaves out.
    """
    bars = components[:, 1]
    return float(bars.max() / (bars.sum() / (points - 1))) if len(bars) else 1.0
