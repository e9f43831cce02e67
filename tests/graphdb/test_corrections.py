"""A user's correction, from any client, reaches everything that is derived from it."""

import pandas as pd
import pytest

from tests.support import LIFE, edit, setting, spell
from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb.load import load_tables
from westphalia.graphdb.results import replace_result
from westphalia.pipeline.job import Job
from westphalia.pipeline.status import status
from westphalia.schema.table import Table

USA_1960 = "MATCH (:Country {iso3: 'USA'})-[m:MEASURED {year: 1960}]->()"
BORDER = "MATCH (:State {ccode: 2})-[c:CONTIGUOUS]-(:State {ccode: 20})"
GUARANTOR = "MATCH (:State {ccode: 2})-[s:SIGNED]->(:Alliance {id: 9003})"
OWN_DISPUTE = "MATCH (a:State {ccode: 2}), (b:State {ccode: 710}) CREATE (a)-[:IN_DISPUTE_WITH $dispute]->(b)"


def life(space):
    return space.api.states(1960, columns="life_expectancy", countries=2)["life_expectancy"].iloc[0]


def pair(space, column, years, ccodes=(2, 710)):
    dyads = space.api.dyads(years, columns=column, directed=True)
    return dyads.query(f"ccode1 == {ccodes[0]} and ccode2 == {ccodes[1]}")[column].tolist()


def edits(space):
    return status(space.graph, space.settings())["edits"]


def test_a_corrected_measured_value_reaches_the_state_year_and_goes_again_with_the_correction(space):
    space.load("states", LIFE)
    published, before = life(space), space.dump()
    for value in (66.6, 77.7):
        space.outside(f"{USA_1960} SET m.value = $value", value=value)
        assert life(space) == value
    assert space.outside("MATCH (y:StateYear {ccode: 2, year: 1960}) RETURN y.life_expectancy") == [(77.7,)]
    assert edits(space) == {"MEASURED": 1}
    space.outside(f"{USA_1960} SET m.value = $value", value=float(published))
    assert life(space) == published
    assert space.dump() == before


def test_a_derived_value_is_not_taken_for_the_users_by_a_later_load(space):
    space.load("states", LIFE)
    space.api.query(f"{USA_1960} SET m.value = 66.6", write=True)
    edit(space.folder, "*LE00*", "API", setting(0, "1960", "50"))
    space.load(LIFE)
    assert life(space) == 66.6
    assert [each["where"][:8] for each in status(space.graph, space.settings())["conflicts"]] == ["MEASURED"]
    space.do(Job(sources=[LIFE], restore=True))
    assert life(space) == 50
    space.api.query(f"{USA_1960} DELETE m", write=True)
    assert pd.isna(life(space))
    space.outside("MATCH (y:StateYear {ccode: 2, year: 1960}) SET y.life_expectancy = 12.5")
    assert life(space) == 12.5


def test_a_corrected_episode_reaches_the_panel_and_queries_by_day(space):
    space.load("states", "disputes", "dyadic_disputes")
    ((one, other, dispute, year),) = space.outside(
        "MATCH (a)-[d:IN_DISPUTE_WITH {hostility: 3}]->(b) WHERE d.from_year = d.to_year < 2010 "
        "AND COUNT { (a)-[:IN_DISPUTE_WITH]-(b) } = 1 RETURN a.ccode, b.ccode, d.dispute, d.from_year LIMIT 1"
    )
    episode = f"MATCH ()-[d:IN_DISPUTE_WITH {{dispute: {dispute}}}]->()"
    space.outside(f"{episode} SET d.to_year = d.to_year + 1")
    assert pair(space, "hostility", (year, year + 2), (one, other)) == [3, 3, 0]
    space.outside(f"{episode} SET d.hostility = 5")
    assert pair(space, "hostility", (year, year + 2), (one, other)) == [5, 5, 0]
    assert space.api.query(f"{episode} RETURN toString(d.end_date) AS day")["day"].tolist() == [f"{year + 1}-12-31"]
    space.outside(f"{episode} SET d.hostility = 2, d.hostility_by_year = [4, 4]")
    with pytest.raises(WestphaliaError, match=rf"dispute {dispute}.* hostility 2 and the hostility_by_year \[4, 4\]"):
        space.api.dyads()


def test_an_episode_that_the_user_moved_takes_the_publishers_new_levels_and_outlasts_its_withdrawal(space):
    def publish(*levels):
        rows = [spell(2, 710, 1990, 1991, dispute=1, hostility=max(levels), hostility_by_year=levels)] if levels else []
        with space.graph.journal() as journal:
            load_tables(
                journal,
                "dyadic_disputes",
                [Table(schema.relationship("IN_DISPUTE_WITH"), pd.DataFrame(rows))][: len(rows)],
            )
        return space.api.query("MATCH ()-[d:IN_DISPUTE_WITH]->() RETURN d.hostility_by_year AS levels")["levels"][0]

    space.load("states")
    publish(3, 4)
    space.api.query("MATCH ()-[d:IN_DISPUTE_WITH]->() SET d.from_year = 1989", write=True)
    assert publish(3, 5) == [5, 3, 5]
    assert publish() == [5, 3, 5]


def test_an_undirected_series_that_is_corrected_in_one_direction_only_is_refused(space):
    space.load("states")
    space.api.add(pd.DataFrame({"ccode1": [2], "ccode2": [710], "year": [2000], "talks": [1.5]}), "talks")
    space.outside("MATCH (:State {ccode: 710})-[s:DYAD_SERIES]->() SET s.values = [2.5]")
    with pytest.raises(WestphaliaError, match="differs from its mirror"):
        pair(space, "talks", 2000)
    space.outside("MATCH (:State {ccode: 710})-[s:DYAD_SERIES]-() SET s.values = [2.5]")
    assert pair(space, "talks", 2000) == [2.5]


