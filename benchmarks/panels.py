"""The full panel with every column, on real data in a home of its own.

uv run python benchmarks/panels.py DOWNLOADS
"""

import sys
from pathlib import Path

from measure import command, header, row, scratch, seconds, weigh

REWRITE = "import sys, pyarrow.parquet as pq; pq.write_table(pq.read_table(sys.argv[1]), sys.argv[2])"


def main(downloads: Path) -> None:
    with scratch() as own:
        home, server, program = own.path, own.server, own.program
        command(*program, "load", "--from", downloads)()
        command(*program, "load", "trade", "polity")()
        header()
        panel = [*program, "panel", "dyads", "--directed", "--columns", "all", "--out"]
        full = sorted((weigh([*panel, home / "all.parquet"], server) for _ in range(3)), key=lambda cost: cost.seconds)[
            1
        ]
        copy = weigh([sys.executable, "-c", REWRITE, home / "all.parquet", home / "copy.parquet"])
        plain = "PyArrow reading and rewriting that file"
        row("Directed panel with every column, to .parquet", full.seconds, 10, plain, copy.seconds)
        row("Its peak memory, with the server", full.gigabytes, 3, "the same", copy.gigabytes, "GB")
        row("The same to .csv", seconds(command(*panel, home / "all.csv")), 10, "the same", copy.seconds)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
