import json

import pandas as pd
import pytest

from tests.support import run
from westphalia import WestphaliaError


@pytest.fixture
def cli(demo, demo_run):
    return lambda *arguments: run(*arguments, "--home", demo_run.home)


def test_json_is_a_list_of_objects_with_plain_values(cli):
    cypher = "MATCH (y:StateYear {ccode: $c, year: 2000}) RETURN y.end_date AS day, $s AS text, 0.0 / 0 AS nan"
    result = cli("query", cypher, "--param", "c=2", "--param", "s='}) DELETE y //", "--format", "json")
    assert json.loads(result.stdout) == [{"day": "2000-12-31", "text": "'}) DELETE y //", "nan": None}]


def test_text_stays_text_in_a_spreadsheet_and_on_the_terminal(cli):
    assert cli("query", "RETURN '=1+1' AS a, -1 AS b", "--format", "csv").stdout == "a,b\n'=1+1,-1\n"
    assert r"[bold]x\x1b[2J" in cli("query", r"RETURN '[bold]x\u001b[2J' AS a").stdout


def test_a_query_cannot_write_unless_it_is_allowed_to(cli, demo):
    result = cli("query", "MATCH (s:State) SET s.name = 'x'")
    assert result.returncode == 1
    assert "--write" in result.stderr
    with pytest.raises(WestphaliaError):
        demo.query("CREATE USER intruder SET PASSWORD 'long-enough'")
    assert demo.query("MATCH (s:State {name: 'x'}) RETURN s").empty


def test_a_syntax_error_shows_its_place_without_a_traceback(cli):
    result = cli("query", "MATCH (s RETURN s")
    assert (result.returncode, "column" in result.stderr, "Traceback" in result.stderr) == (1, True, False)


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE INDEX mine IF NOT EXISTS FOR (n:Note) ON (n.text)",
        "UNWIND [1, 2] AS n CALL (n) { CREATE (:Note) } IN TRANSACTIONS",
    ],
)
def test_write_allows_statements_that_need_a_transaction_of_their_own(space, statement):
    result = space.run("query", "--write", statement)
    assert result.returncode == 0, result.stderr
    assert "added" in result.stderr


def test_a_panel_file_holds_what_the_api_gives(cli, demo, tmp_path):
    options = ["--years", "2010:2020", "--relevant", "--directed", "--lag", "--drop-ongoing", "--country", "China"]
    result = cli("panel", "dyads", *options, "--out", tmp_path / "panel.parquet", "--format", "json")
    expected = demo.dyads((2010, 2020), relevant=True, directed=True, lag=True, drop_ongoing=True, countries=710)
    assert json.loads(result.stdout)["rows"] == len(expected) > 0
    assert (expected[["ccode1", "ccode2"]] == 710).any(axis=1).all()
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "panel.parquet"), expected)


def test_status_gives_versions_coverage_and_results(cli):
    report = json.loads(cli("status", "--format", "json").stdout)
    sources = {source["name"]: source for source in report["sources"]}
    assert (sources["igos"]["last_year"], sources["igos"]["version"], report["not_loaded"]) == (2014, "simulated", [])
    assert {run["analysis"]: run["descriptive"] for run in report["results"]} == {
        **dict.fromkeys(("topology", "classes", "latent", "subgraphs", "sar", "embeddings"), True),
        **dict.fromkeys(("signed", "forecast", "alerts"), False),
    }
    assert "1816–2014" in cli("status").stdout


def test_snapshots_batch_in_pyg_and_agree_with_the_panel(demo):
    from torch_geometric.data import Batch

    batch = Batch.from_data_list([snapshot.to_pyg() for snapshot in demo.snapshots("2010:2016")])
    panel = demo.dyads("2010:2016", directed=True)
    assert batch["state"].num_nodes == len(demo.states("2010:2016"))
    for tie, column in {
        "contiguity": "contiguity",
        "alliance": "allied",
        "dispute": "mid_ongoing",
        "igo": "shared_igos",
    }.items():
        assert batch["state", tie, "state"].edge_attr[:, 0].sum() == panel[column].sum() > 0
