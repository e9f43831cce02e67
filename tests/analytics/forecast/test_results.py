import io
import re

import pandas as pd
import pytest
import torch
from scipy.special import expit

from tests.analytics.forecast.worlds import SMALL, before, records, world
from westphalia.analytics.forecast import ForecastOptions, reuse, run
from westphalia.errors import WestphaliaError
from westphalia.methods.model_files import pack, unpack
from westphalia.states.years import Years

SPELLS = records(0)
WORLD = world(SPELLS)


def forecast(past=WORLD, **options):
    result = run(past, ForecastOptions(**SMALL | {"this_year": 2000, "conflicts": False} | options), 0)
    return result, pd.read_parquet(io.BytesIO(result.files["pairs.parquet"]))


@pytest.fixture(scope="module")
def of_1991():
    return forecast(through=1990)


def test_a_cut_off_gives_what_the_data_of_that_time_would_have_given(of_1991):
    result, pairs = forecast(world(before(SPELLS, 1991), 1991, {"dyadic_disputes": Years(0, 1990)}), year=1991)
    pd.testing.assert_frame_equal(pairs, of_1991[1])
    pd.testing.assert_frame_equal(result.exports["states"], of_1991[0].exports["states"])
    assert result.summary == of_1991[0].summary


def test_a_saved_model_gives_the_same_probabilities_and_says_which_years_it_saw(of_1991):
    result, pairs = of_1991
    applied = reuse(result.model).apply(WORLD, Years(1990, 1992))
    again = pairs.merge(applied, on=["year", "ccode1", "ccode2"])
    assert (len(again), again["probability_x"].tolist()) == (276, again["probability_y"].tolist())
    assert applied.groupby("year")["in_training"].max().tolist() == [1, 0, 0]


def test_reasons_state_facts(of_1991):
    stated = of_1991[1].explode("reasons").dropna(subset="reasons")
    borders = stated.query("reasons == 'a land border in 1990'")
    assert len(borders) > 5
    assert (borders["ccode2"] - borders["ccode1"] == 1).all()
    records = stated[stated["reasons"].str.contains("in dispute in")]
    assert len(records) > 5
    for pair in records.itertuples():
        years = {
            year
            for each in SPELLS["IN_DISPUTE_WITH"]
            if (each["start_ccode"], each["end_ccode"]) == (pair.ccode1, pair.ccode2)
            for year in range(each["from_year"], min(each["to_year"], 1990) + 1)
            if year >= 1985 or not (pair.ccode1 % 8 == 0 or pair.ccode2 % 8 == 0)
        }
        numbers = [int(number) for number in re.findall(r"\d+", pair.reasons)]
        assert numbers in ([max(years)], [sum(year > 1980 for year in years), 1990])


def test_the_present_is_forecast_at_its_true_horizon_with_the_newest_of_everything_else():
    stale = {"dyadic_disputes": Years(0, 1993), "alliances": Years(0, 1996)}
    result, pairs = forecast(world(SPELLS, coverage=stale))
    stamps = pairs[["year", "data_through", "disputes_through"]].drop_duplicates().to_numpy().tolist()
    assert stamps == [[1994, 1993, 1993], [2000, 1999, 1993]]
    assert "7 years ahead" in result.metrics["forecasts"]["2000"]["skill"]
    assert "disputes 1993, alliances 1996" in result.metrics["forecasts"]["2000"]["notes"][0]
    assert [set(table.frame.filter(regex="^(end_)?year$").squeeze()) for table in result.tables] == [
        {1994, 2000},
        {1994},
    ]
    later = {
        (each["start_ccode"], each["end_ccode"]) for each in SPELLS["IN_ARMED_CONFLICT_WITH"] if each["to_year"] > 1993
    }
    assert set(result.exports["ucdp_check"].set_index(["ccode1", "ccode2"]).index) == {
        each for each in later if 5 not in each
    }
    applied = reuse(result.model).apply(world(SPELLS, coverage=stale), Years(1994, 1995))
    assert applied.groupby("year")["disputes_through"].max().tolist() == [1993, 1988]
    changed = forecast(world(SPELLS, 1999, stale))[1]
    assert [
        changed.query(f"year == {year}")["probability"].equals(pairs.query(f"year == {year}")["probability"])
        for year in (1994, 2000)
    ] == [True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"through": 2005}, "data for 1960–1999"), ({"through": 1990, "year": 1990}, "after the cut-off")],
)
def test_a_cut_off_that_cannot_be_is_refused(options, message):
    with pytest.raises(WestphaliaError, match=message):
        forecast(**options)


