"""Which state a row of a user's table is about."""

import pytest

from tests.ingest.user_tables import cells, said

POLITY = "ccode,country,year,x / 2,United States,2015,1 / 341,Kosovo,2015,3 / 348,Montenegro,2015,4 / 364,USSR,1960,7"


@pytest.mark.parametrize(
    "content",
    [
        POLITY,
        "ccode,country,year,x / 525,South Sudan,2015,5 / 626,Sudan-North,2015,6 / 2,United States,2015,1",
        "country,year,code,x / France,1990,2,1 / Italy,1990,20,2 / Spain,1990,40,3",
        "iso3,country,year,x / FRA,France,2000,1 / PRI,United States,2000,2",
        "ccode,country,year,x / 265,West Germany,1980,1 / 220,France,1980,2",
    ],
)
def test_a_code_that_the_name_contradicts_stops_the_file(refusal, content):
    assert "Say which is right with --country country or else" in refusal(content)


def test_the_column_that_the_user_names_decides_and_the_disagreement_is_told(read):
    table = read(POLITY, country=["country"])
    assert cells(table, "x") == {(2, 2015): 1, (347, 2015): 3, (341, 2015): 4, (365, 1960): 7}
    assert "disagree" in said(table)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        pytest.param(
            "Entity,Code",
            {
                "France,FRA,1970": 220,
                "East Germany,OWID_GDR,1970": 265,
                "Yemen People's Republic,OWID_XYZ,1970": 680,
                "Papal States,,1850": 327,
                "Kosovo,NA,2015": 347,
                "World,OWID_WRL,1970": None,
            },
            id="the name serves where the code is unknown or empty",
        ),
        pytest.param(
            "iso3n",
            {"250,1980": 220, "280,1980": 260, "278,1980": 265, "810,1980": 365, "200,1980": 315, "890,1980": 345}
            | {"891,2000": 345, "736,1980": 625, "230,1980": 530, "886,1980": 678, "720,1980": 680},
            id="withdrawn numbers",
        ),
        pytest.param(
            "iso3", {"KSV,2010": 347, "ADO,2010": 232, "UVK,2011": 347, "OWID_KOS,2012": 347}, id="publishers' codes"
        ),
        pytest.param("iso2", {"EL,2010": 350, "NA,2010": 565, "SU,1980": 365}, id="codes of two letters"),
        pytest.param("country", {"France,2010": 220, "NA,2010": None, "Peru,2010": 135}, id="NA among names"),
        pytest.param("iso2c,country", {"NA,Namibia,2010": 565, "NA,Kosovo,2010": 347}, id="NA beside names"),
        pytest.param(
            "country",
            {
                '"Yugoslavia, Socialist Federal Republic of",1980': 345,
                '"Yugoslavia, Federal Republic of",2000': 345,
                "Italy/Sardinia,1900": 325,
                "Tanzania/Tanganyika,2000": 510,
                "France/Italy,2000": None,
                "Surinam,2000": 115,
                "TFYR Macedonia,2000": 343,
                "N. Korea,2000": 731,
                "S.Korea,2000": 732,
                "Republic of the Union of Myanmar,2015": 775,
                "Republic of China,1930": 710,
                "Republic of China,1960": 713,
                "Würtemberg,1850": 271,
                "Former USSR,1950": 365,
                "Kirgizia,2000": 703,
            },
            id="publishers' names",
        ),
        pytest.param("iso3", {"VDR,1970": 816, "VNM,1970": 817, "VNM,1980": 816}, id="VNM beside VDR"),
        pytest.param(
            "iso3,country",
            {"VDR,Republic of Vietnam,1970": 817, "VNM,Vietnam,1970": 816},
            id="VDR that is called the South",
        ),
        pytest.param(
            "country",
            {"Micronesia,2000": None, "Micronesia (Fed. States of),2000": 987, "Fiji,2000": 950},
            id="Micronesia the region",
        ),
        pytest.param("country", {"Micronesia,2000": 987, "Fiji,2000": 950}, id="Micronesia the state"),
        pytest.param(
            "iso3,country",
            {"DEU,West Germany,1990": 260, "DEU,Bavaria,1850": 245, "DEU,Bavaria,1900": None, "DEU,Germany,2000": 255},
            id="a name of the time is more exact than an ISO code",
        ),
        pytest.param(
            "ccode,country",
            {"255,German Federal Republic,2000": 255, "265,Germany,1980": 265, "817,Vietnam,1970": 817},
            id="a loose name agrees with an exact code",
        ),
        pytest.param(
            "ccode,cname",
            {"250,France,2000": 220, "840,United States,2000": 2, "280,Germany,1980": 260},
            id="the names tell the code system",
        ),
        pytest.param("ccode,name", {"2,Truman,1950": 2, "220,Auriol,1950": 220, "20,Chad,1950": 20}, id="leaders"),
        pytest.param("gwcode", {"345,2005": 345, "345,2006": None, "340,2006": 345}, id="Serbia's two codes"),
        pytest.param(
            "country",
            {"Czechia,1980": None, "Czechoslovakia,1980": 315, "USSR,1980": 365, "Russia,1980": None}
            | {"USSR,2000": None, "Russia,2000": 365, "Italy,1850": None, "Piedmont-Sardinia,1850": 325},
            id="the label that fits the year stands",
        ),
        pytest.param(
            "country",
            {"Sudan,2010": 625, "Sudan,2011": None, "Sudan-North,2011": 625, "Sudan-North,2012": 625},
            id="the label that carries on stands",
        ),
        pytest.param("iso3", {"FRA,1": None, "FRA,1900": 220, "FRA,": None}, id="the year 1, and none"),
    ],
)
def test_each_row_finds_its_state_or_is_listed(read, header, rows):
    table = read(" / ".join([f"{header},year,x", *(f"{row},{number}" for number, row in enumerate(rows, 2))]))
    placed = {number: ccode for (ccode, _), number in cells(table, "x").items()}
    assert [placed.get(number) for number, _ in enumerate(rows, 2)] == list(rows.values())
    assert table.left_out["row"].to_list() == [number for number, ccode in enumerate(rows.values(), 2) if not ccode]


