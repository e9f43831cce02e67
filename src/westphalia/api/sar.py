"""The Bayesian network-autoregressive models."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from westphalia.states.years import Years, YearsLike, select_years

if TYPE_CHECKING:
    from westphalia.analytics.bayes.results import SarResult

from westphalia.api.calls import Calls, Names, as_names


class SarCalls(Calls):
    def sar(
        self,
        years: YearsLike = None,
        *,
        covariates: Names | None = None,
        models: Names | None = None,
        reduced: bool = False,
        out: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> "SarResult":
        """Fit the Bayesian models, as `westphalia sar` does. It takes all the options of the analysis `sar`."""
        from westphalia.analytics import bayes
        from westphalia.pipeline.fitting import fit_aside

        options |= {"covariates": as_names(covariates), "models": as_names(models), "reduced": reduced}
        if years is not None:
            chosen = select_years(years, Years(0, 9999))
            options |= {"first_year": chosen.first, "last_year": chosen.last}
        changed = {name: value for name, value in options.items() if value is not None}
        return cast("SarResult", fit_aside(self._graph, bayes.ANALYSIS, changed, None if out is None else Path(out)))
