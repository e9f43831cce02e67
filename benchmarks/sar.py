"""The Bayesian models: their intervals' coverage, time and memory, the fast sampler beside NUTS, and placebo factors.

uv run python benchmarks/sar.py DOWNLOADS

Without DOWNLOADS it measures only the coverage, which needs no data.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import header, loaded, row, weigh
from scipy.optimize import minimize
from simulated_panels import simulated_frames, truth

from westphalia.analytics import sar as analysis
from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression import FACTORS, TOPOLOGICAL, tables
from westphalia.methods.autoregression.design import Design, read_design
from westphalia.methods.autoregression.lags import POWERS, network_lags
from westphalia.methods.autoregression.libraries import az, pm
from westphalia.methods.autoregression.likelihoods import ZeroInflated
from westphalia.methods.autoregression.mcmc import fit, sample_fast
from westphalia.methods.autoregression.model import Model
from westphalia.methods.autoregression.sar import sar
from westphalia.methods.autoregression.specification import specify
from westphalia.methods.threads import one_blas_thread
from westphalia.network.temporal import TemporalNetwork
from westphalia.states.history import History
from westphalia.states.network import StateNetwork

PANELS, FEWEST_COVERED, UNITS, PERIODS = 100, 88, 30, 6
SLOPES = ["joint_size", "distance", "trade"]
RHO, NEAR = 0.4, 0.8
FITTED = {"amount": "bare", "incidents": "bare", "event": "bare", "spillover": "network"}
"""The simulated outcomes, each with its model."""
PLACEBOS = 15


def panel_with_spillover(seed: int) -> TemporalNetwork:
    """`spillover` is `amount` with the lags of its terms under W added, where units that are `near` have ties."""
    pairs, _ = simulated_frames(seed, units=UNITS, periods=PERIODS)
    pairs["near"], pairs["spillover"] = pairs["distance"] < NEAR, pairs["amount"]
    terms = (pairs[SLOPES] - pairs[SLOPES].mean()) @ truth("amount")[SLOPES]
    for _, rows in pairs.groupby("period"):
        first, second, ties = rows["unit1"].to_numpy(), rows["unit2"].to_numpy(), np.zeros((UNITS, UNITS))
        ties[first, second] = ties[second, first] = rows["near"]
        lags = network_lags(ties, first, second, terms[rows.index].to_numpy()[:, None])[:, :, 0]
        pairs.loc[rows.index, "spillover"] += lags @ RHO ** np.arange(1, POWERS + 1)
    return TemporalNetwork.from_frames(pairs, pair=("unit1", "unit2"), time="period")


def true_values() -> dict[str, pd.Series]:
    """In natural units. The effects leave a linear or a log-linear mean's slopes as they were planted.

    The events come from a probit. So their truth is what the zero-inflated logit tends to with ever more units: its
    maximum likelihood over 1,000 further panels of one period.
    """
    many = pd.concat(simulated_frames(PANELS + seed, units=UNITS, periods=1)[0] for seed in range(1000))
    covariates, events = many[SLOPES].to_numpy(), many[["event"]].to_numpy(float)

    def loss(point: np.ndarray) -> float:
        return -ZeroInflated().log_density(events, point[0] + covariates @ point[1:-1, None], point[-1:]).mean()

    bounds = [(None, None)] * (1 + len(SLOPES)) + [(0.1, 1)]
    limit = minimize(loss, [0] * (1 + len(SLOPES)) + [0.9], bounds=bounds, tol=1e-12).x
    return {
        "amount": truth("amount")[SLOPES],
        "incidents": truth("incidents")[SLOPES],
        "event": pd.Series(limit[1:-1], SLOPES),
        "spillover": pd.concat([truth("amount")[SLOPES], pd.Series({"rho": RHO})]),
    }


def check_intervals(network: TemporalNetwork, outcome: str, true: pd.Series, seed: int) -> Iterator[dict[str, Any]]:
    """A record for each term. A fit that is refused gives none, and so counts as a miss."""
    model = FITTED[outcome]
    try:
        result = sar(network, outcome=outcome, covariates=SLOPES, ties="near", models=model, lag=False, seed=seed)
    except WestphaliaError as error:
        print(f"Panel {seed}, {outcome}: {error}", flush=True)
        return
    terms, scales = result.coefficients.set_index("term"), result.scales.set_index("term")["sd"]
    posterior = result.posteriors[model].posterior
    for term, value in true.items():
        scale = 1 if term == "rho" else scales[term] / scales.get(f"outcome: {outcome}", 1)
        draws = posterior["rho"] if term == "rho" else posterior["beta"].sel(covariate=term)
        (low, high), default = np.quantile(draws, [0.025, 0.975]), terms.loc[term]
        yield {
            "outcome": outcome,
            "term": term,
            "truth": value,
            "default": default.low <= value * scale <= default.high,
            "plain": low <= value * scale <= high,
            "by_nuts": result.diagnostics["sampler"][0] == "nuts",
            "squared_error": (default.estimate / scale - value) ** 2,
            "se": default.se / scale,
        }


def coverage() -> pd.DataFrame:
    """In how many panels the default 95% interval holds the truth, beside the plain posterior's from the same draws."""
    true, records = true_values(), []
    for seed in range(PANELS):
        network = panel_with_spillover(seed)
        for outcome in FITTED:
            records += check_intervals(network, outcome, true[outcome], seed)
    by_term = pd.DataFrame(records).groupby(["outcome", "term", "truth"], sort=False)
    counts = by_term[["default", "plain", "by_nuts"]].sum()
    return counts.assign(
        se_over_rmse=by_term["se"].median() / by_term["squared_error"].mean() ** 0.5,
        target=np.where(counts["default"] >= FEWEST_COVERED, f"{FEWEST_COVERED}", f"{FEWEST_COVERED} (missed)"),
    )


