import shutil

import pandas as pd
import pytest

from tests.support import LIFE, LONG, edit, setting
from westphalia.errors import WestphaliaError
from westphalia.pipeline import registry
from westphalia.pipeline.job import REFRESH, Job
from westphalia.pipeline.plan import check

SMALL = {
    "analyses": {
        "embeddings": {"epochs": 3, "splits": 1, "indicators": ["SP.DYN.LE00.IN"]},
        "classes": {"first_year": 2008, "steps": 1, "folds": 2},
        "forecast": {"model": "logit"},
    },
    "indicators": ("SP.DYN.LE00.IN",),
}


@pytest.fixture(autouse=True)
def _quick_analyses(monkeypatch):
    """The others are planned in the same way, and take a minute."""
    quick = {"topology", "classes", "embeddings", "forecast"}
    monkeypatch.setattr(registry, "ANALYSES", tuple(each for each in registry.ANALYSES if each.name in quick))


def having(outcomes, state):
    return [name for name, outcome in outcomes.items() if outcome.state == state]


@LONG
def test_only_what_depends_on_a_change_is_redone(space):
    def redone(**settings):
        return having(space.do(REFRESH, **SMALL | settings), "done")

    assert {"states", "topology", "embeddings", "forecast", "publish"} <= set(redone())
    graph, files = space.dump(), {path: path.stat().st_mtime_ns for path in space.home.rglob("*.*")}
    assert redone() == []
    assert (space.dump(), {path: path.stat().st_mtime_ns for path in space.home.rglob("*.*")}) == (graph, files)

    edit(space.folder, "*LE00*", "API", setting(0, "1960", "50"))
    assert redone() == [LIFE, "embeddings", "publish"]
    space.outside("MATCH ()-[m:MEMBER_OF]->(:Organization {code: 'ORG01'}) DELETE m")
    assert redone() == ["topology", "classes", "forecast", "publish"]
    space.outside("MATCH (y:StateYear {ccode: 2}) SET y.note = 'mine', y.pec = 0.5")
    assert redone() == ["publish"]
    assert set(pd.read_parquet(space.home / "exports/graph/StateYear.parquet").query("ccode == 2")["note"]) == {"mine"}
    shutil.rmtree(space.home / "exports/forecast")
    (space.home / "models/classes.model").unlink()
    assert {"forecast", "classes"} <= set(redone())
    assert space.outside("MATCH ()-[p:PREDICTED_DISPUTE]->() RETURN count(p)") == [(1000,)]

    assert redone(analyses=SMALL["analyses"] | {"topology": {"first_year": 2000}}) == ["topology", "classes", "publish"]
    assert space.outside("MATCH (y:Year) WHERE y.h1_image IS NOT NULL RETURN min(y.year)") == [(2000,)]
    assert space.outside("MATCH (r:Run) RETURN count(r)") == [(4,)]


@LONG
def test_a_failure_stops_only_what_depends_on_it(space):
    (space.folder / "state_year_formatv3.zip").write_text("<html>Gone</html>")
    outcomes = space.do(REFRESH, **SMALL)
    assert (having(outcomes, "failed"), having(outcomes, "blocked")) == (["igos"], ["topology", "classes"])
    assert {"capabilities", "embeddings", "forecast", "publish"} <= set(having(outcomes, "done"))


def test_an_analysis_whose_source_was_never_loaded_is_skipped_and_says_why(space):
    space.load("states")
    outcome = space.do(Job(analyses=["forecast"]))["forecast"]
    assert (outcome.state, outcome.detail) == ("skipped", "needs contiguity, dyadic_disputes")


def test_every_source_can_come_from_its_publisher_and_is_then_only_asked_after(space, publisher):
    first = space.load(folder=None, mirror=publisher.url)
    assert having(first, "done") == list(first)
    publisher.requests.clear()
    assert having(space.load(folder=None, mirror=publisher.url), "unchanged") == list(first)
    assert {name for name, status in publisher.requests if status == 200} == {"listing"}


def test_cow_alliances_are_never_downloaded(space, publisher):
    outcome = space.do(Job(sources=["alliances"]), folder=None, mirror=publisher.url, alliances="cow")["alliances"]
    assert "alliance_v4.1_by_member.csv" in outcome.detail
    assert (outcome.state, publisher.requests) == ("failed", [])


def test_half_of_a_source_is_refused_by_the_name_of_the_other_half(space):
    (space.folder / "MajorPowers2024.zip").unlink()
    outcomes = space.do(Job(sources=["states", "contiguity"]))
    assert "needs majors2024.csv" in outcomes["states"].detail
    assert outcomes["contiguity"].state == "blocked"


@pytest.mark.parametrize(
    ("job", "settings", "message"),
    [
        (Job(sources=["igo"]), {}, "Did you mean igos"),
        (Job(analyses=["topologie"]), {}, "Did you mean topology"),
        (REFRESH, {"analyses": {"topology": {"cloud": "x"}}}, r"analyses\.topology\.cloud"),
        (REFRESH, {"analyses": {"topology": {"colour": 1}}}, "no such setting"),
        (REFRESH, {"analyses": {"astrology": {}}}, "no analysis called"),
    ],
)
def test_a_job_that_cannot_work_is_refused_before_it_starts(space, job, settings, message):
    with pytest.raises(WestphaliaError, match=message):
        check(job, space.settings(**settings))
