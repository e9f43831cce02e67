"""The distributions of an outcome. All their functions take arrays of rows, and `linear` is the linear predictor."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from westphalia.errors import WestphaliaError, unknown

Vector = NDArray[np.float64]
DISPERSIONS = (1e-6, 1e5)
"""The range in which a negative binomial's is sought. At the lower end it is a Poisson."""


class Family(ABC):
    name: ClassVar[str]
    prediction: ClassVar[str]
    """What its mean is called."""

    @abstractmethod
    def link(self, mean: Any) -> Vector: ...

    @abstractmethod
    def mean(self, linear: Vector) -> Vector: ...

    @abstractmethod
    def slope(self, linear: Vector, mean: Vector) -> Vector:
        """The first derivative of the mean."""

    @abstractmethod
    def curvature(self, linear: Vector, mean: Vector) -> Vector:
        """Its second."""

    @abstractmethod
    def log_likelihood(self, outcome: Vector, linear: Vector) -> float: ...

    @abstractmethod
    def score_and_weight(self, outcome: Vector, linear: Vector) -> tuple[Vector, Vector]:
        """Each row's first derivative of the log-likelihood, and minus its second."""

    def at_bound(self, outcome: Vector) -> Vector:
        """-1 where the outcome is the least possible, 1 where it is the greatest, and otherwise 0."""
        return np.zeros_like(outcome)

    def requirement(self, outcome: Vector) -> str | None:
        """What an outcome has to be, if this one is not."""
        return None

    def tuned(self, outcome: Vector, linear: Vector) -> Self:
        """With any parameter of its own at its best for these means."""
        return self


class Linear(Family):
    name, prediction = "Linear", "Expected value"

    def link(self, mean: Any) -> Vector:
        return mean

    def mean(self, linear: Vector) -> Vector:
        return linear

    def slope(self, linear: Vector, mean: Vector) -> Vector:
        return np.ones_like(linear)

    def curvature(self, linear: Vector, mean: Vector) -> Vector:
        return np.zeros_like(linear)

    def log_likelihood(self, outcome: Vector, linear: Vector) -> float:
        return float(-len(outcome) / 2 * (np.log(2 * np.pi * np.mean((outcome - linear) ** 2)) + 1))

    def score_and_weight(self, outcome: Vector, linear: Vector) -> tuple[Vector, Vector]:
        """For a variance of 1."""
        return outcome - linear, np.ones_like(linear)


class Binary(Family):
    prediction = "Probability"

    def at_bound(self, outcome: Vector) -> Vector:
        return 2 * outcome - 1

    def requirement(self, outcome: Vector) -> str | None:
        return None if ((outcome == 0) | (outcome == 1)).all() else "0 or 1, as I(x > 0) is"


class Logit(Binary):
    name = "Logit"

    def link(self, mean: Any) -> Vector:
        return special.logit(mean)

    def mean(self, linear: Vector) -> Vector:
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-linear))

    def slope(self, linear: Vector, mean: Vector) -> Vector:
        return mean * (1 - mean)

    def curvature(self, linear: Vector, mean: Vector) -> Vector:
        return mean * (1 - mean) * (1 - 2 * mean)

    def log_likelihood(self, outcome: Vector, linear: Vector) -> float:
        return float((outcome * linear - np.maximum(linear, 0) - np.log1p(np.exp(-np.abs(linear)))).sum())

    def score_and_weight(self, outcome: Vector, linear: Vector) -> tuple[Vector, Vector]:
        mean = self.mean(linear)
        return outcome - mean, mean * (1 - mean)


class Probit(Binary):
    name = "Probit"

    def link(self, mean: Any) -> Vector:
        return special.ndtri(mean)

    def mean(self, linear: Vector) -> Vector:
        return special.ndtr(linear)

    def slope(self, linear: Vector, mean: Vector) -> Vector:
        return np.exp(-(linear**2) / 2) / np.sqrt(2 * np.pi)

    def curvature(self, linear: Vector, mean: Vector) -> Vector:
        return -linear * self.slope(linear, mean)

    def log_likelihood(self, outcome: Vector, linear: Vector) -> float:
        return float(special.log_ndtr(self.at_bound(outcome) * linear).sum())

    def score_and_weight(self, outcome: Vector, linear: Vector) -> tuple[Vector, Vector]:
        sign = self.at_bound(outcome)
        inverse_mills = sign * np.sqrt(2 / np.pi) / special.erfcx(-sign * linear / np.sqrt(2))
        return inverse_mills, inverse_mills * (inverse_mills + linear)


