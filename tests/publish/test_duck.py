import os
import random
import shutil
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import INSTALLS, uv
from westphalia.pipeline.job import Job
from westphalia.publish.duck import LeftAlone, write_draft
from westphalia.publish.folders import scratch_folder
from westphalia.publish.publication import BEHIND
from westphalia.publish.sql import comments

ADDITIONS = """
    CREATE SCHEMA mine;
    CREATE TYPE mood AS ENUM ('calm', 'tense');
    CREATE SEQUENCE mine.ids START 5;
    CREATE TABLE mine.notes (
        id INTEGER PRIMARY KEY DEFAULT nextval('mine.ids'), ccode BIGINT CHECK (ccode > 0), mood mood NOT NULL
    );
    INSERT INTO mine.notes (ccode, mood) VALUES (2, 'calm');
    CREATE TABLE replies (note INTEGER REFERENCES replies (id), id INTEGER PRIMARY KEY);
    CREATE INDEX by_mood ON mine.notes (mood);
    CREATE VIEW mine.noted AS SELECT s.*, mood FROM westphalia.main.dim_state s JOIN mine.notes USING (ccode);
    CREATE VIEW abroad AS SELECT * FROM dim_state;
    CREATE MACRO named(code) AS (SELECT name FROM dim_state WHERE ccode = code);
    COMMENT ON TABLE mine.notes IS 'My notes';
    COMMENT ON VIEW abroad IS 'My view';
    COMMENT ON COLUMN dim_state.name IS 'My comment';
    ALTER TABLE dim_state ADD PRIMARY KEY (ccode);
    CREATE INDEX by_name ON dim_state (name);
"""


