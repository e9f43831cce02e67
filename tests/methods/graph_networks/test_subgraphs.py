from itertools import combinations
from math import comb

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from torch_geometric.data import Data

from tests.methods.graph_networks.simulated import network_of, random_ties
from westphalia.methods.graph_networks.coalitions import LabelGame, Shapley
from westphalia.methods.graph_networks.graphs import without
from westphalia.methods.graph_networks.labels import class_logits
from westphalia.methods.graph_networks.predictor import predict
from westphalia.methods.graph_networks.search import key_subgraph, random_subgraphs
from westphalia.methods.graph_networks.subgraphs import subgraphs

UNITS, MOTIF, PERIODS = 30, 5, 12
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module", params=[2, 3], ids=["a flag", "three classes"])
def planted(request):
    """Marked units have a rare label. In each period five of them form a ring, and four more have no tie to one."""
    rng, ties, labels, motifs = np.random.default_rng(0), [], np.zeros((PERIODS, UNITS), int), []
    for label in labels:
        order = rng.permutation(UNITS)
        motif, marked = order[:MOTIF], order[: MOTIF + 4]
        tied = random_ties(UNITS, 0.1, rng)
        tied[np.ix_(marked, marked)] = False
        tied[motif, np.roll(motif, 1)] = tied[np.roll(motif, 1), motif] = True
        if request.param > 2:  # Four of the rarer class around one hub would be worth more than the ring.
            tied[marked[-2:]] = tied[:, marked[-2:]] = False
        label[marked] = rng.integers(1, request.param, len(marked))
        ties.append(tied)
        motifs.append(set(motif))
    network = network_of({"tie": ties}, {"label": labels, "marked": labels > 0, "twice": labels == 2})
    return subgraphs(network, label="label", node_inputs=["marked", "twice"], size=MOTIF, steps=200), motifs


@pytest.fixture(scope="module")
def model(planted):
    return planted[0].model


def small_graph(units, rng):
    """One unit has no label."""
    tied = np.triu(random_ties(units, 0.4, rng), 1)
    index = torch.tensor(np.array(np.nonzero(tied | tied.T)))
    return Data(
        x=torch.tensor(rng.integers(2, size=(units, 2)).astype(float)),
        edge_index=index,
        edge_sent=torch.ones(index.shape[1], dtype=bool),
        edge_attr=torch.tensor(rng.normal(size=(index.shape[1], 1))),
        label=torch.tensor([np.nan, *rng.integers(2, size=units - 1)]),
    )


def test_the_planted_motif_is_the_key_subgraph(planted):
    result, motifs = planted
    assert [{*ties["unit1"], *ties["unit2"]} for _, ties in result.ties.groupby("period")] == motifs
    assert (result.periods["shift"] > result.periods["random_shift"]).all()


def test_in_a_directed_subgraph_the_first_unit_sends():
    network = network_of({"tie": [np.eye(4, k=-1)]}, {"label": [[0, 1, 0, 1]]}, directed=True)
    ties = subgraphs(network, label="label", size=4, steps=1).ties
    assert ties[["unit1", "unit2"]].to_numpy().tolist() == [[1, 0], [2, 1], [3, 2]]


@settings(max_examples=20)
@given(seeds)
def test_a_batch_of_coalitions_equals_the_network_run_on_each_ones_own_graph(model, seed):
    rng = np.random.default_rng(seed)
    graph, base_rates = small_graph(9, rng), class_logits(model.base_logit.view(-1)).softmax(0).numpy()
    coalitions = rng.random((3, 9)) < rng.random()
    for kept, batched in zip(coalitions, LabelGame(model, graph).probabilities(coalitions), strict=True):
        alone = predict(model, without(graph, ~np.outer(kept, kept)))
        assert batched == pytest.approx(np.where(kept[:, None], alone, base_rates), abs=1e-5)


def test_sampled_shapley_values_agree_with_exact_ones(model):
    rng = np.random.default_rng(0)
    game, sets = LabelGame(model, small_graph(9, rng)), [[0], [1, 2], [3, 5, 8]]

    def mask(units):
        return np.isin(np.arange(9), units)

    def exact(chosen):
        others = [unit for unit in range(9) if unit not in chosen]
        before = [earlier for size in range(len(others) + 1) for earlier in combinations(others, size)]
        weights = [1 / (len(others) + 1) / comb(len(others), len(earlier)) for earlier in before]
        without = np.array([mask(earlier) for earlier in before])
        return weights @ (game.losses(without) - game.losses(without | mask(chosen)))

    expected = [exact(chosen) for chosen in sets]
    assert np.ptp(expected) > 1
    sampled = Shapley.sampled(game, 9, 20_000, rng)(np.array([mask(chosen) for chosen in sets]))
    assert sampled == pytest.approx(expected, abs=0.01 * np.abs(expected).max())


@given(seeds)
def test_no_coalition_is_evaluated_twice_and_the_values_stay_the_same(seed):
    rng, evaluated = np.random.default_rng(seed), []
    worth = rng.random(11)

    class Additive:
        def losses(self, coalitions):
            evaluated.extend(map(tuple, coalitions))
            return -(coalitions @ worth)

    shapley = Shapley.sampled(Additive(), 11, 6, rng)
    for sets in rng.random((3, 4, 11)) < 0.2:
        assert shapley(sets) == pytest.approx(sets @ worth)
    assert len(evaluated) == len(set(evaluated))


@given(seeds, st.integers(2, 6))
def test_a_subgraph_is_connected_and_as_large_as_the_graph_allows(seed, size):
    rng = np.random.default_rng(seed)
    tied, worth = np.triu(random_ties(12, 0.15, rng), 1), rng.random(12)
    tied |= tied.T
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
