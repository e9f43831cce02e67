"""Timing and weighing, and the table that the benchmarks print."""

import compileall
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import westphalia
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.reads import read_history
from westphalia.graphdb.server import LocalServer
from westphalia.settings import load_settings
from westphalia.states.history import History
from westphalia.states.reads import Reads

WESTPHALIA = [sys.executable, "-m", "westphalia"]
# As an installed package has it, even where Python is told to write no bytecode.
compileall.compile_dir(westphalia.__path__[0], quiet=1)


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


@dataclass(frozen=True)
class Home:
    path: Path
    server: LocalServer

    @property
    def program(self) -> list[object]:
        return [*WESTPHALIA, "--home", self.path]

    def history(self, reads: Reads) -> History:
        with Graph(load_settings(self.path)) as graph:
            return graph.read(lambda transaction: read_history(transaction, reads))

    def results(self) -> list[str]:
        """The summary and the scores of each analysis that has run."""
        runs = (json.loads(path.read_bytes()) for path in sorted(self.path.glob("exports/*/run.json")))
        return [f"{run['analysis']}: {run['summary']}\n{run['metrics']}" for run in runs]


@contextmanager
def scratch() -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder), LocalServer(load_settings(folder)))
        try:
            yield home
        finally:
            home.server.stop()


@contextmanager
def loaded(downloads: Path, *analyses: str) -> Iterator[Home]:
    with scratch() as home:
        command(*home.program, "load", "--from", downloads)()
        if analyses:
            command(*home.program, "analyze", *analyses)()
        yield home


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median of a few runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def command(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run([*map(str, arguments)], check=True, capture_output=True)


def weigh(arguments: list[object], server: LocalServer | None = None) -> Cost:
    """One run, with the peak of the resident memory of the command, its children and the server together."""
    started, peak, neo4j = time.perf_counter(), 0, server and server.process()
    process = psutil.Popen([*map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = {process, *process.children(recursive=True), neo4j} - {None}
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{arguments} failed")
    return Cost(time.perf_counter() - started, peak / 1e9)


def header() -> None:
    print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}\n")
    print("| Task | Measured | Target | Baseline in the same run | Ratio |\n| --- | --- | --- | --- | --- |")


def row(task: str, measured: float, target: float | None, baseline: str, against: float, unit: str = "s") -> None:
    goal = f"{target:.3g} {unit}" + (" (missed)" if measured > target else "") if target else ""
    cells = task, f"{measured:.3g} {unit}", goal, f"{baseline}: {against:.3g} {unit}", f"{measured / against:.2f}"
    print(f"| {' | '.join(cells)} |", flush=True)
