from dataclasses import replace
from datetime import date
from itertools import permutations

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import history, member, spell
from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.schema.elements import Series
from westphalia.states.catalogue import ColumnCatalogue
from westphalia.states.panel import Design, dyad_panel
from westphalia.states.state_panel import choose_state_columns, state_panel
from westphalia.states.years import Years

CATALOGUE = ColumnCatalogue({known.name: known for known in schema.STATE_YEAR.properties}, {})
TWO = [member(1, 2000, 2005), member(2, 2000, 2005)]


def panel(world, *names, **design):
    columns = CATALOGUE.dyad_columns(names, directed=design.get("directed", False))
    return dyad_panel(world, columns, Design(**design))


def column(world, name, **design):
    return panel(world, name, **design).table[name].to_pylist()


@st.composite
def worlds(draw):
    """Four states that come and go, with disputes among them."""
    days = st.lists(
        st.dates(date(2000, 1, 1), date(2007, 12, 31)), min_size=2, max_size=4, unique_by=lambda day: day.year
    )
    members = []
    for ccode in range(1, 5):
        marks = sorted(draw(days))
        members += [(ccode, *marks[at : at + 2]) for at in range(0, len(marks) - 1, 2)]
    episodes = st.tuples(st.permutations(range(1, 5)), st.integers(2000, 2007), st.integers(0, 2))
    return members, [
        spell(*order[:2], first, first + length) for order, first, length in draw(st.lists(episodes, max_size=8))
    ]


@given(worlds())
def test_rows_onsets_and_peace_years_equal_a_count_by_hand(drawn):
    members, disputes = drawn
    expected = {}
    for a, b in permutations(range(1, 5), 2):
        own = [each for each in disputes if {each["start_ccode"], each["end_ccode"]} == {a, b}]
        peace = 0
        for year in range(2000, 2008):
            spans = [(one, other) for one in members for other in members if (one[0], other[0]) == (a, b)]
            if any(max(x[1], y[1], date(year, 1, 1)) <= min(x[2], y[2], date(year, 12, 31)) for x, y in spans):
                ongoing = any(each["from_year"] <= year <= each["to_year"] for each in own)
                expected[a, b, year] = [any(each["from_year"] == year for each in own), ongoing, peace]
                peace = 0 if ongoing else peace + 1
    table = panel(
        history(members, IN_DISPUTE_WITH=disputes), "mid_onset", "mid_ongoing", "peace_years", directed=True
    ).table
    rows = [list(row.values()) for row in table.to_pylist()]
    assert {tuple(row[:3]): row[5:] for row in rows} == expected
    assert len(rows) == len(expected)


@given(worlds())
def test_a_lagged_covariate_is_the_same_pairs_value_a_year_earlier(drawn):
    members, spells = drawn
    borders = [each | {"type": each["to_year"] % 5 + 1} for each in spells]
    world = history(members, columns=lambda ccode, year: {"cinc": ccode / year}, CONTIGUOUS=borders)
    now, lagged = (panel(world, "contiguity", "cinc", lag=lag).table.to_pandas() for lag in (False, True))
    keys = ["ccode1", "ccode2", "year"]
    expected = now[keys].merge(now.assign(year=now["year"] + 1), how="left")
    values = [*keys, "contiguity", "cinc1", "cinc2"]
    pd.testing.assert_frame_equal(lagged[values], expected[values], check_dtype=False)


def test_a_year_that_the_source_does_not_cover_is_missing_and_not_zero():
    world = history(TWO, {"dyadic_disputes": Years(1816, 2003)}, IN_DISPUTE_WITH=[spell(1, 2, 2001, 2001)])
    assert column(world, "mid_onset") == [0, 1, 0, 0, None, None]
    assert column(world, "peace_years") == [0, 1, 0, 1, None, None]
    assert "dyadic_disputes 1816–2003" in panel(world, "mid_onset").notes[0]


def test_peace_years_are_counted_before_the_years_are_cut_and_are_never_lagged():
    assert column(history(TWO), "peace_years", years="2004:", lag=True) == [4, 5]


def test_the_closest_contiguity_of_a_year_wins():
    borders = [spell(1, 2, 2001, 2002, type=4), spell(1, 2, 2002, 2003, type=1)]
    assert column(history(TWO, CONTIGUOUS=borders), "contiguity") == [0, 4, 1, 1, 0, 0]


