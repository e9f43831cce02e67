import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from tests.support import COMMAND, LIFE, edit, run, unpack
from westphalia import schema

WITH_ONE_SOURCE = f"""
from westphalia.cli import main
from westphalia.pipeline import registry

every_source, registry.ANALYSES = registry.sources, ()
registry.sources = lambda settings: [source for source in every_source(settings) if source.name == "{LIFE}"]
main()
"""


def calm(result):
    return not re.search("Traceback|Warning|Cancelled|Unexpected", result.stdout + result.stderr)


def recorded(home, statement):
    with closing(sqlite3.connect(home / "prefect" / "prefect.db")) as database:
        return database.execute(statement).fetchall()


def flow_runs(home):
    return recorded(home, "SELECT state_type FROM flow_run ORDER BY created")


def test_the_demo_runs_calmly_in_a_home_of_its_own_and_stops_its_server(demo_run):
    assert demo_run.returncode == 0, demo_run.stderr
    assert calm(demo_run)
    assert not demo_run.left_running
    assert [path.name for path in demo_run.home.parent.iterdir()] == ["demo"]
    assert f"--home {demo_run.home} status" in demo_run.stdout
    assert {path.stem for path in (demo_run.home / "exports/graph").iterdir()} == set(schema.by_name())
    assert {path.parent.name for path in demo_run.home.glob("exports/*/*.png")} >= {
        "topology",
        "embeddings",
        "forecast",
    }


def test_a_second_refresh_does_nothing_and_needs_neither_prefect_nor_an_analysis(demo, demo_run):
    assert run("refresh", "--home", demo_run.home).stdout == "Nothing changed.\n"  # Another test may have left a file.
    before = flow_runs(demo_run.home)
    result = run("refresh", "--home", demo_run.home, PYTHONPROFILEIMPORTTIME="1")
    assert (result.returncode, result.stdout) == (0, "Nothing changed.\n")
    imported = set(re.findall(r"\| +([\w.]+)$", result.stderr, re.MULTILINE))
    assert "neo4j" in imported
    assert not imported & {"prefect", "westphalia.analytics.built_in", "westphalia.ingest.built_in"}
    assert flow_runs(demo_run.home) == before
    assert set(before) == {("COMPLETED",)}


def test_panels_are_said_to_work_before_the_first_analysis_runs(demo_run):
    assert demo_run.stderr.index("Panels and queries work") < demo_run.stderr.index("Running topology")


def test_an_idle_refresh_still_asks_the_publishers_and_loads_what_is_new(space, publisher):
    def refresh():
        publisher.requests.clear()
        command = [sys.executable, "-c", WITH_ONE_SOURCE, "refresh", "--format", "json"]
        environment = os.environ | space.environment | {"WESTPHALIA_MIRROR": publisher.url}
        result = subprocess.run(command, env=environment, capture_output=True, check=True)
        return [step["name"] for step in json.loads(result.stdout)["steps"] if step["state"] == "done"]

    publisher.folder = space.folder
    assert refresh() == [LIFE]
    assert refresh() == []
    assert publisher.requests
    assert len(flow_runs(space.home)) == 1
    edit(space.folder, "*LE00*", "API", lambda rows: rows.assign(**{"1990": "50"}))
    assert refresh() == [LIFE]
    assert len(flow_runs(space.home)) == 2


@pytest.mark.parametrize(
    ("arguments", "heavy"), [(["--help"], "pandas"), (["analyze", "topology"], "prefect"), (["status"], "prefect")]
)
def test_a_command_imports_only_what_it_needs(demo, demo_run, arguments, heavy):
    result = run("--home", demo_run.home, *arguments, PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0
    assert heavy not in re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE)


