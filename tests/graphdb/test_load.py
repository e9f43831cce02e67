"""Ownership: a load changes what the publisher changed, and nothing of the user's."""

import shutil

import pytest

from tests.support import LIFE, LONG, edit, setting
from westphalia.edits.merge import Changes
from westphalia.errors import WestphaliaError
from westphalia.pipeline import loading
from westphalia.pipeline.job import Job
from westphalia.pipeline.status import status

USA_1960 = "MATCH (:Country {iso3: 'USA'})-[m:MEASURED {year: 1960}]->()"
BORDER = "MATCH (:State {ccode: 2})-[c:CONTIGUOUS]-(:State {ccode: 20})"


def revise_life(space, value, year="1960"):
    edit(space.folder, "*LE00*", "API", setting(0, year, value))
    return space.load(LIFE)[LIFE]


def conflicts(space):
    return [
        (each["property"], each["yours"], each["publishers"])
        for each in status(space.graph, space.settings())["conflicts"]
    ]


@LONG
def test_an_older_release_and_then_the_current_give_the_graph_of_the_current_alone(space, world):
    space.load()
    current = space.dump()
    space.outside("MATCH (n) DETACH DELETE n")
    edit(
        space.folder,
        "States*",
        "statelist",
        lambda rows: rows[1:].assign(endyear="2020").replace({"ccode": {"20": "31"}}),
    )
    edit(space.folder, "Direct*", "contdir", lambda rows: setting(9, "conttype", "5")(rows[:-3]))
    edit(space.folder, "*LE00*", "API", lambda rows: setting(3, "1999", "12")(rows[:-5].drop(columns="2024")))
    space.load(alliances="cow")
    assert space.dump() != current
    space.load(folder=world)
    assert space.dump() == current


def test_the_order_of_the_sources_does_not_matter(space):
    names = ["states", "land_borders", "sea_borders", LIFE]
    space.load(*names)
    forward = space.dump()
    space.outside("MATCH (n) DETACH DELETE n")
    for name in reversed(names):
        space.load(name)
    assert space.dump() == forward
    assert dict(space.outside("MATCH ()-[b:BORDERS]->() RETURN b.kind, count(*)")) == {"land": 110, "both": 7, "sea": 1}


def test_a_load_counts_the_values_that_it_adds_revises_and_removes(space):
    space.load("states", LIFE)

    def change(rows):
        rows.loc[0, ["1960", "1961", "1962"]] = ["50", "51", ""]
        return rows.assign(**{"2025": "70"})

    edit(space.folder, "*LE00*", "API", change)
    assert space.load(LIFE)[LIFE].changes == Changes(added=48, revised=2, removed=1)
    values = space.outside(
        "MATCH (y:StateYear {ccode: 2}) WHERE 1960 <= y.year <= 1962 RETURN y.life_expectancy ORDER BY y.year"
    )
    assert values == [(50,), (51,), (None,)]


def test_a_correction_survives_a_revision_and_is_listed_until_the_user_gives_way(space):
    space.load(LIFE)
    space.outside(f"{USA_1960} SET m.value = 66.6, m.note = 'checked'")
    assert "status" in revise_life(space, "50").notes[0]
    revise_life(space, "55", year="1970")
    assert space.outside(f"{USA_1960} RETURN m.value, m.note") == [(66.6, "checked")]
    assert conflicts(space) == [("value", 66.6, 50)]
    space.outside(f"{USA_1960} SET m.value = 50.0")
    assert conflicts(space) == []
    revise_life(space, "52")
    assert space.outside(f"{USA_1960} RETURN m.value, m.note") == [(52, "checked")]


def test_a_corrected_value_that_the_publisher_withdraws_stays(space):
    space.load(LIFE)
    space.outside(f"{USA_1960} SET m.value = 66.6")
    revise_life(space, "")
    assert space.outside(f"{USA_1960} RETURN m.value") == [(66.6,)]
    assert conflicts(space) == [("value", 66.6, None)]


def test_a_value_that_the_user_added_first_is_not_doubled(space):
    space.load(LIFE)
    revise_life(space, "")
    space.outside("MATCH (c:Country {iso3: 'USA'}), (i:Indicator) CREATE (c)-[:MEASURED {year: 1960, value: 1.5}]->(i)")
    revise_life(space, "60")
    assert space.outside(f"{USA_1960} RETURN m.value") == [(1.5,)]


