"""Held-out scores, stability and speed of `embeddings`, beside the post's recipe, on real data.

uv run python benchmarks/embeddings.py DOWNLOADS
"""

import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import post_recipe
from measure import command, header, row, scratch, seconds

from westphalia.analytics.embeddings import EmbeddingOptions, reads
from westphalia.analytics.embeddings.countries import NEIGHBOURS, PAIR, country_network
from westphalia.methods.similarity import links
from westphalia.methods.similarity.embeddings import embeddings
from westphalia.methods.similarity.sage import Training, train_sage
from westphalia.methods.similarity.series import attribute_layers

POSTS_FOUR = ("life_expectancy", "gdp_per_capita", "poverty", "internet_use")


def timed(work, *arguments):
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started


def embedded(history, options, splits, seed=0):
    network = country_network(history, options)
    return embeddings(network, ties=NEIGHBOURS, attributes=network.attributes, splits=splits, seed=seed)


def held_out(history) -> None:
    for title, chosen in {"The defaults": {}, "The post's four indicators": {"indicators": POSTS_FOUR}}.items():
        print(f"\n{title}: {embedded(history, EmbeddingOptions(**chosen), splits=10)}")


def stability(history) -> None:
    nearest = [embedded(history, EmbeddingOptions(), splits=1, seed=seed).nearest[list(PAIR)] for seed in range(3)]
    overlaps = [len(one.merge(other)) / len(one) for one, other in combinations(nearest, 2)]
    print(f"\nOverlap of the ten nearest between seeds: {np.round(overlaps, 3)}")
    print("Norway's:", *(" ".join(pairs.query("iso3_1 == 'NOR'")["iso3_2"]) for pairs in nearest), sep="\n  ")


def against_the_post(history) -> None:
    """One split, the same for both, since the post's recipe takes minutes."""
    network = country_network(history, options := EmbeddingOptions(indicators=POSTS_FOUR))
    today = network.at(network.periods[-1])
    layers = attribute_layers(today, network.attributes)
    borders, non_borders = links.edges_and_non_edges(today[NEIGHBOURS])
    split = links.hold_out(borders, non_borders, np.random.default_rng(0))
    training, seen = Training("dot", options.dimensions, options.epochs), (split.edges, split.non_edges)
    train_sage([layers[POSTS_FOUR[0]]], *seen, training, 0)  # The first call pays for torch's start.
    ours = [timed(train_sage, [layers[name]], *seen, training, seed) for seed, name in enumerate(POSTS_FOUR)]
    inputs = [model.vectors * np.float32(options.dimensions**0.5) for model, _ in ours]
    unified = timed(train_sage, inputs, *seen, Training("dot", options.dimensions, options.epochs // 2), 0)
    features = post_recipe.features(history, today.units, options.indicators)
    theirs = [timed(post_recipe.fit_fairly, [layer], split) for layer in features]
    their_unified = timed(post_recipe.fit_fairly, [vectors for vectors, _ in theirs], split)
    for name, (model, took), (vectors, against) in zip(
        [*POSTS_FOUR, "the unified graph"], [*ours, unified], [*theirs, their_unified], strict=True
    ):
        baseline = f"the post's recipe, AUC {split.auc(vectors @ vectors.T):.3f}"
        row(f"GraphSAGE on {name}, AUC {split.auc(model.scores):.3f}", took, against / 10, baseline, against)
    first = [post_recipe.fit_as_posted([layer], borders) for layer in features]
    _, second = post_recipe.fit_as_posted([vectors[0] for vectors, _ in first], borders)
    print(f"\nThe post's recipe and protocol: life expectancy {first[0][1]:.3f}, unified {second:.3f}")


def main(downloads: Path) -> None:
    with scratch() as home:
        program = home.program
        command(*program, "load", "states", "land_borders", "sea_borders", "worldbank", "--from", downloads)()
        header()
        imports = seconds(command(sys.executable, "-c", "import torch_geometric"), 1)
        row(
            "`analyze embeddings`", seconds(command(*program, "analyze", "embeddings"), 1), 45, "importing PyG", imports
        )
        query = seconds(command(*program, "query", "RETURN 1"), 5)
        row("`similar Norway`", seconds(command(*program, "similar", "Norway"), 5), 1.5, "an empty `query`", query)
        history = home.history(reads(EmbeddingOptions()))
    against_the_post(history)
    held_out(history)
    stability(history)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
