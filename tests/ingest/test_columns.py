import csv
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from westphalia.errors import WestphaliaError
from westphalia.ingest.columns import Number, Text, parse, whole
from westphalia.ingest.long_sheet import read_columns
from westphalia.ingest.sheet import read_sheet

COLUMNS = {"name": Text(), "year": whole(1800, 2100), "value": Number(missing=(-9,))}
CLEAN = {"name": ["Côte", "São Tomé"], "year": [1990, 1991], "value": [1234.5, 0.25]}


def read(folder, content, name="table.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return parse(read_sheet(folder / name, COLUMNS), COLUMNS)


@pytest.mark.parametrize(
    "content",
    [
        "name,year,value\nCôte,1990,1234.5\nSão Tomé,1991,.25\n",
        "Na me,year,value\nCo\u0302te,1990,1234.5\nSão\xa0Tomé,1991,25e−2\n",
        "name,year,value\rCôte,1990,1234.5\rSão Tomé,1991,0.25",
        "NAME; Year ;Value\r\nCôte;1990;1234,5\r\nSão Tomé;1991;0,25\r\n",
        "name;year;value\nCôte;1.990;1.234,5\nSão Tomé;1.991;2,5E-1\n",
        'A title\n\nvalue,name,year,\n"1,234.5",Côte,1990.0,\n,,,\n0.25, São Tomé ,1991,\n\n',
        "name\tyear\tvalue\nCôte\t1990\t1234.5\nSão Tomé\t1991\t0.25\n".encode("utf-16"),
        "name,year,value\nCôte,1990,1234.5\nSão Tomé,1991,0.25\n".encode("cp1252"),
        "name,year,value\nCôte,1990,1234.5\nSão Tomé,1991,0.25\n".encode("utf-8-sig"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content).to_dict("list") == CLEAN


@pytest.mark.parametrize("read_file", [read_sheet, read_columns])
@pytest.mark.parametrize("title", ["A title", '"A title\nof two lines"'])
def test_a_long_file_is_read_as_a_short_one_is(tmp_path, read_file, title):
    text = f"{title}\nYear;name;value;\n1990;Côte;1234,5;\n;;\n1991; São Tomé;0,25;\n"
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    assert parse(read_file(tmp_path / "table.csv", COLUMNS), COLUMNS).to_dict("list") == CLEAN


def test_codes_for_missing_values_may_be_a_set(tmp_path):
    (tmp_path / "table.csv").write_text("value\n-9\n1\n")
    values = parse(read_sheet(tmp_path / "table.csv", ["value"]), {"value": Number(missing={-9})})["value"]
    assert values.isna().tolist() == [True, False]


def test_a_column_is_found_under_any_of_its_names(tmp_path):
    (tmp_path / "table.csv").write_text("ccode,Session\n2,1\n")
    assert read_sheet(tmp_path / "table.csv", ["ccode", ("year", "session")]).first_of(["year", "session"]) == "session"


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        book.add_worksheet().write(0, 0, "Notes")
        sheet = book.add_worksheet()
        for at, (name, values) in enumerate(CLEAN.items()):
            sheet.write_column(2, at + 1, [name, *values])
    assert read(tmp_path, packed.getvalue(), "table.xlsx").to_dict("list") == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,year,value\na,1990,1\n\nb,199O,2\n", r"table.csv, row 4, column year: '199O' is not a number"),
        ("name,year,value\na,1990.5,1\n", "row 2, column year: '1990.5' is not a whole number"),
        ("name,year,value\na,990,1\n", "row 2, column year: '990' is outside the range"),
        ("name,year,value\na,,1\n", "row 2, column year: the cell has no number"),
        ("name,year,value\n ,1990,1\n", "row 2, column name: the cell is empty"),
        ("name,year,value\na,1990,1e999\n", "row 2, column value"),
        ("name;year;value\na;1990;1.234\n", "row 2, column value: '1.234' may have a decimal mark or a thousands mark"),
        (
            "name;year;value\na;1990;0,5\nb;1990;0,7\nc;1990;0.5\n",
            "row 4, column value: '0.5' has another decimal mark",
        ),
        ("name,year,value\na,1990,1\nb,19", "row 3: it ends before column value"),
        ("name,year,value\na,1990,1,5\n", "row 2: it has more cells"),
        ("name,year,value,Year\n", "two columns called year"),
        ("name,year\na,1990\n", "no header row with the column value"),
        ("", "no header row"),
    ],
)
def test_a_bad_or_ambiguous_value_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(WestphaliaError, match=message):
        read(tmp_path, content)


@given(
    st.lists(st.floats(-1e12, 1e12).filter(lambda value: value != -9), max_size=6),
    st.sampled_from(";\t|"),
    st.sampled_from(".,"),
)
def test_numbers_survive_any_separator_and_decimal_mark(tmp_path, values, separator, point):
    values = [0.5, *values]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [list(COLUMNS), *(["a", 1990, repr(value).replace(".", point)] for value in values)]
    )
    assert read(tmp_path, text.getvalue())["value"].tolist() == values
