import json

import pandas as pd
import pytest

from tests.support import run
from westphalia.errors import WestphaliaError


def test_a_pairs_history_is_printed_and_drawn(demo, demo_run, tmp_path):
    result = run(
        "link", 2, 710, "--years", "1950:1969", "--lag", 30, "--out", tmp_path / "out", "--home", demo_run.home
    )
    assert "7,305 days" in result.stdout, result.stderr
    assert "Fisher criterion" in result.stdout
    assert {path.name for path in (tmp_path / "out").glob("*.png")} == {"timeline.png", "information.png"}
    assert pd.read_csv(tmp_path / "out/spells.csv").query("sign == 'alliance'")["first_day"].min() == "1960-04-04"


def test_the_other_alliance_source_is_read_without_changing_the_graph(demo, demo_run):
    found = json.loads(run("link", 2, 710, "--alliances", "COW", "--format", "json", "--home", demo_run.home).stdout)
    assert (found["last_day"], str(demo.link(2, 710).days.index[-1].date())) == ("2012-12-31", "2014-12-31")
    assert (list(found["priors"]), sum(found["priors"].values())) == (
        ["alliance", "neutral", "conflict"],
        pytest.approx(1),
    )
    assert "lag_days" in found
    assert demo.query("MATCH ()-[a:ALLIED_WITH]->() RETURN DISTINCT a.source AS source")["source"].tolist() == ["atop"]


def test_a_non_aggression_pact_is_no_alliance(demo):
    assert demo.link(200, 710).priors["alliance"] == 0


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((2, 2), {}, "the same state"),
        ((2, "Atlantis"), {}, "Atlantis"),
        ((2, 200, "2016:2020"), {}, "no common year with data"),
        ((2, 200, 1950), {"lag": 400}, "leaves no pattern"),
        ((2, 200), {"balanced": True}, "Add --network"),
        ((2, 200), {"window": 0}, "window"),
        ((2, 200), {"alliances": "nato"}, "no alliance source"),
    ],
)
def test_bad_input_gets_a_clear_answer(demo, arguments, options, message):
    with pytest.raises(WestphaliaError, match=message):
        demo.link(*arguments, **options)


def test_a_folder_of_the_users_own_files_is_not_written_to(demo, tmp_path):
    (tmp_path / "spells.csv").write_text("mine")
    with pytest.raises(WestphaliaError, match="new or empty folder"):
        demo.link(2, 200, out=tmp_path)
    assert (tmp_path / "spells.csv").read_text() == "mine"
