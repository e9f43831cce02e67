from itertools import combinations
from math import comb

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from tests.analytics.gnn.simulated import random_ties, year_graph
from westphalia.analytics.gnn import SubgraphOptions, predictor
from westphalia.analytics.gnn.coalitions import DisputeGame, Shapley
from westphalia.analytics.gnn.search import key_subgraph, random_subgraphs
from westphalia.analytics.gnn.subgraphs import explain

STATES, MOTIF = 30, 5
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def world():
    """Marked states are in dispute. Each year five of them form a ring, and four more have no tie to one."""
    rng, graphs, motifs = np.random.default_rng(0), [], []
    for year in range(24):
        order = rng.permutation(STATES)
        motif, marked = order[:MOTIF], order[: MOTIF + 4]
        tied = random_ties(STATES, 0.1, rng)
        tied[np.ix_(marked, marked)] = False
        tied[motif, np.roll(motif, 1)] = tied[np.roll(motif, 1), motif] = True
        labels = np.isin(np.arange(STATES), marked).astype(float)
        graphs.append(year_graph(year, tied, rng, np.c_[labels, rng.integers(2, size=STATES)], labels))
        motifs.append(set(motif + 1))
    return graphs, motifs


@pytest.fixture(scope="module")
def network(world):
    return predictor.fit(world[0], np.arange(24) % 2, 2, steps=300, seed=0)


def small_graph(states, rng):
    return year_graph(0, random_ties(states, 0.4, rng), rng, rng.integers(2, size=(states, 2)).astype(float))


def test_the_planted_motif_is_the_key_subgraph(world, network):
    graphs, motifs = world
    years, ties = explain(network, graphs[:10], SubgraphOptions(size=MOTIF), seed=0)
    assert [{*own["ccode1"], *own["ccode2"]} for _, own in ties.groupby("year")] == motifs[:10]
    assert (years["shift"] > years["random_shift"]).all()


@given(seeds)
def test_a_batch_of_coalitions_equals_the_network_run_on_each_ones_own_graph(network, seed):
    rng = np.random.default_rng(seed)
    graph = small_graph(9, rng)
    coalitions = rng.random((3, 9)) < rng.random()
    for kept, batched in zip(coalitions, DisputeGame(network, graph).probabilities(coalitions), strict=True):
        alone = predictor.predict(network, graph.without(~np.outer(kept, kept)))
        assert batched == pytest.approx(np.where(kept, alone, torch.sigmoid(network.base_logit).item()), abs=1e-5)


def test_sampled_shapley_values_agree_with_exact_ones(network):
    rng = np.random.default_rng(0)
    game, sets = DisputeGame(network, small_graph(9, rng)), [[0], [1, 2], [3, 5, 8]]

    def mask(states):
        return np.isin(np.arange(9), states)

    def exact(chosen):
        others = [state for state in range(9) if state not in chosen]
        before = [each for size in range(len(others) + 1) for each in combinations(others, size)]
        weights = [1 / (len(others) + 1) / comb(len(others), len(each)) for each in before]
        without = np.array([mask(each) for each in before])
        return weights @ (game.losses(without) - game.losses(without | mask(chosen)))

    expected = [exact(chosen) for chosen in sets]
    assert np.ptp(expected) > 1
    sampled = Shapley.sampled(game, 9, 20_000, rng)(np.array([mask(chosen) for chosen in sets]))
    assert sampled == pytest.approx(expected, abs=0.01 * np.abs(expected).max())


@given(seeds, st.integers(2, 6))
def test_a_subgraph_is_connected_and_as_large_as_the_graph_allows(seed, size):
    rng = np.random.default_rng(seed)
    tied, worth = year_graph(0, random_ties(12, 0.15, rng), rng).adjacency, rng.random(12)
    places, value = key_subgraph(tied, lambda sets: sets @ worth, size, rollouts=5)
    assert value == pytest.approx(worth[places].sum())
    for chosen in (places, *map(np.flatnonzero, random_subgraphs(tied, size, 3, rng))):
        assert len(chosen) == min(size, np.bincount(connected_components(tied)[1]).max())
        assert connected_components(tied[np.ix_(chosen, chosen)])[0] == 1


def test_the_search_gets_past_a_start_that_is_best_only_alone():
    path = np.eye(8, k=1, dtype=bool) | np.eye(8, k=-1, dtype=bool)
    worth = np.array([10, 0, 0, 0, 0, 6, 6, 6])
    assert key_subgraph(path, lambda sets: sets @ worth, 3, rollouts=1)[0].tolist() == [0, 1, 2]
    assert key_subgraph(path, lambda sets: sets @ worth, 3, rollouts=10)[0].tolist() == [5, 6, 7]
