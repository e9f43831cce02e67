"""The months up to the present, alerts and briefs, on the real files."""

import json

import pandas as pd

from tests.real.test_examples import blocks
from tests.support import run


def test_the_monthly_panel_has_the_war_in_ukraine_and_says_what_stands_in(real):
    months = real.dyads(monthly=True, relevant=True, columns=["ucdp_deaths", "ucdp_events_provisional"])
    assert months.query("ccode1 == 365 and ccode2 == 369")["ucdp_deaths"].sum() == 23_695
    assert months["ucdp_events_provisional"].all()
    assert "last states stand in" in months.attrs["notes"][0]


def test_a_monthly_panel_is_made_again_from_its_manifest(real_home, tmp_path):
    options = ["--monthly", "--months", "2026-02", "--country", "Iran", "--columns", "default,cinc"]
    assert run("panel", "dyads", *options, "--out", tmp_path / "a.csv", "--home", real_home).returncode == 0
    assert pd.read_csv(tmp_path / "a.csv").query("ucdp_deaths > 0")["name1"].tolist() == [
        "United States of America",
        "Iran",
    ]
    again = run("panel", "--replay", tmp_path / "a.csv.manifest.json", "--out", tmp_path / "b.csv", "--home", real_home)
    assert "The panel is identical." in again.stdout


def test_the_monthly_facts_equal_the_panel(real, real_home):
    facts = pd.read_parquet(real_home / "exports/tables/fact_dyad_month.parquet")
    published = facts.query("series == 'ucdp_deaths' and is_primary and value > 0")
    panel = real.dyads(monthly=True).query("ucdp_deaths > 0")
    assert sorted(published[["ccode", "partner_ccode", "month", "value"]].to_numpy().tolist()) == sorted(
        panel[["ccode1", "ccode2", "month", "ucdp_deaths"]].to_numpy().tolist()
    )


def test_the_refresh_stored_the_war_on_iran_as_februarys_first_alerts(cypher):
    first = "MATCH (a)-[x:ALERT {month: 202602}]->(b) WHERE x.rank <= 2 RETURN a.ccode, b.ccode ORDER BY a.ccode"
    assert cypher(first) == [[2, 630], [630, 666]]


def test_a_brief_on_india_and_pakistan_has_their_history_and_both_risks(real_home):
    result = run("brief", "India", "Pakistan", "--format", "json", "--home", real_home)
    lines = pd.DataFrame(json.loads(result.stdout)["lines"]).set_index("topic")
    assert "Narendra Modi, since 2014" in lines["text"]["Leaders"]
    assert lines["text"]["Treaties"].startswith("No defence pact")
    assert "Kargil War (1999)" in lines["text"]["Wars"]
    assert lines["data_ends"][["Wars", "Disputes", "Last 12 months"]].tolist() == ["2007", "2014", "2026-03"]
    assert lines["text"]["Risk"].str.contains("%").all()


def test_a_brief_on_a_former_state_has_no_present(real):
    lines = real.brief("East Germany").set_index("topic")["text"]
    assert lines["Treaties"].startswith("Defence")
    assert "Risk" not in lines


def test_the_months_page_runs(real_home, cypher, monkeypatch):
    monkeypatch.setenv("WESTPHALIA_HOME", str(real_home))
    scope = {}
    exec(blocks("docs/months.md", "python")[0], scope)
    scope["graph"].close()
    assert scope["fit"].coefficients.index.tolist() == ["Intercept", "max_civil_deaths"]
    assert [month for month, _ in cypher(blocks("docs/months.md", "cypher")[0])] == [202601, 202602, 202603]
