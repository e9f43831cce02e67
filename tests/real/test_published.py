import pandas as pd

from tests.publish.totals import assert_keys_hold, assert_totals_agree
from tests.servers import go, visit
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


def test_the_report_runs_from_1816_and_is_at_most_15_megabytes(real_home, browser):
    page, faults = visit(browser, report := real_home / "exports/report.html")
    page.get_by_label("Year").fill("1816")
    assert page.inner_text("#status").startswith("23 states")
    go(page, "state/255")
    assert "1816–1945, 1990–2024" in page.inner_text("main")
    assert (faults, report.stat().st_size <= 15e6) == ([], True)
