"""The Bayesian models: their time and memory, the fast sampler beside plain NUTS, and placebo factors on real data.

uv run python benchmarks/sar.py DOWNLOADS
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from measure import header, loaded, row, weigh

from westphalia.analytics import bayes
from westphalia.analytics.bayes import FACTORS, tables
from westphalia.analytics.bayes.libraries import az, pm
from westphalia.analytics.bayes.likelihoods import ZeroInflated
from westphalia.analytics.bayes.model import Model
from westphalia.analytics.bayes.sample import Sample, read_sample
from westphalia.analytics.bayes.sampling import fit, sample_fast
from westphalia.methods.threads import one_blas_thread

PLACEBOS = 15


def against_nuts(sample: Sample) -> None:
    """On the largest model. Both times include all set-up, and both samplers use every core."""
    model, started = Model("latent", sample, ZeroInflated(), True), time.perf_counter()
    fast = fit(model, "fast", 1000, seed=0).posterior
    between = time.perf_counter()
    nuts = pm.sample(1000, chains=4, nuts_sampler="nutpie", model=model.to_pymc(), random_seed=0, progressbar=False)
    times = between - started, time.perf_counter() - between
    ours, theirs = (az.summary(each, list(fast.posterior), round_to="none") for each in (fast, nuts))
    costs = [1000 * spent / summary["ess_bulk"].min() for spent, summary in zip(times, (ours, theirs), strict=True)]
    row("1,000 effective draws of the slowest parameter", costs[0], costs[1] / 10, "`pm.sample` with nutpie", costs[1])
    gaps, ratios = (ours["mean"] - theirs["mean"]).abs() / theirs["sd"], ours["sd"] / theirs["sd"]
    print(f"\nOver {len(ours)} parameters, means differ by at most {gaps.max():.3f} standard deviations,")
    print(f"and the ratio of standard deviations is from {ratios.min():.3f} to {ratios.max():.3f}.")
    print(f"NUTS: {times[1]:.0f} s, ESS {theirs['ess_bulk'].min():.0f}, R-hat {theirs['r_hat'].max():.3f},")
    print(f"{int(nuts.sample_stats['diverging'].sum())} divergences.", flush=True)


def placebos(sample: Sample) -> pd.DataFrame:
    """How often the 94% interval covers 0, when random yearly numbers stand in for the two topological factors."""
    rng, found = np.random.default_rng(0), []
    years = np.unique(sample.keys["year"], return_inverse=True)[1]
    for seed in range(PLACEBOS):
        placebo = replace(sample, factors={name: rng.normal(size=years.max() + 1)[years] for name in FACTORS})
        for year_effects in (True, False):
            fitted = sample_fast(Model("topology", placebo, ZeroInflated(), year_effects), 500, seed)
            terms = tables.coefficients({"": fitted}).query("term.str.startswith('h1')")
            covered = (terms["hdi_low"] < 0) & (terms["hdi_high"] > 0)
            found.append(
                pd.DataFrame(
                    {"year_effects": year_effects, "product": terms["term"].str.contains(":"), "covered": covered}
                )
            )
    return pd.concat(found).groupby(["year_effects", "product"])["covered"].agg(["sum", "size"])


def main(downloads: Path) -> None:
    with loaded(downloads, "topology", "latent", "subgraphs") as home, one_blas_thread():
        header()
        imported = weigh([sys.executable, "-c", "import pymc"])
        row("`analyze sar`", weigh([*home.program, "analyze", "sar"]).seconds, 90, "importing PyMC", imported.seconds)
        everyone = weigh([*home.program, "sar", "--population", "all", "--out", home.path / "exports/all"], home.server)
        row("`sar --population all`", everyone.seconds, 600, "the same", imported.seconds)
        row("Its peak memory, with the server", everyone.gigabytes, 6, "the same", imported.gigabytes, "GB")
        options = bayes.SarOptions()
        sample = read_sample(home.history(bayes.reads(options)), options)
        against_nuts(sample)
        print("", *home.results(), sep="\n")
        for name in ("sar/coefficients", "sar/comparison", "sar/reduced_scores", "all/diagnostics"):
            print(pd.read_csv(home.path / f"exports/{name}.csv").round(3).to_string(), flush=True)
        print(placebos(sample))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
