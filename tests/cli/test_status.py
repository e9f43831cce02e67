import json

import pytest
from typer.testing import CliRunner

from tests.stored_networks import FIRST_TIE, add_house
from westphalia.cli import app
from westphalia.errors import WestphaliaError


@pytest.fixture
def command(space):
    def command(*arguments):
        return CliRunner().invoke(app, list(arguments), env=space.environment, catch_exceptions=False).stdout

    return command


@pytest.fixture
def analysed(space, command, undrawn):
    add_house(space, tie="agreement")
    return command("analyze", "--on", "house", "topology")


def test_an_analysis_that_is_run_alone_prints_its_question_its_finding_and_its_detail(analysed):
    assert analysed.index("fall into groups") < analysed.index("most divided in term") < analysed.index("- By shape")


def test_a_row_stays_short_and_its_name_gives_the_rest(space, command, analysed):
    detail = "A first sentence that goes on" + " and on" * 100 + ". The very end."
    space.outside("MATCH (r:NetworkRun) SET r.summary = $detail REMOVE r.finding, r.verdict, r.title", detail=detail)
    (row,) = (line for line in command("status").splitlines() if line.startswith("house:topology"))
    assert len(row) < 150
    in_full = command("status", "house:topology")
    assert "- The very end." in in_full
    assert in_full.count("and on") > 90
    (run,) = json.loads(command("status", "--format", "json"))["networks"][0]["results"]
    assert run["summary"] == detail


def test_a_stale_result_is_marked_and_its_name_says_why(space, command, analysed):
    space.outside(f"{FIRST_TIE} SET t.agreement = 0.01")
    assert "house:topology   stale" in command("status")
    assert "the network changed" in command("status", "Topology")


def test_a_sources_name_gives_its_terms_and_nothing_of_the_others(space, command):
    space.load("states", "capabilities")
    (source,) = json.loads(command("status", "states", "--format", "json"))["sources"]
    assert " ".join(source["licence"].split()) in " ".join(command("status", "states").split())
    assert command("status", "igos") == "igos is not loaded. Run `westphalia load igos`.\n"


@pytest.mark.parametrize(("name", "message"), [("sar", "sar has not run yet"), ("igoes", "Did you mean igos")])
def test_a_name_without_a_record_is_explained(command, name, message):
    with pytest.raises(WestphaliaError, match=message):
        command("status", name)