def test_what_the_user_deleted_stays_deleted(space):
    space.load(LIFE)
    space.outside(f"{USA_1960} DELETE m")
    revise_life(space, "50")
    assert space.outside(f"{USA_1960} RETURN m") == []
    assert conflicts(space) == [("(exists)", False, True)]


def test_a_spell_is_still_the_publishers_after_the_user_moves_its_start(space):
    space.load("states", "contiguity")
    space.outside(f"{BORDER} SET c.from_year = 2010")
    edit(space.folder, "Direct*", "contdir", setting(0, "conttype", "3"))
    space.load("contiguity")
    assert space.outside(f"{BORDER} RETURN c.from_year, c.type") == [(2010, 3)]
    assert space.api.dyads("2009:2010").query("ccode1 == 2 and ccode2 == 20")["contiguity"].tolist() == [0, 3]


def test_a_withdrawn_spell_keeps_the_users_note_but_no_longer_counts(space, world):
    space.load("states", "contiguity")
    space.outside(f"{BORDER} SET c.note = 'river'")
    edit(space.folder, "Direct*", "contdir", lambda rows: rows[1:])
    space.load("contiguity")
    assert space.outside(f"{BORDER} RETURN c.note, c.retired, c.type") == [("river", True, None)]
    assert space.api.dyads(2010).query("ccode1 == 2 and ccode2 == 20")["contiguity"].tolist() == [0]
    space.load("contiguity", folder=world)
    assert space.outside(f"{BORDER} RETURN c.note, c.retired, c.type") == [("river", None, 1)]


def test_a_node_that_leaves_its_source_stays_only_with_a_users_data(space, world):
    space.load("states", "capabilities")
    space.outside("MATCH (y:StateYear {ccode: 2, year: 2021}) SET y.note = 'mine'")
    space.outside("MATCH (y:StateYear {ccode: 20, year: 2022}) CREATE (y)-[:TAGGED]->(:Tag)")
    edit(space.folder, "States*", "statelist", lambda rows: rows.assign(endyear="2020"))
    space.load("states")
    left = "MATCH (y:StateYear) WHERE y.year > 2020 RETURN y.year, y:Retired, y.note ORDER BY y.year"
    assert space.outside(left) == [(2021, True, "mine"), (2022, True, None)]
    assert space.api.states()["year"].max() == 2020
    space.load("states", folder=world)
    assert space.outside("MATCH (y:Retired) RETURN y") == []
    assert space.outside("MATCH (y:StateYear {note: 'mine'}) RETURN y.cinc > 0") == [(True,)]


def test_only_the_state_list_creates_states_and_other_codes_are_listed(space):
    edit(space.folder, "Direct*", "contdir", setting(0, "statehno", "8152"))
    assert "State 8152" in space.load("states", "contiguity")["contiguity"].notes[0]
    assert space.outside("MATCH (s:State {ccode: 8152}) RETURN s") == []


def test_switching_the_alliance_source_leaves_one_source_in_the_graph(space):
    space.load("states", "alliances")
    space.load("alliances", alliances="cow")
    assert space.outside("MATCH ()-[r:ALLIED_WITH]->(), (a:Alliance) RETURN DISTINCT r.source, a.source") == [
        ("cow", "cow")
    ]
    assert space.api.dyads("2012:2013").groupby("year")["allied"].count().astype(bool).tolist() == [True, False]


def test_a_failure_in_the_middle_of_a_write_leaves_the_old_graph(space, monkeypatch):
    space.load(LIFE)
    before = space.dump()
    edit(space.folder, "*LE00*", "API", setting(0, "1960", "50"))
    with monkeypatch.context() as patch:
        patch.setattr(loading.catalog, "record_source", lambda *_: 1 / 0)
        assert space.do(Job(sources=[LIFE]))[LIFE].state == "failed"
    assert space.dump() == before
    assert space.load(LIFE)[LIFE].changes == Changes(revised=1)


def test_a_source_is_rebuilt_from_its_kept_files_when_the_state_list_arrives(space, tmp_path):
    space.load(LIFE)
    only_states = tmp_path / "states"
    only_states.mkdir()
    for name in ("States2024.zip", "MajorPowers2024.zip"):
        shutil.copy(space.folder / name, only_states)
    outcomes = space.load(folder=only_states)
    assert (outcomes[LIFE].state, outcomes["igos"].state) == ("kept", "missing")
    assert space.api.states(2000)["life_expectancy"].notna().all()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (f"{BORDER} REMOVE c.to_year", "between 2 and 20 has no to_year"),
        (f"{BORDER} SET c.type = 'land'", r"CONTIGUOUS\.type should hold integer"),
    ],
)
def test_a_users_edit_that_cannot_be_read_is_named(space, damage, message):
    space.load("states", "contiguity")
    space.outside(damage)
    with pytest.raises(WestphaliaError, match=message):
        space.api.dyads()


