import json

import numpy as np
import pandas as pd
import pytest

from tests.stored_networks import FIRST_TIE, KEYS, add_house, assert_same_network, save, stored
from westphalia.errors import WestphaliaError
from westphalia.graphdb import journal
from westphalia.methods.result import MethodResult
from westphalia.network.examples import legislature_frames
from westphalia.network.temporal import TemporalNetwork
from westphalia.pipeline.backups import read_manifest, restore_backup, write_backup
from westphalia.pipeline.network_storing import read_again
from westphalia.pipeline.networks import open_network, save_result

PERIODS = {
    "months": lambda terms: pd.PeriodIndex.from_ordinals(terms + 600, freq="M"),
    "days": lambda terms: pd.Timestamp("2020-01-01") + pd.to_timedelta(terms * 7, "D"),
    "hours": lambda terms: pd.Timestamp("2020-01-01", tz="Europe/Berlin") + pd.to_timedelta(terms, "h"),
    "text": lambda terms: "wave " + (terms + 8).astype(str),
    "seasons": lambda terms: pd.Categorical.from_codes(terms - 1, ["spring", "summer", "autumn"], ordered=True),
}


def test_a_network_from_files_is_the_one_that_its_tables_make(space):
    pairs, units = add_house(space, outcome="tie", known="committee", hindsight="age", distances="bills")
    roles = {"tie": "outcome", "committee": "known"}
    expected = TemporalNetwork.from_frames(pairs, units, **KEYS, roles=roles, hindsight=["age"], distances=["bills"])
    assert_same_network(stored(space), expected)


@pytest.mark.parametrize("relabel", PERIODS.values(), ids=PERIODS)
def test_any_ordered_periods_come_back_as_they_were(space, relabel):
    pairs, units = (table.assign(term=relabel(table["term"])) for table in legislature_frames(5, 3))
    space.api.add_network("house", pairs, units)
    assert_same_network(stored(space), TemporalNetwork.from_frames(pairs, units, **KEYS))


@pytest.mark.parametrize("options", [{"directed": True, "fill": 0}, {"directed": False}])
def test_text_ids_missing_values_and_columns_named_like_our_keys_come_back(space, options):
    pairs = pd.DataFrame(
        {
            "a": ["007", "NA", "x", "x"],
            "b": ["NA", "x", "007", "x"],
            "id": [1.5, None, 2, 3],
            "how": ["", None, "b", "c"],
        }
    ).replace("", "a")
    rank = pd.Categorical(["low", "high", None, "low"], ["low", "high"])
    units = pd.DataFrame({"who": ["x", "007", "NA", "alone"], "retired": [True, False, True, True], "rank": rank})
    options = options | {"pair": ("a", "b"), "unit": "who"}
    space.api.add_network("calls", pairs, units, **options)
    assert_same_network(stored(space, "calls"), TemporalNetwork.from_frames(pairs, units, **options))


def test_a_write_in_many_steps_gives_the_same_graph(space, monkeypatch):
    add_house(space)
    at_once = [line for line in space.dump() if "NetworkLedger" not in line]
    space.empty_database()
    monkeypatch.setattr(journal, "BUDGET", 50_000)
    add_house(space)
    assert [line for line in space.dump() if "NetworkLedger" not in line] == at_once


def test_tables_that_make_no_network_leave_the_old_one(space):
    pairs, units = add_house(space)
    before = space.dump()
    with pytest.raises(WestphaliaError, match="ids that `units` lacks: 1"):
        space.api.add_network("house", pairs, units[units["member"] != 1])
    with pytest.raises(WestphaliaError, match="party describes a unit, not a pair"):
        space.api.add_network("house", pairs, units, tie="party")
    assert space.dump() == before


def test_corrections_and_annotations_reach_the_network(space):
    add_house(space)
    space.outside(f"{FIRST_TIE} SET t.bills = [99] + t.bills[1..], t.friends = true")
    space.outside("MATCH (u:NetworkUnit {id: 1}) SET u.seat = 12")
    space.outside("MATCH (u:NetworkUnitPeriod {id: 2, period: 2}) SET u.role = 'chair'")
    space.outside("MATCH (p:NetworkPeriod {period: 2}) SET p.election = 1")
    space.outside("MATCH (u:NetworkUnit {id: 3}) DETACH DELETE u")
    network = stored(space)
    assert network.at(1)["bills"][0, 1] == 99
    assert np.nansum(network.at(2)["friends"]) == 2
    assert network.at(3)["seat"][0] == 12
    assert network.panel("role", level="unit").dropna().to_numpy().tolist() == [[2, 2, "chair"]]
    assert network.panel("election", level="period").dropna()["term"].tolist() == [2]
    assert 3 not in network.units


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (f"{FIRST_TIE} SET t.bills = 'many'", "NETWORK_TIE of 1 and 2 has something other than numbers as its bills"),
        (f"{FIRST_TIE} SET t.bills = t.bills + 1", "NETWORK_TIE of 1 and 2 does not have one value of bills for each"),
        ("MATCH (p:NetworkPeriod {period: 2}) DETACH DELETE p", "has values for 2, and no NetworkPeriod"),
        ("CREATE (:NetworkUnit {network: 'house', id: 'x'})", "id of every NetworkUnit has to be a number"),
    ],
)
def test_an_edit_that_cannot_be_read_is_refused_by_name(space, edit, message):
    add_house(space)
    space.outside(edit)
    with pytest.raises(WestphaliaError, match=message):
        stored(space)


