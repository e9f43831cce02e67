import io
import re

import pandas as pd
import pytest

from tests.analytics.forecast.worlds import SMALL, before, records, world
from westphalia.analytics.forecast import ForecastOptions, reuse, run
from westphalia.errors import WestphaliaError
from westphalia.states.years import Years

SPELLS = records(0)
WORLD = world(SPELLS)


def forecast(past=WORLD, **options):
    result = run(past, ForecastOptions(**SMALL | options), 0)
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
