import adbc_driver_postgresql.dbapi
import pandas as pd
import pytest
from pydantic import SecretStr

from tests.servers import sql
from westphalia.errors import WestphaliaError
from westphalia.pipeline.job import Job
from westphalia.publish.postgres import check_address

NAME = "SELECT name FROM westphalia.dim_state WHERE ccode = 2"


@pytest.fixture
def publish(space, postgres):
    space.load("states")
    space.outside("MATCH (y:StateYear) WHERE y.year < 2020 DETACH DELETE y")
    return lambda: space.do(Job(publish=True), publish_to=SecretStr(postgres))["postgresql"]


def test_a_users_view_survives_and_a_reader_sees_one_whole_set(space, postgres, publish):
    space.api.add(pd.DataFrame({"ccode": [2], "year": [2020], "kept": [1], "lost": [2]}), "mine", codes="cow")
    assert (publish().state, publish().state) == ("done", "unchanged")
    sql(postgres, "CREATE SCHEMA mine")
    sql(postgres, "CREATE VIEW mine.usa AS SELECT state, kept FROM westphalia.fact_state_year WHERE ccode = 2")
    with adbc_driver_postgresql.dbapi.connect(postgres) as dashboard, dashboard.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT count(*) FROM westphalia.dim_year")
        cursor.fetchall()
        old = sql(postgres, NAME)
        space.outside('MATCH (s:State {ccode: 2}) SET s.name = "O\'Neill"')
        assert publish().state == "done"
        cursor.execute(NAME)
        assert (cursor.fetchall(), sql(postgres, NAME)) == (old, [("O'Neill",)])
    space.api.add(pd.DataFrame({"ccode": [2], "year": [2020], "fresh": [3]}), "mine", codes="cow")
    assert publish().state == "done"
    assert sql(postgres, "SELECT count(*), count(kept) FROM mine.usa") == [(5, 0)]
    own = "SELECT DISTINCT column_name::text FROM information_schema.columns WHERE column_name IN ('lost', 'fresh')"
    assert sql(postgres, own) == [("fresh",)]


def test_a_load_that_fails_half_way_leaves_the_old_set(space, postgres, publish):
    publish()
    old = sql(postgres, NAME)
    sql(postgres, "ALTER TABLE westphalia.fact_state_year ADD CHECK (state <> 'Refused')")
    space.outside("MATCH (s:State|StateYear {ccode: 2}) SET s.name = 'Refused'")
    outcome = publish()
    assert (outcome.state, "keeps its earlier tables" in outcome.detail, sql(postgres, NAME)) == ("failed", True, old)


def test_a_users_rows_are_not_deleted_through_a_foreign_key(space, postgres, publish):
    publish()
    sql(postgres, "CREATE TABLE westphalia.notes (ccode bigint REFERENCES westphalia.dim_state ON DELETE CASCADE)")
    sql(postgres, "INSERT INTO westphalia.notes VALUES (2)")
    space.outside("MATCH (s:State {ccode: 2}) SET s.name = 'Renamed'")
    assert ("notes_ccode_fkey" in publish().detail, sql(postgres, "TABLE westphalia.notes")) == (True, [(2,)])


@pytest.mark.parametrize("password", ["s3[cret]", "s3@cret", "s3/cret"])
def test_an_address_that_would_be_misread_is_refused_without_its_password(password):
    with pytest.raises(WestphaliaError, match=r"^Percent-encode(?!.*cret)"):
        check_address(f"postgresql://me:{password}@127.0.0.1:1/x")


def test_a_schema_with_someone_elses_tables_is_left_untouched(postgres, publish):
    sql(postgres, "CREATE SCHEMA westphalia")
    sql(postgres, "CREATE TABLE westphalia.dim_state AS SELECT 'theirs'::text AS name, 2 AS ccode")
    assert ("left untouched" in publish().detail, sql(postgres, NAME)) == (True, [("theirs",)])


def test_a_wrong_password_is_an_error_that_does_not_repeat_it(space, postgres, publish):
    result = space.run("publish", "--to", postgres.replace("analyst:", "analyst:hunter2"))
    assert (result.returncode, "password authentication failed" in result.stderr) == (1, True)
    assert not any(word in result.stdout + result.stderr for word in ("hunter2", "Traceback"))
    assert (space.home / "exports/westphalia.duckdb").is_file()
