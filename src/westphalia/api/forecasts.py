"""Forecasts and their backtests."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from westphalia.api.calls import Calls, Names, as_names
from westphalia.flows.cluster import on_cluster
from westphalia.network.periods import PeriodsLike

if TYPE_CHECKING:
    from westphalia.methods.forecasting.backtest import Backtest


class ForecastCalls(Calls):
    def forecast(
        self,
        year: int | None = None,
        *,
        through: PeriodsLike = None,
        country: str | int | None = None,
        model: str | None = None,
        outcome: str | None = None,
        inputs: Names | None = None,
        codes: str | None = None,
        on: str | None = None,
        out: str | os.PathLike[str] | None = None,
    ) -> pd.DataFrame:
        """Every pair of `westphalia forecast`, the likeliest first. `attrs` has the track record and the notes.

        Args:
            year: By default this year, or the one after the cut-off.
            through: The cut-off: no later data are used.
            country: Only this state's pairs.
            model: `history`, `logit`, `boosted`, `gnn` or `ensemble`.
            outcome: Any column of pairs, in place of `mid_onset` or of the network's own outcome.
            inputs: `default`, and any columns.
            codes: How `country` is written.
            on: A stored network of yours, in place of the states.
            out: With `on`, a folder for the tables, figures and manifest.

        Example:
            graph.forecast(outcome="ucdp_conflict", country="Iran").head()
        """
        from westphalia.pipeline.forecasting import read_watchlist

        asked = {"year": year, "through": through, "model": model, "outcome": outcome, "inputs": as_names(inputs)}
        settings, state = self._graph.settings, None if country is None else str(country)
        with on_cluster(settings):
            watchlist = read_watchlist(
                settings, lambda: self._graph, asked, country=state, codes=codes, on=on, out=Path(out) if out else None
            )
        watchlist.pairs.attrs = dict(watchlist.about)
        return watchlist.pairs

    def backtest(
        self,
        test: PeriodsLike = None,
        models: Names | None = None,
        *,
        outcome: str | None = None,
        inputs: Names | None = None,
        try_: Names | None = None,
        own: Mapping[str, object] | None = None,
        refit: int | None = None,
        horizon: int = 1,
        ablation: bool | None = None,
        on: str | None = None,
        out: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> "Backtest":
        """Score models forward in time, as `westphalia backtest` does.

        Args:
            test: The years to predict, as in "2001:2014". On a network of yours, by default its last third.
            models: Of `history`, `logit`, `boosted`, `gnn` and `ensemble`.
            outcome: Any column of pairs, in place of `mid_onset` or of the network's own outcome.
            inputs: `default`, and any columns.
            try_: Columns to test the models with and without.
            own: Your models, by name.
            refit: Years between fits, by default 2. With `try_` or `on`, as many as make three fits.
            horizon: Years from the last known outcomes to the year that is predicted.
            ablation: Also test the models without groups of inputs; by default only when all models are tested.
            on: A stored network of yours, in place of the states.
            out: A folder for the predictions, scores, plots and manifest.
            options: Others of `[analyses.forecast]`, such as `trees`.

        Returns:
            A result with `summary`, `scores`, `predictions`, `ablation` and `tried`.

        Example:
            graph.backtest("2001:2014", try_="gdp_per_capita").summary
        """
        from westphalia.pipeline.backtesting import BacktestChoices, run_backtest

        choices = BacktestChoices(
            test=test,
            models=as_names(models) or [],
            tried=as_names(try_) or [],
            refit=refit,
            horizon=horizon,
            ablation=ablation,
        )
        changed = options | {"outcome": outcome, "inputs": as_names(inputs)}
        with on_cluster(self._graph.settings):
            return run_backtest(self._graph, choices, own or {}, changed, on=on, out=Path(out) if out else None)