class Exports:
    """Publishes small tables as a publication does its own."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "westphalia.duckdb"

    def write_tables(self, into, tables, meaning):
        for name, columns in tables.items():
            table = pa.table(columns)
            fields = [field.with_metadata({"meaning": meaning}) for field in table.schema]
            pq.write_table(table.cast(pa.schema(fields, {"grain": "A row."})), into / f"{name}.parquet")
        return [into / f"{name}.parquet" for name in tables]

    def publish(self, name="Old", meaning="Ours", before_install=lambda: None, **tables):
        tables = {"dim_state": {"ccode": [2], "name": [name]}} | tables
        with scratch_folder(self.folder / "new") as new, scratch_folder(self.folder / "scratch") as scratch:
            draft = write_draft(self.file, self.write_tables(new, tables, meaning), self.folder / "tables", scratch)
            before_install()
            draft.install()
            shutil.copytree(new, self.folder / "tables", dirs_exist_ok=True)
        return draft.notes

    def publish_as_0_2_0(self):
        (self.folder / "tables").mkdir()
        (file,) = self.write_tables(self.folder / "tables", {"dim_state": {"ccode": [2], "name": ["Old"]}}, "Ours")
        self.sql(f"CREATE TABLE dim_state AS FROM '{file}'; {';'.join(comments('dim_state', pq.read_schema(file)))}")

    def sql(self, statement):
        with duckdb.connect(self.file) as database:
            return database.execute(statement).fetchall()

    def client(self, code, **options):
        opening = f"import duckdb, os, sys; path = {str(self.file)!r}; "
        return subprocess.Popen([sys.executable, "-c", opening + code], stdout=subprocess.PIPE, text=True, **options)

    @contextmanager
    def held_open(self, *, read_only):
        code = f"held = duckdb.connect(path, read_only={read_only}); print(flush=True); sys.stdin.read()"
        with self.client(code, stdin=subprocess.PIPE) as holder:
            holder.stdout.readline()
            yield


@pytest.fixture
def exports(tmp_path):
    (tmp_path / "it's [here]").mkdir()
    return Exports(tmp_path / "it's [here]")


@pytest.fixture(params=["today", "0.2.0"], scope="module")
def added_to(request, tmp_path_factory):
    """A file that a user added to, after two more publications."""
    exports = Exports(tmp_path_factory.mktemp("exports"))
    exports.publish() if request.param == "today" else exports.publish_as_0_2_0()
    exports.sql(ADDITIONS)
    notes = [
        *exports.publish("Between"),
        *exports.publish(meaning="New", dim_state={"ccode": [2], "name": ["New"], "abbr": ["USA"]}),
    ]
    assert notes == []
    return exports


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("FROM mine.noted", [(2, "New", "USA", "calm")]),
        ("SELECT named(2)", [("New",)]),
        ("SELECT nextval('mine.ids')", [(6,)]),
        ("SELECT index_name FROM duckdb_indexes() ORDER BY 1", [("by_mood",), ("by_name",)]),
        ("SELECT table_name FROM duckdb_constraints() WHERE constraint_type = 'CHECK'", [("notes",)]),
        ("SELECT table_name FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY'", [("replies",)]),
        ("SELECT key FROM (DESCRIBE dim_state) LIMIT 1", [("PRI",)]),
        ("SELECT comment FROM duckdb_tables() WHERE table_name = 'notes'", [("My notes",)]),
        ("SELECT comment FROM duckdb_views() WHERE view_name = 'abroad'", [("My view",)]),
        ("SELECT comment FROM duckdb_columns() WHERE table_name = 'dim_state'", [("New",), ("My comment",), ("New",)]),
    ],
)
def test_what_a_user_added_survives_publications(added_to, query, expected):
    assert added_to.sql(query) == expected


def test_the_file_has_a_storage_version_of_duckdb_1(added_to):
    assert added_to.sql("SELECT tags['storage_version'] FROM duckdb_databases() WHERE NOT internal") == [("v1.0.0+",)]


@pytest.fixture(params=["1.4", "1.5"], scope="module")
def duckdb_1(request, tmp_path_factory):
    """The environment in which a Python process imports that DuckDB."""
    if not INSTALLS:
        pytest.skip("WESTPHALIA_TEST_INSTALL is not set")
    folder = tmp_path_factory.mktemp("duckdb")
    uv(folder, "pip", "install", "--python", sys.executable, "--target", folder, f"duckdb=={request.param}.*")
    return os.environ | {"PYTHONPATH": str(folder)}


def read_with(environment, exports, query):
    code = f"db = duckdb.connect(path, read_only=True); print(duckdb.__version__[:2], db.sql({query!r}).fetchall())"
    return exports.client(code, env=environment).communicate()[0].strip()


def test_a_duckdb_1_client_reads_our_tables_through_a_users_views(added_to, duckdb_1):
    assert (
        read_with(duckdb_1, added_to, "FROM abroad, mine.noted SELECT abroad.*, mood")
        == "1. [(2, 'New', 'USA', 'calm')]"
    )


def test_what_a_duckdb_1_client_left_in_its_log_is_kept_and_its_view_follows_a_new_column(exports, duckdb_1):
    exports.publish()
    code = "db = duckdb.connect(path); db.execute('CREATE VIEW mine AS FROM dim_state'); os._exit(0)"
    exports.client(code, env=duckdb_1).communicate()
    exports.publish(dim_state={"ccode": [2], "abbr": ["USA"], "name": ["New"]})
    assert read_with(duckdb_1, exports, "FROM mine") == "1. [(2, 'USA', 'New')]"


def test_a_duckdb_1_client_reads_a_whole_publication(space, duckdb_1):
    space.load("states")
    space.do(Job(publish=True))
    query = "SELECT count(*) FROM fact_state_year JOIN dim_state USING (ccode)"
    expected = space.outside("MATCH (y:StateYear) RETURN count(y)")
    assert read_with(duckdb_1, Exports(space.home / "exports"), query) == f"1. {expected}"


def test_changes_that_are_still_in_the_log_are_kept(exports):
    exports.publish()
    exports.client("db = duckdb.connect(path); db.execute('CREATE TABLE mine AS SELECT 7'); os._exit(0)").communicate()
    assert exports.file.with_suffix(".duckdb.wal").exists()
    exports.publish("New")
    assert exports.sql("FROM mine, dim_state") == [(7, 2, "New")]


def test_a_file_that_is_open_for_reading_is_replaced(exports):
    exports.publish()
    with exports.held_open(read_only=True):
        exports.publish("New")
    assert exports.sql("SELECT name FROM dim_state") == [("New",)]


def test_a_file_that_is_open_for_writing_is_left_alone(exports):
    exports.publish()
    with exports.held_open(read_only=False), pytest.raises(LeftAlone, match="open for writing"):
        exports.publish("New")
    assert exports.sql("SELECT name FROM dim_state") == [("Old",)]


def test_a_table_that_is_added_during_a_publication_is_kept(exports):
    exports.publish()
    with pytest.raises(LeftAlone, match="changed it meanwhile"):
        exports.publish("New", before_install=lambda: exports.sql("CREATE TABLE mine AS SELECT 7"))
    assert exports.sql("FROM mine") == [(7,)]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE Own_Leader AS SELECT 7 AS id; CREATE INDEX i ON Own_Leader (id)",
        "CREATE VIEW Own_Leader AS SELECT 7",
    ],
)
def test_a_users_table_whose_name_is_needed_is_renamed_with_a_note(exports, statement):
    exports.publish()
    exports.sql(statement)
    (note,) = exports.publish(own_leader={"id": [1]})
    assert "Yours is now Own_Leader_own" in note
    assert exports.sql("FROM own_leader, own_leader_own") == [(1, 7)]


@pytest.mark.parametrize(
    ("edit", "kept"),
    [
        ("UPDATE dim_state SET name = 'Mine'", [(2, "Mine")]),
        ("ALTER TABLE dim_state ADD COLUMN note TEXT DEFAULT 'Mine'", [(2, "Old", "Mine")]),
        ("INSERT INTO dim_state VALUES (3, 'Mine')", [(2, "Old"), (3, "Mine")]),
    ],
)
def test_a_users_edit_of_one_of_our_tables_is_kept_beside_it(exports, edit, kept):
    exports.publish()
    exports.sql(edit)
    assert len(exports.publish("New")) == 1
    assert exports.sql("FROM dim_state_own") == kept


def test_a_table_that_is_no_longer_published_goes_and_what_needed_it_is_named(exports):
    exports.publish(own_leader={"id": [1]})
    exports.sql("CREATE VIEW mine AS FROM own_leader; CREATE INDEX by_id ON own_leader (id)")
    of_index, of_view = exports.publish()
    assert "CREATE INDEX by_id" in of_index
    assert '"mine" is kept, but no longer runs' in of_view


def test_a_foreign_key_to_our_table_leaves_the_file_alone(exports):
    exports.publish()
    exports.sql("ALTER TABLE dim_state ADD PRIMARY KEY (ccode); CREATE TABLE mine (c BIGINT REFERENCES dim_state)")
    with pytest.raises(LeftAlone, match="foreign key"):
        exports.publish("New")


@pytest.mark.parametrize(
    "addition",
    [
        "CREATE TABLE mine AS SELECT 7::VARIANT AS v",
        "CREATE TABLE mine AS SELECT 7 AS v; CREATE TABLE log (v INTEGER);"
        "CREATE TRIGGER t AFTER INSERT ON mine FOR EACH STATEMENT INSERT INTO log VALUES (1)",
    ],
    ids=["variant", "trigger"],
)
def test_a_file_with_something_that_needs_duckdb_2_keeps_it_and_says_so(tmp_path, addition):
    exports = Exports(tmp_path)
    exports.publish_as_0_2_0()
    exports.sql(addition)
    (note,) = exports.publish("New")
    assert "needs DuckDB 2" in note
    assert exports.sql("SELECT v::INTEGER, name FROM mine, dim_state") == [(7, "New")]


def test_a_file_that_is_no_database_is_set_aside(exports):
    exports.file.write_text("mine")
    assert exports.publish() == ["westphalia.duckdb could not be used, and is kept as westphalia-2.duckdb."]


@pytest.mark.parametrize("share", [0, 0.002, 0.01, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("publications", [1, 2])
def test_a_file_that_was_cut_short_is_set_aside_as_it_is(exports, share, publications):
    for _ in range(publications):
        exports.publish(own_draws={"draw": [random.Random(seed).random() for seed in range(100)] * 999})
    whole = exports.file.read_bytes()
    cut = whole[: int(len(whole) * share)]
    exports.file.write_bytes(cut)
    exports.publish("New")
    assert exports.sql("SELECT name FROM dim_state") == [("New",)]
    assert (exports.folder / "westphalia-2.duckdb").read_bytes() == cut


def test_all_else_is_published_while_the_file_is_held_and_the_file_follows_later(space):
    space.load("states")
    space.outside("MATCH (y:StateYear) WHERE y.year < 2020 DETACH DELETE y")
    space.do(Job(publish=True))
    exports = Exports(space.home / "exports")
    space.outside("MATCH (s:State {ccode: 2}) SET s.name = 'Renamed'")
    with exports.held_open(read_only=False):
        assert "keeps its earlier tables" in space.do(Job(publish=True))["publish"].detail
    assert pq.read_table(exports.folder / "tables/dim_state.parquet")["name"][0].as_py() == "Renamed"
    assert space.do(Job(publish=True))["publish"].notes == ()
    assert exports.sql("SELECT name FROM dim_state WHERE ccode = 2") == [("Renamed",)]


def test_our_tables_in_a_file_without_checksums_are_still_known_after_it_was_left_alone(space):
    space.load("states")
    space.outside("MATCH (y:StateYear) WHERE y.year < 2020 DETACH DELETE y")
    space.do(Job(publish=True))
    exports = Exports(space.home / "exports")
    exports.sql("DROP MACRO westphalia_checksums")
    space.outside("MATCH (s:State {ccode: 2}) SET s.name = 'Renamed'")
    with exports.held_open(read_only=False):
        space.do(Job(publish=True))
        space.do(Job(publish=True))
    space.do(Job(publish=True))
    assert exports.sql("SELECT table_name FROM duckdb_tables() WHERE table_name LIKE '%_own'") == []
    assert not (exports.folder / BEHIND).exists()
