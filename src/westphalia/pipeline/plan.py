"""The steps of a job, in order, and the lock that lets one job run in a home at a time."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from filelock import FileLock, Timeout

from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog
from westphalia.graphdb.copy import Copy
from westphalia.graphdb.corrections import follow_corrections
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.network_reads import called, network_nodes, network_runs
from westphalia.ingest import discover
from westphalia.ingest.user_grid import slug
from westphalia.pipeline import network_methods, registry
from westphalia.pipeline.analyzing import analyze
from westphalia.pipeline.failures import note_failure, watched
from westphalia.pipeline.loading import Loader
from westphalia.pipeline.network_analyzing import NetworkAnalyzer
from westphalia.pipeline.network_storing import read_again
from westphalia.pipeline.publishing import publish, publish_to_postgres
from westphalia.pipeline.steps import Step
from westphalia.publish.postgres import check_address
from westphalia.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """None leaves a stage out, and no names means all of it."""

    sources: Sequence[str] | None = None
    analyses: Sequence[str] | None = None
    publish: bool = False
    force: bool = False
    restore: bool = False
    accept: bool = False
    """Also a release with far fewer rows than the last."""
    network: str | None = None
    """The user's network that the analyses are of, in place of the states."""

    @property
    def is_refresh(self) -> bool:
        return replace(self, accept=False) == REFRESH


REFRESH = Job(sources=(), analyses=(), publish=True)


@contextmanager
def exclusively(settings: Settings, what: str = "refresh", *, wait: bool = False) -> Iterator[None]:
    """The operating system frees the lock when its holder dies, so it cannot go stale."""
    settings.home.mkdir(parents=True, exist_ok=True)
    lock = FileLock(settings.home / f"{what}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        busy = f"Another {what} is already running in {settings.home}."
        if not wait:
            raise WestphaliaError(f"{busy} Try again when it ends.") from None
        log.warning("%s Waiting for it to end.", busy)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def check(job: Job, settings: Settings) -> None:
    """Refuse what can be refused before a server is started."""
    registry.analysis_options(settings)
    if job.publish and settings.publish_to is not None:
        check_address(settings.publish_to.get_secret_value())
    if job.network or job.is_refresh:
        network_methods.check_settings(settings)
    analyses = list(network_methods.ANALYSES) if job.network else [analysis.name for analysis in registry.ANALYSES]
    registry.select("analysis", analyses, job.analyses or ())
    sources = registry.sources(settings)
    for name in job.sources or ():
        code = name.upper().removeprefix("WORLDBANK:")
        if "." in code and code not in settings.indicators:
            raise WestphaliaError(f"To load the World Bank series {code}, add it to the setting `indicators`.")
    registry.select("source", [source.name for source in sources], job.sources or ())
    if job.restore and not job.sources:
        raise WestphaliaError("--restore discards your corrections, so name the sources that it is for.")
    if job.sources is None or job.restore or not (folder := settings.folder):
        return
    if settings.download:  # The publishers and the kept copies can do without the folder.
        return
    if not folder.is_dir():
        raise WestphaliaError(f"{folder} is not a folder. Name one with --from DIR, or pass --download.")
    if not any(discover.mentions(file, folder, settings.home) for source in sources for file in source.files.values()):
        raise WestphaliaError(
            f"{folder} holds no file of any source. Files keep their publishers' names, such as statelist2024.csv. "
            "Name another folder with --from DIR, or pass --download."
        )


def plan(job: Job, graph: Graph, settings: Settings) -> list[Step]:
    follow_corrections(graph)  # A load has to find whole rows where the user has corrected a part.
    copy = Copy()
    if job.is_refresh:
        copy.take(graph)
        note_failure(settings.home, "refresh", None)
    steps = [] if job.sources is None else _loads(job.sources, job, graph, settings)
    networks = graph.read(network_nodes)
    if job.sources is not None and not job.sources:
        steps += [Step(f"network:{name}", "source", partial(read_again, graph, name)) for name in networks]
    if job.network:
        if unused := [name for name in settings.networks if slug(name) not in networks]:
            log.warning("The settings have options for [networks.%s], and there is no such network.", unused[0])
        steps += _network_analyses(called(job.network, networks), job.analyses or (), job, graph, settings)
    elif job.analyses is not None:
        options = registry.analysis_options(settings)
        chosen = registry.select("analysis", list(options), job.analyses)
        # A source that fails keeps its last good data, so only one that was never loaded can block an analysis.
        loaded = set(graph.read(catalog.sources))
        for analysis in (analysis for analysis in registry.ANALYSES if analysis.name in chosen):
            run = partial(analyze, graph, copy, settings, analysis, options[analysis.name], force=job.force)
            needs = analysis.reads(options[analysis.name]).owners - set(analysis.dispensable) - loaded
            steps.append(Step(analysis.name, "analysis", run, needs))
    for name in networks if job.is_refresh else ():
        if run_before := list(graph.read(partial(network_runs, name=name))):
            steps += _network_analyses(name, run_before, job, graph, settings)
    if job.publish:
        steps.append(Step("publish", "publish", partial(publish, graph, copy, settings)))
    if job.publish and settings.publish_to:
        steps.append(Step("postgresql", "publish", partial(publish_to_postgres, settings), ["publish"]))
    return [replace(step, run=partial(watched, settings.home, step.name, step.run)) for step in steps]


def _network_analyses(network: str, names: Sequence[str], job: Job, graph: Graph, settings: Settings) -> list[Step]:
    """The topology comes first wherever another builds on it. If it fails, that one makes its own."""
    analyzer, analyses = NetworkAnalyzer(graph, settings, network), network_methods.ANALYSES
    chosen = registry.select("analysis", list(analyses), names)
    implied = ["topology"] if "topology" not in chosen and any(analyses[name].uses_topology for name in chosen) else []
    return [
        Step(f"{network}:{name}", "analysis", partial(analyzer.analyze, name, force=job.force and name in chosen))
        for name in (*implied, *chosen)
    ]


def _loads(names: Sequence[str], job: Job, graph: Graph, settings: Settings) -> list[Step]:
    """No load needs another to succeed: against a state list that failed, the last good one serves."""
    sources, loader, loaded = (
        registry.sources(settings),
        Loader(graph, settings, accept=job.accept),
        graph.read(catalog.sources),
    )
    chosen = registry.select("source", [source.name for source in sources], names)
    steps = []
    for source in sources:
        if source.name in chosen and (names or source.name in loaded or not source.optional):
            # Naming `worldbank` asks for the series that are there, and naming one source demands it.
            required = any(registry.select("source", chosen, [name]) == [source.name] for name in names)
            run = partial(loader.restore, source) if job.restore else partial(loader.load, source, required=required)
            steps.append(Step(source.name, "source", run))
        elif source.name in loaded and set(source.builds_on) & set(chosen):
            steps.append(Step(source.name, "source", partial(loader.revisit, source)))
    return steps
