"""Processes that compute side by side, and end with this one however it ends.

A pool of `concurrent.futures` or loky cannot do that: its workers outlive a killed parent, and the death of one fails
the work of all. These end when their standard input closes. They are processes because torch has one seed in each.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import Any, Self, TypeVar

import cloudpickle
import psutil

from westphalia.errors import WestphaliaError, explain
from westphalia.interpreter import tune_this_process

T = TypeVar("T")
MOST = 2
"""Each grows to 2 or 3 GB on the real data, and the long analyses have threads of their own."""
LARGEST_KEPT = 1.2e9
"""Bytes. A process does not give back what a large analysis took, and a new one costs only its imports."""


class Workers:
    """A process starts when there is work for it, and keeps its imports for the next unless it has grown large."""

    def __init__(self, count: int = MOST) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(count)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._threads.shutdown()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """At most `count` at a time. A failure comes back as a `WestphaliaError`, and what it logs is logged here."""
        return self._threads.submit(self._ask, self._idle.pop() if self._idle else self._start(), work)

    def stop(self) -> None:
        """Also those that are at work."""
        for process in self._processes:
            process.kill()
            process.wait()
        self._processes, self._idle = [], []

    def _start(self) -> subprocess.Popen[bytes]:
        # In a session of its own, so that Ctrl-C reaches this process alone.
        command = [sys.executable, "-P", "-m", __name__]
        # OpenMP's and BLAS's idle threads spin, on the core that the other process needs.
        environment = {"OMP_NUM_THREADS": "1"} | dict(os.environ)
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._processes.append(process)
        return process

    def _ask(self, process: subprocess.Popen[bytes], work: Callable[[], T]) -> T:
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(cloudpickle.dumps(work), process.stdin)
            process.stdin.flush()
            while isinstance(answer := pickle.load(process.stdout), logging.LogRecord):
                _pass_on(answer)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise WestphaliaError(
                f"Its process ended with the code {process.wait()}. The machine may have run out of memory."
            ) from None
        if psutil.Process(process.pid).memory_info().rss > LARGEST_KEPT:
            process.kill()
        else:
            self._idle.append(process)
        if isinstance(answer, WestphaliaError):
            raise answer
        return pickle.loads(answer)


def _pass_on(record: logging.LogRecord) -> None:
    """This process's levels and filters decide whether a worker's message or warning is shown."""
    logger = logging.getLogger(record.name)
    if record.name == "py.warnings":
        warnings.warn(record.getMessage(), stacklevel=1)
    elif logger.isEnabledFor(record.levelno):
        logger.handle(record)


def _serve() -> None:
    tune_this_process()
    requests: SimpleQueue[bytes] = SimpleQueue()
    answers: SimpleQueue[Any] = SimpleQueue()
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the answers.

    def receive() -> None:
        requests.put(pickle.load(incoming))

    def send() -> None:
        pickle.dump(answers.get(), outgoing)
        outgoing.flush()

    def while_the_parent_lives(transfer: Callable[[], None]) -> None:
        with suppress(Exception):
            while True:
                transfer()
        os._exit(0)

    for transfer in (receive, send):
        threading.Thread(target=while_the_parent_lives, args=[transfer], daemon=True).start()
    logging.getLogger().addHandler(QueueHandler(answers))
    logging.captureWarnings(True)
    log = logging.getLogger("westphalia")
    log.setLevel(logging.DEBUG)
    while True:
        try:
            answers.put(cloudpickle.dumps(pickle.loads(requests.get())()))
        except Exception as error:
            log.debug("A worker failed", exc_info=True)
            answers.put(WestphaliaError(explain(error)))


if __name__ == "__main__":
    _serve()
