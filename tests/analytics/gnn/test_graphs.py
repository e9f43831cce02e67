import numpy as np
import pytest

from tests.support import history, member, spell
from westphalia.analytics.gnn import NetworkOptions
from westphalia.analytics.gnn.graphs import training_graphs, year_graphs
from westphalia.errors import WestphaliaError
from westphalia.states.years import Years

MEMBERS = [member(ccode, 2000, 2005) for ccode in (1, 2, 3)] + [member(4, 2003, 2005)]
BORDERS = [spell(1, 2, 2000, 2005, type=1), spell(2, 3, 2000, 2005, type=5)]
OPTIONS = NetworkOptions(ties=("contiguity",), edge_inputs=("mid_ongoing",))


def test_a_dispute_is_the_label_in_its_year_and_an_input_only_in_the_next():
    world = history(MEMBERS, CONTIGUOUS=BORDERS, IN_DISPUTE_WITH=[spell(1, 2, 2002, 2002, hostility=3)])
    during, after = year_graphs(world, OPTIONS, [2002, 2003])
    assert (during.in_dispute.tolist(), during.nodes[:, 1].tolist(), during.edges.sum()) == ([1, 1, 0], [0, 0, 0], 0)
    assert (after.in_dispute.tolist(), after.nodes[:, 1].tolist()) == ([0] * 4, [1, 1, 0, 0])
    assert dict(zip(map(tuple, after.index.T), after.edges[:, 0], strict=True)) == {
        (0, 1): 1,
        (1, 0): 1,
        (1, 2): 0,
        (2, 1): 0,
    }


def test_a_graded_tie_goes_to_the_highest_partners_and_all_that_are_level():
    world = history(MEMBERS, columns=lambda ccode, _: {"cinc": {1: 0.1, 2: 0.3, 3: 0.3, 4: 0.4}[ccode]})
    (graph,) = year_graphs(world, NetworkOptions(ties=("max_cinc",), partners=1, edge_inputs=("cinc",)), [2004])
    assert np.argwhere(np.triu(graph.adjacency)).tolist() == [[0, 3], [1, 3], [2, 3]]
    assert graph.edges[0].tolist() == [0.1, 0.4]


def test_a_year_whose_ties_are_not_covered_is_left_out_and_named(caplog):
    world = history(MEMBERS, {"contiguity": Years(2000, 2003)}, CONTIGUOUS=[spell(1, 2, 2000, 2003, type=1)])
    assert [graph.year for graph in year_graphs(world, OPTIONS, range(2002, 2006))] == [2002, 2003]
    assert "contiguity has no data in 2004, 2005" in caplog.text
    with pytest.raises(WestphaliaError, match="No year is left"):
        year_graphs(world, OPTIONS, [2005])


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"node_inputs": ("cinc",)}, "no value in 2000–2005 for the input cinc"),
        ({"node_inputs": ("name",)}, "does not hold numbers"),
        ({"edge_inputs": ("allies",)}, "Did you mean allied"),
        ({"last_year": 2001}, "2000–2001 has 2 years"),
    ],
)
def test_inputs_that_cannot_work_get_a_clear_answer(changed, message):
    with pytest.raises(WestphaliaError, match=message):
        training_graphs(history(MEMBERS, CONTIGUOUS=BORDERS), OPTIONS.model_copy(update=changed), range(3000))


def test_a_distance_ties_the_nearest():
    world = history(MEMBERS, columns=lambda ccode, _: {"ideal_point": {1: 0.0, 2: 5.0, 3: 0.1, 4: 5.0}[ccode]})
    (graph,) = year_graphs(world, NetworkOptions(ties=("ideal_point_distance",), partners=1), [2004])
    assert np.argwhere(np.triu(graph.adjacency)).tolist() == [[0, 2], [1, 3]]


def test_an_input_that_a_whole_year_lacks_is_named(caplog):
    year_graphs(history(MEMBERS, {"dyadic_disputes": Years(2000, 2002)}, CONTIGUOUS=BORDERS), OPTIONS, [2003, 2004])
    assert "dispute_last_year has no value in 2004," in caplog.text


def test_a_result_that_rests_on_the_labels_is_no_input():
    with pytest.raises(ValueError, match="camp is a result"):
        NetworkOptions(node_inputs=("major", "camp"))
