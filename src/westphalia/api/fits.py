"""Fitting a formula."""

from westphalia.api.calls import Calls


class FitCalls(Calls):
    pass
