"""`regress` and `tergm` against their peers, and how often the default intervals cover the truth.

uv run python benchmarks/estimators.py DOWNLOADS [coverage] [tergm] [regress] [fit]

`tergm` needs amen's `dutchcollege` as pairs.csv and units.csv in data/dutchcollege beside the downloads. It is compared
with btergm if the Rscript on the PATH has that package.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from measure import command, header, loaded, row, seconds
from simulated_panels import TERMS, simulated_panel, truth

from westphalia import TemporalNetwork, connect, methods

PANELS = 100
OUTCOMES = {"gaussian": "amount", "probit": "event", "poisson": "incidents"}
ONSETS = (
    "mid_onset ~ land_contiguity + capability_ratio + either_major + defense + log(capital_distance)"
    " + peace_years + I(peace_years**2) + I(peace_years**3)"
)
STATSMODELS = """
import sys, pandas as pd, statsmodels.formula.api as smf
from numpy import log
smf.logit(sys.argv[2], pd.read_parquet(sys.argv[1]).query("capital_distance > 0")).fit(maxiter=100)
"""
TERGMS = {
    "triples": (
        "edges + mutual + ttriple + ctriple + stability",
        "edges + mutual + ttriple + ctriple + memory(type = 'stability')",
    ),
    "gwesp": (
        "edges + mutual + gwesp(0.5) + nodematch(male) + nodematch(program) + delrecip + autoregression",
        "edges + mutual + gwesp(0.5, fixed = TRUE) + nodematch('male') + nodematch('program') + delrecip"
        " + memory(type = 'autoregression')",
    ),
}
BTERGM = """
suppressMessages({library(network); library(btergm)})
given <- commandArgs(TRUE)
pairs <- read.csv(file.path(given[1], "pairs.csv")); units <- read.csv(file.path(given[1], "units.csv"))
waves <- lapply(2:7, function(wave) {
  ties <- matrix(0, nrow(units), nrow(units))
  ties[as.matrix(pairs[pairs$wave == wave & pairs$friend == 1, c("sender", "receiver")])] <- 1
  network(ties, vertex.attr = as.list(units[c("male", "program")]))
})
model <- as.formula(paste("waves ~", given[2]))
times <- numeric(3)
for (run in 1:3) times[run] <- sum(system.time(fit <- btergm(model, R = 1000, verbose = FALSE))[1:2])
cat(median(times), format(coef(fit), digits = 12))
"""


def cpu_seconds(work: Callable[[], object]) -> float:
    """The median of three runs."""
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return float(np.median(times))


def coverage(_: Path) -> None:
    """Panels of 50 units and 10 periods, with the seeds 0 to 99."""
    covered = []
    for seed in range(PANELS):
        panel = simulated_panel(seed)
        for family, outcome in OUTCOMES.items():
            for errors in ("dyad_robust", "pair", "classical"):
                result = methods.regress(panel, f"{outcome} ~ {TERMS}", family=family, errors=errors)
                is_covered = truth(outcome).between(result.coefficients["low"], result.coefficients["high"])
                covered.append({"family": family, "errors": errors, **is_covered})
        result = methods.regress(panel, "amount ~ distance + trade", fixed_effects=["units", "periods"])
        is_covered = truth("amount")[2:].between(result.coefficients["low"], result.coefficients["high"])
        covered.append({"family": "gaussian, fixed effects", "errors": "dyad_robust", **is_covered})
    print(f"Of {PANELS} 95% intervals, those that cover the truth. The target for dyad_robust is 88.\n")
    print(pd.DataFrame(covered).groupby(["family", "errors"], sort=False).sum(min_count=1).to_string(), "\n")


def tergm(downloads: Path) -> None:
    folder = downloads.parent / "data" / "dutchcollege"
    if not folder.is_dir():
        print(f"There is no {folder}, so tergm is not timed.")
        return
    tables = (pd.read_csv(folder / name) for name in ("pairs.csv", "units.csv"))
    keys = {"pair": ("sender", "receiver"), "unit": "unit", "time": "wave"}
    network = TemporalNetwork.from_frames(*tables, directed=True, **keys)
    has_btergm = (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(btergm)"], capture_output=True, check=False).returncode
    )
    header()
    for name, (ours, theirs) in TERGMS.items():

        def estimate(terms: str = ours) -> pd.Series:
            return methods.tergm(network.between("3:7"), f"friend ~ {terms}").coefficients["estimate"]

        task, measured = f"`tergm`, {name}, 1,000 resamples (CPU)", cpu_seconds(estimate)
        if not has_btergm:
            print(f"| {task} | {measured:.3g} s | | R has no btergm | |")
            continue
        printed = subprocess.run(["Rscript", "-e", BTERGM, folder, theirs], capture_output=True, check=True).stdout
        against, *estimates = map(float, printed.split())
        row(task, measured, against / 10, "btergm", against)
        print(f"| Its largest relative difference from btergm | {np.abs(estimate() / estimates - 1).max():.1e} | | | |")


def regress(_: Path) -> None:
    """On a simulated panel, since the real one has an outcome for only 0.9 of its 1.1 million rows."""
    import statsmodels.formula.api as smf

    panel, formula = simulated_panel(0, units=150, periods=100), f"event ~ {TERMS} + I(trade**2) + I(trade**3)"
    frame, peer = panel.panel(), "statsmodels, classical errors"
    against = cpu_seconds(lambda: smf.logit(formula, frame).fit(disp=False))
    header()
    task = f"`regress`, a logit of {len(frame):,} rows (CPU)"
    row(task, cpu_seconds(lambda: methods.regress(panel, formula)), 10, peer, against)
    with_effects = formula.replace("joint_size + ", "")
    measured = cpu_seconds(lambda: methods.regress(panel, with_effects, fixed_effects=["units", "periods"]))
    row("With fixed effects of units and periods", measured, 10, "the same, without them", against)


def fit(downloads: Path) -> None:
    with loaded(downloads) as home:
        with connect(home.path) as graph:
            names = ["mid_onset", "land_contiguity", "capability_ratio", "either_major", "defense", "capital_distance"]
            graph.dyads(columns=[*names, "peace_years"]).to_parquet(home.path / "dyads.parquet")
        against = seconds(command(sys.executable, "-c", STATSMODELS, home.path / "dyads.parquet", ONSETS), 1)
        peer, fitting = "statsmodels on a saved panel, classical errors", [*home.program, "fit", ONSETS]
        header()
        for task, options, target in (
            ("`fit`, a logit of all dyad-years", [], 10),
            ("The same with `--out`", ["--out", home.path / "fit"], 10),
            ("With fixed effects of states and years", ["--fixed-effects", "units,periods"], None),
        ):
            row(task, seconds(command(*fitting, *options)), target, peer, against)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (coverage, tergm, regress, fit)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