def test_changed_files_are_read_again_and_unchanged_ones_are_not(space, tmp_path):
    add_house(space)
    assert read_again(space.graph, "house").state == "unchanged"
    pairs, units = legislature_frames(5, 4, seed=1)
    save(tmp_path, pairs.drop(columns="bills"), units)
    assert read_again(space.graph, "house").state == "done"
    assert_same_network(stored(space), TemporalNetwork.from_frames(pairs.drop(columns="bills"), units, **KEYS))
    (tmp_path / "units.csv").unlink()
    assert read_again(space.graph, "house").state == "kept"


def test_edits_outlast_new_files_and_a_clash_is_told(space, tmp_path):
    pairs, units = add_house(space)
    space.outside(f"{FIRST_TIE} SET t.bills = [99] + t.bills[1..], t.friends = true, t.calls = t.periods")
    space.outside("MATCH (:NetworkUnit {id: 1})-[t:NETWORK_TIE]->(:NetworkUnit {id: 4}) DELETE t")
    space.outside("MATCH (u:NetworkUnitPeriod {id: 2, period: 2}) SET u.party = 'green'")
    earlier = [table[table["term"] == 1].assign(term=0) for table in (pairs, units)]
    save(tmp_path, pd.concat([earlier[0], pairs.assign(bills=7)]), pd.concat([earlier[1], units]))
    outcome, network = read_again(space.graph, "house"), stored(space)
    assert network.at(1)["bills"][0, 1:3].tolist() == [99, 7]
    assert np.isnan(network.at(1)["bills"][0, 3])
    assert network.at(2)["calls"][0, 1] == 2
    assert space.outside(f"{FIRST_TIE} RETURN t.friends") == [(True,)]
    assert "green" in network.variables["party"].categories
    assert "bills of NETWORK_TIE (start_id 1, end_id 2, period 1) is 99.0, and 7.0 in the file" in outcome.notes[-1]


def test_what_the_files_withdraw_stays_if_corrected_and_is_retired_if_annotated(space, tmp_path):
    pairs, units = add_house(space)
    space.outside(f"{FIRST_TIE} SET t.bills = [99] + t.bills[1..]")
    space.outside("MATCH (u:NetworkUnit {id: 3}) CREATE (u)-[:BORN_IN]->(:Town)")
    gone = [1, 3, 4]
    left = pairs[~pairs["member1"].isin(gone) & ~pairs["member2"].isin(gone)]
    save(tmp_path, left, units[~units["member"].isin(gone)])
    read_again(space.graph, "house")
    assert stored(space).at(1).units.tolist() == [1, 2, 5, 6]
    assert stored(space).at(1)["bills"][0, 1] == 99
    assert space.outside("MATCH (u:NetworkUnit) WHERE u.id IN [3, 4] RETURN u.id, u:Retired") == [(3, True)]
    save(tmp_path, pairs, units)
    read_again(space.graph, "house")
    assert space.outside("MATCH (u:NetworkUnit)-[:BORN_IN]->() RETURN u.id, u:Retired") == [(3, False)]


def test_removing_a_network_leaves_the_graph_as_it_was(space):
    space.api.add_network("other", *legislature_frames(4, 2))
    before = space.dump()
    add_house(space)
    with pytest.raises(WestphaliaError, match="Did you mean house"):
        space.api.remove_network("ho_use")
    space.api.remove_network("House")
    assert space.dump() == before


def test_removing_a_network_keeps_what_the_user_put_on_it(space):
    add_house(space)
    space.outside(f"{FIRST_TIE} SET t.note = 'rivals'")
    space.outside("MATCH (u:NetworkUnit {id: 1}) SET u.position = 'whip'")
    space.outside("MATCH (p:NetworkPeriod {period: 1}) SET p.name = 'first'")
    space.api.remove_network("house")
    assert space.outside("MATCH (x:Retired) RETURN collect(x.position), collect(x.name)") == [(["whip"], ["first"])]
    assert space.outside("MATCH (a:Retired)-[t]->(b:Retired) RETURN a.id, b.id, t.note") == [(1, 2, "rivals")]


def test_a_network_and_its_edits_survive_a_backup(space, tmp_path):
    add_house(space)
    space.outside(f"{FIRST_TIE} SET t.bills = [99] + t.bills[1..]")
    before = open_network(space.graph, "house")
    write_backup(space.graph, tmp_path / "backup.zip")
    space.empty_database()
    restore_backup(space.graph, tmp_path / "backup.zip", read_manifest(tmp_path / "backup.zip"))
    after = open_network(space.graph, "house")
    assert_same_network(after.network, before.network)
    assert after.provenance.edits == before.provenance.edits


def test_a_saved_result_names_the_files_and_the_edits_behind_it(space, tmp_path):
    add_house(space)
    space.outside("MATCH (u:NetworkUnitPeriod {id: 2, period: 2}) SET u.age = 20")
    opened = open_network(space.graph, "house")
    save_result(space.graph, opened, MethodResult(summary="Nothing."), tmp_path / "out", "fit", {"formula": "y ~ x"})
    manifest = json.loads((tmp_path / "out/run.manifest.json").read_text())
    assert manifest["options"] == {"on": "house", "formula": "y ~ x", "seed": 0}
    assert [table["name"] for table in manifest["your_tables"].values()] == ["pairs.csv", "units.csv"]
    assert manifest["edits"]["listed"] == [
        {"where": "NetworkUnitPeriod (id 2, period 2)", "change": "changed", "values": {"age": 20}}
    ]
