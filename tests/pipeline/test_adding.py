import json
import re
from dataclasses import fields
from inspect import signature

import numpy as np
import pandas as pd
import pytest

from tests.support import edit
from westphalia.api import Connection
from westphalia.cli import tables
from westphalia.errors import WestphaliaError
from westphalia.ingest import limits
from westphalia.ingest.user_tables.choices import Choices
from westphalia.pipeline.adding import add_table
from westphalia.pipeline.job import Job
from westphalia.pipeline.storing import remove_source

TABLE = pd.DataFrame(
    {
        "Country": ["USA", "GBR"],
        "Year": [2000, 2001],
        "Coup risk (%)": [0.1, np.nan],
        "n": [3, 4],
        "note": ["=1+1", "é"],
    }
)


@pytest.fixture
def add(space, tmp_path):
    space.load("states")

    def add(content, file="mine.csv", name=None, **choices):
        if isinstance(content, str):
            (tmp_path / file).write_text(content, encoding="utf-8")
        else:
            content(tmp_path / file)
        return add_table(
            space.graph, space.settings(), tmp_path / file, Choices(name or "mine", **choices), named=bool(name)
        )

    return add


def values(space, *names):
    rows = space.api.states(columns=names).drop(columns="name").dropna(subset=names, how="all")
    return rows.astype(object).where(rows.notna(), None).to_numpy().tolist()


def test_every_format_gives_the_same_columns(space, add):
    stata = TABLE.rename(columns={"Coup risk (%)": "coup_risk"}).astype({"Country": "category", "coup_risk": "float32"})
    for file, write in {
        "a.csv": lambda path: TABLE.to_csv(path, sep=";", decimal=",", index=False),
        "a.xlsx": lambda path: TABLE.to_excel(
            path, startrow=2, index=False, engine_kwargs={"options": {"strings_to_formulas": False}}
        ),
        "a.parquet": lambda path: TABLE.set_index(["Country", "Year"]).to_parquet(path),
        "a.dta": lambda path: stata.to_stata(path, write_index=False, version=118),
    }.items():
        add(write, file)
        assert values(space, "coup_risk", "n", "note") == [[2, 2000, 0.1, 3, "=1+1"], [200, 2001, None, 4, "é"]], file
        remove_source(space.graph, space.settings(), "mine")


def test_a_table_reaches_cypher_panels_snapshots_and_models_and_survives_loads(space, add):
    rows = space.api.states("1995:2005")
    add(
        lambda path: (
            rows[["ccode", "year"]]
            .assign(x=rows["ccode"] % 7, y=np.sin(rows["year"] * rows["ccode"]))
            .to_csv(path, index=False)
        )
    )
    edit(space.folder, "States*", "statelist", lambda states: states.assign(endyear="2020"))
    space.load("states", "capabilities")
    assert space.outside("MATCH (y:StateYear {ccode: 200, year: 2000}) RETURN y.x") == [(4,)]
    dyads = space.api.dyads(2000)
    assert (dyads["x2"] == dyads["ccode2"] % 7).all()
    assert "user:mine" in dyads.attrs["bibtex"]
    assert {"x", "y"} <= set(space.api.snapshot(2000).attributes)
    options = {"topology": {"cloud": "attributes", "attributes": ["x", "y"]}}
    assert space.do(Job(analyses=["topology"]), analyses=options)["topology"].detail.startswith("By shape, 11 years")


