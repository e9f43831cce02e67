"""`fit` and `graph.fit`, on the demo world and on a stored network."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.support import run
from westphalia import TemporalNetwork, methods
from westphalia.errors import WestphaliaError
from westphalia.network.examples import legislature_frames
from westphalia.pipeline.formulas import columns_for

ONSETS = "mid_onset ~ land_contiguity + capability_ratio + peace_years"


def test_a_fit_has_the_rows_of_the_panel_with_the_same_options(demo):
    options = {"relevant": True, "lag": True, "drop_ongoing": True, "drop_joiners": True}
    panel = demo.dyads("1960:2010", columns=ONSETS.replace("~", "+").split(" + "), **options)
    expected = smf.logit(ONSETS, panel).fit(disp=False)
    fit = demo.fit(ONSETS, "1960:2010", errors="classical", **options)
    np.testing.assert_allclose(fit.coefficients[["estimate", "se"]].T, [expected.params, expected.bse], rtol=1e-6)
    assert fit.rows + sum(fit.dropped.values()) == len(demo.dyads("1960:2010", relevant=True, columns="mid_onset"))
    assert fit.dropped["A dispute is still going on"] > 0


def test_a_lagged_fit_says_which_predictors_are_outcomes_of_the_same_year(demo):
    assert "from the row's own year: mid_count" in demo.fit("land_contiguity ~ mid_count", lag=True).table.note


def test_the_command_saves_the_table_with_its_manifest_and_references(demo_run, tmp_path):
    out = tmp_path / "fit"
    result = run(
        *("fit", "mid_onset ~ land_contiguity", "mid_ongoing ~ edges + land_contiguity + kstar(2) + stability"),
        *("--model", "regress,tergm", "--years", "1990:2010", "--label", "land_contiguity=Neighbours", "--out", out),
        *("--home", demo_run.home),
    )
    assert result.stdout.startswith("(1) Logit model of mid_onset"), result.stderr
    assert (out / "table.txt").read_text(encoding="utf-8") in result.stdout
    assert "Neighbours" in (out / "model1-predictions.svg").read_text(encoding="utf-8")
    manifest = json.loads((out / "run.manifest.json").read_bytes())
    assert manifest["output"]["sha256"]["table.tex"] == hashlib.sha256((out / "table.tex").read_bytes()).hexdigest()
    assert "contiguity" in manifest["sources"]
    assert "capabilities" not in manifest["sources"]
    references = (out / "references.bib").read_text(encoding="utf-8")
    assert [key for key in ("aronow2015", "leifeld2018", "stinnett2002") if key not in references] == []


def test_a_stored_network_gives_the_fit_of_its_frames(space, tmp_path):
    pairs, units = legislature_frames(seats=12, terms=4)
    space.api.add_network("house", pairs, units)
    network = TemporalNetwork.from_frames(pairs, units, pair=("member1", "member2"), unit="member", time="term")
    formula = "bills ~ agreement + same_party"
    fit = space.api.fit(formula, "2:4", on="house", family="poisson", fixed_effects="periods")
    expected = methods.regress(network.between("2:4"), formula, family="poisson", fixed_effects="periods")
    pd.testing.assert_frame_equal(fit.coefficients, expected.coefficients)
    with pytest.raises(WestphaliaError, match="are for the states"):
        space.api.fit(formula, on="house", relevant=True)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/table.tex").write_text("Mine")
    with pytest.raises(WestphaliaError, match="Name a new or empty folder"):
        space.api.fit(formula, on="house", out=tmp_path / "mine")


def test_what_is_given_once_holds_for_every_column_that_takes_it():
    columns = columns_for({"formula": ["y ~ x"], "model": ["regress", "tergm"], "errors": ["pair"]}, {"resamples": 200})
    assert [column.options for column in columns] == [{"errors": "pair"}, {"resamples": 200}]


@pytest.mark.parametrize(
    ("by_column", "shared", "message"),
    [
        ({"formula": []}, {}, "Give a formula"),
        ({"formula": ["a ~ b"] * 3, "family": ["probit"] * 2}, {}, "Give the family once for all"),
        ({"formula": ["a ~ b"], "model": ["ergm"]}, {}, "Did you mean tergm"),
        ({"formula": ["a ~ b"], "model": ["tergm"], "family": ["poisson"]}, {}, "family of tergm is binomial"),
        ({"formula": ["a ~ b"]}, {"rank": 2}, "--rank is no option of regress"),
    ],
)
def test_options_that_fit_no_column_are_refused(by_column, shared, message):
    with pytest.raises(WestphaliaError, match=message):
        columns_for(by_column, shared)


def test_each_states_effect_is_written_to_its_years_and_replaces_no_other_table(space):
    space.load("states")
    states = space.api.states(2000)["ccode"].to_numpy()[:12]
    first, second = np.triu_indices(len(states), 1)
    zeal = np.linspace(-2, 2, len(states))
    talks = zeal[first] + zeal[second] + np.random.default_rng(0).normal(0, 0.5, len(first))
    pairs = pd.DataFrame({"ccode1": states[first], "ccode2": states[second], "year": 2000, "talks": talks})
    space.api.add(pairs, "summits")
    with pytest.raises(WestphaliaError, match="You have a table called summits"):
        space.api.fit("talks ~ 1", 2000, model="ame", rank=0, write="summits")
    space.api.add(pd.DataFrame({"ccode": states, "year": 2000, "mine_effect": zeal}), "mine")
    with pytest.raises(WestphaliaError, match="You have a table called mine, with mine_effect"):
        space.api.fit("talks ~ 1", 2000, model="ame", rank=0, write="mine")
    space.api.fit("talks ~ 1", 2000, model="ame", rank=0, write="zeal")
    fit = space.api.fit("talks ~ 1", 2000, model="ame", rank=0, write="zeal")
    stored = space.api.states(2000, columns="zeal_effect").dropna()
    np.testing.assert_allclose(stored[["ccode", "zeal_effect"]], fit.units[["ccode", "effect"]])
