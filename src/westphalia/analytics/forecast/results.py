"""The analysis: each target year's forecast as tables, and an outside check against UCDP."""

import io
from collections.abc import Sequence

import pandas as pd

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.forecast import ForecastOptions, figures
from westphalia.analytics.forecast.horizon import targets
from westphalia.analytics.forecast.models.logit import Logit
from westphalia.analytics.forecast.saved import model_bytes
from westphalia.analytics.forecast.watchlist import YearForecast, forecast_year
from westphalia.methods.threads import one_blas_thread
from westphalia.schema.table import ENDS, Table
from westphalia.states.history import History
from westphalia.states.ties import between_primaries
from westphalia.words import count


def forecast_onsets(history: History, options: ForecastOptions, seed: int) -> Result:
    with one_blas_thread():
        made = [forecast_year(history, options, seed, *target) for target in targets(history, options).items()]
    first, pairs = made[0], pd.concat((each.pairs.drop(columns="baseline_rank") for each in made), ignore_index=True)
    watchlist, states = pairs[pairs["rank"] <= options.top], pd.concat(each.states for each in made)
    check = ucdp_check(history, first.pairs) if options.year is options.through is None else first.pairs[:0]
    pairs.to_parquet(packed := io.BytesIO())
    exports = {
        "watchlist": watchlist.assign(reasons=watchlist["reasons"].str.join("; ")),
        "states": states.sort_values(["year", "probability"], ascending=[True, False]),
        "scores": _stacked(made, [pd.DataFrame(each.skill).T.reset_index(names="model") for each in made]),
        "metrics": _stacked(made, [each.scores for each in made]),
    }
    exports |= {"ucdp_check": check} if len(check) else {}
    exports |= {"coefficients": first.fitted.model.coefficients} if isinstance(first.fitted.model, Logit) else {}
    return Result(
        " ".join("For {year}, from data through {data_through}. {skill}".format_map(each.about) for each in made)
        + _check_in_words(check, len(first.pairs)),
        {"test_years": [first.test.first, first.test.last], "test_rows": len(first.onsets)}
        | {"test_onsets": int(first.onsets.sum()), **first.skill}
        | {"forecasts": {str(each.about["year"]): each.about | each.skill for each in made}},
        [
            Table(schema.PREDICTED_DISPUTE, watchlist.drop(columns=["name1", "name2"]).rename(columns=ENDS)),
            Table(
                schema.AT_RISK,
                states[states["year"] <= history.years.last]
                .drop(columns="name")
                .rename(columns={"ccode": "start_ccode", "year": "end_year"}),
            ),
        ],
        exports,
        {
            "watchlist": figures.watchlists([each.pairs for each in made]),
            "precision_recall": figures.precision_recall(first.onsets, first.predicted, first.test),
        },
        model=model_bytes([each.fitted for each in made], options, seed),
        files={"pairs.parquet": packed.getvalue()},
    )


def ucdp_check(history: History, pairs: pd.DataFrame) -> pd.DataFrame:
    """The ranks of the pairs that were opposed primary parties of an interstate conflict after the cut-off."""
    through, spells = pairs["data_through"].iloc[0], history.frame(schema.IN_ARMED_CONFLICT_WITH.name)
    later = spells[between_primaries(spells["supporters"]) & (spells["to_year"] > through)]
    later = later[later["interstate"].fillna(False)]
    ends = later[list(ENDS.values())]
    later = later.assign(
        ccode1=ends.min(axis=1), ccode2=ends.max(axis=1), first_year=later["from_year"].clip(through + 1)
    )
    fought = later.groupby(list(ENDS), as_index=False)["first_year"].min()
    return pairs.merge(fought)[[*ENDS, "name1", "name2", "first_year", "probability", "rank", "baseline_rank"]]


def _check_in_words(check: pd.DataFrame, pairs: int) -> str:
    if not len(check):
        return ""
    return (
        f" The {count(len(check), 'pair')} that UCDP later has in interstate conflict had a median rank of "
        f"{check['rank'].median():,.0f} of {pairs:,} in the first forecast; "
        f"logit {check['baseline_rank'].median():,.0f}"
        + (", so the baseline wins." if check["baseline_rank"].median() < check["rank"].median() else ".")
    )


def _stacked(made: Sequence[YearForecast], frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frame.assign(target_year=each.about["year"]) for each, frame in zip(made, frames, strict=True))
