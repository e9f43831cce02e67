"""What is in the graph, how old it is, and where the user and a publisher disagree."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.overrides import open_conflicts
from westphalia.ingest.discover import mentions
from westphalia.ingest.source import Source
from westphalia.pipeline import network_methods, registry
from westphalia.pipeline.failures import read_failures
from westphalia.pipeline.job import POSTGRESQL
from westphalia.pipeline.network_analyzing import NetworkAnalyzer
from westphalia.pipeline.network_storing import changed_files, list_stored
from westphalia.pipeline.survey import survey
from westphalia.settings import Settings, origins

_JSON = {"files", "columns", "parameters", "input_hashes", "metrics"}


def status(graph: Graph, settings: Settings) -> dict[str, Any]:
    surveyed = survey(graph, settings)
    sources, runs, conflicts = graph.read(lambda tx: (catalog.sources(tx), catalog.runs(tx), open_conflicts(tx)))
    declared = registry.sources(settings)
    expected = [source.name for source in declared if not source.optional]
    pinned = {source.name for source in declared if _pinned(source, settings)}
    steps = {"refresh", "publish", *expected, *sources, *(analysis.name for analysis in registry.ANALYSES)}
    steps |= {POSTGRESQL} if settings.publish_to else set()
    networks = [_network(graph, settings, network) for network in graph.read(list_stored)]
    for name in (network["name"] for network in networks):
        steps |= {f"network:{name}", *(f"{name}:{analysis}" for analysis in network_methods.ANALYSES)}
    failures = {name: failure for name, failure in read_failures(settings.home).items() if name in steps}
    sources = {
        name: source
        | {"failing": name in failures, "pinned": name in pinned, "age_days": _days(source["retrieved_at"])}
        for name, source in sources.items()
    }
    return {
        "home": str(settings.home),
        "server": graph.uri,
        "folder": settings.folder and str(settings.folder),
        "downloads": settings.asks_publishers,
        "settings": [asdict(origin) for origin in origins(settings)],
        "sources": [_decoded(sources[name]) for name in dict.fromkeys([*expected, *sources]) if name in sources],
        "not_loaded": [name for name in expected if name not in sources],
        "results": _results(runs, surveyed.stale, settings.exports),
        "networks": networks,
        "edits": surveyed.edits,
        "unreadable": surveyed.unreadable,
        "failures": [{"step": name, **failure} for name, failure in failures.items()],
        "conflicts": [asdict(conflict) for conflict in conflicts],
    }


def about(report: dict[str, Any], name: str) -> dict[str, Any]:
    """The parts of a `status` that concern one analysis, source, network, failed step or setting.

    A name is a step's, as in `senate:latent`, or what follows its colon, as in `latent`. Case does not matter.
    """
    of_networks = [
        (f"{run['network']}:{run['analysis']}", run) for network in report["networks"] for run in network["results"]
    ]
    named = {
        "settings": [(setting["name"], setting) for setting in report["settings"]],
        "sources": [(source["name"], source) for source in report["sources"]],
        "not_loaded": [(source, source) for source in report["not_loaded"]],
        "results": [*((run["analysis"], run) for run in report["results"]), *of_networks],
        "networks": [(f"network:{network['name']}", network) for network in report["networks"]],
        "failures": [(failure["step"], failure) for failure in report["failures"]],
        "conflicts": [(conflict["source"], conflict) for conflict in report["conflicts"]],
    }
    names = dict.fromkeys(step for entries in named.values() for step, _ in entries)
    exact = [step for step in names if name.lower() == step.lower().removeprefix("network:")]
    chosen = exact or [step for step in names if registry.is_called(step, name)]
    if chosen:
        return {part: [entry for step, entry in entries if step in chosen] for part, entries in named.items()}
    if name in {analysis.name for analysis in registry.ANALYSES}:
        raise WestphaliaError(f"{name} has not run yet. Run `westphalia analyze {name}`.")
    raise unknown("result, loaded source or network", name, [step.removeprefix("network:") for step in names])


def _network(graph: Graph, settings: Settings, listed: dict[str, Any]) -> dict[str, Any]:
    """With the files that have changed since they were read, the count of edited rows, and the results."""
    analyzer = NetworkAnalyzer(graph, settings, listed["name"])
    stored = analyzer.opened.stored
    try:
        edits, stale, unreadable = sum(map(len, analyzer.opened.edits.values())), analyzer.stale(), None
    except WestphaliaError as error:
        edits, stale, unreadable = None, dict.fromkeys(stored.runs, "the network cannot be read"), str(error)
    return listed | {
        "changed_files": [str(path) for path in changed_files(stored.declaration)],
        "edits": edits,
        "unreadable": unreadable,
        "results": _results(stored.runs, stale, settings.network_exports(listed["name"])),
    }


def _results(runs: Mapping[str, dict[str, Any]], stale: Mapping[str, str], exports: Path) -> list[dict[str, Any]]:
    return [_decoded(run) | {"stale": stale.get(name), "folder": str(exports / name)} for name, run in runs.items()]


def _pinned(source: Source, settings: Settings) -> bool:
    """By its address, or by a file in the folder, which is taken before the publisher's."""
    if not settings.asks_publishers:
        return False
    if source.gather:  # It finds new releases beside those in the folder.
        return source.pinned
    folder = settings.folder
    return source.pinned or any(folder and mentions(file, folder, settings.home) for file in source.files.values())


def _days(since: str) -> int:
    return (datetime.now(UTC) - datetime.fromisoformat(since)).days


def _decoded(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: json.loads(value) if name in _JSON else value for name, value in sorted(properties.items())}
