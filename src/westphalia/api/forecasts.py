"""Forecasts and their backtests."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from westphalia.flows.cluster import on_cluster
from westphalia.states.years import YearsLike

if TYPE_CHECKING:
    from westphalia.analytics.forecast.backtest import Backtest

from westphalia.api.calls import Calls, Names, as_names


class ForecastCalls(Calls):
    def forecast(
        self,
        year: int | None = None,
        *,
        through: int | None = None,
        country: str | int | None = None,
        model: str | None = None,
        codes: str | None = None,
    ) -> pd.DataFrame:
        """Every pair of `westphalia forecast`, the likeliest first. `attrs` has the skill and the notes."""
        from westphalia.pipeline.forecasting import read_watchlist

        asked, state = {"year": year, "through": through, "model": model}, None if country is None else str(country)
        with on_cluster(self._graph.settings):
            found = read_watchlist(self._graph.settings, lambda: self._graph, asked, state, codes)
        found.pairs.attrs = dict(found.about)
        return found.pairs

    def backtest(
        self,
        test: YearsLike,
        models: Names | None = None,
        *,
        own: Mapping[str, object] | None = None,
        refit: int = 2,
        horizon: int = 1,
        ablation: bool | None = None,
        out: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> "Backtest":
        """Score models forward in time, as `westphalia backtest` does. `own` has yours, by name."""
        from westphalia.pipeline.forecasting import run_backtest

        folder = None if out is None else Path(out)
        with on_cluster(self._graph.settings):
            return run_backtest(
                self._graph, test, as_names(models), own or {}, refit, horizon, ablation, options, folder
            )
