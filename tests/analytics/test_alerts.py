from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.months import THREATS, monthly_history, store_months, whole_months
from tests.support import member
from westphalia.analytics.alerts import AlertOptions, latest_alerts
from westphalia.errors import WestphaliaError
from westphalia.pipeline.job import Job

MEMBERS = [member(code, 2017, 2020) for code in (2, 20, 40, 41)]
PAST = whole_months("2019-01", "2019-12")
ALL = PAST | {202001: 1.0}


def steady(a, b, value, months=PAST):
    return [(a, b, month, value) for month in months]


def latest(rows, observed=ALL, series=THREATS, members=MEMBERS, **options):
    history = monthly_history(members, rows, observed, series)
    return latest_alerts(history, AlertOptions(series=("hostility",), **options))[0]


def pairs(alerts):
    return list(zip(alerts.pairs["ccode1"], alerts.pairs["ccode2"], strict=True))


def test_a_rise_goes_before_a_large_volume_and_before_a_first_small_event():
    rows = [*steady(2, 20, 5000), (2, 20, 202001, 5100), *steady(41, 40, 10), (41, 40, 202001, 200), (2, 40, 202001, 2)]
    assert pairs(latest(rows)) == [(40, 41), (2, 20), (2, 40)]


def test_a_pair_that_is_as_ever_or_calmer_is_not_listed():
    assert pairs(latest([*steady(2, 20, 50, ALL), *steady(2, 40, 50), (2, 40, 202001, 3)])) == []


def test_the_two_directions_count_together():
    assert latest([(2, 20, 202001, 3), (20, 2, 202001, 4)]).pairs["value"].tolist() == [7]


def test_days_that_were_not_observed_are_not_quiet_ones():
    observed = ALL | dict.fromkeys(range(201901, 201907), 0.1) | {202001: 0.5}
    as_ever = [(2, 20, month, 1000 * share) for month, share in observed.items()]
    assert pairs(latest(as_ever, observed)) == []
    alerts = latest([*as_ever[:-1], (2, 20, 202001, 900)], observed)
    assert alerts.pairs["expected"].tolist() == pytest.approx([500], abs=0.1)
    assert "50% of its days" in alerts.notes[0]


def test_a_mean_is_not_expected_to_be_smaller_for_fewer_days():
    mean = replace(THREATS, adds_up=False)
    assert pairs(latest(steady(2, 20, 50, ALL), ALL | {202001: 0.2}, mean)) == []


def test_a_new_state_has_no_quiet_past():
    members = [*MEMBERS[:3], (41, date(2019, 11, 1), date(2020, 12, 31))]
    assert pairs(latest(steady(2, 41, 100, [201911, 201912, 202001]), members=members)) == []


@settings(max_examples=20)
@given(st.lists(st.integers(0, 50), min_size=3, max_size=3), st.integers(0, 10_000))
def test_neither_a_later_month_nor_one_over_a_year_ago_changes_an_alert(values, other):
    rows = [(2, 20, 201905, values[0]), (2, 20, 202001, values[1]), (2, 40, 202001, values[2])]
    history = monthly_history(
        MEMBERS, [*rows, *steady(2, 20, other, [201812, 202002])], whole_months("2018-12", "2020-02")
    )
    january = latest_alerts(history, AlertOptions(series=("hostility",)))[1]
    assert january.pairs.equals(latest(rows).pairs)


def test_a_series_with_both_signs_is_watched_only_once_the_hostile_one_is_named():
    rows = [(2, 20, 202001, -40), (2, 40, 202001, 90)]
    with pytest.raises(WestphaliaError, match="--negative"):
        latest(rows)
    assert pairs(latest(rows, hostile={"hostility": "negative"})) == [(2, 20)]


def test_pairs_without_an_earlier_value_are_counted_where_no_row_is_no_zero():
    alerts = latest([*steady(2, 20, 1), (2, 20, 202001, 9), (2, 40, 202001, 90)], series=replace(THREATS, fill=None))
    assert pairs(alerts) == [(2, 20)]
    assert "want of any earlier value: 1 pair" in alerts.notes[0]


def test_a_refresh_stores_the_alerts_and_announces_only_the_new_ones(space):
    space.load("states")
    job, watched = Job(analyses=("alerts",), publish=True), {"alerts": {"series": ["hostility"]}}
    rows = [*steady(750, 770, 2), (750, 770, 202001, 60)]
    store_months(space.graph, rows, ALL)
    assert space.do(job, analyses=watched)["alerts"].news[["month", "value"]].to_numpy().tolist() == [[1, 60]]

    store_months(space.graph, [*rows, (2, 20, 202002, 30)], ALL | {202002: 1.0})
    outcomes = space.do(job, analyses=watched)
    assert outcomes["alerts"].news[["month", "ccode1"]].to_numpy().tolist() == [[2, 2]]
    stored = "MATCH (a)-[x:ALERT]->(b) RETURN x.month, a.ccode, b.ccode, x.rank ORDER BY x.month"
    assert space.outside(stored) == [(202001, 750, 770, 1), (202002, 2, 20, 1)]
    assert outcomes["publish"].state == "done"

    asked = space.run("alerts", "--series", "threats", "--month", "2020-01")
    assert "In 2020-01, threats rose most for" in asked.stdout
    assert "foretell nothing" in asked.stdout
    for month, message in (("2019-01", "year before"), ("2021-01", "no month in 2021-01"), ("May", "Write a month")):
        with pytest.raises(WestphaliaError, match=message):
            space.api.alerts(month, series="threats")
