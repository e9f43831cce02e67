"""`ame` against R's amen, how often its default intervals cover the truth, and its time on the disputes.

uv run python benchmarks/ame.py DOWNLOADS [amen] [coverage] [disputes]

`amen` needs a folder `data` beside the downloads, with amen's `ir90s` and `dutchcollege` as pairs.csv and units.csv
in folders of those names, and reference/disputes_1958.csv. amen runs if the Rscript on the PATH has that package.
Means are compared with reference/amen.csv and reference/nuts_disputes_1958.csv, where those are there.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from measure import header, loaded, row, weigh
from simulated_panels import TERMS, simulated_panel, truth

from westphalia import TemporalNetwork
from westphalia.methods.estimates.design import design_matrix
from westphalia.methods.latent_factors.ame import LatentFactorFit, ame
from westphalia.methods.latent_factors.chains import summarise
from westphalia.network.examples import legislature

PANELS = 100
DRAWS = 1000
ONSETS = (
    "mid_onset ~ land_contiguity + capability_ratio + either_major + defense"
    " + peace_years + I(peace_years**2) + I(peace_years**3)"
)
TRADE = "log1p(exports) ~ log(pop1) + log(gdp1) + polity1 + log(pop2) + log(gdp2) + polity2 + conflicts + distance"
FRIENDS = (
    "friend ~ male1 + smoker1 + male2 + smoker2 + lag(friend) + lag(friend_reverse) + I(male1 * male2)"
    " + I(smoker1 * smoker2) + I(program1 == program2)"
)
AMEN = """
suppressMessages(library(amen))
given <- commandArgs(TRUE); rows <- as.matrix(read.csv(given[1])); numbers <- as.integer(given[-(1:3)])
of_units <- numbers[1]; symmetric <- numbers[3] == 1; cells <- rows[, 1:3]; terms <- rows[, -(1:4)]
n <- max(cells[, 1:2]); periods <- max(cells[, 3])
cube <- function(values, empty) {
  all <- array(empty, c(n, n, periods)); all[cells] <- values
  if (symmetric) all[cells[, c(2, 1, 3)]] <- values
  all
}
nodal <- function(end, columns) {
  all <- array(0, c(n, of_units, periods), list(NULL, columns, NULL))
  for (k in seq_along(columns)) all[cbind(cells[, end], k, cells[, 3])] <- terms[, columns[k]]
  all
}
dyadic <- (2 * of_units + 1):ncol(terms)
data <- list(Y = cube(rows[, 4], NA))
data$Xdyad <- aperm(sapply(dyadic, function(k) cube(terms[, k], 0), simplify = "array"), c(1, 2, 4, 3))
dimnames(data$Xdyad)[[3]] <- dyadic
if (of_units) data <- c(data, list(Xrow = nodal(1, 1:of_units), Xcol = nodal(2, of_units + 1:of_units)))
if (periods == 1) data <- lapply(data, drop)
options <- list(family = given[3], R = numbers[2], symmetric = symmetric, burn = numbers[4], nscan = numbers[5],
                odens = 5, plot = FALSE, print = FALSE, gof = FALSE)
chain <- function(seed) do.call(if (periods == 1) ame else ame_rep, c(data, options, seed = seed))$BETA
seconds <- sum(system.time(draws <- rbind(chain(1), chain(2)))[1:2])
write.csv(draws, given[2], row.names = FALSE); cat(seconds)
"""


@dataclass(frozen=True, kw_only=True)
class Case:
    network: TemporalNetwork
    formula: str
    rank: int
    unit_terms: int
    """So many terms after the intercept are the sender's, and as many then the receiver's."""
    iterations: tuple[int, int]
    """Of each of amen's two chains: the burn-in, and the run."""


def cases(data: Path) -> dict[str, Case]:
    def tables(name: str) -> list[pd.DataFrame]:
        return [pd.read_csv(data / name / f"{table}.csv") for table in ("pairs", "units")]

    def directed(pairs: pd.DataFrame, units: pd.DataFrame, time: str | None = None) -> TemporalNetwork:
        keys = {"pair": ("sender", "receiver"), "unit": "unit", "time": time}
        return TemporalNetwork.from_frames(pairs, units, directed=True, **keys)

    pairs, units = tables("ir90s")
    largest = units[units["top30"] == 1]
    among_them = pairs[pairs["sender"].isin(largest["unit"]) & pairs["receiver"].isin(largest["unit"])]
    disputes = pd.read_csv(data / "reference" / "disputes_1958.csv")
    return {
        "ir90s_top30": Case(
            network=directed(among_them, largest),
            formula=f"{TRADE} + log(shared_igos) + polity_int",
            rank=2,
            unit_terms=3,
            iterations=(500, 6000),
        ),
        "ir90s_all": Case(
            network=directed(pairs, units),
            formula=f"{TRADE} + log1p(shared_igos) + polity_int",
            rank=2,
            unit_terms=3,
            iterations=(300, 2000),
        ),
        "disputes_1958": Case(
            network=TemporalNetwork.from_frames(disputes, pair=("ccode1", "ccode2")),
            formula="dispute ~ land_contiguity + either_major + defense",
            rank=2,
            unit_terms=0,
            iterations=(300, 1000),
        ),
        "dutchcollege": Case(
            network=directed(*tables("dutchcollege"), "wave").between("2:7"),
            formula=FRIENDS,
            rank=0,
            unit_terms=2,
            iterations=(150, 1500),
        ),
    }


