from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.months import THREATS, monthly_history, whole_months
from tests.support import member
from westphalia import methods
from westphalia.errors import WestphaliaError
from westphalia.states.catalogue import ColumnCatalogue
from westphalia.states.monthly_network import MonthlyNetwork
from westphalia.states.monthly_panel import choose_monthly_columns, monthly_panel
from westphalia.states.months import select_months, yearly_sum
from westphalia.states.network import StateNetwork
from westphalia.states.panel import Design

MEMBERS = [member(2, 2018, 2020), member(20, 2018, 2020), (40, date(2019, 7, 9), date(2020, 12, 31))]
KEYS = ["ccode1", "ccode2", "year", "month"]


def panel(history, columns=None, level="pair", **design):
    available = ColumnCatalogue(history.state_properties)
    chosen = choose_monthly_columns(history.monthly, available, columns, level, directed=design.get("directed", False))
    built = monthly_panel(history, chosen, level, Design(**design))
    frame = built.table.to_pandas()
    assert built.rows == len(frame)
    return frame.set_index(KEYS if level == "pair" else ["ccode", *KEYS[2:]]), built.notes


@given(
    st.dictionaries(
        st.tuples(st.permutations([2, 20, 40]).map(lambda codes: tuple(codes[:2])), st.integers(202001, 202012)),
        st.integers(1, 99),
        min_size=1,
    )
)
def test_every_value_is_in_its_cell_and_in_the_years_sum(values):
    rows = [(*pair, month, value) for (pair, month), value in values.items()]
    history = monthly_history(MEMBERS, rows, whole_months("2020-01", "2020-12"))
    frame, _ = panel(history, directed=True)
    assert frame["threats"][frame["threats"] > 0].to_dict() == {(a, b, 2020, m % 100): x for a, b, m, x in rows}
    assert (frame["hostility"] == frame["threats"] + frame["threats_reverse"]).all()
    assert yearly_sum(StateNetwork(history).at(2020), "threats").sum() == sum(values.values())


def test_a_state_has_rows_from_the_month_in_which_it_enters():
    frame, _ = panel(monthly_history(MEMBERS, [], whole_months("2019-06", "2019-07")))
    assert frame.index.tolist() == [(2, 20, 2019, 6), (2, 20, 2019, 7), (2, 40, 2019, 7), (20, 40, 2019, 7)]


def test_past_the_state_list_its_last_states_stand_in_and_the_panel_says_so():
    members = [*MEMBERS, (50, date(2018, 1, 1), date(2020, 5, 1))]
    frame, notes = panel(monthly_history(members, [(40, 2, 202302, 5)], whole_months("2023-02", "2023-02")))
    assert frame["threats_reverse"].to_dict() == {(2, 20, 2023, 2): 0, (2, 40, 2023, 2): 5, (20, 40, 2023, 2): 0}
    assert "The state list ends in 2020. Its last states stand in" in notes[0]


def test_a_month_that_was_not_observed_or_only_in_part_is_missing():
    observed = {201901: 1.0, 201903: 0.4, 201904: 0.97}
    history = monthly_history(MEMBERS, [(2, 20, month, 3) for month in observed], observed, provisional_from=201904)
    frame, notes = panel(history)
    assert frame["threats"].fillna(-1).tolist() == [3, -1, -1, 3]
    assert frame["news_days_observed"].tolist() == [1, 0, 0.4, 0.97]
    assert frame["news_provisional"].fillna(-1).tolist() == [0, -1, 0, 1]
    assert "2019-02 to 2019-03" in notes[0]
    assert np.isnan(yearly_sum(StateNetwork(history).at(2019), "threats")).all()


def test_a_networks_notes_are_of_the_months_that_were_chosen():
    observed = {201901: 1.0, 201903: 1.0, 201904: 1.0}
    network = MonthlyNetwork(monthly_history(MEMBERS, [], observed))
    assert "2019-02" in network.between("2019-02:").notes[0]
    assert network.between("2019-03:").notes == ()


@pytest.mark.parametrize("series", [replace(THREATS, fill=None), replace(THREATS, uncovered_states=(40,))])
def test_a_pair_that_the_source_does_not_speak_of_is_missing(series):
    frame, _ = panel(monthly_history(MEMBERS, [(2, 20, 202001, 3)], {202001: 1.0}, series))
    assert frame["threats"].fillna(-1).tolist() == [3, -1, -1]


def test_a_yearly_column_never_tells_of_the_months_own_year():
    history = monthly_history(MEMBERS, [], whole_months("2019-12", "2022-01"), columns=lambda _, year: {"cinc": year})
    frame, notes = panel(history, ["cinc"])
    assert frame["cinc1"].groupby("year").max().fillna(-1).to_dict() == {
        2019: 2018,
        2020: 2019,
        2021: 2020,
        2022: -1,
    }
    assert np.isnan(frame["cinc2"][2, 40, 2019, 12])
    assert "of the year before" in notes[1]
    assert "missing from 2022 on" in notes[-1]


def test_a_series_of_states_gives_state_months_and_both_sides_of_a_pair():
    series = replace(THREATS, name="riots", of_states=True, watched_as="")
    history = monthly_history(MEMBERS, [(20, 20, 202001, 4)], {202001: 1.0}, series)
    assert panel(history, level="unit")[0]["riots"].tolist() == [0, 4, 0]
    assert panel(history)[0][["riots1", "riots2"]].to_numpy().tolist() == [[0, 4], [0, 0], [4, 0]]


def test_a_method_recovers_what_was_planted_in_the_months():
    rng, codes = np.random.default_rng(1), range(2, 22)
    observed = whole_months("2019-01", "2020-12")
    rows = [
        (a, b, month, rng.poisson(np.exp(0.5 * (a % 2)))) for a in codes for b in codes if a != b for month in observed
    ]
    members = [member(code, 2018, 2020) for code in codes]
    history = monthly_history(members, rows, observed, columns=lambda code, _: {"cinc": code % 2})
    network = MonthlyNetwork(history, [StateNetwork(history).variables.find("cinc", "unit")]).as_directed()
    fit = methods.regress(network.between("2019-03:2020"), "threats ~ cinc1 + cinc2", family="poisson")
    assert fit.coefficients["estimate"].tolist() == pytest.approx([0, 0.5, 0], abs=0.06)


@pytest.mark.parametrize(
    ("wanted", "ends"),
    [
        ("2019", "2019-03 2019-12"),
        (2020, "2020-01 2020-06"),
        ("2019-4:", "2019-04 2020-06"),
        (("2019-05", 2019), "2019-05 2019-12"),
    ],
)
def test_months_are_chosen_by_month_or_by_year(wanted, ends):
    chosen = select_months(wanted, pd.period_range("2019-03", "2020-06", freq="M"))
    assert f"{chosen[0]} {chosen[-1]}" == ends


@pytest.mark.parametrize("wanted", ["2019-13", "02/2019", "1:2:3", "2021", "2020-02:2020-01", range(2019, 2022, 2)])
def test_what_names_no_month_is_refused(wanted):
    with pytest.raises(WestphaliaError, match="month"):
        select_months(wanted, pd.period_range("2019-03", "2020-06", freq="M"))
