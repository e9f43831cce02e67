"""Time and memory on a simulated world with ten times the dyad-years. It needs no data.

uv run python benchmarks/scaling.py
"""

import sys

from measure import Cost, header, row, scratch, weigh

import westphalia
from westphalia.demo import records
from westphalia.demo.world import MAJORS, simulate
from westphalia.states.crosswalk import CURRENT

SIZES = (62, 195)
SNAPSHOTS = "import sys, westphalia; westphalia.connect(sys.argv[1]).snapshots()"


def costs(states: int) -> tuple[int, dict[str, Cost]]:
    """The world's dyad-years, and each task's cost without the server's memory, which its heap bounds."""
    ccodes = sorted([*MAJORS, *(ccode for ccode in CURRENT if ccode not in MAJORS)][:states])
    with scratch() as home:
        (folder := home.path / "world").mkdir()
        for name, content in records.downloads(simulate(0, ccodes)).items():
            (folder / name).write_bytes(content)
        home.server.start()
        by_task = {
            "`load`": weigh([*home.program, "load", "--from", folder, "--accept"]),
            "All snapshots": weigh([sys.executable, "-c", SNAPSHOTS, home.path]),
            "`panel dyads --directed`": weigh(
                [*home.program, "panel", "dyads", "--directed", "--out", home.path / "d.parquet"]
            ),
        }
        with westphalia.connect(home.path) as graph:
            return len(graph.dyads(columns="mid_onset")), by_task


def main() -> None:
    (few, small), (many, large) = map(costs, SIZES)
    header()
    for task, cost in large.items():
        before = small[task]
        row(f"{task}, {many:,} dyad-years", cost.seconds, 12 * before.seconds, f"{few:,}", before.seconds)
        row("Its peak memory", cost.gigabytes, 12 * before.gigabytes, "the same", before.gigabytes, "GB")


if __name__ == "__main__":
    main()
