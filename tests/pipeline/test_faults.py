"""Each fault loses nothing, and the next run succeeds."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import COMMAND, LIFE, edit
from westphalia.pipeline.job import Job
from westphalia.pipeline.status import status

STATES_ONLY = "MATCH (y:StateYear) WHERE y.year < 2020 DETACH DELETE y"


def start(space, *arguments):
    return subprocess.Popen([*COMMAND, *arguments], env=os.environ | space.environment, stderr=subprocess.DEVNULL)


def exported(space):
    files = (path for path in (space.home / "exports").rglob("*") if path.is_file() and "/." not in path.as_posix())
    return {path: path.read_bytes() for path in files}


def test_an_analysis_killed_while_it_writes_leaves_its_last_result(space):
    space.load("states", "igos")
    space.do(Job(analyses=["topology"]), analyses={"topology": {"first_year": 2005}})
    before = space.dump(), exported(space)
    with space.driver.session() as session, session.begin_transaction() as holder:
        holder.run("MATCH (y:Year {year: 1990}) SET y.held = true").consume()
        with start(space, "analyze", "topology") as process:
            space.until_blocked(process)
            process.kill()
        holder.rollback()
    assert (space.dump(), exported(space)) == before
    assert space.do(Job(analyses=["topology"]))["topology"].state == "done"


def test_a_publication_that_is_killed_or_meets_a_full_disk_leaves_the_last(space):
    space.load("states")
    space.outside(STATES_ONLY)
    space.do(Job(publish=True))
    before, exports = exported(space), space.home / "exports"
    space.outside("MATCH (s:State {ccode: 2}) SET s.name = 'Renamed'")
    with start(space, "publish") as process:
        while not (exports / ".tables.new/fact_dyad_year.parquet").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert exported(space) == before
    if sys.platform != "win32":  # With a limit on a file's size, writes fail half way as they do on a full disk.
        limited = ["sh", "-c", 'ulimit -f 200 && exec "$@"', "sh", *COMMAND, "publish"]
        full = subprocess.run(limited, env=os.environ | space.environment, capture_output=True, text=True, check=False)
        assert (full.returncode, "could not be written" in full.stderr, exported(space)) == (1, True, before)
    assert (space.do(Job(publish=True))["publish"].state, list(exports.glob(".*"))) == ("done", [])


@pytest.mark.parametrize("fault", [403, 429, 500, "page", "cut", "half a zip", "stall"])
def test_a_source_whose_publisher_fails_keeps_its_data_and_is_marked_until_it_is_back(space, publisher, fault):
    def load():
        return space.do(Job(sources=[LIFE]), folder=None, mirror=publisher.url, download_timeout=0.3)[LIFE].state

    def marked():
        report = status(space.graph, space.settings())
        return [source["failing"] for source in report["sources"]], [each["step"] for each in report["failures"]]

    publisher.folder = space.folder
    edit(space.folder, "*LE00*", "API", lambda rows: rows[:3])
    assert load() == "done"
    before = space.dump()
    edit(space.folder, "*LE00*", "API", lambda rows: rows.assign(**{"1990": "50"}))
    publisher.faults["LE00"] = [fault] * 3
    assert (load(), space.dump(), marked()) == ("failed", before, ([True], [LIFE]))
    publisher.faults.clear()
    assert (load(), marked()) == ("done", ([False], []))


def test_a_release_with_far_fewer_rows_is_held_back_until_it_is_accepted(space):
    space.load(LIFE)
    before = space.dump()
    edit(space.folder, "*LE00*", "API", lambda rows: rows[:20])
    assert (space.do(Job(sources=[LIFE]))[LIFE].state, space.dump()) == ("failed", before)
    assert "its last update failed" in space.run("status").stdout
    assert f"load {LIFE} --accept" in space.run("status", LIFE).stdout
    accepted = space.run("load", LIFE, "--accept", "--from", space.folder, "--format", "json")
    assert json.loads(accepted.stdout)["steps"][0]["removed"] > 1000
    assert space.load(LIFE)[LIFE].state == "unchanged"


def test_queries_and_panels_see_a_whole_source_while_it_is_reloaded(space):
    def revise(*values):
        for value in values:
            edit(
                space.folder,
                "*LE00*",
                "API",
                lambda rows, to=value: rows.assign(**dict.fromkeys(rows.columns[4:-1], to)),
            )
            space.load(LIFE)

    space.load("states")
    revise("40")
    seen, api = set(), space.api
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(revise, "50", "60")
        while not writing.done():
            seen.add(tuple(api.states(columns="life_expectancy")["life_expectancy"].dropna().unique()))
            seen.add(tuple(api.query("MATCH ()-[m:MEASURED]->() RETURN DISTINCT m.value AS value")["value"]))
        writing.result()
    assert set() < seen <= {(40,), (50,), (60,)}
