"""Each method's time and memory on simulated networks of 200 and 2,000 units. It needs no data, and no database.

uv run python benchmarks/scaling.py [NAME…]
uv run python benchmarks/scaling.py limits    # at the limits that memory sets, which takes 16 GB

Each run is a process of its own. Neither the imports nor the simulation count, and the memory is what the call adds to
its process at the peak.
"""

import multiprocessing
import os
import platform
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from math import comb
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from westphalia import TemporalNetwork, Variable, WestphaliaError, methods
from westphalia.methods.graph_networks import FACTORS
from westphalia.methods.limits import LIMITS
from westphalia.network.examples import legislature_frames
from westphalia.network.temporal import MOST_UNITS

SMALL, LARGE = 200, 2000
WARM_UP = 30
NEIGHBOURS = 24
PROCESSES = multiprocessing.get_context("forkserver")
PAIR = ("member1", "member2")
Frames = tuple[pd.DataFrame, pd.DataFrame]
GIVEN_TOPOLOGY = [
    Variable(
        name=name,
        meaning=name,
        level="period",
        role="covariate",
        values=lambda period: np.array(1.0 + period.position % 2),
    )
    for name in ("topology_class", "persistence_entropy", *FACTORS)
]
"""So that `classes` does not run `topology`, which has a row and a limit of its own."""


def sparse_legislature(units: int, periods: int) -> Frames:
    """The example legislature, in which only members from nearby districts have a `tie`, or else are `rivals`.

    At any size a member has about `NEIGHBOURS` such others, and a tie with about ten of them. Every pair has a row.
    `affinity` is an amount as `ame` models it, with the districts as the latent positions.
    """
    pairs, members = legislature_frames(units, periods)
    rng = np.random.default_rng(0)
    districts = rng.uniform(-0.5, 0.5, (members["member"].max() + 1, 2))
    first, second = (districts[pairs[end]] for end in PAIR)
    near = ((first - second) ** 2).sum(axis=1) * np.pi * units < NEIGHBOURS
    affinity = 0.5 * pairs["committee"] + 4 * (first * second).sum(axis=1) + rng.normal(size=len(pairs))
    return pairs.assign(tie=pairs["tie"] * near, rivals=(1 - pairs["tie"]) * near, affinity=affinity), members


def network_of(frames: Frames) -> TemporalNetwork:
    return TemporalNetwork.from_frames(*frames, pair=PAIR, unit="member", time="term")


@dataclass(frozen=True)
class Task:
    periods: int
    options: Mapping[str, Any] = field(default_factory=dict)
    """Only those that name variables. All others have their defaults."""
    quick: Mapping[str, Any] = field(default_factory=dict)
    """For the small run that comes first, and imports and compiles what the method needs."""
    sizes: tuple[int, int] = (SMALL, LARGE)
    """Smaller where those are past the method's limit, or would take hours."""


TASKS = {
    "from_frames": Task(3),
    "panel": Task(3),
    "topology": Task(1, {"similarity": "tie"}, {"draws": 1}, sizes=(SMALL, 1000)),
    "classes": Task(4, {"ties": "tie"}, {"steps": 2}),
    "latent": Task(1, {"ties": "tie"}, {"steps": 2}),
    "subgraphs": Task(1, {"ties": "tie", "label": "party"}, {"steps": 2, "rollouts": 1}),
    "sar": Task(2, {"outcome": "agreement", "covariates": "party", "ties": "tie"}),
    "sar-rare": Task(2, {"outcome": "tie", "covariates": "party", "ties": "tie"}, {"outcome": "agreement"}),
    "signed": Task(3, {"positive": "tie", "negative": "rivals"}),
    "embeddings": Task(1, {"ties": "tie", "attributes": "party"}, {"epochs": 2, "splits": 1}),
    "backtest": Task(3, {"outcome": "tie"}, {"steps": 2, "trees": 2}),
    "forecast": Task(3, {"outcome": "tie"}, {"steps": 2, "trees": 2}),
    "regress": Task(1, {"formula": "tie ~ committee + same_party + min_age"}, {"formula": "tie ~ committee"}),
    "ame": Task(1, {"formula": "affinity ~ committee + same_party"}, {"rank": 1}),
    "tergm": Task(3, {"formula": "tie ~ edges + gwesp(0.5) + nodematch(party) + stability"}),
}
"""By the method's name. With `-rare` it explains a rare tie, where it otherwise explains an amount."""
AT_THE_LIMIT = {"regress": 15, "tergm": 15, "signed": 7, "forecast": 10}
"""The most periods of `LARGE` units that each takes."""


