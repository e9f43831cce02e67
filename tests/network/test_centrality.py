"""Centralities, and the graphs that NetworkX gets, against NetworkX's own measures."""

import networkx
import numpy as np
import pandas as pd
import pytest

from westphalia import TemporalNetwork, WestphaliaError
from westphalia.network.examples import legislature, legislature_frames


def chamber(directed):
    pairs = legislature_frames(seats=12, terms=1)[0]
    if directed:
        pairs = pd.concat(
            [pairs, pairs.assign(member1=pairs["member2"], member2=pairs["member1"], tie=pairs["committee"])]
        )
    return TemporalNetwork.from_frames(pairs, pair=("member1", "member2"), time="term", directed=directed).at(1)


@pytest.mark.parametrize("directed", [False, True])
def test_betweenness_is_that_of_networkx(directed):
    snapshot = chamber(directed)
    expected = networkx.betweenness_centrality(snapshot.to_networkx("tie"))
    np.testing.assert_allclose(snapshot["betweenness_tie"], list(expected.values()))


def test_eigenvector_centrality_is_weighted_by_an_amount():
    snapshot = chamber(directed=False)
    expected = networkx.eigenvector_centrality_numpy(snapshot.to_networkx("bills"), weight="weight")
    np.testing.assert_allclose(snapshot["eigenvector_bills"], list(expected.values()), atol=1e-8)


def test_degrees_have_a_direction_in_a_directed_network():
    snapshot = chamber(directed=True)
    graph = snapshot.to_networkx("tie")
    assert snapshot["outdegree_tie"].tolist() == [degree for _, degree in graph.out_degree]
    assert snapshot["indegree_tie"].tolist() == [degree for _, degree in graph.in_degree]
    assert snapshot["degree_tie"].tolist() == [degree for _, degree in graph.to_undirected().degree]


def test_a_unit_whose_ties_are_all_unknown_has_no_centrality():
    pairs = pd.DataFrame({"a": [1, 1, 2], "b": [2, 3, 3], "tie": [1, None, None]})
    np.testing.assert_equal(TemporalNetwork.from_frames(pairs, pair=("a", "b")).at(1)["degree_tie"], [1, 1, np.nan])


def test_a_distance_has_no_centrality():
    with pytest.raises(WestphaliaError, match="holds distances"):
        legislature().panel("degree_absdiff_age")


def test_nodes_carry_their_variables_and_a_category_its_label():
    assert legislature().at(1).to_networkx("tie").nodes[1]["party"] == "left"
