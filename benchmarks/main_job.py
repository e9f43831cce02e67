"""Speed and memory of the main job, and its models' scores, on real data in a home of its own.

uv run python benchmarks/main_job.py DOWNLOADS
"""

import sys
from pathlib import Path

import baselines
from measure import command, header, row, scratch, seconds, weigh
from publishing import measure_publishing

import westphalia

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
            row("All 209 snapshots", seconds(graph.snapshots), 3, "Cypher and joins, year by year", plain)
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
            row("First `load` and `refresh`, with every analysis", first, 900, "the load alone", load.seconds)
            row("Unchanged `refresh`", seconds(command(*program, "refresh")), 20, "the first one", first)
            bare = command(sys.executable, "-c", baselines.BARE_QUERY, server.address.bolt, server.password_file, QUERY)
            row("`query`", seconds(command(*program, "query", QUERY), 5), 1.5, "the bare driver", seconds(bare, 5))
            typer = command(sys.executable, "-c", "import typer")
            row("`--help`", seconds(command(*program, "--help"), 5), 0.5, "importing Typer", seconds(typer, 5))
            peak = max(load.gigabytes, rest.gigabytes, weigh([*panel, home / "d.parquet"], server).gigabytes)
            row("Peak memory, with the servers", peak, 6, "Neo4j, idle", idle, "GB")
            copy = seconds(lambda: baselines.copy_of_the_graph(graph), 1)
            row("First `load`", load.seconds, 60, "Neo4j copying the graph within itself", copy)
        measure_publishing(own)
        for verb in ("backup", "restore"):
            row(f"`db {verb}`", weigh([*program, "db", verb, home / "all.zip"]).seconds, None, "a load", load.seconds)
        print("", *own.results(), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
