"""A write that spans many transactions is still seen whole or not at all. A small budget makes such writes."""

import numpy as np
import pandas as pd
import pytest

from tests.support import LIFE, edit, setting
from westphalia.errors import WestphaliaError
from westphalia.graphdb import graph as graph_module
from westphalia.graphdb import journal, ledger, load
from westphalia.pipeline import storing
from westphalia.pipeline.job import Job

MAJORS = [2, 200, 365, 710]


@pytest.fixture
def in_steps(monkeypatch):
    def shrink():
        monkeypatch.setattr(journal, "BUDGET", 2**20)
        monkeypatch.setattr(load, "_SLICE_VALUES", 5000)

    return shrink


def state_years(columns, offset=0):
    keys = pd.MultiIndex.from_product([MAJORS, range(1920, 2020)], names=["ccode", "year"]).to_frame(index=False)
    return keys.assign(**{f"x_{number}_of": keys["year"] + number + offset + 0.5 for number in range(columns)})


def test_a_load_in_steps_gives_the_graph_of_a_load_in_one(space, in_steps):
    sources = ["states", "capabilities", "alliances", "territories", "trade", LIFE]
    space.load(*sources)
    at_once = space.dump()
    space.outside("MATCH (n) DETACH DELETE n")
    in_steps()
    space.load(*sources)
    assert space.dump() == at_once


def test_a_wide_table_is_replaced_in_steps_around_the_users_corrections(space, in_steps):
    space.load("states")
    empty = space.dump()
    in_steps()
    space.api.add(state_years(45), "wide")
    space.outside("MATCH (y:StateYear {ccode: 2, year: 2000}) SET y.x_44_of = -1.0")
    space.api.add(state_years(45, offset=1).drop(columns="x_3_of"), "wide")
    states = space.api.states(2000, countries=[2, 200])
    assert states["x_44_of"].tolist() == [-1, 2045.5]
    assert "x_3_of" not in states
    space.outside("MATCH (y:StateYear {ccode: 2, year: 2000}) SET y.x_44_of = 2045.5")
    storing.remove_source(space.graph, space.settings(), "wide")
    assert space.dump() == empty


def test_a_series_is_kept_in_parts_and_read_without_the_others(space, monkeypatch):
    space.load("states")
    monkeypatch.setattr(ledger, "_PART_BYTES", 2000)
    pairs = state_years(0).merge(pd.DataFrame({"ccode2": MAJORS}), how="cross").rename(columns={"ccode": "ccode1"})
    pairs = pairs.query("ccode1 != ccode2").assign(aid=lambda rows: rows["year"] * 1.0, arms=np.pi)
    space.api.add(pairs, "flows")
    space.outside("MATCH ()-[s:DYAD_SERIES {name: 'arms'}]->() SET s.values = ['damaged']")
    dyads = space.api.dyads(2000, columns="aid", directed=True)
    assert dyads["aid"].dropna().tolist() == [2000] * 12
    assert not any("edits" in note for note in dyads.attrs["notes"])


def test_a_failure_before_the_commit_leaves_the_old_graph_and_no_step(space, in_steps, monkeypatch):
    space.load("states")
    before = space.dump()
    in_steps()
    monkeypatch.setattr(storing.catalog, "record_source", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        space.api.add(state_years(10), "wide")
    assert space.dump() == before


def test_the_steps_of_a_write_that_died_before_its_commit_are_never_carried_out(space, in_steps, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    space.load("states")
    in_steps()
    with monkeypatch.context() as patch:
        patch.setattr(storing.catalog, "record_source", die)
        with pytest.raises(KeyboardInterrupt):
            space.api.add(state_years(10), "wide")
    space.load("capabilities")
    assert space.outside("MATCH (y:StateYear) RETURN count(y.x_9_of)") == [(0,)]


def test_the_next_read_finishes_a_write_that_died_after_its_commit(space, in_steps, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    space.load("states")
    in_steps()
    with monkeypatch.context() as patch:
        patch.setattr(graph_module, "carry_out", die)
        with pytest.raises(KeyboardInterrupt):
            space.api.add(state_years(10), "wide")
    assert space.outside("MATCH (y:StateYear) RETURN count(y.x_9_of)")[0][0] < 400
    space.outside("MATCH (n) WHERE NOT (n)--() DELETE n")
    assert space.api.states()["x_9_of"].count() == 400
    assert space.outside("MATCH (m:Westphalia) RETURN m.unfinished, COUNT { (:WestphaliaDraft) }") == [(None, 0)]


def test_a_users_constraint_that_stops_a_write_can_be_dropped(space, in_steps):
    space.load("states")
    in_steps()
    table = state_years(10).sort_values(["year", "ccode"])
    table["x_0_of"] = [*range(399), 0]
    space.api.query("CREATE CONSTRAINT mine FOR (y:StateYear) REQUIRE y.x_0_of IS UNIQUE", write=True)
    try:
        with pytest.raises(WestphaliaError, match=r"not finished yet.*drop that"):
            space.api.add(table, "wide")
    finally:
        space.api.query("DROP CONSTRAINT mine", write=True)
    assert space.api.states()["x_0_of"].count() == 400


def test_a_ledger_in_one_piece_still_tells_the_publishers_changes_from_the_users(space):
    """Graph schemas 1 and 2 kept each table whole, with no word of what it holds."""
    space.load("states", "trade", LIFE)
    space.outside("MATCH (l:Ledger) REMOVE l.part, l.holds")
    edit(space.folder, "*LE00*", "API", setting(0, "1960", "50"))
    assert space.do(Job(sources=[LIFE]))[LIFE].changes.revised == 1
    storing.remove_source(space.graph, space.settings(), "trade")
    assert space.outside("MATCH ()-[s:DYAD_SERIES]->() RETURN count(s)") == [(0,)]
