"""The formats, bytes and types of users' tables."""

import csv
import io
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st
from rdata.conversion.to_r import build_r_object

from tests.ingest.user_tables import cells, kinds, said, workbook
from westphalia.cli.tables import _tell
from westphalia.errors import WestphaliaError
from westphalia.pipeline.adding import Added


@dataclass
class Vector:
    """One of R's, with its attributes."""

    values: object
    attributes: dict


FRAME = pd.DataFrame({"country": ["France", "Italy"], "year": 1990, "x": [1.125, np.nan], "types": ["1,2", "3,4"]})
R_COLUMNS = {
    "country": Vector(np.array([2, 1], dtype=np.int32), {"levels": np.array(["Italy", "France"]), "class": "factor"}),
    "year": FRAME["year"].to_numpy(np.int32),
    "x": FRAME["x"].to_numpy(),
    "types": FRAME["types"].to_numpy(str),
}


def r_frame(columns):
    return Vector(list(columns.values()), {"names": np.array(list(columns)), "class": "data.frame"})


def write_r(path, content):
    def with_attributes(ours, converter):
        vector = converter.convert_to_r_object(ours.values)
        attributes = converter.convert_to_r_attributes(ours.attributes)
        return build_r_object(
            vector.info.type, value=vector.value, is_object="class" in ours.attributes, attributes=attributes
        )

    write = rdata.write_rds if path.suffix == ".rds" else rdata.write_rda
    write(path, content, constructor_dict={Vector: with_attributes})


@pytest.mark.parametrize(
    ("file", "write"),
    [
        ("a.parquet", FRAME.to_parquet),
        ("a.dta", lambda path: FRAME.astype({"country": "category"}).to_stata(path, write_index=False)),
        ("a.sav", lambda path: pyreadstat.write_sav(FRAME, path)),
        ("a.rds", lambda path: write_r(path, r_frame(R_COLUMNS))),
        ("a.rda", lambda path: write_r(path, {"n": 3, "d": r_frame(R_COLUMNS)})),
    ],
)
def test_typed_data_stays_typed(read, file, write):
    table = read(write, file)
    assert cells(table, "x") == {(220, 1990): 1.125}
    assert cells(table, "types") == {(220, 1990): "1,2", (325, 1990): "3,4"}


def test_an_encoded_country_is_read_by_its_label_and_a_value_by_its_number(read):
    frame = pd.DataFrame({"ccode": [2], "year": [1990], "x": [2]})
    labels = {"ccode": {2: "Chad"}, "x": {2: "high"}}
    for file, write in {
        "a.sav": lambda path: pyreadstat.write_sav(frame, path, variable_value_labels=labels),
        "a.dta": lambda path: frame.to_stata(path, write_index=False, value_labels=labels),
    }.items():
        assert cells(read(write, file), "x") == {(483, 1990): 2}, file


def test_labels_and_dates_are_read_from_r_too(read):
    two = np.array([2.0])
    country = Vector(two, {"labels": Vector(two, {"names": "Chad"}), "class": np.array(["haven_labelled", "double"])})
    frame = r_frame({"ccode": country, "date": Vector(np.array([7305.0]), {"class": "Date"}), "x": two})
    assert cells(read(lambda path: write_r(path, frame), "a.rds"), "x") == {(483, 1990): 2}


@pytest.mark.parametrize("file", ["a.sav", "a.rds", "a.rda", "a.dta", "a.parquet", "a.xlsx"])
def test_a_damaged_file_is_called_so(refusal, file):
    assert "is not a whole" in refusal("not a table", file)


@pytest.mark.parametrize("file", ["a.tab", "a.xls", "a.txt"])
def test_text_is_text_under_any_of_its_extensions(read, file):
    assert cells(read("ccode\tyear\tx / 2\t2000\t3", file), "x") == {(2, 2000): 3}


def test_a_workbooks_numbers_are_not_swayed_by_its_text(read):
    rows = [["country", "year", "x", "y"], ["France", 1990, 1.125, "0,5"], ["Italy", 1990, "1,5", "2,5"]]
    assert cells(read(workbook({"a": rows}), "a.xlsx"), "x") == {(220, 1990): 1.125, (325, 1990): 1.5}


SHEETS = {
    "About": [["Figures"]],
    "old": [["Country", 2020], ["Japan", 111]],
    "Local currency": [["Country", 2020], ["Japan", 5100]],
    "US dollars": [["Country", 2020], ["Japan", 48]],
}


def test_the_sheet_that_was_read_is_named_with_the_others_that_fit(read):
    table = read(workbook(SHEETS, hidden=["old"]), "a.xlsx")
    assert cells(table) == {(740, 2020): 5100}
    assert "sheet 'Local currency'" in table.reading[0]
    assert table.remarks[0] == (
        "Only the sheet 'Local currency' was read. Others fit too: for one of them, pass --sheet 'US dollars'."
    )


