import random
from collections import Counter
from datetime import date, timedelta

import pandas as pd
import pytest

from tests.ingest.user_tables import INDEX, cells, said, workbook

INDIA_PAKISTAN = {(750, 770, 201901): 3, (750, 770, 201902): 40, (750, 770, 202002): 5}


def by_month(table, name="x"):
    rows = [row for row in table.dataset.tables[0].to_arrow().to_pylist() if row["name"] == name]
    return {
        (row["start_ccode"], row["end_ccode"], month): value
        for row in rows
        for month, value in zip(row["months"], row["values"], strict=True)
    }


def observed(table):
    return table.dataset.months.observed


def three_months(header, *months):
    rows = (f"India;Pakistan;{month};{value}" for month, value in zip(months, INDIA_PAKISTAN.values(), strict=True))
    return " / ".join([f"source;target;{header};x", *rows])


def daily(first, last, without=()):
    days = [day for day in pd.date_range(first, last).strftime("%Y-%m-%d") if day not in without]
    return " / ".join(["source,target,date,x", *(f"India,Pakistan,{day},1" for day in days)])


@pytest.mark.parametrize(
    "spelling",
    [
        ("year;month", "2019;1", "2019;02", "2020;2.0"),
        ("Year;Month", "2019;January", "2019;feb", "2020;Feb."),
        ("year;month;date", "2019;1;01/01/2019", "2019;2;01/02/2019", "2020;2;01/02/2020"),
        ("year;month", "2019;2019-01", "2019;2019-02", "2020;2020-02"),
        ("month", "2019-01", "2019-02", "2020-02"),
        ("MonthYear", "201901", "201902", "202002"),
        ("ym", "2019m1", "2019m2", "2020M02"),
        ("month", "Jan 2019", "February 2019", "Feb-2020"),
        ("period", "1/2019", "02/2019", "2020 Feb"),
        ("time", "2019-01", "2019-02", "2020-02"),
        ("date", "2019-01-01", "2019-02-01T00:00:00Z", "2020-02-01 00:00"),
        ("date", "31/01/2019", "28/02/2019", "29/02/2020"),
        ("date", "1/31/2019", "2/28/2019", "2/29/2020"),
        ("date", "01.01.2019", "01.02.2019", "01.02.2020"),
        ("date", "15jan2019", "15feb2019", "Feb 15, 2020"),
    ],
)
def test_months_in_any_spelling_give_the_same_series(read, spelling):
    assert by_month(read(three_months(*spelling))) == INDIA_PAKISTAN


def test_typed_dates_give_their_months(read):
    days = [date(2019, 1, 1), date(2019, 2, 1), date(2020, 2, 1)]
    frame = pd.DataFrame({"source": "India", "target": "Pakistan", "month": pd.to_datetime(days), "x": [3, 40, 5]})
    book = workbook({"a": [list(frame), *frame.to_numpy().tolist()]})
    stata = read(lambda path: frame.to_stata(path, convert_dates={"month": "tm"}, write_index=False), "a.dta")
    assert by_month(stata) == INDIA_PAKISTAN
    assert by_month(read(frame.to_parquet, "a.parquet")) == INDIA_PAKISTAN
    assert by_month(read(book, "a.xlsx")) == INDIA_PAKISTAN


def test_a_month_that_looks_like_a_season_is_a_month_among_months(read):
    assert list(observed(read(three_months("date", "2001-01", "2001-02", "2001-03")))) == [200101, 200102, 200103]


def test_dates_that_fit_both_orders_need_the_order(read, refusal):
    table = three_months("date", "1/1/2019", "2/1/2019", "2/1/2020")
    assert "--date-order mdy" in refusal(table)
    assert by_month(read(table, date_order="mdy")) == INDIA_PAKISTAN


def test_the_months_that_excel_saves_need_their_century(read, refusal):
    table = three_months("month", "Jan-19", "Feb-19", "Feb-20")
    assert "'Jan-19' has no century" in refusal(table)
    assert by_month(read(table, years="1950:2030")) == INDIA_PAKISTAN


