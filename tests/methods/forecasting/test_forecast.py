import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from tests.methods.forecasting.panels import SMALL, frames, network
from westphalia import methods
from westphalia.errors import WestphaliaError

NETWORK = network()
PAIRS, UNITS = frames()


@pytest.fixture(scope="module")
def of_ties():
    return methods.forecast(NETWORK, "tie", inputs=["default", "signal"], model="logit")


def test_the_period_after_the_last_is_forecast_for_its_units_in_order(of_ties):
    assert set(of_ties.pairs["wave"]) == {15}
    assert of_ties.pairs["rank"].tolist() == list(range(1, 15 * 14 // 2 + 1))
    assert of_ties.pairs["probability"].is_monotonic_decreasing


def test_a_reason_states_the_inputs_last_value(of_ties):
    stated = of_ties.pairs.explode("reasons").dropna().query("reasons.str.startswith('signal')")
    stated = stated.merge(PAIRS.query("wave == 14"), on=["a", "b"])
    assert len(stated) > 20
    assert stated["reasons"].str[7:].astype(float).tolist() == pytest.approx(stated["signal"].tolist(), rel=0.01)


def test_the_units_expected_ties_count_each_pair_twice(of_ties):
    assert of_ties.units["expected"].sum() == pytest.approx(2 * of_ties.pairs["probability"].sum())


def test_a_cut_off_gives_what_the_data_of_that_time_would_have_given():
    then = network(PAIRS.query("wave <= 12"), UNITS.query("wave <= 12"))
    options = {"inputs": ["default", "mood"], **SMALL}
    early, cut = methods.forecast(then, "tie", **options), methods.forecast(NETWORK, "tie", through=12, **options)
    pd.testing.assert_frame_equal(early.pairs, cut.pairs)


def test_a_users_regressor_forecasts_a_directed_count_over_months():
    months = [table.assign(wave=[pd.Period("2020-01") + wave for wave in table["wave"]]) for table in frames()]
    result = methods.forecast(network(*months, directed=True), "calls", model=DecisionTreeRegressor(max_depth=2))
    assert set(result.pairs["wave"]) == {pd.Period("2021-04")}
    assert len(result.pairs["expected"]) == 15 * 14


def test_a_forecast_is_saved_with_its_tables_and_figures(tmp_path):
    methods.forecast(NETWORK, "calls", model="history").save(tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == {
        "run",
        "pairs",
        "units",
        "metrics",
        "watchlist",
        "calibration",
    }


def test_two_periods_are_too_few_to_state_a_skill():
    with pytest.raises(WestphaliaError, match="too few to test a forecast of 3"):
        methods.forecast(NETWORK, "tie", through=2, model="logit")
