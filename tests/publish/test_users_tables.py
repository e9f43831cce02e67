import datetime

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pydantic import SecretStr

from tests.publish.totals import assert_keys_hold
from tests.servers import sql
from westphalia.graphdb import users_tables
from westphalia.graphdb.cypher import quoted
from westphalia.pipeline.job import Job

LEADERS = """
    MATCH (usa:State {ccode: 2}), (then:StateYear {ccode: 2, year: 2020})
    CREATE (ada:Leader {name: '=Ada', born: date('1950-02-03'), elected: true, xmin: 1, node_key: 'mine'})
    CREATE (ada)-[:LED {from_year: 2020}]->(usa), (ada)-[:VISITED]->(then), (ada)-[:VISITED]->(usa)
    CREATE (ada)-[:MEMBER_OF {since: 1990}]->(:Party {name: 'Whigs'})
    SET usa:Nuclear
"""
LED = """
    SELECT leader.name, state.abbr, from_year FROM own_leader leader
    JOIN own_led ON start_node_key = node_key JOIN dim_state state ON end_ccode = ccode
"""


@pytest.fixture
def publish(space):
    space.load("states")
    space.outside("MATCH (y:StateYear) WHERE y.year < 2020 DETACH DELETE y")

    def publish(postgres=None, **settings):
        outcomes = space.do(Job(publish=True), publish_to=postgres and SecretStr(postgres), **settings)
        assert outcomes["publish"].state != "failed", outcomes["publish"].detail
        return outcomes

    return publish


def ask(space, query):
    with duckdb.connect(space.home / "exports/westphalia.duckdb", read_only=True) as database:
        return database.sql(query).fetchall()


def test_a_users_labels_and_types_join_ours_in_every_target_until_they_are_deleted(space, publish, postgres):
    exports, abbr = space.home / "exports", space.outside("MATCH (s:State {ccode: 2}) RETURN s.abbr")[0][0]
    space.outside(LEADERS)
    assert publish(postgres, csv=True)["postgresql"].state == "done"
    assert ask(space, LED) == [("=Ada", abbr, 2020)]
    assert sql(f"{postgres}?options=-csearch_path%3Dwestphalia", LED) == [("=Ada", abbr, 2020)]
    assert pd.read_csv(exports / "csv/own_leader.csv")["name"].tolist() == ["'=Ada"]
    assert pq.read_table(exports / "graph/Leader.parquet")["elected"].to_pylist() == [True]
    assert ask(space, "SELECT born, elected, node_key_own FROM own_leader") == [(datetime.date(1950, 2, 3), 1, "mine")]
    visits = ask(space, "SELECT end_labels, end_ccode, end_year FROM own_visited ORDER BY end_year")
    assert [visit[1:] for visit in visits] == [(2, 2020), (2, None)]
    assert ask(space, "SELECT ccode FROM own_nuclear") == [(2,)]
    assert ask(space, "SELECT name, since FROM own_member_of JOIN own_party ON end_node_key = node_key") == [
        ("Whigs", 1990)
    ]
    assert_keys_hold(exports)
    assert publish(postgres, csv=True)["publish"].state == "unchanged"

    sql(postgres, "CREATE VIEW westphalia.mine AS TABLE westphalia.own_led")
    space.outside("MATCH (n:Leader|Party) DETACH DELETE n")
    outcome = publish(postgres, csv=True)["postgresql"]
    assert outcome.state == "done", outcome.detail
    assert {path.stem for path in exports.glob("*/own_*")} == {"own_nuclear"}
    assert not (exports / "graph/Leader.parquet").exists()
    assert ask(space, "SELECT table_name FROM duckdb_tables() WHERE table_name LIKE 'own%'") == [("own_nuclear",)]
    assert sql(postgres, "SELECT to_regclass('westphalia.own_leader')::text") == [(None,)]
    assert sql(postgres, "TABLE westphalia.mine") == []


def test_any_name_and_any_mixture_of_types_is_published(space, publish, postgres, monkeypatch):
    monkeypatch.setattr(users_tables, "PART_VALUES", 1)
    names = ["../up", "a\"b'c`; DROP TABLE x", "Case", "CASE", "state", "con", "Führer", "é" * 80, "*", "HELD"]
    for name in names:
        space.outside(f"CREATE (a:{quoted(name)} {{{quoted(name[:25])}: $name}})-[:{quoted(name)}]->(a)", name=name)
    values = {
        "numbers": ("1", "2.5", [1.0, 2.5]),
        "mixed": ("9223372036854775807", "'x'", ["9223372036854775807", "x"]),
        "large": ("9223372036854775807", "0", [2**63 - 1, 0]),
        "days": ("date('-0500-01-02')", "date('2000-01-02')", ["-0500-01-02", "2000-01-02"]),
        "times": ("datetime('2000-01-02T03:04:05Z')", "duration('P1D')", ["2000-01-02T03:04:05Z", "P1D"]),
        "lists": ("['New York', 'Rome']", "[]", ["New York; Rome", ""]),
        "odd": ("[true, false]", "1", ["true, false", "1"]),
        "bytes": ("$bytes", "[3]", ["1 2", "3"]),
        "place": ("point({longitude: 1.5, latitude: 2.5})", "null", ["1.5 2.5", None]),
    }
    for at in (0, 1):
        given = ", ".join(f"{name}: {row[at]}" for name, row in values.items())
        space.outside(f"CREATE (:Mixed {{at: {at}, {given}}})", bytes=b"\x01\x02")
    outcome = publish(postgres, csv=True)["postgresql"]
    assert outcome.state == "done", outcome.detail
    mixed = pq.read_table(space.home / "exports/tables/own_mixed.parquet").sort_by("at")
    assert mixed.select(list(values)).to_pydict() == {name: row[2] for name, row in values.items()}
    files = list(space.home.glob("exports/tables/own_*.parquet"))
    assert len({file.name.lower() for file in files}) == 2 * len(names) + 1
    for file in files:
        rows = [tuple(row.values()) for row in pq.read_table(file).to_pylist()]
        assert ask(space, f'FROM "{file.stem}"') == sql(postgres, f'TABLE westphalia."{file.stem}"') == rows != []
    assert len({path.name.lower() for path in space.home.glob("exports/graph/*")}) == len(
        list(space.home.glob("exports/graph/*"))
    )


def test_a_users_file_or_postgresql_table_with_a_name_that_is_now_published_is_not_lost(space, publish, postgres):
    publish(postgres)
    (space.home / "exports/tables/own_leader.parquet").write_text("mine")
    sql(postgres, "CREATE TABLE westphalia.own_leader AS SELECT 7")
    space.outside(LEADERS)
    outcomes = publish(postgres)
    assert "kept as own_leader-2.parquet" in outcomes["publish"].notes[0]
    assert (space.home / "exports/tables/own_leader-2.parquet").read_text() == "mine"
    assert "Your own_leader" in outcomes["postgresql"].detail
    assert sql(postgres, "TABLE westphalia.own_leader") == [(7,)]
