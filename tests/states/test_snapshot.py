import numpy as np

from tests.support import history, member, spell
from westphalia.states.network import StateNetwork
from westphalia.states.years import Years

STATES = [member(1, 2000, 2005), member(2, 2000, 2005), member(3, 2003, 2005)]
WAR = spell(1, 2, 2001, 2003, hostility=5, hostility_by_year=[3, 4, 5], fatality=6, initiator=2, ongoing=False)


def dispute(world, year):
    edges = StateNetwork(world).at(year).ties["dispute"]
    return [dict(zip(edges.attributes, values, strict=True)) for values in edges.values]


def test_a_snapshot_does_not_know_how_a_dispute_will_end():
    quarrel = WAR | {"to_year": 2005, "hostility": 4, "hostility_by_year": [3, 4, 2, 2, 2], "fatality": 0}
    war, calm = (dispute(history(STATES, IN_DISPUTE_WITH=[episode]), 2002) for episode in (WAR, quarrel))
    np.testing.assert_equal(war, calm)
    assert war[0]["hostility"] == 4
    assert np.isnan(war[0]["fatality"])


def test_fatalities_show_in_the_year_in_which_the_episode_ends():
    assert dispute(history(STATES, IN_DISPUTE_WITH=[WAR]), 2003)[0]["fatality"] == 6


def test_only_the_edge_from_the_initiator_says_so():
    assert [edge["initiator"] for edge in dispute(history(STATES, IN_DISPUTE_WITH=[WAR]), 2001)] == [0, 1]


def test_pyg_data_is_named_and_masks_what_is_missing():
    world = history(
        STATES,
        {"alliances": Years(1815, 2001)},
        lambda ccode, _: {"cinc": 0.5 if ccode == 1 else None},
        IN_DISPUTE_WITH=[WAR],
        CONTIGUOUS=[spell(2, 3, 2000, 2005, type=1)],
    )
    data = StateNetwork(world, ["cinc"]).at(2002).to_pyg()
    assert data.validate()
    states, disputes = data["state"], data["state", "dispute", "state"]
    assert (states.ccode.tolist(), states.x_names) == ([1, 2], ["cinc"])
    assert (states.x.tolist(), states.x_mask.tolist()) == ([[0.5], [0]], [[True], [False]])
    assert disputes.edge_index.tolist() == [[0, 1], [1, 0]]
    assert not disputes.edge_attr_mask[:, disputes.edge_attr_names.index("fatality")].any()
    assert data["state", "contiguity", "state"].num_edges == 0
    assert states.contiguity_covered.all()
    assert not states.alliance_covered.any()