def test_a_table_can_be_replaced_and_removed_without_a_trace(space, add):
    before = space.dump()
    add("iso3,year,a,b\nUSA,2000,1,2\nGBR,2000,3,4\n")
    assert add("iso3,year,a\nUSA,2000,1.5\n").replaced
    assert values(space, "a") == [[2, 2000, 1.5]]
    assert "b" not in space.api.states()
    with pytest.raises(WestphaliaError, match="already there, from another file"):
        add("iso3,year,a\nUSA,2000,1\n", "elsewhere.csv")
    remove_source(space.graph, space.settings(), "mine")
    assert space.dump() == before


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("country,region,2000,2001\nUSA,West,1,\nUK,West,,2\n", ["mine"]),
        ("country,gdp_2000,gdp_2001\nUSA,1,\nUK,,2\n", ["gdp"]),
        (
            "Series Name,Series Code,Country Name,Country Code,1980 [YR1980],2000 [YR2000],2001 [YR2001]\n"
            "A,A.B,United States,USA,..,1,..\nA,A.B,United Kingdom,GBR,..,..,2\nA,A.B,Russian Federation,RUS,9,..,..\n"
            ",,,,,,\nData from database: World Development Indicators,,,,,,\n",
            ["a_b"],
        ),
        ("Country Name,Country Code,Time,Time Code,Title [A.B]\nx,USA,2000,YR2000,1\ny,GBR,2001,YR2001,2\n", ["a_b"]),
    ],
)
def test_wide_tables_and_databank_exports_are_read(space, add, content, names):
    add(content)
    assert values(space, *names) == [[2, 2000, 1], [200, 2001, 2]]


def test_a_value_set_by_hand_outlives_its_table_and_lets_it_come_back(space, add):
    table = "iso3,year,x\nUSA,2000,1\nGBR,2000,2\n"
    add(table)
    space.outside("MATCH (y:StateYear {ccode: 2, year: 2000}) SET y.x = 7")
    remove_source(space.graph, space.settings(), "mine")
    assert add(table).loaded.conflicts == 1
    assert values(space, "x") == [[2, 2000, 7], [200, 2000, 2]]


def test_a_date_is_a_date_in_any_spelling_and_statas_years_stay_years(space, add):
    days = pd.DataFrame({"iso3": ["USA"], "year": pd.to_datetime(["2000"]), "day": pd.to_datetime(["2000-03-14"])})
    for file, content in {
        "a.csv": "iso3,year,day\nUSA,2000,14.03.2000\n",
        "a.dta": lambda path: days.to_stata(path, write_index=False, convert_dates={"year": "ty", "day": "td"}),
    }.items():
        add(content, file, name="mine")
        assert values(space, "day") == [[2, 2000, pd.Timestamp("2000-03-14")]]


def test_a_dyad_table_holds_both_ways_unless_it_is_directed(space, add):
    def aid(**design):
        rows = space.api.dyads(2000, **design).dropna(subset="aid")
        return rows.filter(regex="^(ccode|aid)").fillna(-1).to_numpy().tolist()

    assert "--directed" in add("ccode1,ccode2,year,aid\n200,2,2000,0\n").read.dataset.notes[0]
    assert aid(directed=True) == [[2, 200, 0], [200, 2, 0]]
    assert space.api.snapshot(2000).ties["aid"].values.tolist() == [[0], [0]]
    add("sender,target,year,aid\nGBR,USA,2000,5\nUSA,CHN,2000,7\n")
    assert aid(directed=True) == [[2, 710, 7, -1], [200, 2, 5, -1]]
    assert space.api.dyads(2000).query("ccode2 == 200 and ccode1 == 2")["aid_reverse"].tolist() == [5]
    assert space.api.dyads(2000, columns="aid")["aid_reverse"].dropna().tolist() == [5]


def test_a_corrected_series_is_merged_year_by_year(space, add):
    add("sender,target,year,aid\nUSA,GBR,2000,1\nUSA,GBR,2001,2\n")
    space.outside("MATCH ()-[s:DYAD_SERIES]->() SET s.values = [1.0, 9.0]")
    add("sender,target,year,aid\nUSA,GBR,1999,0\nUSA,GBR,2000,1\nUSA,GBR,2001,2\n")
    assert space.outside("MATCH ()-[s:DYAD_SERIES]->() RETURN s.years, s.values") == [([1999, 2000, 2001], [0, 1, 9])]
    assert add("sender,target,year,aid\nUSA,GBR,2001,3\n").loaded.conflicts == 1
    assert space.outside("MATCH ()-[s:DYAD_SERIES]->() RETURN s.years, s.values") == [([2001], [9])]