def test_failed_downloads_make_one_message_and_a_failed_flow_while_the_rest_is_loaded(space, publisher):
    publisher.faults = {"state_year": [403], "dyadic_mid": ["page"], "ne_50m": [404]}
    result = space.run("refresh", WESTPHALIA_MIRROR=publisher.url)
    assert result.returncode == 1
    assert calm(result)
    (message,) = result.stderr.split("Error: ")[1:]
    for part in (
        "uploads/state_year_formatv3.zip",
        "dyadic_mid_4.03_update.zip",
        "https://naciscdn.org",
        "--from",
        "demo",
    ):
        assert part in message
    assert "Failed: dyadic_disputes, igos, land_borders" in message
    assert "topology (needs igos)" in message
    assert space.outside("MATCH (s:Source {name: 'capabilities'}) RETURN s.last_year") == [(2022,)]
    assert flow_runs(space.home) == [("FAILED",)]
    tasks = {
        name.rpartition("-")[0]: state for name, state in recorded(space.home, "SELECT name, state_type FROM task_run")
    }
    assert (tasks["igos"], tasks["capabilities"], "topology" in tasks) == ("FAILED", "COMPLETED", False)
    assert space.password.encode() not in b"".join(
        path.read_bytes() for path in space.home.rglob("*") if path.is_file()
    )


def test_from_and_alliances_are_remembered(space):
    assert space.run("load", "states", "alliances", "--from", space.folder, "--alliances", "cow").returncode == 0
    steps = json.loads(space.run("load", "alliances", "contiguity", "--format", "json").stdout)["steps"]
    assert [(step["state"], step["detail"]) for step in steps] == [("done", "3.2"), ("unchanged", "COW 4.1")]


@pytest.mark.parametrize("damage", ["cut mid-row", "half a zip", "a web page"])
def test_a_broken_file_leaves_the_graph_whole_and_the_next_run_succeeds(space, tmp_path, damage):
    space.load("states", "contiguity")
    before, broken = space.dump(), tmp_path / "broken"
    broken.mkdir()
    name, content = {
        "cut mid-row": ("contdir.csv", unpack(space.folder, "contdir")[1][:-20]),
        "half a zip": ("DirectContiguity320.zip", (space.folder / "DirectContiguity320.zip").read_bytes()[:500]),
        "a web page": ("DirectContiguity320.zip", b"<html><body>403 Forbidden</body></html>"),
    }[damage]
    (broken / name).write_bytes(content)
    result = space.run("load", "--from", broken)
    assert result.returncode == 1
    assert calm(result)
    assert f"contiguity: {name}" in result.stderr
    assert space.dump() == before
    shutil.copy(space.folder / "DirectContiguity320.zip", broken)
    (broken / "contdir.csv").unlink(missing_ok=True)
    assert space.run("load").returncode == 0


def test_a_refresh_killed_while_it_writes_leaves_the_graph_whole_and_blocks_no_other(space):
    space.load(LIFE)
    before = space.dump()
    for path in space.folder.iterdir():
        if "LE00" not in path.name:
            path.unlink()
    edit(space.folder, "*LE00*", "API", lambda rows: rows.assign(**{"1990": "50"}))
    # The source's own node is written last. Holding its lock catches the load with all else written, uncommitted.
    with space.driver.session() as session, session.begin_transaction() as holder:
        holder.run("MATCH (s:Source) SET s.held = true").consume()
        command = [*COMMAND, "refresh", "--from", str(space.folder)]
        with subprocess.Popen(command, env=os.environ | space.environment, stderr=subprocess.DEVNULL) as first:
            space.until_blocked(first)
            second = space.run("refresh")
            children = psutil.Process(first.pid).children()
            first.kill()
        holder.rollback()
    assert second.returncode == 1
    assert "already running" in second.stderr
    assert space.dump() == before
    _, left = psutil.wait_procs(children, timeout=5)
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
    assert "0 values added, 48 revised, 0 removed" in space.run("load").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["load", "--from", "nowhere"], "is not a folder"),
        (["refresh", "--from", "."], "holds no file of any source"),
        (["load", "--from", "nowhere", "--download"], "is not a folder"),
        (["panel", "dyads", "--out", "panel.doc"], "extensions"),
        (["panel", "dyads", "--out", "panel.csv"], "holds no states yet"),
    ],
)
def test_bad_input_gets_one_clear_line(space, arguments, message):
    result = space.run(*arguments)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert message in result.stderr