def run_amen(case: Case) -> tuple[float, float]:
    """The bulk ESS of its slowest coefficient, and the CPU seconds of its two chains."""
    design = design_matrix(case.network, case.formula)
    ends = np.unique([design.first, design.second], return_inverse=True)[1]
    cells = 1 + np.array([*ends, design.positions - design.positions[0]]).T
    family = "bin" if np.isin(design.outcome, (0, 1)).all() else "nrm"
    numbers = [case.unit_terms, case.rank, int(not case.network.directed), *case.iterations]
    with tempfile.TemporaryDirectory() as folder:
        script, rows, written = (Path(folder, name) for name in ("amen.R", "rows.csv", "draws.csv"))
        script.write_text(AMEN)
        pd.DataFrame(np.column_stack([cells, design.outcome, design.matrix[:, 1:]])).to_csv(rows, index=False)
        arguments = ["Rscript", script, rows, written, family, *map(str, numbers)]
        seconds = float(subprocess.run(arguments, stdout=subprocess.PIPE, check=True).stdout.split()[-1])
        draws = pd.read_csv(written).to_numpy().T
    return summarise(design.terms, draws.reshape(len(draws), 2, -1))["ess"].min(), seconds


def gaps(fit: LatentFactorFit, name: str, folder: Path) -> pd.DataFrame | None:
    """From the reference's means, in its standard deviations."""
    path = folder / ("nuts_disputes_1958.csv" if name == "disputes_1958" else "amen.csv")
    if not path.exists():
        return None
    reference = pd.read_csv(path).query("model == @name").set_index("term")
    names = {
        "unit_variance": "va",
        "sender_variance": "va",
        "receiver_variance": "vb",
        "sender_receiver_covariance": "cab",
        "reciprocity": "rho",
        "error_variance": "ve",
    } | dict(zip(fit.coefficients.index, reference.index, strict=False))
    ours = pd.concat([fit.coefficients, fit.variances])["estimate"].rename(names)[reference.index]
    return reference[["mcse_in_sd"]].assign(gap=(ours - reference["mean"]).abs() / reference["sd"])


def amen(downloads: Path) -> None:
    """Our time is that of the whole call. Numba's compilation, which is cached, comes first and is not counted."""
    data = downloads.parent / "data"
    if not (data / "ir90s").is_dir():
        print(f"There is no {data / 'ir90s'}, so nothing is compared with amen.")
        return
    has_amen = (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(amen)"], capture_output=True, check=False).returncode
    )
    for outcome in ("tie", "bills"):
        ame(legislature(seats=12, terms=2), f"{outcome} ~ committee", rank=1)
    print("| Model | Slowest coefficient's ESS, CPU s | amen's | Ratio (target 20) | Highest R-hat | Largest gap |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, case in cases(data).items():
        started = time.process_time()
        fit = ame(case.network, case.formula, rank=case.rank, pair_effects=False, priors="amen", draws=DRAWS)
        ess, seconds = fit.metrics["least_ess"], time.process_time() - started
        cells = [name, f"{ess:,.0f} in {seconds:.1f}", "R has no amen", "", f"{fit.metrics['highest_r_hat']:.3f}", ""]
        if has_amen:
            their_ess, their_seconds = run_amen(case)
            cells[2:4] = f"{their_ess:.1f} in {their_seconds:.1f}", f"{ess / seconds / (their_ess / their_seconds):.0f}"
        if (found := gaps(fit, name, data / "reference")) is not None:
            is_converged = found["mcse_in_sd"] < 0.2
            cells[5] = (
                f"{found['gap'][is_converged].max():.2f} sd, over {is_converged.sum()} of {len(found)} parameters"
            )
        print(f"| {' | '.join(cells)} |", flush=True)


def coverage(_: Path) -> None:
    """Panels of 50 units and 10 periods, with the seeds 0 to 99, and every option at its default."""
    for outcome in ("amount", "event"):
        covered = []
        for seed in range(PANELS):
            coefficients = ame(simulated_panel(seed), f"{outcome} ~ {TERMS}").coefficients
            covered.append(truth(outcome, unexplained=0).between(coefficients["low"], coefficients["high"]))
        print(f"{outcome}: of {PANELS} 95% intervals, so many cover the truth (target 88):", sum(covered).to_dict())


def disputes(downloads: Path) -> None:
    with loaded(downloads) as home:
        header()
        for task, rows, target in (
            ("Relevant dyads, 1950–2000", ["--years", "1950:2000", "--relevant"], 120),
            ("All dyads, 1946–2014", ["--years", "1946:2014"], 900),
        ):
            fitting = [*home.program, "fit", ONSETS, *rows]
            cost, plain = weigh([*fitting, "--model", "ame"]), weigh([*fitting, "--family", "probit"])
            row(task, cost.seconds, target, "`regress`", plain.seconds)
            row("Its memory", cost.gigabytes, 6, "`regress`", plain.gigabytes, "GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (amen, coverage, disputes)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
