"""The refresh as a Prefect deployment. Each run is a process of its own, which reads the settings anew."""

import asyncio
import hashlib
import os
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import cast
from uuid import UUID

import httpx
from prefect import flow
from prefect.client.schemas import State
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments import run_deployment
from prefect.exceptions import PrefectException
from prefect.runner import Runner
from prefect.server.schemas.schedules import CronSchedule as ServerSchedule
from prefect.states import Failed
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from westphalia.errors import WestphaliaError, explain
from westphalia.flows.cluster import on_cluster
from westphalia.flows.refresh import run_steps
from westphalia.graphdb.graph import Graph
from westphalia.pipeline.failures import note_failure
from westphalia.pipeline.job import REFRESH, exclusively
from westphalia.pipeline.plan import check, plan
from westphalia.pipeline.receipt import Receipt
from westphalia.pipeline.steps import Outcome, now
from westphalia.settings import Settings, load_settings


@flow(name="refresh", persist_result=False)
def scheduled_refresh() -> State:
    """It waits for a job that was started by hand to end."""
    home = Path(os.environ["WESTPHALIA_HOME"])
    outcomes: list[Outcome] = []

    def report(outcome: Outcome) -> None:
        outcomes.append(outcome)
        _tell(outcome)

    try:
        settings = load_settings(home)
        with exclusively(settings, wait=True), on_cluster(settings):
            check(REFRESH, settings)
            receipt = Receipt(settings)
            with Graph(settings) as graph:
                steps = plan(REFRESH, graph, settings)
                state = run_steps(steps, settings, report)
                receipt.write(graph, steps, outcomes)
    except Exception as error:
        note_failure(home, "refresh", error)
        state = Failed(message=explain(error))
    print(f"{now()}  {state.message}", file=sys.stderr, flush=True)
    return state


def _tell(outcome: Outcome) -> None:
    if outcome.state != "unchanged":
        print(f"{now()}  {outcome.state:<10}{outcome.name}: {outcome.told}", file=sys.stderr, flush=True)


def cron_schedule(cron: str, timezone: str) -> tuple[CronSchedule, datetime]:
    """With its next time."""
    try:
        schedule = CronSchedule(cron=cron, timezone=timezone)
        return schedule, asyncio.run(ServerSchedule(cron=cron, timezone=timezone).get_dates(1))[0]
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("timezone",):
            raise WestphaliaError(f"{timezone!r} is no time zone such as UTC or Europe/Oslo.") from None
    except (ValueError, IndexError):
        pass
    raise WestphaliaError(f'{cron!r} is no cron expression with a next time. "0 3 * * 1" is every Monday at 03:00.')


def serve(settings: Settings, schedule: CronSchedule, *, at_once: bool, ready: Callable[[], None]) -> None:
    """Until it is interrupted, which pauses the schedule. A run that is due waits for the one before it."""
    runner, home = Runner(name="westphalia", limit=1), settings.home
    # Homes that share a Prefect server must not take each other's runs.
    name = f"home-{hashlib.sha256(bytes(home)).hexdigest()[:8]}"
    try:
        deployment = runner.add_flow(
            scheduled_refresh,
            name=name,
            schedules=[schedule],
            description=f"The refresh of {home}.",
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        if at_once:
            run_deployment(cast(UUID, deployment), timeout=0)
    except (httpx.HTTPError, PrefectException, RuntimeError) as error:
        raise WestphaliaError(f"Prefect's server did not take the deployment: {error}") from None
    ready()
    asyncio.run(runner.start())
