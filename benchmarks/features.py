"""The longer tasks, each on a small and a large input, once through the command line and once through Python.

uv run python benchmarks/features.py DOWNLOADS [HOME]

HOME is a stopped, refreshed home, which is copied. The Senate's tables are looked for in `DOWNLOADS/../data/senate`.
"""

import logging
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import Home, command, scratch, seconds

import westphalia
from westphalia import Connection

LOGIT = "mid_onset ~ land_contiguity + capability_ratio + peace_years"
TERGM = "mid_ongoing ~ edges + gwesp(0.5) + stability + land_contiguity"
ANALYSES = ("topology", "classes", "latent", "subgraphs", "sar", "forecast", "embeddings", "signed", "alerts")


class Task(NamedTuple):
    name: str
    arguments: str
    call: Callable[[], object] | None = None
    undo: str | None = None
    """The command that lets it be timed again."""


def data_tasks(graph: Connection, senate: Path) -> Iterator[Task]:
    numbers = np.random.default_rng(0)
    states = graph.states("1946:2016")[["ccode", "year"]]
    dyads = graph.dyads(columns="mid_onset")[["ccode1", "ccode2", "year"]].sample(1_000_000, random_state=0)
    for unit, keys in (("state-years", states), ("dyad-years", dyads)):
        file = f"{unit}.csv"
        keys.assign(mine=numbers.random(len(keys))).to_csv(file, index=False)
        add = partial(graph.add, file, "mine")
        yield Task(f"`add`, {len(keys):,} {unit}", f"add {file} --name mine", add, undo="remove mine")
    pairs, members = pd.read_csv(senate / "pairs.csv.gz"), pd.read_csv(senate / "members.csv")
    for first in (pairs["congress"].max() - 2, pairs["congress"].min()):
        (chosen := pairs[pairs["congress"] >= first]).to_csv("pairs.csv", index=False)
        members[members["congress"] >= first].to_csv("members.csv", index=False)
        yield Task(
            f"`network add`, {len(chosen):,} pairs of senators",
            "network add senate --pairs pairs.csv --units members.csv --tie share_agreed",
            partial(graph.add_network, "senate", "pairs.csv", "members.csv", tie="share_agreed"),
            undo="network remove senate",
        )
    for year in (1850, 2010):
        yield Task(f"`network export`, {year}", f"network export --year {year} --out {year}.gexf")
    for name, rows in (("state-years", "states"), ("directed dyad-years", "dyads --directed")):
        yield Task(f"`panel` to CSV, all {name}", f"panel {rows} --out panel.csv")
        yield Task("`panel --replay` of that", "panel --replay panel.csv.manifest.json --out again.csv")
    yield Task("`cite`", "cite")


def model_tasks(graph: Connection) -> Iterator[Task]:
    for years in ("1935:1937", "1980:1984"):
        fit = partial(graph.fit, LOGIT, years, model="ame")
        yield Task(f"`fit --model ame`, {years}", f"fit '{LOGIT}' --model ame --years {years}", fit)
    for years in ("1930:1939", "1900:2010"):
        fit = partial(graph.fit, TERGM, years, model="tergm")
        yield Task(f"`fit --model tergm`, {years}", f"fit '{TERGM}' --model tergm --years {years}", fit)
    for years in ("1950:1969", "1946:2010"):
        yield Task(f"`sar`, {years}", f"sar --years {years}", partial(graph.sar, years))
    for years in ("1969:1974", "2009:2014"):
        backtest = partial(graph.backtest, years, try_="gdp_per_capita")
        yield Task(f"`backtest --try`, {years}", f"backtest --test {years} --try gdp_per_capita", backtest)
    for cutoff in (1970, 2005):
        forecast = partial(graph.forecast, through=cutoff)
        yield Task(f"`forecast --through {cutoff}`", f"forecast --through {cutoff}", forecast)
    for one, other in (("Eritrea", "Ethiopia"), ("France", "Russia")):
        yield Task(f"`link {one} {other}`", f"link {one} {other}", partial(graph.link, one, other))
    for years in ("2014:2014", "1946:2014"):
        yield Task(
            f"`apply classes`, {years}", f"apply classes --years {years}", partial(graph.apply, "classes", years)
        )


def measure_tasks(home: Home, senate: Path) -> None:
    """Python's calls follow one another in one process, so only the first to need a library pays for its import."""

    def run(arguments: str | None, repeats: int = 1) -> float:
        return seconds(command(*home.program, *shlex.split(arguments)), repeats) if arguments else 0

    print("| Task | Command line | Ratio to an empty query | Python |\n" + "| --- " * 4 + "|")
    with westphalia.connect(home.path) as graph, chdir(home.path):
        empty = run("query 'RETURN 1'", repeats=5)
        analyses = (Task(f"`analyze {name}`", f"analyze {name} --force") for name in ANALYSES)
        for tasks in (data_tasks(graph, senate), model_tasks(graph), analyses):
            for task in tasks:
                elapsed, in_python = run(task.arguments), ""
                run(task.undo)
                if task.call:
                    in_python = f"{seconds(task.call, 1):.1f} s"
                    run(task.undo)
                print(f"| {task.name} | {elapsed:.1f} s | {elapsed / empty:.1f} | {in_python} |", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with scratch() as refreshed:
        if sys.argv[2:]:
            shutil.copytree(sys.argv[2], refreshed.path, dirs_exist_ok=True)
        else:
            command(*refreshed.program, "refresh", "--from", sys.argv[1])()
        measure_tasks(refreshed, Path(sys.argv[1]).resolve().parent / "data/senate")
