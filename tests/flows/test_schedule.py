import json
import os
import socket
import subprocess
import time
from itertools import takewhile

import httpx
import psutil
import pytest

from tests.publishers import Publisher
from tests.support import COMMAND, LIFE, edit, setting
from westphalia.demo.events import FLARE_UP
from westphalia.pipeline.job import Job

ONLY_SMALL_MODELS = """
indicators = ["SP.DYN.LE00.IN"]
[analyses.embeddings]
epochs = 3
splits = 1
indicators = ["SP.DYN.LE00.IN"]
"""


def test_a_schedule_fires_twice_and_redoes_only_what_depends_on_the_file_that_changed(space):
    space.home.mkdir()
    (space.home / "westphalia.toml").write_text(ONLY_SMALL_MODELS)
    # With no disputes and no IGOs on offer, the analyses that take long cannot run.
    for pattern in ("dyadic_mid*", "state_year*"):
        next(space.folder.glob(pattern)).unlink()
    with Publisher(space.folder) as publisher:
        space.do(Job(sources=["states", LIFE]), folder=None, mirror=publisher.url)
        command = [*COMMAND, "schedule", "--cron", "* * * * * */10", "--port", "0", "--format", "json"]
        environment = os.environ | space.environment | {"WESTPHALIA_MIRROR": publisher.url}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as serving:
            try:
                started = json.loads("".join(takewhile(lambda line: line != "}\n", serving.stdout)) + "}")
                user, password = (space.home / "prefect/password").read_text().split(":")
                with httpx.Client(base_url=started["ui"], auth=(user, password), timeout=60) as prefect:
                    first, second = artifacts(prefect, serving, publisher, space.folder)
                    announced = artifacts_called(prefect, "alerts")
                    runs = prefect.post("/api/flow_runs/filter", json={"sort": "START_TIME_ASC"}).json()
                    assert "<html" in prefect.get("/", follow_redirects=True).text
                assert httpx.post(f"{started['ui']}/api/flow_runs/filter").status_code == 401
                family = psutil.Process(serving.pid).children(recursive=True)
                assert not [each for each in family for secret in (password, space.password) if secret in cmdline(each)]
            finally:
                serving.terminate()
    assert {"capabilities", "embeddings", "publish"} <= redone(first)
    assert redone(second) == {LIFE, "embeddings", "publish"}
    assert ("1 revised" in second[LIFE]["changes"], "AUC" in second["embeddings"]["detail"]) == (True, True)
    assert len(announced) == 1
    latest = json.loads(announced[0]["data"])[0]
    assert (latest["ccode1"], latest["ccode2"]) == FLARE_UP
    one, other, *_ = (run for run in runs if run["start_time"])
    assert (one["end_time"] <= other["start_time"], one["auto_scheduled"], other["auto_scheduled"]) == (True,) * 3
    assert space.password.encode() not in b"".join(path.read_bytes() for path in space.home.glob("prefect/*.*"))


def artifacts(prefect, serving, publisher, folder):
    """Those of the first two runs, by step. The file changes once the first run has been past it."""
    deadline, changed, found = time.monotonic() + 420, False, []
    while len(found) < 2:
        assert (serving.poll(), time.monotonic() < deadline) == (None, True)
        if not changed and sum("LE00" in name for name, _ in publisher.requests) > 1:
            edit(folder, "*LE00*", "API", setting(0, "1960", "50"))
            changed = True
        time.sleep(1)
        found = artifacts_called(prefect, "refresh")
    return [{row["step"]: row for row in json.loads(each["data"])} for each in found[:2]]


def artifacts_called(prefect, key):
    """The oldest first."""
    wanted = {"sort": "CREATED_DESC", "artifacts": {"key": {"any_": [key]}}}
    return prefect.post("/api/artifacts/filter", json=wanted).json()[::-1]


def redone(steps):
    return {name for name, row in steps.items() if row["state"] == "done"}


def cmdline(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""


@pytest.mark.parametrize(("cron", "message"), [("0 3 * * 1", "is in use"), ("weekly", "no cron expression")])
def test_a_port_in_use_or_a_bad_schedule_is_refused(space, cron, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = space.run("schedule", "--cron", cron, "--port", taken.getsockname()[1] if "use" in message else 0)
    assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (1, True, False)
