"""Every dyad of every test year, predicted from earlier years only."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from westphalia.analytics.analysis import Result
from westphalia.analytics.forecast import HINDSIGHT_NOTE, WITH_HINDSIGHT, ForecastOptions, figures
from westphalia.analytics.forecast.fits import Fits
from westphalia.analytics.forecast.horizon import Horizon, known_years
from westphalia.analytics.forecast.lineup import Contender, ablations, as_model, built_in
from westphalia.analytics.forecast.models import Probabilities
from westphalia.analytics.forecast.scores import Resampling, score_table
from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.result import verdict
from westphalia.methods.threads import one_blas_thread
from westphalia.states import dyad_measures
from westphalia.states.history import History
from westphalia.states.system import System
from westphalia.states.years import Years
from westphalia.words import count

BASELINE = "logit"
HEADINGS = {
    "average_precision": "Average precision",
    "auc_roc": "AUC-ROC",
    "brier": "Brier",
    "log_loss": "Log loss",
    "top_20": "Top 20",
}


@dataclass(frozen=True)
class Protocol:
    test: Years
    models: Sequence[str]
    """Ours, by name."""
    own: Mapping[str, object]
    refit: int
    horizon: int
    ablation: bool


@dataclass(frozen=True, kw_only=True)
class Backtest(Result):
    predictions: pd.DataFrame
    scores: pd.DataFrame
    ablation: pd.DataFrame


def backtest(history: History, options: ForecastOptions, protocol: Protocol, seed: int) -> Backtest:
    test, known, ours = protocol.test, known_years(history), built_in(options, seed)
    if test.first not in known or test.last not in known:
        raise WestphaliaError(f"The disputes are known for {known}, so {test} cannot be tested.")
    if protocol.refit < 1:
        raise WestphaliaError("The interval between fits is at least 1 year.")
    chosen = _chosen(ours, protocol)
    varied = {name: own for name, own in ablations(ours).items() if protocol.ablation and name in chosen}
    if protocol.ablation and not varied:
        raise WestphaliaError("An ablation varies boosted and ensemble, so name one of them.")
    models = chosen | {BASELINE: ours[BASELINE]} | {name: each for own in varied.values() for name, each in own.items()}
    with one_blas_thread():
        fits = Fits(history, options, test.last, test.last, Horizon.of(protocol.horizon))
        predicted = predict_forward(fits, models, test, protocol.refit)
        rows = tested_rows(history, fits, test)
        resampling = Resampling(rows, seed)
        scores = score_table(rows, predicted, dict.fromkeys([*chosen, BASELINE], BASELINE), resampling)
        ablation = score_table(rows, predicted, {name: of for of, own in varied.items() for name in own}, resampling)
    predictions = pd.concat(
        [rows.assign(model=name, probability=predicted[name]) for name in chosen], ignore_index=True
    )
    predictions = predictions[["model", "year", "ccode1", "ccode2", "probability", *rows.columns[3:]]]
    predictions.to_parquet(packed := io.BytesIO())
    drawn = {name: predicted[name] for name in [*chosen, BASELINE]}
    by_year = rows[["year", "onset"]].join(pd.DataFrame(drawn)).groupby("year", as_index=False).sum()
    return Backtest(
        _summary(scores, protocol, resampling.unit, hindsight=bool(WITH_HINDSIGHT & set(chosen) or protocol.own)),
        {"test_years": [test.first, test.last], "refit": protocol.refit, "horizon": protocol.horizon}
        | {"resampled": resampling.unit, "test_rows": len(rows), "test_onsets": int(rows["onset"].sum())},
        [],
        {"metrics": scores, "years": by_year} | ({"ablation": ablation} if varied else {}),
        {
            "precision_recall": figures.precision_recall(rows["onset"], drawn, test),
            "calibration": figures.calibration(rows["onset"], drawn, test),
        },
        files={"predictions.parquet": packed.getvalue()},
        shown=[*_shown(scores), *_shown(ablation.query("population == 'all'"))],
        predictions=predictions,
        scores=scores,
        ablation=ablation,
    )


def predict_forward(fits: Fits, models: Mapping[str, Contender], test: Years, refit: int) -> dict[str, Probabilities]:
    plan = blocks(fits, test, refit)
    fits.prepare((model, *block) for model in models.values() for block in plan)
    return {name: np.concatenate([fits.predicted(model, *block) for block in plan]) for name, model in models.items()}


def blocks(fits: Fits, test: Years, refit: int) -> list[tuple[int, list[int]]]:
    """Each fit's cut-off, and the years that it predicts."""
    return [
        (
            first - fits.horizon.disputes,
            [year for year in range(first, first + refit) if year in test and year in fits.years],
        )
        for first in range(test.first, test.last + 1, refit)
    ]