class Poisson(Family):
    """It also takes amounts, such as trade, for which it is the pseudo-maximum-likelihood estimator."""

    name, prediction = "Poisson", "Expected value"

    def link(self, mean: Any) -> Vector:
        return np.log(mean)

    def mean(self, linear: Vector) -> Vector:
        return np.exp(linear)

    def slope(self, linear: Vector, mean: Vector) -> Vector:
        return mean

    def curvature(self, linear: Vector, mean: Vector) -> Vector:
        return mean

    def log_likelihood(self, outcome: Vector, linear: Vector) -> float:
        return float((outcome * linear - np.exp(linear)).sum() - special.gammaln(outcome[outcome > 0] + 1).sum())

    def score_and_weight(self, outcome: Vector, linear: Vector) -> tuple[Vector, Vector]:
        mean = np.exp(linear)
        return outcome - mean, mean

    def at_bound(self, outcome: Vector) -> Vector:
        return np.where(outcome == 0, -1.0, 0.0)

    def requirement(self, outcome: Vector) -> str | None:
        return None if outcome.min() >= 0 else "0 or more"


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """Its variance is mean + dispersion × mean²."""

    name = "Negative binomial"
    dispersion: float = 1.0

    def log_likelihood(self, outcome: Vector, linear: Vector) -> float:
        size, counts = 1 / self.dispersion, outcome[outcome > 0]
        arrangements = -(special.betaln(counts, size) + np.log(counts) + counts * np.log(size)).sum()
        return float(arrangements + (outcome * linear - (outcome + size) * np.log1p(np.exp(linear) / size)).sum())

    def score_and_weight(self, outcome: Vector, linear: Vector) -> tuple[Vector, Vector]:
        mean = np.exp(linear)
        inflation = 1 + self.dispersion * mean
        return (outcome - mean) / inflation, mean * (1 + self.dispersion * outcome) / inflation**2

    def requirement(self, outcome: Vector) -> str | None:
        return None if outcome.min() >= 0 and (outcome % 1 == 0).all() else "a count"

    def tuned(self, outcome: Vector, linear: Vector) -> Self:
        from scipy.optimize import brentq

        mean = np.exp(linear)
        counts, frequencies = np.unique(outcome, return_counts=True)

        def gradient(log_dispersion: float) -> float:
            size = np.exp(-log_dispersion)
            of_counts = frequencies @ (special.digamma(counts + size) - special.digamma(size))
            return -size * (of_counts + ((mean - outcome) / (size + mean) - np.log1p(mean / size)).sum())

        least, most = np.log(DISPERSIONS)
        if ((outcome - mean) ** 2 - outcome).sum() <= 0 or gradient(least) <= 0:
            return type(self)(DISPERSIONS[0])
        return type(self)(DISPERSIONS[1] if gradient(most) >= 0 else float(np.exp(brentq(gradient, least, most))))


FAMILIES: dict[str, Family] = {
    "gaussian": Linear(),
    "binomial": Logit(),
    "probit": Probit(),
    "poisson": Poisson(),
    "negative_binomial": NegativeBinomial(),
}


def family_for(name: str | None, outcome: Vector, outcome_name: str) -> Family:
    """Without a name: a logit for an outcome of 0 and 1, and otherwise least squares."""
    if name is None:
        name = "gaussian" if Logit().requirement(outcome) else "binomial"
    if name not in FAMILIES:
        raise unknown("family", name, FAMILIES)
    if requirement := FAMILIES[name].requirement(outcome):
        raise WestphaliaError(
            f"For the family {name} the outcome has to be {requirement}. "
            f"{outcome_name} runs from {outcome.min():g} to {outcome.max():g}."
        )
    if outcome.min() == outcome.max():
        raise WestphaliaError(f"{outcome_name} is {outcome[0]:g} in every row, so there is nothing to explain.")
    return FAMILIES[name]
