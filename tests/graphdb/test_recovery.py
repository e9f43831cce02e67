"""A home's own server on a disk that really fills, and in a folder that is moved or copied."""

import json
import shutil
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import neo4j
import pandas as pd
import psutil
import pytest

import westphalia
from tests.servers import filled, small_disk
from tests.support import LONG, Workspace, run
from westphalia.errors import WestphaliaError
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.processes import alive
from westphalia.graphdb.room import MEGABYTE, RESERVE
from westphalia.graphdb.server import LocalServer
from westphalia.settings import load_settings

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("recovery")]
LARGE_WRITE = "UNWIND range(1, 60000) AS i CREATE (:Bulk {a: rand(), b: rand(), c: rand()})"


def server_of(home):
    return LocalServer(load_settings(home))


def db_status(home):
    return json.loads(run("db", "status", "--home", home, "--format", "json").stdout)


def note(home, text):
    with westphalia.connect(home) as graph:
        graph.query("CREATE (:Note {text: $text})", text=text, write=True)


def notes(home):
    with westphalia.connect(home) as graph:
        return set(graph.query("MATCH (n:Note|Bulk) RETURN n.text AS text")["text"])


def overfill(home):
    """As a client does that asks nobody whether its write fits."""
    outsider = Workspace(home, None, server_of(home))
    with pytest.raises(neo4j.exceptions.DatabaseError):
        outsider.outside(LARGE_WRITE)
    outsider.close()


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    with small_disk(tmp_path_factory.mktemp("small") / "disk", megabytes=200) as folder:
        yield folder
        server_of(folder / "home").stop(kill=True)


@pytest.fixture(scope="module")
def restored(disk, world, tmp_path_factory):
    """A home on the small disk, restored from the backup beside it."""
    home = disk / "home"
    assert run("load", "states", "--from", world, "--accept", "--home", home).returncode == 0
    note(home, "in the backup")
    for verb in ("backup", "restore"):
        assert run("db", verb, disk / "backup.zip", "--home", home).returncode == 0
    return home


@pytest.fixture(scope="module")
def own_home():
    """With a server of its own, wherever the tests have moved it."""
    with tempfile.TemporaryDirectory() as folder:
        note(Path(folder, "home"), "first")
        yield Path(folder, "home")
        for home in Path(folder).iterdir():
            server_of(home).stop(kill=True)


@pytest.mark.parametrize("free", [3 * MEGABYTE, 0])
def test_on_a_full_disk_a_write_is_refused_in_words_and_reads_go_on(restored, disk, tmp_path, free):
    pd.DataFrame({"ccode": 2, "year": range(2000, 2010), "mine": 1.5}).to_csv(tmp_path / "mine.csv", index=False)
    before, process = notes(restored), server_of(restored).process()
    with filled(disk, leaving=free):
        added = run("add", tmp_path / "mine.csv", "--home", restored)
        assert notes(restored) == before
    assert added.returncode == 1
    assert "is too full" in added.stderr
    assert server_of(restored).process() == process


def test_a_write_is_weighed_before_it_commits(restored, disk):
    before = notes(restored)
    with filled(disk, leaving=RESERVE + 5 * MEGABYTE), westphalia.connect(restored) as graph:
        with pytest.raises(WestphaliaError, match="is too full"):
            graph.query(LARGE_WRITE, write=True)
        note(restored, "small")
    assert notes(restored) == before | {"small"}


def test_a_write_that_states_its_size_is_refused_before_it_begins(restored):
    with Graph(load_settings(restored)) as graph, pytest.raises(WestphaliaError, match="needs about 433 MB"):
        graph.require_room(100 * MEGABYTE)


def test_a_panicked_server_is_reported_and_then_recovered_with_all_that_was_committed(restored, disk):
    note(restored, "just before the panic")
    before = notes(restored)
    with westphalia.connect(restored) as open_all_along:
        with filled(disk, leaving=3 * MEGABYTE):
            overfill(restored)
            status = db_status(restored)
        with pytest.raises(WestphaliaError, match="All that was committed is safe"):
            open_all_along.query("RETURN 1")
        assert set(open_all_along.query("MATCH (n:Note|Bulk) RETURN n.text AS text")["text"]) == before
    assert not status["available"]
    assert "No space left" in status["fault"]
    assert db_status(restored)["available"]


@LONG
def test_a_log_that_stopping_a_panicked_server_has_torn_is_recovered(restored, disk, caplog):
    """As the machine's shutdown stops it."""
    note(restored, "just before the tear")
    before, process = notes(restored), server_of(restored).process()
    with filled(disk, leaving=3 * MEGABYTE):
        overfill(restored)
    process.terminate()
    psutil.wait_procs([process], timeout=120)
    assert notes(restored) == before
    assert "ends in a write that cannot be read" in caplog.text
    assert list(Path(caplog.text.partition("as a zip in ")[2].splitlines()[0].removesuffix(".")).glob("*.zip"))


def test_a_restore_that_cannot_fit_is_refused_before_it_deletes_anything(restored, disk):
    before = notes(restored)
    with filled(disk, leaving=RESERVE + 3 * MEGABYTE):
        refused = run("db", "restore", disk / "backup.zip", "--home", restored)
    assert "is too full" in refused.stderr
    assert notes(restored) == before


def test_a_dead_store_is_moved_aside_whole_and_the_backup_restored(restored, disk):
    server_of(restored).stop()
    damaged = Path("databases/neo4j/neostore")
    (restored / "neo4j/data" / damaged).write_bytes(b"damaged" * 2000)
    report = json.loads(run("db", "restore", disk / "backup.zip", "--home", restored, "--format", "json").stdout)
    assert notes(restored) == {"in the backup"}
    assert (Path(report["set_aside"]) / damaged).read_bytes() == b"damaged" * 2000


@pytest.mark.skipif(sys.platform == "win32", reason="Windows moves no folder that is in use")
@LONG
def test_a_home_that_is_moved_while_it_runs_keeps_its_data_and_leaves_no_server_behind(own_home):
    before, first, moved = notes(own_home), server_of(own_home).process(), own_home.with_name("moved")
    address = server_of(own_home).address
    own_home.rename(moved)
    assert "was moved" in db_status(own_home)["fault"]
    assert "was moved" in db_status(moved)["fault"]
    assert notes(moved) == before
    assert not alive(first)
    assert server_of(moved).address == address
    assert not own_home.exists()

    second = server_of(moved).process()
    shutil.copytree(moved, own_home)  # As a move to another disk goes.
    shutil.rmtree(moved)
    assert notes(own_home) == before
    assert not alive(second)


@LONG
def test_a_copy_of_a_running_home_is_a_graph_of_its_own(own_home):
    before, process = notes(own_home), server_of(own_home).process()
    copy = shutil.copytree(own_home, own_home.with_name("copy"))
    assert not server_of(copy).stop()
    note(copy, "in the copy")
    assert notes(copy) == before | {"in the copy"}
    assert notes(own_home) == before
    assert server_of(own_home).process() == process
    server_of(copy).stop(kill=True)


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot press Ctrl-C on Windows")
def test_an_interrupt_ends_even_an_expression_that_neo4j_cannot_leave(own_home):
    def interrupt():
        time.sleep(3)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with westphalia.connect(own_home) as graph:
        process = server_of(own_home).process()
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            graph.query("RETURN reduce(s = 0, a IN range(1, $n) | reduce(t = s, b IN range(1, $n) | t + 1))", n=10**6)
    signal.signal(signal.SIGINT, usual)
    assert not alive(process)
