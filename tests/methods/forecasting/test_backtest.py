from dataclasses import replace

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

from tests.methods.forecasting.panels import OUTCOMES, SMALL, Recorder, frames, network
from westphalia import methods
from westphalia.errors import WestphaliaError
from westphalia.methods import parallel
from westphalia.methods.forecasting.models.linear import Linear

NETWORK = network()
PAIRS, UNITS = frames()


def overall(scores, metric):
    return scores.query("population == 'all' and metric == @metric").set_index("model")["value"]


def shown_to_a_model(net=NETWORK, outcome="tie", **options):
    recorder = Recorder()
    methods.backtest(net, outcome, own={"mine": recorder}, **{"test": 12} | options)
    return recorder.fits[0]


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_trying_a_planted_column_credits_it(outcome):
    result = methods.backtest(NETWORK, outcome, try_="signal", test="7:14", refit=8, trees=20)
    assert result.summary.startswith("Yes: signal improves the forecast.")


def test_a_backtest_leads_with_how_its_best_model_fared_in_plain_words():
    summary = methods.backtest(NETWORK, "warmth", inputs=["default", "signal"], models="logit", test="7:14").summary
    assert summary.startswith('The model logit did clearly better than "same as last period".')


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_trying_noise_does_not_credit_it(outcome):
    result = methods.backtest(NETWORK, outcome, try_="noise", test="7:14", refit=8, trees=20)
    assert result.summary.startswith("No")


@pytest.mark.parametrize(
    ("outcome", "directed", "horizon"), [("tie", False, 1), ("calls", True, 2), ("warmth", False, 1)]
)
def test_scrambling_everything_after_the_cut_off_leaves_the_predictions_unchanged(outcome, directed, horizon):
    scrambled = [
        pd.concat([table[table["wave"] <= 12 - horizon], other[other["wave"] > 12 - horizon]])
        for table, other in zip(frames(), frames(seed=1), strict=True)
    ]
    inputs = ["default", "signal", "mood", "team", "degree_tie", "periods_since_tie"][: 6 if horizon == 1 else 5]
    options = {"inputs": inputs, "test": 12, "horizon": horizon, "ablation": False, **SMALL}
    real, other = (
        methods.backtest(network(*tables, directed=directed), outcome, **options).predictions
        for tables in (frames(), scrambled)
    )
    assert not real[outcome].equals(other[outcome])
    pd.testing.assert_frame_equal(real.iloc[:, :5], other.iloc[:, :5], check_exact=True)


@pytest.mark.parametrize(("outcome", "metric"), [("tie", "log_loss"), ("calls", "rmse"), ("warmth", "rmse")])
def test_with_the_planted_column_every_model_beats_the_history_alone(outcome, metric):
    options = {"inputs": ["default", "signal"], "refit": 9, "ablation": False, "trees": 40, "steps": 30}
    errors = overall(methods.backtest(network(directed=True), outcome, **options).scores, metric)
    assert errors.drop("history").max() < 0.95 * errors["history"]


def test_an_outcome_that_is_drawn_by_lot_is_predicted_at_chance():
    lots = PAIRS.assign(tie=np.random.default_rng(0).integers(2, size=len(PAIRS)))
    scores = methods.backtest(network(lots, UNITS, directed=True), "tie", test="8:14", refit=7, **SMALL).scores
    assert overall(scores, "auc_within").tolist() == pytest.approx([0.5] * 5, abs=0.05)


def test_the_naive_forecast_of_an_amount_is_its_last_value():
    predictions = methods.backtest(NETWORK, "warmth", models="history", test="13:14").predictions
    by_wave = predictions.pivot(index=["a", "b"], columns="wave")
    assert by_wave["expected", 14].tolist() == pytest.approx(by_wave["warmth", 13].tolist())


def test_predictions_have_the_networks_keys_and_the_outcomes_name():
    predictions = methods.backtest(NETWORK, "tie", models="logit").predictions
    assert list(predictions) == ["model", "wave", "a", "b", "probability", "tie", "earlier_tie"]


def test_missing_outcomes_are_counted_and_neither_scored_nor_trained_on():
    gaps = network(PAIRS.assign(tie=PAIRS["tie"].mask(PAIRS["b"] == "p05")), UNITS)
    recorder = Recorder()
    result = methods.backtest(gaps, "tie", models="ensemble", own={"mine": recorder}, test="10:11", **SMALL)
    assert result.metrics["missing_outcomes"] == 2 * 5
    assert "p05" not in set(result.predictions["b"])
    assert "p05" not in {unit for period in recorder.fits[0][0] for unit in period.keys["b"]}


def test_an_outcome_that_was_not_settled_at_the_cut_off_is_not_trained_on():
    late = replace(NETWORK.variables["tie"], delay=lambda snapshot: np.full((len(snapshot),) * 2, 2))
    periods, _ = shown_to_a_model(NETWORK.with_variables(late))
    assert periods[-1].period == 9


def test_training_starts_with_the_chosen_periods_and_histories_reach_further_back():
    first = shown_to_a_model(NETWORK.between("6:14"))[0][0]
    assert first.period == 6
    assert np.expm1(first.pairs["tie_periods"]).min() > 3


