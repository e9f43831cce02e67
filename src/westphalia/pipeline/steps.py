"""Steps, and running them so that a failure stops only what depends on it."""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

import pandas as pd

from westphalia.edits.merge import Changes
from westphalia.errors import explain
from westphalia.output.findings import Answer

log = logging.getLogger(__name__)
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
class Step:
    name: str
    kind: Literal["source", "analysis", "publish"]
    run: Callable[[], Outcome]
    needs: Collection[str] = ()


def execute(steps: Iterable[Step], perform: Callable[[Step], Outcome] = lambda step: step.run()) -> Iterator[Outcome]:
    """Each step's outcome, in order. `perform` may raise; that is the step's failure and no other's."""
    stopped: set[str] = set()
    for step in steps:
        started = time.perf_counter()
        if causes := sorted(stopped.intersection(step.needs)):
            outcome = Outcome("blocked", f"needs {', '.join(causes)}")
        else:
            try:
                outcome = perform(step)
            except Exception as error:
                log.debug("%s failed", step.name, exc_info=True)
                outcome = Outcome("failed", explain(error), error=error)
        if outcome.stopped:
            stopped.add(step.name)
        yield replace(outcome, name=step.name, kind=step.kind, seconds=round(time.perf_counter() - started, 2))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
