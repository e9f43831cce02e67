"""The frequent tasks, small and large, through the command line and through Python on an open connection.

uv run python benchmarks/interfaces.py DOWNLOADS [HOME]

HOME is a refreshed home, which is only read. Without it, one is refreshed from DOWNLOADS.
"""

import logging
import shlex
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from itertools import cycle
from pathlib import Path

from measure import WESTPHALIA, command, scratch, seconds

import westphalia
from westphalia import Connection

FORMULA = "mid_onset ~ land_contiguity + min_democracy + peace_years"
YEARS = cycle((1913, 1962, 2011, 1988))
"""So that no call repeats the one before."""
TASKS: dict[str, tuple[str | None, Callable[[Connection], object] | None]] = {
    "An empty query": ("query 'RETURN 1'", lambda graph: graph.query("RETURN 1")),
    "A state's code": (None, lambda graph: graph.ccode("Italy", next(YEARS))),
    "A snapshot with its ties": (None, lambda graph: graph.snapshot(next(YEARS)).ties),
    "All snapshots": (None, lambda graph: [snapshot.ties for snapshot in graph.snapshots()]),
    "One year's dyads": ("panel dyads --years 1990 --out a.csv", lambda graph: graph.dyads(next(YEARS))),
    "All directed dyads, to Parquet": (
        "panel dyads --directed --out a.parquet",
        lambda graph: graph.dyads(directed=True),
    ),
    "Relevant dyads of 1946–2014, to Excel": ("panel dyads --years 1946:2014 --relevant --out a.xlsx", None),
    "All state-years": ("panel states --out a.csv", lambda graph: graph.states()),
    "All dyad-months": ("panel dyads --monthly --out a.parquet", lambda graph: graph.dyads(monthly=True)),
    "A logit on the relevant dyads": (f"fit '{FORMULA}' --relevant", lambda graph: graph.fit(FORMULA, relevant=True)),
    "A logit on all dyads": (f"fit '{FORMULA}'", lambda graph: graph.fit(FORMULA)),
    "The saved watchlist": ("forecast", lambda graph: graph.forecast()),
    "Alerts": ("alerts", lambda graph: graph.alerts()),
    "A brief": ("brief India Pakistan", lambda graph: graph.brief("India", "Pakistan")),
    "Similar countries": ("similar Norway", lambda graph: graph.similar("Norway")),
    "The status": ("status", None),
}


def measure_tasks(home: Path) -> None:
    """Medians of three. In Python they come after a first call, which reads the graph."""
    print("| Task | Command line | Ratio to an empty query | Python, first call | Later calls |\n" + "| --- " * 5 + "|")
    empty = None
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, (arguments, call) in TASKS.items():
            cells = [""] * 4
            if arguments:
                elapsed = seconds(command(*WESTPHALIA, "--home", home, *shlex.split(arguments)))
                empty = empty or elapsed
                cells[:2] = f"{elapsed:.2g} s", f"{elapsed / empty:.1f}"
            if call:
                with westphalia.connect(home) as graph:
                    cells[2:] = (f"{seconds(lambda call=call: call(graph), repeats):.2g} s" for repeats in (1, 3))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    if sys.argv[2:]:
        measure_tasks(Path(sys.argv[2]).resolve())
    else:
        with scratch() as refreshed:
            command(*refreshed.program, "refresh", "--from", sys.argv[1])()
            measure_tasks(refreshed.path)
