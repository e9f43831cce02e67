"""The report of homes that have few sources, a user's corrections, or only a user's network."""

import re

import pandas as pd

from tests.browsing import DEVICES, Reader
from tests.stored_networks import KEYS, save
from westphalia.network.examples import legislature_frames
from westphalia.pipeline.job import Job

MARKUP = '=1+1,"</script><img src="x" onerror="console.error(1)"> $data'
PAGES = ("map?state=2", "state", "state/2", "pair", "pair/2/20", "latest", "watchlist", "analyses", "sources")


def test_a_report_of_states_and_borders_alone_keeps_names_as_text_and_finds_former_ones(browser, space):
    space.load("states", "land_borders")
    space.outside("MATCH (s:State|StateYear {ccode: 2}) SET s.name = $name", name=MARKUP)
    space.outside("MATCH (s:StateYear {ccode: 365}) WHERE s.year <= 1960 SET s.name = 'Öld Realm'")
    space.do(Job(publish=True))
    reader, texts = Reader(browser, space.home / "exports/report.html"), {}
    for address in PAGES:
        reader.open(address)
        texts[address] = reader.text()
    assert all(MARKUP in texts[address] for address in ("map?state=2", "state/2", "pair/2/20"))
    assert "That is not peace." in texts["pair"]

    reader.open("state")
    assert f"'{MARKUP}" in [row["State"] for row in reader.saved_csv()]

    reader.type("Find a state, pair or war", "old re")
    reader.leave(lambda: reader.page.keyboard.press("Enter"))
    assert reader.text("h1") == "Öld Realm in 1960"
    assert reader.faults == []


def test_a_consultation_pact_is_named_apart_from_the_defence_pacts_and_makes_no_ally(browser, space):
    space.load("states", "land_borders", "alliances")
    ((name, partner, year, treaty), *_) = space.outside(
        """MATCH (:State {ccode: 2})-[:ALLIED_WITH]-(partner) WITH partner ORDER BY partner.ccode LIMIT 1
        MATCH (:State {ccode: 2})-[tie:ALLIED_WITH]-(partner)
        SET tie.defense = false, tie.defenders = [], tie.consultation = true
        RETURN partner.name, partner.ccode, tie.from_year, tie.alliance"""
    )
    space.do(Job(publish=True))
    for device in DEVICES:
        reader = Reader(browser, space.home / "exports/report.html", device, "map?state=2")
        reader.type("Year", year)
        weaker = reader.box("Treaties with no promise of defence").inner_text()
        assert re.search(rf"Consultation pact of \d+.* ATOP {treaty}\s+{name}", weaker)
        assert name not in reader.box("Defence pacts").get_by_role("link").all_inner_texts()
        assert reader.marked("treaty") == {partner}


def test_a_network_without_any_states_gets_its_analyses_pages_with_the_blocs_members(browser, space, tmp_path):
    pairs, units = legislature_frames(8, 3)
    units["name"] = [f"{MARKUP} {member}" for member in units["member"]]
    space.api.add_network("house", *save(tmp_path, pairs, units), **KEYS, tie="agreement")
    options = {"latent": {"steps": 2, "dimensions": 2}}
    space.do(Job(analyses=("latent",), network="house", publish=True), networks={"house": options})
    blocs = pd.read_csv(space.home / "exports/networks/house/latent/units.csv").query("term == 1 and bloc == 1")

    reader = Reader(browser, space.home / "exports/report.html", "phone")
    reader.follow(reader.page.get_by_role("link", name="Blocs"))
    assert reader.text("h1").startswith("Which blocs do the units form")
    assert reader.page.locator("figure").count() > 0
    reader.page.get_by_label("Period").select_option("1")
    listed = reader.box("Bloc 1").get_by_role("paragraph").inner_text()
    assert set(listed.split("; ")) == {f"{MARKUP} {member}" for member in blocs["member"]}
    assert reader.serious_findings() == []
    assert reader.faults == []
