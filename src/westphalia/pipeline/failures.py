"""Which steps failed when they last ran. That is kept in the home, as the graph itself may have been the cause."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from westphalia.errors import WestphaliaError, explain
from westphalia.files import read_record, write_if_changed
from westphalia.pipeline.steps import Computation, Outcome, now
from westphalia.schema.elements import Row

T = TypeVar("T", bound=Outcome | Computation)
FILE = "failures.json"


def read_failures(home: Path) -> dict[str, Row]:
    """By step: `since`, and the latest `cause`."""
    return read_record(home / FILE)


def note_failure(home: Path, name: str, error: Exception | None) -> None:
    """None clears the step's last."""
    failures = read_failures(home)
    if error:
        failures[name] = {"since": failures.get(name, {}).get("since", now()), "cause": explain(error)}
    if error or failures.pop(name, None):
        with suppress(WestphaliaError):  # On a full disk the step's own error says more.
            write_if_changed(home / FILE, json.dumps(failures, indent=2).encode())


def watched(home: Path, name: str, run: Callable[[], T]) -> T:
    """A source that is merely kept is as stale as it was."""
    try:
        outcome = run()
    except Exception as error:
        note_failure(home, name, error)
        raise
    if isinstance(outcome, Computation):
        finish = outcome.finish
        return replace(outcome, finish=lambda computed: watched(home, name, partial(finish, computed)))
    if outcome.error or outcome.state in {"done", "unchanged"}:
        note_failure(home, name, outcome.error)
    return outcome
