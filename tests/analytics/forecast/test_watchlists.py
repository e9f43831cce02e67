import io

import numpy as np
import pandas as pd
import pytest

from tests.analytics.forecast.worlds import FIRST, LAST, PAIRS, SMALL, records, world
from tests.support import spell
from westphalia.analytics import forecast
from westphalia.analytics.forecast import ANALYSIS, BacktestOptions, ForecastOptions, reuse, run
from westphalia.analytics.forecast.backtest import backtest
from westphalia.methods.model_files import pack, unpack
from westphalia.pipeline.analyzing import describe_inputs
from westphalia.states.years import Years

CONFLICTS = "IN_ARMED_CONFLICT_WITH"
COVERAGE = {"dyadic_disputes": Years(0, 1993)}
FIGHTERS, BACKERS = (1, 12), (2, 14)


def conflicts():
    """Fighting lasts. Backing opposite sides lasts too, and leads to nothing."""
    rng, others = np.random.default_rng(0), [pair for pair in PAIRS if pair not in {FIGHTERS, BACKERS}]
    spells = [spell(*FIGHTERS, 1997, LAST, supporters=[]), spell(*BACKERS, 1990, LAST, supporters=list(BACKERS))]
    for number, place in enumerate(rng.permutation(len(others))[:60]):
        start, pair = int(rng.integers(FIRST, LAST - 12)), others[place]
        spells.append(spell(*pair, start, start + 9, supporters=list(pair) if number % 2 else []))
    return [row | {"interstate": not row["supporters"]} for row in spells]


SPELLS = records(0) | {CONFLICTS: conflicts()}
WORLD = world(SPELLS, coverage=COVERAGE)


def listed(past=WORLD, **options):
    return run(past, ForecastOptions(**SMALL | {"model": "boosted", "this_year": 2001} | options), 0)


def every_pair(result, name="conflict_pairs.parquet"):
    return pd.read_parquet(io.BytesIO(result.files[name])).set_index(["ccode1", "ccode2"])


@pytest.fixture(scope="module")
def both():
    return listed()


def test_each_list_is_for_this_year_and_in_a_relationship_of_its_own(both):
    years = {table.element.name: set(table.frame["year"]) for table in both.tables if "year" in table.frame}
    assert years == {"PREDICTED_DISPUTE": {1994, 2001}, "PREDICTED_CONFLICT": {2001}}


def test_each_track_record_is_that_of_its_lists_own_horizon(both):
    disputes, fighting = (both.metrics[name]["2001"] for name in ("forecasts", "conflict_forecasts"))
    assert all(" 8 years ahead " in words for words in [disputes["record"], *(b["words"] for b in disputes["bands"])])
    assert all(" 2 years ahead " in words for words in [fighting["record"], *(b["words"] for b in fighting["bands"])])


def test_each_heading_says_when_its_outcome_was_last_observed(both):
    assert both.metrics["forecasts"]["2001"]["meaning"].endswith("last observed in 1993.")
    assert both.metrics["conflict_forecasts"]["2001"]["meaning"].endswith("last observed in 1999.")


def test_those_who_fight_lead_the_list_and_those_who_back_opposite_sides_are_unlikely(both):
    pairs = every_pair(both)
    assert pairs.loc[FIGHTERS, "rank"] == 1
    assert pairs.loc[FIGHTERS, "reasons"][0] == "fought each other in 1999"
    assert pairs.loc[BACKERS, "probability"] < 0.05
    assert pairs.index[~pairs["new"]].tolist() == [FIGHTERS]


def test_the_finding_names_the_top_of_both_lists(both):
    assert both.finding.startswith("Likeliest in 2001: dispute ")
    assert f"armed conflict {'–'.join(every_pair(both).loc[FIGHTERS, ['name1', 'name2']])} (" in both.finding


def test_same_as_last_year_cannot_tell_one_new_conflict_from_another():
    choices = {"test": "1975:1990", "models": ["logit"], "tried": (), "refit": 16, "horizon": 1, "ablation": False}
    scores = backtest(WORLD, BacktestOptions(outcome="ucdp_conflict", **choices), {}, 0).scores
    auc = scores.query("model == 'persistence' and metric == 'auc_within'").set_index("population")["value"]
    assert set(scores["baseline"]) == {"persistence"}
    assert auc["all"] > 0.9
    assert auc["new"] == pytest.approx(0.5, abs=0.05)


def test_conflicts_after_the_end_of_the_state_list_count():
    later = SPELLS | {CONFLICTS: [*SPELLS[CONFLICTS], spell(3, 20, 2000, 2000, interstate=True, supporters=[])]}
    result = listed(world(later, coverage=COVERAGE | {"armed_conflicts": Years(0, 2000)}), model="logit", year=2001)
    pairs = every_pair(result)
    assert pairs.index[~pairs["new"]].tolist() == [(3, 20)]
    assert "The states are those of 1999." in result.metrics["conflict_forecasts"]["2001"]["notes"]


def test_a_world_without_conflicts_still_gets_its_disputes_and_is_told_why_it_gets_no_more():
    result = listed(world(SPELLS | {CONFLICTS: []}), model="history", year=1999)
    assert result.metrics["conflict_forecasts"] == {}
    assert "There is no list of armed conflicts." in result.metrics["forecasts"]["1999"]["notes"][0]


def test_a_year_too_far_ahead_to_test_gives_way_to_the_first_after_the_state_list():
    forecasts = listed(model="history", this_year=2040, conflicts=False).metrics["forecasts"]
    assert list(forecasts) == ["1994", "2000"]
    assert forecasts["2000"]["notes"][0].startswith("2040 is too far")


@pytest.mark.parametrize(("options", "runs"), [({}, 2), ({"year": 1995}, 1), ({"through": 1990}, 1)])
def test_a_new_year_makes_a_new_run_unless_the_target_is_named(monkeypatch, options, runs):
    ids = set()
    for year in (2001, 2001, 2002):
        monkeypatch.setattr(forecast, "calendar_year", lambda year=year: year)
        ids.add(describe_inputs(ANALYSIS, ForecastOptions(**options), WORLD, 0)["id"])
    assert len(ids) == runs


def test_a_model_that_was_saved_with_one_input_for_all_opposed_troops_gets_that_input(both):
    held = unpack(both.model, "forecast")
    fit = held["fits"][1]
    inputs = [name.replace("intervention", "opposed_troops") for name in fit["inputs"] if name != "opposed_backers"]
    logit = {"intercept": -4.0, "slopes": [1.0], "if_missing": [0.0], "inputs": ["opposed_troops"]}
    old = {"learned": [logit], "line": None, "trained": fit["trained"], "lags": fit["lags"], "inputs": inputs}
    content = pack("forecast", held | {"options": {"model": "logit"}, "fits": [old]})
    applied = reuse(content).apply(WORLD, Years(2001, 2001)).set_index(["ccode1", "ccode2"])["probability"]
    assert applied.nlargest(2).index.tolist() == [BACKERS, FIGHTERS]
