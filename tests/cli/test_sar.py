import json

import pandas as pd
import pytest

from tests.support import run
from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression.libraries import az
from westphalia.network.examples import legislature_frames
from westphalia.pipeline.job import Job


def test_a_refresh_finds_what_the_demo_world_plants_and_writes_it_everywhere(demo, demo_run):
    table = demo.table("sar", "coefficients")
    assert list(table)[:6] == ["model", "term", "mean", "sd", "hdi_low", "hdi_high"]
    assert list(table)[6:] == ["estimate", "se", "low", "high", "ess", "r_hat"]
    table = table.set_index(["model", "term"]).sort_index()
    assert (table.loc["bare"].loc[["land_contiguity", "past_disputes"], "low"] > 0).all()
    in_graph = demo.query(
        "MATCH (m:SarModel)-[:ESTIMATES]->(c) RETURN m.model AS model, c.term AS term, c.mean AS mean"
    )
    assert in_graph.set_index(["model", "term"]).sort_index()["mean"].to_dict() == pytest.approx(
        table["mean"].to_dict()
    )
    assert set(demo.table("sar", "comparison")["model"]) == {"bare", "network", "topology"}
    posterior = az.from_netcdf(demo_run.home / "exports/sar/posterior_network.nc").posterior
    assert float(posterior["rho"].mean()) == pytest.approx(table.loc[("network", "rho"), "mean"])
    assert "Land border" in (demo_run.home / "exports/sar/coefficients.tex").read_text()


def test_the_command_takes_other_choices_and_leaves_the_graph_alone(demo, demo_run, tmp_path):
    before = demo.query("MATCH (m:Westphalia) RETURN m.revision")
    result = run(
        *("sar", "--years", "1995:2010", "--population", "all", "--outcome", "ideal_point_distance"),
        *("--covariates", "allied,democracy", "--network", "contiguity", "--models", "network", "--no-year-effects"),
        *("--out", tmp_path / "fit", "--format", "json", "--home", demo_run.home),
    )
    found = json.loads(result.stdout)
    assert (found["likelihood"], found["rows"] + sum(found["dropped"].values())) == ("normal", 16 * 48 * 47 // 2)
    assert "standardised ideal_point_distance" in found["summary"]
    assert "rows that share a state" in found["summary"]
    terms = pd.read_csv(tmp_path / "fit/coefficients.csv")["term"].tolist()
    assert terms == ["intercept", "allied", "min_democracy", "max_democracy", "rho", "sigma"]
    assert demo.query("MATCH (m:Westphalia) RETURN m.revision").equals(before)


def test_the_reduced_panel_is_scored_beside_a_random_sample_like_it(demo):
    result = demo.sar(models="bare", reduced=True)
    scores = result.exports["reduced_scores"]
    assert scores["training"].tolist() == ["reduced panel", "random sample"]
    assert scores[["rows", "events", "test_rows"]].nunique().tolist() == [1, 1, 1]
    assert scores["rows"][0] == len(demo.dyads("1946:2010", reduced=True, lag=True).dropna(subset="contiguity"))
    assert scores["auc"].min() > 0.65
    assert "roc" in result.figures


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "contiguty"}, "Did you mean contiguity"),
        ({"outcome": "initiator"}, "no direction"),
        ({"covariates": "cinc1"}, "no direction"),
        ({"covariates": "contiguity"}, "Use land_contiguity"),
        ({"population": "some"}, "population"),
        ({"years": "2016:2020"}, "no mid_onset"),
        ({"years": 1990, "models": "bare"}, "Year effects need more years"),
        ({"outcome": "shared_igos", "likelihood": "binary"}, "not binary"),
    ],
)
def test_bad_choices_get_a_clear_answer(demo, options, message):
    with pytest.raises(WestphaliaError, match=message):
        demo.sar(**options)


def test_a_users_own_columns_are_fitted_and_their_note_on_a_coefficient_outlives_a_new_run(space):
    def analyze(*covariates):
        options = {"first_year": 2005, "population": "all", "outcome": "talks", "models": ["bare"], "reduced": False}
        return space.do(Job(analyses=["sar"]), analyses={"sar": options | {"covariates": covariates}})["sar"]

    space.load("states")
    space.outside("MATCH (s:StateYear) SET s.zeal = s.ccode % 3")
    space.outside(
        "MATCH (a:State), (b:State) WHERE a <> b CREATE (a)-[:DYAD_SERIES {name: 'talks', years: "
        "range(2005, 2010), values: [y IN range(2005, 2010) | toFloat((a.ccode + b.ccode + y) % 7 * (1 + a.ccode % 3) "
        "* (1 + b.ccode % 3))]}]->(b)"
    )
    assert "negative binomial" in analyze("zeal").detail
    space.outside("MATCH (c:SarCoefficient {term: 'max_zeal'}) SET c.note = 'mine'")
    assert analyze("max_zeal", "either_major").state == "done"
    found = space.outside("MATCH (c:SarCoefficient) WHERE c.term ENDS WITH 'zeal' RETURN c.term, c.note, c.low > 0")
    assert found == [("max_zeal", "mine", True)]


def test_a_users_stored_network_is_fitted_with_the_tie_that_it_was_added_with(space, tmp_path):
    space.api.add_network("house", *legislature_frames(20, 6), tie="agreement")
    result = space.run("sar", "--on", "house", "--years", "3:6", "--covariates", "party", "--out", tmp_path / "fit")
    assert "standardised agreement" in result.stdout
    terms = pd.read_csv(tmp_path / "fit/coefficients.csv").set_index(["model", "term"])
    assert terms.loc[("network", "same_party"), "low"] > 0
    assert pd.read_csv(tmp_path / "fit/predictive_periods.csv")["term"].tolist() == [3, 4, 5, 6]