def tested_rows(history: History, fits: Fits, test: Years) -> pd.DataFrame:
    """`relevant` and `earlier_dispute` are the panel's, of the year itself. They only choose rows to score."""
    return pd.concat(
        (
            eve.keys.assign(
                onset=fits.onsets[year],
                relevant=dyad_measures.relevant(System(history, year))[*eve.ends] == 1,
                earlier_dispute=dyad_measures.past_disputes(System(history, year))[*eve.ends] > 0,
            )
            for year, eve in fits.years.items()
            if year in test
        ),
        ignore_index=True,
    ).astype(np.int64)


def _chosen(ours: Mapping[str, Contender], protocol: Protocol) -> dict[str, Contender]:
    for name in protocol.models:
        if name not in ours:
            raise unknown("model", name, ours)
    for name in set(protocol.own) & {*ours, *(name for own in ablations(ours).values() for name in own)}:
        raise WestphaliaError(f"{name} is one of Westphalia's models. Give yours another name.")
    own = {name: as_model(name, given) for name, given in protocol.own.items()}
    return {name: ours[name] for name in protocol.models} | own


def _summary(scores: pd.DataFrame, protocol: Protocol, unit: str, *, hindsight: bool) -> str:
    precision = scores.query("population == 'all' and metric == 'average_precision'").set_index("model")
    rows, onsets = precision.loc[BASELINE, ["rows", "onsets"]]
    text = (
        f"{protocol.test}: {count(rows, 'dyad-year')} with {count(onsets, 'onset')}, predicted "
        f"{count(protocol.horizon, 'year')} ahead, with a fit every {count(protocol.refit, 'year')}. "
    )
    if not onsets:
        return text + "Without an onset, a ranking has no score."
    if len(others := precision.drop(BASELINE)):
        best = others.loc[others["value"].idxmax()]
        text += f"The best average precision is {best['value']:.3f} ({best.name}); "
        text += f"{verdict(best['value'], precision.loc[BASELINE, 'value'], BASELINE)}. "
    text += f"Intervals are 95%, from resampling whole {unit}."
    text += " With so few years they are too narrow, as they miss onsets that come together." * (unit == "pairs")
    return text + f" {HINDSIGHT_NOTE}" * hindsight


def _shown(scores: pd.DataFrame) -> list[pd.DataFrame]:
    frames = []
    for population, own in scores.groupby("population", sort=False):
        values = own.pivot_table("value", "model", "metric", sort=False, dropna=False)[list(HEADINGS)]
        precision = own.query("metric == 'average_precision'").set_index("model")
        frame = values.map("{:.3g}".format).rename(columns=HEADINGS).replace("nan", "")
        gains = [
            f"{row.difference:+.3f} ({row.difference_low:+.3f} to {row.difference_high:+.3f}) on {row.baseline}"
            for row in precision.itertuples()
        ]
        frame.insert(1, "Gain", pd.Series(gains, precision.index).where(precision["difference"].abs() > 0, ""))
        frame["Expected"] = precision["expected"].round().astype(int)
        frames.append(frame.reset_index(names=f"{population}: {count(own['onsets'].iloc[0], 'onset')}".capitalize()))
    return frames
