"""The shapes of users' tables: events, spells, no year, wide, long, and two header rows."""

from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ingest.user_tables import cells, kinds, said, workbook
from westphalia.ingest import limits

COUPS = "country,ccode,year,month,day,won / Bolivia,145,1970,2,3,1 / Bolivia,145,1970,9,4,2 / Ghana,452,1972,5,6,2"
DEALS = "Recipient,Supplier,Year of order,Item,Value / India,France,2001,radar,10 / India,France,2001,engine,5"


def test_an_event_list_is_refused_with_the_way_to_count_it(read, refusal):
    assert "--aggregate count" in refusal(COUPS)
    assert cells(read(COUPS, aggregate="count")) == {(145, 1970): 2, (452, 1972): 1}


@pytest.mark.parametrize(("how", "value"), [("sum", 3), ("mean", 1.5), ("max", 2), ("min", 1)])
def test_the_numbers_of_a_year_are_aggregated_but_not_its_months_and_days(read, how, value):
    table = read(COUPS, aggregate=how)
    assert list(kinds(table)) == ["won"]
    assert cells(table, "won")[145, 1970] == value


def test_fill_reaches_every_member_in_the_covered_years_and_no_further(read):
    counts = cells(read(COUPS, aggregate="count", fill=0))
    assert [counts.get((145, year)) for year in range(1969, 1974)] == [None, 2, 0, 0, None]
    assert counts[2, 1971] == 0
    assert (540, 1971) not in counts
    assert cells(read(COUPS, aggregate="count", fill=0, years="1960:1980"))[540, 1975] == 0


def test_an_event_of_unknown_size_is_not_filled_with_zero(read):
    deaths = cells(read("country,year,deaths / Mali,2013,NA / Chad,2013,2", aggregate="sum", fill=0), "deaths")
    assert (432, 2013) not in deaths
    assert deaths[2, 2013] == 0


def test_a_wide_table_covers_only_the_years_of_its_columns(read):
    values = cells(read("country,1990,1992 / Chad,,2 / Peru,1,", fill=0))
    assert [values.get((483, year)) for year in (1990, 1991, 1992)] == [0, None, 2]


def test_filled_pairs_keep_their_direction(read):
    one_way = cells(read("sender,target,year / Peru,Chile,2000", aggregate="count", fill=0))
    both_ways = cells(read("ccode1,ccode2,year / 155,135,2000", aggregate="count", fill=0))
    assert [one_way[135, 155, 2000], one_way[155, 135, 2000]] == [1, 0]
    assert [both_ways[135, 155, 2000], both_ways[155, 135, 2000], both_ways[2, 20, 2000]] == [1, 1, 0]


@pytest.mark.parametrize(
    "day",
    ["2013-01-15", "15/01/2013", "1/2/2013", "15 Jan 2013", "20130115", "2013-01-15T20:15:00", "2013Q1", "2013.0"],
)
def test_a_date_in_any_spelling_gives_its_year(read, day):
    table = read(f"country,event_date,deaths / Mali,{day},4 / Mali,2013-06-02,1", aggregate="sum")
    assert cells(table, "deaths") == {(432, 2013): 5}


@pytest.mark.parametrize("year", ["1990-1994", "1990/91", "1990.5", "15/01/13", "199O"])
def test_what_is_not_one_year_is_refused_with_its_place(refusal, year):
    assert f"row 3, column year: {year!r} is not a year" in refusal(f"country,year,x / Mali,1990,1 / Chad,{year},2")


def test_a_year_that_a_workbook_holds_as_a_date_is_a_year(read):
    book = workbook({"a": [["Country", "Year", "x"], ["Chad", date(2022, 1, 1), 9.5]]})
    assert cells(read(book, "a.xlsx"), "x") == {(483, 2022): 9.5}


def test_one_message_names_all_that_a_register_of_deals_needs(read, refusal):
    assert "--year 'Year of order'" in refusal(DEALS)
    assert "--aggregate" in refusal(DEALS)
    assert cells(read(DEALS, year="Year of order", aggregate="sum"), "value") == {(220, 750, 2001): 15}


@given(
    st.lists(st.tuples(st.sampled_from([2, 20, 220]), st.sampled_from([135, 155]), st.integers(1990, 1993)), min_size=1)
)
def test_undirected_events_are_counted_whichever_state_comes_first(read, events):
    rows = [f"{a},{b},{year}" if at % 2 else f"{b},{a},{year}" for at, (a, b, year) in enumerate(events)]
    counts = cells(read(" / ".join(["ccode1,ccode2,year", *rows]), aggregate="count", directed=False))
    assert counts == Counter([*events, *((b, a, year) for a, b, year in events)])


