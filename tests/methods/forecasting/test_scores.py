from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn import metrics

from tests.methods.forecasting.panels import network
from westphalia.methods.forecasting.scores import TOP, Scoring, on_top_list, resampled
from westphalia.methods.forecasting.target import target_of
from westphalia.methods.forecasting.units import unit_forecasts

TARGET = target_of(network(), "tie")
USUAL = {
    "binomial": {
        "average_precision": metrics.average_precision_score,
        "auc_roc": metrics.roc_auc_score,
        "brier": metrics.brier_score_loss,
        "log_loss": metrics.log_loss,
    },
    "poisson": {"rmse": metrics.root_mean_squared_error, "poisson_deviance": metrics.mean_poisson_deviance},
    "gaussian": {"mae": metrics.mean_absolute_error, "r_squared": metrics.r2_score},
}
rows = st.lists(st.tuples(st.sampled_from([0.01, 0.2, 0.5, 0.9]), st.integers(0, 1), st.integers(0, 2)), min_size=4)


def plain_scores(predicted, observed, periods):
    return resampled("binomial", predicted, observed, periods, np.zeros(len(periods), int), np.ones((1, 1)))


@given(rows, st.lists(st.integers(1, 3), min_size=3, max_size=3), st.sampled_from(list(USUAL)))
def test_a_resample_scores_as_its_repeated_rows_do_in_scikit_learn(rows, times, family):
    predicted, observed, group = map(np.array, zip(*rows, strict=True))
    assume(0 < observed.mean() < 1)
    scores = resampled(family, predicted, observed, group, group, np.array(times, float)[:, None])
    repeated = [np.repeat(values, np.array(times)[group]) for values in (observed, predicted)]
    expected = {name: score(*repeated) for name, score in USUAL[family].items()}
    assert {name: scores[name].item() for name in expected} == pytest.approx(expected)


def test_with_many_events_a_score_is_exact_and_its_resamples_are_close():
    rng, weights = np.random.default_rng(0), np.array([[1.0, 3], [1, 0]])
    predicted, group = rng.random(4000), np.arange(4000) % 2
    observed = rng.random(4000) < predicted
    whole, half = resampled("binomial", predicted, observed, group, group, weights)["average_precision"]
    assert whole == pytest.approx(metrics.average_precision_score(observed, predicted))
    assert half == pytest.approx(metrics.average_precision_score(observed[::2], predicted[::2]), abs=0.002)


def test_a_drift_in_the_level_raises_the_pooled_auc_and_not_that_within_periods():
    periods = np.repeat([0, 1], 10)
    scores = plain_scores(0.1 + periods / 2, np.repeat([1, 0, 1, 0], [1, 9, 9, 1]), periods)
    assert scores["auc_roc"].item() == pytest.approx(0.9)
    assert scores["auc_within"].item() == 0.5


@given(rows, st.integers(1, 12))
def test_a_rows_chance_of_the_top_list_is_the_share_of_its_tied_ranks_that_are_on_it(drawn, copies):
    predicted, _, periods = map(np.array, zip(*drawn * copies, strict=True))
    chances = on_top_list(predicted, periods)
    for period in set(periods):
        first, last = (rankdata(-predicted[periods == period], method) for method in ("min", "max"))
        assert chances[periods == period] == pytest.approx(((TOP - first + 1) / (last - first + 1)).clip(0, 1))


def test_pairs_that_tie_for_the_top_twenty_share_the_places():
    scores = plain_scores(np.repeat([0.9, 0.1], [10, 40]), np.repeat([1, 1, 0], [10, 4, 36]), np.zeros(50, int))
    assert scores["top_20"].item() == pytest.approx(11 / 20)


@pytest.mark.parametrize(("waves", "resampled_whole"), [(12, "periods"), (2, "units")])
def test_the_interval_of_a_difference_seldom_excludes_zero_unless_there_is_one(waves, resampled_whole):
    rng, gains, (first, second) = np.random.default_rng(0), [], np.triu_indices(20, 1)
    rows = pd.concat(pd.DataFrame({"wave": wave, "a": first, "b": second}) for wave in range(waves))
    for _ in range(20):
        truth = rng.normal(size=len(rows))
        predicted = {name: truth + rng.normal(size=len(rows)) for name in ("baseline", "alike")} | {"true": truth}
        scoring = Scoring(replace(TARGET, family="gaussian"), [], rows.assign(tie=rng.normal(truth)), predicted, 0)
        gains.append(scoring.table({"true": "baseline", "alike": "baseline"}).query("metric == 'rmse'"))
    clear = pd.concat(gains).query("difference_low > 0 or difference_high < 0")["model"].tolist()
    assert scoring.resampling.noun == resampled_whole
    assert clear.count("true") == 20
    assert clear.count("alike") <= 4


def test_a_difference_that_other_seeds_give_as_well_is_not_clear():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"wave": np.repeat(range(10), 500), "tie": rng.normal(size=5000)})
    errors = {"with": 1.0, "with 1": 1.2, "with 2": 1.1, "without": 1.2, "without 1": 1.0, "without 2": 1.1}
    predicted = {name: rng.normal(rows["tie"], error) for name, error in errors.items()}
    scoring = Scoring(replace(TARGET, family="gaussian"), [], rows, predicted, 0)
    reseeded = {side: [f"{side} 1", f"{side} 2"] for side in ("with", "without")}
    assert scoring.table({"with": "without"})["difference_high"][0] < 0
    assert scoring.table({"with": "without"}, reseeded)["difference_high"][0] > 0


def test_a_unit_whose_events_come_together_is_at_less_risk_than_independence_says():
    rng, chance = np.random.default_rng(0), {1: 0.3, 5: 0.1}
    tested = pd.DataFrame(
        (wave, hub, hub + other, chance[hub], int(happened))
        for wave in range(2000)
        for hub in chance
        for happened in [rng.random() < chance[hub]]
        for other in (1, 2, 3)
    ).set_axis(["wave", "a", "b", "probability", "tie"], axis=1)
    risks = unit_forecasts(TARGET, tested.query("wave == 0").drop(columns="tie"), tested).set_index("person")
    assert 0.3 <= risks.loc[1, "probability"] < 0.4 < 1 - 0.7**3


def test_a_units_risk_never_exceeds_the_sum_of_its_pairs():
    """The tests had far more events than was forecast, so calibration alone would raise it above that."""
    rows = [
        (wave, hub, hub + 1, chance, int(wave % 10 < 80 * chance))
        for wave in range(500)
        for hub, chance in ((1, 0.1), (5, 0.02))
    ]
    tested = pd.DataFrame(rows, columns=["wave", "a", "b", "probability", "tie"])
    risks = unit_forecasts(TARGET, tested.query("wave == 0").drop(columns="tie"), tested)
    assert (risks["probability"] <= risks["expected"]).all()