def test_relevance_carries_the_last_contiguity_forward_and_says_so():
    world = history(
        [*TWO, member(3, 2000, 2005)], {"contiguity": Years(1816, 2003)}, CONTIGUOUS=[spell(1, 2, 2002, 2003, type=5)]
    )
    result = panel(world, "contiguity", relevant=True)
    assert result.table["year"].to_pylist() == [2002, 2003, 2004, 2005]
    assert result.table["contiguity"].to_pylist() == [5, 5, None, None]
    assert any("carries" in note for note in result.notes)


def test_a_non_aggression_pact_is_no_alliance_and_defence_can_be_one_way():
    guarantee = spell(1, 2, 2005, 2005, defense=True, nonaggression=False, defenders=[1])
    world = history(TWO, ALLIED_WITH=[guarantee], NONAGGRESSION_WITH=[spell(1, 2, 2004, 2004)])
    table = panel(world, "allied", "nonaggression", "defense", "defends", years="2004:", directed=True).table
    assert [list(row.values())[5:] for row in table.to_pylist()] == [
        [0, 1, 0, 0],
        [0, 1, 0, 0],
        [1, 0, 1, 1],
        [1, 0, 1, 0],
    ]


def test_an_obligation_that_the_source_does_not_code_is_missing():
    world = history(TWO, ALLIED_WITH=[spell(1, 2, 2005, 2005, source="cow", defense=True)])
    assert column(world, "offense", years="2004:") == [None, None]


def test_shared_igos_count_full_members_and_are_missing_without_a_row():
    seats = [
        {"start_ccode": ccode, "end_code": code, "from_year": 2000, "to_year": 2005, "status": status}
        for ccode, code, status in [(1, "A", "full"), (2, "A", "full"), (1, "B", "full"), (2, "B", "observer")]
    ]
    world = history(
        TWO, columns=lambda ccode, year: {"igos_unknown": None if (ccode, year) == (2, 2005) else 0}, MEMBER_OF=seats
    )
    assert column(world, "shared_igos", years="2004:") == [1, None]


def test_a_lagged_state_panel_does_not_reach_across_an_absence():
    world = history([member(1, 2000, 2001), member(1, 2004, 2005)], columns=lambda _, year: {"milper": year})
    assert state_panel(
        world, [CATALOGUE.properties["year"], CATALOGUE.properties["milper"]], Design(lag=True)
    ).table.to_pydict() == {
        "year": [2000, 2001, 2004, 2005],
        "milper": [None, 2000, None, 2004],
    }


def test_a_centrality_is_a_column_of_both_panels_and_is_lagged_like_its_tie():
    world = history([*TWO, member(3, 2000, 2005)], ALLIED_WITH=[spell(1, 2, 2004, 2005), spell(1, 3, 2005, 2005)])
    columns = choose_state_columns(CATALOGUE, ["degree_allied"])
    assert state_panel(world, columns, Design(years=2005)).table["degree_allied"].to_pylist() == [2, 1, 1]
    assert state_panel(world, columns, Design(years=2005, lag=True)).table["degree_allied"].to_pylist() == [1, 1, 0]
    assert column(world, "max_degree_allied", years=2005) == [2, 2, 1]


def test_a_users_series_goes_before_a_column_of_ours_that_a_later_release_gave_the_same_name():
    mine = Series("war_onset", "float", "Mine", owner="user:mine", symmetric=True)
    (chosen,) = ColumnCatalogue(CATALOGUE.properties, {mine.name: mine}).dyad_columns(["war_onset"], directed=False)
    assert chosen.meaning == "Mine"


def test_alliance_similarity_is_one_less_twice_the_distance_of_the_portfolios_over_its_maximum():
    treaties = [spell(1, 2, 2005, 2005, defense=True), spell(2, 3, 2005, 2005, consultation=True)]
    world = history([*TWO, member(3, 2000, 2005)], ALLIED_WITH=treaties)
    # The portfolios are (3, 3, 0), (3, 3, 1) and (0, 1, 3).
    assert column(world, "alliance_similarity", years=2005) == pytest.approx([1 - 2 / 9, 1 - 16 / 9, 1 - 14 / 9])


def test_trade_dependence_is_the_lower_share_of_gdp():
    world = history(TWO, columns=lambda ccode, _: {"ny_gdp_pcap_cd": 100.0 * ccode, "population": 1e6})
    flows = [(1, 2, 3.0), (2, 1, 7.0)]
    rows = [
        {"start_ccode": a, "end_ccode": b, "name": "trade", "years": [2005], "values": [flow]} for a, b, flow in flows
    ]
    world = replace(world, tables={**world.tables, "DYAD_SERIES": pa.Table.from_pylist(rows)})
    assert column(world, "trade_dependence", years="2004:") == [None, 0.05]


