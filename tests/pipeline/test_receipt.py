import os
from dataclasses import replace
from datetime import datetime

import pytest

from tests.support import LIFE, edit, setting
from tests.test_plugins import install
from westphalia import source_code
from westphalia.errors import WestphaliaError
from westphalia.pipeline import receipt, registry
from westphalia.pipeline.failures import note_failure
from westphalia.pipeline.job import REFRESH
from westphalia.pipeline.plan import plan
from westphalia.pipeline.receipt import Receipt
from westphalia.pipeline.steps import execute

SMALL = {"analyses": {"topology": {"first_year": 2006}}, "indicators": ("SP.DYN.LE00.IN",)}


@pytest.fixture(autouse=True)
def _one_analysis(monkeypatch):
    topology = next(analysis for analysis in registry.ANALYSES if analysis.name == "topology")
    without_figures = replace(topology, run=lambda *arguments: replace(topology.run(*arguments), figures={}))
    monkeypatch.setattr(registry, "ANALYSES", (without_figures,))


def keep_only(folder, *words):
    for path in folder.iterdir():
        if not any(word in path.name for word in words):
            path.unlink()


def refresh(space, after=lambda name: None):
    """Gives each step's state and detail. `after` is called with its name as it ends."""
    settings, outcomes = space.settings(**SMALL), []
    receipt, steps = Receipt(settings), plan(REFRESH, space.graph, settings)
    for outcome in execute(steps):
        outcomes.append(outcome)
        after(outcome.name)
    receipt.write(space.graph, steps, outcomes)
    return [(outcome.name, outcome.state, outcome.detail) for outcome in outcomes]


def vouched(space, **changed):
    outcomes = Receipt(space.settings(**SMALL | changed)).outcomes(lambda: space.graph)
    return [(outcome.name, outcome.state, outcome.detail) for outcome in outcomes]


@pytest.fixture
def small(space):
    """One series of the World Bank and no states, so that a refresh takes a moment."""
    keep_only(space.folder, "LE00")
    edit(space.folder, "*LE00*", "API", lambda rows: rows[:3])
    return space


def change_in_secret(space):
    (path,) = space.folder.iterdir()
    before = path.stat()
    path.write_bytes(path.read_bytes()[::-1])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "another client's commit": lambda space: space.outside("MATCH ()-[m:MEASURED]->() SET m.value = 1.0"),
    "a new file": lambda space: (space.folder / "statelist2030.csv").touch(),
    "a file of the same size and time": change_in_secret,
    "a lost copy": lambda space: next(space.home.glob("raw/*/*")).unlink(),
    "a failure": lambda space: note_failure(space.home, "refresh", WestphaliaError("Neo4j is down.")),
    "a broken receipt": lambda space: (space.home / receipt.FILE).write_text("{"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_voids_the_receipt(small, change):
    refresh(small)
    assert vouched(small)
    CHANGES[change](small)
    assert not vouched(small)


def test_other_settings_other_code_and_a_new_year_void_the_receipt(small, monkeypatch):
    class NextYear(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(datetime.now(zone).year + 1, 1, 1, tzinfo=zone)

    refresh(small)
    assert not vouched(small, seed=1)
    with monkeypatch.context() as patch:
        patch.setattr(source_code, "hash_of", lambda _: "another release")
        assert not vouched(small)
    with monkeypatch.context() as patch:
        patch.setattr(receipt, "datetime", NextYear)
        assert not vouched(small)
    assert vouched(small)


def test_a_plug_in_that_is_installed_or_changed_voids_the_receipt(small, tmp_path, monkeypatch):
    refresh(small)
    install(tmp_path / "site", "ANALYSES = []", "[westphalia.analyses]\nnone = state_visits:ANALYSES\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert not vouched(small)
    refresh(small)
    assert vouched(small)
    (tmp_path / "site/state_visits.py").write_text("ANALYSES = ()")
    assert not vouched(small)


def test_a_refresh_with_a_failure_leaves_no_receipt(small):
    (small.folder / "statelist2024.csv").write_text("<html>Gone</html>")
    refresh(small)
    assert not vouched(small)


def test_a_file_that_changes_during_a_refresh_is_not_vouched_for(small):
    refresh(small, lambda name: name == LIFE and edit(small.folder, "*LE00*", "API", setting(0, "1990", "50")))
    assert not vouched(small)


def test_a_source_that_is_deleted_during_a_refresh_is_not_vouched_for(small):
    refresh(small, lambda name: name == LIFE and small.outside("MATCH (s:Source) DETACH DELETE s"))
    assert not vouched(small)


def test_a_refresh_vouches_for_its_results_but_not_for_what_changed_behind_it(space):
    def then(step, change):
        refresh(space, lambda name: name == step and change())
        return vouched(space)

    keep_only(space.folder, "States20", "MajorPowers", "state_year")
    space.load("states")
    space.outside("MATCH (y:StateYear) WHERE y.year < 2005 DETACH DELETE y")
    assert [outcome for outcome in refresh(space) if outcome[1] not in {"done", "unchanged", "missing"}] == []
    assert vouched(space) == refresh(space)

    assert not then("topology", lambda: space.outside("MATCH ()-[m:MEMBER_OF]->({code: 'ORG01'}) DELETE m"))
    assert not then("publish", lambda: space.outside("MATCH (s:State {ccode: 2}) SET s.note = 'mine'"))
    refresh(space)
    assert vouched(space)
    (space.home / "exports/tables/dim_state.parquet").unlink()
    assert not vouched(space)
