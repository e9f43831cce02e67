import json

import pytest

from tests.servers import drawn, go, visit
from tests.support import run
from westphalia.pipeline import registry
from westphalia.pipeline.plan import Job

MARKUP = '</script><img src="x" onerror="console.error(1)"> $data'
PAGES = ("state/2", "pair/2/20", "pair/2/2", "watchlist", "analyses", "sources", "map")


@pytest.fixture
def report(demo, demo_run):
    return demo_run.home / "exports/report.html"


def test_the_slider_moves_the_map_and_a_year_without_data_does_not_look_like_peace(browser, report, demo):
    page, faults = visit(browser, report)
    pictures = set()
    for year in (1950, 2000):
        page.get_by_label("Year").fill(str(year))
        pairs = demo.dyads(year, columns=["mid_ongoing", "allied"])
        assert f"{pairs['allied'].sum():,.0f} pairs allied" in page.inner_text("#status")
        assert page.locator("main a[href^='#pair/']").count() == pairs["mid_ongoing"].sum() > 0
        assert not page.locator(".uncovered").count()
        pictures.add(page.locator("canvas").screenshot())
    page.get_by_label("Year").fill("2020")
    assert ("No dispute data" in page.inner_text("#status"), page.locator(".uncovered").count()) == (True, 1)
    assert (len(pictures), faults) == (2, [])


def test_a_state_opens_with_its_risk_and_leads_to_its_pairs(browser, report, demo):
    page, faults = visit(browser, report)
    page.get_by_role("link", name="States").click()
    drawn(page, "state")
    name, risk = demo.query("MATCH (s:State {ccode: 365})-[r:AT_RISK]->() RETURN s.name, r.probability").iloc[0]
    page.get_by_label("State", exact=True).select_option("365")
    page.get_by_role("heading", name=name).wait_for()
    drawn(page, "state")
    assert (f"{risk:.1%}" in page.inner_text("main"), page.locator("canvas").count()) == (True, 8)
    page.locator("main a[href^='#pair/']").first.click()
    drawn(page, "pair")
    assert (name in page.inner_text("h1"), faults) == (True, [])


def test_every_page_fits_a_phone_and_every_figure_has_its_sentence(browser, report):
    page, faults = visit(browser, report, 375, 700)
    for address in PAGES:
        go(page, address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, address
    go(page, "analyses")
    assert page.locator("h2").all_inner_texts() == [analysis.name for analysis in registry.ANALYSES]
    assert page.locator("figcaption").count() == len(list(report.parent.glob("*/*.png"))) > 20
    go(page, "watchlist")
    assert all(words in page.inner_text("main") for words in ("from data through 2014", "Average precision"))
    assert faults == []


def test_names_stay_text_in_a_report_of_states_and_borders_alone(browser, space):
    space.load("states", "land_borders")
    space.do(Job(publish=True))
    space.outside("MATCH (s:State|StateYear {ccode: 2}) SET s.name = $name", name=MARKUP)
    space.do(Job(publish=True))
    page, faults = visit(browser, space.home / "exports/report.html")
    texts = {address: go(page, address) or page.inner_text("main") for address in PAGES}
    assert (MARKUP in texts["state/2"], MARKUP in texts["pair/2/20"], faults) == (True, True, [])
    assert "State has other values." in texts["sources"]


def test_the_command_gives_the_path_or_says_what_to_run(report, tmp_path):
    assert json.loads(run("report", "--format", "json", "--home", report.parents[1]).stdout) == {"path": str(report)}
    absent = run("report", "--home", tmp_path)
    assert (absent.returncode, "westphalia refresh" in absent.stderr) == (1, True)
