"""What a command asks for, and the lock that lets one job run in a home at a time."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from filelock import FileLock, Timeout

from westphalia.errors import WestphaliaError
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
POSTGRESQL = "postgresql"
"""The name of the step that publishes there."""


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
