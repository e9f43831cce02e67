"""The analysis: each target year's forecast as tables, and for disputes an outside check against UCDP."""

import io
from dataclasses import dataclass

import altair as alt
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from westphalia.analytics.analysis import Result
from westphalia.analytics.forecast import AT_RISK, ONSET, PREDICTED_DISPUTE, ForecastOptions
from westphalia.analytics.forecast.backtest import with_onsets
from westphalia.analytics.forecast.design import (
    HINDSIGHT_NOTE,
    WITH_HINDSIGHT,
    forecast_lags,
    last_years,
    state_design,
    state_target,
    years_of,
)
from westphalia.analytics.forecast.dispute_history import DISPUTES
from westphalia.analytics.forecast.saved import model_bytes
from westphalia.methods.forecasting import figures
from westphalia.methods.forecasting.design import Design
from westphalia.methods.forecasting.forecast import Forecast, run_forecast
from westphalia.methods.forecasting.models.catalogue import ModelCatalogue
from westphalia.methods.forecasting.models.linear import Linear
from westphalia.methods.forecasting.units import any_event
from westphalia.schema.elements import Row
from westphalia.schema.table import ENDS, Table
from westphalia.states.history import History
from westphalia.words import count


@dataclass(frozen=True)
class YearForecast:
    forecast: Forecast
    design: Design
    year: int

    @property
    def stamp(self) -> Row:
        """What every row says of how it was made."""
        lags = self.design.lags
        return {
            "model": self.forecast.model_name,
            "data_through": self.year - min(lags.covariates, *lags.by_source.values()),
            "disputes_through": self.year - lags.by_source[DISPUTES],
        }


def forecast_years(history: History, options: ForecastOptions, seed: int) -> Result:
    target, made = state_target(history, options), []
    for year, lags in forecast_lags(history, target, options).items():
        catalogue = ModelCatalogue(state_design(target, options, lags), options.trees, options.steps, seed)
        forecast = run_forecast(catalogue, options.model, year - history.years.first, options.test_years)
        made.append(YearForecast(forecast, catalogue.design, year))
    first, is_onset = made[0].forecast, options.outcome == ONSET
    pairs = pd.concat(
        (one.forecast.pairs.drop(columns="baseline_rank").assign(**one.stamp) for one in made), ignore_index=True
    )
    states = pd.concat(one.forecast.units.assign(**one.stamp) for one in made)
    scores = pd.concat(one.forecast.scores.assign(target_year=one.year) for one in made)
    if is_onset:
        states, scores = states.drop(columns="expected"), with_onsets(scores)
    else:
        pairs, states = pairs.assign(outcome=options.outcome), states.assign(outcome=options.outcome)
    watchlist, skill = pairs[pairs["rank"] <= options.top], {one.year: _skill(one.forecast) for one in made}
    exports = {
        "watchlist": watchlist.assign(reasons=watchlist["reasons"].str.join("; ")),
        "states": states.sort_values(["year", target.predicted_column], ascending=[True, False]),
        "scores": pd.concat(
            pd.DataFrame(skill[year]).T.reset_index(names="model").assign(target_year=year) for year in skill
        ),
        "metrics": scores,
    }
    if isinstance(first.model, Linear):
        exports["coefficients"] = first.model.coefficients
    sentences = [f"For {one.year}, from data through {one.stamp['data_through']}. {one.forecast.skill}" for one in made]
    if not is_onset:
        sentences.insert(0, f"The outcome is {options.outcome}, so nothing is written to the graph.")
    elif options.year is None and options.through is None and len(check := ucdp_check(history, made[0])):
        exports["ucdp_check"] = check
        sentences.append(_check_in_words(check, len(first.pairs)))
    test = years_of(target, first.test)
    metrics = {"test_years": [test.first, test.last], "test_rows": len(first.test_rows), **skill[made[0].year]}
    if is_onset:
        metrics["test_onsets"] = int(first.test_rows[target.column].sum())
    metrics["forecasts"] = {str(one.year): _about(history, options, one) | skill[one.year] for one in made}
    pairs.to_parquet(packed := io.BytesIO())
    return Result(
        summary=" ".join(sentences),
        metrics=metrics,
        tables=_for_the_graph(watchlist, states[states["year"] <= history.years.last]) if is_onset else [],
        exports=exports,
        figures={**first.figures, "watchlist": _watchlists(made)},
        model=model_bytes([(one.forecast, one.design) for one in made], options, seed),
        files={"pairs.parquet": packed.getvalue()},
    )


