"""Speed and memory of the main job, and its models' scores, on real data in a home of its own.

uv run python benchmarks/main_job.py DOWNLOADS
uv run python benchmarks/main_job.py DOWNLOADS refresh    # only the refresh and the demo, in a few minutes
"""

import json
import sys
import time
from datetime import datetime
from pathlib import Path

import baselines
from measure import command, header, row, scratch, seconds, weigh
from publishing import measure_publishing

import westphalia
from westphalia.ingest import discover
from westphalia.pipeline import receipt, registry
from westphalia.settings import load_settings

SINCE_0_2_0 = {
    "ucdp_events",
    "gdelt",
    "mic",
    "icb",
    "rivalries",
    "leaders",
    "gdp",
    "nuclear",
    "worldbank:NY.GDP.PCAP.CD",
}
QUERY = "MATCH (:State {name: 'Ukraine'})-[c:CONTIGUOUS {type: 1}]-(n) WHERE c.to_year >= 2014 RETURN n.name"


def main(downloads: Path) -> None:
    with scratch() as own:
        home, server, program = own.path, own.server, own.program
        server.start()
        idle = server.process().memory_info().rss / 1e9
        load = weigh([*program, "load", "--from", downloads], server)
        rest = weigh([*program, "refresh"], server)
        with westphalia.connect(home) as graph:
            header()
            plain = seconds(lambda: baselines.panel_year_by_year(graph, home / "plain.parquet"), 1)
            first_call = seconds(graph.snapshots, 1)  # Later ones come from the connection's cache.
            row("All 209 snapshots", first_call, 3, "Cypher and joins, year by year", plain)
            panel = [*program, "panel", "dyads", "--directed", "--out"]
            for suffix in ("parquet", "csv"):
                row(
                    f"`panel dyads --directed` to .{suffix}",
                    seconds(command(*panel, home / f"d.{suffix}")),
                    5,
                    "the same",
                    plain,
                )
            first = load.seconds + rest.seconds
            row("First `load` and `refresh`, with every source", first, 900, "the load alone", load.seconds)
            bare = command(sys.executable, "-c", baselines.BARE_QUERY, server.address.bolt, server.password_file, QUERY)
            row("`query`", seconds(command(*program, "query", QUERY), 5), 1.5, "the bare driver", seconds(bare, 5))
            typer = command(sys.executable, "-c", "import typer")
            row("`--help`", seconds(command(*program, "--help"), 5), 0.5, "importing Typer", seconds(typer, 5))
            peak = max(load.gigabytes, rest.gigabytes, weigh([*panel, home / "d.parquet"], server).gigabytes)
            row("Peak memory, with the servers", peak, 6, "Neo4j, idle", idle, "GB")
            copy = seconds(lambda: baselines.copy_of_the_graph(graph), 1)
            row("First `load`", load.seconds, 60, "Neo4j copying the graph within itself", copy)
        measure_publishing(own)
        results = own.results()
    measure_refresh(downloads)
    print("", *results, sep="\n")


def measure_refresh(downloads: Path) -> None:
    """On the sources of release 0.2.0, so that the figures stay comparable as sources are added."""
    with scratch() as own:
        folder, refresh = own.path / "offered", [*own.program, "refresh"]
        copy_files_of_0_2_0(downloads, folder)
        own.server.start()
        idle = own.server.process().memory_info().rss / 1e9
        started = time.time()
        first = weigh([*refresh, "--from", folder], own.server)
        runs = [json.loads(path.read_bytes()) for path in own.path.glob("exports/*/run.json")]
        spans = [
            [datetime.fromisoformat(run[end]).timestamp() for end in ("started_at", "finished_at")] for run in runs
        ]
        in_turn = sum(end - start for start, end in spans)
        row("First `refresh`, with 0.2.0's sources", first.seconds, 150, "its analyses' times, added", in_turn)
        row("Its peak memory, with the servers", first.gigabytes, 6, "Neo4j, idle", idle, "GB")
        row("Until its first analysis begins", min(spans)[0] - started, None, "the whole", first.seconds)
        driver = seconds(command(sys.executable, "-c", "import neo4j"), 5)
        row("`refresh` with nothing to do", seconds(command(*refresh), 5), 2, "importing the driver", driver)
        (own.path / receipt.FILE).unlink()
        row("The same without its receipt", weigh(refresh).seconds, None, "the first one", first.seconds)
        (own.path / "exports/publication.json").unlink()
        row("`publish` of those sources", weigh([*own.program, "publish"]).seconds, 30, "the same", first.seconds)
    with scratch() as own:
        first, again = (weigh([*own.program, "demo"]) for _ in range(2))
    row("`demo`", first.seconds, 60, "again, with nothing to do", again.seconds)


def copy_files_of_0_2_0(downloads: Path, folder: Path) -> None:
    for source in registry.sources(load_settings(folder.parent)):
        for file in () if source.name in SINCE_0_2_0 else source.files.values():
            discover.find(file, downloads, folder)


if __name__ == "__main__":
    if sys.argv[2:] == ["refresh"]:
        header()
        measure_refresh(Path(sys.argv[1]))
    else:
        main(Path(sys.argv[1]))
