"""The pair's measures, its network and the analysis `signed`; and the paper's four pairs.

uv run python benchmarks/signed.py DOWNLOADS
"""

import sys
from pathlib import Path

import numpy as np
import torch
from measure import command, header, loaded, row, seconds, weigh
from torch import nn

import westphalia
from westphalia.analytics.link import network

YEARS = "1816:2007"
PAIRS = [("United Kingdom", "USA"), ("United Kingdom", "France"), ("United Kingdom", "Spain"), ("France", "Spain")]


def epochs(signs: np.ndarray, lag: int) -> tuple[float, float]:
    """Ours, and the same network on windows that are cut from the series and scaled for each batch."""
    patterns, fast = network.Patterns(signs, lag), network.build(signs, lag)
    order = np.random.default_rng(0).permutation(len(patterns))
    first, *later = network.build(signs, lag)
    dense, windows = nn.Sequential(first.dense(), *later), torch.tensor(signs, dtype=torch.float32).unfold(0, lag, 1)

    def timed(model: nn.Sequential, inputs, numbers: np.ndarray) -> float:
        optimizer = network.optimizer_for(model)
        return seconds(
            lambda: network.train_epoch(lambda some: model(inputs(some)), optimizer, patterns.targets, numbers)
        )

    def scaled(numbers: np.ndarray) -> torch.Tensor:
        return windows[numbers].sub_(first.mean).div_(first.spread)

    return timed(fast, patterns.steps, patterns.originals[order]), timed(dense, scaled, order)


def main(downloads: Path) -> None:
    with loaded(downloads) as home, westphalia.connect(home.path) as graph:
        link = [*home.program, "link", *PAIRS[0], "--years", YEARS, "--alliances", "cow"]
        header()
        empty = seconds(command(*home.program, "query", "RETURN 1"), 5)
        row("`link`, without the network", seconds(command(*link), 5), 3, "an empty `query`", empty)
        pair_link = graph.link(*PAIRS[0], YEARS, alliances="cow")
        ours, dense = epochs(pair_link.series.signs, pair_link.lag_days)
        row("A training epoch", ours, dense / 10, "on dense windows", dense)
        folds, torch_alone = (
            weigh([*link, "--network", "--out", home.path / "first"]),
            weigh([sys.executable, "-c", "import torch"]),
        )
        row("`link --network`: ten folds and three forward fits", folds.seconds, 600, "one dense epoch", dense)
        row("Its peak memory", folds.gigabytes, 2, "importing torch", torch_alone.gigabytes, "GB")
        row("`analyze signed`", weigh([*home.program, "analyze", "signed"]).seconds, 60, "an empty `query`", empty)
        print("", graph.table("signed", "scores"), *home.results(), sep="\n")
        print("", (home.path / "first/run.json").read_text(), flush=True)
        for pair in PAIRS[1:]:
            others = [other for other in PAIRS if other != pair] if pair == PAIRS[2] else []
            pair_link = graph.link(*pair, YEARS, alliances="cow", network=True, test_on=others)
            print(
                "",
                pair,
                len(pair_link.days),
                pair_link.lag_days,
                pair_link.priors,
                pair_link.geometry.fisher_criterion,
                sep="\n",
            )
            print(pair_link.errors.to_string(), *pair_link.notes, sep="\n", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