def test_a_row_without_values_still_shows_what_another_code_means(read):
    assert cells(read("iso3,year,x,y / VDR,1970,,1 / VNM,1970,2,1", columns=["x"]), "x") == {(817, 1970): 2}


def test_rows_of_one_year_that_give_different_variables_are_one_row(read):
    table = read("country,iso2c,iso3c,year,a,b / Angola,AO,AGO,2000,4.1,NA / Angola,AGO,,2000,NA,3.3")
    assert cells(table, "a") == {(540, 2000): 4.1}
    assert cells(table, "b") == {(540, 2000): 3.3}


def test_the_padding_of_a_rectangular_panel_is_met_by_naming_the_columns_without_it(read, refusal):
    padded = "country,year,x,status / Yugoslavia,1980,3,0 / Serbia and Montenegro,1980,NA,77"
    assert "--columns x." in refusal(padded)
    assert cells(read(padded, columns=["x"]), "x") == {(345, 1980): 3}


def test_two_spellings_of_one_state_in_one_year_are_duplicates(refusal):
    assert "--map USA=" in refusal("country,year,x / United States,2000,1 / USA,2000,2")


def test_map_says_what_a_label_means_or_leaves_it_out(read):
    meanings = {"hexagone": "France", "Peru": "", "Bonn": "260"}
    table = read("country,year,x / Hexagone,2000,1 / Peru,2000,2 / Bonn,1980,3", map=meanings)
    assert cells(table, "x") == {(220, 2000): 1, (260, 1980): 3}


@pytest.mark.parametrize(("meanings", "message"), [({"Gaul": "France"}, "No row has"), ({"Peru": "Oz"}, "unknown")])
def test_a_slip_in_map_is_refused(refusal, meanings, message):
    assert message in refusal("country,year,x / Peru,2000,2", map=meanings)


