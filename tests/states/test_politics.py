"""What events, crises and spells in office say of a year."""

from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

from tests.support import history, member, spell
from westphalia import schema
from westphalia.schema.table import ARROW_TYPES
from westphalia.states.catalogue import ColumnCatalogue
from westphalia.states.leader_panel import leader_panel
from westphalia.states.network import StateNetwork
from westphalia.states.panel import Design
from westphalia.states.state_panel import choose_state_columns
from westphalia.states.years import Years

NAN = np.nan
MEMBERS = [member(2, 2000, 2005), member(20, 2000, 2005)]


def of_the_pair(world, name):
    return [snapshot[name][0, 1] for snapshot in StateNetwork(world)]


def event(actor, target, first, last, confrontation=1, deaths=0):
    losses = {
        "actor_deaths_min": 0,
        "actor_deaths_max": 0,
        "target_deaths_min": deaths,
        "target_deaths_max": 2 * deaths,
    }
    return spell(actor, target, first, last, confrontation=confrontation, hostility=4 if deaths else 2, **losses)


@pytest.fixture
def confrontations():
    events = [event(2, 20, 2000, 2000), event(20, 2, 2002, 2003, deaths=5), event(2, 20, 2002, 2002, deaths=1)]
    return history(MEMBERS, {"mic": Years(2000, 2004)}, ACTED_AGAINST=[*events, event(20, 2, 2004, 2004, 2)])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("mic_onset", [1, 0, 0, 0, 1, NAN]),
        ("mic_ongoing", [1, 0, 1, 1, 1, NAN]),
        ("mic_fatal_onset", [1, 0, 0, 0, 0, NAN]),
        ("mic_hostility", [2, 0, 4, 4, 2, NAN]),
        ("mic_deaths_min", [0, 0, 6, 0, 0, NAN]),
        ("mic_deaths_max", [0, 0, 12, 0, 0, NAN]),
    ],
)
def test_events_in_either_direction_make_up_a_pairs_years(confrontations, name, values):
    np.testing.assert_array_equal(of_the_pair(confrontations, name), values)


@pytest.mark.parametrize(("name", "year", "delay"), [("mic_fatal_onset", 2000, 3), ("mic_deaths_min", 2002, 1)])
def test_deaths_are_not_known_before_the_fighting_ends(confrontations, name, year, delay):
    snapshot = StateNetwork(confrontations).at(year)
    assert [np.isnan(snapshot.settled(name, within)[0, 1]) for within in (delay - 1, delay)] == [True, False]


@pytest.mark.parametrize(
    ("name", "values"), [("crisis_onset", [0, 1, 0, 1, NAN, NAN]), ("crisis_ongoing", [0, 1, 1, 1, NAN, NAN])]
)
def test_a_crisis_that_outlasts_the_data_makes_no_later_year_known(name, values):
    crises = [spell(2, 20, 2001, 2002), spell(2, 20, 2003, 2004)]
    np.testing.assert_array_equal(
        of_the_pair(history(MEMBERS, {"icb": Years(2000, 2003)}, IN_CRISIS_WITH=crises), name), values
    )


def table(element, rows):
    fields = {column.name: ARROW_TYPES[column.kind] for column in (*element.address, *element.properties)}
    return pa.Table.from_pylist(rows, pa.schema(fields))


def term(leader, ccode, first, last, **more):
    days = {"start_date": first, "end_date": last, "from_year": first.year, "to_year": last.year}
    return {"start_leader_id": leader, "end_ccode": ccode, "entry": "regular", **days, **more}


def entry(dispute, day, precision="day", side="A"):
    return {"start_ccode": 2, "end_id": dispute, "from_year": day.year, "start_date": day} | {
        "start_precision": precision,
        "side": side,
        "originator": True,
    }


@pytest.fixture
def governed():
    """State 2 has two changes of leader, and the leader of 260 carries on in 255."""
    members = [
        member(2, 2000, 2003),
        (260, date(2000, 1, 1), date(2001, 6, 30)),
        (255, date(2001, 7, 1), date(2003, 12, 31)),
    ]
    entries = [
        entry(1, date(2001, 3, 10)),
        entry(2, date(2001, 1, 1), "month", "B"),
        entry(3, date(2003, 5, 1), "month"),
    ]
    world = history(members, PARTY_TO=entries)
    terms = [
        term("ada", 2, date(1990, 12, 31), date(2001, 3, 10), exit="irregular"),
        term("bo", 2, date(2001, 3, 10), date(2003, 5, 15), entry="irregular"),
        term("cy", 2, date(2003, 5, 15), date(2003, 12, 31), ongoing=True),
        term("di", 260, date(1995, 12, 31), date(2001, 6, 30)),
        term("di", 255, date(2001, 7, 1), date(2003, 12, 31), continues=True, ongoing=True),
    ]
    people = [{"leader_id": name, "name": name, "born": 1950} for name in ("ada", "bo", "cy", "di")]
    tables = {"LED": table(schema.relationship("LED"), terms), "Leader": table(schema.node("Leader"), people)}
    return replace(world, tables=world.tables | tables)


@pytest.fixture
def panel(governed):
    columns = choose_state_columns(ColumnCatalogue(governed.state_properties), ["year"])
    return leader_panel(governed, columns, Design()).table.to_pandas().set_index(["ccode", "year", "leader"])


def test_a_year_with_a_change_has_a_row_for_each_leader(panel):
    assert panel.loc[2, 2001][["days_in_office", "is_new", "leaves_office"]].to_numpy().tolist() == [
        [69, 0, 1],
        [297, 1, 0],
    ]


def test_how_a_spell_ends_is_not_told_in_its_earlier_years(panel):
    assert panel.xs("ada", level="leader")["exit"].fillna("").tolist() == ["", "irregular"]


def test_a_dispute_on_the_day_of_a_handover_is_the_successors(panel):
    assert panel.loc[2, 2001][["mids_entered", "mids_initiated"]].to_numpy().tolist() == [[1, 0], [1, 1]]


def test_a_dispute_without_a_day_in_the_month_of_a_handover_leaves_both_counts_missing(panel):
    assert panel.loc[2, 2003]["mids_entered"].isna().tolist() == [True, True]


def test_unification_neither_ends_a_spell_nor_restarts_its_tenure(panel):
    rows = panel.xs(("di", 2001), level=("leader", "year"))
    assert rows[["tenure", "is_new", "leaves_office"]].round(1).to_numpy().tolist() == [[6, 0, 0], [5.5, 0, 0]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("leader_tenure", [10, 0.8, 1.8, 0.6]),
        ("leader_age", [50, 51, 52, 53]),
        ("leader_irregular_entry", [0, 1, 1, 0]),
    ],
)
def test_a_states_columns_are_those_of_the_years_last_leader(governed, name, values):
    assert [snapshot[name][0] for snapshot in StateNetwork(governed)] == pytest.approx(values, abs=0.05)
