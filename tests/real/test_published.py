import pandas as pd

from tests.browsing import Reader
from tests.publish.totals import assert_keys_hold, assert_totals_agree
from tests.support import run


def test_the_published_tables_agree_with_the_graph_everywhere(real, real_home, postgres):
    result = run("publish", "--to", postgres, "--home", real_home)
    assert result.returncode == 0, result.stderr
    assert_totals_agree(real, real_home / "exports", postgres)
    assert_keys_hold(real_home / "exports")


def test_2014_has_195_states_and_18915_dyads_and_every_state_has_a_place(real_home):
    def rows(name, **choice):
        return pd.read_parquet(real_home / f"exports/tables/{name}.parquet", **choice)

    dyads = rows("fact_dyad_year", columns=["ccode", "is_primary"], filters=[("year", "=", 2014)])
    assert (dyads["ccode"].nunique(), dyads["is_primary"].sum()) == (195, 18_915)
    assert rows("dim_state")[["region", "longitude", "latitude"]].count().tolist() == [217] * 3


def test_the_report_agrees_with_history_and_is_at_most_15_megabytes(real_home, browser):
    report = real_home / "exports/report.html"
    assert report.stat().st_size <= 15e6
    reader = Reader(browser, report, address="map?year=1816")
    assert reader.text("#status").startswith("23 states")
    reader.open("pair/2/255?year=1941")
    assert reader.text("#status").startswith("War: World War II")
    reader.open("state/750?year=2018")
    assert "Pakistan" in reader.box("Treaties with no promise of defence").inner_text()
    assert "None." in reader.box("Defence pacts").inner_text()
    reader.open("map?year=2022")
    assert reader.marked("war") == {365, 369}
    for typed, heading in {
        "India": "India in 2022",
        "Prussia": "Prussia in 1870",
        "USSR": "Soviet Union in 1922",
    }.items():
        reader.type("Find a state, pair or war", typed)
        reader.leave(lambda: reader.page.keyboard.press("Enter"))
        assert reader.text("h1") == heading
    assert reader.faults == []
