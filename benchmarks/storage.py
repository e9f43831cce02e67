"""A first load, a backup and restores, on real data in homes of their own, each with a server that has just started.

uv run python benchmarks/storage.py DOWNLOADS [HOME]

HOME is a stopped home whose copy is backed up. Without it, that is the one just loaded, after every analysis.
"""

import shutil
import sys
import time
from pathlib import Path

import baselines
import psutil
from measure import Home, command, header, row, scratch, seconds

import westphalia

SOURCES_OF_0_2 = (
    *("states", "disputes", "dyadic_disputes", "dispute_locations", "wars", "armed_conflicts", "capabilities", "igos"),
    *("contiguity", "alliances", "democracy", "ideal_points", "territories", "land_borders", "sea_borders"),
    "worldbank",
)
MISTAKE = "MATCH (s:State {name: 'France'}) DETACH DELETE s"
EVERYTHING_CHANGED = (
    "MATCH (x) WHERE NOT x:Westphalia SET x.changed = true",
    *(f"MATCH ()-[x]->() WHERE id(x) % 8 = {part} SET x.changed = true" for part in range(8)),
)


def timed(home: Home, *arguments: object) -> float:
    """One run's seconds. The processor's time, which other programs disturb less, goes to the standard error."""

    def busy() -> tuple[float, float]:
        ours = psutil.Process().cpu_times()
        return ours.children_user + ours.children_system, sum(server.cpu_times()[:2])

    home.server.start()
    server = home.server.process()
    before, started = busy(), time.perf_counter()
    command(*home.program, *arguments)()
    elapsed = time.perf_counter() - started
    python, neo4j = (after - earlier for after, earlier in zip(busy(), before, strict=True))
    print(
        f"{arguments[0]} {arguments[1]}: {elapsed:.1f} s, {python:.1f} s in Python and {neo4j:.1f} s in Neo4j",
        file=sys.stderr,
    )
    return elapsed


def write(home: Home, *statements: str) -> None:
    with westphalia.connect(home.path) as graph:
        for statement in statements:
            graph.query(statement, write=True)


def copying(home: Home) -> float:
    """The baseline. It leaves the copy in the graph, so it comes last."""
    with westphalia.connect(home.path) as graph:
        return seconds(lambda: baselines.copy_of_the_graph(graph), 1)


def measure_load(downloads: Path) -> None:
    with scratch() as home:
        load = timed(home, "load", *SOURCES_OF_0_2, "--from", downloads)
        row("First `load` of 0.2.0's sources", load, 20, "Neo4j copying that graph within itself", copying(home))


def measure_backups(downloads: Path, start: Path | None) -> None:
    with scratch() as home, scratch() as new_home:
        if start:
            shutil.copytree(start, home.path, dirs_exist_ok=True)
        else:
            command(*home.program, "refresh", "--from", downloads)()
            home.server.stop()
        write(home, "RETURN 1")  # A home of an earlier release gets its new indexes.
        file = home.path / "all.zip"
        backup = timed(home, "db", "backup", file)
        write(home, MISTAKE)
        undoing = timed(home, "db", "restore", file)
        write(home, *EVERYTHING_CHANGED)
        replacing = timed(home, "db", "restore", file)
        home.server.stop()
        moving = timed(new_home, "db", "restore", file)
        copy = "Neo4j copying the graph within itself", copying(new_home)
    row("`db backup`", backup, 10, *copy)
    row("`db restore`, after a state was deleted", undoing, 25, *copy)
    row("`db restore` into a new home", moving, 25, *copy)
    row("`db restore`, after every node and relationship was changed", replacing, 25, *copy)


if __name__ == "__main__":
    header()
    measure_load(Path(sys.argv[1]))
    measure_backups(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
