"""Backtests, of the states or of a user's network. None writes to the graph."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from westphalia import methods
from westphalia.analytics import forecast
from westphalia.analytics.analysis import Result
from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb.graph import Graph
from westphalia.pipeline.fitting import inputs_aside, write_aside
from westphalia.pipeline.forecasting import names_in, options_on_network, short_hash
from westphalia.pipeline.networks import open_network, save_result
from westphalia.pipeline.out_folders import check_out
from westphalia.pipeline.steps import now
from westphalia.states.years import Years, select_years

if TYPE_CHECKING:
    from westphalia.methods.forecasting.backtest import Backtest

log = logging.getLogger(__name__)
USUAL_REFIT = 2
"""Years, for the states. Trying a column takes six fits where this takes one, so it keeps the method's default."""
OPTIONS_ON_A_NETWORK = ("outcome", "inputs", "family", "half_life", "trees", "steps")


@dataclass(frozen=True, kw_only=True)
class BacktestChoices:
    """As `methods.backtest` explains them."""

    test: Any
    models: Sequence[str]
    tried: Sequence[str]
    refit: int | None
    horizon: int
    ablation: bool | None


def run_backtest(
    graph: Graph,
    choices: BacktestChoices,
    own: Mapping[str, object],
    changed: Mapping[str, Any],
    *,
    on: str | None,
    out: Path | None,
) -> "Backtest":
    """`changed` has options of the forecast, in place of those in the settings."""
    started, changed = now(), {name: value for name, value in changed.items() if value is not None}
    if of_watchlist := sorted(
        {"model", "year", "through", "this_year", "test_years", "top", "conflicts"}.intersection(changed)
    ):
        raise WestphaliaError(f"`{of_watchlist[0]}` is an option of the watchlist, not of a backtest.")
    if out:
        check_out(graph.settings, out, "backtest")
    if on is not None:
        return _backtest_on(graph, on, choices, own, changed, out)
    years = select_years(choices.test, Years(0, 9999))
    if not years.first:
        raise WestphaliaError("Name the first test year, as in --test 2001:2014.")
    chosen = asdict(choices) | {"test": f"{years.first}:{years.last}", "models": [*map(str.lower, choices.models)]}
    if choices.refit is None and not choices.tried:
        chosen["refit"] = USUAL_REFIT
    inputs = inputs_aside(graph, forecast.BACKTEST, changed | chosen)
    from westphalia.analytics.forecast.backtest import backtest

    log.info("Testing the forecasts of %s from %s on.", inputs.options.outcome, years.first)
    result = backtest(inputs.history, inputs.options, own, graph.settings.seed)
    if out:
        settled = {"test": "{}:{}".format(*result.metrics["test_years"]), "refit": result.metrics["refit"]}
        settled["own"] = _fingerprints(own, result)
        inputs = replace(inputs, options=inputs.options.model_copy(update=settled))
        exports = {"years" if name == "periods" else name: table for name, table in result.tables.items()}
        written = Result(result.summary, result.metrics, [], exports, result.figures, files=result.files)
        write_aside(graph, forecast.BACKTEST, inputs, written, started, out, command="backtest")
    return result


def _backtest_on(
    graph: Graph,
    name: str,
    choices: BacktestChoices,
    own: Mapping[str, object],
    changed: Mapping[str, Any],
    out: Path | None,
) -> "Backtest":
    if others := sorted(set(changed).difference(OPTIONS_ON_A_NETWORK)):
        raise unknown("option of a backtest on a network", others[0], OPTIONS_ON_A_NETWORK)
    opened = open_network(graph, name)
    usual = options_on_network(graph.settings, opened)
    options = {option: usual[option] for option in (*OPTIONS_ON_A_NETWORK, "seed") if option in usual}
    options |= asdict(choices) | dict(changed)
    options["try_"] = options.pop("tried")
    network = opened.with_results([*names_in(options, "inputs"), *choices.tried])
    result: Backtest = methods.backtest(network, own=own, **options)
    if out:
        save_result(graph, opened, result, out, "backtest", options | {"own": _fingerprints(own, result)})
    return result


def _fingerprints(own: Mapping[str, object], result: "Backtest") -> dict[str, str]:
    """A model's code cannot be hashed, so its predictions are."""
    return {name: f"{type(own[name]).__name__} {short_hash(result.predicted[name].tobytes())}" for name in own}
