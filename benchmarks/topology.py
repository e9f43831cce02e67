"""Whether `topology` finds the Senate's polarisation, and how far its measures follow the number of states.

uv run python benchmarks/topology.py DOWNLOADS

The Senate's pairs.csv.gz and by_congress.csv are in data/senate beside the downloads.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import header, loaded, row, seconds

from westphalia import TemporalNetwork, connect, methods

SEEDS = range(3)
MEASURES = ["separation", "entropy", "persistence_entropy", "normalized_entropy"]


def senate(folder: Path) -> None:
    pairs, congresses = pd.read_csv(folder / "pairs.csv.gz"), pd.read_csv(folder / "by_congress.csv", index_col=0)
    network = TemporalNetwork.from_frames(pairs, pair=("icpsr1", "icpsr2"), time="congress")
    polarisation = congresses["within_party"] - congresses["between_party"]
    for seed in SEEDS:
        periods = methods.topology(network, similarity="share_agreed", seed=seed).periods
        print(f"Seed {seed}: separation correlates {periods['separation'].corr(polarisation):.2f} with polarisation.")


def states(network: TemporalNetwork) -> None:
    for seed in SEEDS:
        result = methods.topology(network, distance="igo_distance", seed=seed)
        measures, log_size = result.periods[MEASURES], np.log(result.periods["points"])
        against_size = {
            "Pearson": measures.corrwith(log_size),
            "Pearson from 1950": measures.loc[1950:].corrwith(log_size),
            "Spearman": measures.corrwith(log_size, method="spearman"),
            "Slope": measures.apply(log_size.cov) / log_size.var(),
        }
        print(f"\nSeed {seed}, against the log of the number of states:\n{pd.DataFrame(against_size).round(2)}")
        print(f"Adjusted Rand index with classes by size: {result.metrics['classes_vs_size_classes_ari']:.2f}")


def main(downloads: Path) -> None:
    senate(downloads.parent / "data" / "senate")
    with loaded(downloads) as home, connect(home.path) as graph:
        network = graph.network("1946:2014")
    states(network)
    one_draw = seconds(lambda: methods.topology(network, distance="igo_distance", draws=1), 1)
    default = seconds(lambda: methods.topology(network, distance="igo_distance"), 1)
    header()
    row("`topology` on the states, 30 random clouds a year", default, None, "one random cloud", one_draw)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