@pytest.mark.parametrize(
    "headers", ["start,end", "styear,endyear", "Start date,End date", "from,to", "year_begin,year_end"]
)
def test_a_spell_holds_in_each_year_in_which_both_were_members(read, headers):
    feuds = cells(read(f"ccode1,ccode2,{headers},feud / 750,770,1990,1993,1 / 130,135,1830,1856,1"), "feud")
    assert [year for first, _, year in feuds if first == 750] == [1990, 1991, 1992, 1993]
    assert [year for first, _, year in feuds if first == 130] == [1854, 1855, 1856]


def test_a_spell_without_values_is_one_and_an_open_one_lasts_as_long_as_the_table(read):
    spells = "country,joined,left / Chad,1990-05-01, / Peru,1991-02-01,1992-03-04 / Mali,1992,1990 / Cuba,,1991"
    table = read(spells, start="joined", end="left")
    assert cells(table) == dict.fromkeys([(483, 1990), (483, 1991), (483, 1992), (135, 1991), (135, 1992)], 1)
    assert table.left_out["row"].to_list() == [4, 5]
    assert (483, 2000) in cells(read(spells, start="joined", end="left", years="1990:2000"))


def test_spells_under_unusual_headers_are_proposed_and_not_assumed(refusal):
    assert "--start signed --end endEstimate" in refusal("ccode1,ccode2,signed,endEstimate / 2,20,1984,2010")


def test_a_table_without_a_year_holds_for_every_year(read):
    landlocked = cells(read("iso3,landlocked / BOL,1 / DEU,0"), "landlocked")
    assert [landlocked[key] for key in [(145, 1848), (145, 2024), (255, 1900), (260, 1970)]] == [1, 1, 0, 0]
    language = cells(read("iso_o,iso_d,x / ARG,CHL,1 / CHL,ARG,1 / BRA,ARG,0", years="2000"), "x")
    assert language == {(160, 155, 2000): 1, (155, 160, 2000): 1, (140, 160, 2000): 0}


def test_a_column_of_years_under_an_unknown_header_is_not_taken_for_a_value(refusal):
    assert "--year Jahr" in refusal("country,Jahr,x / Chad,2000,1")


def test_rows_without_a_year_that_differ_in_a_detail_are_met_with_what_they_share(read, refusal):
    cities = "iso3,area,city,lat,cap / BOL,1098,La Paz,-16.5,2 / BOL,1098,Sucre,-19,1"
    assert "--columns area --aggregate max" in refusal(cities)
    assert cells(read(cities, where={"cap": "1"}), "lat")[145, 2000] == -19


def test_a_table_that_would_grow_too_large_is_refused_before_it_does(refusal, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 100)
    assert "--years" in refusal("iso3,x / BOL,1")


def test_periods_and_totals_are_not_years(read):
    table = read("Country,1989,2024,1989-2024,1990-95,Total / Soviet Union,10,,30,1,1 / Russia,,4,7,1,1")
    assert cells(table) == {(365, 1989): 10, (365, 2024): 4}
    assert "Not read: 1989-2024, 1990-95, Total." in table.remarks


def test_a_table_of_periods_alone_does_not_hold_for_every_year(refusal):
    assert "--rename 'PERIOD=YEAR'" in refusal("Country,1990-1995,1995-2000 / Chad,1,2")


def test_quarters_are_variables_of_their_year(read):
    assert cells(read("Country,2020Q1,2020Q2 / Chad,1,2"), "q2") == {(483, 2020): 2}


def test_a_column_that_a_wide_table_cannot_give_is_refused(refusal):
    assert "no column called 'area'" in refusal("country,gdp_1990,gdp_2000,area / France,1,2,3", columns=["area"])


def test_countries_may_be_the_columns(read):
    rows = [["year", "France", "Peru", "Chad", "World"], [2000, 1.125, "..", 3, 9], [2001, "", 2, "", 9]]
    expected = {(220, 2000): 1.125, (483, 2000): 3, (135, 2001): 2}
    assert cells(read(workbook({"a": rows}), "a.xlsx")) == expected
    assert cells(read(" / ".join(",".join(map(str, row)) for row in rows))) == expected


def test_a_period_can_be_given_a_year(read):
    assert cells(read("Country,1990,1991-92 / Chad,1,2", rename={"1991-92": "1992"})) == {
        (483, 1990): 1,
        (483, 1992): 2,
    }