def method_of(name: str) -> Callable[..., object]:
    return getattr(methods, name.removesuffix("-rare"))


def prepared(name: str, units: int, periods: int | None = None) -> Callable[..., object]:
    task = TASKS[name]
    frames = sparse_legislature(units, periods or task.periods)
    if name == "from_frames":
        return partial(network_of, frames)
    network = network_of(frames)
    if name == "classes":
        network = network.with_variables(*GIVEN_TOPOLOGY)
    return network.panel if name == "panel" else partial(method_of(name), network, **task.options)


def refusal_seconds(name: str) -> float:
    """On a list of ties with as many units as any network may have."""
    members = pd.DataFrame({"member": range(MOST_UNITS), "party": np.arange(MOST_UNITS) % 2, "age": 50})
    ring = pd.DataFrame({"member1": members["member"], "member2": np.roll(members["member"], 1)})
    ring = ring.assign(tie=1, rivals=0, committee=0, agreement=0.5, affinity=1.5).merge(
        pd.DataFrame({"term": [1, 2]}), how="cross"
    )
    network = TemporalNetwork.from_frames(ring, members, pair=PAIR, unit="member", time="term", fill=0)
    started = time.perf_counter()
    try:
        method_of(name)(network, **TASKS[name].options)
    except WestphaliaError as error:
        if "takes at most" in str(error):
            return time.perf_counter() - started
        raise
    sys.exit(f"{name} did not refuse {MOST_UNITS:,} units.")


def run_here(name: str, units: int, periods: int | None, parent: Connection) -> None:
    """Sends its memory before the call and the seconds after it, and keeps the result until that has been weighed."""
    prepared(name, WARM_UP)(**TASKS[name].quick)
    call = prepared(name, units, periods)
    parent.send(psutil.Process().memory_info().rss)
    started = time.perf_counter()
    _result = call()
    parent.send(time.perf_counter() - started)
    parent.recv()


def run_apart(name: str, units: int, periods: int | None = None) -> tuple[float, float]:
    """The seconds, and the added megabytes."""
    child, parent = PROCESSES.Pipe()
    process = PROCESSES.Process(target=run_here, args=(name, units, periods, parent))
    process.start()
    parent.close()
    before, watched = child.recv(), psutil.Process(process.pid)
    peak = before
    while not child.poll(0.005):
        peak = max(peak, watched.memory_info().rss)
    seconds, peak = child.recv(), max(peak, watched.memory_info().rss)
    child.send(None)
    process.join()
    return seconds, (peak - before) / 1e6


def main(names: list[str]) -> None:
    # The processes are forked from one that has done the imports.
    PROCESSES.set_forkserver_preload([method_of(name).__module__ for name in names if name in LIMITS])
    print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}\n")
    print(
        "| Method | Periods | Units | Smaller | Larger | Ratio of pairs | Of time | Of memory "
        f"| Refuses {MOST_UNITS:,} units in |\n{'| --- ' * 9}|"
    )
    for name in names:
        small, large = TASKS[name].sizes
        small_seconds, small_memory = run_apart(name, small)
        seconds, memory = run_apart(name, large)
        cells = (
            f"`{name}`",
            TASKS[name].periods,
            f"{small:,}, {large:,}",
            f"{small_seconds:.3g} s, {small_memory:,.0f} MB",
            f"{seconds:.3g} s, {memory:,.0f} MB",
            f"{comb(large, 2) / comb(small, 2):.0f}",
            f"{seconds / small_seconds:.1f}",
            f"{memory / small_memory:.1f}" if small_memory >= 1 else "",
            f"{refusal_seconds(name):.3f} s" if name in LIMITS else "",
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def at_the_limits() -> None:
    print("| Method | Periods | Rows | Time | Memory |\n" + "| --- " * 5 + "|")
    for name, periods in AT_THE_LIMIT.items():
        seconds, memory = run_apart(name, LARGE, periods)
        rows = periods * comb(LARGE, 2) / 1e6
        print(f"| `{name}` | {periods} | {rows:.0f} million | {seconds:.0f} s | {memory / 1000:.1f} GB |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["limits"]:
        sys.exit(at_the_limits())
    # A run of all benchmarks gives each the folder of downloads.
    if unknown := [name for name in sys.argv[1:] if name not in TASKS and not Path(name).is_dir()]:
        sys.exit(f"{unknown[0]} is none of: {', '.join(TASKS)}.")
    main([name for name in sys.argv[1:] if name in TASKS] or list(TASKS))