def against_nuts(design: Design) -> None:
    """On the largest model. Both times include all set-up, and both samplers use every core."""
    model, started = Model("latent", design, ZeroInflated(), True), time.perf_counter()
    fast = fit(model, "fast", 1000, seed=0).posterior
    between = time.perf_counter()
    nuts = pm.sample(1000, chains=4, nuts_sampler="nutpie", model=model.to_pymc(), random_seed=0, progressbar=False)
    times = between - started, time.perf_counter() - between
    ours, theirs = (az.summary(trace, list(fast.posterior), round_to="none") for trace in (fast, nuts))
    costs = [1000 * spent / summary["ess_bulk"].min() for spent, summary in zip(times, (ours, theirs), strict=True)]
    row("1,000 effective draws of the slowest parameter", costs[0], costs[1] / 10, "`pm.sample` with nutpie", costs[1])
    gaps, ratios = (ours["mean"] - theirs["mean"]).abs() / theirs["sd"], ours["sd"] / theirs["sd"]
    print(f"\nOver {len(ours)} parameters, means differ by at most {gaps.max():.3f} standard deviations,")
    print(f"and the ratio of standard deviations is from {ratios.min():.3f} to {ratios.max():.3f}.")
    print(f"NUTS: {times[1]:.0f} s, ESS {theirs['ess_bulk'].min():.0f}, R-hat {theirs['r_hat'].max():.3f},")
    print(f"{int(nuts.sample_stats['diverging'].sum())} divergences.", flush=True)


def placebos(design: Design) -> pd.DataFrame:
    """How often the 95% interval covers 0, when random yearly numbers stand in for the two topological factors."""
    rng, records = np.random.default_rng(0), []
    for seed in range(PLACEBOS):
        factors = {name: rng.normal(size=len(design.periods))[design.period_of_row] for name in TOPOLOGICAL}
        for year_effects in (True, False):
            model = Model("topology", replace(design, factors=factors), ZeroInflated(), year_effects)
            fitted = sample_fast(model, 500, seed)
            for robust in (True, False):
                terms = tables.coefficients(fitted, robust=robust).query("term.str.startswith('h1')")
                setting = {"year_effects": year_effects, "robust": robust, "product": terms["term"].str.contains(":")}
                records.append(pd.DataFrame(setting | {"covered": (terms["low"] < 0) & (terms["high"] > 0)}))
    return pd.concat(records).groupby(["year_effects", "robust", "product"])["covered"].agg(["sum", "size"])


def states_design(history: History) -> Design:
    """The default rows, with all four factors."""
    options = analysis.SarOptions()
    network = StateNetwork(history).between((options.first_year, options.last_year))
    choices = {"outcome": options.outcome, "covariates": options.covariates, "ties": options.ties}
    factors = FACTORS["latent"]
    return read_design(
        network, specify(network, **choices, needs_ties=True, factors=factors, lag=True, population="relevant")
    )


def on_real_data(downloads: Path) -> None:
    with loaded(downloads, "topology", "latent", "subgraphs") as home, one_blas_thread():
        header()
        imported = weigh([sys.executable, "-c", "import pymc"])
        row("`analyze sar`", weigh([*home.program, "analyze", "sar"]).seconds, 90, "importing PyMC", imported.seconds)
        everyone = weigh([*home.program, "sar", "--population", "all", "--out", home.path / "exports/all"], home.server)
        row("`sar --population all`", everyone.seconds, 600, "the same", imported.seconds)
        row("Its peak memory, with the server", everyone.gigabytes, 6, "the same", imported.gigabytes, "GB")
        design = states_design(home.history(analysis.reads(analysis.SarOptions(models=("latent",)))))
        against_nuts(design)
        print("", *home.results(), sep="\n")
        for name in ("sar/coefficients", "sar/clustering", "sar/comparison", "sar/reduced_scores", "all/coefficients"):
            print(pd.read_csv(home.path / f"exports/{name}.csv").round(3).to_string(), flush=True)
        print(placebos(design))


if __name__ == "__main__":
    if sys.argv[1:]:
        on_real_data(Path(sys.argv[1]))
    print(coverage().round(2).to_string())
