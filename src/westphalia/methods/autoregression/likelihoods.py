"""A likelihood for each kind of outcome. Each has a linear predictor η and one parameter of its own.

`distribution` is its definition in PyMC. `log_density` is the same in NumPy, for thousands of draws at once.
`derivatives` are for the robust intervals.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, expit, gammaln

from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression.design import Floats
from westphalia.methods.autoregression.libraries import pm

Array = NDArray[np.floating[Any]]


class Likelihood(ABC):
    name: ClassVar[str]
    parameter: ClassVar[str]
    largest: ClassVar[float] = 100
    """Of the parameter. No prior reaches this far."""
    precision: ClassVar[type[np.floating[Any]]] = np.float64

    @abstractmethod
    def distribution(self, eta: Any, value: Any) -> Any: ...

    @abstractmethod
    def log_density(self, outcome: Array, eta: Array, value: Array) -> Array:
        """(rows, draws), from (rows, 1), (rows, draws) and (draws,)."""

    @abstractmethod
    def simulate(self, eta: Array, value: Array, rng: np.random.Generator) -> NDArray[Any]: ...

    @abstractmethod
    def derivatives(self, outcome: Floats, eta: Floats, value: float) -> tuple[Floats, Floats]:
        """Each row's (rows, 2) score and (rows, 2, 2) Fisher information, for η and the log of the parameter."""

    def first_guess(self, outcome: Floats) -> float:
        """Of the intercept."""
        return float(np.log(outcome.mean()))


class ZeroInflated(Likelihood):
    """The paper's zero-inflated binomial, with one trial a row: an event has probability ψ · sigmoid(η)."""

    name, parameter, largest, precision = "zero-inflated binomial", "psi", 1, np.float32

    def distribution(self, eta: Any, value: Any) -> Any:
        return pm.Bernoulli.dist(p=value * pm.math.sigmoid(eta))

    def log_density(self, outcome: Array, eta: Array, value: Array) -> Array:
        with np.errstate(over="ignore", divide="ignore"):
            density = np.exp(-eta)
            density += 1
            np.divide(value, density, out=density)
            density -= 1 - outcome
            return np.log(np.abs(density, out=density), out=density)

    def simulate(self, eta: Array, value: Array, rng: np.random.Generator) -> NDArray[Any]:
        return rng.random(eta.shape) < value * expit(eta)

    def derivatives(self, outcome: Floats, eta: Floats, value: float) -> tuple[Floats, Floats]:
        probability, of_log_probability = value * expit(eta), np.c_[expit(-eta), np.ones_like(eta)]
        residual, odds = (outcome - probability) / (1 - probability), probability / (1 - probability)
        information = np.einsum("n,ni,nj->nij", odds, of_log_probability, of_log_probability)
        return residual[:, None] * of_log_probability, information


class NegativeBinomial(Likelihood):
    """The mean μ is exp(η), and the variance μ + dispersion · μ²."""

    name, parameter = "negative binomial", "dispersion"

    def distribution(self, eta: Any, value: Any) -> Any:
        return pm.NegativeBinomial.dist(mu=pm.math.exp(eta), alpha=1 / value)

    def log_density(self, outcome: Array, eta: Array, value: Array) -> Array:
        counts, places = np.unique(outcome.ravel(), return_inverse=True)
        size, counts = 1 / value, counts[:, None]
        ways = gammaln(counts + size) - gammaln(size) - gammaln(counts + 1) + counts * np.log(value)
        with np.errstate(over="ignore"):
            return ways[places] + outcome * eta - (outcome + size) * np.log1p(value * np.exp(eta))

    def simulate(self, eta: Array, value: Array, rng: np.random.Generator) -> NDArray[Any]:
        return rng.poisson(np.minimum(rng.gamma(1 / value, value * np.exp(eta)), 1e18))

    def derivatives(self, outcome: Floats, eta: Floats, value: float) -> tuple[Floats, Floats]:
        """The dispersion's information has no closed form, so its squared score stands in."""
        mean, size = np.exp(eta), 1 / value
        of_eta = (outcome - mean) / (1 + value * mean)
        of_dispersion = of_eta - size * (digamma(outcome + size) - digamma(size) - np.log1p(value * mean))
        diagonal = np.c_[mean / (1 + value * mean), of_dispersion**2]
        return np.c_[of_eta, of_dispersion], diagonal[:, :, None] * np.eye(2)


class Normal(Likelihood):
    """Of the standardised outcome."""

    name, parameter = "normal", "sigma"

    def distribution(self, eta: Any, value: Any) -> Any:
        return pm.Normal.dist(eta, value)

    def log_density(self, outcome: Array, eta: Array, value: Array) -> Array:
        return -0.5 * ((outcome - eta) / value) ** 2 - np.log(value * np.sqrt(2 * np.pi))

    def simulate(self, eta: Array, value: Array, rng: np.random.Generator) -> NDArray[Any]:
        return rng.normal(eta, value)

    def derivatives(self, outcome: Floats, eta: Floats, value: float) -> tuple[Floats, Floats]:
        residual = (outcome - eta) / value
        return np.c_[residual / value, residual**2 - 1], np.tile(np.diag([value**-2, 2]), (len(eta), 1, 1))

    def first_guess(self, outcome: Floats) -> float:
        return 0


def choose_likelihood(outcome: Floats, name: str, kind: str) -> Likelihood:
    """With `auto`, the narrowest that the values allow."""
    if np.ptp(outcome) == 0:
        raise WestphaliaError(f"{name} is {outcome[0]:g} in all {len(outcome):,} rows, so there is nothing to explain.")
    allowed: dict[str, Likelihood] = {}
    if np.isin(outcome, (0, 1)).all():
        allowed["binary"] = ZeroInflated()
    if (outcome >= 0).all() and (outcome % 1 == 0).all():
        allowed["count"] = NegativeBinomial()
    allowed["continuous"] = Normal()
    if kind not in {*allowed, "auto"}:
        raise WestphaliaError(f"The values of {name} are not {kind}. Choose the likelihood {' or '.join(allowed)}.")
    return allowed[next(iter(allowed)) if kind == "auto" else kind]
