"""What release 0.2.0 stored opens whole. That release is taken from the repository's history, and run for real."""

import io
import subprocess
import tarfile

import pandas as pd
import pytest

from tests.support import LIFE, ROOT
from westphalia.pipeline.status import status

RELEASE = "7b170de"
SOURCES = ["states", "disputes", "dyadic_disputes", "wars", "alliances", LIFE]
EDITS = [
    "MATCH (:State {ccode: 750})-[d:IN_DISPUTE_WITH {dispute: 4585}]-() SET d.hostility = 5, d.note = 'mine'",
    "MATCH (:State {ccode: 2})-[t:ALLIED_WITH {alliance: 3180}]-(:State {ccode: 640}) DELETE t",
    "MATCH (:Country {iso3: 'NOR'})-[m:MEASURED {year: 2000}]->() SET m.value = 66.6",
    "MATCH (y:StateYear {ccode: 365, year: 1950}) SET y.name = 'USSR' CREATE (y)-[:TAGGED]->(:Tag {name: 'mine'})",
]


@pytest.fixture
def released(space, tmp_path):
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("This checkout lacks the repository's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as source:
        source.extractall(tmp_path / "released", filter="data")

    def run(*arguments):
        result = space.run(*arguments, PYTHONPATH=str(tmp_path / "released" / "src"))
        assert result.returncode == 0, result.stderr

    return run


@pytest.mark.server
def test_a_graph_and_a_backup_of_the_last_release_open_whole_and_a_load_corrects_them(
    space, released, downloads, tmp_path
):
    pd.DataFrame({"ccode": [2], "year": [2012], "coups": [3]}).to_csv(tmp_path / "coups.csv", index=False)
    pd.DataFrame({"ccode1": [750], "ccode2": [770], "year": [2012], "aid": [1.5], "arms": [2.5]}).to_csv(
        tmp_path / "flows.csv", index=False
    )
    released("load", *SOURCES, "--from", downloads)
    for table in ("coups.csv", "flows.csv"):
        released("add", tmp_path / table)
    for edit in EDITS:
        space.outside(edit)
    released("db", "backup", tmp_path / "old.zip")
    assert space.outside("MATCH (m:Westphalia) RETURN m.schema_version") == [(2,)]

    def pair(one, other, year):
        dyads = space.api.dyads(year, columns=["default", "life_expectancy"], countries=one)
        return dyads.set_index(["ccode1", "ccode2"]).loc[(one, other)]

    def assert_the_users_work_is_there():
        assert pair(750, 770, 2010)["hostility"] == 5
        assert pair(750, 770, 2012)[["aid", "arms"]].tolist() == [1.5, 2.5]
        assert pair(2, 385, 2012)["coups1"] == 3
        assert pair(2, 385, 2000)["life_expectancy2"] == 66.6
        assert pair(2, 365, 1950)["name2"] == "USSR"
        assert space.outside("MATCH ({ccode: 2})-[t:ALLIED_WITH {alliance: 3180}]-({ccode: 640}) RETURN t") == []
        assert space.outside("MATCH (y)-[:TAGGED]->(t) RETURN y.year, t.name") == [(1950, "mine")]

    assert_the_users_work_is_there()
    assert pair(750, 770, 2013)["mid_ongoing"] == 0

    space.load(*SOURCES, folder=downloads)
    assert_the_users_work_is_there()
    assert pair(750, 770, 2013)["mid_ongoing"] == 1
    assert pair(365, 740, 1943)["war"] == 0
    assert pair(2, 365, 1951)["name2"] == "Soviet Union"
    edited = status(space.graph, space.settings())["edits"]
    assert edited.keys() == {"StateYear", "IN_DISPUTE_WITH", "ALLIED_WITH", "MEASURED"}

    space.outside("MATCH (n) DETACH DELETE n")
    assert space.run("db", "restore", tmp_path / "old.zip").returncode == 0
    assert_the_users_work_is_there()
