"""Testing forward in time: which fit predicts which periods."""

from dataclasses import dataclass

from westphalia.errors import WestphaliaError


@dataclass(frozen=True)
class Origin:
    """One fit of a backtest. Periods are positions in a timeline."""

    cutoff: int
    """The last period whose outcomes it may learn from."""
    predicted: range


def rolling_origins(test: range, refit: int, horizon: int = 1) -> list[Origin]:
    """A new fit every `refit` periods of `test`, on outcomes that end `horizon` periods before the first of them."""
    if refit < 1:
        raise WestphaliaError("The interval between fits is at least 1 period.")
    return [Origin(first - horizon, range(first, min(first + refit, test.stop))) for first in test[::refit]]
