"""Watchlists, of the states or of a user's network. None writes to the graph."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from westphalia import methods
from westphalia.analytics import forecast
from westphalia.errors import WestphaliaError
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.reads import read_index
from westphalia.ingest.spelling import slug
from westphalia.methods.forecasting import DEFAULT
from westphalia.network.catalogue import as_list
from westphalia.output.result_folders import holds_result, recorded, write_result
from westphalia.pipeline import network_methods, registry
from westphalia.pipeline.analyzing import describe_inputs, describe_run
from westphalia.pipeline.fitting import inputs_aside
from westphalia.pipeline.networks import OpenedNetwork, open_network, save_result
from westphalia.pipeline.out_folders import check_out
from westphalia.pipeline.steps import now
from westphalia.schema.elements import Row
from westphalia.settings import Settings
from westphalia.states.identify import identify_argument
from westphalia.states.years import Years

if TYPE_CHECKING:
    from westphalia.methods.forecasting.forecast import Forecast

log = logging.getLogger(__name__)
PAIRS, STATES = "pairs.parquet", "states.csv"
LISTS = ("", forecast.OF_CONFLICTS)
"""What the names of each list's files and metrics begin with."""
ABOUT = (
    *("year", "data_through", "disputes_through", "observed_through", "horizon", "outcome", "directed", "model"),
    *("title", "meaning", "skill", "record", "bands", "state_bands", "notes"),
)


@dataclass(frozen=True)
class Watchlist:
    pairs: pd.DataFrame
    """The likeliest first."""
    about: Mapping[str, Any]
    """What `ABOUT` names, and `fitted_at`. A user's network has no years, `meaning` or `state_bands`."""
    states: pd.DataFrame | None = None
    """Each state's `probability`, in the lists of `current_watchlists`."""


def read_watchlist(
    settings: Settings,
    graph: Callable[[], Graph],
    asked: Mapping[str, Any],
    *,
    country: str | None,
    codes: str | None,
    on: str | None,
    out: Path | None,
) -> Watchlist:
    """The latest of the last refresh, unless `asked` has another `year`, `through`, `model`, `outcome` or `inputs`."""
    asked = {name: value.lower() if name == "model" else value for name, value in asked.items() if value is not None}
    if on is not None:
        if country is not None or "year" in asked:
            raise WestphaliaError("A country and a year are for the states. On a network of yours, give the cut-off.")
        return _watchlist_on(graph(), on, asked, out)
    if out:
        raise WestphaliaError(f"The states' forecasts are kept in {settings.home}. A folder is for a network of yours.")
    asked = registry.options_of(forecast.ANALYSIS, settings, asked).model_dump(mode="json", include=set(asked))
    folder = settings.exports / "forecast"
    if not (watchlist := _saved(folder, asked, settings)):
        folder = _fit_once(graph(), asked)
        watchlist = _read(folder, "", _latest(recorded(folder)["metrics"]["forecasts"].values()))
    if country is None:
        return watchlist
    index, pairs = graph().read(read_index), watchlist.pairs
    year = min(watchlist.about["year"], index.last_year)
    ccode = identify_argument(index, country, Years(year, year), codes)[year]
    return replace(
        watchlist, pairs=pairs[(pairs["ccode1"] == ccode) | (pairs["ccode2"] == ccode)].reset_index(drop=True)
    )


def current_watchlists(settings: Settings) -> list[Watchlist]:
    """The last refresh's lists of disputes and of armed conflicts, each for its latest year. Nothing is fitted."""
    folder, watchlists = settings.exports / "forecast", []
    run = recorded(folder)
    for prefix in LISTS if run and holds_result(folder, run["id"]) else ():
        about = _latest(run["metrics"].get(f"{prefix}forecasts", {}).values())
        if about.keys() >= set(ABOUT) and about["outcome"] in {forecast.ONSET, forecast.CONFLICT}:
            states = pd.read_csv(folder / f"{prefix}{STATES}").query(f"year == {about['year']}")
            watchlists.append(replace(_read(folder, prefix, about), states=states.reset_index(drop=True)))
    return watchlists


