"""Whether alerts show a crisis as it begins, on GDELT's daily scores of 2018 to 2024 and ICB's crises.

The files are in `DOWNLOADS/../data`. A pair's hostility in a month is the sum of its days' negative scores. A crisis
counts if it began in April 2018 or later, has a month, and has a pair that the scores have. It is found if one of its
pairs is among the top ten in its first month.
"""

import logging
import sys
from pathlib import Path

import pandas as pd
from measure import command, scratch

import westphalia

FIRST_MONTH, TOP, TARGET = pd.Period("2018-04"), 10, 13
PAIR = ["ccode1", "ccode2"]


def hostile_days(data: Path) -> pd.DataFrame:
    scores = pd.read_parquet(data / "gdelt/gdelt2_dyad_day_score_2018_2024.parquet")
    return scores[["date", *PAIR]].assign(hostile_score=(-scores["score"]).clip(lower=0))


def crises(data: Path, pairs: pd.DataFrame) -> pd.DataFrame:
    """A row per crisis and pair, with the crisis's first month."""
    files = (data / "icb" / name for name in ("icbdy_v15.csv", "icbdy_v16_added_rows.csv"))
    rows = pd.concat(pd.read_csv(file, encoding="latin-1") for file in files).query("trgmody <= 12")
    rows["month"] = pd.PeriodIndex.from_fields(year=rows["trgyrdy"], month=rows["trgmody"].astype(int), freq="M")
    rows["month"] = rows.groupby("crisno")["month"].transform("min")
    rows = rows[rows["month"] >= FIRST_MONTH].rename(columns={"statea": "ccode1", "stateb": "ccode2"})
    return rows.merge(pairs)[["crisname", "month", *PAIR]].drop_duplicates()


def best_ranks(graph: westphalia.Connection, rows: pd.DataFrame, months_early: int) -> pd.Series:
    """By crisis. It is missing if none of its pairs rose at all."""
    ranked = pd.concat(
        graph.alerts(str(month - months_early), series="hostile_score", top=20_000).assign(month=month)
        for month in rows["month"].unique()
    )
    return rows.merge(ranked, "left", ["month", *PAIR]).groupby(["month", "crisname"])["rank"].min()


def main(downloads: Path) -> None:
    days = hostile_days(downloads.parent / "data")
    rows = crises(downloads.parent / "data", days[PAIR].drop_duplicates())
    logging.disable(logging.WARNING)
    with scratch() as home, westphalia.connect(home.path) as graph:
        command(*home.program, "load", "states", "--from", downloads)()
        graph.add(days, "scores", codes="cow", monthly=True, aggregate="sum", fill=0)
        at_start, before = (best_ranks(graph, rows, months_early) for months_early in (0, 1))
        print(pd.DataFrame({"rank in its first month": at_start, "a month before": before}).to_string())
        print(
            f"\nIn the top {TOP} in their first month: {(at_start <= TOP).sum()} of {len(at_start)}; target {TARGET}."
        )
        print(f"A month before: {(before <= TOP).sum()}.")
        for month in ("2019-02", "2020-06", "2022-02"):
            first = graph.alerts(month, series="hostile_score").iloc[0]
            print(f"First in {month}: {first['name1']}–{first['name2']}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
