"""The flow `refresh`: a task per step, an artifact that says what came of each, and one for a step's news."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Self

from prefect import flow, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas import State
from prefect.events.worker import EventsWorker
from prefect.futures import PrefectFuture, wait
from prefect.states import Completed, Failed

from westphalia.errors import WestphaliaError
from westphalia.pipeline.steps import Outcome, Step, execute, workers_for
from westphalia.settings import Settings
from westphalia.words import count


def run_refresh(
    steps: Sequence[Step], settings: Settings, report: Callable[[Outcome], None], ended: Sequence[Outcome]
) -> None:
    """`ended` are the outcomes of the steps that ran while Prefect's server was starting."""
    refresh = flow(name="refresh", persist_result=False)(lambda: run_steps(steps, settings, report, ended))
    state = refresh(return_state=True)
    EventsWorker.drain_all()  # Tasks report through events, and the server may be about to stop.
    if isinstance(state.data, BaseException):
        raise state.data


def run_steps(
    steps: Sequence[Step], settings: Settings, report: Callable[[Outcome], None], ended: Sequence[Outcome] = ()
) -> State:
    """Within a flow. Neither it nor a task takes parameters, so no setting or password reaches Prefect's database."""
    by_name = {outcome.name: outcome for outcome in ended}
    with _Tasks() as tasks, workers_for(steps, settings) as workers:
        for outcome in (outcome for outcome in ended if outcome.state != "blocked"):
            tasks.begin(outcome)
            tasks.end(outcome)
        for outcome in execute(steps, workers, ended=ended, on_start=tasks.begin):
            tasks.end(outcome)
            report(outcome)
            by_name[outcome.name] = outcome
    outcomes = [by_name[step.name] for step in steps]
    done = count(sum(outcome.state == "done" for outcome in outcomes), "step")
    create_table_artifact([_row(outcome) for outcome in outcomes], "refresh", f"{done} redone.")
    for outcome in outcomes:
        if outcome.news is not None and len(outcome.news):
            description = f"{count(len(outcome.news), 'new row')}. {outcome.detail}"
            create_table_artifact(outcome.news.to_dict("records"), outcome.name.replace("_", "-"), description)
    stopped = [outcome.name for outcome in outcomes if outcome.stopped]
    return Failed(message=f"Not done: {', '.join(stopped)}") if stopped else Completed(message=f"{done} redone.")


class _Tasks:
    """A task for each step, which lasts as long as the step and ends as it does.

    The steps themselves stay out of Prefect's threads, which Ctrl-C does not reach.
    """

    def __init__(self) -> None:
        self._ends: dict[str, Future[None]] = {}
        self._runs: list[PrefectFuture[None]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for end in self._ends.values():
            end.set_exception(WestphaliaError("The refresh was interrupted."))
        wait(self._runs)

    def begin(self, step: Step | Outcome) -> None:
        end = self._ends[step.name] = Future()
        as_task = task(name=step.name, tags=[step.kind], cache_policy=NO_CACHE, persist_result=False)
        self._runs.append(as_task(lambda: end.result()).submit())

    def end(self, outcome: Outcome) -> None:
        """A step that was blocked has no task."""
        if not (end := self._ends.pop(outcome.name, None)):
            return
        if outcome.state == "failed":
            end.set_exception(outcome.error)
        else:
            end.set_result(None)


def _row(outcome: Outcome) -> dict[str, object]:
    changed = outcome.changes if outcome.changes and outcome.state == "done" else ""
    return {
        "step": outcome.name,
        "state": outcome.state,
        "changes": str(changed),
        "detail": outcome.told or outcome.standing,
        "seconds": outcome.seconds,
    }
