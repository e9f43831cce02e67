import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from westphalia import TemporalNetwork, WestphaliaError
from westphalia.methods.similarity import comparisons, links
from westphalia.methods.similarity.embeddings import HELD_OUT, RAW, TRAINED, embeddings
from westphalia.methods.similarity.sage import unified_edges
from westphalia.methods.similarity.series import attribute_layers, distances
from westphalia.methods.similarity.stages import LOGIT, UNIFIED
from westphalia.network.examples import legislature

NODES = 150
RNG = np.random.default_rng(0)
PLACES = pd.DataFrame(RNG.uniform(-1.7, 1.7, (NODES, 2)), columns=["east", "north"])
NEIGHBOURS = KDTree(PLACES).query_pairs(0.45, output_type="ndarray").astype(np.int64)
AT_RANDOM = RNG.permutation(np.argwhere(np.triu(np.ones((NODES, NODES)), 1)))[:900]


def network_of(edges, units=PLACES):
    pairs = pd.DataFrame(edges, columns=["a", "b"])
    return TemporalNetwork.from_frames(pairs, units.reset_index(), pair=("a", "b"), unit="index", fill=0)


def layer_of(series, period=None):
    """From each unit's values in the periods 0, 1 and so on."""
    units = pd.DataFrame([(unit, t, x) for unit, row in enumerate(series) for t, x in enumerate(row)], columns=[*"utx"])
    pairs = pd.DataFrame({"t": [0], "a": [0], "b": [1]})
    network = TemporalNetwork.from_frames(pairs, units, pair=("a", "b"), unit="u", time="t")
    return attribute_layers(network.at(period), [network.variables["x"]])["x"]


@pytest.mark.parametrize("scorer", ["dot", "mlp"])
def test_planted_neighbourhoods_are_recovered_and_two_attributes_tell_more_than_one(scorer):
    result = embeddings(network_of(NEIGHBOURS), attributes=["east", "north"], splits=1, scorer=scorer)
    auc = result.scores.set_index("model")["auc"]
    assert auc[[UNIFIED, LOGIT]].min() > 0.97
    assert auc[UNIFIED] > auc.filter(like="GraphSAGE on").max()


def test_random_ties_look_alike_only_to_the_model_that_was_trained_on_them():
    result = embeddings(network_of(AT_RANDOM), attributes=["east", "north"], splits=2)
    assert result.scores["auc"].between(0.42, 0.58).all()
    auc = result.similarity_by_tie.dropna().set_index("basis")["auc"]
    assert auc[TRAINED] > 0.65
    assert auc[[HELD_OUT, RAW]].between(0.42, 0.58).all()


