"""Marginal effects and predictions go through transforms and interactions."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

from westphalia.errors import WestphaliaError
from westphalia.methods import regress
from westphalia.network.examples import legislature_frames
from westphalia.network.temporal import TemporalNetwork

PAIRS, UNITS = legislature_frames(seats=16, terms=4)
PAIRS = PAIRS.assign(gap=1.05 - PAIRS["agreement"], room=np.resize(["a", "b", "c", "a", "b"], len(PAIRS)))
PAIRS = PAIRS.assign(gap_squared=PAIRS["gap"] ** 2, gap_in_committee=PAIRS["gap"] * PAIRS["committee"])
UNITS = UNITS.assign(male=UNITS["member"] % 3 == 0)
NETWORK = TemporalNetwork.from_frames(PAIRS, UNITS, pair=("member1", "member2"), unit="member", time="term")
RICH = "tie ~ np.log(gap) * committee + I(gap**2) + room:bills"


def by_delta_method(quantity, peer):
    """Its value and its error, with the gradient by differences."""
    estimates, nudges = peer.params.to_numpy(), 1e-5 * np.eye(len(peer.params))
    gradient = np.array([quantity(estimates + nudge) - quantity(estimates - nudge) for nudge in nudges]) / 2e-5
    return [quantity(estimates), np.sqrt(gradient @ peer.cov_params().to_numpy() @ gradient)]


def average(peer, **values):
    """The mean prediction, as a function of the coefficients."""
    matrix = np.asarray(peer._transform_predict_exog(PAIRS.assign(**values))[0])
    return lambda coefficients: peer.model.predict(coefficients, matrix).mean()


@pytest.mark.parametrize(
    ("family", "model"), [("binomial", smf.logit), ("probit", smf.probit), ("poisson", smf.poisson)]
)
def test_plain_effects_equal_statsmodels(family, model):
    expected = model("tie ~ gap + committee", PAIRS).fit(disp=False).get_margeff(dummy=True)
    effects = regress(NETWORK, "tie ~ gap + committee", family=family, errors="classical").marginal_effects
    np.testing.assert_allclose(effects["estimate"], expected.margeff, rtol=1e-6)
    np.testing.assert_allclose(effects["se"], expected.margeff_se, rtol=1e-5)


def test_effects_and_predictions_go_through_every_term_that_a_variable_enters():
    fit, peer = regress(NETWORK, RICH, errors="classical"), smf.logit(RICH, PAIRS).fit(disp=False)
    effects = fit.marginal_effects.set_index("change", append=True)[["estimate", "se"]]

    def change(before, after, length=1):
        low, high = average(peer, **before), average(peer, **after)
        return by_delta_method(lambda coefficients: (high(coefficients) - low(coefficients)) / length, peer)

    slope = change({"gap": PAIRS["gap"] - 1e-4}, {"gap": PAIRS["gap"] + 1e-4}, 2e-4)
    np.testing.assert_allclose(effects.loc["gap", "per unit"], slope, rtol=1e-4)
    np.testing.assert_allclose(
        effects.loc["committee", "0 to 1"], change({"committee": 0}, {"committee": 1}), rtol=1e-5
    )
    np.testing.assert_allclose(effects.loc["room", "a to c"], change({"room": "a"}, {"room": "c"}), rtol=1e-5)
    predicted = fit.predict({"gap": 0.3, "room": "b"}).loc[0, ["estimate", "se"]].astype(float)
    np.testing.assert_allclose(predicted, by_delta_method(average(peer, gap=0.3, room="b"), peer), rtol=1e-5)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("gap + gap_squared", "gap + I(gap^2)"),
        ("gap_in_committee + gap + committee", "gap * committee"),
        ("absdiff_male + male1 + male2", "male1 + male2 + I(male1 != male2)"),
        ("male1 + male2 + absdiff_male", "male1 + male2 + I(male1 != male2)"),
        ("same_male + male1 + male2", "male1 + male2 + I(male1 == male2)"),
        ("same_party + party1 + party2", "party1 + party2 + I(party1 == party2)"),
        ("C(term * 2)", "C(term)"),
        ("scale(gap) + committee", "gap + committee"),
        ("poly(gap, 2)", "gap + I(gap^2)"),
        ("bs(gap, df=3)", "poly(gap, 3)"),
    ],
)
def test_two_ways_to_write_one_model_have_the_same_effects(one, other):
    fits = [regress(NETWORK, f"tie ~ {terms}") for terms in (one, other)]
    for table in ("marginal_effects", "effects", "predictions"):
        np.testing.assert_allclose(*(getattr(fit, table)[["estimate", "se"]] for fit in fits), rtol=1e-5)


def test_under_fixed_effects_an_effect_is_that_with_dummies():
    absorbed = regress(NETWORK, "tie ~ gap + committee", fixed_effects="periods").marginal_effects
    dummies = regress(NETWORK, "tie ~ gap + committee + C(term)").marginal_effects.iloc[:2]
    np.testing.assert_allclose(absorbed["estimate"], dummies["estimate"], rtol=1e-6)


def test_a_first_difference_goes_from_the_10th_percentile_to_the_90th():
    fit = regress(NETWORK, "tie ~ log(gap) + committee")
    ends = fit.predict({"gap": PAIRS["gap"].quantile([0.1, 0.9], interpolation="nearest")})["estimate"]
    assert fit.effects.loc["gap", "estimate"] == pytest.approx(ends[1] - ends[0])


def test_a_threshold_has_the_effect_of_crossing_it_and_no_slope_of_0():
    fit = regress(NETWORK, "agreement ~ I(bills > 1)")
    assert fit.marginal_effects.loc["bills", "estimate"] == pytest.approx(fit.coefficients["estimate"].iloc[1])


def test_a_probabilitys_interval_stays_between_0_and_1():
    predicted = regress(NETWORK, "tie ~ gap").predict({"gap": [-1, 3]})
    assert (predicted["low"] > 0).all()
    assert (predicted["high"] < 1).all()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "which variables"),
        ({"gaps": 1}, "Did you mean gap"),
        ({"room": "z"}, "room takes a, b, c"),
        ({"gap": "wide"}, "gap takes numbers"),
        ({"gap_squared": 1}, "follows from gap"),
    ],
)
def test_a_prediction_for_impossible_values_is_refused(values, message):
    with pytest.raises(WestphaliaError, match=message):
        regress(NETWORK, "tie ~ gap + gap_squared + room").predict(values)


def test_an_amount_cut_into_a_category_has_the_effect_of_crossing_the_cut():
    fit = regress(NETWORK, "bills ~ C(gap > 0.5)")
    assert fit.marginal_effects["estimate"].item() == pytest.approx(fit.coefficients["estimate"].iloc[1])
    assert fit.predictions["estimate"].round(9).nunique() == 2
