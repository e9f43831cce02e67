"""Large tables of a user's, from `add` to `db restore`, on real data with the default heap.

Each task is set beside itself on a graph with a tenth of the values.

uv run python benchmarks/large_tables.py DOWNLOADS
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Cost, Home, command, header, loaded, row, scratch, seconds, weigh

import westphalia

COLUMNS, SERIES, ROWS = 300, 20, 1_000_000
SMALL_PANEL = ["panel", "dyads", "--years", "2000", "--relevant", "--columns", "mid_onset,cinc,allied", "--out"]


def write_tables(home: Home, share: float) -> tuple[Path, Path]:
    """A share of the state-year columns, and of the series' rows, which are drawn from all directed dyad-years."""
    rng, paths = np.random.default_rng(0), (home.path / "wide.csv", home.path / "series.csv")
    with westphalia.connect(home.path) as graph:
        states = graph.states(columns="name")[["ccode", "year"]]
        dyads = graph.dyads(directed=True, columns="year")[["ccode1", "ccode2", "year"]]
    sampled = dyads.sample(int(ROWS * share), random_state=0).reset_index(drop=True)
    for path, keys, columns in zip(paths, (states, sampled), (int(COLUMNS * share), SERIES), strict=True):
        values = pd.DataFrame(rng.normal(size=(len(keys), columns)).round(6))
        keys.join(values.add_prefix(f"{path.stem}_").add_suffix("_x")).to_csv(path, index=False)
    return paths


def costs(start: Path, share: float) -> tuple[dict[str, Cost], float, float]:
    """Each task's cost, and the small panel's time before and after the tables are added."""
    with scratch() as home:
        shutil.copytree(start, home.path, dirs_exist_ok=True)
        wide, series = write_tables(home, share)
        small_panel = command(*home.program, *SMALL_PANEL, home.path / "small.csv")
        before = seconds(small_panel, 5)
        tasks = {
            f"`add` of {COLUMNS} state-year columns": ["add", wide],
            f"`add` of {SERIES} series of {ROWS:,} rows": ["add", series],
            "`panel states`": ["panel", "states", "--out", home.path / "states.parquet"],
            "`panel dyads`, with all of them": ["panel", "dyads", "--out", home.path / "dyads.parquet"],
            "`publish`": ["publish"],
            "`db backup`": ["db", "backup", home.path / "all.zip"],
            "`db restore`": ["db", "restore", home.path / "all.zip"],
        }
        found = {}
        for task, arguments in tasks.items():
            found[task] = weigh([*home.program, *arguments], home.server)
            print(f"{share:.0%}, {task}: {found[task]}", file=sys.stderr, flush=True)
            if arguments[1:] == [series]:
                after = seconds(small_panel, 5)
        return found, before, after


def main(downloads: Path) -> None:
    with loaded(downloads) as start:
        start.server.stop()
        (tenth, *_), (whole, before, after) = costs(start.path, 0.1), costs(start.path, 1)
    header()
    for task, cost in whole.items():
        row(task, cost.seconds, 12 * tenth[task].seconds, "a tenth of the values", tenth[task].seconds)
        row("Its peak memory, with the server", cost.gigabytes, 4, "the same", tenth[task].gigabytes, "GB")
    row("A small panel that names none of them", after, before, "before they were added", before)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
