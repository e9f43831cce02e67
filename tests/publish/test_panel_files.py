import re
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from tests.support import run
from westphalia.errors import WestphaliaError
from westphalia.graphdb.panels import PanelOptions, read_panel
from westphalia.output import spreadsheet
from westphalia.output.result_folders import write_to_users_folder
from westphalia.publish.panel_files import write_panel
from westphalia.references import Reference, article
from westphalia.schema.elements import Property
from westphalia.states.panel import Described, Panel

READERS = {
    "csv": pd.read_csv,
    "parquet": pd.read_parquet,
    "dta": pd.read_stata,
    "xlsx": lambda path: pd.read_excel(path, engine="calamine"),
}


def small(**columns):
    table = pa.table(columns)
    return Panel(
        lambda: iter([table]), len(table), [Described(Property(name, "text", "Mine"), []) for name in columns], [], []
    )


@pytest.mark.parametrize("unit", ["dyads", "states"])
@pytest.mark.parametrize("suffix", READERS)
def test_every_format_holds_the_same_values(demo_graph, tmp_path, monkeypatch, unit, suffix):
    monkeypatch.setattr("westphalia.states.panel.PART", 10)
    panel, manifest = read_panel(demo_graph, PanelOptions(unit, "2014:2015", ["all"], ["USA"]))
    write_panel(panel, manifest, tmp_path / f"panel.{suffix}")
    dates = ["start_date", "end_date"] if unit == "states" else []
    read, expected = (
        rows.assign(**{name: pd.to_datetime(rows[name]).dt.strftime("%F") for name in dates})
        for rows in (READERS[suffix](tmp_path / f"panel.{suffix}"), panel.table.to_pandas())
    )
    pd.testing.assert_frame_equal(read, expected, check_dtype=False, rtol=1e-12)


def test_stata_gets_variable_labels_and_names_that_it_accepts(tmp_path):
    write_panel(small(**{"x" * 40: [1, None], "a b": ["é", None], "if": [300, 2**40]}), {}, tmp_path / "a.dta")
    with pd.read_stata(tmp_path / "a.dta", iterator=True) as reader:
        assert set(reader.variable_labels().values()) == {"Mine"}
        assert reader.read().iloc[:, 2].tolist() == [300, 2**40]


def test_a_whole_number_that_stata_would_round_is_written_as_text(tmp_path):
    write_panel(small(id=[2**62 + 1, -(2**63), None]), {}, tmp_path / "a.dta")
    assert pd.read_stata(tmp_path / "a.dta")["id"].tolist() == [str(2**62 + 1), str(-(2**63)), ""]


def test_a_number_beyond_statas_range_is_refused_by_its_column(tmp_path):
    for name in ("a.dta", "a.xlsx"):
        with pytest.raises(WestphaliaError, match="The column ratio holds inf"):
            write_panel(small(ratio=[1.0, float("inf")]), {}, tmp_path / name)


def test_a_panel_does_not_replace_a_file_of_another_commands_result(tmp_path):
    write_to_users_folder(tmp_path, "sar", {}, {"coefficients.csv": b"term"})
    with pytest.raises(WestphaliaError, match="another command's result"):
        write_panel(small(text=["a"]), {}, tmp_path / "coefficients.csv")


def test_excel_holds_no_formula_and_refuses_more_rows_than_it_can_show(tmp_path, monkeypatch):
    panel = small(text=["=1+1", "https://example.org"])
    write_panel(panel, {}, tmp_path / "a.xlsx")
    assert READERS["xlsx"](tmp_path / "a.xlsx")["text"].tolist() == ["=1+1", "https://example.org"]
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        assert not re.search(b"<f>|hyperlink", book.read("xl/worksheets/sheet1.xml"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(spreadsheet, "EXCEL_ROWS", 1)
    with pytest.raises(WestphaliaError, match="An Excel sheet holds"):
        write_panel(small(text=["a", "b"]), {}, tmp_path / "a.xlsx")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_codebook_and_the_references_are_those_of_exactly_the_columns_and_filters(demo, demo_run, tmp_path):
    home = ["--home", demo_run.home]
    options = ["--years", "2014:2015", "--relevant", "--lag", "--columns", "mid_onset,min_democracy"]
    assert run("panel", "dyads", *options, "--out", tmp_path / "a.csv", *home).returncode == 0
    book = pd.read_csv(tmp_path / "a.csv.codebook.csv").set_index("column")
    assert book.index.tolist() == pd.read_csv(tmp_path / "a.csv").columns.tolist()
    assert book.loc["mid_onset", ["unit", "version", "last_year", "share_missing"]].tolist() == [
        "0 or 1",
        "simulated",
        2014,
        0.5,
    ]
    assert book.loc["min_democracy", "meaning"].endswith("in the year before")
    cited = run("cite", "states", "contiguity", "disputes", "dyadic_disputes", "democracy", *home).stdout
    assert (tmp_path / "a.csv.bib").read_text(encoding="utf-8") == cited
    assert cited.count("@") == 5


def test_bibtex_has_its_fields_and_keeps_text_as_text():
    entry = article("key", "A and B", 2020, "War & 100% peace", "Some Journal 5(2): 1–9").bibtex()
    assert r"title = {{War \& 100\% peace}}" in entry
    assert all(
        field in entry for field in ("journal = {Some Journal}", "volume = {5}", "number = {2}", "pages = {1--9}")
    )
    assert r"\input" not in Reference("misc", "key", "", None, r"} \input{x}", {}).bibtex()
