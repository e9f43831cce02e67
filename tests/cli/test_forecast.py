import json
import re

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from tests.support import run


@pytest.fixture
def cli(demo, demo_run):
    return lambda *arguments, **environment: run(*arguments, "--home", demo_run.home, **environment)


def revision(demo):
    return demo.query("MATCH (m:Westphalia) RETURN m.revision").squeeze()


def test_the_top_pairs_are_written_once_each_in_order_under_their_run(demo):
    top = demo.query(
        "MATCH (a)-[p:PREDICTED_DISPUTE {year: 2015}]->(b) MATCH (:Run {id: p.run_id}) "
        "RETURN a.ccode < b.ccode AS ordered, p.rank AS rank, p.probability AS probability, p.year AS year, "
        "p.data_through AS through, p.model AS model, exists((a)-[:CONTIGUOUS]-(b)) AS neighbours ORDER BY rank"
    )
    assert top["rank"].tolist() == list(range(1, 501))
    assert top["probability"].tolist() == demo.forecast(2015)["probability"][:500].tolist()
    assert top.iloc[:, [0, 3, 4, 5]].drop_duplicates().to_numpy().tolist() == [[True, 2015, 2014, "ensemble"]]
    assert top["neighbours"][:50].mean() > 0.9


def test_every_state_is_at_no_less_risk_than_any_of_its_pairs(demo):
    risks = demo.query(
        "MATCH (s)-[r:AT_RISK]->(:Year {year: 2015}) OPTIONAL MATCH (s)-[p:PREDICTED_DISPUTE {year: 2015}]-() "
        "WITH s, r, max(p.probability) AS pair RETURN 1 > r.probability >= coalesce(pair, 0) AS coherent"
    )
    assert risks["coherent"].tolist() == [True] * 48


def test_the_saved_watchlist_is_printed_with_its_cut_off_and_skill_and_without_any_model(cli, demo):
    year = demo.query("MATCH ()-[p:PREDICTED_DISPUTE]->() RETURN max(p.year)").squeeze()
    result = cli("forecast", PYTHONPROFILEIMPORTTIME="1")
    printed = " ".join(result.stdout.split())
    assert f"in {year}, from data through 2024" in printed
    assert "last observed in 2014" in printed
    assert f"Tested {year - 2014} years ahead" in printed
    assert "a land border" in printed
    assert not any(f" {heavy}\n" in result.stderr for heavy in ("torch", "lightgbm", "sklearn"))
    rows = json.loads(cli("forecast", "--country", "USA", "--top", 99, "--format", "json").stdout)
    assert (len(rows), {row["ccode1"] for row in rows}) == (47, {2})


def test_the_saved_list_of_armed_conflicts_is_the_graphs_and_is_not_fitted_again(cli, demo):
    stored = demo.query("MATCH ()-[p:PREDICTED_CONFLICT]->() RETURN p.probability AS probability ORDER BY p.rank")
    result = cli("forecast", "--outcome", "ucdp_conflict", "--format", "json")
    assert [row["probability"] for row in json.loads(result.stdout)] == stored["probability"][:20].tolist()
    assert "Fitting" not in result.stderr
    assert "same as last year" in " ".join(result.stderr.split())


def test_another_cut_off_is_fitted_once_and_leaves_the_graph_alone(cli, demo):
    before = revision(demo)
    first, second = (cli("forecast", "--through", 1990, "--model", "logit", "--format", "csv") for _ in range(2))
    assert ("Fitting" in first.stderr, "Fitting" in second.stderr, revision(demo)) == (True, False, before)
    assert first.stdout == second.stdout
    assert first.stdout.splitlines()[1].startswith("1991,")


def test_a_backtest_writes_the_panels_rows_and_onsets(cli, demo, tmp_path):
    result = cli("backtest", "--test", "2011:2014", "--models", "history,logit", "--out", tmp_path, "--format", "json")
    predictions = pd.read_parquet(tmp_path / "predictions.parquet").query("model == 'logit'")
    panel = demo.dyads("2011:2014", columns=["mid_onset", "relevant"])
    assert (
        predictions[["year", "ccode1", "ccode2", "onset", "relevant"]].to_numpy().tolist()
        == panel[["year", "ccode1", "ccode2", "mid_onset", "relevant"]].to_numpy().tolist()
    )
    assert len(json.loads(result.stdout)["metrics"]) == len(pd.read_csv(tmp_path / "metrics.csv")) == 2 * 3 * 6
    assert {path.name for path in tmp_path.glob("*.png")} == {"precision_recall.png", "calibration.png"}


def test_backtests_that_differ_in_any_choice_have_different_run_ids(demo, tmp_path):
    ids = set()
    for choices in ({}, {"test": 2013}, {"own": {"mine": DummyClassifier()}}):
        demo.backtest(**{"test": 2014, "models": "logit", "first_year": 2005, "out": tmp_path} | choices)
        ids.add(json.loads((tmp_path / "run.json").read_text())["id"])
    assert len(ids) == 3


def test_trying_a_column_for_another_outcome_leads_with_the_answer(cli):
    result = cli("backtest", "--test", "2010:2014", "--outcome", "fatal_onset", "--try", "tpop", "--models", "logit")
    assert re.match(r"(Yes: |No: |No clear gain from )tpop", result.stdout)
    assert "fatal_onset in 2010–2014" in result.stdout


def test_an_unknown_country_is_an_error_without_a_traceback(cli):
    result = cli("forecast", "--country", "Atlantis")
    assert (result.returncode, "Atlantis" in result.stderr, "Traceback" in result.stderr) == (1, True, False)
