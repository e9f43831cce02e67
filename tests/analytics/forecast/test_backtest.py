from dataclasses import replace
from typing import get_args

import numpy as np
import pyarrow as pa
import pytest
from sklearn.dummy import DummyClassifier

from tests.analytics.forecast.worlds import SMALL, before, records, world
from tests.methods.forecasting.panels import Recorder
from westphalia import methods
from westphalia.analytics.forecast import BacktestOptions
from westphalia.analytics.forecast.backtest import backtest
from westphalia.errors import WestphaliaError
from westphalia.methods.forecasting import ModelName
from westphalia.schema.elements import Property
from westphalia.states.network import StateNetwork
from westphalia.states.years import Years

MODELS = get_args(ModelName)
SPELLS = records(0)
WORLD = world(SPELLS)


def run(past=WORLD, own=None, **choices):
    usual = {"test": "1985:1999", "models": (), "tried": (), "refit": 15, "horizon": 1, "ablation": False}
    return backtest(past, BacktestOptions(**SMALL | usual | choices), own or {}, 0)


def with_column(past, name, values):
    """As if the user had added it to the state-years."""
    tables = past.tables | {"StateYear": past.tables["StateYear"].append_column(name, pa.array(values, pa.float64()))}
    return replace(past, tables=tables, added={name: Property(name, "float", name, owner="user:mine")}, _derived={})


@pytest.fixture(scope="module")
def planted():
    return run(models=MODELS, ablation=True, steps=60)


def test_the_models_find_the_planted_tempers_that_a_pairs_own_record_cannot_show(planted):
    auc = planted.scores.query("metric == 'auc_within'").set_index(["population", "model"])["value"]
    assert auc["no earlier dispute", "history"] == 0.5
    assert auc["no earlier dispute"][["boosted", "gnn", "ensemble"]].min() > auc["no earlier dispute", "logit"] + 0.05
    assert auc["all", "ensemble"] > auc["all", "logit"] > auc["all", "history"] > 0.6


def test_every_dyad_of_the_test_years_is_predicted_once_by_each_model(planted):
    sizes = planted.predictions.groupby(["model", "year"]).size().unstack()
    assert sizes.to_numpy().tolist() == [[276] * 9 + [253] * 6] * len(MODELS)
    assert not planted.predictions.duplicated(["model", "year", "ccode1", "ccode2"]).any()


def test_each_ablation_changes_its_model(planted):
    changes = planted.ablation.query("population == 'all' and metric == 'auc_roc'")["difference"]
    assert np.count_nonzero(changes) == 4


def test_trying_a_users_column_of_noise_does_not_credit_it():
    past = with_column(WORLD, "mine", np.random.default_rng(0).random(len(WORLD.state_years["year"])))
    assert run(past, tried=["mine"], models=["boosted"]).summary.startswith("No clear gain from mine.")


@pytest.mark.parametrize(("outcome", "horizon"), [("mid_onset", 1), ("mid_onset", 3), ("fatal_onset", 1)])
def test_nothing_after_the_cut_off_reaches_any_models_prediction(outcome, horizon):
    year, other = 1985, records(1)
    cut = dict.fromkeys(SPELLS, year) | {"IN_DISPUTE_WITH": year + 1 - horizon}
    scrambled = {
        name: before(SPELLS, cut[name])[name] + [spell for spell in other[name] if spell["from_year"] >= cut[name]]
        for name in SPELLS
    }
    years = WORLD.state_years["year"]
    mine, changed = np.random.default_rng(0).random((2, len(years)))
    worlds = (
        with_column(WORLD, "mine", mine),
        with_column(
            world(scrambled, year, {"alliances": Years(0, year - 1)}), "mine", np.where(years < year, mine, changed)
        ),
    )
    choices = {"test": str(year), "inputs": "default,mine", "models": MODELS, "steps": 4}
    real, other = (run(past, outcome=outcome, horizon=horizon, **choices).predictions for past in worlds)
    both = real.merge(other, on=["model", "ccode1", "ccode2"])
    assert len(both) > 250 * len(MODELS)
    assert both["probability_x"].tolist() == both["probability_y"].tolist()


def test_a_users_column_with_the_name_of_one_of_our_inputs_stands_beside_it():
    recorder = Recorder()
    past = with_column(WORLD, "activity", [7] * len(WORLD.state_years["year"]))
    run(past, {"mine": recorder}, inputs="default,activity", test="1980")
    states = recorder.fits[0][0][-1].states
    assert set(states["added_activity"]) == {7}
    assert 0 < states["activity"].max() < 7


def test_an_outcome_that_outlasts_the_dispute_data_gets_older_disputes_throughout():
    result = run(world(SPELLS, coverage={"dyadic_disputes": Years(0, 1993)}), outcome="ucdp_conflict", models=["logit"])
    assert result.predictions["year"].max() == 1999
    assert "those inputs are always 6 years old" in result.summary


def test_a_one_way_outcome_is_predicted_in_both_directions():
    predictions = run(outcome="initiator", models=["boosted"], test="1990").predictions
    assert len(predictions) == 2 * 276


def test_the_generic_method_runs_on_the_states():
    result = methods.backtest(
        StateNetwork(WORLD).between("1970:1999"), "mid_onset", inputs=["default", "contiguity"], models="logit"
    )
    assert result.scores.set_index(["population", "metric"]).loc[("all", "auc_within"), "value"] > 0.7


class LastYear:
    def fit(self, years, onsets):
        self.through = years[-1].year

    def predict(self, year):
        return np.full(len(year.pairs), (year.year - self.through) / 10)


def test_a_users_model_is_refitted_at_the_interval_and_scored_beside_the_logit():
    result = run(test="1990:1994", own={"mine": LastYear(), "dummy": DummyClassifier()}, refit=3, horizon=2)
    mine = result.predictions.query("model == 'mine'").groupby("year")["probability"].first()
    assert mine.tolist() == pytest.approx([0.2, 0.3, 0.4, 0.2, 0.3])
    assert set(result.scores["model"]) == {"mine", "dummy", "logit"}
    assert "so the baseline wins" in result.summary


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"test": "1990:2003"}, "known for 1960–1999"),
        ({"test": "1960:1970"}, "no onset to learn from"),
        ({"horizon": 21}, "1 to 20 years"),
        ({"tried": ["min_democracy"]}, "among the inputs already"),
        ({"tried": ["contiguity"]}, "among the inputs already"),
        ({"tried": ["polity"]}, "polity has no value to learn from"),
    ],
)
def test_what_cannot_be_tested_is_refused_with_the_cause(choices, message):
    with pytest.raises(WestphaliaError, match=message):
        run(**choices)