@pytest.mark.parametrize("month", ["2019-13", "2019Q1", "2019", "2019.1", "2019-02-30", "Total"])
def test_what_is_no_month_is_refused_with_its_place(refusal, month):
    table = three_months("month", "2019-01", "2019-02", month)
    assert f"row 4, column month: {month!r} is not a month" in refusal(table)


def test_a_thirteenth_month_is_refused_unless_it_is_declared_missing(read, refusal):
    table = three_months("year;month", "2019;1", "2019;2", "2019;13")
    assert "row 4, column month: '13' is not a month" in refusal(table)
    assert "Left out 1 row: 1 no month." in read(table, missing=["13"]).remarks


def test_a_column_with_another_header_is_named_with_month(read, refusal):
    table = three_months("wave", "201901", "201902", "202002")
    assert "--month COLUMN" in refusal(table, monthly=True)
    assert by_month(read(table, month="wave")) == INDIA_PAKISTAN


def test_a_table_that_can_be_read_by_year_is_yearly_unless_months_are_asked_for(read):
    elections = "country,year,month,x / Peru,2000,4,1 / Peru,2001,4,2 / Chile,2000,1,3"
    assert cells(read(elections), "month") == {(135, 2000): 4, (135, 2001): 4, (155, 2000): 1}
    assert "pass --monthly" in said(read(elections))
    assert by_month(read(elections, monthly=True))[155, 155, 200001] == 3


def test_rows_of_one_year_that_give_different_variables_are_still_joined(read):
    assert read("country,date,x,y / Peru,2000-01-01,1, / Peru,2000-06-01,,2").unit == "state-year"


def test_an_aggregate_is_by_year_unless_months_are_asked_for(read):
    table = read(three_months("year;month", "2019;1", "2019;2", "2020;2"), aggregate="sum")
    assert cells(table, "x") == {(750, 770, 2019): 43, (750, 770, 2020): 5}


def test_days_are_summed_only_when_asked(read, refusal):
    table = daily("2019-01-01", "2019-02-28")
    assert "pass --monthly" in refusal(table)
    assert "both for India and Pakistan in 2019-01" in refusal(table, monthly=True)
    assert by_month(read(table, monthly=True, aggregate="sum")) == {(750, 770, 201901): 31, (750, 770, 201902): 28}


def test_months_cut_short_and_absent_days_lower_the_observed_share(read):
    table = daily("2019-01-22", "2019-04-06", without=["2019-02-03", "2019-02-04"])
    shares = {201901: 10 / 31, 201902: 26 / 28, 201903: 1, 201904: 6 / 30}
    assert observed(read(table, monthly=True, aggregate="sum")) == shares
    assert observed(read(table, monthly=True, aggregate="sum", gaps="quiet")) == dict.fromkeys(shares, 1)


def test_a_few_days_in_a_row_are_daily_data(read):
    table = read(daily("2019-01-30", "2019-02-02"), monthly=True, aggregate="sum")
    assert observed(table) == {201901: 2 / 31, 201902: 2 / 28}


def test_a_column_of_days_beside_year_and_month_shows_the_share_too(read):
    rows = (f"Peru,2019,4,{day},1" for day in range(1, 16))
    table = read(" / ".join(["country,year,month,day,x", *rows]), monthly=True, aggregate="sum")
    assert observed(table) == {201904: 0.5}


def test_a_day_was_observed_if_any_row_of_the_file_has_it(read):
    table = f"{daily('2019-02-01', '2019-02-27')} / Peru,Chile,2019-02-28,1"
    assert observed(read(table, monthly=True, aggregate="sum", where={"source": "India"})) == {201902: 1}


def test_rare_events_cover_whole_months_and_the_years_that_are_named(read):
    coups = "country,date / Peru,2019-02-14 / Chile,2019-04-03"
    options = {"monthly": True, "aggregate": "count"}
    assert observed(read(coups, **options)) == {201902: 1, 201903: 1, 201904: 1}
    assert len(observed(read(coups, years="2018:2019", **options))) == 24
    assert observed(read(coups, gaps="missing", **options)) == {201902: 1 / 28, 201904: 1 / 30}