def test_another_outcome_is_neither_written_to_the_graph_nor_worded_as_disputes():
    result, _ = forecast(outcome="allied", model="logit", year=1999)
    assert result.tables == []
    assert result.metrics["forecasts"]["1999"]["title"] == "The pairs likeliest to have allied in 1999"


def test_the_present_is_not_forecast_from_an_outcome_with_too_few_years_for_that_horizon():
    result, _ = forecast(world(SPELLS, coverage={"alliances": Years(1975, 1988)}), outcome="allied", model="history")
    assert list(result.metrics["forecasts"]) == ["1989"]


def test_a_saved_model_of_an_amount_with_added_inputs_gives_the_same_expectations():
    result, pairs = forecast(outcome="mid_count", inputs="default,tpop,contiguity", through=1990, steps=3, trees=5)
    applied = reuse(result.model).apply(WORLD, Years(1991, 1991))
    assert applied["expected"].tolist() == pairs.sort_values(["ccode1", "ccode2"])["expected"].tolist()


def test_a_logit_that_release_0_2_0_saved_still_applies():
    learned = {"intercept": -4.0, "slopes": [0.0, 0.0, 0.0, 2.0, 0.0], "first_year": 1961}
    fit = {"learned": [learned], "line": None, "trained": [1961, 1980], "horizon": {"disputes": 1, "others": {}}}
    content = pack("forecast", {"options": {"model": "logit"}, "seed": 0, "fits": [fit]})
    applied = reuse(content).apply(WORLD, Years(1985, 1985)).set_index(["ccode1", "ccode2"])["probability"]
    neighbours, with_a_new_state = applied[1, 2], applied[7, 8]
    assert neighbours == pytest.approx(expit(-2))
    assert with_a_new_state == pytest.approx(expit(-4))


def test_an_ensemble_in_the_layout_of_release_0_2_0_still_applies(of_1991):
    held = unpack(of_1991[0].model, "forecast")
    fit = held["fits"][0]
    trees, network = fit["learned"]
    scales = {
        old: {
            name: [scale["scaler"][part][at] for part in ("mean", "spread")] for at, name in enumerate(scale["names"])
        }
        for old, scale in (("states", network["units"]), ("pairs", network["pairs"]))
    }
    width = len(scales["pairs"])  # That release had no column that marks unknown borders.
    weights = network["weights"] | {
        name: torch.cat([network["weights"][name][:, :width], network["weights"][name][:, width + 1 :]], dim=1)
        for name in ("decoder.0.weight", "direct.weight")
    }
    old = {"learned": [trees, scales | {"base": network["base"], "weights": weights}], "line": fit["line"]}
    old |= {"trained": fit["trained"], "horizon": {"disputes": 1, "others": {}}}
    applied = reuse(pack("forecast", held | {"fits": [old]})).apply(WORLD, Years(1991, 1991))
    with_equal_weights = pack("forecast", held | {"fits": [fit | {"member_weights": (0.5, 0.5)}]})
    expected = reuse(with_equal_weights).apply(WORLD, Years(1991, 1991))["probability"]
    assert applied["probability"].tolist() == pytest.approx(expected.tolist(), rel=1e-4)
