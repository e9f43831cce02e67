from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.dummy import DummyClassifier

from tests.analytics.forecast.worlds import SMALL, before, records, world
from westphalia.analytics.forecast import ForecastOptions, ModelName
from westphalia.analytics.forecast.backtest import Protocol, backtest, predict_forward
from westphalia.analytics.forecast.backtest import tested_rows as rows_of
from westphalia.analytics.forecast.fits import Fits
from westphalia.analytics.forecast.horizon import Horizon
from westphalia.analytics.forecast.lineup import ablations, built_in
from westphalia.analytics.forecast.models.logit import TERMS
from westphalia.analytics.forecast.scores import resampled
from westphalia.errors import WestphaliaError
from westphalia.methods.result import verdict
from westphalia.states.years import Years

MODELS, TEST = get_args(ModelName), Years(1985, 1999)
SPELLS = records(0)
WORLD = world(SPELLS)


def run(past=WORLD, test=TEST, models=(), own=None, refit=15, horizon=1, ablation=False, **options):
    return backtest(
        past, ForecastOptions(**SMALL | options), Protocol(test, models, own or {}, refit, horizon, ablation), 0
    )


@pytest.fixture(scope="module")
def planted():
    return run(models=MODELS, ablation=True, steps=60)


def test_the_models_find_the_planted_tempers_that_a_pairs_own_record_cannot_show(planted):
    auc = planted.scores.query("metric == 'auc_roc'").set_index(["population", "model"])["value"]
    assert auc["no earlier dispute", "history"] == 0.5
    assert auc["no earlier dispute"][["boosted", "gnn", "ensemble"]].min() > auc["no earlier dispute", "logit"] + 0.05
    assert auc["all", "ensemble"] > auc["all", "logit"] > auc["all", "history"] > 0.6


def test_every_dyad_of_the_test_years_is_predicted_once_by_each_model(planted):
    sizes = planted.predictions.groupby(["model", "year"]).size().unstack()
    assert sizes.to_numpy().tolist() == [[276] * 9 + [253] * 6] * len(MODELS)
    assert not planted.predictions.duplicated(["model", "year", "ccode1", "ccode2"]).any()


def test_each_ablation_changes_its_model_and_noise_adds_no_skill(planted):
    changes = planted.ablation.query("population == 'all' and metric == 'auc_roc'").set_index("model")["difference"]
    assert (len(changes), changes.abs().min() > 0) == (4, True)
    assert changes["boosted with topological factors"] < 0.01


@pytest.mark.parametrize("horizon", [1, 3])
def test_nothing_after_the_cut_off_reaches_any_models_prediction(horizon):
    year, options = 1985, ForecastOptions(**SMALL)
    other, cut = records(1), dict.fromkeys(SPELLS, year) | {"IN_DISPUTE_WITH": year + 1 - horizon}
    past = {name: before(SPELLS, cut[name])[name] for name in SPELLS}
    scrambled = {
        name: own + [each for each in other[name] if each["from_year"] >= cut[name]] for name, own in past.items()
    }
    models = built_in(options, 0)
    models |= {"topology": ablations(models)["boosted"]["boosted with topological factors"]}
    worlds = WORLD, world(past, year), world(scrambled, year, {"alliances": Years(0, year - 1)})
    first, *others = (
        predict_forward(Fits(each, options, 1999, 1999, Horizon.of(horizon)), models, Years(year, year), 1)
        for each in worlds
    )
    for changed in others:
        assert [name for name in models if not np.array_equal(first[name], changed[name])] == []


def test_with_shuffled_outcomes_every_model_falls_to_chance():
    options, rng = ForecastOptions(**SMALL), np.random.default_rng(0)
    fits = Fits(WORLD, options, 1999, 1999, Horizon.of(1))
    fits.onsets = {year: rng.permutation(own) for year, own in fits.onsets.items()}
    predicted, onset = (
        predict_forward(fits, built_in(options, 0), TEST, 15),
        rows_of(WORLD, fits, TEST)["onset"] == 1,
    )
    zeros = np.zeros(len(onset), int)
    found = [
        resampled(each, onset.to_numpy(), zeros, zeros, np.ones((1, 1)))["auc_roc"].item()
        for each in predicted.values()
    ]
    assert found == pytest.approx([0.5] * len(MODELS), abs=0.08)


def test_the_logit_recovers_planted_effects_and_invents_no_others():
    options, rng, planted = ForecastOptions(), np.random.default_rng(0), [1.0, 0.5, 0, 2.0, 0]
    years = list(Fits(WORLD, options, 1999, 1999, Horizon.of(1)).years.values()) * 8
    logit = built_in(ForecastOptions(first_year=0), 0)["logit"]
    logit.fit(years, [rng.random(len(eve.pairs)) < expit(eve.pairs[list(TERMS)] @ planted - 2) for eve in years])
    assert logit.learned["slopes"] == pytest.approx(planted, abs=0.15)


class LastYear:
    def fit(self, years, onsets):
        self.through = years[-1].year

    def predict(self, year):
        return np.full(len(year.pairs), (year.year - self.through) / 10)


def test_a_users_model_is_refitted_at_the_interval_and_scored_beside_the_logit():
    found = run(test=Years(1990, 1994), own={"mine": LastYear(), "dummy": DummyClassifier()}, refit=3, horizon=2)
    mine = found.predictions.query("model == 'mine'").groupby("year")["probability"].first()
    assert mine.tolist() == pytest.approx([0.2, 0.3, 0.4, 0.2, 0.3])
    assert set(found.scores["model"]) == {"mine", "dummy", "logit"}
    assert "so the baseline wins" in found.summary
    assert verdict(0.3, 0.2, "history") == "history 0.200"


class Scores(LastYear):
    def predict(self, year):
        return pd.Series(7, year.pairs.index)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"models": ["boost"]}, "Did you mean boosted"),
        ({"own": {"logit": LastYear()}}, "another name"),
        ({"own": {"mine": LastYear}}, "is a class"),
        ({"own": {"mine": object()}}, "needs `fit`"),
        ({"own": {"mine": Scores()}}, "each from 0 to 1"),
        ({"test": Years(1990, 2003)}, "known for 1960–1999"),
        ({"test": Years(1960, 1970)}, "no onset to learn from"),
        ({"horizon": 21}, "1 to 20 years"),
        ({"models": ["logit"], "ablation": True}, "name one of them"),
    ],
)
def test_what_cannot_be_tested_is_refused_with_the_cause(choices, message):
    with pytest.raises(WestphaliaError, match=message):
        run(**choices)
