"""Steps, and running them so that a failure stops only what depends on it."""

import logging
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile
from typing import Any, Literal, TypeVar

import pandas as pd

from westphalia.edits.merge import Changes
from westphalia.errors import explain
from westphalia.output.findings import Answer
from westphalia.pipeline.workers import Workers
from westphalia.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")
State = Literal["done", "unchanged", "kept", "missing", "skipped", "blocked", "failed"]
"""`kept` and `missing`: a source that was not offered or not delivered, with and without earlier data.
`skipped`: its input was never loaded. `blocked`: its input failed in this run."""


@dataclass(frozen=True)
class Outcome:
    state: State
    detail: str = ""
    changes: Changes | None = None
    notes: tuple[str, ...] = ()
    shown: Sequence[pd.DataFrame] = ()
    news: pd.DataFrame | None = None
    """What a result has that the last one lacked, for those who watch a schedule."""
    standing: str = ""
    """The summary of a result that did not have to be computed again."""
    answer: Answer | None = None
    """Of an analysis that ran."""
    error: Exception | None = None
    """Why it failed, or why an earlier copy had to do."""
    name: str = ""
    kind: str = ""
    seconds: float = 0

    @property
    def told(self) -> str:
        """The detail, with the reason why an earlier copy had to do."""
        return f"{self.detail}. {self.error}" if self.error and not self.stopped else self.detail

    @property
    def stopped(self) -> bool:
        """It should have run, and did not finish."""
        return self.state in {"blocked", "failed"}


@dataclass(frozen=True)
class Computation:
    """The rest of a step whose long part needs no graph, so that another process can do it."""

    compute: Callable[[], Any]
    """It is pickled, and so is what it returns."""
    finish: Callable[[Callable[[], Any]], Outcome]
    """Takes a function that returns what was computed, or raises why that failed."""


@dataclass(frozen=True)
class Step:
    name: str
    kind: Literal["source", "analysis", "publish"]
    run: Callable[[], Outcome | Computation]
    needs: Collection[str] = ()
    """The steps whose failure blocks it."""
    follows: Collection[str] | None = None
    """If given, it may run beside any of its neighbours that give this too, but for the ones named."""
    weight: int = 0
    """A guess at how long it takes, relative to its neighbours."""
    is_current: Callable[[State], bool] = lambda _: True
    """Asked after the job, with the state that it ended in: whether running it again would find no work."""


def workers_for(steps: Sequence[Step], settings: Settings) -> AbstractContextManager[Workers | None]:
    """None if they would gain nothing: for one analysis, on one core, or where a cluster does the computing."""
    are_several = sum(step.follows is not None for step in steps) > 1
    return Workers() if are_several and os.cpu_count() != 1 and not settings.dask_scheduler else nullcontext()


def execute(
    steps: Iterable[Step],
    workers: Workers | None = None,
    *,
    ended: Sequence[Outcome] = (),
    on_start: Callable[[Step], None] = lambda _: None,
) -> Iterator[Outcome]:
    """Each step's outcome, as it ends. An error is that step's failure and no other's. `ended` are not run again.

    Without `workers` they run in order. With them, computations run side by side, while all reading and writing stays
    in the caller's thread, where Ctrl-C reaches it.
    """
    waiting = [step for step in steps if step.name not in {outcome.name for outcome in ended}]
    started, stopped = {}, {outcome.name for outcome in ended if outcome.stopped}
    running: dict[Future[Any], tuple[Step, Computation]] = {}
    while waiting or running:
        step = _next(waiting, [step for step, _ in running.values()], workers.count) if workers else waiting[0]
        if step:
            waiting.remove(step)
            started[step.name] = time.perf_counter()
            if causes := sorted(stopped.intersection(step.needs)):
                outcome: Outcome | Computation = Outcome("blocked", f"needs {', '.join(causes)}")
            else:
                on_start(step)
                outcome = _attempt(step, step.run)
            if isinstance(outcome, Computation):
                if workers:
                    running[workers.submit(outcome.compute)] = step, outcome
                    continue
                outcome = _attempt(step, partial(outcome.finish, outcome.compute))
        else:
            future = next(as_completed(running))
            step, computation = running.pop(future)
            outcome = _attempt(step, partial(computation.finish, future.result))
        if workers and not running and all(later.follows is None for later in waiting):
            workers.stop()  # The steps that remain can use their memory.
        if outcome.stopped:
            stopped.add(step.name)
        seconds = round(time.perf_counter() - started[step.name], 2)
        yield replace(outcome, name=step.name, kind=step.kind, seconds=seconds)


def _next(waiting: Sequence[Step], running: Sequence[Step], places: int) -> Step | None:
    """The step to begin now, if any: first one that others follow, and then the longest, so that none ends alone."""
    neighbours = list(takewhile(lambda step: step.follows is not None, waiting))
    if not neighbours:
        return None if running else waiting[0]
    unfinished = {step.name for step in (*neighbours, *running)}
    awaited = {name for step in neighbours for name in step.follows or ()}
    ready = [step for step in neighbours if unfinished.isdisjoint(step.follows or ())]
    if not ready or len(running) >= places:
        return None
    return max(ready, key=lambda step: (step.name in awaited, step.weight))


def _attempt(step: Step, work: Callable[[], T]) -> T | Outcome:
    try:
        return work()
    except Exception as error:
        log.debug("%s failed", step.name, exc_info=True)
        return Outcome("failed", explain(error), error=error)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
