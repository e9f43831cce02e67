import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analytics.forecast.worlds import before, world
from tests.support import history, member, spell
from westphalia.analytics.forecast import ForecastOptions
from westphalia.analytics.forecast.design import state_design, state_lags, state_target
from westphalia.methods.forecasting.features import features_of
from westphalia.states.years import Years

STATES = [member(1, 2000, 2009), member(2, 2000, 2009), member(3, 2004, 2009)]
episodes = st.builds(
    lambda pair, first, levels, month: spell(
        *pair,
        first,
        first + len(levels) - 1,
        type=1,
        defense=True,
        hostility_by_year=levels,
        end_month=month,
        fatality=1,
    ),
    st.sampled_from([(1, 2), (1, 3), (2, 3)]),
    st.integers(1960, 1964),
    st.lists(st.integers(2, 5), min_size=1, max_size=4),
    st.integers(1, 12),
)


def by_year(past, through, horizon=1, half_life=5, **ages):
    options = ForecastOptions(half_life=half_life)
    target = state_target(past, options)
    design = state_design(target, options, state_lags(target, horizon, {"armed_conflicts": 1} | ages))
    positions = range(horizon, through + horizon + 1 - past.years.first)
    return {features.year: features for features in features_of(target.network, design.inputs, design.lags, positions)}


def of_one_pair(episodes, **options):
    years = by_year(history(STATES[:2], IN_DISPUTE_WITH=episodes), 2004, **options)
    return pd.concat({year: features.pairs for year, features in years.items()}).droplevel(1)


@settings(max_examples=15)
@given(st.lists(episodes, max_size=6), st.integers(1960, 1964), st.integers(1, 3))
def test_the_inputs_do_not_change_when_everything_after_the_cut_off_is_deleted(spells, through, horizon):
    whole = dict.fromkeys(("IN_DISPUTE_WITH", "CONTIGUOUS", "ALLIED_WITH", "IN_ARMED_CONFLICT_WITH"), spells)
    disputes = before({"IN_DISPUTE_WITH": spells}, through + 1)
    worlds = world(whole), world(before(whole, through + horizon) | disputes, through + horizon)
    pd.testing.assert_frame_equal(*(by_year(past, through, horizon)[through + horizon].table() for past in worlds))


def test_history_halves_every_half_life_and_the_quiet_is_counted_in_months():
    rows = of_one_pair([spell(1, 2, 2001, 2002, end_month=3)], half_life=1)
    assert np.expm1(rows["history"]).tolist() == pytest.approx([0, 1, 1.5, 0.75, 0.375])
    assert rows["dispute_last_year"].tolist() == [0, 1, 1, 0, 0]
    assert rows["years_of_last_ten"].tolist() == [0, 1, 2, 2, 2]
    assert rows["quiet_months"][1:].tolist() == [0, 9, 21, 33]


@pytest.mark.parametrize(("end_month", "first_known"), [(11, 2002), (12, 2003), (None, 2003)])
def test_the_deaths_of_an_episode_that_ends_in_december_count_a_year_later(end_month, first_known):
    deaths = of_one_pair([spell(1, 2, 2001, 2001, end_month=end_month, fatality=2)])["deaths"]
    assert deaths[deaths > 0].index[0] == first_known


@pytest.mark.parametrize("name", ["closeness", "contiguous", "common_neighbours", "min_borders", "alliance_overlap"])
def test_a_new_state_has_rows_but_no_known_borders_or_treaties_in_its_first_year(name):
    years = by_year(history(STATES, CONTIGUOUS=[spell(1, 3, 2004, 2009, type=1)]), 2004)
    assert years[2004].table()[name].isna().tolist() == [False, True, True]
    assert years[2005].table()[name].notna().all()


def test_past_the_end_of_a_source_its_last_values_stand():
    past = history(STATES, {"contiguity": Years(1816, 2005)}, CONTIGUOUS=[spell(1, 2, 2000, 2005, type=1)])
    assert by_year(past, 2009)[2010].pairs["contiguous"].tolist() == [1, 0, 0]


def test_each_source_is_read_at_its_own_age_and_ucdp_only_where_it_is_newer_than_the_disputes():
    spells = {
        name: [spell(1, 2, 2003, 2003, type=1)] for name in ("IN_DISPUTE_WITH", "CONTIGUOUS", "IN_ARMED_CONFLICT_WITH")
    }
    years = by_year(history(STATES[:2], **spells), 2005, horizon=4, contiguity=2)
    seen = {name: [year for year in years if years[year].pairs[name].item() == 1] for name in years[2009].pairs}
    assert [seen[name] for name in ("armed_conflict", "contiguous", "dispute_last_year")] == [[2004], [2005], [2007]]
    assert "armed_conflict" not in by_year(history(STATES[:2], **spells), 2005)[2006].pairs


def test_a_value_is_not_carried_through_more_than_five_years_of_a_gap():
    past = history(STATES[:2], columns=lambda ccode, year: {"ideal_point": 1.0 if ccode == 2 or year == 2000 else None})
    assert [features.states["ideal_point"].count() for features in by_year(past, 2007).values()] == [2] * 6 + [1] * 2


@pytest.mark.parametrize(
    ("supporters", "name"), [([], "armed_conflict"), ([2], "intervention"), ([1, 2], "opposed_backers")]
)
def test_each_way_of_being_opposed_in_a_conflict_is_an_input_of_its_own(supporters, name):
    past = history(STATES[:2], IN_ARMED_CONFLICT_WITH=[spell(1, 2, 2003, 2003, supporters=supporters)])
    inputs = by_year(past, 2002, horizon=2)[2004].pairs.loc[0, ["armed_conflict", "intervention", "opposed_backers"]]
    assert inputs[inputs > 0].to_dict() == {name: 1}
