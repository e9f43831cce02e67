"""Watchlists and backtests. Neither writes to the graph."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import pandas as pd

from westphalia.analytics import forecast
from westphalia.core.errors import WestphaliaError
from westphalia.core.identify import identify_argument
from westphalia.core.years import Years, YearsLike, select_years
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.reads import read_index
from westphalia.pipeline.analyzing import describe_inputs, describe_run
from westphalia.pipeline.fitting import inputs_aside, write_aside
from westphalia.pipeline.steps import now
from westphalia.publish.results import check_folder, holds_result, recorded, write_result
from westphalia.settings import Settings

if TYPE_CHECKING:
    from westphalia.analytics.forecast.backtest import Backtest

log = logging.getLogger(__name__)
PAIRS = "pairs.parquet"


@dataclass(frozen=True)
class Watchlist:
    pairs: pd.DataFrame
    """The likeliest first."""
    about: Mapping[str, Any]
    """`year`, `data_through`, `model`, `skill`, `notes` and `fitted_at`."""


def read_watchlist(
    settings: Settings, graph: Callable[[], Graph], asked: Mapping[str, Any], country: str | None, codes: str | None
) -> Watchlist:
    """That of the last refresh, unless `asked` has another `year`, `through` or `model`."""
    asked, folder = {name: value for name, value in asked.items() if value is not None}, settings.exports / "forecast"
    if not _answers(folder, asked):
        folder = _fit_once(graph(), asked)
    run, pairs = recorded(folder), pd.read_parquet(folder / PAIRS)
    about = {name: run["metrics"][name] for name in ("year", "data_through", "model", "skill", "notes")}
    if country is not None:
        index = graph().read(read_index)
        year = min(about["year"], index.last_year)
        ccode = identify_argument(index, country, Years(year, year), codes)[year]
        pairs = pairs[(pairs["ccode1"] == ccode) | (pairs["ccode2"] == ccode)].reset_index(drop=True)
    return Watchlist(pairs.assign(reasons=pairs["reasons"].map(list)), about | {"fitted_at": run["finished_at"]})


def _answers(folder: Path, asked: Mapping[str, Any]) -> bool:
    run = recorded(folder)
    if PAIRS not in run.get("files", ()) or not holds_result(folder, run["id"]):
        return False
    saved = run["metrics"] | {"through": run["metrics"]["data_through"]}
    by_default = run["parameters"]["year"] is None and run["parameters"]["through"] is None
    return not asked or (by_default and all(saved[name] == value for name, value in asked.items()))


def _fit_once(graph: Graph, asked: Mapping[str, Any]) -> Path:
    """The folder of this forecast and its model, which are fitted unless they are there for the same inputs."""
    settings, started, analysis = graph.settings, now(), forecast.ANALYSIS
    dated = {"year": None, "through": None} if {"year", "through"} & set(asked) else {}
    history, options = inputs_aside(graph, analysis, dated | dict(asked))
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
    for name in set(changed) & {"model", "year", "through", "test_years", "top"}:
        raise WestphaliaError(f"`{name}` is an option of the watchlist, not of a backtest.")
    if out:
        check_folder(out)
    history, options = inputs_aside(graph, forecast.ANALYSIS, changed)
    from westphalia.analytics.forecast.backtest import Protocol, backtest

    names = get_args(forecast.ModelName) if everything else [name.lower() for name in models or ()]
    years = Years(years.first, history.coverage["dyadic_disputes"].last) if years.last == 9999 else years
    protocol = Protocol(years, names, own, refit, horizon, everything if ablation is None else ablation)
    log.info("Testing %s on %s.", ", ".join([*names, *own]), years)
    result = backtest(history, options, protocol, graph.settings.seed)
    if out:
        write_aside(graph, forecast.ANALYSIS, options, history, result, started, out)
    return result
