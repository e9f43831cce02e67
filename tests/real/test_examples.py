"""The examples in the docs, run as they are written."""

import re
import shlex

import duckdb
import pytest

from tests.support import LONG, ROOT, run

RECIPES = re.findall(
    r"## (.+)\n\n```cypher\n((?s:.*?))```\n\nFirst row: (.+)", (ROOT / "docs/cookbook.md").read_text(encoding="utf-8")
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def at_home(real_home, monkeypatch, tmp_path):
    monkeypatch.setenv("WESTPHALIA_HOME", str(real_home))
    monkeypatch.chdir(tmp_path)


def test_the_cookbook_has_an_answer_to_each_of_its_questions():
    assert len(RECIPES) == len(blocks("docs/cookbook.md", "cypher")) == 22


@pytest.mark.parametrize(
    ("statement", "answer"), [recipe[1:] for recipe in RECIPES], ids=[recipe[0] for recipe in RECIPES]
)
def test_a_recipe_gives_its_answer(cypher, statement, answer):
    assert ", ".join(map(str, cypher(statement)[0])) == answer


@pytest.mark.usefixtures("at_home")
def test_the_dangerous_dyads_page_gives_its_table():
    page = "docs/dangerous-dyads.md"
    refresh, fit = (
        shlex.split(line.removeprefix("uv run westphalia"))
        for line in blocks(page, "sh")[0].replace("\\\n", "").splitlines()
    )
    assert run(*refresh).stdout == "Nothing changed.\n"
    assert blocks(page, "text")[0] in run(*fit).stdout


@pytest.mark.usefixtures("at_home")
@pytest.mark.parametrize("page", ["docs/bremer.md", pytest.param("docs/liberal-peace.md", marks=LONG)])
def test_a_classic_study_gives_its_table(page):
    _, *loads, fit = (
        shlex.split(line.removeprefix("uv run westphalia"))
        for line in blocks(page, "sh")[0].replace("\\\n", "").splitlines()
    )
    try:
        assert not any(run(*load).returncode for load in loads)
        assert blocks(page, "text")[0] in run(*fit).stdout
    finally:
        for _, source in loads:
            run("remove", source)


@pytest.mark.usefixtures("at_home")
@pytest.mark.parametrize("page", ["README.md", "docs/panels.md"])
def test_the_python_examples_run(page):
    scope = {}
    exec(blocks(page, "python")[0], scope)
    scope["graph"].close()
    assert scope["dyads"]["mid_onset"].sum() > 1000


@pytest.mark.usefixtures("at_home")
def test_the_regression_page_finds_the_democratic_peace():
    scope = {}
    exec(blocks("docs/regression.md", "python")[0], scope)
    scope["graph"].close()
    assert scope["fit"].coefficients.loc["min_democracy", "high"] < 0
    assert blocks("docs/regression.md", "text")[0] in scope["fit"].table.text


@pytest.mark.usefixtures("at_home")
def test_the_forecast_page_tests_two_models_of_the_users():
    scope = {}
    exec(blocks("docs/forecast.md", "python")[0], scope)
    scope["graph"].close()
    auc = scope["result"].scores.query("population == 'all' and metric == 'auc_roc'").set_index("model")["value"]
    assert auc["logit"] > auc["tree"] > auc["base rate"] == 0.5


def test_the_bi_page_has_a_query_that_counts_each_onset_once(real_home):
    with duckdb.connect(real_home / "exports/westphalia.duckdb", read_only=True) as database:
        assert database.sql(blocks("docs/bi.md", "sql")[0]).df()["onsets"].sum() == 3285
