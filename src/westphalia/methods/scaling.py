"""Standardising a model's inputs by the rows that it is trained on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

FARTHEST = 5
"""Standard deviations."""
ROUNDING = 1e-12
"""A constant such as 0.1 has a computed deviation above 0, but below this share of its mean."""


@dataclass(frozen=True)
class Scaler:
    """For (rows, inputs) arrays with NaN where a value is missing. It holds plain lists, so that it can be saved."""

    mean: list[float]
    spread: list[float]
    """The standard deviation, or 1 for an input that does not vary."""
    gaps: list[bool]
    """The input had missing values."""

    @classmethod
    def fit(cls, values: NDArray[np.floating[Any]], *, scale_flags: bool = True) -> Self:
        """Without `scale_flags` a flag is only centred: divided by its spread, a rare one would outweigh all else."""
        observed = np.ma.masked_invalid(values.astype(np.float64, copy=False))
        mean, spread = observed.mean(axis=0).filled(0), observed.std(axis=0).filled(0)
        spread[spread <= ROUNDING * np.abs(mean)] = 1
        if not scale_flags:
            spread[np.isin(observed.filled(0), (0, 1)).all(axis=0)] = 1
        return cls(mean=mean.tolist(), spread=spread.tolist(), gaps=np.isnan(values).any(axis=0).tolist())

    def standardized(self, values: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
        return (values - self.mean) / self.spread

    def bounded(self, values: NDArray[np.floating[Any]]) -> NDArray[np.float32]:
        """For a neural network: a missing value takes the mean, and none is more than five deviations from it."""
        return np.nan_to_num(self.standardized(values)).clip(-FARTHEST, FARTHEST).astype(np.float32)

    def marked(self, values: NDArray[np.floating[Any]]) -> NDArray[np.float32]:
        """`bounded`, with a further column that marks the missing values of each input that had any in training."""
        return np.hstack([self.bounded(values), np.isnan(values)[:, self.gaps]], dtype=np.float32)

    @property
    def marked_width(self) -> int:
        return len(self.mean) + sum(self.gaps)
