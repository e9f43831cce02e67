"""The lists of a run: one for each target year of its outcome, and beside disputes one of armed conflicts."""

from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from westphalia import schema
from westphalia.analytics.forecast import CONFLICT, ONSET, ForecastOptions
from westphalia.analytics.forecast.armed_conflicts import UCDP
from westphalia.analytics.forecast.design import forecast_lags, state_design, state_target
from westphalia.analytics.forecast.dispute_history import DISPUTES
from westphalia.methods.forecasting.design import Design
from westphalia.methods.forecasting.forecast import Forecast, run_forecast
from westphalia.methods.forecasting.models.catalogue import ModelCatalogue
from westphalia.schema.elements import Row
from westphalia.states.history import History


@dataclass(frozen=True)
class YearForecast:
    forecast: Forecast
    design: Design
    year: int

    @property
    def outcome(self) -> str:
        return self.design.target.outcome.name

    @property
    def observed_through(self) -> int:
        """The last year of the outcome that it saw."""
        return self.year - self.design.horizon

    @property
    def stamp(self) -> Row:
        """What every row says of how it was made."""
        lags = self.design.lags
        return {
            "model": self.forecast.model_name,
            "data_through": self.year - min(lags.covariates, *lags.by_source.values()),
            "disputes_through": self.year - lags.by_source[DISPUTES],
        }

    @property
    def pairs(self) -> pd.DataFrame:
        return self._stamped(self.forecast.pairs.drop(columns="baseline_rank"))

    @property
    def states(self) -> pd.DataFrame:
        return self._stamped(self.forecast.units.drop(columns=["expected"] if self.outcome == ONSET else []))

    def _stamped(self, rows: pd.DataFrame) -> pd.DataFrame:
        of_outcome = (
            {} if self.outcome == ONSET else {"outcome": self.outcome, "observed_through": self.observed_through}
        )
        return rows.assign(**self.stamp, **of_outcome)


def year_forecasts(
    history: History, options: ForecastOptions, seed: int, *, only_last: bool = False
) -> list[YearForecast]:
    """Of the options' outcome, the earliest target year first."""
    target, made = state_target(history, options), []
    by_year = list(forecast_lags(history, target, options).items())
    for year, lags in by_year[-1:] if only_last else by_year:
        catalogue = ModelCatalogue(state_design(target, options, lags), options.tree_count, options.steps, seed)
        forecast = run_forecast(catalogue, options.model_name, year - history.years.first, options.test_years)
        made.append(YearForecast(forecast, catalogue.design, year))
    return made


def conflict_forecasts(history: History, options: ForecastOptions, seed: int) -> list[YearForecast]:
    """The one that stands beside a list of disputes, if there is to be one."""
    if options.outcome != ONSET or not options.conflicts or UCDP not in history.coverage:
        return []
    return year_forecasts(history, options.model_copy(update={"outcome": CONFLICT}), seed, only_last=True)


def with_stand_ins(history: History) -> History:
    """UCDP's years after the state list would be lost, so the list's last states stand in, with nothing else known."""
    name, listed = schema.STATE_YEAR.name, history.years.last
    if UCDP not in history.coverage or history.coverage[UCDP].last <= listed:
        return history
    table = history.tables[name]
    last = table.filter(pc.field("year") == listed).select(["ccode", "name", "start_date", "end_date"]).to_pylist()
    later = [state | {"year": year} for state in last for year in range(listed + 1, history.coverage[UCDP].last + 1)]
    extended = pa.concat_tables([table, pa.Table.from_pylist(later, table.schema)])
    extended = extended.sort_by([("ccode", "ascending"), ("year", "ascending")]).combine_chunks()
    return replace(history, tables={**history.tables, name: extended}, _derived={})
