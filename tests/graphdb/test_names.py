"""A user's own labels, types and columns that a source has since been given the names of."""

import re

import pandas as pd
import pyarrow.parquet as pq
import pytest

from westphalia.pipeline.job import Job
from westphalia.pipeline.status import status

THEIRS = """
    MATCH (a:State {ccode: 2}), (b:State {ccode: 200})
    CREATE (:Leader {leader_id: 1, born: 'long ago'})-[:LED {start_date: date('2021-01-01')}]->(a)
    CREATE (:Crisis {id: 1, name: 'Mine'}), (:Crisis {id: 1, from_year: 'then'}), (:Crisis:Retired {id: 2})
    CREATE (a)-[:RIVAL_OF {from_year: 2020, to_year: 2020}]->(b), (b)-[:RIVAL_OF {why: 'tea'}]->(a)
"""
AS_THEY_ARE = """
    MATCH (x:Leader|Crisis) RETURN properties(x) AS held
    UNION ALL MATCH ()-[x:LED|RIVAL_OF]->() RETURN properties(x) AS held
"""


@pytest.fixture
def states(space):
    """Few years, to be quick."""
    space.load("states")
    space.outside("MATCH (y:StateYear) WHERE y.year < 2018 DETACH DELETE y")


def published(space):
    outcome = space.do(Job(publish=True))["publish"]
    assert outcome.state == "done", outcome.detail
    return lambda name: pq.read_table(space.home / f"exports/{name}.parquet").to_pandas()


@pytest.mark.usefixtures("states")
def test_a_source_gives_way_to_a_users_labels_and_types_until_they_are_renamed(space):
    for label in ("Leader", "Crisis"):  # An earlier test may have loaded their sources.
        space.outside(f"DROP CONSTRAINT westphalia_{label} IF EXISTS")
    space.outside(THEIRS)
    before = space.outside(AS_THEY_ARE)
    outcomes = space.load("leaders", "icb", "rivalries", "gdp")
    assert {name: outcome.state for name, outcome in outcomes.items()} == {
        **dict.fromkeys(["leaders", "icb", "rivalries"], "skipped"),
        "gdp": "done",
    }
    assert space.api.dyads(2020, columns=["rivalry", "leader_tenure"]).iloc[:, 5:].count().tolist() == [0, 0, 0]
    assert not status(space.graph, space.settings())["unreadable"]
    table = published(space)
    assert len(table("tables/own_crisis")) == len(table("graph/Crisis")) == 3
    assert len(table("tables/own_rival_of")) == 2
    assert table("tables/fact_rivalry").empty
    assert space.outside(AS_THEY_ARE) == before

    for note in (note for outcome in outcomes.values() for note in outcome.notes):
        for statement in re.findall(r'--write "(.+)"', note):
            space.outside(statement)
    assert {outcome.state for outcome in space.load("leaders", "icb", "rivalries").values()} == {"done"}
    assert space.outside("MATCH (l:MyLeader)-[:MY_LED]->(s) RETURN l.born, s.ccode") == [("long ago", 2)]


@pytest.mark.usefixtures("states")
def test_a_leader_without_our_key_stays_the_users_beside_ours(space):
    space.load("leaders")
    before = space.api.leaders()
    space.outside("MATCH (s:State {ccode: 2}) CREATE (:Leader {name: 'Ada'})-[:LED {from_year: 2020}]->(s)")
    pd.testing.assert_frame_equal(space.api.leaders(), before)
    table = published(space)
    assert table("tables/own_leader")["name"].tolist() == ["Ada"]
    assert table("tables/own_led")[["end_ccode", "from_year"]].to_numpy().tolist() == [[2, 2020]]
    assert len(table("tables/fact_leader_year")) == len(before)
    assert space.outside("MATCH ({name: 'Ada'})-[x]->() RETURN keys(x)") == [(["from_year"],)]


@pytest.mark.usefixtures("states")
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_users_column_keeps_its_name_and_the_source_gives_the_rest(space, by_hand):
    mine = pd.DataFrame({"ccode": [2], "year": [2020], "nuclear": [0.5]})
    if by_hand:
        space.outside("MATCH (y:StateYear {ccode: 2, year: 2020}) SET y.nuclear = 0.5")
    else:
        space.api.add(mine, "mine", codes="cow")
    assert "Left out nuclear, as you have" in " ".join(space.load("nuclear")["nuclear"].notes)
    assert space.api.states(2020)["nuclear"].dropna().tolist() == [0.5]
    assert space.api.states(2020, columns="nuclear_status")["nuclear_status"].max() == 3

    if by_hand:
        space.outside("MATCH (y:StateYear) REMOVE y.nuclear")
    else:
        space.api.add(mine.rename(columns={"nuclear": "my_nuclear"}), "mine", codes="cow")
    space.load("nuclear")
    assert space.api.states(2020, columns="nuclear")["nuclear"].sum() == 4
    assert "nuclear" not in space.api.states(2020)


@pytest.mark.usefixtures("states")
def test_a_users_series_or_state_column_goes_before_our_dyad_column(space):
    space.load("rivalries", "icb")
    space.api.add(pd.DataFrame({"ccode1": [2], "ccode2": [20], "year": [2020], "rivalry": [7.5]}), "pairs", codes="cow")
    space.api.add(pd.DataFrame({"ccode": [2], "year": [2020], "crisis_onset": [2.5]}), "states", codes="cow")
    space.outside("MATCH (y:StateYear {ccode: 2}) SET y.nuclear = 'yes'")
    assert space.api.states(2020)["nuclear"].dropna().tolist() == ["yes"]
    row = space.api.dyads(2020, columns=["rivalry", "crisis_onset"]).iloc[0]
    assert row[["rivalry", "crisis_onset1"]].tolist() == [7.5, 2.5]
    assert published(space)("tables/fact_dyad_year")["rivalry"].max() == 7.5


@pytest.mark.usefixtures("states")
def test_new_columns_come_only_by_name_and_bring_their_references(space):
    usual = space.api.states(2019).columns.tolist(), space.api.dyads(2019).columns.tolist()
    attributes = space.api.snapshot(2019).attributes
    space.load("gdp", "nuclear", "rivalries", "leaders")
    assert (space.api.states(2019).columns.tolist(), space.api.dyads(2019).columns.tolist()) == usual
    assert space.api.snapshot(2019).attributes == attributes
    snapshot = space.api.snapshot(2019, ["nuclear", "leader_tenure"], "rivalry")
    dyads = space.api.dyads(2019, columns=["rivalry", "min_historical_gdp_per_capita"])
    assert snapshot.values[:, 0].sum() == 4
    assert snapshot.ties["rivalry"].index.shape[1] == 2 * dyads["rivalry"].sum() > 0
    assert re.findall(r"\{(fariss|thompson|bleek)20", dyads.attrs["bibtex"]) == ["fariss", "thompson"]
