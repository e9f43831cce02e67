import logging
import re
import threading

import neo4j
import py2neo
import pytest
from pydantic import SecretStr

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import graph as graph_module
from westphalia.graphdb.graph import Graph


@pytest.mark.parametrize(
    "foreign", ["(:Customer {name: 'A'})", "(:State {ccode: 2, name: 'Ohio'})", "(:Westphalia {capital: 'Münster'})"]
)
def test_a_database_with_other_peoples_data_is_refused_and_untouched(space, foreign):
    for (name,) in space.outside("SHOW CONSTRAINTS YIELD name"):
        space.outside(f"DROP CONSTRAINT {name}")
    space.outside(f"CREATE {foreign}")
    before = space.dump()
    for arguments in (["load", "--from", space.folder], ["query", "--write", "MATCH (n) DELETE n"]):
        result = space.run(*arguments)
        assert result.returncode == 1
        assert "did not put there" in result.stderr
    assert space.dump() == before
    assert not space.outside("SHOW CONSTRAINTS")


def test_reading_an_empty_database_does_not_claim_it(space):
    assert space.api.query("RETURN 1 AS one")["one"].tolist() == [1]
    assert not space.dump()


def test_a_newer_graph_is_refused_by_its_version(space):
    space.outside("CREATE (:Westphalia {schema_version: 99, revision: 0})")
    with pytest.raises(WestphaliaError, match="schema version 99"):
        Graph(space.settings())


def test_an_older_graph_is_migrated(space, monkeypatch):
    space.outside("CREATE (:Westphalia {schema_version: 1, revision: 0}), (:Year {year: 2000})")
    monkeypatch.setitem(
        graph_module.MIGRATIONS, schema.VERSION, [lambda tx: tx.run("MATCH (y:Year) SET y.century = 20")]
    )
    monkeypatch.setattr(schema, "VERSION", schema.VERSION + 1)
    Graph(space.settings()).close()
    assert space.outside("MATCH (y:Year), (m:Westphalia) RETURN y.century, m.schema_version") == [(20, schema.VERSION)]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"neo4j_password": SecretStr("wrong-password")}, "refused the user or the password"),
        ({"neo4j_uri": "bolt://127.0.0.1:1"}, "does not answer"),
        ({"neo4j_uri": "localhost"}, "not a Neo4j address"),
        ({"neo4j_uri": "bolt://neo4j:wrong-password@127.0.0.1:1"}, "not in the URI"),
    ],
)
def test_a_bad_connection_is_explained_without_its_password(space, changed, message):
    with pytest.raises(WestphaliaError, match=message) as caught:
        Graph(space.settings(**changed))
    assert "wrong-password" not in str(caught.value)


def test_a_read_that_a_write_overlapped_is_done_again(space):
    space.api.query("CREATE (:Left {n: 0}), (:Right {n: 0})", write=True)
    attempts = []

    def both(transaction):
        left = transaction.run("MATCH (x:Left) RETURN x.n").value()
        if not attempts:
            space.api.query("MATCH (x:Left|Right) SET x.n = 1", write=True)
        attempts.append(left + transaction.run("MATCH (x:Right) RETURN x.n").value())
        return attempts[-1]

    assert space.graph.read(both) == [1, 1]
    assert attempts == [[0, 1], [1, 1]]


def test_readers_never_see_half_of_a_large_commit(space):
    space.api.query("UNWIND range(1, 20000) AS i CREATE (:Cell {n: 0})", write=True)

    def write():
        for _ in range(12):
            space.api.query("MATCH (c:Cell) SET c.n = c.n + 1", write=True)

    writer, spreads = threading.Thread(target=write), set()
    writer.start()
    while writer.is_alive():
        spreads.add(space.api.query("MATCH (c:Cell) RETURN max(c.n) - min(c.n) AS spread")["spread"][0])
    assert spreads == {0}


def test_a_read_carries_the_bookmark_of_what_another_client_has_just_committed(space, caplog):
    """A member of a cluster waits until it has caught up with the bookmark."""
    graph = space.graph
    with space.driver.session(default_access_mode=neo4j.WRITE_ACCESS) as session:
        session.run("CREATE (:Westphalia {schema_version: 0, revision: 0})").consume()
        (committed,) = session.last_bookmarks().raw_values
    with caplog.at_level(logging.DEBUG, "neo4j"):
        graph.read(lambda transaction: transaction.run("RETURN 1").consume())
    (began,) = re.findall(r"C: BEGIN .*'mode': 'r'.*", caplog.text)
    assert committed in began


def test_py2neo_reads_the_graph_as_an_outside_client(space):
    space.load("states")
    client = py2neo.Graph(space.uri, auth=("neo4j", space.password))
    assert client.nodes.match("State", ccode=2).first()["iso3"] == "USA"
    client.service.connector.close()
