import json
import math
import zipfile

import pytest

from tests.support import edit, setting
from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import backup, cypher, weighing
from westphalia.graphdb import restore as restoring
from westphalia.graphdb.graph import Graph
from westphalia.pipeline import backups
from westphalia.pipeline.job import Job

EVERY_TYPE = r"""
MATCH (s:State {ccode: 2}) SET s.name = 'Mine'
CREATE (s)-[:`MY ``LINK` {weights: [1.0, 2.5], empty: []}]->(:Note:`A b` {
    text: 'é\n"', whole: 9007199254740993, float: 1.0, nan: 0.0 / 0.0, flags: [true], days: [date('1648-10-24')],
    zoned: datetime('2021-10-31T02:30:00.123456789+01:00[Europe/Oslo]'), offset: datetime('1648-10-24T12:00+01:00'),
    utc: datetime('2000-01-01T00:00Z'), local: localdatetime('2000-01-01T00:00'), time: time('12:00-03:30'),
    clock: localtime('23:59:59.999999999'), span: duration('P1Y2M3DT-4.5S'), flat: point({x: 1, y: 2, z: 3}),
    place: point({longitude: 7.6, latitude: 52.0})
}), ()
"""
TYPES = "MATCH (n:Note) UNWIND keys(n) AS name RETURN name, valueType(n[name]), toStringOrNull(n[name]) ORDER BY name"
INDEXES = "SHOW INDEXES YIELD name WHERE name = 'my_notes' RETURN name"


def test_a_backup_brings_back_everything_in_a_new_home_and_saves_what_it_replaces(space, tmp_path):
    space.load("states", "contiguity", "igos")
    space.do(Job(analyses=["topology"]))
    space.outside(EVERY_TYPE)
    space.outside("CREATE INDEX my_notes FOR (n:Note) ON n.whole")
    before, types, file = space.dump(), space.outside(TYPES), tmp_path / "all.zip"
    assert space.run("db", "backup", file).returncode == 0
    with zipfile.ZipFile(file) as archive:
        assert not [name for name in archive.namelist() if space.password.encode() in archive.read(name)]
    space.outside("MATCH (n:Note|Organization) DETACH DELETE n")
    space.outside("DROP INDEX my_notes")
    damaged, space.home = space.dump(), tmp_path / "another"
    replaced = json.loads(space.run("db", "restore", file, "--home", space.home, "--format", "json").stdout)["replaced"]
    assert (space.dump(), space.outside(TYPES), space.outside(INDEXES)) == (before, types, [("my_notes",)])
    outcomes = space.do(Job(sources=["states", "igos"], analyses=["topology"]))
    assert {outcome.state for outcome in outcomes.values()} <= {"unchanged", "kept"}
    edit(space.folder, "States*", "statelist", setting(0, "statenme", "Theirs"))
    space.load("states")
    assert space.outside("MATCH (s:State {ccode: 2}) RETURN s.name") == [("Mine",)]
    assert space.run("db", "restore", replaced).returncode == 0
    assert (space.dump(), space.outside(INDEXES)) == (damaged, [])


def test_a_file_that_is_no_whole_backup_is_neither_restored_nor_overwritten(space, tmp_path, monkeypatch):
    file, other = tmp_path / "all.zip", tmp_path / "thesis.zip"
    with pytest.raises(WestphaliaError, match="is empty"):
        backups.write_backup(space.graph, file)
    space.api.query("CREATE (:Note {text: 'kept'})", write=True)
    backups.write_backup(space.graph, file)
    other.write_bytes(file.read_bytes()[:-30])
    for refused, message in (
        (lambda: backups.read_manifest(other), "not a whole backup"),
        (lambda: backups.read_manifest(tmp_path / "absent"), "could not be read"),
        (lambda: backups.write_backup(space.graph, other), "is no backup"),
    ):
        with pytest.raises(WestphaliaError, match=message):
            refused()
    monkeypatch.setattr(backups, "FORMAT", 0)
    with pytest.raises(WestphaliaError, match="newer Westphalia"):
        backups.read_manifest(file)


