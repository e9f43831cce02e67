"""Alerts on request: for any month, and any monthly series."""

from collections.abc import Sequence
from typing import cast

from westphalia.analytics.alerts import AlertOptions
from westphalia.analytics.alerts.surprise import Alerts, months_with_baseline, rank_pairs
from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.reads import read_history, read_monthly_series
from westphalia.pipeline import registry
from westphalia.states.history import History
from westphalia.states.monthly_network import MonthlyNetwork
from westphalia.states.months import Sign, one_month, watched_series
from westphalia.states.reads import Reads


def find_alerts(
    graph: Graph, series: Sequence[str], month: str | None, top: int, hostile: Sign | None = None
) -> list[Alerts]:
    """By default for the series that a refresh watches, and for each one's latest month."""
    options = cast(AlertOptions, registry.analysis_options(graph.settings)["alerts"])
    wanted = one_month(month) if month is not None else None
    if top < 1:
        raise WestphaliaError("The number of pairs has to be at least 1.")

    def read(transaction: Transaction) -> tuple[list[str], History]:
        stored = read_monthly_series(transaction)
        offered = sorted({*stored, *(measure.watched_as for measure in stored.values())} - {""})
        if absent := [name for name in series if name not in offered]:
            raise unknown("monthly series", absent[0], offered)
        if not (names := list(series) or [name for name in options.series if name in offered]):
            advice = (
                f"Name one with --series: {', '.join(offered)}." if offered else "Run `westphalia load ucdp_events`."
            )
            raise WestphaliaError(f"None of the series that alerts watch by default is loaded. {advice}")
        return names, read_history(transaction, Reads(("name",), monthly=tuple(names)))

    names, history = read_facts(graph, read)
    watched = [watched_series(history, name, hostile or options.hostile.get(name)) for name in names]
    if not series:  # One of the usual series that has nothing to say does not stop the others.
        ready = [measure for measure in watched if (wanted or measure.months[-1]) in months_with_baseline(measure)]
        watched = ready or watched
    network = MonthlyNetwork(history)
    return [rank_pairs(network.at(wanted or measure.months[-1]), measure, top) for measure in watched]