def test_a_fatal_dispute_of_several_years_ends_the_years_since_one():
    world = history(TWO, IN_DISPUTE_WITH=[dispute(1, 2001, 2003, fatality=3)])
    assert column(world, "years_since_fatal_onset") == [0, 1, 0, 1, 2, 3]


def test_a_misspelt_column_gets_a_suggestion():
    with pytest.raises(WestphaliaError, match="Did you mean peace_years"):
        CATALOGUE.dyad_columns(["peaceyears"], directed=False)


def dispute(number, first, last, originators=True, level=3, fatality=0):
    levels = [level] * (last - first + 1)
    return spell(
        1, 2, first, last, dispute=number, originators=originators, hostility_by_year=levels, fatality=fatality
    )


@pytest.mark.parametrize(
    ("rival", "chosen"),
    [
        (dispute(1, 2000, 2003, level=5), 5),
        (dispute(1, 2002, 2002, originators=False, level=5), 5),
        (dispute(9, 2002, 2002, level=4), 9),
        (dispute(1, 2002, 2002), 1),
    ],
)
def test_a_year_is_stood_for_by_an_onset_then_originators_then_hostility_then_number(rival, chosen):
    world = history(TWO, IN_DISPUTE_WITH=[dispute(5, 2002, 2002), rival])
    assert column(world, "dispute", years=2002) + column(world, "mid_count", years=2002) == [chosen, 2]


def test_joiners_and_ongoing_years_can_be_dropped_without_touching_peace_years():
    world = history(TWO, IN_DISPUTE_WITH=[dispute(1, 2000, 2001), dispute(2, 2003, 2003, originators=False)])
    table = panel(world, "peace_years", drop_joiners=True, drop_ongoing=True).table
    assert (table["year"].to_pylist(), table["peace_years"].to_pylist()) == ([2000, 2002, 2004, 2005], [0, 0, 0, 1])


def test_a_fatal_onset_counts_later_deaths_and_is_missing_where_they_are_unknown():
    world = history(TWO, IN_DISPUTE_WITH=[dispute(1, 2000, 2001, fatality=3), dispute(2, 2003, 2003, fatality=None)])
    assert column(world, "fatal_onset") == [1, 0, 0, None, 0, 0]


def test_hostility_is_missing_in_the_years_that_are_not_coded():
    partly_coded = dispute(1, 2000, 2003) | {"hostility_by_year": [None, 4, 3]}
    assert column(history(TWO, IN_DISPUTE_WITH=[partly_coded]), "hostility") == [None, 4, 3, None, 0, 0]


@pytest.mark.parametrize(("level", "of_year"), [(3, None), (4, 4)])
def test_beside_a_dispute_that_is_not_coded_only_a_use_of_force_gives_the_years_hostility(level, of_year):
    disputes = [dispute(1, 2000, 2003) | {"hostility_by_year": [4]}, dispute(2, 2002, 2002, level=level)]
    assert column(history(TWO, IN_DISPUTE_WITH=disputes), "hostility", years=2002) == [of_year]


def test_a_panel_with_polity2_says_that_it_is_state_2s_score():
    world = history(TWO, columns=lambda ccode, year: {"polity": ccode})
    assert "polity2 is state 2's score" in " ".join(panel(world, "polity").notes)
    assert "polity2" not in " ".join(panel(world, "min_polity").notes)


def test_a_users_dispute_after_the_coverage_brings_no_invented_values():
    world = history(TWO, {"dyadic_disputes": Years(1816, 2002)}, IN_DISPUTE_WITH=[spell(1, 2, 2005, 2005, hostility=5)])
    assert [column(world, name, years=2005) for name in ("hostility", "initiator", "peace_years")] == [
        [5],
        [None],
        [None],
    ]


def test_a_weak_link_is_missing_if_either_state_is_and_a_distance_is_along_the_globe():
    def columns(ccode, year):
        place = [179.5 if ccode == 1 else -179.5, 0]
        return {
            "democracy": None if (ccode, year) == (1, 2005) else ccode / 10,
            "cinc": ccode / 10,
            "capital_location": place,
        }

    table = panel(
        history(TWO, columns=columns), "min_democracy", "capability_ratio", "capital_distance", years="2004:"
    ).table
    assert [list(row.values())[5:] for row in table.to_pylist()] == [[0.1, 0.5, 111.2], [None, 0.5, 111.2]]
