import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.publish.totals import assert_keys_hold, assert_totals_agree
from tests.support import run
from westphalia.pipeline.job import Job
from westphalia.publish import duck

PUBLISH = Job(publish=True)


@pytest.fixture
def exports(demo, demo_run):
    return demo_run.home / "exports"


def table(exports, name):
    return pd.read_parquet(exports / f"tables/{name}.parquet")


def test_counts_and_sums_agree_between_cypher_parquet_duckdb_and_postgresql(demo, exports, postgres):
    result = run("publish", "--to", postgres, "--home", exports.parent)
    assert result.returncode == 0, result.stderr
    assert_totals_agree(demo, exports, postgres)
    assert_keys_hold(exports)


def test_every_column_is_scalar_and_has_a_comment(exports):
    with duckdb.connect(exports / "westphalia.duckdb", read_only=True) as database:
        columns = database.sql("SELECT data_type, comment FROM duckdb_columns() WHERE NOT internal").df()
    assert set(columns["data_type"]) == {"BIGINT", "DOUBLE", "VARCHAR", "BOOLEAN", "DATE"}
    assert columns["comment"].str.len().min() > 3


def test_a_pair_is_there_in_both_directions_with_each_sides_own_values(demo, exports):
    dyads = table(exports, "fact_dyad_year").set_index(["ccode", "partner_ccode", "year"])
    panel = demo.dyads(directed=True).set_index(["ccode1", "ccode2", "year"])
    for ours, theirs in {"state_cinc": "cinc1", "partner_cinc": "cinc2", "initiator": "initiator"}.items():
        assert dyads[ours].fillna(-1).tolist() == panel[theirs].fillna(-1).tolist()
    assert dyads["is_primary"].mean() == 0.5
    assert dyads.query("hostility == 5")["hostility_label"].unique().tolist() == ["war"]


def test_the_computed_columns_equal_the_panels(demo, exports):
    of_states = ["gwcode", "gdp", "civil_conflict", "civil_intensity"]
    of_dyads = ["min_distance", "alliance_similarity"]
    for name, columns, panel in (
        ("fact_state_year", of_states, demo.states(columns=of_states)),
        ("fact_dyad_year", of_dyads, demo.dyads(columns=of_dyads, directed=True)),
    ):
        published = table(exports, name)[columns].astype(float)
        pd.testing.assert_frame_equal(published, panel[columns].astype(float))
        assert published.nunique().min() > 1


def test_a_year_that_is_not_covered_is_flagged_and_has_no_zeros(exports):
    covered = table(exports, "dim_year").set_index("year")["covers_dyadic_disputes"]
    known = table(exports, "fact_dyad_year").groupby("year")["mid_onset"].count() > 0
    assert covered[known.index].tolist() == known.tolist()
    assert covered[[2014, 2015]].tolist() == [True, False]


def test_a_users_columns_are_published_whatever_their_names(space):
    space.load("states")
    space.api.add(pd.DataFrame({"ccode": [2], "year": [2000], "grain": [1.5], "gdp": [7.0]}), "mine", codes="cow")
    space.outside(
        "MATCH (s:StateYear {ccode: 2}) SET s.state = '=1+1', s.Year = [1, 2], s.`a \"b'` = true, s.bloc = 'x'"
    )
    assert space.do(PUBLISH, csv=True)["publish"].state == "done"
    with duckdb.connect(space.home / "exports/westphalia.duckdb", read_only=True) as database:
        row = database.sql("FROM fact_state_year WHERE ccode = 2 AND year = 2000").df().iloc[0]
    assert row[["state_own", "Year_own", "a \"b'", "grain", "bloc"]].tolist() == ["=1+1", "1 2", 1, 1.5, "x"]
    assert row["gdp"] == 7
    assert pd.read_csv(space.home / "exports/csv/fact_state_year.csv")["state_own"].dropna().unique() == ["'=1+1"]
    assert table(space.home / "exports", "fact_dyad_year").query("state_grain == 1.5")["ccode"].unique() == [2]
    space.do(PUBLISH)
    assert not list(space.home.glob("exports/csv/*"))


def test_a_publication_that_fails_leaves_the_whole_old_set_and_the_next_succeeds(space, monkeypatch):
    space.load("states")
    space.do(PUBLISH)
    exports = space.home / "exports"
    (exports / "tables/notes.txt").write_text("mine")

    def files():
        return {path: path.read_bytes() for path in exports.rglob("*") if path.is_file()}

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    before = files()
    space.outside("MATCH (s:State {ccode: 2}) SET s.name = 'Renamed'")
    with monkeypatch.context() as patch:
        patch.setattr(duck, "write_draft", full_disk)
        assert "No space left" in space.do(PUBLISH)["publish"].detail
    assert files() == before
    with pa.OSFile(str(exports / "tables/dim_state.parquet")) as held:
        assert space.do(PUBLISH)["publish"].state == "done"
        assert "Renamed" not in pq.read_table(held)["name"].to_pylist()
    assert (set(files()), table(exports, "dim_state")["name"][0]) == (set(before), "Renamed")
