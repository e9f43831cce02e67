"""Files from the folder, the publishers and the home, and what stays in `raw/`."""

import json
import os
import re
import shlex
import shutil
from datetime import datetime

import pytest

from tests.publishers import Publisher
from tests.support import LIFE, LONG, edit, setting, unpack
from westphalia.demo.packing import zipped
from westphalia.ingest.discover import keep
from westphalia.ingest.sources import wars, worldbank
from westphalia.pipeline.job import Job
from westphalia.pipeline.status import status
from westphalia.pipeline.supply import Supply
from westphalia.settings import load_settings

FEW = {"indicators": ("SP.DYN.LE00.IN",)}


@pytest.fixture
def publisher(space):
    with Publisher(space.folder) as server:
        yield server


def stored(space, pattern):
    return list(space.home.glob(f"raw/*/{pattern}"))


def test_a_folder_is_completed_from_earlier_downloads_without_a_request(space, publisher, tmp_path):
    publisher.faults["States2024"] = [403]
    first = space.do(Job(sources=["states", "alliances", "territories"]), folder=None, mirror=publisher.url)
    assert first["alliances"].state == "blocked"
    saved = tmp_path / "saved"
    saved.mkdir()
    shutil.copy(space.folder / "States2024.zip", saved)
    publisher.requests.clear()
    second = space.load(folder=saved, mirror=publisher.url)
    assert [name for name, outcome in second.items() if outcome.state == "done"] == list(first)
    assert publisher.requests == []


@LONG
def test_the_advised_options_load_every_source_and_later_find_a_new_release(space, publisher, tmp_path):
    environment = {"WESTPHALIA_MIRROR": publisher.url, "WESTPHALIA_INDICATORS": json.dumps(FEW["indicators"])}
    publisher.faults["correlatesofwar.org"] = [403] * 99
    message = space.run("load", **environment).stderr
    saved = tmp_path / "saved"
    saved.mkdir()
    for path in (path for path in space.folder.iterdir() if f"/{path.name}\n" in message):
        shutil.copy(path, saved)
    (advice,) = re.findall(r"and run `westphalia (.*?)`", message)
    words = [{"refresh": "load", "FOLDER": saved}.get(word, word) for word in shlex.split(advice)]
    assert space.run(*words, **environment).returncode == 0
    assert status(space.graph, space.settings(**FEW))["not_loaded"] == []

    release = zipped({"UcdpPrioConflict_v27_1.csv": unpack(space.folder, "UcdpPrio")[1]})
    (space.folder / "ucdp-prio-acd-271-csv.zip").write_bytes(release)
    (step,) = json.loads(space.run("load", "armed_conflicts", "--format", "json", **environment).stdout)["steps"]
    assert step["detail"] == "27.1"


def test_a_folder_comes_before_the_publisher_and_pins_its_sources(space, publisher, tmp_path):
    saved = tmp_path / "saved"
    saved.mkdir()
    shutil.copy(next(space.folder.glob("*LE00*")), saved)
    both = {"folder": saved, "download": True, "mirror": publisher.url}
    space.load("states", LIFE, "SP.POP.TOTL", **both)
    assert [name for name, _ in publisher.requests] == ["States2024.zip", "MajorPowers2024.zip", "SP.POP.TOTL"]
    sources = status(space.graph, space.settings(**both))["sources"]
    assert [source["name"] for source in sources if source["pinned"]] == ["states", LIFE]


def test_a_failed_download_keeps_the_loaded_copy_with_its_age_and_the_analyses_run(space, publisher):
    online = FEW | {"folder": None, "mirror": publisher.url}
    space.load(**online)
    space.outside("MATCH (s:Source {name: 'igos'}) SET s.retrieved_at = toString(datetime() - duration('P40DT1H'))")
    publisher.faults["correlatesofwar.org"] = [403] * 99
    outcomes = space.do(Job(sources=(), analyses=["topology"]), analyses={"topology": {"first_year": 2010}}, **online)
    assert outcomes["igos"].state == "kept"
    assert outcomes["igos"].detail.endswith("40 days old")
    assert "state_year_formatv3.csv (HTTP 403)" in outcomes["igos"].notes[0]
    assert outcomes["topology"].state == "done"
    (igos,) = (source for source in status(space.graph, space.settings())["sources"] if source["name"] == "igos")
    assert igos["failing"]
    assert igos["age_days"] == 40

    publisher.faults.clear()
    edit(space.folder, "state_year*", "state_year", setting(0, "year", "soon"))
    outcomes = space.do(Job(sources=(), analyses=["topology"]), analyses={"topology": {"first_year": 2011}}, **online)
    assert outcomes["igos"].state == "failed"
    assert outcomes["topology"].state == "done"
    assert [failure["step"] for failure in status(space.graph, space.settings())["failures"]] == ["igos"]


def test_a_replaced_file_leaves_the_store_and_the_loaded_one_can_still_be_restored(space):
    space.load("states", LIFE)
    edit(space.folder, "*LE00*", "API", setting(0, "1960", "50"))
    space.load(LIFE)
    assert len(stored(space, "API_*")) == 1
    assert len(stored(space, "statelist*")) == 1
    space.outside("MATCH ()-[m:MEASURED {year: 1960, value: 50.0}]->() SET m.value = 51.0")
    assert space.do(Job(sources=[LIFE], restore=True))[LIFE].state == "done"


def test_only_a_sources_own_files_that_nothing_rests_on_leave_the_store(tmp_path):
    name, store = "API_SP.DYN.LE00.IN_DS2_en_csv_v2_7.csv", tmp_path / "raw"
    source = worldbank.source("SP.DYN.LE00.IN")
    here, other = (Supply(load_settings(tmp_path, neo4j_database=graph), store) for graph in ("here", "other"))

    def entry(content):
        return {"files": json.dumps({"table": {"name": name, "sha256": keep(store, name, content)}})}

    for content in (b"superseded", b"in the other graph", b"also a user's table"):
        here.claim(source, {LIFE: entry(content)}, {})
    keep(store, name, b"a replaced table under the publisher's name")
    other.prune(wars.SOURCE, {LIFE: entry(b"in the other graph")})
    here.prune(source, {"user:copy": entry(b"also a user's table")})
    assert {path.read_bytes() for path in store.glob("*/*")} == {
        b"a replaced table under the publisher's name",
        b"in the other graph",
        b"also a user's table",
    }


def test_an_earlier_download_that_stands_in_keeps_its_date(world, tmp_path):
    source, then = worldbank.source("SP.DYN.LE00.IN"), "2025-03-01T12:00:00+00:00"
    with Publisher(world) as server:
        Supply(load_settings(tmp_path, mirror=server.url), tmp_path / "raw").offered(source, {})
    for path in tmp_path.glob("downloads/*/*"):
        os.utime(path, (datetime.fromisoformat(then).timestamp(),) * 2)
    offered = Supply(load_settings(tmp_path, folder=tmp_path / "empty"), tmp_path / "raw").offered(source, {})
    assert [file.retrieved_at for file in offered.files.values()] == [then]


def test_a_source_credits_those_that_it_consults_through_another():
    assert wars.SOURCE.consulted == ["disputes", "dyadic_disputes"]
