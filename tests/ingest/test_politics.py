"""The readers of events, crises, leaders, rivalries, GDP estimates and nuclear status, on small files."""

from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import frames, read_source
from westphalia.errors import WestphaliaError
from westphalia.ingest.dispute_names import lent_names
from westphalia.ingest.sources import gdp, icb, leaders, mic, nuclear, rivalries
from westphalia.ingest.spells import parsed_dates, with_dates

EVENTS = (
    "micnum,eventnum,ccode1,ccode2,stmon,stday,styear,endmon,endday,endyear,action,hostlev,"
    "fatalmin1,fatalmax1,fatalmin2,fatalmax2"
)
DYADS = "crisno,crisname,statea,stateb,trgyrdy,trgmody,trgdady,trmyrdy,trmmody,trmdady"
ARCHIGOS = "obsid,leadid,ccode,leader,yrborn,gender,startdate,enddate,entry,exit"
PLAD = "plad_id,archigos_id,idacr,leader,yrborn,gender,startdate,enddate,entry,exit"
RIVALRIES = "tssr_id,rivalry,ccode1,ccode2,start,end,positional,spatial,ideological,interventionary,principal,aprin"
ESTIMATES = "ccode,year,mrgdppc,sd_mrgdppc,pwtrgdp,sd_pwtrgdp,pwtpop,sd_pwtpop"
STATUS = "country-position-nuclear-weapons.csv"
OFFICE = [
    ARCHIGOS,
    "ARD-2000,a,2,Ada Orr,1950,F,2000-01-05,2010-03-01,Regular,Regular",
    "ARD-2010,b,2,Bo Lund,-999,M,2010-03-01,2015-12-31,Irregular,Still in Office",
]