def _saved(folder: Path, asked: Mapping[str, Any], settings: Settings) -> Watchlist | None:
    """The forecast that is asked for, if the last refresh made that with today's settings."""
    run, options = recorded(folder), registry.options_of(forecast.ANALYSIS, settings, {})
    made_with = forecast.ANALYSIS.version, settings.seed, options.model_dump(mode="json")
    if (run.get("version"), run.get("seed"), run.get("parameters")) != made_with or not holds_result(folder, run["id"]):
        return None
    if (options.year or options.through) and {"year", "through"} & set(asked):
        return None
    wanted = {"outcome": options.outcome} | {name.replace("through", "data_through"): asked[name] for name in asked}
    if "through" in asked:
        wanted.setdefault("year", asked["through"] + 1)
    for prefix in LISTS:
        made = run["metrics"][f"{prefix}forecasts"].values()
        if about := _latest(about for about in made if wanted.items() <= about.items()):
            return _read(folder, prefix, about)
    return None


def _read(folder: Path, prefix: str, about: Row) -> Watchlist:
    pairs = pd.read_parquet(folder / f"{prefix}{PAIRS}", filters=[("year", "=", about["year"])])
    about = {name: about[name] for name in ABOUT} | {"fitted_at": recorded(folder)["finished_at"]}
    return Watchlist(pairs.assign(reasons=pairs["reasons"].map(list)), about)


def _latest(forecasts: Iterable[Row]) -> Row:
    return max(forecasts, key=lambda about: about["year"], default={})


def _fit_once(graph: Graph, asked: Mapping[str, Any]) -> Path:
    """The folder of this forecast and its model, which are fitted unless they are there for the same inputs."""
    settings, started, analysis = graph.settings, now(), forecast.ANALYSIS
    dated = {"year": None, "through": None} if {"year", "through"} & set(asked) else {}
    read = inputs_aside(graph, analysis, dated | dict(asked) | {"conflicts": False})
    history, options = read.history, read.options
    inputs = describe_inputs(analysis, options, history, settings.seed)
    named = {"model": options.model_name} | options.model_dump(include={"year", "through"}, exclude_none=True)
    if (columns := (options.outcome, *options.inputs)) != (forecast.ONSET, DEFAULT):
        named["columns"] = short_hash(repr(columns).encode())  # A column's name may not do as a folder's.
    folder = settings.model_file(analysis.name).with_suffix("") / "_".join(f"{name}-{named[name]}" for name in named)
    if not holds_result(folder, inputs["id"]):
        log.info("Fitting the forecast. It is kept in %s, and reused while its inputs stay the same.", folder)
        result = analysis.run(history, options, settings.seed)
        files = {PAIRS: result.files[PAIRS], "forecast.model": cast(bytes, result.model)}
        write_result(folder, describe_run(analysis, inputs, result, started), files)
    return folder


def _watchlist_on(graph: Graph, name: str, asked: Mapping[str, Any], out: Path | None) -> Watchlist:
    if out:
        check_out(graph.settings, out, "forecast")
    opened = open_network(graph, name)
    options = options_on_network(graph.settings, opened) | dict(asked)
    result: Forecast = methods.forecast(opened.with_results(names_in(options, "inputs")), **options)
    if out:
        save_result(graph, opened, result, out, "forecast", options)
    network = result.target.network
    about = {"title": result.title, "data_through": network.span(result.trained[-1:]), "directed": network.directed}
    about |= {"outcome": result.target.outcome.name, "model": result.model_name, "skill": result.skill}
    about |= {"record": result.record, "bands": list(result.bands)}
    return Watchlist(result.pairs, about | {"notes": list(result.notes), "fitted_at": now()})


def options_on_network(settings: Settings, opened: OpenedNetwork) -> dict[str, Any]:
    """Those with which `analyze --on` forecasts it."""
    by_network = {slug(name): analyses for name, analyses in settings.networks.items()}
    given = by_network.get(slug(opened.name), {}).get("forecast", {})
    options = network_methods.ANALYSES["forecast"].options(opened.network, opened.choices, given)
    return {"seed": settings.seed, **network_methods.checked_options(opened.name, "forecast", options)}


def names_in(options: Mapping[str, Any], option: str) -> list[str]:
    """Of an option that takes one variable or several."""
    return list(map(str, as_list(options.get(option, ()))))


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