def test_a_table_that_cannot_be_right_is_refused_and_changes_nothing(space, add, monkeypatch):
    add("iso3,year,taken\nUSA,2000,1\n", name="other")
    before = space.dump()
    for content, choices, message in [
        ("country,year,x\nUSA,2000,1\nUnited States,2000,1\n", {}, "rows 2 and 3 are duplicates"),
        ("country,2000\nUSA,1\nUSA,2\n", {}, "rows 2 and 3 are duplicates"),
        ("ccode1,ccode2,year,x\n2,200,2000,1\n200,2,2000,1\n", {"directed": False}, "duplicates"),
        ("country,year,CINC\nUSA,2000,1\n", {}, "cinc, a built-in column"),
        ("country,year,mid_onset\nUSA,2000,1\n", {}, "built-in"),
        ("ccode1,ccode2,year,major1\n2,200,2000,1\n", {}, "built-in"),
        ("country,year,gdp,gdp2\nUSA,2000,2,4\n", {}, "gdp2, another column of this table"),
        ("country,year,taken\nUSA,2000,1\n", {}, "a column of user:other"),
        ("country,year,x\nUSA,2000,1\nGBR,2000,1O\n", {}, "row 3, column x: '1O' is not a number"),
        ("country,year,a b,a.b\nUSA,2000,1,2\n", {}, "would both be called a_b"),
        ("country,year,x\nUSA,2000,01/02/2000\n", {}, "the day or the month first"),
        ("place,year,x\nUSA,2000,1\n", {}, "--country"),
        ("country,year,x\nAtlantis,2000,1\n", {}, "No row .* matches a state"),
        ("country,year\nUSA,2000\n", {}, "no values"),
        ("country,year,x\nUSA,2000,1\n", {"codes": "fips"}, "no code system"),
        ("country,year,x\nUSA,2000,1\n", {"columns": ["z"]}, "no column called 'z'"),
        ("not a table", {"file": "a.parquet"}, "not a whole"),
        ("not a table", {"file": "a.dta"}, "not a whole"),
        ("not a table", {"file": "a.xlsx"}, "not a whole"),
    ]:
        with pytest.raises(WestphaliaError, match=message):
            add(content, **choices)
    monkeypatch.setattr(limits, "TABLE_BYTES", 10)
    with pytest.raises(WestphaliaError, match="over the limit"):
        add("country,year,x\nUSA,2000,1\n")
    assert space.dump() == before


def test_the_command_lists_unmatched_rows_and_takes_the_users_word_on_columns(space, tmp_path):
    space.load("states")
    (tmp_path / "My Data.csv").write_text("who,when,x,cinc\nChina,2000,-99,1\nChina,2001,yes,1\nChnia,2002,no,1\n")
    options = ["--country", "who", "--year", "when", "--missing=-99", "--columns", "x"]
    assert "'Chnia' (2002): unknown. Did you mean China" in space.run("add", tmp_path / "My Data.csv", *options).stdout
    report = json.loads(space.run("add", tmp_path / "My Data.csv", *options, "--format", "json").stdout)
    assert (report["source"], report["rows"], report["columns"]) == ("user:my_data", 1, {"x": "flag"})
    assert space.run("remove", "my_data").stdout == "Removed user:my_data.\n"
    assert "standing source" in space.run("remove", "states").stderr


