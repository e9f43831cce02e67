from datetime import date

import pytest

from tests.support import spell
from westphalia.errors import WestphaliaError
from westphalia.states.days import PairRecord, daily_series
from westphalia.states.years import Years

COVERED = {"alliances": Years(1900, 2003), "disputes": Years(1900, 2010)}
UNDATED = dict.fromkeys(
    ("start_date", "end_date", "start_month", "end_month", "ongoing", "start_precision", "end_precision")
)


def members(*years, joins=None):
    def row(ccode, year):
        first = joins if joins and (ccode, year) == (2, joins.year) else date(year, 1, 1)
        return {"ccode": ccode, "year": year, "start_date": first, "end_date": date(year, 12, 31)}

    return [(row(1, year), row(2, year)) for year in years]


def dated(first, last, **changed):
    days = {"start_date": first, "end_date": last, "start_month": first.month, "end_month": last.month}
    return UNDATED | spell(1, 2, first.year, last.year, **days) | changed


def days_with(sign, years=(2000, 2001), alliances=(), disputes=(), joins=None):
    series = daily_series(PairRecord(("A", "B"), members(*years, joins=joins), alliances, disputes, COVERED))
    return series.days[series.signs == sign].tolist()


def test_a_dispute_wins_over_an_alliance_and_both_include_their_last_day():
    spells = {
        "alliances": [dated(date(2000, 12, 30), date(2001, 1, 2))],
        "disputes": [dated(date(2001, 1, 1), date(2001, 1, 1))],
    }
    assert days_with(1, **spells) == [date(2000, 12, 30), date(2000, 12, 31), date(2001, 1, 2)]
    assert days_with(-1, **spells) == [date(2001, 1, 1)]


def test_the_days_are_those_on_which_both_are_members_and_both_sources_have_data():
    days = days_with(0, (2000, 2003, 2004), joins=date(2000, 12, 30))
    assert (days[:3], days[-1]) == ([date(2000, 12, 30), date(2000, 12, 31), date(2003, 1, 1)], date(2003, 12, 31))


@pytest.mark.parametrize(
    ("changed", "first", "last"),
    [
        ({"start_date": None, "end_date": None}, date(2000, 2, 1), date(2000, 2, 29)),
        (UNDATED, date(2000, 1, 1), date(2000, 12, 31)),
        ({"to_year": 2001}, date(2000, 2, 10), date(2001, 12, 31)),
    ],
)
def test_a_spell_without_its_day_is_taken_at_the_longest(changed, first, last):
    days = days_with(1, alliances=[dated(date(2000, 2, 10), date(2000, 2, 12), **changed)])
    assert (days[0], days[-1]) == (first, last)


@pytest.mark.parametrize(
    ("last", "changed", "vague"),
    [
        (date(2000, 2, 29), {"end_precision": "day"}, 0),
        (date(2000, 2, 29), {"end_precision": "month"}, 1),
        (date(2000, 12, 31), {"end_precision": "year", "end_month": None}, 1),
        (date(2000, 12, 31), {"end_precision": "year", "end_month": None, "ongoing": True}, 0),
        (date(2000, 2, 20), {"end_precision": "month"}, 0),  # A user has supplied the day.
    ],
)
def test_a_date_that_stands_in_for_an_unknown_day_makes_its_spell_vague(last, changed, vague):
    alliance = dated(date(2000, 2, 10), last, **changed)
    series = daily_series(PairRecord(("A", "B"), members(2000), [alliance], [], COVERED))
    assert series.vague_spells == vague
    assert series.days[series.signs == 1][-1] == last


@pytest.mark.parametrize(
    ("years", "message"), [((), "never members on the same day"), ((2005,), "alliances cover 1900–2003")]
)
def test_a_pair_without_common_days_gets_a_clear_answer(years, message):
    with pytest.raises(WestphaliaError, match=message):
        days_with(0, years)
