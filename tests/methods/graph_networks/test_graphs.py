"""What the three methods share: a period's graph, and running on any network."""

import numpy as np
import pandas as pd
import pytest

from tests.methods.graph_networks.simulated import graphs_of, network_of
from westphalia import methods
from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks.graphs import adjacency
from westphalia.network.examples import legislature, legislature_frames
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import combined

KEYS = {"pair": ("member1", "member2"), "unit": "member", "time": "term"}
COMPLETE = np.ones((3, 3))


def tied_pairs(graph):
    return np.argwhere(np.triu(adjacency(graph))).tolist()


def test_an_amount_ties_the_highest_partners_and_all_that_are_level():
    sizes = np.array([0.1, 0.3, 0.3, 0.4])
    (graph,) = graphs_of(network_of({"tie": [np.maximum.outer(sizes, sizes)]}), partners=1)
    assert tied_pairs(graph) == [[0, 3], [1, 3], [2, 3]]


def test_a_distance_ties_the_nearest():
    places = np.array([0, 5, 0.1, 5])
    (graph,) = graphs_of(
        network_of({"tie": [np.abs(np.subtract.outer(places, places))]}, distances=["tie"]), partners=1
    )
    assert tied_pairs(graph) == [[0, 2], [1, 3]]


def test_a_directed_tie_looks_different_from_its_two_ends():
    (graph,) = graphs_of(network_of({"tie": [np.array([[0, 7], [0, 0]])]}, directed=True))
    seen_by = dict(zip(graph.edge_index[1].tolist(), graph.edge_attr.tolist(), strict=True))
    assert seen_by == {0: [0, 7, 0, 1], 1: [7, 0, 1, 0]}


def test_in_an_undirected_network_a_one_way_variable_ties_both_units():
    (graph,) = graphs_of(network_of({"tie": [COMPLETE]}, {"hub": [[0, 1, 0]]}), ties="hub1")
    assert tied_pairs(graph) == [[0, 1], [1, 2]]


def test_no_variable_of_the_units_is_an_input_unasked():
    pairs, members = legislature_frames(seats=8, terms=1)
    bare, full = (TemporalNetwork.from_frames(pairs, units, **KEYS) for units in (None, members))
    assert graphs_of(full)[0].x.tolist() == graphs_of(bare)[0].x.tolist()


def test_a_category_as_an_input_is_a_flag_for_each_of_its_labels():
    (graph,) = graphs_of(network_of({"tie": [COMPLETE]}, {"party": [["b", "a", "c"]]}), node_inputs="party")
    assert graph.x.tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 1]]


def test_the_label_and_what_is_made_from_it_are_inputs_only_from_the_period_before():
    network = network_of({"tie": [COMPLETE] * 2}, {"sick": [[1, 1, 0], [0, 1, 1]]})
    network = network.with_variables(combined("twice", "", lambda sick: 2 * sick, network.variables["sick"]))
    _, second = graphs_of(network, node_inputs=["sick", "twice"], edge_inputs="same_sick", label="sick")
    assert second.label.tolist() == [0, 1, 1]
    assert second.x.tolist() == [[1, 2], [1, 2], [0, 0]]
    assert second.edge_index[:, second.edge_attr[:, 0] == 1].tolist() == [[0, 1], [1, 0]]


def test_an_outcome_is_not_lagged_where_there_is_no_label():
    network = network_of({"tie": [np.eye(3, k=1), np.eye(3, k=2)]}, roles={"tie": "outcome"})
    assert tied_pairs(graphs_of(network)[1]) == [[0, 2]]


def test_a_label_that_never_changes_is_refused_as_an_input():
    pairs, members = legislature_frames(seats=8, terms=2)
    network = TemporalNetwork.from_frames(pairs, members[["member", "party"]].drop_duplicates(), **KEYS)
    with pytest.raises(WestphaliaError, match="same_party would give it away"):
        graphs_of(network, edge_inputs="same_party", label="party")


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("latent", {}, "Say with `ties` .* agreement, tie"),
        ("latent", {"ties": "tie", "blocs": 1}, "`blocs` has to be a whole number of at least 2"),
        ("latent", {"ties": "tie", "label": "eigenvector_agreement"}, "Cut it into classes"),
        ("latent", {"ties": "tie", "label": "party", "alignment": "party"}, "cannot be an `alignment`"),
        ("classes", {"ties": "tie", "node_inputs": "bills"}, "bills describes a pair"),
        ("subgraphs", {"ties": "tie"}, "Say with `label` .* party, age"),
    ],
)
def test_options_that_cannot_work_get_a_clear_answer(method, options, message):
    with pytest.raises(WestphaliaError, match=message):
        getattr(methods, method)(legislature(seats=8, terms=2), **options)


def test_a_list_of_ties_without_any_absent_one_asks_for_a_fill():
    with pytest.raises(WestphaliaError, match="fill=0"):
        methods.latent(network_of({"tie": [COMPLETE]}))


@pytest.mark.parametrize(
    ("periods", "directed"),
    [
        ([f"wave {number}" for number in range(8, 13)], True),
        (pd.period_range("2020-11", periods=5, freq="M"), False),
        (pd.date_range("2020-01-01", periods=5, freq="W"), False),
    ],
    ids=["text", "months", "dates"],
)
@pytest.mark.parametrize(("method", "table"), [("classes", "periods"), ("latent", "units"), ("subgraphs", "periods")])
def test_a_method_runs_on_text_ids_gaps_and_any_periods(method, table, periods, directed):
    pairs, members = legislature_frames(seats=8, terms=5)
    pairs = pairs.sample(frac=0.9, random_state=0)
    members["party"] = members["party"].mask(members.index % 7 == 0)
    for frame in (pairs, members):
        frame["term"] = pd.Index(periods)[frame["term"] - 1]
        for column in frame.filter(like="member"):
            frame[column] = frame[column].map("m{}".format)
    network = TemporalNetwork.from_frames(pairs, members, **KEYS, directed=directed)
    few = {"classes": {"folds": 2}, "latent": {}, "subgraphs": {"rollouts": 1, "size": 3}}[method]
    result = getattr(methods, method)(network, ties="agreement", label="party", steps=1, **few)
    assert result.tables[table]["term"].unique().tolist() == list(periods)
    assert all(figure.to_json(validate=False) for figure in result.figures.values())


def test_a_period_too_small_for_a_topology_is_left_out_only_of_classes(caplog):
    pairs, _ = legislature_frames(seats=12, terms=5)
    network = TemporalNetwork.from_frames(pairs.query("term > 1 or member2 < 4"), pair=KEYS["pair"], time="term")
    assert methods.latent(network, ties="agreement", steps=1).units["term"].min() == 1
    assert methods.classes(network, ties="agreement", steps=1).periods.index.min() == 2
    assert "for lack of a topological class: 1." in caplog.text
