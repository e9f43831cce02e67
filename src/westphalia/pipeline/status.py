"""What is in the graph, how old it is, and where the user and a publisher disagree."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.overrides import open_conflicts
from westphalia.ingest.discover import mentions
from westphalia.ingest.source import Source
from westphalia.pipeline import registry
from westphalia.pipeline.failures import read_failures
from westphalia.pipeline.survey import survey
from westphalia.settings import Settings, origins

_JSON = {"files", "columns", "parameters", "input_hashes", "metrics"}


def status(graph: Graph, settings: Settings) -> dict[str, Any]:
    found = survey(graph, settings)
    sources, runs, conflicts = graph.read(lambda tx: (catalog.sources(tx), catalog.runs(tx), open_conflicts(tx)))
    declared = registry.sources(settings)
    expected = [source.name for source in declared if not source.optional]
    pinned = {source.name for source in declared if _pinned(source, settings)}
    steps = {"refresh", "publish", *expected, *sources, *(analysis.name for analysis in registry.ANALYSES)}
    steps |= {"postgresql"} if settings.publish_to else set()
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
        "results": [_decoded(run) | {"stale": found.stale.get(name)} for name, run in runs.items()],
        "edits": found.edits,
        "unreadable": found.unreadable,
        "failures": [{"step": name, **failure} for name, failure in failures.items()],
        "conflicts": [asdict(conflict) for conflict in conflicts],
    }


def _pinned(source: Source, settings: Settings) -> bool:
    """By its address, or by a file in the folder, which is taken before the publisher's."""
    if not settings.asks_publishers:
        return False
    folder = settings.folder
    return source.pinned or any(folder and mentions(file, folder, settings.home) for file in source.files.values())


def _days(since: str) -> int:
    return (datetime.now(UTC) - datetime.fromisoformat(since)).days


def _decoded(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: json.loads(value) if name in _JSON else value for name, value in sorted(properties.items())}
