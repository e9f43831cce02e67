"""The baselines: a logit on decayed past disputes alone, and one on five terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from westphalia.analytics.forecast.eve import Eve, Onsets
from westphalia.analytics.forecast.models import OwnModel, Probabilities

TERMS = ("history", "dispute_last_year", "any_earlier_dispute", "contiguous", "major_power")
WINDOW = 55
"""Years. Onsets per pair were far more common in a small system, and five terms cannot tell the eras apart."""


@dataclass(eq=False)
class Logit(OwnModel):
    terms: tuple[str, ...]
    window: int | None

    def fit(self, years: Sequence[Eve], onsets: Sequence[Onsets]) -> None:
        """The unit ridge penalty is lost among real rows, and keeps a term finite where it separates a small world."""
        start, terms = -(self.window or 0), list(self.terms)
        start *= any(own.any() for own in onsets[start:])
        rows = pd.concat(eve.pairs[terms] for eve in years[start:]).assign(onset=np.concatenate(onsets[start:]))
        # Nearly all rows repeat a few patterns, so the distinct ones are fitted, weighted by their counts.
        patterns = rows.groupby([*terms, "onset"]).size().reset_index(name="rows")
        fitted = LogisticRegression(solver="newton-cholesky", tol=1e-10)
        fitted.fit(patterns[terms].to_numpy(float), patterns["onset"], sample_weight=patterns["rows"])
        self.learned = {"intercept": fitted.intercept_.item(), "slopes": fitted.coef_[0].tolist()}
        self.learned["first_year"] = years[start:][0].year

    @property
    def coefficients(self) -> pd.DataFrame:
        values = [self.learned["intercept"], *self.learned["slopes"]]
        return pd.DataFrame({"term": ["intercept", *self.terms], "coefficient": values})

    def predict(self, year: Eve) -> Probabilities:
        return expit(self.learned["intercept"] + year.pairs[list(self.terms)].to_numpy(float) @ self.learned["slopes"])