def test_a_spell_of_the_users_own_gets_the_years_of_its_dates(space):
    space.load("states", "disputes", "dyadic_disputes")
    space.outside("MATCH (:State {ccode: 2})-[d:IN_DISPUTE_WITH]-(:State {ccode: 710}) DELETE d")
    days = "{dispute: 1, hostility: 4, start_date: date('2000-12-01'), end_date: date('2001-01-05')}"
    space.outside(OWN_DISPUTE.replace("$dispute", days))
    assert pair(space, "hostility", "1999:2002") == [0, 4, 4, 0]


def test_corrections_to_a_treatys_members_reach_the_ties_between_them(space):
    space.load("states", "alliances")
    before = space.dump()
    space.outside(f"{GUARANTOR} SET s.to_year = 1999")
    assert pair(space, "defends", "1999:2000") == [1, 0]
    space.outside("MATCH (:State {ccode: 710})-[s:SIGNED]->(:Alliance {id: 9003}) SET s.defense = true")
    assert pair(space, "defends", "1999:2000", (710, 2)) == [1, 0]
    space.outside(
        "MATCH (s:State {ccode: 365}), (a:Alliance {id: 9003}) "
        "CREATE (s)-[:SIGNED {from_year: 1990, to_year: 2005, defense: false, consultation: true}]->(a)"
    )
    assert pair(space, "consultation", "1999:2000", (2, 365)) == [1, 0]
    assert pair(space, "defends", "2005:2006", (710, 365)) == [1, 0]
    assert edits(space) == {"SIGNED": 3}
    space.outside("MATCH (:State {ccode: 365})-[t:ALLIED_WITH {alliance: 9003}]-(:State {ccode: 710}) DELETE t")
    assert pair(space, "defends", 2005, (710, 365)) == [0]
    space.outside(f"{GUARANTOR} SET s.to_year = 1900")
    with pytest.raises(WestphaliaError, match=r"SIGNED .* has its from_year 1960 after its to_year 1900"):
        space.api.dyads()
    space.outside(f"{GUARANTOR} DELETE s")
    assert pair(space, "allied", 1980) == [0]
    space.outside("MATCH (:State {ccode: 365})-[s:SIGNED]->(:Alliance {id: 9003}) DELETE s")
    space.do(Job(sources=["alliances"], restore=True))
    assert pair(space, "allied", 1980) == [1]
    assert space.dump() == before


def test_an_edit_that_cannot_be_counted_is_refused_by_name(space):
    space.load("states", "contiguity", "capabilities")
    usa = "MATCH (y:StateYear {ccode: 2, year: 1990})"
    for damage, repair, message in [
        (
            f"{BORDER} SET c.from_year = 2017",
            f"{BORDER} SET c.from_year = 1990",
            "2 and 20 has its from_year 2017 after",
        ),
        (f"{usa} SET y.cinc = 'high'", f"{usa} SET y.cinc = 0.1", r"StateYear \(ccode 2, year 1990\) has 'high'"),
        (f"{BORDER} SET c.end_date = datetime()", f"{BORDER} SET c.end_date = date('2016-12-31')", "not a date"),
        (f"{usa} SET y.major = [1]", f"{usa} SET y.major = true", "not true or false"),
        (f"{usa} REMOVE y.end_date", f"{usa} SET y.end_date = date('1990-12-31')", r"year 1990\) has no end_date"),
        (f"{usa} SET y.capital_location = 3", f"{usa} REMOVE y.capital_location", "not a point"),
    ]:
        space.api.query(damage, write=True)
        with pytest.raises(WestphaliaError, match=message):
            space.api.dyads()
        space.api.query(repair, write=True)
    assert len(space.api.dyads(1990))


def test_what_a_user_puts_on_a_result_outlasts_every_later_run(space):
    space.load("states")

    def predict(number, *others):
        pairs = pd.DataFrame({"start_ccode": 2, "end_ccode": others, "year": 2015, "probability": number / 10})
        with space.graph.journal() as journal:
            run = {"id": f"forecast-{number}", "analysis": "forecast"}
            replace_result(journal, run, [Table(schema.relationship("PREDICTED_DISPUTE"), pairs)])
        return space.outside(
            "MATCH ()-[p:PREDICTED_DISPUTE]->(b) RETURN b.ccode, p.probability, p.note, p.retired ORDER BY b.ccode"
        )

    predict(1, 20, 70)
    space.outside("MATCH ()-[p:PREDICTED_DISPUTE]->({ccode: 20}) SET p.note = 'watch'")
    space.outside("MATCH (r:Run) SET r.note = 'for the paper'")
    assert predict(2, 20, 200) == [(20, 0.2, "watch", None), (200, 0.2, None, None)]
    assert predict(3, 200) == [(20, None, "watch", True), (200, 0.3, None, None)]
    assert predict(4, 20) == [(20, 0.4, "watch", None)]
    assert space.outside("MATCH (r:Run) RETURN r.id, r.note") == [("forecast-4", "for the paper")]


def test_status_marks_a_result_whose_inputs_or_settings_have_changed(space):
    space.load("states", "capabilities")
    options = {"topology": {"cloud": "attributes", "first_year": 2015}}

    def stale(**settings):
        (result,) = status(space.graph, space.settings(analyses=options, **settings))["results"]
        return result["stale"]

    space.do(Job(analyses=["topology"]), analyses=options)
    assert stale() is None
    assert stale(seed=1) == "its settings changed"
    space.outside("MATCH (y:StateYear {ccode: 2, year: 2016}) SET y.milex = 1.0")
    assert stale() == "StateYear changed"
    space.do(Job(analyses=["topology"]), analyses=options)
    assert stale() is None