def ucdp_check(history: History, made: YearForecast) -> pd.DataFrame:
    """The ranks of the pairs that were opposed primary parties of an interstate conflict after the cut-off."""
    through, spells = made.stamp["data_through"], history.frame("IN_ARMED_CONFLICT_WITH")
    between_primaries = [
        backers is None or not len(backers) for backers in history.arrays("IN_ARMED_CONFLICT_WITH")["supporters"]
    ]
    later = spells[
        (spells["to_year"] > through) & spells["interstate"].fillna(False) & np.array(between_primaries, bool)
    ]
    ends = later[list(ENDS.values())]
    later = later.assign(
        ccode1=ends.min(axis=1), ccode2=ends.max(axis=1), first_year=later["from_year"].clip(through + 1)
    )
    fought = later.groupby(list(ENDS), as_index=False)["first_year"].min()
    columns = [*ENDS, "name1", "name2", "first_year", "probability", "rank", "baseline_rank"]
    return made.forecast.pairs.merge(fought)[columns]


def _check_in_words(check: pd.DataFrame, pairs: int) -> str:
    rank, of_baseline = check["rank"].median(), check["baseline_rank"].median()
    return (
        f"The {count(len(check), 'pair')} that UCDP later has in interstate conflict had a median rank of {rank:,.0f} "
        f"of {pairs:,} in the first forecast; logit {of_baseline:,.0f}"
        + (", so the baseline wins." if of_baseline < rank else ".")
    )


def _for_the_graph(watchlist: pd.DataFrame, states: pd.DataFrame) -> list[Table]:
    risks = states.drop(columns="name").rename(columns={"ccode": "start_ccode", "year": "end_year"})
    pairs = watchlist.drop(columns=["name1", "name2"]).rename(columns=ENDS)
    return [Table(PREDICTED_DISPUTE, pairs), Table(AT_RISK, risks)]


def _watchlists(made: list[YearForecast]) -> alt.VConcatChart:
    subtitle = "By the model {model}, on data through {data_through} and disputes through {disputes_through}."
    charts = (
        figures.watchlist(one.design.target, one.forecast.pairs, one.forecast.title, subtitle.format_map(one.stamp))
        for one in made
    )
    return alt.vconcat(*charts, spacing=30).resolve_scale(x="shared")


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


def _about(history: History, options: ForecastOptions, made: YearForecast) -> Row:
    lags, stamp, ends = made.design.lags, made.stamp, last_years(history, made.design.target, options.inputs)
    used = {part.source for variable in made.design.inputs for part in variable.ingredients}
    ends = {
        source: min(made.year - lag, ends[source]) for source, lag in lags.by_source.items() if source in used & {*ends}
    }
    older = [
        f"{'disputes' if source == DISPUTES else source} {end}"
        for source, end in sorted(ends.items(), key=lambda item: (item[1], item[0]))
        if end < stamp["data_through"]
    ]
    notes = [f"Some inputs end earlier: {', '.join(older)}."] if older else []
    notes += made.forecast.notes
    has_hindsight = any(history.covers(source, ends.get(source, 0)) for source in ("democracy", "ideal_points"))
    if has_hindsight and made.design.uses_defaults and options.model in WITH_HINDSIGHT:
        notes.append(HINDSIGHT_NOTE)
    about = {"year": made.year, "outcome": options.outcome, "inputs": list(options.inputs)}
    about |= {"title": made.forecast.title, "directed": made.design.target.network.directed}
    return about | stamp | {"skill": made.forecast.skill, "notes": notes}
