import numpy as np
import pytest

from tests.support import history, member, spell
from westphalia.analytics.graph_networks import NetworkOptions, state_network
from westphalia.analytics.graph_networks.saved import DISPUTES
from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks.graphs import Inputs, adjacency
from westphalia.states.years import Years

MEMBERS = [member(ccode, 2000, 2005) for ccode in (1, 2, 3)] + [member(4, 2003, 2005)]
BORDERS = [spell(1, 2, 2000, 2005, type=1), spell(2, 3, 2000, 2005, type=5)]
USUAL = {"ties": ("contiguity",), "edge_inputs": ("mid_ongoing",)}


def graphs(world, first, last, *, for_training=False, **changed):
    network = state_network(world, Years(first, last))
    inputs = Inputs.named(network, **NetworkOptions(**USUAL | changed).inputs, label=DISPUTES)
    return inputs.graphs(network.positions, for_training=for_training)


def test_a_dispute_is_the_label_in_its_year_and_an_input_only_in_the_next():
    world = history(MEMBERS, CONTIGUOUS=BORDERS, IN_DISPUTE_WITH=[spell(1, 2, 2002, 2002, hostility=3)])
    during, after = graphs(world, 2002, 2003)
    assert during.label.tolist() == [1, 1, 0]
    assert not during.x[:, 1].any()
    assert not during.edge_attr.any()
    assert not after.label.any()
    assert after.x[:, 1].tolist() == [1, 1, 0, 0]
    assert after.edge_index[:, after.edge_attr[:, 0] == 1].tolist() == [[0, 1], [1, 0]]


def test_every_kind_of_contiguity_is_a_tie():
    (graph,) = graphs(history(MEMBERS, CONTIGUOUS=BORDERS), 2002, 2002, partners=1)
    assert np.argwhere(np.triu(adjacency(graph))).tolist() == [[0, 1], [1, 2]]


def test_a_property_as_an_edge_input_gives_the_lower_and_the_higher_value():
    world = history(MEMBERS, columns=lambda ccode, _: {"cinc": ccode / 10}, CONTIGUOUS=BORDERS)
    (graph,) = graphs(world, 2004, 2004, edge_inputs=("cinc",))
    assert graph.edge_attr[0].tolist() == [0.1, 0.2]


def test_a_year_whose_ties_are_not_covered_is_left_out_and_named(caplog):
    world = history(MEMBERS, {"contiguity": Years(2000, 2003)}, CONTIGUOUS=[spell(1, 2, 2000, 2003, type=1)])
    assert [graph.position for graph in graphs(world, 2002, 2005)] == [2, 3]
    assert "contiguity has no data in 2004, 2005" in caplog.text
    with pytest.raises(WestphaliaError, match="No year is left"):
        graphs(world, 2005, 2005)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"node_inputs": ("cinc",)}, "no value in 2000–2005 for the input cinc"),
        ({"node_inputs": ("name",)}, "no variable of states called 'name'"),
        ({"edge_inputs": ("allies",)}, "Did you mean allied"),
    ],
)
def test_inputs_that_cannot_work_get_a_clear_answer(changed, message):
    with pytest.raises(WestphaliaError, match=message):
        graphs(history(MEMBERS, CONTIGUOUS=BORDERS), 2000, 2005, for_training=True, **changed)


def test_a_distance_ties_the_nearest():
    world = history(MEMBERS, columns=lambda ccode, _: {"ideal_point": {1: 0.0, 2: 5.0, 3: 0.1, 4: 5.0}[ccode]})
    (graph,) = graphs(world, 2004, 2004, ties=("ideal_point_distance",), partners=1)
    assert np.argwhere(np.triu(adjacency(graph))).tolist() == [[0, 2], [1, 3]]


def test_an_input_that_a_whole_year_lacks_is_named(caplog):
    graphs(history(MEMBERS, {"dyadic_disputes": Years(2000, 2002)}, CONTIGUOUS=BORDERS), 2003, 2004)
    assert "dispute_last_year has no value in 2004," in caplog.text


def test_a_result_that_rests_on_the_labels_is_no_input():
    with pytest.raises(ValueError, match="camp is a result"):
        NetworkOptions(node_inputs=("major", "camp"))
