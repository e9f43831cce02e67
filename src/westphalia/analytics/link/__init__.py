"""One pair's daily signs: their memory, their geometry, and a deep network that predicts tomorrow's.

After "Political Signed Temporal Networks: A Deep Learning Approach". A *pattern* is a window of `lag` days,
and its class is the sign of the day after it.
"""

from pydantic import Field

from westphalia.analytics.analysis import Options


class LinkOptions(Options):
    lag: int | None = Field(None, ge=1)
    """Days. By default, the first minimum of the mutual information."""
    window: int = Field(365, ge=1)
    """A minimum is the lowest value within this many days on either side."""
    network: bool = False
    balanced: bool = False
    epochs: int = Field(30, ge=1)
    folds: int = Field(10, ge=2)
