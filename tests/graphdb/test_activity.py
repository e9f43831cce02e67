"""Interrupts, and waiting for locks."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from tests.support import COMMAND
from westphalia.graphdb import activity

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a test cannot press Ctrl-C on Windows")
RUNAWAY = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b WITH a WHERE a + b < 0"
RUNNING = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery STARTS WITH 'UNWIND range(1, 1000000)'"


def until_running(space):
    deadline = time.monotonic() + 120
    while not space.outside(RUNNING):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def started(space, *arguments):
    command = [*COMMAND, *arguments]
    with subprocess.Popen(command, env=os.environ | space.environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def interrupted_after(wait):
    def interrupt():
        wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        yield


@pytest.fixture(autouse=True)
def _interrupts_arrive():
    """A shell has its background jobs ignore them."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("ending", "write"),
    [("RETURN count(*)", False), ("CREATE (:Note)", True), ("CALL () { CREATE (:Note) } IN TRANSACTIONS", True)],
)
def test_one_interrupt_ends_a_query_on_the_server_and_the_connection_goes_on(space, ending, write):
    with interrupted_after(lambda: (until_running(space), time.sleep(0.5), until_running(space))):
        space.api.query(f"{RUNAWAY} {ending}", write=write)
    assert not space.outside(RUNNING)
    assert space.api.query("MATCH (n:Note) RETURN count(n) AS notes")["notes"].tolist() == [0]


def test_a_command_names_the_query_that_it_waits_for_and_one_interrupt_frees_it(space):
    with started(space, "query", "--write", f"{RUNAWAY} CREATE (:Note)") as runaway:
        until_running(space)
        with started(space, "status") as status:
            said = status.stderr.readline()
            runaway.send_signal(signal.SIGINT)
            assert runaway.wait(30) == 130
            assert status.wait(60) == 0
        assert "Traceback" not in runaway.stderr.read()
    assert f"Waiting for `westphalia query` (process {runaway.pid} " in said
    assert "It is running: UNWIND range" in said
    assert not space.outside(RUNNING)


def test_a_wait_for_an_outside_client_is_named_and_can_be_interrupted(space, caplog, monkeypatch):
    def until_told():
        while "Waiting" not in caplog.text:
            time.sleep(0.05)

    monkeypatch.setattr(activity, "PATIENCE_SECONDS", 0.5)
    space.api.query("CREATE (:Note)", write=True)
    with space.driver.session() as session, session.begin_transaction() as holder:
        holder.run("MATCH (n:Note) SET n.held = true").consume()
        with interrupted_after(until_told):
            space.api.query("MATCH (n:Note) SET n.mine = true", write=True)
    assert "Waiting for another Neo4j client (127.0.0.1:" in caplog.text
    assert space.outside("MATCH (n:Note) RETURN n.mine") == [(None,)]


@pytest.mark.parametrize(
    ("arguments", "command"),
    [
        (["/bin/westphalia", "--home", "mine", "db", "restore", "all"], "`westphalia db restore`"),
        (["/lib/westphalia/__main__.py", "publish", "--to", "postgresql://me:secret@host"], "`westphalia publish`"),
        (["thesis.py", "secret"], "a Python program"),
    ],
)
def test_a_transaction_is_labelled_with_its_command_and_no_argument(monkeypatch, arguments, command):
    monkeypatch.setattr(sys, "argv", arguments)
    assert activity.new_label()["command"] == command
