"""The demo's report in Chromium. Every test runs with a mouse in a wide window, and with a finger on a phone."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests import servers
from tests.browsing import DEVICES, Reader
from tests.support import run
from westphalia.demo.events import FLARE_UP
from westphalia.output.findings import Answer
from westphalia.output.palette import bloc_colour
from westphalia.pipeline import registry

YEAR = 1985
PAGES = (
    *("map?year=1985", "map?year=1985&state=2", "map?year=1985&layer=blocs", "state", "state/2?year=1985", "pair"),
    *("pair/750/770", "latest", "watchlist", "analyses", "analyses/latent", "sources", "nowhere"),
)


@pytest.fixture(scope="module")
def report(demo, demo_run):
    return demo_run.home / "exports/report.html"


@pytest.fixture(scope="module")
def shared_browser():
    """Not for the session, since Playwright's event loop is in the way of others' while it is open."""
    with servers.browser() as opened:
        yield opened


@pytest.fixture(scope="module", params=DEVICES)
def window(request, shared_browser, report):
    reader = Reader(shared_browser, report, request.param)
    yield reader
    reader.page.close()


@pytest.fixture
def reader(window):
    window.faults.clear()
    yield window
    assert window.faults == []


@pytest.fixture(scope="module")
def names(demo):
    return dict(demo.query("MATCH (s:State) RETURN s.ccode, s.name").to_numpy())


@pytest.fixture(scope="module")
def dyads(demo):
    """Directed, in `YEAR`."""
    return demo.dyads(YEAR, directed=True, columns=["mid_ongoing", "allied", "defense"])


@pytest.fixture(scope="module")
def busy_state(dyads):
    """One with opponents and with allies."""
    return int(dyads.groupby("ccode1")[["mid_ongoing", "defense"]].sum().prod(axis=1).idxmax())


def partners(dyads, ccode, condition):
    return set(dyads.query(f"ccode1 == {ccode} and {condition}")["ccode2"])


def first_row(demo, cypher, **parameters):
    return demo.query(cypher, **parameters).iloc[0].tolist()


def links(element):
    return set(element.get_by_role("link").all_inner_texts())


def run_of(report, analysis):
    return json.loads((report.parent / analysis / "run.json").read_bytes())


def test_a_state_chosen_on_the_map_shows_its_ties_leader_and_bloc_in_the_typed_year(
    reader, demo, dyads, names, busy_state
):
    reader.open("map")
    reader.type("Year", YEAR)
    reader.choose_on_map(busy_state)
    expect(reader.page.locator("h1")).to_have_text(f"{names[busy_state]} in {YEAR}")
    opponents, allies = partners(dyads, busy_state, "mid_ongoing == 1"), partners(dyads, busy_state, "defense == 1")
    in_conflict = set().union(*map(reader.marked, ("war", "force", "tension", "opposed")))
    assert opponents <= in_conflict
    assert reader.marked("defence") == allies - in_conflict
    assert {names[ccode] for ccode in opponents} <= links(reader.box("Opponents"))
    assert links(reader.box("Defence pacts")) == {names[ccode] for ccode in allies}
    led = "MATCH (l:Leader)-[r:LED]->({ccode: $ccode}) WHERE r.from_year <= $year <= r.to_year RETURN l.name"
    assert first_row(demo, led, ccode=busy_state, year=YEAR)[0] in reader.box("Leader").inner_text()
    (bloc,) = first_row(demo, "MATCH (s:StateYear {ccode: $c, year: $y}) RETURN s.bloc", c=busy_state, y=YEAR)
    assert f"Bloc {bloc}," in reader.box("Bloc").inner_text()


def test_the_map_zooms_by_button_and_by_key_and_a_reload_keeps_the_year_the_state_and_the_place(reader):
    def distance():
        return abs(reader.point_of(2)[0] - reader.point_of(365)[0])

    reader.open("map")
    reader.type("Year", YEAR)
    reader.choose_on_map(2)
    whole = distance()
    reader.press_button("Zoom in")
    assert distance() == pytest.approx(2 * whole, rel=0.01)
    reader.page.locator(".frame").press("+")
    assert distance() == pytest.approx(4 * whole, rel=0.01)
    reader.page.wait_for_url(re.compile(r"place=.*,4$"))
    zoomed = reader.page.url
    reader.page.locator(".frame").press("ArrowRight")
    reader.page.wait_for_url(lambda address: address != zoomed)
    heading, place = reader.text("h1"), reader.point_of(2)
    reader.leave(reader.page.reload)
    assert reader.text("h1") == heading
    assert reader.point_of(2) == pytest.approx(place, abs=3)


def test_two_fingers_or_the_wheel_zoom_the_map_and_a_drag_moves_it_without_choosing(reader):
    reader.open(f"map?year={YEAR}")
    x, y = reader.point_of(375)
    if reader.is_phone:
        screen = reader.page.context.new_cdp_session(reader.page)
        for kind, apart in (("touchStart", 20), ("touchMove", 40), ("touchMove", 60), ("touchEnd", None)):
            fingers = [{"x": 190 + side * apart, "y": y} for side in (-1, 1)] if apart else []
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    else:
        reader.page.mouse.move(x, y)
        reader.page.keyboard.down("Control")
        reader.page.mouse.wheel(0, -300)
        reader.page.keyboard.up("Control")
    expect(reader.page.locator(".frame.zoomed")).to_be_visible()
    before = reader.point_of(375)
    reader.page.mouse.move(190, y)
    reader.page.mouse.down()
    reader.page.mouse.move(160, y)
    reader.page.mouse.up()
    assert reader.point_of(375)[0] == pytest.approx(before[0] - 30, abs=1)
    assert reader.text("h1") == f"The world in {YEAR}"


@pytest.mark.parametrize(
    "address",
    [
        *("state/9999", "state/2/3", "pair/2/2", "pair/2", "map?year=1066", "map?state=x", "map?place=1,2,x"),
        *("watchlist?list=x", "latest?month=x", "analyses/x", "networks/x/latent", "constructor", "%"),
    ],
)
def test_a_bad_address_is_not_found(reader, address):
    reader.open(address)
    assert reader.text("h1") == "Not found"


def test_back_returns_to_the_same_year_and_scroll_position(reader):
    reader.open("state/2")
    reader.type("Year", YEAR)
    opponent = reader.box("Longest in conflict with").get_by_role("link").first
    opponent.evaluate("link => link.scrollIntoView({ block: 'center' })")
    position = reader.page.evaluate("scrollY")
    reader.follow(opponent)
    assert reader.page.evaluate("scrollY") == 0
    reader.leave(reader.page.go_back)
    assert reader.page.evaluate("scrollY") == position > 0
    assert reader.page.get_by_label("Year", exact=True).input_value() == str(YEAR)


def test_the_tabs_keep_the_year(reader):
    reader.open("map")
    reader.type("Year", YEAR)
    reader.follow(reader.page.get_by_role("link", name="Pairs", exact=True))
    assert reader.text("h1") == f"Pairs in conflict in {YEAR}"


@pytest.mark.parametrize("tie", ["IN_ARMED_CONFLICT_WITH", "IN_CRISIS_WITH"])
def test_a_year_after_the_disputes_end_has_its_armed_conflicts_and_crises(reader, demo, tie):
    cypher = f"MATCH (a)-[t:{tie}]-(b) WHERE t.to_year >= 2015 RETURN a.ccode, b.ccode, t.to_year"
    one, other, year = first_row(demo, cypher)
    reader.open(f"map?year={year}")
    assert {one, other} <= set().union(*map(reader.marked, ("war", "force", "tension", "opposed")))
    assert "disputes" in reader.box("Conflicts").get_by_text("end earlier").inner_text().partition("Those on")[2]


def test_a_war_is_called_a_war_by_its_name(reader, demo):
    one, other, year, name = first_row(
        demo, "MATCH (a)-[w:AT_WAR_WITH]-(b) RETURN a.ccode, b.ccode, w.from_year, w.name"
    )
    reader.open(f"pair/{one}/{other}?year={year}")
    assert reader.text("#status").startswith(f"War: {name}")


def test_the_latest_month_has_the_planted_flare_up_as_its_first_alert(reader, names):
    reader.open("latest")
    alerts = reader.page.get_by_role("table", name=re.compile("^Alerts of ucdp_deaths"))
    reader.follow(alerts.get_by_role("link").first)
    assert reader.text("h1").startswith(" and ".join(names[ccode] for ccode in FLARE_UP))
    assert "(provisional)" in reader.text("#status")


def test_a_pair_lists_every_dispute_war_crisis_and_treaty_with_its_dates(reader, demo):
    kinds = {"IN_DISPUTE_WITH": "Dispute", "AT_WAR_WITH": "War", "IN_CRISIS_WITH": "Crisis"}
    ties = demo.query(
        """MATCH (a:State)-[t]-(b:State) WHERE type(t) IN $types AND a.ccode < b.ccode
        RETURN a.ccode AS a, b.ccode AS b, type(t) AS type, t.name AS name, t.from_year AS year""",
        types=[*kinds, "ALLIED_WITH", "NONAGGRESSION_WITH"],
    )
    one, other = ties.groupby(["a", "b"])["type"].nunique().idxmax()
    ties = ties.query(f"a == {one} and b == {other}")
    reader.open(f"pair/{one}/{other}")
    listed = reader.page.locator("section", has=reader.page.get_by_role("heading", name="Between them"))
    rows = reader.saved_csv(listed)
    assert len(rows) == listed.locator("tbody tr").count()
    conflicts = ties[ties["type"].isin(kinds)]
    assert sorted((row["Kind"], int(row["Start"][:4])) for row in rows if row["Kind"] in kinds.values()) == sorted(
        zip(conflicts["type"].map(kinds), conflicts["year"], strict=True)
    )
    assert set(ties["name"].dropna()) <= {row["Name"] for row in rows}
    assert {row["Kind"] for row in rows} & {"Defence pact", "Other treaty"}


def test_a_typed_name_opens_that_state_and_two_names_their_pair(reader, names):
    search = "Find a state, pair or war"
    reader.open(f"state?year={YEAR}")
    reader.type(search, names[750].lower())
    reader.leave(lambda: reader.page.keyboard.press("Enter"))
    assert reader.text("h1") == f"{names[750]} in {YEAR}"
    reader.type(search, f"{names[2]} and {names[365]}")
    reader.follow(reader.page.get_by_role("option").first)
    assert reader.text("h1") == f"{names[2]} and {names[365]} in {YEAR}"


def test_a_chart_gives_its_value_and_sets_the_year_by_pointer_and_by_key(reader):
    reader.open("state/2")
    chart, field = reader.page.get_by_role("slider", name="Opponents"), reader.page.get_by_label("Year", exact=True)
    first, last = (int(chart.get_attribute(f"aria-value{end}")) for end in ("min", "max"))
    x = chart.bounding_box()["width"] * (YEAR - first + 0.5) / (last - first + 1)
    reader.press(chart, position={"x": x, "y": 40})
    expect(field).to_have_value(str(YEAR))
    expect(reader.page.locator(".tooltip:visible strong")).to_have_text(str(YEAR))
    chart.press("ArrowRight")
    expect(field).to_have_value(str(YEAR + 1))


def test_a_figure_enlarges_to_at_least_its_own_size(reader):
    reader.open("analyses/topology")
    reader.press(reader.page.locator("figure button").first)
    enlarged = reader.page.locator("dialog[open] img")
    assert enlarged.evaluate("image => image.decode().then(() => image.clientWidth / image.naturalWidth)") >= 1
    reader.press_button("Close")
    expect(enlarged).to_have_count(0)


def test_the_maps_tooltip_is_whole_and_inside_the_window_even_at_the_edge(reader, names):
    reader.open(f"map?year={YEAR}")
    markers = reader.page.locator(".frame .marker")
    codes = markers.evaluate_all(
        "all => all.sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x).map(m => m.dataset.state)"
    )
    for ccode in (codes[0], codes[-1]):
        (reader.page.touchscreen.tap if reader.is_phone else reader.page.mouse.move)(*reader.point_of(ccode))
        tooltip = reader.page.locator(".tooltip:visible")
        expect(tooltip.locator("strong")).to_have_text(names[int(ccode)])
        place = tooltip.bounding_box()
        assert 0 <= place["x"] <= reader.width - place["width"]
        assert tooltip.evaluate("tip => tip.scrollWidth <= tip.clientWidth && tip.scrollHeight <= tip.clientHeight")


def test_the_watchlist_goes_past_rank_25_with_a_track_record_beside_every_probability(reader, report):
    year, about = max(run_of(report, "forecast")["metrics"]["forecasts"].items())
    reader.open(f"watchlist?list=disputes-{year}")
    reader.press_button("Show more")
    shown = reader.page.locator("tbody tr").all_inner_texts()
    assert len(shown) == 50
    assert reader.page.title() == f"Watchlist: New disputes in {year} · Westphalia"
    assert all(re.search(r"%\s+[\d,]+ of [\d,]+ forecasts (of|under) [\d.]+%.* came true", row) for row in shown)
    for row in reader.saved_csv()[::37]:
        band = next(band for band in about["bands"] if float(row["Probability"]) < band["high"])
        assert row["Track record in tests"] == band["words"]


def test_the_watchlists_filter_finds_all_of_a_states_pairs_and_outlasts_a_reload(reader, demo, names):
    reader.open("watchlist")
    reader.type("Filter by state", names[750])
    reader.page.keyboard.press("Enter")
    reader.page.wait_for_url(re.compile("state=750"))
    reader.leave(reader.page.reload)
    rows = reader.saved_csv()
    (states,) = first_row(demo, "MATCH (s:StateYear {year: 2024}) RETURN count(s)")
    assert len(rows) == states - 1
    assert all("750" in (row["ccode1"], row["ccode2"]) for row in rows)


def test_each_analysis_has_a_page_that_opens_with_its_question_and_answer(reader, report):
    for analysis in registry.ANALYSES:
        answer = Answer.of(run_of(report, analysis.name))
        reader.open("analyses")
        reader.follow(reader.page.get_by_role("link", name=answer.title, exact=True))
        assert reader.text("h1") == (answer.question or answer.title)
        assert reader.text(".lead") == answer.line
        assert reader.page.locator("figure").count() == len(list(report.parent.glob(f"{analysis.name}/*.svg")))


def test_the_blocs_have_their_members_their_basis_and_the_figures_colours(reader, demo, report):
    blocs = demo.query("MATCH (s:StateYear {year: $year}) RETURN s.bloc, collect(s.name), min(s.ccode)", year=YEAR)
    reader.open("analyses/latent")
    reader.type("Year", YEAR)
    assert run_of(report, "latent")["metrics"]["bloc_rests_on"] in reader.text()
    for bloc, members, _ in blocs.to_numpy():
        assert links(reader.box(f"Bloc {bloc}")) == set(members)
    reader.follow(reader.page.get_by_role("link", name="Show them on the map"))
    shapes = set()
    for bloc, _, ccode in blocs.to_numpy():
        colour = "rgb({}, {}, {})".format(*bytes.fromhex(bloc_colour(bloc)[1:]))
        expect(reader.page.locator(f".area[data-state='{ccode}']")).to_have_css("fill", colour)
        shapes.add(reader.page.get_attribute(f".marker[data-state='{ccode}']", "d"))
    assert len(shapes) == len(blocs) > 1


def test_a_view_leads_to_its_source_which_has_a_link_and_names_its_views(reader, demo):
    title, url = first_row(demo, "MATCH (s:Source {name: 'alliances'}) RETURN s.title, s.url")
    reader.open("state/2")
    reader.follow(reader.page.get_by_role("link", name=title).first)
    row = reader.page.locator("tr[aria-current=true]")
    expect(row).to_be_in_viewport()
    assert row.get_by_role("link", name=title).get_attribute("href") == url
    assert "Treaties" in row.inner_text()


def test_keys_alone_lead_from_the_search_to_a_state_another_year_and_a_pair(reader, names, busy_state):
    def tab_to(selector):
        for _ in range(30):
            reader.page.keyboard.press("Tab")
            if reader.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    reader.open(f"map?year={YEAR + 1}")
    reader.page.locator(".brand").focus()
    tab_to("[role=combobox]")
    reader.page.keyboard.type(names[busy_state])
    reader.leave(lambda: reader.page.keyboard.press("Enter"))
    tab_to("[type=range]")
    reader.page.keyboard.press("ArrowLeft")
    assert reader.text("h1") == f"{names[busy_state]} in {YEAR}"
    tab_to("a[href^='#pair/']")
    reader.leave(lambda: reader.page.keyboard.press("Enter"))
    assert re.fullmatch(rf"{names[busy_state]} and \w+ in {YEAR}", reader.text("h1"))


def test_every_page_has_its_own_title_fits_the_window_and_passes_axe(reader):
    titles = set()
    for address in PAGES:
        reader.open(address)
        titles.add(reader.page.title())
        assert reader.page.evaluate("document.documentElement.scrollWidth") <= reader.width, address
        assert reader.serious_findings() == [], address
    assert len(titles) == len(PAGES)
    reader.type("Find a state, pair or war", "a")
    assert reader.serious_findings() == []


def test_the_command_gives_the_path_or_says_what_to_run(report, tmp_path):
    assert json.loads(run("report", "--format", "json", "--home", report.parents[1]).stdout) == {"path": str(report)}
    absent = run("report", "--home", tmp_path)
    assert absent.returncode == 1
    assert "westphalia refresh" in absent.stderr