def test_a_users_own_properties_reach_panels_and_snapshots_whatever_their_names(space):
    space.load("states")
    space.outside(
        "MATCH (y:StateYear {ccode: 2}) SET y.`odd ``} name` = y.year, "
        "y.mixed = CASE WHEN y.year = 2000 THEN 'x' ELSE 1 END"
    )
    assert space.api.states(2000)[["odd `} name", "mixed"]].iloc[0].tolist() == [2000, "x"]
    assert space.api.dyads(2000)["odd `} name1"].iloc[0] == 2000
    assert "odd `} name" in space.api.snapshot(2000).attributes


def test_a_users_edits_follow_a_spell_whose_first_year_the_publisher_revises(space):
    space.load("states", "contiguity")
    space.outside(f"{BORDER} SET c.type = 3")
    other = "MATCH (:State {ccode: 2})-[c:CONTIGUOUS]-(:State {ccode: 200})"
    space.outside(f"{other} DELETE c")
    ((year,),) = space.outside(f"{BORDER} RETURN c.from_year")
    edit(space.folder, "Direct*", "contdir", lambda rows: rows.assign(begin=rows["begin"].astype(int) + 100))
    assert space.load("contiguity")["contiguity"].changes == Changes(revised=2 * 152)  # The year and the date.
    assert space.outside(f"{BORDER} RETURN c.from_year, c.type") == [(year + 1, 3)]
    assert space.outside(f"{other} RETURN c") == []


def test_a_users_value_stays_theirs_through_a_release_that_happens_to_agree(space):
    space.load(LIFE)
    removed = "MATCH (:Country {iso3: 'USA'})-[m:MEASURED {year: 1970}]->()"
    space.outside(f"{USA_1960} SET m.value = 50.0")
    space.outside(f"{removed} DELETE m")
    for value, later in (("50", ""), ("51", "60")):
        revise_life(space, value)
        revise_life(space, later, year="1970")
    assert space.outside(f"{USA_1960} RETURN m.value") == [(50,)]
    assert space.outside(f"{removed} RETURN m") == []


def test_a_corrected_tie_of_the_other_alliance_source_is_kept_but_does_not_count(space):
    space.load("states", "alliances")
    space.outside("MATCH ()-[r:ALLIED_WITH {alliance: 9003}]->() SET r.offense = true")
    before = space.api.dyads("2010:2016")
    space.load("alliances", alliances="cow")
    assert space.api.dyads(2016)["allied"].isna().all()
    assert space.api.dyads(2010)["offense"].isna().all()
    space.load("alliances")
    assert space.api.dyads("2010:2016").equals(before)


def test_restore_undoes_corrections_and_deletions_and_keeps_additions(space):
    space.load("states", "contiguity", "capabilities")
    space.outside(f"{BORDER} SET c.note = 'mine'")
    space.outside("MATCH (y:StateYear) WHERE y.milex IS NULL SET y.milex = 123")
    before = space.dump()
    space.outside(f"{BORDER} SET c.from_year = 2010, c.type = 5")
    space.outside("MATCH (:State {ccode: 710})-[c:CONTIGUOUS]-() DELETE c")
    space.outside("MATCH (y:StateYear {year: 2000}) SET y.milper = 0 REMOVE y.cinc")
    assert space.run("load", "contiguity", "capabilities", "--restore").returncode == 0
    assert space.dump() == before


def test_deleting_all_unconnected_nodes_spares_the_bookkeeping(space):
    space.load("states")
    before = space.dump()
    space.api.query("MATCH (n) WHERE NOT (n)--() DELETE n", write=True)
    with pytest.raises(WestphaliaError, match="was undone"):
        space.api.query("MATCH (n) WHERE NOT n:State DETACH DELETE n", write=True)
    assert space.dump() == before


def test_a_result_that_lost_its_nodes_is_computed_again(space, world):
    space.load("states", "capabilities")
    options = {"topology": {"cloud": "attributes", "first_year": 2010}}
    space.do(Job(analyses=["topology"]), analyses=options)
    edit(space.folder, "States*", "statelist", lambda rows: rows.assign(endyear="2016"))
    space.load("states")
    space.load("states", folder=world)
    assert space.do(Job(analyses=["topology"]), analyses=options)["topology"].state == "done"
