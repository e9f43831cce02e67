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

from westphalia.analytics.embeddings import EmbeddingOptions, links, reads, similarity, stages
from westphalia.analytics.embeddings.atlas import read_atlas
from westphalia.analytics.embeddings.sage import Training, train_sage

POSTS_FOUR = ("life_expectancy", "gdp_per_capita", "poverty", "internet_use")


def timed(work, *arguments):
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started


def held_out(history) -> None:
    for title, chosen in {"The defaults": {}, "The post's four indicators": {"indicators": POSTS_FOUR}}.items():
        options = EmbeddingOptions(splits=10, **chosen)
        atlas = read_atlas(history, options)
        scores = stages.held_out_scores(stages.trials(atlas.layers, atlas.borders, options, 0))
        print(
            f"\n{title}: {len(atlas)} countries, {len(atlas.borders)} borders\n{scores.round(3).to_string(index=False)}"
        )


def stability(history) -> None:
    atlas = read_atlas(history, options := EmbeddingOptions())
    strangers = links.strangers(atlas.borders, len(atlas))
    nearest = [
        similarity.nearest(atlas, stages.fit(atlas.layers, atlas.borders, strangers, options, seed).vectors, 10)
        for seed in range(3)
    ]
    overlaps = [len({*map(tuple, one)} & {*map(tuple, other)}) / len(one) for one, other in combinations(nearest, 2)]
    codes = atlas.countries["iso3"].to_numpy()
    print(f"\nOverlap of the ten nearest between seeds: {np.round(overlaps, 3)}")
    print("Norway's:", *(" ".join(codes[pairs[codes[pairs[:, 0]] == "NOR", 1]]) for pairs in nearest), sep="\n  ")


def against_the_post(history) -> None:
    """One split, the same for both, since the post's recipe takes minutes."""
    atlas = read_atlas(history, options := EmbeddingOptions(indicators=POSTS_FOUR))
    split = links.hold_out(atlas.borders, len(atlas), np.random.default_rng(0))
    training, known = Training("dot", options.dimensions, options.epochs), (split.borders, split.strangers)
    train_sage([atlas.layers[POSTS_FOUR[0]]], *known, training, 0)  # The first call pays for torch's start.
    ours = [timed(train_sage, [atlas.layers[name]], *known, training, seed) for seed, name in enumerate(POSTS_FOUR)]
    inputs = [each.vectors * np.float32(options.dimensions**0.5) for each, _ in ours]
    unified = timed(train_sage, inputs, *known, Training("dot", options.dimensions, options.epochs // 2), 0)
    features = post_recipe.features(history, atlas, options.indicators)
    theirs = [timed(post_recipe.fit_fairly, [layer], split) for layer in features]
    their_unified = timed(post_recipe.fit_fairly, [vectors for vectors, _ in theirs], split)
    for name, (model, took), (vectors, against) in zip(
        [*POSTS_FOUR, "the unified graph"], [*ours, unified], [*theirs, their_unified], strict=True
    ):
        baseline = f"the post's recipe, AUC {split.auc(vectors @ vectors.T):.3f}"
        row(f"GraphSAGE on {name}, AUC {split.auc(model.scores):.3f}", took, against / 10, baseline, against)
    first = [post_recipe.fit_as_posted([layer], atlas.borders) for layer in features]
    _, second = post_recipe.fit_as_posted([vectors[0] for vectors, _ in first], atlas.borders)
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
