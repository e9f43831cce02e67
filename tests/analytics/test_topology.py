import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from tests.support import history, member
from westphalia.analytics import topology
from westphalia.analytics.topology import TopologyOptions
from westphalia.analytics.topology.clouds import igo_distances
from westphalia.analytics.topology.years import classes
from westphalia.errors import WestphaliaError
from westphalia.methods.homology.persistence import entropy, normalized_entropy, persistence_diagrams
from westphalia.states.system import System


def lasting(points):
    """How many features of each dimension live longer than half the radius."""
    return [int((np.diff(diagram) > 0.5).sum()) for diagram in persistence_diagrams(squareform(pdist(points)))]


def test_a_circle_has_a_loop_a_sphere_a_void_and_a_line_neither():
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    sphere = np.random.default_rng(0).normal(size=(150, 3))
    assert lasting(np.c_[np.cos(angles), np.sin(angles)]) == [0, 1, 0]
    assert lasting(sphere / np.linalg.norm(sphere, axis=1, keepdims=True))[2] == 1
    assert lasting(angles[:, None]) == [0, 0, 0]


@given(st.integers(2, 200), st.floats(0.01, 10))
def test_equal_lifetimes_have_an_entropy_that_only_counts_them(features, lifetime):
    diagram = np.tile([1, 1 + lifetime], (features, 1))
    assert entropy(diagram) == pytest.approx(np.log(features))
    assert normalized_entropy(diagram) == pytest.approx(1)


def test_states_are_at_the_jaccard_distance_and_an_uncoded_one_is_no_point():
    seats = [
        {"start_ccode": ccode, "end_code": code, "from_year": 2000, "to_year": 2000, "status": "full"}
        for ccode, codes in {1: "AB", 2: "BCD"}.items()
        for code in codes
    ]
    members = [member(ccode, 2000, 2000) for ccode in (1, 2, 3)]
    world = history(members, columns=lambda ccode, _: {"igos_unknown": None if ccode == 3 else 0}, MEMBER_OF=seats)
    assert igo_distances(System(world, 2000)).tolist() == [[0, 0.75], [0.75, 0]]


def test_classes_are_numbered_by_their_mean_year():
    components = np.repeat([[9.0, 0], [0, 0], [0, 9], [9, 9]], 5, axis=0)
    assert classes(components, pd.Series(range(20, 0, -1)), 4, seed=0).tolist() == np.repeat([4, 3, 2, 1], 5).tolist()


def test_a_planted_change_from_a_line_to_a_ring_splits_the_years():
    rng = np.random.default_rng(0)

    def place(ccode, year):
        angle = ccode / 24 * 2 * np.pi + rng.normal(0, 0.01)
        return {"milex": np.cos(angle), "milper": np.sin(angle)} if year >= 1960 else {"milex": angle, "milper": angle}

    world = history([member(ccode, 1950, 1969) for ccode in range(24)], columns=place)
    options = TopologyOptions(cloud="attributes", attributes=("milex", "milper"), classes=2)
    assert topology.run(world, options, 0).tables[0].frame["topology_class"].tolist() == [1] * 10 + [2] * 10


def test_too_few_years_get_a_clear_answer():
    with pytest.raises(WestphaliaError, match="4 classes need"):
        topology.run(history([member(ccode, 2000, 2001) for ccode in range(9)]), TopologyOptions(), 0)


def test_results_stand_on_the_years_with_igo_data_and_no_others(demo):
    years = demo.query("MATCH (y:Year) WHERE y.topology_class IS NOT NULL RETURN y").y.apply(pd.Series)
    assert sorted(years["year"]) == list(range(1946, 2015))
    assert years.groupby("topology_class")["year"].mean().rank().to_dict() == {1: 1, 2: 2, 3: 3, 4: 4}
    assert years["normalized_entropy"].between(0, 1).all()
    assert set(years["h1_image"].map(len)) == {400}