@pytest.mark.parametrize("corner", [(0, 0), (3, 2)])
@pytest.mark.parametrize(
    "header",
    [
        [["", 1996, 1996, 1998, 1998], ["Country/Territory", "a", "b", "a", "b"]],
        [["Edition", "first", "", "second", ""], ["Year", 1996, "", 1998, ""], ["", "a", "b", "a", "b"]],
        [["Scores"], [], ["Country", 1996, "", 1998, ""], ["", "a", "b", "a", "b"]],
        [["Country", "a", "b", "a", "b"], ["", 1996, 1996, 1998, 1998]],
        [["", "a", "b", "a", "b"], ["country", 1996, 1996, 1998, 1998]],
        [["", "a_1996", "b_1996", "1998 a", "1998 b"]],
    ],
)
def test_years_and_variables_may_share_a_header_in_many_ways(read, header, corner):
    book = workbook({"a": [*header, ["Chad", 7, "C", 6.5, "B"], ["Latvia", "-", "-", 2, "#N/A"]]}, corner=corner)
    table = read(book, "a.xlsx")
    assert cells(table, "a") == {(483, 1996): 7, (483, 1998): 6.5, (367, 1998): 2}
    assert cells(table, "b") == {(483, 1996): "C", (483, 1998): "B"}


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("Country,a, / ,1990,1991 / Chad,1,2", {(483, 1990): 1, (483, 1991): 2}),
        (",1990, / Country,a,b / Chad,1,2", {(483, 1990): 1}),
        ("Country:,all / country,year,a / Chad,1990,1", {(483, 1990): 1}),
        ("Countries / country,1990 a / Chad,1", {(483, 1990): 1}),
        ("country,year,a,b / ,,dollars,dollars / Chad,1990,1,2", {(483, 1990): 1}),
        ("country,year,a,b,c / Chad,1990,state,state,state", {(483, 1990): "state"}),
    ],
)
def test_a_header_is_told_from_titles_units_and_data(read, content, values):
    assert cells(read(content), "a") == values


OUTLOOK = (
    "WEO Country Code\tISO\tWEO Subject Code\tCountry\tUnits\t2019\t2020 / 111\tUSA\tAAA\tUnited States\t$\t1,200.5\t--"
    " / 111\tUSA\tBBB\tUnited States\t%\t3.5\tn/a /  / Source: the Fund\tApril"
)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (OUTLOOK, {}),
        ("country,year,indicator,unit,value / USA,2019,aaa,$,1200.5 / USA,2019,bbb,%,3.5", {}),
        ("country,year,what,amount / USA,2019,aaa,1200.5 / USA,2019,bbb,3.5", {"variable": "what"}),
        ("country,what,2019 / USA,x,1200.5 / USA,bbb,3.5", {"variable": "what", "rename": {"x": "aaa"}}),
    ],
)
def test_a_column_may_name_the_variable(read, content, options):
    table = read(content, **options)
    assert cells(table, "aaa") == {(2, 2019): 1200.5}
    assert cells(table, "bbb") == {(2, 2019): 3.5}


def test_a_column_that_tells_duplicates_apart_is_proposed(refusal):
    assert "--variable what" in refusal("country,year,what,amount / USA,2019,aaa,1 / USA,2019,bbb,3")


def test_events_can_be_counted_by_their_type(read):
    table = read(
        "country,year,type / Chad,2000,riot / Chad,2000,riot / Mali,2000,coup",
        aggregate="count",
        variable="type",
        fill=0,
    )
    assert [cells(table, name)[483, 2000] for name in ("riot", "coup")] == [2, 0]


@pytest.mark.parametrize(
    "headers",
    ["country,partner", "Supplier,Recipient", "reporter_name,partner_name", "Donor country,Recipient country"],
)
def test_usual_headers_of_sender_and_receiver_give_directed_pairs(read, headers):
    assert cells(read(f"{headers},year,aid / France,Mali,1990,80"), "aid") == {(220, 432, 1990): 80}


def test_a_column_called_like_a_receiver_is_one_only_if_it_holds_countries(read):
    assert kinds(read("country,year,source,target / Peru,2000,bank,2")) == {"source": "text", "target": "integer"}


def test_a_second_column_of_countries_is_pointed_out(read):
    assert "--country country --country ally" in said(read("country,ally,year,x / Peru,Chile,2000,2"))


def test_an_empty_row_in_the_other_order_shows_that_pairs_are_directed(read):
    assert cells(read("ccode1,ccode2,year,aid / 2,651,1990,2300 / 651,2,1990,NA"), "aid") == {(2, 651, 1990): 2300}


def test_a_spell_may_stand_in_one_cell(read, refusal):
    table = "country,period,x / Peru,1990-92,1 / Chile,1999–2000,2"
    assert "--start period --end period" in refusal(table)
    spells = cells(read(table, start="period", end="period"), "x")
    assert spells == {(135, 1990): 1, (135, 1991): 1, (135, 1992): 1, (155, 1999): 2, (155, 2000): 2}


def test_a_date_takes_its_century_from_the_years_covered(read, refusal):
    table = "country,date,x / Mali,1/15/13,4 / Mali,02-Jun-68,1"
    assert "--years" in refusal(table)
    assert cells(read(table, years="1950:2020"), "x") == {(432, 2013): 4, (432, 1968): 1}


def test_a_lone_column_of_recipients_holds_the_countries(read):
    assert cells(read("Recipient,1991,1992,Total / India,1,2,3")) == {(750, 1991): 1, (750, 1992): 2}


@pytest.mark.parametrize("headers", ["donor,country", "claimant,defendant"])
def test_these_headers_say_who_acts_on_whom(read, headers):
    assert cells(read(f"{headers},year,x / France,Mali,2000,1"), "x") == {(220, 432, 2000): 1}
