import numpy as np
import pytest

from tests.methods.graph_networks.simulated import graphs_of, network_of, random_ties
from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks import classifier
from westphalia.methods.graph_networks.classes import classes

REGIMES = np.random.default_rng(0).permutation(np.arange(60) % 3)


def regimes(told):
    """Three regimes that differ only in the strength of their ties."""
    rng = np.random.default_rng(0)
    ties = [random_ties(16, 0.3, rng) for _ in REGIMES]
    strengths = [rng.normal(1.5 * regime, 1, (16, 16)) for regime in REGIMES]
    return network_of({"tie": ties, "strength": strengths}, classes=told + 1)


def accuracy(network, **options):
    result = classes(network, ties="tie", folds=2, **options)
    return result.scores.set_index(["model", "split"])["accuracy"].sort_index()


def test_planted_regimes_are_recovered_where_the_baselines_see_nothing():
    scores = accuracy(regimes(REGIMES), edge_inputs="strength", steps=100, block=4)
    assert scores["network"].min() > 0.9
    assert scores.xs("blocks of periods", level="split").drop("network").max() < 0.45


def test_the_baseline_wins_where_the_class_is_the_number_of_units():
    rng, large = np.random.default_rng(0), REGIMES[:16] % 2
    network = network_of({"tie": [random_ties(8 + size, 0.5, rng) for size in large]}, classes=large + 1)
    result = classes(network, ties="tie", folds=2, steps=1)
    assert result.verdict == "baseline wins"
    assert result.finding.endswith("against 100% by the number of units.")


def test_shuffled_classes_leave_it_at_chance():
    scores = accuracy(regimes(np.random.default_rng(1).permutation(REGIMES)), edge_inputs="strength", steps=50, block=4)
    assert scores["network"].max() < 1 / 3 + 2.5 * np.sqrt(2 / 9 / 60)


def test_by_default_it_sees_how_dense_a_flag_is():
    rng, dense = np.random.default_rng(0), REGIMES[:16] % 2
    network = network_of({"tie": [random_ties(16, 0.2 + 0.4 * kind, rng) for kind in dense]}, classes=dense + 1)
    assert accuracy(network, steps=30)["network"].min() > 0.9


def test_a_random_split_flatters_when_neighbouring_periods_are_copies():
    rng = np.random.default_rng(0)
    ties = [random_ties(5 + period // 6, 0.5, rng) for period in range(72)]
    scores = accuracy(network_of({"tie": ties}, classes=np.arange(72) // 6 % 3 + 1), steps=1, block=6)
    assert scores["number of units", "random periods"] > 0.85
    assert scores["number of units", "blocks of periods"] == 0


def test_the_same_seed_gives_the_same_network_and_another_seed_another():
    graphs = graphs_of(regimes(REGIMES).between("0:5"), edge_inputs="strength")
    first, again, other = (
        classifier.classify(classifier.fit(graphs, REGIMES[:6], 3, 1, seed), graphs[0]) for seed in (0, 0, 1)
    )
    assert np.array_equal(first.attention, again.attention)
    assert not np.allclose(first.attention, other.attention)
    assert (np.bincount(graphs[0].edge_index[1], first.attention) < 1).all()


def test_too_few_periods_are_refused():
    with pytest.raises(WestphaliaError, match="needs at least 4 periods"):
        classes(regimes(REGIMES).between(0), ties="tie")
