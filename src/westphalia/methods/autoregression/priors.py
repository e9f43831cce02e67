"""The priors, declared once for both samplers. They are weak on the scale of standardised covariates."""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any

import pytensor
import pytensor.tensor as pt
from pytensor.compile.mode import Mode

from westphalia.methods.autoregression.design import Floats
from westphalia.methods.autoregression.libraries import pm

INTERCEPT_SD, SLOPE_SD = 5.0, 2.0
PRIORS: dict[str, tuple[Any, dict[str, float]]] = {
    "intercept": (pm.Normal, {"sigma": INTERCEPT_SD}),
    "beta": (pm.Normal, {"sigma": SLOPE_SD}),
    "moderation": (pm.Normal, {"sigma": SLOPE_SD}),
    "rho": (pm.Uniform, {"lower": 0, "upper": 1}),
    "period_sd": (pm.HalfNormal, {"sigma": 1}),
    "period_z": (pm.Normal, {"sigma": 1}),
    "psi": (pm.Uniform, {"lower": 0, "upper": 1}),
    "dispersion": (pm.HalfNormal, {"sigma": 5}),
    "sigma": (pm.HalfNormal, {"sigma": 1}),
}
UNCOMPILED = Mode(linker="py", optimizer=None)
_ONE_AT_A_TIME = Lock()
"""A PyTensor function keeps its arguments in storage of its own."""


def variable(name: str, dims: str | None = None) -> Any:
    """In the PyMC model that is open."""
    distribution, parameters = PRIORS[name]
    return distribution(name, dims=dims, **parameters)


def log_prior(name: str, draws: Floats) -> Floats:
    """(draws,), from (draws, …)."""
    with _ONE_AT_A_TIME:
        return _density(name)(draws.reshape(len(draws), -1))


@cache
def _density(name: str) -> Callable[[Floats], Floats]:
    (distribution, parameters), draws = PRIORS[name], pt.dmatrix()
    density = pm.logp(distribution.dist(**parameters), draws).sum(axis=1)
    return pytensor.function([draws], density, mode=UNCOMPILED)
