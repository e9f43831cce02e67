import numpy as np
import pandas as pd
import pytest

from tests.support import history, member
from westphalia.analytics import topology
from westphalia.analytics.topology import TopologyOptions
from westphalia.errors import WestphaliaError


def test_states_are_at_the_jaccard_distance_and_an_uncoded_one_is_no_point():
    seats = [
        {"start_ccode": ccode, "end_code": code, "from_year": 2000, "to_year": 2001, "status": "full"}
        for ccode, codes in {1: "AB", 2: "BCD", 3: "BCD", 4: "BCD"}.items()
        for code in codes
    ]
    members = [member(ccode, 2000, 2001) for ccode in range(1, 6)]
    world = history(members, columns=lambda ccode, _: {"igos_unknown": None if ccode == 5 else 0}, MEMBER_OF=seats)
    exports = topology.run(world, TopologyOptions(classes=2), 0).exports
    assert exports["diagrams"]["death"].tolist() == [0.75, 0.75]
    assert exports["left_out"]["ccode"].tolist() == [5, 5]


def test_a_planted_change_from_a_line_to_a_ring_splits_the_years():
    rng = np.random.default_rng(0)

    def place(ccode, year):
        angle = ccode / 24 * 2 * np.pi + rng.normal(0, 0.01)
        return {"milex": np.cos(angle), "milper": np.sin(angle)} if year >= 1960 else {"milex": angle, "milper": angle}

    world = history([member(ccode, 1950, 1969) for ccode in range(24)], columns=place)
    options = TopologyOptions(cloud="attributes", attributes=("milex", "milper"), classes=2, draws=2)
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
    assert years[["separation", "entropy"]].notna().all(axis=None)
