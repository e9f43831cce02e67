import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from westphalia.methods.forecasting.models.calibration import PlattScaling
from westphalia.methods.forecasting.models.ensemble import Ensemble

UNTUNED = Ensemble((), PlattScaling())


def planted(seed=0, rows=40_000):
    """True log odds, outcomes drawn from them, and log odds that know nothing."""
    rng = np.random.default_rng(seed)
    truth, noise = rng.normal(-2, 2, (2, rows))
    return truth, (rng.random(rows) < expit(truth)).astype(float), noise


def test_a_second_member_that_knows_nothing_gets_no_weight():
    truth, outcomes, noise = planted()
    assert UNTUNED.tuned([expit(truth), expit(noise)], outcomes).weights == pytest.approx((1, 0), abs=0.01)


def test_planted_weights_are_followed_halfway_from_the_first_member():
    truth, outcomes, noise = planted()
    first, second = truth + 0.6 * (noise + 2), truth - 0.4 * (noise + 2)  # The truth is 0.4 and 0.6 of them.
    assert UNTUNED.tuned([expit(first), expit(second)], outcomes).weights == pytest.approx((0.7, 0.3), abs=0.01)


def test_a_planted_miscalibration_is_corrected_halfway():
    truth, outcomes, _ = planted()
    timid = expit((truth - 1) / 2)  # The true line has an intercept of 1 and a slope of 2.
    assert tuple(UNTUNED.tuned([timid, timid], outcomes).scaling) == pytest.approx((0.5, 1.5), abs=0.05)


def test_calibrated_members_are_left_as_they_are():
    truth, outcomes, _ = planted()
    assert UNTUNED.tuned([expit(truth), expit(truth)], outcomes).scaling == PlattScaling(intercept=0, slope=1)


def test_the_probability_is_the_calibrated_weighted_mean_of_the_log_odds():
    ensemble = Ensemble((), PlattScaling(intercept=0.5, slope=2), weights=(0.75, 0.25))
    assert ensemble.pooled([expit([-4.0]), expit([0.0])]) == pytest.approx(expit([-5.5]))


def test_with_few_events_nothing_is_learned():
    truth, outcomes, noise = planted(rows=40)
    assert UNTUNED.tuned([expit(truth), expit(noise)], outcomes).weights is None


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(-2, 2), st.integers(-2, 2))
def test_the_weights_are_shares_of_which_the_first_member_keeps_half(seed, of_first, of_second):
    truth, outcomes, noise = planted(seed, 2000)
    outcomes[::7] = np.nan
    first, second = UNTUNED.tuned([expit(of_first * truth), expit(of_second * truth + noise)], outcomes).weights
    assert first + second == pytest.approx(1)
    assert 0 <= second <= 0.5
