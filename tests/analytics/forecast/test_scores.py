import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from westphalia.analytics.forecast.risk import state_risks
from westphalia.analytics.forecast.scores import Resampling, resampled, score_table

rows = st.lists(st.tuples(st.sampled_from([0.01, 0.2, 0.5, 0.9]), st.booleans(), st.integers(0, 2)), min_size=4)


@given(rows, st.lists(st.integers(1, 3), min_size=3, max_size=3))
def test_a_resample_scores_as_its_repeated_rows_do_in_scikit_learn(rows, times):
    probability, onset, group = map(np.array, zip(*rows, strict=True))
    assume(0 < onset.mean() < 1)
    found = resampled(probability, onset, group, group, np.array(times, float)[:, None])
    repeated = [np.repeat(values, np.array(times)[group]) for values in (onset, probability)]
    usual = {
        "average_precision": metrics.average_precision_score,
        "auc_roc": metrics.roc_auc_score,
        "brier": metrics.brier_score_loss,
        "log_loss": metrics.log_loss,
    }
    assert {name: found[name].item() for name in usual} == pytest.approx({n: f(*repeated) for n, f in usual.items()})


def test_pairs_that_tie_for_the_top_twenty_share_the_places():
    probability, onset = np.repeat([0.9, 0.1], [10, 40]), np.repeat([True, True, False], [10, 4, 36])
    zeros = np.zeros(50, int)
    assert resampled(probability, onset, zeros, zeros, np.ones((1, 1)))["top_20"].item() == pytest.approx(11 / 20)


@pytest.mark.parametrize(("years", "unit"), [(12, "years"), (2, "pairs")])
def test_the_interval_of_a_difference_seldom_excludes_zero_unless_there_is_one(years, unit):
    rng, gains = np.random.default_rng(0), []
    rows = pd.DataFrame({"year": np.repeat(range(years), 200), "ccode1": 1, "ccode2": np.tile(range(200), years)})
    resampling = Resampling(rows, 0)
    for _ in range(20):
        truth = rng.beta(0.3, 1, len(rows))
        rows = rows.assign(onset=rng.random(len(rows)) < truth, relevant=0, earlier_dispute=1)
        blurred = {name: (truth + rng.random(len(rows))) / 2 for name in ("logit", "alike")}
        scores = score_table(rows, blurred | {"true": truth}, {"true": "logit", "alike": "logit"}, resampling)
        gains.append(scores.query("population == 'all' and metric == 'auc_roc'"))
    clear = pd.concat(gains).query("difference_low > 0 or difference_high < 0")["model"].tolist()
    assert (resampling.unit, clear.count("true")) == (unit, 20)
    assert clear.count("alike") <= 4
    assert scores.query("population != 'all'")["value"].isna().all()


def test_a_state_whose_onsets_come_together_is_at_less_risk_than_independence_says():
    rng, chance = np.random.default_rng(0), {1: 0.3, 5: 0.1}
    tested = pd.DataFrame(
        (year, hub, hub + other, chance[hub], onset)
        for year in range(2000)
        for hub in chance
        for onset in [rng.random() < chance[hub]]
        for other in (1, 2, 3)
    ).set_axis(["year", "ccode1", "ccode2", "probability", "onset"], axis=1)
    risk = state_risks(tested.query("year == 0").drop(columns="onset"), tested).set_index("ccode")["probability"]
    assert 0.3 <= risk[1] < 0.4 < 1 - 0.7**3
