"""The forecast of one year: every pair's probability and reasons, each state's risk, and the measured skill."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from sklearn.metrics import roc_auc_score

from westphalia.analytics.forecast import HINDSIGHT_NOTE, WITH_HINDSIGHT, ForecastOptions
from westphalia.analytics.forecast.backtest import BASELINE, blocks, predict_forward, tested_rows
from westphalia.analytics.forecast.eve import system_of
from westphalia.analytics.forecast.fits import Fits
from westphalia.analytics.forecast.horizon import Horizon
from westphalia.analytics.forecast.lineup import BASELINES, built_in
from westphalia.analytics.forecast.models import Probabilities
from westphalia.analytics.forecast.reasons import reasons
from westphalia.analytics.forecast.risk import by_state, state_risks
from westphalia.analytics.forecast.saved import Fitted
from westphalia.analytics.forecast.scores import Resampling, score_table
from westphalia.errors import WestphaliaError
from westphalia.methods.result import verdict
from westphalia.schema.elements import Row
from westphalia.states.history import History
from westphalia.states.years import Years
from westphalia.words import count

Skill = dict[str, dict[str, float | None]]
"""By model and metric."""


@dataclass(frozen=True)
class YearForecast:
    pairs: pd.DataFrame
    """The likeliest first, with the logit's `baseline_rank`."""
    states: pd.DataFrame
    about: Row
    skill: Skill
    scores: pd.DataFrame
    test: Years
    onsets: pd.Series
    predicted: Mapping[str, Probabilities]
    """In the test years."""
    fitted: Fitted


def forecast_year(history: History, options: ForecastOptions, seed: int, year: int, horizon: Horizon) -> YearForecast:
    through, ours = year - horizon.disputes, built_in(options, seed)
    model, models = ours[options.model], {name: ours[name] for name in (options.model, *BASELINES)}
    fits = Fits(history, options, through, year, horizon)
    trained = fits.training_years(through)
    length = max(1, min(options.test_years, len(trained) // 2))
    test, eve, system = Years(through - length + 1, through), fits.years[year], system_of(history, year)
    if not fits.learnable(test.first - horizon.disputes):
        raise WestphaliaError(f"The disputes through {through} are too few to test a forecast of {year} on.")
    fits.prepare((model, *block) for block in [(through, [year]), *blocks(fits, test, length)])
    tested, predicted = tested_rows(history, fits, test), predict_forward(fits, models, test, length)
    scores = score_table(tested, predicted, dict.fromkeys(models, BASELINE), Resampling(tested, seed))
    fitted, probabilities = fits.fitted(model, through), fits.predicted(model, through, [year])
    names, keys = pd.Series(system.column("name"), system.ccodes), eve.keys
    stamp = {"model": options.model, "data_through": year - horizon.shortest, "disputes_through": through}
    pairs = keys.assign(
        name1=keys["ccode1"].map(names),
        name2=keys["ccode2"].map(names),
        probability=probabilities,
        rank=pd.Series(-probabilities).rank(method="first").astype(int),
        baseline_rank=pd.Series(-fits.predicted(ours[BASELINE], through, [year])).rank(),
        reasons=reasons(fitted, eve, probabilities, names),
        **stamp,
    ).sort_values("rank", ignore_index=True)
    risks = state_risks(pairs, tested.assign(probability=predicted[options.model])).assign(**stamp)
    risks.insert(2, "name", risks["ccode"].map(names))
    skill = {name: _skill(scores, name, tested.assign(probability=predicted[name])) for name in models}
    about = {
        "year": year,
        **stamp,
        "skill": _in_words(skill, test, horizon),
        "notes": _notes(history, options, year, horizon),
    }
    saved = Fitted(fitted, Years(trained[0], through), horizon)
    return YearForecast(pairs, risks, about, skill, scores, test, tested["onset"], predicted, saved)


def _skill(scores: pd.DataFrame, name: str, tested: pd.DataFrame) -> dict[str, float | None]:
    own, states = scores[(scores["population"] == "all") & (scores["model"] == name)], by_state(tested)
    found = dict(zip(own["metric"], own["value"], strict=True))
    mixed = states["onset"].nunique() == 2
    found["state_auc_roc"] = roc_auc_score(states["onset"], states["independent"]) if mixed else math.nan
    return {metric: None if math.isnan(value) else float(value) for metric, value in found.items()}


def _in_words(skill: Skill, test: Years, horizon: Horizon) -> str:
    (name, own), *others = ((name, own["average_precision"]) for name, own in skill.items())
    if own is None:
        return f"The test years {test} have no onset, so its skill is not known."
    beside = "; ".join(verdict(own, theirs or 0, other) for other, theirs in others)
    return (
        f"Tested {count(horizon.disputes, 'year')} ahead on {test}, {skill[name]['top_20']:.0%} of the yearly top 20 "
        f"came true. Average precision: {name} {own:.3f}; {beside}."
    )


def _notes(history: History, options: ForecastOptions, year: int, horizon: Horizon) -> list[str]:
    newest = year - horizon.shortest
    ends = {"disputes": year - horizon.disputes} | {
        name: min(year - lag, history.coverage[name].last)
        for name, lag in horizon.others.items()
        if name in history.coverage
    }
    older = [f"{name} {end}" for name, end in sorted(ends.items(), key=lambda each: each[1]) if end < newest]
    notes = [f"Some inputs end earlier: {', '.join(older)}."] if older else []
    notes += [f"The states are those of {history.years.last}."] * (year > history.years.last)
    hindsight = any(history.covers(name, ends.get(name, 0)) for name in ("democracy", "ideal_points"))
    return notes + [HINDSIGHT_NOTE] * (hindsight and options.model in WITH_HINDSIGHT)
