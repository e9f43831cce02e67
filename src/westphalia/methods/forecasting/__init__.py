"""Forecasts of a pair variable, and the harness that tests any such forecast forward in time.

`target` says what is predicted, `history` makes the default inputs from its past, and `design` adds the user's.
`features` gathers what was known before each period, `models/` turn that into predictions, and `fits` fits them up to a
cut-off. `backtest` scores them by `scores`, and `forecast` predicts a period to come, with its `reasons`.
"""

from typing import Literal

ModelName = Literal["history", "logit", "boosted", "gnn", "ensemble"]
FamilyName = Literal["binomial", "poisson", "gaussian"]
DEFAULT = "default"
"""Among the names of inputs, it stands for the default ones."""
PERSISTENCE = "persistence"
"""The baseline of an event that lasts: "the same as in the last period observed", as a logit on that one flag."""
NEW, ONGOING = "new", "ongoing"
"""Of such an event: the population of pairs that did not have it in that period, and the flag of those that did."""