def test_an_optional_source_is_loaded_by_name_then_kept_up_and_can_be_removed(space):
    assert "trade" not in space.load("states", "polity")
    assert space.load("trade")["trade"].state == "done"
    rows = space.api.dyads(2000, directed=True, columns=["default", "exports", "imports"]).set_index(
        ["ccode1", "ccode2"]
    )
    published = (
        pd.read_csv(space.folder / "COW_Trade_4.0.zip").query("ccode1 == 2 and ccode2 == 200 and year == 2000").iloc[0]
    )
    assert rows.loc[(2, 200), ["imports", "exports", "trade"]].tolist() == [
        published.flow1,
        published.flow2,
        published.flow1 + published.flow2,
    ]
    assert rows["min_polity"].between(-10, 10).all()
    assert space.load("states")["trade"].state == "kept"
    remove_source(space.graph, space.settings(), "trade")
    assert "trade" not in space.api.dyads(2000)


def test_a_frame_of_very_large_numbers_stays_numbers(space):
    space.load("states")
    space.api.add(pd.DataFrame({"ccode": [2, 200], "year": 2000, "rupiah": [1.5e15, 2e19]}), "gdp", codes="cow")
    assert space.api.states(2000, columns="rupiah")["rupiah"].dropna().tolist() == [1.5e15, 2e19]


def test_the_renamings_that_a_clash_proposes_load_the_table(space, add):
    table = "ccode,year,cinc,seats,polity2,votes,votes2\n2,2000,1,5,10,2,4\n"
    with pytest.raises(WestphaliaError, match="--rename") as refusal:
        add(table)
    rename = dict(re.findall(r"--rename (\w+)=(\w+)", str(refusal.value)))
    assert list(rename) == ["cinc", "polity2", "votes2"]
    add(table, rename=rename)
    assert values(space, "cinc_own", "seats", "polity2_own") == [[2, 2000, 1, 5, 10]]


def test_the_source_records_the_options_and_other_options_make_another_fingerprint(space, add):
    def source():
        return space.outside("MATCH (s:Source {name: 'user:mine'}) RETURN s.files, s.fingerprint")[0]

    events = "iso3,year,x\nUSA,2000,1\nUSA,2000,2\n"
    add(events, aggregate="sum", fill=0.0)
    files, summed = source()
    assert json.loads(files)["table"]["options"] == {"aggregate": "sum", "fill": 0}
    add(events, aggregate="max", fill=0.0)
    assert source()[1] != summed


def test_a_dry_run_says_how_the_file_is_read_and_writes_nothing(space, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in space.settings().home.rglob("*")}

    space.load("states")
    (tmp_path / "a.csv").write_text("iso3;year;x\nUSA;2000;1\nXXX;2000;2\n")
    graph_before, files_before = space.dump(), files()
    printed = space.run("add", tmp_path / "a.csv", "--dry-run").stdout
    assert printed.startswith("Would add user:a: 1 state-year, 2000.")
    assert "split at semicolons" in printed
    assert space.dump() == graph_before
    assert files() == files_before


def test_the_rows_left_out_are_listed_in_a_file_for_as_long_as_there_are_any(add):
    listing = add("country,year,x\nUSA,2000,1\n=Atlantis,2000,2\n").left_out
    assert listing.read_text().splitlines() == ["row,country,year,cause", "3,'=Atlantis,2000,unknown"]
    add("country,year,x\nUSA,2000,1\n")
    assert not listing.exists()


def test_python_takes_the_commands_options(space):
    space.load("states")
    events = pd.DataFrame({"who": ["Gaul", "Gaul", "USA"], "day": pd.Timestamp("2000-03-04"), "dead": [1, 2, -9]})
    options = {"country": "who", "year": "day", "map": {"Gaul": 220}, "missing": -9, "years": (1999, 2000)}
    space.api.add(events, "riots", aggregate="sum", fill=0, prefix="riot", **options)
    dead = space.api.states("1999:2000").set_index(["ccode", "year"])["riot_dead"]
    assert dead[[(220, 1999), (220, 2000)]].tolist() == [0, 3]
    assert pd.isna(dead[2, 2000])


def test_the_command_and_python_have_every_option():
    options = {field.name for field in fields(Choices)}
    assert options <= set(signature(Connection.add).parameters)
    assert options - {"map"} <= set(signature(tables.add).parameters)
