"""PyMC and ArviZ, imported without ArviZ's daily notice about its next version, which no caller can act on."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing")
    import arviz as az
    import pymc as pm

__all__ = ["az", "pm"]
