import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from tests.analytics.gnn.simulated import random_ties, year_graph
from westphalia.analytics.gnn import LatentOptions, autoencoder, blocs, latent
from westphalia.analytics.gnn.blocs import Blocs

OPTIONS = LatentOptions(steps=200, dimensions=8)
PLANTED = np.arange(48) % 4
YEARS = 12


def lasting(tied, rng):
    majors = rng.random((len(tied), 1)) < 0.1
    return [year_graph(year, tied, rng, 1.0 * majors) for year in range(YEARS)], rng.normal(size=(YEARS, 6))


@pytest.fixture(scope="module")
def world():
    rng = np.random.default_rng(0)
    return lasting(random_ties(48, np.where(PLANTED[:, None] == PLANTED, 0.8, 0.02), rng), rng)


@pytest.fixture(scope="module")
def network(world):
    graphs, factors = world
    return autoencoder.fit(graphs, factors, [np.zeros((48, 48), dtype=bool)] * YEARS, OPTIONS, seed=1)


def test_planted_blocs_are_recovered_under_one_number_in_all_years(world, network):
    embedding = np.concatenate([autoencoder.encode(network, *year).embedding for year in zip(*world, strict=True)])
    nothing = embedding[:, :0]
    found = Blocs.fit(embedding, nothing, 1, seed=0).probabilities(embedding, nothing)
    assert adjusted_rand_score(np.tile(PLANTED, YEARS), found.argmax(axis=1)) > 0.95
    assert found.sum(axis=1) == pytest.approx(1)


def test_changing_the_conditioning_changes_the_embedding(world, network):
    graph, factors = world[0][0], world[1][0]
    one, same, other = (autoencoder.encode(network, graph, given).embedding for given in (factors, factors, -factors))
    assert np.array_equal(one, same)
    assert np.abs(one - other).mean() > 0.01 * np.abs(one).mean()


def test_held_out_ties_are_found_in_blocs(world):
    ties, _ = latent.held_out(*world, OPTIONS, seed=1)
    assert min(ties.values()) > 0.85


def test_held_out_ties_and_labels_that_are_random_are_not_found_although_they_last():
    rng = np.random.default_rng(0)
    ties, disputes = latent.held_out(*lasting(random_ties(80, 0.2, rng), rng), OPTIONS, seed=1)
    assert [*ties.values(), *disputes.values()] == pytest.approx([0.5] * 5, abs=0.12)


def test_a_held_out_pair_is_gone_in_both_directions_and_in_every_year(world):
    graphs = world[0]
    hidden = latent.hide_pairs(graphs, np.random.default_rng(0))
    assert (hidden[0] & graphs[0].adjacency).any()
    for graph, mask in zip(graphs, hidden, strict=True):
        assert np.array_equal(graph.without(mask).adjacency, graph.adjacency & ~hidden[0].T)


def test_a_state_without_an_alignment_takes_that_of_its_ties():
    tied = np.zeros((5, 5), dtype=bool)
    tied[0, [1, 2, 3]] = True
    given = np.array([[np.nan], [-1], [-2], [np.nan], [np.nan]])
    filled = blocs.with_neighbours(given, [year_graph(2000, tied, np.random.default_rng(0))])
    assert filled.ravel().tolist() == pytest.approx([-1.5, -1, -2, np.nan, np.nan], nan_ok=True)


@given(arrays(float, st.tuples(st.integers(2, 9), st.just(3)), elements=st.integers(1, 9)))
def test_cohesion_is_the_mean_cosine_of_all_pairs_and_one_state_has_none(members):
    states = pd.DataFrame({"year": 2000, "bloc": [1] * len(members) + [2]})
    found = blocs.cohesion(states, np.vstack([members, [1, 0, 0]]))["cohesion"]
    assert found.tolist() == pytest.approx([1 - pdist(members, "cosine").mean(), np.nan], nan_ok=True)
