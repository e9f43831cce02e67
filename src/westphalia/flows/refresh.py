"""The flow `refresh`: a task per step, an artifact that says what came of each, and one for a step's news."""

from collections.abc import Callable, Sequence

from prefect import flow, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas import State
from prefect.events.worker import EventsWorker
from prefect.states import Completed, Failed

from westphalia.pipeline.steps import Outcome, Step, execute
from westphalia.words import count


def run_refresh(steps: Sequence[Step], report: Callable[[Outcome], None]) -> None:
    state = flow(name="refresh", persist_result=False)(lambda: run_steps(steps, report))(return_state=True)
    EventsWorker.drain_all()  # Tasks report through events, and the server may be about to stop.
    if isinstance(state.data, BaseException):
        raise state.data


def run_steps(steps: Sequence[Step], report: Callable[[Outcome], None]) -> State:
    """Within a flow. Neither it nor a task takes parameters, so no setting or password reaches Prefect's database."""

    def as_task(step: Step) -> Outcome:
        return task(name=step.name, tags=[step.kind], cache_policy=NO_CACHE, persist_result=False)(lambda: step.run())()

    outcomes = []
    for outcome in execute(steps, as_task):
        report(outcome)
        outcomes.append(outcome)
    done = count(sum(outcome.state == "done" for outcome in outcomes), "step")
    create_table_artifact([_row(outcome) for outcome in outcomes], "refresh", f"{done} redone.")
    for outcome in outcomes:
        if outcome.news is not None and len(outcome.news):
            description = f"{count(len(outcome.news), 'new row')}. {outcome.detail}"
            create_table_artifact(outcome.news.to_dict("records"), outcome.name.replace("_", "-"), description)
    stopped = [outcome.name for outcome in outcomes if outcome.stopped]
    return Failed(message=f"Not done: {', '.join(stopped)}") if stopped else Completed(message=f"{done} redone.")


def _row(outcome: Outcome) -> dict[str, object]:
    changed = outcome.changes if outcome.changes and outcome.state == "done" else ""
    return {
        "step": outcome.name,
        "state": outcome.state,
        "changes": str(changed),
        "detail": outcome.told or outcome.standing,
        "seconds": outcome.seconds,
    }
