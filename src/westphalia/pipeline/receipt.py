"""The receipt of a refresh that left nothing to do. While all that it lists is as it was, the next has nothing to do.

It lists the graph's last commit by any client, the settings, the code with its plug-ins, the calendar year, and the
size and times of every file that a refresh reads or writes. It says nothing of the publishers or of PostgreSQL.
Checking it must import no source and no analysis, as that takes longer than all the rest.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import entry_points
from pathlib import Path

from westphalia import plugins, source_code
from westphalia.edits.merge import Changes
from westphalia.errors import WestphaliaError
from westphalia.files import read_record, write_if_changed
from westphalia.graphdb.graph import Graph
from westphalia.ingest import discover
from westphalia.pipeline import failures
from westphalia.pipeline.steps import Outcome, Step
from westphalia.schema.elements import Row
from westphalia.settings import Settings

FILE = "receipt.json"


class Receipt:
    """Make it before the steps run, so that an input which changes while they do is not vouched for."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._inputs = _inputs(settings)

    def outcomes(self, open_graph: Callable[[], Graph]) -> list[Outcome]:
        """What the steps would say, if the receipt holds. The graph is opened only if all else is as it was."""
        record = read_record(self._settings.home / FILE)
        holds = (
            record.get("inputs") == self._inputs
            and record["files"] == self._files(record["network_files"])
            and record["commit"] == open_graph().last_commit()
        )
        return [_as_outcome(step) for step in record["steps"]] if holds else []

    def write(self, graph: Graph, steps: Sequence[Step], outcomes: Sequence[Outcome]) -> None:
        """Unless a step failed, or has work again, as when someone edited the graph or deleted a file meanwhile.

        The files and the commit are noted before the steps are asked, so that a later change voids the receipt.
        """
        if any(outcome.stopped or outcome.error for outcome in outcomes):
            return
        by_name = {outcome.name: outcome for outcome in outcomes}
        with suppress(WestphaliaError):  # The next refresh then looks at everything, and reports what is wrong.
            commit, network_files = graph.last_commit(), _network_files(graph)
            record = {
                "inputs": self._inputs,
                "commit": commit,
                "network_files": network_files,
                "files": self._files(network_files),
                "steps": [_when_idle(by_name[step.name]) for step in steps],
            }
            if all(step.is_current(by_name[step.name].state) for step in reversed(steps)):
                write_if_changed(self._settings.home / FILE, json.dumps(record).encode())

    def _files(self, network_files: Sequence[str]) -> str:
        """Those that a refresh keeps in the home, and those of the user's networks."""
        home = self._settings.home
        # A refresh that asks the publishers looks into its downloads itself.
        folders = ["exports", "models", "raw", *([] if self._settings.asks_publishers else ["downloads"])]
        walks = (walked for folder in folders for walked in os.walk(home / folder, followlinks=True))
        kept = (Path(parent, name) for parent, _, names in walks for name in names)
        return _digest(_stamps([*kept, home / failures.FILE, *map(Path, network_files)]))


def _inputs(settings: Settings) -> str:
    offered = discover.files_in(settings.folder, settings.home) if settings.folder else []
    code = source_code.hash_of([source_code.PACKAGE])
    year = datetime.now(UTC).year
    return _digest([settings.model_dump(mode="json"), code, _plugins(settings), year, _stamps(offered)])


def _plugins(settings: Settings) -> list[object]:
    """Their code, and their options, whose defaults may follow the date. They are imported only if there are any."""
    points = [point for group in (plugins.SOURCES, plugins.ANALYSES) for point in entry_points(group=group)]
    if not points:
        return []
    from westphalia.pipeline import registry

    options, sources = registry.analysis_options(settings), registry.sources(settings)
    modules = [point.module for point in points]
    modules += [module for source in sources for module in (source.module, *source.modules_of_variables)]
    return [
        source_code.hash_of({module.partition(".")[0] for module in modules}),
        [source.name for source in sources],
        [[analysis.version, options[analysis.name].model_dump(mode="json")] for analysis in registry.ANALYSES],
    ]


def _network_files(graph: Graph) -> list[str]:
    from westphalia.graphdb.network_reads import network_nodes
    from westphalia.schema.networks import Declaration

    declarations = (Declaration.model_validate_json(node["declaration"]) for node in graph.read(network_nodes).values())
    return [str(file.path) for declaration in declarations for file in declaration.files.values() if file.path]


def _stamps(paths: Iterable[Path]) -> dict[str, list[int]]:
    """Of those that exist. The time of the last change of status moves even if that of the content is put back."""
    stamps = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[str(path)] = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return stamps


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _when_idle(outcome: Outcome) -> Row:
    """What its step says when it runs again."""
    was_done = outcome.state == "done"
    return {
        "name": outcome.name,
        "kind": outcome.kind,
        "state": "unchanged" if was_done else outcome.state,
        "detail": "" if was_done and outcome.changes is None else outcome.detail,
        "notes": () if was_done else outcome.notes,
        "counts_changes": outcome.changes is not None,
    }


def _as_outcome(step: Row) -> Outcome:
    return Outcome(
        name=step["name"],
        kind=step["kind"],
        state=step["state"],
        detail=step["detail"],
        notes=tuple(step["notes"]),
        changes=Changes() if step["counts_changes"] else None,
    )