def test_an_interrupted_restore_is_never_read_and_can_be_finished(space, tmp_path, monkeypatch):
    space.api.query("CREATE (:Note {text: 'kept'})-[:ON]->(:Note)", write=True)
    before, file = space.dump(), tmp_path / "all.zip"
    backups.write_backup(space.graph, file)
    space.outside("MATCH (n:Note) SET n.text = 'changed'")
    with monkeypatch.context() as patch:
        patch.setattr(cypher, "batches", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            backups.restore_backup(space.graph, file, backups.read_manifest(file))
    for write in (False, True):
        with pytest.raises(WestphaliaError, match="was interrupted"):
            space.api.query("MATCH (n:Note) RETURN n", write=write)
    assert backups.restore_backup(space.graph, file, backups.read_manifest(file)).replaced is None
    assert (space.dump(), len(list(space.home.glob("backups/*.zip")))) == (before, 1)


def restore(space, file):
    return backups.restore_backup(space.graph, file, backups.read_manifest(file))


def test_a_backup_as_release_0_2_wrote_it_is_restored_and_migrated(space, tmp_path):
    marker, first, second = (f"4:390cb200-1f0e-4f6b-8d53-0d8f3e6a7c11:{number}" for number in (7, 0, 12))
    lines = [
        [first, ["Note"], {"text": "é", "nan": math.nan, "day": {"date": "1648-10-24"}, "raw": {"bytes": "AAE="}}],
        [marker, ["Westphalia"], {"schema_version": 2, "revision": 9}],
        [second, [], {}],
        [first, "ON", {"weights": [1.0, 2.5]}, second],
        [marker, "KEEPS", {}, first],
    ]
    index = {"my_notes": "CREATE RANGE INDEX `my_notes` FOR (n:`Note`) ON (n.`whole`)"}
    manifest = {"format": 1, "schema_version": 2, "made_at": "2026-12-01T00:00:00+00:00", "nodes": 3}
    manifest |= {"relationships": 2, "files": 0, "definitions": {"CONSTRAINT": {}, "INDEX": index}}
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.writestr("graph.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
        archive.writestr("westphalia-backup.json", json.dumps(manifest))
    restore(space, tmp_path / "old.zip")
    Graph(space.settings()).close()
    assert space.outside(
        "MATCH (m:Westphalia)-[:KEEPS]->(n:Note)-[on:ON]->() "
        "RETURN m.schema_version, n.text, isNaN(n.nan), n.day.year, n.raw, on.weights"
    ) == [(schema.VERSION, "é", True, 1648, b"\0\1", [1.0, 2.5])]
    assert space.outside(INDEXES) == [("my_notes",)]
    space.outside("DROP INDEX my_notes")


def test_a_graph_of_many_batches_comes_back_the_same_with_its_constraints(space, tmp_path, monkeypatch):
    monkeypatch.setattr(weighing, "IDS_AT_ONCE", 64)
    monkeypatch.setattr(weighing, "BATCH_WEIGHT", 3000)
    monkeypatch.setattr(restoring, "BATCH_BYTES", 5000)
    space.api.query(
        "UNWIND range(1, 300) AS i CREATE (a:Note {id: i, raw: CASE i % 50 WHEN 0 THEN $raw END})"
        "-[:SERIES {id: i, values: [year IN range(1, i % 30) | rand()]}]->(:Other {id: i}), (a)-[:SELF]->(a)",
        raw=bytes(range(256)) * 40,
        write=True,
    )
    space.outside("CREATE CONSTRAINT one_series FOR ()-[s:SERIES]-() REQUIRE s.id IS UNIQUE")
    before = space.dump()
    backups.write_backup(space.graph, tmp_path / "all.zip")
    space.outside("DROP CONSTRAINT one_series")
    space.outside("MATCH (n:Note|Other) DETACH DELETE n")
    restore(space, tmp_path / "all.zip")
    assert space.dump() == before
    space.outside("DROP CONSTRAINT one_series")


def test_a_backup_that_an_outside_write_overlaps_is_made_again_or_not_at_all(space, tmp_path, monkeypatch):
    def overlapped(graph, kind):
        if kind is weighing.RELATIONSHIPS and next(writes, False):
            space.outside("CREATE (:Note)-[:ON]->(:Note)")
        return weighing.batches_of(graph, kind)

    space.api.query("CREATE (:Note)", write=True)
    monkeypatch.setattr(backup, "batches_of", overlapped)
    writes = iter([True])
    assert backups.write_backup(space.graph, tmp_path / "once.zip")["nodes"] == len(space.outside("MATCH (n) RETURN 1"))
    writes = iter([True] * 10)
    with pytest.raises(WestphaliaError, match="keeps writing"):
        backups.write_backup(space.graph, tmp_path / "always.zip")
    assert not list(tmp_path.glob("*always*"))


NOTES = """
UNWIND range(1, 4) AS i CREATE (a:Note {id: i, size: 1})-[:ON {id: i}]->(b:Other {id: i}), (a)-[:TWICE]->(b),
    (a)-[:TWICE]->(b), (b)-[:ONCE]->(a)
"""
MISHAPS = {
    "another type of number": "MATCH (n:Note {id: 1}) SET n.size = 1.0",
    "swapped unique keys": "MATCH (a:Note {id: 1}), (b:Note {id: 2}) SET a.id = 0 SET b.id = 1 SET a.id = 2",
    "other labels": "MATCH (a:Note {id: 1}), (b:Other {id: 2}) REMOVE a:Note SET b:`A b`, b.more = true",
    "a node made anew": "MATCH (n:Note {id: 3}) DETACH DELETE n CREATE (:Note {id: 3, size: 1})",
    "a revised relationship": "MATCH ()-[on:ON {id: 1}]->() SET on.id = 9",
    "a reversed relationship": "MATCH (b)-[once:ONCE]->(a) DELETE once CREATE (a)-[:ONCE]->(b)",
    "one of two equal relationships gone": "MATCH ()-[twice:TWICE]->() WITH twice LIMIT 1 DELETE twice",
    "a doubled relationship": "MATCH (b)-[:ONCE]->(a) CREATE (b)-[:ONCE]->(a)",
    "a tie to the marker": "MATCH (m:Westphalia), (n:Note) CREATE (m)-[:KEEPS]->(n)",
    "another marker": "MATCH (m:Westphalia) CREATE (new) SET new = m DETACH DELETE m SET new:Westphalia, new.a = 1",
}


def test_a_restore_undoes_any_change_to_the_graph_that_it_was_made_of(space, tmp_path):
    space.api.query(NOTES, write=True)
    space.outside("CREATE CONSTRAINT one_note FOR (n:Note) REQUIRE n.id IS UNIQUE")
    before = space.dump()
    for mishap, statement in MISHAPS.items():
        backups.write_backup(space.graph, tmp_path / "all.zip")
        space.outside(statement)
        assert space.dump() != before, mishap
        restore(space, tmp_path / "all.zip")
        assert space.dump() == before, mishap
    space.outside("DROP CONSTRAINT one_note")


def test_a_restore_writes_only_what_differs(space, tmp_path, monkeypatch):
    def noting(rows):
        written.extend(rows)
        return batches(rows)

    space.api.query(NOTES, write=True)
    space.outside("MATCH ()-[twice:TWICE]->() DELETE twice")
    backups.write_backup(space.graph, tmp_path / "all.zip")
    space.outside("MATCH (n:Note {id: 2}) SET n.size = 5")
    written, batches = [], cypher.batches
    monkeypatch.setattr(cypher, "batches", noting)
    restore(space, tmp_path / "all.zip")
    assert [properties for _, properties in written] == [{"id": 2, "size": 1}]


def test_a_restore_undoes_what_is_written_just_after_it_has_saved_the_graph(space, tmp_path, monkeypatch):
    def followed_by_a_write(*arguments):
        write_backup(*arguments)
        space.outside("MATCH (n:Note) SET n.size = 5 CREATE (n)-[:ON]->()")

    space.api.query(NOTES, write=True)
    before, write_backup = space.dump(), backups.write_backup
    write_backup(space.graph, tmp_path / "all.zip")
    monkeypatch.setattr(backups, "write_backup", followed_by_a_write)
    restore(space, tmp_path / "all.zip")
    assert space.dump() == before
