"""The analysis: each list as tables, files and figures, and for the graph."""

import io
from collections.abc import Mapping, Sequence
from typing import TypeVar

import altair as alt
import pandas as pd
from sklearn.metrics import roc_auc_score

from westphalia.analytics.analysis import Result
from westphalia.analytics.forecast import (
    AT_RISK,
    OF_CONFLICTS,
    ONSET,
    PREDICTED_CONFLICT,
    PREDICTED_DISPUTE,
    ForecastOptions,
    wording,
)
from westphalia.analytics.forecast.backtest import with_onsets
from westphalia.analytics.forecast.design import years_of
from westphalia.analytics.forecast.outside_check import check_in_words, ucdp_check
from westphalia.analytics.forecast.saved import model_bytes
from westphalia.analytics.forecast.watchlists import YearForecast, conflict_forecasts, with_stand_ins, year_forecasts
from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting import figures
from westphalia.methods.forecasting.forecast import Forecast
from westphalia.methods.forecasting.models.linear import Linear
from westphalia.methods.forecasting.units import any_event
from westphalia.schema.elements import Relationship, Row
from westphalia.schema.table import ENDS, Table
from westphalia.states.history import History

T = TypeVar("T")


def forecast_years(history: History, options: ForecastOptions, seed: int) -> Result:
    extended, notes = with_stand_ins(history), []
    made = year_forecasts(extended, options, seed)
    try:
        conflicts = conflict_forecasts(extended, options, seed)
    except WestphaliaError as error:  # Too few conflicts to learn from must not cost the list of disputes.
        conflicts, notes = [], [f"There is no list of armed conflicts. {error}"]
    first, is_onset = made[0].forecast, options.outcome == ONSET
    exports, files, charts = _exports(made, options.top), _files(made), _figures(made)
    tables = _disputes_for_the_graph(made, options.top, history.years.last) if is_onset else []
    if conflicts:
        exports |= _of_conflicts(_exports(conflicts, options.top))
        files |= _of_conflicts(_files(conflicts))
        charts |= _of_conflicts(_figures(conflicts))
        tables.append(_top_pairs(PREDICTED_CONFLICT, conflicts, options.top))
    sentences = [
        f"{one.forecast.title}, from data through {one.stamp['data_through']}. {one.forecast.skill}"
        for one in (*made, *conflicts)
    ]
    if not is_onset:
        sentences.insert(0, f"The outcome is {options.outcome}, so nothing is written to the graph.")
    elif options.year is None and options.through is None and len(check := ucdp_check(history, made[0])):
        exports["ucdp_check"] = check
        sentences.append(check_in_words(check, made[0]))
    test = years_of(first.target, first.test)
    metrics = {"test_years": [test.first, test.last], "test_rows": len(first.test_rows), **_skill(first)}
    if is_onset:
        metrics["test_onsets"] = int(first.test_rows[first.target.column].sum())
    metrics["forecasts"] = _by_year(history, options, made, notes)
    metrics[f"{OF_CONFLICTS}forecasts"] = _by_year(history, options, conflicts, [])
    return Result(
        finding=wording.finding([made[-1], *conflicts]),
        verdict=wording.verdict([made[-1], *conflicts]),
        summary=" ".join([*sentences, *notes]),
        metrics=metrics,
        tables=tables,
        exports=exports,
        figures=charts,
        model=model_bytes([(one.forecast, one.design) for one in made], options, seed),
        files=files,
    )


def _of_conflicts(named: Mapping[str, T]) -> dict[str, T]:
    return {OF_CONFLICTS + name: value for name, value in named.items()}


def _pairs(made: Sequence[YearForecast]) -> pd.DataFrame:
    return pd.concat((one.pairs for one in made), ignore_index=True)


def _exports(made: Sequence[YearForecast], top: int) -> dict[str, pd.DataFrame]:
    first, watchlist = made[0].forecast, _pairs(made).query(f"rank <= {top}")
    states = pd.concat(one.states for one in made)
    scores = pd.concat(one.forecast.scores.assign(target_year=one.year) for one in made)
    exports = {
        "watchlist": watchlist.assign(reasons=watchlist["reasons"].str.join("; ")),
        "states": states.sort_values(["year", first.target.predicted_column], ascending=[True, False]),
        "scores": pd.concat(
            pd.DataFrame(_skill(one.forecast)).T.reset_index(names="model").assign(target_year=one.year) for one in made
        ),
        "metrics": with_onsets(scores) if made[0].outcome == ONSET else scores,
    }
    if isinstance(first.model, Linear):
        exports["coefficients"] = first.model.coefficients
    return exports


def _files(made: Sequence[YearForecast]) -> dict[str, bytes]:
    _pairs(made).to_parquet(packed := io.BytesIO())
    return {"pairs.parquet": packed.getvalue()}


def _figures(made: Sequence[YearForecast]) -> dict[str, alt.TopLevelMixin]:
    """The latest year leads, and the test that is drawn is at its horizon."""
    charts = []
    for one in reversed(made):
        explained = [wording.meaning(one), one.forecast.record]
        charts.append(figures.watchlist(one.design.target, one.forecast.pairs, one.forecast.title, explained))
    return {**made[-1].forecast.figures, "watchlist": alt.vconcat(*charts, spacing=30).resolve_scale(x="shared")}


def _disputes_for_the_graph(made: Sequence[YearForecast], top: int, last_listed: int) -> list[Table]:
    risks = pd.concat(one.states for one in made).query(f"year <= {last_listed}").drop(columns="name")
    risks = risks.rename(columns={"ccode": "start_ccode", "year": "end_year"})
    return [_top_pairs(PREDICTED_DISPUTE, made, top), Table(AT_RISK, risks)]


def _top_pairs(relationship: Relationship, made: Sequence[YearForecast], top: int) -> Table:
    pairs = _pairs(made).query(f"rank <= {top}").rename(columns=ENDS)
    return Table(relationship, pairs[[name for name in pairs if name in ENDS.values() or name in relationship]])


def _by_year(history: History, options: ForecastOptions, made: Sequence[YearForecast], notes: list[str]) -> Row:
    """`notes` are for the latest."""
    if made and made[-1].year < (options.this_year or 0):
        too_far = (
            f"{options.this_year} is too far past the last year of {made[-1].outcome} for a forecast to be tested."
        )
        notes = [too_far, *notes]
    return {
        str(one.year): wording.about(history, options, one, notes if one is made[-1] else []) | _skill(one.forecast)
        for one in made
    }


def _skill(forecast: Forecast) -> dict[str, dict[str, float | None]]:
    """By model and metric, on all rows."""
    target, skill = forecast.target, {}
    for name, scores in forecast.scores.query("population == 'all'").groupby("model", sort=False):
        values = dict(zip(scores["metric"], scores["value"], strict=True))
        if target.is_binary:
            tested = forecast.test_rows.assign(probability=forecast.predicted[name])
            states = any_event(tested, target.network.keys, target.column)
            is_mixed = states["happened"].nunique() == 2
            values["state_auc_roc"] = roc_auc_score(states["happened"], states["independent"]) if is_mixed else None
        skill[name] = {metric: None if pd.isna(value) else float(value) for metric, value in values.items()}
    return skill
