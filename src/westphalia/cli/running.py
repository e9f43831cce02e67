"""Running a job: its lock, its servers and its workers. A refresh starts none of them before it knows of work."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from westphalia.cli.options import Format
from westphalia.cli.summary import Summary
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.server import LocalServer
from westphalia.pipeline.job import POSTGRESQL, Job, exclusively
from westphalia.pipeline.receipt import Receipt
from westphalia.pipeline.steps import Outcome, Step, execute, workers_for
from westphalia.settings import Settings, remember


def run_job(job: Job, settings: Settings, lasting: dict[str, Any], output: Format, *, then_stop: bool = False) -> None:
    """`lasting` are the options to remember. With `then_stop`, the local Neo4j does not outlive the job."""
    summary = Summary(settings, with_tables=bool(job.analyses), network=job.network)
    with exclusively(settings), ExitStack() as stack:
        if then_stop:
            stack.callback(LocalServer(settings).stop)
        run = _Run(job, settings, lasting, summary, stack)
        if job.is_refresh:
            run.refresh()
        else:
            run.in_part()
        if "alliances" not in summary.stopped:
            remember(settings.home, **lasting)
    summary.show(output)


class _Run:
    """What it opens stays open until `stack` closes."""

    def __init__(
        self, job: Job, settings: Settings, lasting: dict[str, Any], summary: Summary, stack: ExitStack
    ) -> None:
        self._job, self._settings, self._lasting, self._summary, self._stack = job, settings, lasting, summary, stack
        self._outcomes: list[Outcome] = []

    def in_part(self) -> None:
        """`load`, `analyze` and `publish` are no flows."""
        self._check()
        steps = self._plan()
        self._report(execute(steps, self._stack.enter_context(workers_for(steps, self._settings))))
        self._summary.put_in_order([step.name for step in steps])

    def refresh(self) -> None:
        """A Prefect server of the user's gets a flow run whatever there is to do, and sees the loads as they go."""
        settings, receipt, is_watched = self._settings, Receipt(self._settings), bool(os.environ.get("PREFECT_API_URL"))
        standing = [] if is_watched else receipt.outcomes(lambda: self._graph)
        if standing and not (settings.asks_publishers or settings.publish_to):
            self._report(standing)
            return
        from westphalia.flows.server import prefect_server

        self._check()
        until_ready = None if standing else self._stack.enter_context(prefect_server(settings.home))
        steps = self._plan()
        loads = [step for step in steps if step.kind == "source"]
        if not is_watched:
            self._report(execute(loads))
            self._summary.tell_panels_work()
        if standing and not any(outcome.error for outcome in self._outcomes) and receipt.outcomes(lambda: self._graph):
            self._report(outcome for outcome in standing[len(loads) :] if outcome.name != POSTGRESQL)
            self._report(execute(step for step in steps if step.name == POSTGRESQL))
            return
        until_ready = until_ready or self._stack.enter_context(prefect_server(settings.home))
        from westphalia.flows.refresh import run_refresh

        def report(outcome: Outcome) -> None:
            self._report([outcome])
            if outcome.name == loads[-1].name:
                self._summary.tell_panels_work()

        until_ready()
        run_refresh(steps, settings, report, ended=list(self._outcomes))
        self._summary.put_in_order([step.name for step in steps])
        receipt.write(self._graph, steps, self._outcomes)

    @cached_property
    def _graph(self) -> Graph:
        return self._stack.enter_context(Graph(self._settings))

    def _check(self) -> None:
        from westphalia.flows.cluster import on_cluster
        from westphalia.pipeline.plan import check

        self._stack.enter_context(on_cluster(self._settings))
        check(self._job, self._settings)

    def _plan(self) -> Sequence[Step]:
        from westphalia.pipeline.plan import plan

        steps = plan(self._job, self._graph, self._settings)
        remember(self._settings.home, **{name: value for name, value in self._lasting.items() if name != "alliances"})
        return steps

    def _report(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            self._outcomes.append(outcome)
            self._summary.add(outcome)
