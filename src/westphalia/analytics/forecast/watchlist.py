"""The forecast of one year: every pair's probability and reasons, each state's risk, and the measured skill."""

import io
import math
from collections.abc import Mapping

import pandas as pd
from sklearn.metrics import roc_auc_score

from westphalia.analytics.analysis import Result, verdict
from westphalia.analytics.forecast import HINDSIGHT_NOTE, ForecastOptions, figures
from westphalia.analytics.forecast.backtest import BASELINE, blocks, predict_forward, tested_rows
from westphalia.analytics.forecast.eve import Eve, known_years, system_of
from westphalia.analytics.forecast.fits import Fits
from westphalia.analytics.forecast.lineup import BASELINES, built_in
from westphalia.analytics.forecast.models import Probabilities
from westphalia.analytics.forecast.models.logit import Logit
from westphalia.analytics.forecast.reasons import reasons
from westphalia.analytics.forecast.risk import by_state, state_risks
from westphalia.analytics.forecast.saved import model_bytes
from westphalia.analytics.forecast.scores import Resampling, score_table
from westphalia.analytics.threads import one_blas_thread
from westphalia.core import schema
from westphalia.core.errors import WestphaliaError, count
from westphalia.core.history import History
from westphalia.core.table import Table
from westphalia.core.years import Years


def forecast_onsets(history: History, options: ForecastOptions, seed: int) -> Result:
    year, through = target_and_cut_off(known_years(history), options)
    horizon, ours = year - through, built_in(options, seed)
    model, models = ours[options.model], {name: ours[name] for name in (options.model, *BASELINES)}
    with one_blas_thread():
        fits = Fits(history, options, through, year, horizon)
        length = max(1, min(options.test_years, len(fits.training_years(through)) // 2))
        test, eve, names = Years(through - length + 1, through), fits.years[year], state_names(history, year)
        fits.prepare((model, *block) for block in [(through, [year]), *blocks(fits, test, length, horizon)])
        tested, predicted = tested_rows(history, fits, test), predict_forward(fits, models, test, length, horizon)
        scores = score_table(tested, predicted, dict.fromkeys(models, BASELINE), Resampling(tested, seed))
        fitted, probabilities = fits.fitted(model, through), fits.predicted(model, through, [year])
        pairs = ranked_pairs(eve, probabilities, names, reasons=reasons(fitted, eve, probabilities, names))
    stamp = {"model": options.model, "data_through": through}
    pairs, watchlist = pairs.assign(**stamp), pairs.assign(**stamp).head(options.top)
    risks = state_risks(pairs, tested.assign(probability=predicted[options.model])).assign(**stamp)
    risks.insert(2, "name", risks["ccode"].map(names))
    skill = {name: _skill(scores, name, tested.assign(probability=predicted[name])) for name in models}
    notes = _notes(history, options, year, through)
    pairs.to_parquet(packed := io.BytesIO())
    return Result(
        f"{len(watchlist)} pairs for {year}, from data through {through}. {_skill_in_words(skill, test, horizon)}",
        {"year": year, **stamp, "notes": notes, "skill": _skill_in_words(skill, test, horizon)}
        | {"test_years": [test.first, test.last], "test_rows": len(tested), "test_onsets": int(tested["onset"].sum())}
        | skill,
        _for_the_graph(watchlist, risks.head(len(risks) if year in history.years else 0)),
        {
            "watchlist": watchlist.assign(reasons=watchlist["reasons"].str.join("; ")),
            "states": risks.sort_values("probability", ascending=False),
            "scores": pd.DataFrame(skill).T.reset_index(names="model"),
            "metrics": scores,
        }
        | ({"coefficients": fitted.coefficients} if isinstance(fitted, Logit) else {}),
        {
            "watchlist": figures.watchlist(watchlist),
            "precision_recall": figures.precision_recall(tested["onset"], predicted, test),
        },
        model=model_bytes(fitted, options, seed, Years(fits.training_years(through)[0], through), horizon),
        files={"pairs.parquet": packed.getvalue()},
    )


def target_and_cut_off(known: Years, options: ForecastOptions) -> tuple[int, int]:
    year, through = options.year, options.through
    if through is None:
        through = known.last if year is None else min(year - 1, known.last)
    if through not in known:
        raise WestphaliaError(f"The disputes are known for {known}, so a forecast cannot use data through {through}.")
    if year is not None and year <= through:
        raise WestphaliaError(f"Data through {through} already hold {year}. The year has to come after the cut-off.")
    return through + 1 if year is None else year, through


def state_names(history: History, year: int) -> pd.Series:
    system = system_of(history, year)
    return pd.Series(system.column("name"), system.ccodes)


def ranked_pairs(eve: Eve, probabilities: Probabilities, names: pd.Series, **more: object) -> pd.DataFrame:
    keys = eve.keys
    pairs = keys.assign(name1=keys["ccode1"].map(names), name2=keys["ccode2"].map(names), probability=probabilities)
    pairs = pairs.assign(**more).sort_values("probability", ascending=False, kind="stable", ignore_index=True)
    return pairs.assign(rank=pairs.index + 1)


def _for_the_graph(watchlist: pd.DataFrame, risks: pd.DataFrame) -> list[Table]:
    pairs = watchlist.drop(columns=["name1", "name2"]).rename(columns={"ccode1": "start_ccode", "ccode2": "end_ccode"})
    states = risks.drop(columns="name").rename(columns={"ccode": "start_ccode", "year": "end_year"})
    return [Table(schema.PREDICTED_DISPUTE, pairs), Table(schema.AT_RISK, states)]


def _skill(scores: pd.DataFrame, name: str, tested: pd.DataFrame) -> dict[str, float | None]:
    own, states = scores[(scores["population"] == "all") & (scores["model"] == name)], by_state(tested)
    found = dict(zip(own["metric"], own["value"], strict=True))
    mixed = states["onset"].nunique() == 2
    found["state_auc_roc"] = roc_auc_score(states["onset"], states["independent"]) if mixed else math.nan
    return {metric: None if math.isnan(value) else float(value) for metric, value in found.items()}


def _skill_in_words(skill: Mapping[str, Mapping[str, float | None]], test: Years, horizon: int) -> str:
    (name, own), *others = ((name, own["average_precision"]) for name, own in skill.items())
    if own is None:
        return f"The test years {test} have no onset, so its skill is not known."
    beside = "; ".join(verdict(own, theirs or 0, other) for other, theirs in others)
    return (
        f"Tested {count(horizon, 'year')} ahead on {test}, {skill[name]['top_20']:.0%} of the yearly top 20 came true. "
        f"Average precision: {name} {own:.3f}; {beside}."
    )


def _notes(history: History, options: ForecastOptions, year: int, through: int) -> list[str]:
    notes = [
        f"The source {name} is carried forward from {covered.last}."
        for name, covered in sorted(history.coverage.items())
        if covered.last < through
    ]
    if year > history.years.last:
        notes.append(f"The states are those of {history.years.last}. {year} has no Year node, and so no AT_RISK.")
    hindsight = any(history.covers(name, through) for name in ("democracy", "ideal_points"))
    return notes + [HINDSIGHT_NOTE] * (hindsight and options.model in {"boosted", "ensemble"})
