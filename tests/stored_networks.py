"""What the tests of stored networks share."""

import pandas as pd

from westphalia.network.examples import legislature_frames
from westphalia.pipeline.networks import open_network

KEYS = {"pair": ("member1", "member2"), "unit": "member", "time": "term"}
FIRST_TIE = "MATCH (:NetworkUnit {id: 1})-[t:NETWORK_TIE]->(:NetworkUnit {id: 2})"


def save(folder, pairs, units):
    pairs.to_csv(folder / "pairs.csv", index=False)
    units.to_csv(folder / "units.csv", index=False)
    return folder / "pairs.csv", folder / "units.csv"


def add_house(space, seats=6, terms=3, **choices):
    """From files in the folder above the home. It gives the two tables."""
    pairs, units = legislature_frames(seats, terms)
    space.api.add_network("house", *save(space.home.parent, pairs, units), **choices)
    return pairs, units


def stored(space, name="house"):
    return open_network(space.graph, name).network


def assert_same_network(one, other):
    assert one.keys == other.keys
    assert one.directed == other.directed
    assert one.units.tolist() == other.units.tolist()
    assert one.periods == other.periods
    pd.testing.assert_frame_equal(one.variables.to_frame(), other.variables.to_frame())
    for level in ("pair", "unit"):
        pd.testing.assert_frame_equal(one.panel(level=level), other.panel(level=level))
