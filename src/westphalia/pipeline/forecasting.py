"""Watchlists and backtests. Neither writes to the graph."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import pandas as pd

from westphalia.analytics import forecast
from westphalia.errors import WestphaliaError
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.reads import read_index
from westphalia.output.result_folders import holds_result, recorded, write_result
from westphalia.pipeline import registry
from westphalia.pipeline.analyzing import describe_inputs, describe_run
from westphalia.pipeline.fitting import inputs_aside, write_aside
from westphalia.pipeline.out_folders import check_out
from westphalia.pipeline.steps import now
from westphalia.schema.elements import Row
from westphalia.settings import Settings
from westphalia.states.identify import identify_argument
from westphalia.states.years import Years, YearsLike, select_years

if TYPE_CHECKING:
    from westphalia.analytics.forecast.backtest import Backtest

log = logging.getLogger(__name__)
PAIRS = "pairs.parquet"
ABOUT = ("year", "data_through", "disputes_through", "model", "skill", "notes")


@dataclass(frozen=True)
class Watchlist:
    pairs: pd.DataFrame
    """The likeliest first."""
    about: Mapping[str, Any]
    """What `ABOUT` names, and `fitted_at`."""


def read_watchlist(
    settings: Settings, graph: Callable[[], Graph], asked: Mapping[str, Any], country: str | None, codes: str | None
) -> Watchlist:
    """The latest of the last refresh, unless `asked` has another `year`, `through` or `model`."""
    asked = {name: value.lower() if name == "model" else value for name, value in asked.items() if value is not None}
    folder = settings.exports / "forecast"
    if not (about := _saved(folder, asked, settings)):
        folder = _fit_once(graph(), asked)
        about = _latest(recorded(folder)["metrics"]["forecasts"].values())
    pairs = pd.read_parquet(folder / PAIRS, filters=[("year", "=", about["year"])])
    about = {name: about[name] for name in ABOUT} | {"fitted_at": recorded(folder)["finished_at"]}
    if country is not None:
        index = graph().read(read_index)
        year = min(about["year"], index.last_year)
        ccode = identify_argument(index, country, Years(year, year), codes)[year]
        pairs = pairs[(pairs["ccode1"] == ccode) | (pairs["ccode2"] == ccode)].reset_index(drop=True)
    return Watchlist(pairs.assign(reasons=pairs["reasons"].map(list)), about)


def _saved(folder: Path, asked: Mapping[str, Any], settings: Settings) -> Row:
    """What the last refresh says of the forecast that is asked for, if it made that with today's settings."""
    run, options = recorded(folder), registry.options_of(forecast.ANALYSIS, settings, {})
    made_with = forecast.ANALYSIS.version, settings.seed, options.model_dump(mode="json")
    if (run.get("version"), run.get("seed"), run.get("parameters")) != made_with or not holds_result(folder, run["id"]):
        return {}
    if (options.year or options.through) and {"year", "through"} & set(asked):
        return {}
    wanted = {name.replace("through", "data_through"): value for name, value in asked.items()}
    return _latest(
        each for each in run["metrics"]["forecasts"].values() if wanted == {name: each[name] for name in wanted}
    )


def _latest(forecasts: Iterable[Row]) -> Row:
    return max(forecasts, key=lambda each: each["year"], default={})


def _fit_once(graph: Graph, asked: Mapping[str, Any]) -> Path:
    """The folder of this forecast and its model, which are fitted unless they are there for the same inputs."""
    settings, started, analysis = graph.settings, now(), forecast.ANALYSIS
    dated = {"year": None, "through": None} if {"year", "through"} & set(asked) else {}
    read = inputs_aside(graph, analysis, dated | dict(asked))
    history, options = read.history, read.options
    inputs = describe_inputs(analysis, options, history, settings.seed)
    named = (
        f"{name}-{value}" for name, value in options.model_dump(include={"model", "year", "through"}).items() if value
    )
    folder = settings.model_file(analysis.name).with_suffix("") / "_".join(named)
    if not holds_result(folder, inputs["id"]):
        log.info("Fitting the forecast. It is kept in %s, and reused while its inputs stay the same.", folder)
        result = analysis.run(history, options, settings.seed)
        files = {PAIRS: result.files[PAIRS], "forecast.model": cast(bytes, result.model)}
        write_result(folder, describe_run(analysis, inputs, result, started), files)
    return folder


def run_backtest(
    graph: Graph,
    test: YearsLike,
    models: Sequence[str] | None,
    own: Mapping[str, object],
    refit: int,
    horizon: int,
    ablation: bool | None,
    changed: Mapping[str, Any],
    out: Path | None,
) -> "Backtest":
    """With no model named, all of ours are tested and ablated."""
    started, years, everything = now(), select_years(test, Years(0, 9999)), not (models or own)
    if not years.first:
        raise WestphaliaError("Name the first test year, as in 2001:2014.")
    for name in set(changed) & {"model", "year", "through", "test_years", "top"}:
        raise WestphaliaError(f"`{name}` is an option of the watchlist, not of a backtest.")
    if out:
        check_out(graph.settings, out, "backtest")
    inputs = inputs_aside(graph, forecast.ANALYSIS, changed)
    history, options = inputs.history, inputs.options
    from westphalia.analytics.forecast.backtest import Protocol, backtest

    names = get_args(forecast.ModelName) if everything else [name.lower() for name in models or ()]
    years = Years(years.first, history.coverage["dyadic_disputes"].last) if years.last == 9999 else years
    protocol = Protocol(years, names, own, refit, horizon, everything if ablation is None else ablation)
    log.info("Testing %s on %s.", ", ".join([*names, *own]), years)
    result = backtest(history, options, protocol, graph.settings.seed)
    if out:
        choices = vars(protocol) | {"test": f"{years.first}:{years.last}", "own": list(own)}
        write_aside(graph, forecast.ANALYSIS, inputs, result, started, out, command="backtest", choices=choices)
    return result
