import pandas as pd
import pytest

from tests.methods.forecasting.panels import network
from westphalia.methods.forecasting.target import target_of
from westphalia.methods.forecasting.wording import verdict

NETWORK = network()


@pytest.mark.parametrize(
    ("outcome", "metric", "gain", "events", "judged"),
    [
        ("tie", "average_precision", (0.039, 0.024, 0.051), 100, "model wins"),
        ("tie", "average_precision", (0.039, 0.024, 0.051), 19, "tie"),
        ("tie", "average_precision", (0.119, 0.0001, 0.3), 100, "tie"),
        ("tie", "average_precision", (-0.01, -0.03, 0.01), 100, "baseline wins"),
        ("warmth", "rmse", (-2, -3, -1), 0, "model wins"),
        ("warmth", "rmse", (-2, -4, -0.01), 0, "tie"),
    ],
)
def test_a_model_wins_only_if_the_interval_of_its_gain_is_clear_of_zero(outcome, metric, gain, events, judged):
    row = {"population": "all", "model": "boosted", "metric": metric, "value": 0.5, "observed": events}
    row |= dict(zip(["difference", "difference_low", "difference_high"], gain, strict=True))
    assert verdict(target_of(NETWORK, outcome), pd.DataFrame([row]), "boosted") == judged
