"""Inputs and intervals that could mislead."""

import numpy as np
import pandas as pd
import pytest

from tests.methods.forecasting.panels import frames, network
from westphalia import WestphaliaError, methods
from westphalia.methods.forecasting.scores import Scoring
from westphalia.methods.forecasting.target import target_of


def test_trying_a_category_of_units_finds_an_effect_of_one_label():
    pairs, units = frames()
    red = units.query("team == 'red'")[["person", "wave"]].assign(wave=lambda rows: rows["wave"] + 1)
    was_red = [pd.MultiIndex.from_frame(pairs[[end, "wave"]]).isin(pd.MultiIndex.from_frame(red)) for end in "ab"]
    pairs["warmth"] += 30 * np.sum(was_red, axis=0)
    tested = methods.backtest(network(pairs, units), "warmth", try_="team", models="logit", test="7:14", refit=8)
    assert tested.summary.startswith("Yes")


def test_an_input_that_the_coming_period_lacks_is_refused():
    with pytest.raises(WestphaliaError, match="signal has no value to predict 15 from"):
        methods.forecast(network(roles={"signal": "known"}), "tie", inputs=["default", "signal"], model="logit")


def test_the_interval_of_a_difference_over_five_periods_covers_the_truth():
    rng, target, covered = np.random.default_rng(0), target_of(network(), "warmth"), []
    rows = pd.DataFrame({"wave": range(5), "a": "x", "b": "y", "warmth": 0.0})
    for seed in range(100):
        predicted = {"one": rng.normal(10, 1, 5), "other": np.full(5, 10.0)}
        mae = Scoring(target, (), rows, predicted, seed).table({"one": "other"}).set_index("metric").loc["mae"]
        covered.append(mae["difference_low"] <= 0 <= mae["difference_high"])
    assert sum(covered) >= 90
