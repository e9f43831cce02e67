"""The columns that are computed from other sources' data, against history and geography."""

import pytest


def test_the_shortest_distances_are_those_of_the_straits(real):
    distances = real.dyads(2015, columns="min_distance").set_index(["ccode1", "ccode2"])["min_distance"]
    straits = {(2, 20): 0, (325, 331): 0, (200, 220): 34, (230, 600): 14, (710, 713): 130}
    assert distances[list(straits)].tolist() == pytest.approx(list(straits.values()), abs=2)


def test_italys_capital_moves_from_turin_to_florence_to_rome(real):
    capitals = real.states("1860:1875", countries=325, columns="capital")["capital"]
    assert capitals.drop_duplicates().tolist() == ["Turin", "Florence", "Rome"]


def test_no_note_says_that_capitals_are_missing_outside_the_years_of_the_maps(real):
    assert not real.dyads("1850", columns="capital_distance").attrs["notes"]


def test_syria_is_in_civil_conflict_from_2011_and_no_year_before_1946_is_known(real):
    assert real.states("2010:2011", countries="Syria", columns="civil_conflict")["civil_conflict"].tolist() == [0, 1]
    assert real.states(1945, columns="civil_conflict")["civil_conflict"].isna().all()


def test_gdp_is_in_the_dollars_of_its_year(real):
    assert real.states(2015, countries=2, columns="gdp")["gdp"].item() == pytest.approx(18.2e12, rel=0.01)


def test_every_gwcode_is_in_gleditsch_and_wards_lists(real, other_releases):
    lists = (path.read_text(encoding="cp1252") for path in (other_releases / "ucdp").glob("*system.dat"))
    codes = {int(line.split()[0]) for text in lists for line in text.splitlines() if line.strip()}
    assert set(real.states(columns="gwcode")["gwcode"]) <= codes