@pytest.fixture
def read(tmp_path):
    def read(module, files):
        (tmp_path / "in").mkdir()
        for name, lines in files.items():
            (tmp_path / "in" / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return frames(read_source(module.SOURCE, tmp_path / "in", tmp_path / "raw"))

    return read


@pytest.mark.parametrize(
    ("module", "name", "lines", "message"),
    [
        (mic, "mie-1.0.csv", [EVENTS, "1,1,2,2,1,1,1950,1,1,1950,7,3,0,0,0,0"], "row 2, column ccode2"),
        (mic, "mie-1.0.csv", [EVENTS, "1,1,2,20,1,1,1950,1,1,1950,18,3,0,0,0,0"], "no such action"),
        (mic, "mie-1.0.csv", [EVENTS, "1,1,2,20,1,1,1950,1,1,1950,16,4,5,4,0,0"], "less than fatalmin1"),
        (icb, "icbdy_v16.csv", [DYADS, "1,X,2,20,1950,1,55,1950,2,1"], "row 2, column trgdady"),
        (leaders, "archigos_4.1.csv", [*OFFICE, "X-1,c,2,C,1,M,,,,"], "row 4, column"),
        (leaders, "archigos_4.1.csv", [OFFICE[0], OFFICE[1].replace("Regular,", "Lottery,")], "column entry"),
        (leaders, "archigos_4.1.csv", [OFFICE[0], OFFICE[1].replace("2010-", "1999-")], "ends before it starts"),
        (rivalries, "tss_rivalries.csv", [RIVALRIES, "1,X,2,20,1950,1940,,,,,,"], "ends before it starts"),
        (gdp, "cw_gdppop.csv", [ESTIMATES, "2,1900,-1,1,1,1,1,1"], "row 2, column mrgdppc"),
        (gdp, "cw_gdppop.rda", ["Not R"], "not a whole .rda file"),
        (nuclear, STATUS, ["Entity,Code,Year,status", "France,FRA,1960,4"], "row 2, column status"),
    ],
)
def test_a_bad_value_stops_its_source(read, module, name, lines, message):
    with pytest.raises(WestphaliaError, match=message):
        read(module, {name: lines})


def test_a_crisis_has_one_spell_for_a_pair_however_many_rows(read):
    row = "7,US RAID ON KARL'S ISLAND II,260,365,1999,3,66,2001,2,10"
    (spell,) = read(icb, {"icbdy_v16.csv": [DYADS, row, row]})["IN_CRISIS_WITH"].to_dict("records")
    expected = {"name": "US Raid on Karl's Island II", "start_ccode": 255, "start_precision": "month", "to_year": 2001}
    assert {name: spell[name] for name in expected} == expected


def test_plad_ends_archigoss_open_spell_and_knows_one_who_returns(read):
    later = [
        PLAD,
        "ARD_2010_1,b,ARD,Bo Lund,.,M,02mar2010,04may2018,Irregular,Assassination",
        "ARD_2018_1,.,ARD,Orr,1950,F,04may2018,01jan2020,Regular,Regular",
        "ARD_2020_1,.,ARD,Cy Orr,1975,M,01jan2020,31dec2023,Regular,Still in office",
    ]
    led = read(leaders, {"archigos_4.1.csv": OFFICE, "PLAD_April_2024.csv": later})["LED"].fillna({"exit": ""})
    assert led[["start_leader_id", "start_date", "end_date", "exit", "ongoing"]].to_numpy().tolist() == [
        ["a", date(2000, 1, 5), date(2010, 3, 1), "regular", False],
        ["b", date(2010, 3, 1), date(2018, 5, 4), "irregular", False],
        ["a", date(2018, 5, 4), date(2020, 1, 1), "regular", False],
        ["ARD_2020_1", date(2020, 1, 1), date(2023, 12, 31), "", True],
    ]


def test_archigos_is_read_as_its_publisher_writes_it(tmp_path):
    lines = [f"{line},more".replace(",", "\t").replace("Ada", "Adé") for line in OFFICE]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/1March_Archigos_4.1.txt").write_bytes("\r\n".join(lines).encode("cp1252"))
    people = frames(read_source(leaders.SOURCE, tmp_path / "in", tmp_path / "raw"))["Leader"]
    assert people.fillna(0).to_numpy().tolist() == [["a", "Adé Orr", 1950, True], ["b", "Bo Lund", 0, False]]


@pytest.mark.parametrize(
    "header", ["country,Code,Year,nuclear_weapons_status", "Entity,Code,Year,Nuclear weapons status"]
)
def test_nuclear_status_goes_to_the_state_of_the_time(read, header):
    rows = ["Germany,DEU,1957,1", "Germany,DEU,1990,0", "South Yemen,,1980,0", "Russia,RUS,1949,3"]
    states = read(nuclear, {STATUS: [header, *rows]})["StateYear"].set_index(["ccode", "year"])["nuclear"]
    assert states.to_dict() == dict.fromkeys([(260, 1957), (255, 1990), (260, 1990), (680, 1980)], False) | {
        (365, 1949): True
    }


@given(
    st.lists(st.dates(date(1800, 1, 1), date(2100, 1, 1)), max_size=5),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d%b%Y", "%d.%m.%Y", "%m/%d/%Y", "%B %d, %Y", "%Y-%m-%d 00:00:00"]),
)
def test_dates_are_read_in_any_usual_spelling(days, spelling):
    days = [*days, date(1982, 6, 14)]
    cells = pd.Series([day.strftime(spelling) for day in days], name="day")
    assert parsed_dates("file", cells).dt.date.tolist() == days


@pytest.mark.parametrize(("cell", "message"), [("02/04/1982", "may come first"), ("14/06/82", "no date")])
def test_a_date_that_could_be_two_days_is_refused(cell, message):
    with pytest.raises(WestphaliaError, match=message):
        parsed_dates("file", pd.Series([cell], name="day"))


def test_a_crisis_lends_its_name_only_to_the_dispute_that_fits_it_best():
    def spells(column, *rows):
        frame = pd.DataFrame(rows, columns=[column, "end_ccode", "from_year", "to_year"])
        return with_dates(frame).assign(start_ccode=2, ongoing=False, start_month=None, end_month=None)

    crises = spells("name", ("Later", 20, 1955, 1955), ("Earlier", 20, 1950, 1953), ("Elsewhere", 40, 1950, 1953))
    disputes = spells("dispute", (1, 20, 1950, 1956), (2, 20, 1951, 1951), (3, 40, 1960, 1960))
    names = lent_names(icb.CRISIS_NAMES, crises, disputes).frame
    assert names.to_numpy().tolist() == [[1, ["Earlier", "Later"]]]