def test_a_month_without_any_row_is_not_covered_even_with_a_fill(read):
    table = read(three_months("month", "2019-01", "2019-02", "2019-04"), fill=0)
    assert list(observed(table)) == [201901, 201902, 201904]
    assert "no row in them: 2019-03." in said(table)


def test_a_pair_without_a_row_is_missing_unless_it_is_filled(read):
    table = "source,target,month,x / Peru,Chile,2019-01,1 / Peru,Chile,2019-02,1 / Chile,Peru,2019-02,2"
    assert read(table).columns[0].fill is None
    assert "pass --fill 0" in said(read(table))
    assert read(table, fill=0).columns[0].fill == 0
    assert len(by_month(read(table, fill=0))) == 3


def test_a_row_without_a_value_is_not_filled(read):
    table = read("source,target,month,x / Peru,Chile,2019-01,1 / Peru,Chile,2019-02,NA", fill=0)
    assert table.columns[0].fill is None
    assert (135, 155, 201902) not in by_month(table)
    assert by_month(table)[155, 135, 201902] == 0


def test_an_undirected_series_is_stored_both_ways(read):
    table = read("ccode1,ccode2,month,x / 770,750,2019-01,1 / 770,750,2019-02,2")
    assert table.unit == "undirected dyad-month"
    assert by_month(table)[750, 770, 201902] == by_month(table)[770, 750, 201902] == 2


def test_a_state_month_runs_from_the_state_to_itself_and_holds_numbers_only(read):
    table = read("country,month,x,remark / Peru,2019-01,1,calm / Peru,2019-02,2,riots")
    assert [(series.name, series.of_states) for series in table.columns] == [("x", True)]
    assert by_month(table) == {(135, 135, 201901): 1, (135, 135, 201902): 2}


def test_a_column_for_each_country_gives_state_months(read):
    assert by_month(read("month,Peru,Chile / 2019-01,1,2 / 2019-02,3,4"), "mine")[155, 155, 201902] == 4


def test_only_the_last_states_stand_in_after_the_state_list(read):
    table = read("country,month,x / Peru,2024-12,1 / Peru,2026-03,2 / Czechoslovakia,2026-03,3")
    assert by_month(table) == {(135, 135, 202412): 1, (135, 135, 202603): 2}
    assert "The state list ends in 2024." in said(table)


@pytest.mark.parametrize(
    "header",
    [
        "Event Date,Source Name,Source Country,Target Country,Country",
        "Event Date,Actor Name,Actor Country,Recipient Country,Country",
    ],
)
def test_events_of_icews_and_polecat_run_between_the_actors_and_not_from_the_place(read, header):
    table = read(f"{header} / 2019-02-26,Air Force,India,Pakistan,China", monthly=True, aggregate="count")
    assert by_month(table, "mine") == {(750, 770, 201902): 1}


@pytest.mark.parametrize("seed", range(5))
def test_random_events_are_summed_to_their_months(read, seed):
    draw = random.Random(seed)
    form = draw.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y%m%d", "%d %B %Y"])
    rows, sums = ["sender,target,date,x"], Counter()
    for _ in range(200):
        sender, target = draw.sample([2, 135, 155, 750], 2)
        day, value = date(2024, 10, 1) + timedelta(draw.randrange(200)), draw.randint(-5, 5)
        rows.append(f"{sender},{target},{day:{form}},{value}")
        sums[sender, target, day.year * 100 + day.month] += value
    assert by_month(read(" / ".join(rows), monthly=True, aggregate="sum", codes="cow")) == dict(sums)


def test_a_month_before_a_state_entered_goes_to_its_predecessor_or_is_listed(read, monkeypatch):
    monkeypatch.setattr(INDEX, "absent_months", {(679, 199002), (565, 199002)})
    table = read("source,target,month,x / Yemen,India,1990-02,3 / Yemen,India,1990-08,4 / Namibia,India,1990-02,5")
    assert {key: value for key, value in by_month(table).items() if key[1] == 750} == {
        (678, 750, 199002): 3,
        (679, 750, 199008): 4,
    }
    assert table.left_out["cause"].to_list() == ["not a state in that month"]
