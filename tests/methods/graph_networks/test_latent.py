import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from tests.methods.graph_networks.simulated import graphs_of, network_of, random_ties
from westphalia.methods.graph_networks import autoencoder, blocs
from westphalia.methods.graph_networks.graphs import adjacency, without
from westphalia.methods.graph_networks.latent import hide_pairs, latent
from westphalia.network.temporal import Keys, TemporalNetwork

PLANTED = np.arange(48) % 4
PERIODS = 8


@pytest.fixture(scope="module")
def network():
    """Four lasting blocs, whose names are known for two thirds of the rows."""
    rng = np.random.default_rng(0)
    tied = random_ties(48, np.where(PLANTED[:, None] == PLANTED, 0.8, 0.02), rng)
    names = [np.where(rng.random(48) < 2 / 3, np.array(list("abcd"))[PLANTED], None) for _ in range(PERIODS)]
    return network_of({"tie": [tied] * PERIODS}, {"bloc": names})


@pytest.fixture(scope="module")
def result(network):
    return latent(network, label="bloc", blocs=4, dimensions=8, steps=100, seed=1)


def test_planted_blocs_are_recovered_under_one_number_in_all_periods(result):
    assert adjusted_rand_score(np.tile(PLANTED, PERIODS), result.units["bloc"]) > 0.95
    assert result.units.filter(regex=r"bloc\d_probability").sum(axis=1).tolist() == pytest.approx([1] * 48 * PERIODS)


def test_held_out_ties_are_found_in_blocs(result):
    assert min(result.metrics["ties_auc"].values()) > 0.85


def test_a_label_of_several_classes_is_predicted_where_it_is_missing(result):
    unlabelled = result.units[result.units["label"].isna()]
    assert (unlabelled["predicted_label"] == np.array(list("abcd"))[PLANTED[unlabelled["unit"]]]).mean() > 0.95
    assert result.metrics["labels_auc"]["network"] > 0.95


def test_the_results_variables_give_a_network_the_same_blocs(network, result):
    panel = network.with_variables(*result.variables).panel(["bloc", "latent_1"], level="unit")
    pd.testing.assert_frame_equal(panel, result.units[list(panel)])


def test_changing_the_conditioning_changes_the_embedding(network, result):
    graph, factors = graphs_of(network, node_inputs="degree_tie")[0], result.model.factors[0]
    one, same, other = (
        autoencoder.encode(result.model.autoencoder, graph, given).embedding for given in (factors, factors, -factors)
    )
    assert np.array_equal(one, same)
    assert np.abs(one - other).mean() > 0.01 * np.abs(one).mean()


def test_two_parties_keep_their_blocs_while_every_member_is_replaced_many_times():
    rng, (first, second), periods = np.random.default_rng(0), np.triu_indices(16, 1), []
    for period in range(40):
        agreement = 0.3 + 0.4 * (first % 2 == second % 2) + rng.normal(0, 0.05, len(first))
        periods.append(pd.DataFrame({"t": period, "a": first + 6 * period, "b": second + 6 * period, "x": agreement}))
    network = TemporalNetwork.from_frames(pd.concat(periods), pair=("a", "b"), time="t")
    topology = network_of({"tie": [np.ones((2, 2))] * 40}).variables.declared("period")
    units = latent(network.with_variables(*topology), steps=60).units
    assert adjusted_rand_score(units["unit"] % 2, units["bloc"]) > 0.95


def test_who_sends_to_whom_is_learnt():
    ranks = np.arange(30)
    scores = latent(network_of({"tie": [ranks[:, None] < ranks]}, directed=True), steps=60).metrics["ties_auc"]
    assert scores["network"] > 0.9


def test_held_out_ties_and_labels_that_are_random_are_not_found_although_the_ties_last():
    rng = np.random.default_rng(0)
    network = network_of({"tie": [random_ties(80, 0.2, rng)] * 12}, {"sick": rng.integers(2, size=(12, 80))})
    scores = latent(network, label="sick", dimensions=8, steps=100, seed=1).scores
    assert scores["auc"].tolist() == pytest.approx([0.5] * 5, abs=0.12)


def test_a_held_out_pair_is_gone_in_both_directions_and_in_every_period(network):
    graphs = graphs_of(network)
    hidden = hide_pairs(graphs, np.random.default_rng(0))
    assert (hidden[0] & adjacency(graphs[0])).any()
    for graph, mask in zip(graphs, hidden, strict=True):
        assert np.array_equal(adjacency(without(graph, mask)), adjacency(graph) & ~hidden[0].T)


def test_a_unit_without_an_alignment_takes_that_of_its_ties():
    tied = np.zeros((5, 5), dtype=bool)
    tied[0, [1, 2, 3]] = True
    alignment = np.array([[np.nan], [-1], [-2], [np.nan], [np.nan]])
    filled = blocs.with_neighbours(alignment, graphs_of(network_of({"tie": [tied]})))
    assert filled.ravel().tolist() == pytest.approx([-1.5, -1, -2, np.nan, np.nan], nan_ok=True)


@given(arrays(float, st.tuples(st.integers(2, 9), st.just(3)), elements=st.integers(1, 9)))
def test_cohesion_is_the_mean_cosine_of_all_pairs_and_one_unit_has_none(members):
    units, keys = pd.DataFrame({"t": 0, "bloc": [1] * len(members) + [2]}), Keys(unit="u", pair=("a", "b"), time="t")
    cohesion = blocs.cohesion(units, np.vstack([members, [1, 0, 0]]), keys)["cohesion"]
    assert cohesion.tolist() == pytest.approx([1 - pdist(members, "cosine").mean(), np.nan], nan_ok=True)
