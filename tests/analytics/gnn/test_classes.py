import numpy as np
import pytest

from tests.analytics.gnn.simulated import random_ties, year_graph
from westphalia.analytics.gnn import ClassOptions, classifier
from westphalia.analytics.gnn.classes import BLOCKS, MAJORITY, NETWORK, RANDOM, SIZE, held_out

OPTIONS = ClassOptions(steps=100, folds=2, block_years=4)


@pytest.fixture(scope="module")
def regimes():
    """Three regimes that differ only in the strength of their ties."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(60) % 3)
    return [
        year_graph(year, random_ties(16, 0.3, rng), rng, level=1.5 * label) for year, label in enumerate(labels)
    ], labels


def accuracy(graphs, labels, options=OPTIONS):
    return held_out(graphs, labels, 3, options, seed=0)[0].eq(labels, axis=0).mean()


def test_planted_regimes_are_recovered_where_the_baselines_see_nothing(regimes):
    scores = accuracy(*regimes)
    assert min(scores[RANDOM, NETWORK], scores[BLOCKS, NETWORK]) > 0.9
    assert max(scores[BLOCKS, MAJORITY], scores[BLOCKS, SIZE]) < 0.45


def test_shuffled_labels_leave_it_at_chance(regimes):
    graphs, labels = regimes
    scores = accuracy(graphs, np.random.default_rng(1).permutation(labels))
    assert max(scores[RANDOM, NETWORK], scores[BLOCKS, NETWORK]) < 1 / 3 + 2.5 * np.sqrt(2 / 9 / 60)


def test_a_random_split_flatters_when_neighbouring_years_are_copies():
    rng = np.random.default_rng(0)
    graphs = [year_graph(year, random_ties(5 + year // 6, 0.5, rng), rng) for year in range(72)]
    scores = accuracy(graphs, np.arange(72) // 6 % 3, ClassOptions(steps=1, folds=2, block_years=6))
    assert scores[RANDOM, SIZE] > 0.85
    assert scores[BLOCKS, SIZE] == 0


def test_the_same_seed_gives_the_same_network_and_another_seed_another(regimes):
    graphs, labels = regimes
    first, again, other = (
        classifier.classify(classifier.fit(graphs, labels, 3, 1, seed), graphs[0]) for seed in (0, 0, 1)
    )
    assert np.array_equal(first.attention, again.attention)
    assert not np.allclose(first.attention, other.attention)
    assert (np.bincount(graphs[0].index[1], first.attention) < 1).all()
