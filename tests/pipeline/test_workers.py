import logging
import os
import signal
import subprocess
import sys
import time
import warnings

import psutil
import pytest

from westphalia.errors import WestphaliaError
from westphalia.graphdb.processes import alive
from westphalia.pipeline.workers import Workers

BUSY_PARENT = """
import os, time
from westphalia.pipeline.workers import Workers

with Workers() as workers:
    print(workers.submit(os.getpid).result(), flush=True)
    workers.submit(lambda: (print("at work", flush=True), time.sleep(600))).result()
"""


@pytest.fixture
def workers():
    with Workers() as workers:
        yield workers


def test_work_is_done_in_another_process_which_then_takes_the_next(workers):
    first = workers.submit(os.getpid).result()
    assert first != os.getpid()
    assert workers.submit(os.getpid).result() == first


def test_what_the_work_prints_does_not_garble_its_answer(workers):
    assert workers.submit(lambda: (os.write(1, b"noise"), 42)[1]).result() == 42


def test_what_the_work_logs_is_logged_here(workers, caplog):
    workers.submit(lambda: logging.getLogger("westphalia.methods").warning("%d chains are stuck.", 2)).result()
    assert caplog.messages == ["2 chains are stuck."]


def test_what_the_work_warns_of_is_a_warning_here(workers):
    with pytest.warns(UserWarning, match="old age"):
        workers.submit(lambda: warnings.warn("old age", FutureWarning, stacklevel=1)).result()


def test_a_failure_comes_back_in_words(workers):
    with pytest.raises(WestphaliaError, match="Unexpected ZeroDivisionError"):
        workers.submit(lambda: 1 / 0).result()


def test_a_worker_that_dies_fails_its_own_work_and_no_other(workers, tmp_path):
    def until_told():
        while not (tmp_path / "go").exists():
            time.sleep(0.01)
        return "finished"

    other = workers.submit(until_told)
    with pytest.raises(WestphaliaError, match="ended with the code 9"):
        workers.submit(lambda: os._exit(9)).result()
    (tmp_path / "go").touch()
    assert other.result() == "finished"


@pytest.mark.skipif(sys.platform == "win32", reason="It has no such signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_worker_at_work_ends_with_its_parent(ending):
    command = [sys.executable, "-c", f"import signal; signal.signal(2, signal.default_int_handler)\n{BUSY_PARENT}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        assert parent.stderr.readline() == "at work\n"
        parent.send_signal(getattr(signal, ending))
        parent.communicate(timeout=60)
    deadline = time.monotonic() + 30
    while alive(worker) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not alive(worker)
