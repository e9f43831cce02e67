"""The steps of a job, in order."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from westphalia.analytics.analysis import Analysis
from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog
from westphalia.graphdb.corrections import follow_corrections
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.network_reads import called, network_nodes, network_runs
from westphalia.ingest import discover
from westphalia.ingest.spelling import slug
from westphalia.pipeline import network_methods, registry
from westphalia.pipeline.analyzing import analyze, is_current
from westphalia.pipeline.copies import Copies
from westphalia.pipeline.failures import note_failure, watched
from westphalia.pipeline.job import POSTGRESQL, Job
from westphalia.pipeline.loading import Loader
from westphalia.pipeline.network_analyzing import NetworkAnalyzer
from westphalia.pipeline.network_storing import changed_files, read_again
from westphalia.pipeline.publishing import publish, publish_to_postgres
from westphalia.pipeline.steps import Outcome, State, Step
from westphalia.publish.postgres import check_address
from westphalia.publish.publication import is_published, last_publication
from westphalia.schema.networks import Declaration
from westphalia.settings import Settings
from westphalia.states.catalogue import built_in
from westphalia.states.reads import Reads
from westphalia.states.variables import reads_of

log = logging.getLogger(__name__)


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
    copies = Copies(graph, shared=job.is_refresh)
    if job.is_refresh:
        note_failure(settings.home, "refresh", None)
    steps = [] if job.sources is None else _loads(job.sources, job, graph, settings)
    networks = graph.read(network_nodes)
    if job.sources is not None and not job.sources:
        steps += [_network_load(name, graph) for name in networks]
    if job.network:
        if unused := [name for name in settings.networks if slug(name) not in networks]:
            log.warning("The settings have options for [networks.%s], and there is no such network.", unused[0])
        steps += _network_analyses(called(job.network, networks), job.analyses or (), job, graph, settings)
    elif job.analyses is not None:
        steps += _analyses(job.analyses, job, graph, copies, settings)
    for name in networks if job.is_refresh else ():
        if run_before := list(graph.read(partial(network_runs, name=name))):
            steps += _network_analyses(name, run_before, job, graph, settings)
    if job.publish:
        steps.append(_publication(graph, copies, settings))
    if job.publish and settings.publish_to:
        steps.append(Step(POSTGRESQL, "publish", partial(publish_to_postgres, settings), ["publish"]))
    return [replace(step, run=partial(watched, settings.home, step.name, step.run)) for step in steps]


def _analyses(names: Sequence[str], job: Job, graph: Graph, copies: Copies, settings: Settings) -> list[Step]:
    options = registry.analysis_options(settings)
    chosen = registry.select("analysis", list(options), names)
    analyses = [analysis for analysis in registry.ANALYSES if analysis.name in chosen]
    reads = {analysis.name: analysis.reads(options[analysis.name]) for analysis in analyses}
    # A source that fails keeps its last good data, so only one that was never loaded can block an analysis.
    loaded = set(graph.read(catalog.sources))

    def step(analysis: Analysis[Any]) -> Step:
        name, owners = analysis.name, reads[analysis.name].owners
        return Step(
            name=name,
            kind="analysis",
            run=lambda: analyze(graph, copies.for_analysis(), settings, analysis, options[name], force=job.force),
            needs=owners - set(analysis.dispensable) - loaded,
            follows=predecessors(name, reads),
            weight=len(owners),
            is_current=lambda _: is_current(graph, copies.latest(), settings, analysis, options[name]),
        )

    return [step(analysis) for analysis in analyses]


def predecessors(name: str, reads: Mapping[str, Reads]) -> set[str]:
    """The earlier analyses that have to end before this one begins, if it is to give what it gives in its turn.

    Those are the ones whose results it reads, and those that read its last result.
    """
    earlier = takewhile(lambda other: other != name, reads)
    return {other for other in earlier if _may_read(reads[name], other) or _may_read(reads[other], name)}


def _may_read(reads: Reads, analysis: str) -> bool:
    """A variable that nobody declares may be made from any analysis's result."""
    declared = [variable for variable in built_in().declared() if variable.name in reads.variables]
    undeclared = set(reads.variables) - {variable.name for variable in declared}
    return bool(undeclared) or analysis in reads.owners | reads_of(declared).owners


def _publication(graph: Graph, copies: Copies, settings: Settings) -> Step:
    commits = []

    def run() -> Outcome:
        copy = copies.latest()
        commits.append(copies.commit)
        return publish(graph, copy, settings)

    def still_stands(state: State) -> bool:
        is_whole = state == "skipped" or is_published(
            settings.exports, last_publication(settings.exports).get("id", "")
        )
        return is_whole and commits == [graph.last_commit()]

    return Step("publish", "publish", run, is_current=still_stands)


def _network_load(name: str, graph: Graph) -> Step:
    def has_same_files(_: State) -> bool:
        declaration = Declaration.model_validate_json(graph.read(network_nodes)[name]["declaration"])
        return not changed_files(declaration)

    return Step(f"network:{name}", "source", partial(read_again, graph, name), is_current=has_same_files)


def _network_analyses(network: str, names: Sequence[str], job: Job, graph: Graph, settings: Settings) -> list[Step]:
    """The topology comes first wherever another builds on it. If it fails, that one makes its own."""
    analyzer, analyses = NetworkAnalyzer(graph, settings, network), network_methods.ANALYSES
    chosen = registry.select("analysis", list(analyses), names)
    implied = ["topology"] if "topology" not in chosen and any(analyses[name].uses_topology for name in chosen) else []
    return [
        Step(
            name=f"{network}:{name}",
            kind="analysis",
            run=partial(analyzer.analyze, name, force=job.force and name in chosen),
            is_current=partial(analyzer.is_current, name),
        )
        for name in (*implied, *chosen)
    ]


def _loads(names: Sequence[str], job: Job, graph: Graph, settings: Settings) -> list[Step]:
    """No load needs another to succeed: against a state list that failed, the last good one serves."""
    sources, loaded = registry.sources(settings), graph.read(catalog.sources)
    chosen = registry.select("source", [source.name for source in sources], names)
    wanted = {source.name for source in sources if names or source.name in loaded or not source.optional} & set(chosen)
    upcoming = [source for source in sources if source.name in wanted and source.name not in loaded]
    loader, steps = Loader(graph, settings, accept=job.accept, upcoming=upcoming), []
    for source in sources:
        if source.name in wanted:
            # Naming `worldbank` asks for the series that are there, and naming one source demands it.
            required = any(registry.select("source", chosen, [name]) == [source.name] for name in names)
            run = partial(loader.restore, source) if job.restore else partial(loader.load, source, required=required)
            steps.append(Step(source.name, "source", run, is_current=partial(loader.is_current, source)))
        elif source.name in loaded and set(source.builds_on) & set(chosen):
            steps.append(Step(source.name, "source", partial(loader.revisit, source)))
    return steps
