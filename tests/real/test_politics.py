"""Leaders, crises and names, checked against history."""

import pytest


def test_galtieri_led_argentina_when_the_falklands_war_began(cypher):
    assert cypher(
        "MATCH (l:Leader)-[t:LED]->(:State {name: 'Argentina'})-[w:AT_WAR_WITH {name: 'Falkland Islands'}]-() "
        "WHERE t.start_date <= w.start_date <= t.end_date RETURN l.name"
    ) == [["Galtieri"]]


def test_the_cuban_missile_crisis_is_found_by_name(cypher):
    assert cypher(
        "MATCH (c:Crisis) WHERE c.name CONTAINS 'Cuban Missile' MATCH (a)-[:IN_CRISIS_WITH {crisis: c.id}]->(b) "
        "RETURN c.from_year, a.ccode, b.ccode ORDER BY b.ccode"
    ) == [[1962, 2, 40], [1962, 2, 365]]


def test_nato_is_found_by_name_and_has_twelve_founders(cypher):
    assert cypher("MATCH (s)-[:SIGNED {from_year: 1949}]->(:Alliance {name: 'NATO'}) RETURN count(DISTINCT s)") == [
        [12]
    ]


@pytest.mark.parametrize(
    ("names", "name", "dispute"), [("crisis_names", "Cuban Missiles", 61), ("war_names", "Falkland Islands", 3630)]
)
def test_a_dispute_is_found_by_the_name_of_its_crisis_or_war(cypher, names, name, dispute):
    assert cypher(f"MATCH (d:Dispute) WHERE '{name}' IN d.{names} RETURN d.id") == [[dispute]]


def test_a_crisis_that_is_triggered_before_a_state_exists_begins_with_the_state(real):
    dyads = real.dyads(1948, countries="Israel", columns="crisis_onset")
    assert dyads.set_index(["ccode1", "ccode2"]).loc[(652, 666), "crisis_onset"] == 1