def test_the_command_names_the_other_sheets_once_and_right_below_its_answer(read, capsys):
    _tell(Added("user:mine", read(workbook(SHEETS), "a.xlsx"), loaded=None, replaced=False, dropped=[]))
    answer, second, *rest = capsys.readouterr().out.splitlines()
    assert "--sheet 'US dollars'" in second
    assert "--sheet" not in "".join([answer, *rest])


def test_a_refusal_names_the_other_sheets_too(refusal):
    assert "--sheet 'US dollars'" in refusal(workbook(SHEETS), "a.xlsx", columns=["absent"])


def test_an_encoding_that_was_assumed_is_the_first_remark(read):
    assert "cp1252" in read("country,year,city\nPoland,1995,Łódź\n".encode("cp1250")).remarks[0]


def test_two_stray_quotation_marks_do_not_swallow_the_rows_between_them(refusal):
    assert "row 2: a quotation" in refusal('country,year,note / Peru,2000,"a / Chile,2000,b / Cuba,2000,c"')


def test_marks_that_outnumber_the_numbers_do_not_make_them_text(refusal):
    assert "--missing xxx --missing n.d." in refusal("country,year,x / Peru,2000,xxx / Chile,2000,n.d. / Cuba,2000,4")


def test_a_zero_needs_no_percent_sign(read):
    assert cells(read("country,year,x / Peru,2000,12% / Chile,2000,0"), "x") == {(135, 2000): 12, (155, 2000): 0}


def test_a_usual_code_for_no_value_is_pointed_out(read):
    assert "--missing=-999" in said(read("country,year,x / Peru,2000,-999 / Chile,2000,2"))


def test_points_between_thousands_are_not_proposed_as_marks_for_no_value(refusal):
    assert "--decimal ," in refusal("country,year,x / Peru,2000,1.250.000 / Chile,2000,950")


@pytest.mark.parametrize(("sheet", "value"), [("us dollars", 48), ("old", 111)])
def test_any_sheet_can_be_chosen(read, sheet, value):
    assert cells(read(workbook(SHEETS, hidden=["old"]), "a.xlsx", sheet=sheet)) == {(740, 2020): value}


def test_the_encoding_is_named_and_can_be_given(read, refusal):
    text = "country,year,city\nPoland,1995,Łódź\n"
    assert "cp1252" in read(text.encode("cp1250")).reading[0]
    assert cells(read(text.encode("cp1250"), encoding="cp1250"), "city") == {(290, 1995): "Łódź"}
    assert "--encoding utf-16-le" in refusal("country,year,x\nPeru,1995,1\n".encode("utf-16-le"))
    assert "not text in klingon" in refusal(text, encoding="klingon")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('country,year,x,note / France,1990,1,"big / Italy,1990,2,ok', "row 2: a quotation mark"),
        ('country,note,year,x / Peru,a,1990,1 / France,"big,1990,1 / Italy,"ok",1990,2', "row 3: a quotation mark"),
        ("A title /  / country,year,x /  / France,1990,1 / Italy,19", "row 6: it ends early"),
        ("country,year,x / France,1990,1,5", "row 2: it has more cells"),
        ("country,year,x,x / France,1990,1,5", "--rename '#4=x_again'"),
        ("place,year,x / France,1990,1", "--country, twice for pairs. The first full row has: place, year, x"),
        ("country,year,x", "no rows"),
        ("", "is empty"),
    ],
)
def test_a_broken_text_is_refused_with_the_place_and_a_way_on(refusal, content, message):
    assert message in refusal(content)


@pytest.mark.parametrize(
    "content",
    [
        'country,year,x,note / France,1990,1,"two\nlines"',
        "country,year,x,, / France,1990,1",
        "country,year,x / France,1990,1,,",
        "country,year,x / France,1990,1 / country,year,x / Total,all,1 of 1 / Source: the Bank, 2020",
    ],
)
def test_line_breaks_trailing_separators_and_footers_do_no_harm(read, content):
    assert cells(read(content), "x") == {(220, 1990): 1}


def column(*spellings, separator=","):
    text = io.StringIO()
    rows = (["France", 1990 + at, spelling] for at, spelling in enumerate(spellings))
    csv.writer(text, delimiter=separator).writerows([["country", "year", "x"], *rows])
    return text.getvalue().encode()