def test_weighted_ties_alone_recover_the_parties(tmp_path):
    network = legislature()
    result = embeddings(network, ties="agreement", epochs=20, splits=1, clusters=2)
    assert sorted(pd.crosstab(result.units["cluster"], network.at(12)["party"]).to_numpy().ravel()) == [0, 0, 15, 15]
    result.save(tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/units.csv").columns[-1] == "d63"


def test_a_seed_fixes_the_vectors():
    first, again, other = (
        np.stack(embeddings(legislature(), ties="tie", epochs=2, splits=1, seed=seed).units["embedding"])
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@given(st.integers(0, 1000))
def test_a_held_out_pair_is_hidden_in_both_directions_and_in_every_layer(seed):
    ties = links.adjacency(NEIGHBOURS, NODES)
    split = links.hold_out(*links.edges_and_non_edges(ties), np.random.default_rng(seed))
    seen = links.adjacency(np.r_[unified_edges(split.edges, NODES, 3).numpy().T % NODES, split.non_edges], NODES)
    assert not seen[tuple(split.test.T)].any()
    assert np.array_equal(ties[tuple(split.test.T)], split.labels)


@pytest.mark.parametrize(("distances", "edges"), [([], [[0, 2], [1, 3], [2, 3]]), (["x"], [[0, 1], [1, 2], [1, 3]])])
def test_an_amount_ties_each_unit_to_its_closest_and_a_missing_pair_is_no_non_edge(distances, edges):
    pairs = pd.DataFrame({"a": [0, 0, 1, 1, 2], "b": [1, 2, 2, 3, 3], "x": [1, 3, 2, 4, 5]})
    network = TemporalNetwork.from_frames(pairs, pair=("a", "b"), distances=distances)
    tied, untied = links.edges_and_non_edges(links.tie_flags(network.at(1), network.variables["x"], partners=1))
    assert tied.tolist() == edges
    assert [0, 3] not in untied.tolist()


def test_the_unified_graph_joins_neighbours_within_a_layer_and_a_unit_across_layers():
    edges = {tuple(sorted(edge)) for edge in unified_edges(np.array([[0, 1]]), 3, 2).T.tolist()}
    assert edges == {(0, 1), (3, 4), (0, 3), (1, 4), (2, 5)}


def test_features_keep_a_true_zero_and_the_level_and_mark_a_unit_without_data():
    layer = layer_of([[0, 0], [np.nan, 4], [np.nan, np.nan]])
    assert layer.tolist() == [[-1, -1, 0], [1, 1, 0], [0, 0, 1]]
    np.testing.assert_array_equal(distances(layer)[0], [0, 2, np.nan])


def test_features_have_nothing_from_after_the_chosen_period():
    assert layer_of([[1, 5], [3, 2], [np.nan, 9]], period=0).tolist() == [[-1, 0], [1, 0], [0, 1]]


def test_a_category_is_its_last_known_value():
    assert layer_of([["a", "b"], ["a", None]]).tolist() == [[-1, 1, 0], [1, -1, 0]]


def test_a_skewed_series_gives_the_same_features_in_any_unit():
    values = np.random.default_rng(0).lognormal(0, 2, (50, 1))
    np.testing.assert_allclose(layer_of(values * 1e-6), layer_of(values * 1e6), atol=1e-5)


def test_units_are_alike_only_in_what_both_have_data_for_and_are_close_in():
    columns = {"close": [0, 0.1, 5, 9, 20], "far": [0, 20, 1, 2, 3], "unknown": [0, 0, 5, 9, 20]}
    layers = {name: np.c_[values, [name == "unknown", 0, 0, 0, 0]] for name, values in columns.items()}
    assert comparisons.alike_in(layers, np.array([[0, 1]])) == [["close"]]


def test_a_unit_without_any_value_has_its_nearest_but_is_nobodys():
    units = PLACES.assign(east=PLACES["east"].where(PLACES.index != NEIGHBOURS[0, 0]))
    nearest = embeddings(network_of(NEIGHBOURS, units), attributes="east", epochs=2, splits=1).nearest
    assert NEIGHBOURS[0, 0] in nearest["a"].tolist()
    assert NEIGHBOURS[0, 0] not in nearest["b"].tolist()


def test_a_list_of_ties_without_fill_is_refused_with_the_remedy():
    network = TemporalNetwork.from_frames(pd.DataFrame(NEIGHBOURS, columns=["a", "b"]), pair=("a", "b"))
    with pytest.raises(WestphaliaError, match="use fill=0"):
        embeddings(network)


def test_a_small_complete_network_gets_fewer_partners_or_is_told_to_take_them():
    pairs = pd.DataFrame(np.argwhere(np.triu(np.ones((12, 12)), 1)), columns=["a", "b"])
    network = TemporalNetwork.from_frames(pairs.assign(x=np.random.default_rng(0).random(66)), pair=("a", "b"))
    assert 24 <= embeddings(network, epochs=2, splits=1, clusters=2).metrics["ties"] <= 48
    with pytest.raises(WestphaliaError, match="Take fewer `partners`"):
        embeddings(network, partners=10)
