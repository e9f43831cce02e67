from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from westphalia.ingest.spells import dated_spells, overlap, with_dates

periods = st.lists(st.dates(date(1990, 1, 1), date(1991, 12, 31)), min_size=2, max_size=2).map(sorted)


def spells(*parts, still_open=False):
    rows = pd.DataFrame([parts], columns=list("abcdef"))
    return dated_spells("file", rows, ("a", "b", "c"), ("d", "e", "f"), pd.Series([still_open]), 2018)


@given(periods, periods)
def test_the_overlap_is_the_days_that_both_spells_have(one, other):
    common = overlap(*(spells(*first.timetuple()[:3], *last.timetuple()[:3]) for first, last in (one, other)))
    days = pd.date_range(*one).intersection(pd.date_range(*other))
    assert common[["start_date", "end_date"]].to_numpy().tolist() == ([[days[0], days[-1]]] if len(days) else [])


def test_an_unknown_day_may_be_any_day_of_its_month():
    vague = spells(1990, 1, 1, 1990, 6, float("nan"))
    assert len(overlap(vague, spells(1990, 6, 30, 1995, 1, 1))) == 1
    assert len(overlap(vague, spells(1990, 7, 1, 1995, 1, 1))) == 0


@pytest.mark.parametrize(
    ("end", "still_open", "last_day", "precision"),
    [
        ((1992, 2, 10), False, "1992-02-10", "day"),
        ((1992, 2, float("nan")), False, "1992-02-29", "month"),
        ((1992, float("nan"), float("nan")), False, "1992-12-31", "year"),
        ((0, 0, 0), True, "2018-12-31", "year"),
    ],
)
def test_a_spell_ends_on_the_last_day_that_it_may_include(end, still_open, last_day, precision):
    spell = spells(1990, 1, 1, *end, still_open=still_open).iloc[0]
    assert spell["end_date"] == pd.Timestamp(last_day)
    assert spell["end_precision"] == precision


@given(st.integers(1815, 2100), st.integers(1, 12))
def test_a_spell_of_one_month_has_all_its_days(year, month):
    spell = with_dates(pd.DataFrame([{"from_year": year, "start_month": month, "to_year": year, "end_month": month}]))
    period = pd.Period(year=year, month=month, freq="M")
    assert spell["start_date"][0] == period.start_time
    assert spell["end_date"][0] == period.end_time.normalize()


def test_a_tie_is_ongoing_only_if_both_memberships_are():
    staying, leaving = spells(1990, 1, 1, 0, 0, 0, still_open=True), spells(1990, 1, 1, 2018, 12, 31)
    assert overlap(staying, staying)[["to_year", "ongoing"]].to_numpy().tolist() == [[2018, True]]
    assert overlap(staying, leaving)["ongoing"].tolist() == overlap(leaving, staying)["ongoing"].tolist() == [False]