@pytest.mark.parametrize(
    ("spellings", "separator", "values"),
    [
        (["79.056", "78.966"], ",", [79.056, 78.966]),
        (["1,200", "3.5"], ",", [1200, 3.5]),
        (["1,200", "1,200,000"], "\t", [1200, 1200000]),
        (["1,125", "0,5"], ";", [1.125, 0.5]),
        (["1.125", "1.234,5"], ";", [1125, 1234.5]),
        (["15443353200000000", "2"], ",", [1.54433532e16, 2]),
        (["12%", "13.5 %"], ",", [12, 13.5]),
        (["$1,200.50", "$3"], ",", [1200.5, 3]),
        (["−3", " 1 200 ", "...", "—", ". .", "--", ":"], ",", [-3, 1200]),
        (["007", "12"], ",", ["007", "12"]),
        (["yes", "No"], ",", [True, False]),
        (["14.03.2000"], ",", [date(2000, 3, 14)]),
    ],
)
def test_cells_are_read_as_they_were_meant(read, spellings, separator, values):
    assert list(cells(read(column(*spellings, separator=separator)), "x").values()) == values


@pytest.mark.parametrize(
    ("spellings", "separator", "message"),
    [
        (["79.056", "78.966", "73,7"], ",", "row 4, column x: '73,7'"),
        (["79.056", "78.966", "73,7"], ";", "row 4, column x: '73,7'"),
        (["1,125", "2,375", "0.5"], ";", "--decimal"),
        (["1,200", "3,400", "73,7"], ",", "--decimal"),
        (["79,056", "78,966"], ",", "--decimal"),
        (["0.5", "0.25", "0,7"], ",", "'0,7' has a decimal comma"),
        (["1.234"], ";", "--decimal"),
        (["12%", "0.135"], ",", "'12%' is not a number"),
        (["1", "Inf"], ",", "--missing Inf"),
        (["xxx", "xxx", "xxx", "1", "n.d.", "2", "3"], ",", "--missing xxx --missing n.d."),
        ([*"123456789", *(f"{year}; 2020" for year in range(7))], ",", "--text x"),
        (["01/02/2000"], ",", "the day or the month first"),
    ],
)
def test_a_cell_with_two_readings_or_none_stops_the_file(refusal, spellings, separator, message):
    assert message in refusal(column(*spellings, separator=separator))


@pytest.mark.parametrize(("mark", "value"), [(".", 1.234), (",", 1234)])
def test_the_user_can_name_the_decimal_mark(read, mark, value):
    assert cells(read(column("1.234", separator=";"), decimal=mark), "x") == {(220, 1990): value}


def test_marks_and_codes_for_no_value_can_be_named(read):
    assert cells(read(column("XXX", "-99.0", "4"), missing=["xxx", "-99"]), "x") == {(220, 1992): 4}


@given(
    st.lists(st.integers(-(10**7), 10**7).map(lambda number: number / 1000), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["{:.3f}", "{:,.3f}", "{:,.0f}", "{}"]),
    st.sampled_from([{}, str.maketrans(".,", ",.")]),
)
def test_numbers_in_one_notation_are_read_rightly_or_not_at_all(read, values, separator, form, marks):
    spellings = [form.format(value) for value in values]
    if separator == "," and marks and form == "{:,.0f}":
        return  # Between commas, 1.234 has a decimal point.
    try:
        table = read(column(*(spelling.translate(marks) for spelling in spellings), separator=separator))
    except WestphaliaError as error:
        assert "--decimal" in str(error)  # noqa: PT017
    else:
        assert list(cells(table, "x").values()) == [float(spelling.replace(",", "")) for spelling in spellings]


def test_na_can_be_kept_as_a_value(read):
    regions = "iso2,year,region / NA,1995,AF / US,1995,NA"
    assert "--text region" in said(read(regions))
    assert cells(read(regions, text=["region"]), "region") == {(565, 1995): "AF", (2, 1995): "NA"}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"prefix": "My"}, ["my_gdp_growth", "my_seats"]),
        ({"prefix": "my", "columns": ["my_seats"]}, ["my_seats"]),
        ({"rename": {"gdp_growth": "g"}}, ["g", "seats"]),
        ({"rename": {"#4": "s"}, "columns": ["s"]}, ["s"]),
        ({"rename": {"seats": "s"}, "columns": ["seats"]}, ["s"]),
    ],
)
def test_columns_can_be_renamed_and_picked_by_either_name(read, options, names):
    assert list(kinds(read("ccode,year,GDP growth (%),seats / 2,2000,1,5", **options))) == names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rename": {"seat": "s"}}, "Did you mean seats?"),
        ({"text": ["seat"]}, "Did you mean seats?"),
        ({"year": "yeer"}, "Did you mean year?"),
        ({"where": {"seats": "6"}}, "which holds 5"),
        ({"sheet": "a"}, "no sheets"),
        ({"aggregate": "median"}, "no aggregate"),
        ({"start": "year"}, "both --start and --end"),
    ],
)
def test_a_slip_in_an_option_is_refused(refusal, options, message):
    assert message in refusal("ccode,year,seats / 2,2000,5", **options)
