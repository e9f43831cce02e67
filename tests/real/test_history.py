"""Answers that history settles, where the publishers' files taken as they come give another."""

import numpy as np
import pytest

from westphalia import schema


@pytest.mark.parametrize(
    ("dispute", "one", "other", "last"),
    [
        (4585, 750, 770, 2014),
        (4414, 371, 373, 2014),
        (4491, 710, 740, 2014),
        (4545, 660, 666, 2014),
        (4575, 2, 770, 2014),
        (4483, 731, 732, 2013),
        (4483, 2, 731, 2010),
        (4598, 2, 770, 2012),
        (4508, 93, 94, 2011),
        (4588, 800, 811, 2011),
    ],
)
def test_a_dispute_under_way_in_2010_lasts_as_long_as_in_mid_5(cypher, dispute, one, other, last):
    episode = f"(:State {{ccode: {one}}})-[d:IN_DISPUTE_WITH {{dispute: {dispute}}}]-(:State {{ccode: {other}}})"
    assert cypher(f"MATCH {episode} RETURN d.to_year") == [[last]]


@pytest.mark.parametrize(
    ("column", "values"),
    [("mid_ongoing", [1] * 5), ("mid_onset", [0] * 5), ("peace_years", [0] * 5), ("hostility", [4, *[np.nan] * 4])],
)
def test_india_and_pakistan_stay_in_one_dispute_from_2010_to_2014(directed, column, values):
    np.testing.assert_array_equal(directed.loc[750, 770].loc[2010:2014, column], values)


def test_link_has_india_and_pakistan_in_conflict_on_every_day_from_2011(real):
    series = real.link("India", "Pakistan").series
    assert set(series.signs[series.days >= np.datetime64("2011")]) == {-1}


@pytest.mark.parametrize(
    ("dyad_year", "fatal"),
    [
        ((710, 750, 1959), np.nan),
        ((710, 817, 1974), 1),
        ((663, 666, 1990), 1),
        ((530, 625, 1994), 1),
        ((350, 640, 1995), 1),
        ((750, 770, 1999), 1),
        ((371, 373, 1996), 1),
        ((365, 380, 1981), 0),
    ],
)
def test_an_onset_is_bloodless_only_where_that_is_known(directed, dyad_year, fatal):
    np.testing.assert_equal(directed.loc[dyad_year, "fatal_onset"], fatal)


@pytest.mark.parametrize(
    ("one", "other", "years"),
    [
        (365, 740, [1945]),
        (2, 375, []),
        (20, 255, [1940, 1941, 1942, 1943, 1944, 1945]),
        (255, 350, [1941]),
        (325, 365, [1941, 1942, 1943]),
    ],
)
def test_from_1940_to_1945_only_those_who_faced_each_other_are_at_war(directed, one, other, years):
    assert directed.loc[one, other].loc[1940:1945].query("war == 1").index.tolist() == years


def test_at_locarno_britain_guarantees_france_and_is_owed_nothing(directed):
    assert directed.loc[[(200, 220, 1930), (220, 200, 1930), (200, 325, 1930)], "defends"].tolist() == [1, 0, 0]


def test_the_united_states_has_59_allies_on_11_september_2001(cypher):
    allies = "MATCH (:State {ccode: 2})-[a:ALLIED_WITH]-(s) WHERE a.start_date <= date('2001-09-11') <= a.end_date"
    assert cypher(f"{allies} RETURN count(DISTINCT s)") == [[59]]


SPELLS = [element for element in schema.by_name().values() if "from_year" in element]


@pytest.mark.parametrize("element", SPELLS, ids=lambda element: element.name)
def test_every_spell_has_both_dates_within_its_years_and_their_precision(cypher, element):
    pattern = f"(x:{element.name})" if element in schema.nodes() else f"()-[x:{element.name}]->()"
    dated = (
        "x.start_date.year = x.from_year AND x.end_date.year = x.to_year AND x.start_date <= x.end_date AND "
        "all(precision IN [x.start_precision, x.end_precision] WHERE precision IN ['day', 'month', 'year'])"
    )
    assert cypher(f"MATCH {pattern} RETURN DISTINCT {dated}") == [[True]]


@pytest.mark.parametrize(
    ("ccode", "year", "name", "cow_name"),
    [
        (345, 1914, "Serbia", "Yugoslavia"),
        (255, 1850, "Prussia", "Germany"),
        (365, 1962, "Soviet Union", "Russia"),
        (640, 1914, "Ottoman Empire", "Turkey"),
    ],
)
def test_a_state_year_has_the_name_of_its_time_and_answers_to_cows_too(real, ccode, year, name, cow_name):
    for typed in (name, cow_name):
        rows = real.states(year, countries=typed, columns="cow_name")
        assert rows.to_numpy().tolist() == [[ccode, year, name, cow_name]]


@pytest.mark.parametrize(
    ("country", "alike"),
    [
        ("Netherlands", {"BEL", "DEU"}),
        ("France", {"BEL", "CHE"}),
        ("Denmark", {"DEU", "NOR", "SWE"}),
        ("United Kingdom", {"IRL", "NLD"}),
        ("United States", {"CAN"}),
    ],
)
def test_a_country_with_overseas_territories_is_most_like_its_neighbours_at_home(real, country, alike):
    assert alike <= set(real.similar(country)["iso3"])


def test_no_territory_without_data_is_offered_as_most_like_another(cypher):
    assert cypher("MATCH ()-[:SIMILAR_TO]->(c) WHERE NOT exists((c)-[:MEASURED]->()) RETURN c.name") == []


def test_nigerias_capital_is_lagos_until_1991(real):
    assert real.states("1990:1991", countries="Nigeria", columns="capital")["capital"].tolist() == ["Lagos", "Abuja"]


def test_kiribatis_capital_is_near_naurus(directed):
    assert directed.loc[(946, 970, 2010), "capital_distance"] == pytest.approx(705, abs=15)
