"""Reading a user's large tables, up to the table that is stored. No database takes part.

uv run python benchmarks/tables.py DOWNLOADS
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import header, row

from westphalia.ingest.user_tables.choices import Choices
from westphalia.ingest.user_tables.reader import read_user_table
from westphalia.states.state_index import StateIndex

ROWS = 1_000_000


def state_years(downloads: Path) -> pd.DataFrame:
    spells = pd.read_csv(next(downloads.glob("statelist*.csv")))
    years = [range(first, last + 1) for first, last in zip(spells["styear"], spells["endyear"], strict=True)]
    return spells.assign(year=years).explode("year").astype({"year": int}).drop_duplicates(["ccode", "year"])


def with_numbers(keys: pd.DataFrame, columns: int) -> pd.DataFrame:
    numbers = np.random.default_rng(0).normal(size=(len(keys), columns)).round(6)
    return keys.reset_index(drop=True).join(pd.DataFrame(numbers, columns=[f"x{at}_" for at in range(columns)]))


def work(reader: str, path: Path, downloads: Path) -> None:
    """Print the processor seconds of one read, and the process's peak memory in GB."""
    members = state_years(downloads)
    abbreviations = dict(zip(members["stateabb"], members["ccode"], strict=True))
    index = StateIndex(members[["ccode", "year", "statenme"]].itertuples(index=False), abbreviations)
    started = time.process_time()
    if reader == "add":
        read_user_table(path, Choices("benchmark"), index)
    elif path.suffix == ".csv":
        pd.read_csv(path)
    else:
        pd.read_parquet(path)
    unit = 1 if sys.platform == "darwin" else 1024
    print(time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9)


def write(folder: Path, downloads: Path) -> None:
    members = state_years(downloads)[["ccode", "year"]]
    pairs = members.merge(members, on="year", suffixes=("1", "2")).query("ccode1 != ccode2").tail(ROWS)
    with_numbers(members, 300).to_csv(folder / "states.csv", index=False)
    with_numbers(pairs, 2).to_csv(folder / "narrow.csv", index=False)
    wide = with_numbers(pairs, 20)
    wide.to_csv(folder / "pairs.csv", index=False)
    wide.to_parquet(folder / "pairs.parquet", index=False)


def apart(*arguments: object) -> list[float]:
    """In a process of its own, so that the peak memory is this task's."""
    printed = subprocess.run([sys.executable, __file__, *map(str, arguments)], check=True, stdout=subprocess.PIPE)
    return [float(number) for number in printed.stdout.split()]


def main(downloads: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        apart("write", folder, downloads)
        header()
        for file, task, target in (
            ("narrow.csv", "A million dyad-years of 2 columns, CSV", 10),
            ("pairs.csv", "A million dyad-years of 20 columns, CSV", 10),
            ("pairs.parquet", "A million dyad-years of 20 columns, Parquet", 10),
            ("states.csv", "Every state-year with 300 columns, CSV", None),
        ):
            ours, plain = (apart(reader, Path(folder, file), downloads) for reader in ("add", "pandas"))
            row(f"{task}: processor time", ours[0], target, "pandas reads it", plain[0])
            row("Its peak memory", ours[1], 2, "pandas reads it", plain[1], "GB")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", folder, downloads]:
            write(Path(folder), Path(downloads))
        case [reader, path, downloads]:
            work(reader, Path(path), Path(downloads))
        case [downloads]:
            main(Path(downloads))