def test_a_users_model_sees_just_the_inputs_that_were_named():
    period = shown_to_a_model(inputs=["signal", "mood", "team"])[0][-1]
    of_units = {f"{side}_{name}" for side in ("min", "max") for name in ("mood", "team=blue", "team=red")}
    assert set(period.table()) == {"signal", "same_team", *of_units}
    assert list(period.before.pairs) == ["signal", "same_team"]


def test_a_directed_network_has_both_sides_of_a_units_input():
    period = shown_to_a_model(network(directed=True), inputs="mood")[0][-1]
    assert list(period.table()) == ["mood1", "mood2"]


def test_a_column_with_a_default_inputs_name_stands_beside_it():
    clashing = network(PAIRS.assign(tie_history=7), UNITS)
    pairs = shown_to_a_model(clashing, inputs=["default", "tie_history"])[0][2].pairs
    assert pairs["tie_history"].max() == 1
    assert set(pairs["added_tie_history"]) == {7}


def test_a_column_with_hindsight_enters_with_a_note():
    result = methods.backtest(network(hindsight=["signal"]), "tie", inputs=["default", "signal"], models="logit")
    assert "signal was coded with hindsight" in result.summary


def test_a_column_that_most_test_rows_lack_is_pointed_out():
    patchy = network(PAIRS.assign(noise=PAIRS["noise"].where(PAIRS["a"] == "p02")), UNITS)
    assert "noise: missing in 88% of the test rows" in methods.backtest(patchy, "tie", try_="noise", test=13).summary


def test_the_logit_recovers_planted_effects_and_that_of_a_gap():
    rng, periods = np.random.default_rng(0), []
    for period in shown_to_a_model(inputs=["signal", "noise"])[0] * 20:
        periods.append(replace(period, pairs=period.pairs.assign(signal=period.pairs["signal"].where(lambda x: x < 1))))
    outcomes = [rng.random(len(period.pairs)) < expit(period.pairs["signal"].fillna(-1) + 0.5) for period in periods]
    logit = Linear(family="binomial", inputs=("signal", "noise"))
    logit.fit(periods, [np.array(observed, float) for observed in outcomes])
    assert logit.coefficients["coefficient"][:4].tolist() == pytest.approx([0.5, 1, 0, -1], abs=0.15)


def test_a_cluster_gives_what_this_machine_does():
    def elsewhere(work, shared, pieces):
        work, shared = cloudpickle.loads(cloudpickle.dumps((work, shared)))
        return [cloudpickle.loads(cloudpickle.dumps(work(shared, piece))) for piece in pieces]

    options = {"inputs": ["default", "mood"], "models": "ensemble", "test": 13, **SMALL}
    token = parallel.cluster.set(elsewhere)
    try:
        remote = methods.backtest(NETWORK, "tie", **options)
    finally:
        parallel.cluster.reset(token)
    assert remote.predictions.equals(methods.backtest(NETWORK, "tie", **options).predictions)


class Seven(Recorder):
    def predict(self, period):
        return np.full(len(period.pairs), 7)


ENDED = network(PAIRS.assign(noise=PAIRS["noise"].where(PAIRS["wave"] < 5)), UNITS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": None}, "Say with `outcome`"),
        ({"outcome": "mood"}, "describes a unit"),
        ({"outcome": "warmth", "family": "binomial"}, "has other values"),
        ({"outcome": "signal", "family": "poisson"}, "negative values"),
        ({"inputs": ["signl"]}, "Did you mean signal"),
        ({"inputs": []}, "needs inputs"),
        ({"inputs": ["default", "mood"], "try_": "min_mood"}, "among the inputs already"),
        ({"try_": "tie"}, "among the inputs already"),
        ({"try_": "signal", "models": "history"}, "takes no other inputs"),
        ({"network": ENDED, "try_": "noise"}, "noise has no value to predict from in 11–14"),
        ({"models": ["boost"]}, "Did you mean boosted"),
        ({"own": {"logit": Recorder()}}, "another name"),
        ({"own": {"mine": Recorder}}, "is a class"),
        ({"own": {"mine": object()}}, "needs `fit`"),
        ({"own": {"mine": LinearRegression()}}, "has to be a classifier"),
        ({"outcome": "calls", "own": {"mine": DecisionTreeClassifier()}}, "has to be a regressor"),
        ({"own": {"mine": Seven()}}, "each from 0 to 1"),
        ({"test": "1:5"}, "no event to learn from"),
        ({"horizon": 7}, "takes 15 periods of tie, and the network has 14"),
        ({"horizon": 0}, "at least 1"),
        ({"ablation": True}, "name one of them"),
    ],
)
def test_what_cannot_be_tested_is_refused_with_the_cause(options, message):
    with pytest.raises(WestphaliaError, match=message):
        methods.backtest(**{"network": NETWORK, "outcome": "tie", "models": "logit"} | options)


@pytest.mark.parametrize(
    ("outcome", "later", "family"), [("tie", 2, "poisson"), ("calls", -1, "gaussian"), ("calls", 0.5, "gaussian")]
)
def test_a_family_that_only_the_test_periods_show_has_to_be_given(outcome, later, family):
    changed = network(PAIRS.assign(**{outcome: np.where(PAIRS["wave"] == 14, later, PAIRS[outcome])}), UNITS)
    with pytest.raises(WestphaliaError, match=f"set the option `family` to {family}"):
        methods.backtest(changed, outcome, test="12:14", models="history")
    assert methods.backtest(changed, outcome, test="12:14", models="history", family=family).metrics["family"] == family