REDRAWN = "Russian Federation,RUS,1985,40 / Russian Federation,RUS,2000,39 / Germany,DEU,1985,21"


@pytest.mark.parametrize(
    ("header", "options", "name"),
    [
        ("SP.RUR.TOTL", {}, "sp_rur_totl"),
        ("sp_rur_totl", {}, "sp_rur_totl"),
        ("SP.RUR.TOTL", {"rename": {"SP.RUR.TOTL": "rural"}}, "rural"),
        ("SP.RUR.TOTL", {"map": {"Germany": "DEU"}}, "sp_rur_totl"),
        ("rural", {"territory": "today"}, "rural"),
    ],
)
def test_values_for_todays_territory_are_left_out_where_the_state_had_another(read, header, options, name):
    assert cells(read(f"country,iso3c,year,{header} / {REDRAWN}", **options), name) == {(365, 2000): 39}


def test_other_tables_with_iso_codes_are_flagged(read):
    table = read(f"country,iso3c,year,no.of.coups / {REDRAWN}")
    assert table.rows == 3
    assert "--territory today" in said(table)


def test_a_former_state_keeps_its_values_but_yugoslavia_is_not_the_serbia_of_1900(read):
    table = read("iso3,year,x / SUN,1980,1 / YUG,1980,2 / YUG,1900,3", territory="today")
    assert cells(table, "x") == {(365, 1980): 1, (345, 1980): 2}


def test_the_banks_rule_spares_the_other_columns_of_a_merged_table(read):
    table = read("ccode,year,SP.RUR.TOTL,seats / 365,1985,40,7 / 365,2000,39,8")
    assert cells(table, "sp_rur_totl") == {(365, 2000): 39}
    assert cells(table, "seats") == {(365, 1985): 7, (365, 2000): 8}


def test_the_user_can_overrule_the_banks_rule(read):
    assert read(f"country,iso3c,year,SP.RUR.TOTL / {REDRAWN}", territory="then").rows == 3


@pytest.mark.parametrize("header", ["polity", "country_label"])
def test_names_under_any_header_are_checked_against_the_codes(refusal, header):
    assert f"--country {header} " in refusal(f"ccode,{header},year,x / 341,Kosovo,2012,1 / 220,France,2012,2")


@pytest.mark.parametrize(
    ("first", "second", "row"),
    [("ccode", "rival_ccode", "2,40"), ("ccode", "ccode2", "2,40"), ("country", "other_country", "Peru,Chile")],
)
def test_a_second_column_of_other_countries_is_proposed_as_the_partner(read, first, second, row):
    assert f"--country {first} --country {second}" in read(f"{first},{second},year,x / {row},2000,1").remarks[0]


def test_a_refusal_for_duplicates_proposes_the_partner(refusal):
    assert "--country ally" in refusal("country,ally,year,x / Peru,Chile,2000,1 / Peru,Cuba,2000,2")


def test_a_variable_with_a_header_for_countries_is_listed_and_can_be_asked_for(read):
    table = "country,year,economy,x / Peru,2000,1.5,1"
    assert "Not read: economy." in read(table).remarks
    assert cells(read(table, columns=["economy"]), "economy") == {(135, 2000): 1.5}


def test_a_table_of_todays_names_is_flagged_where_the_state_had_another_territory(read):
    assert "--territory today" in said(read("Country or Area,Year,x / Russian Federation,1985,1"))


def test_a_table_with_names_of_their_time_is_not_flagged(read):
    assert "--territory" not in said(read("country,year,x / West Germany,1965,1 / Pakistan,1965,2"))


def test_the_two_vietnams_are_told_apart_by_two_letters_too(read):
    assert cells(read("iso2,year,x / VD,1970,1 / VN,1970,2"), "x") == {(816, 1970): 1, (817, 1970): 2}


def test_comtrades_own_numbers_are_known(read):
    assert cells(read("m49,year,x / 842,2000,1 / 251,2000,2"), "x") == {(2, 2000): 1, (220, 2000): 2}
