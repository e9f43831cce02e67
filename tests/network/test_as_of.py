"""What was known when."""

from dataclasses import replace

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from westphalia import TemporalNetwork
from westphalia.network.as_of import PERIOD_BEFORE, Lags, as_of, settled_by
from westphalia.network.examples import legislature, legislature_frames
from westphalia.network.transforms import decayed
from westphalia.network.variable import combined

NAMES = ["tie", "max_age", "same_party", "min_degree_tie", "betweenness_tie", "periods_since_tie"]


def one_pair(**columns):
    pairs = pd.DataFrame(columns).assign(a=1, b=2, t=lambda rows: range(len(rows)))
    return TemporalNetwork.from_frames(pairs, pair=("a", "b"), time="t")


def series(network, variable, lags):
    return [as_of(snapshot, variable, lags)[0, 1] for snapshot in network]


@given(st.integers(3, 6), st.integers(1, 2), st.sampled_from([None, 2]), st.integers(0, 99))
def test_scrambling_everything_after_the_cutoff_changes_nothing_that_was_known(term, lag, longest_gap, seed):
    rng, lags, seen = np.random.default_rng(seed), Lags(covariates=lag, outcomes=lag, longest_gap=longest_gap), []
    for scrambled in (False, True):
        pairs, units = legislature_frames(seats=6, terms=6, seed=seed)
        for table, column in ((pairs, "tie"), (units, "age"), (units, "party")) if scrambled else ():
            later = table["term"] > term - lag
            table.loc[later, column] = rng.permutation(table.loc[later, column].to_numpy())
        network = TemporalNetwork.from_frames(pairs, units, pair=("member1", "member2"), unit="member", time="term")
        variables = [*NAMES, decayed(network.variables["tie"], 2)]
        seen.append([as_of(network.at(term), variable, lags) for variable in variables])
    np.testing.assert_equal(*seen)


def test_a_gap_takes_the_last_value_for_so_many_periods_and_no_longer():
    pairs = pd.DataFrame({"a": 1, "b": [2, 3] * 5, "t": np.repeat(range(5), 2), "x": [7, 0, *[None, 0] * 4]})
    network = TemporalNetwork.from_frames(pairs, pair=("a", "b"), time="t")
    np.testing.assert_equal(
        series(network, "x", Lags(covariates=0, outcomes=0, longest_gap=2)), [7, 7, 7, np.nan, np.nan]
    )


def test_past_the_end_of_a_source_its_last_value_stands():
    assert series(one_pair(x=[7, None, None, None]), "x", Lags(covariates=0, outcomes=0, longest_gap=1)) == [7] * 4


def test_a_missing_outcome_is_never_carried():
    network = one_pair(x=[7, None]).with_outcome("x")
    assert np.isnan(series(network, "x", Lags(covariates=0, outcomes=0, longest_gap=5))[1])


def test_a_combination_takes_each_input_at_the_age_of_its_source():
    network = one_pair(x=[1, 2, 3, 4], y=[10, 20, 30, 40])
    total = combined("total", "", np.add, replace(network.variables["x"], source="slow"), network.variables["y"])
    assert series(network, total, Lags(covariates=1, outcomes=1, by_source={"slow": 3}))[-1] == 31


def test_a_newcomer_has_no_lagged_value_but_an_empty_history():
    network = legislature()
    snapshot = network.at(5)
    newcomer = np.flatnonzero(~np.isin(snapshot.units, network.at(4).units))[0]
    assert np.isnan(as_of(snapshot, "tie", PERIOD_BEFORE)[newcomer]).all()
    assert np.nanmax(as_of(snapshot, decayed(network.variables["tie"], 2), PERIOD_BEFORE)[newcomer]) == 0


def test_a_unit_that_returns_finds_its_past():
    pairs = pd.DataFrame({"a": 1, "b": [2, 3, 2], "t": [1, 2, 3], "x": [8, 0, 0]})
    network = TemporalNetwork.from_frames(pairs, pair=("a", "b"), time="t")
    assert as_of(network.at(3), decayed(network.variables["x"], 1), PERIOD_BEFORE)[0, 1] == 4


def test_periods_since_an_event_skip_those_in_which_it_is_unknown():
    panel = one_pair(war=[0, 0, 1, 0, None, 0, 0]).panel("periods_since_war")
    assert panel["periods_since_war"].tolist() == [0, 1, 2, 0, 1, 1, 2]


@pytest.mark.parametrize(("cutoff", "known"), [(0, False), (1, False), (2, False), (3, True)])
def test_a_value_that_depends_on_later_periods_is_no_label_until_they_have_passed(cutoff, known):
    network = one_pair(fatal=[0, 1, 0, 0], lasts=[0, 2, 0, 0])
    fatal = replace(network.variables["fatal"], delay=lambda snapshot: snapshot["lasts"])
    assert (settled_by(network.at(1), fatal, cutoff)[0, 1] == 1) == known


def test_a_tally_gives_the_same_whichever_period_is_asked_for_first():
    network = legislature(seats=6)
    history = decayed(network.variables["tie"], 3)
    backward = {period: network.at(period)[history] for period in network.periods[::-1]}
    np.testing.assert_equal(backward, {snapshot.period: snapshot[history] for snapshot in legislature(seats=6)})


def test_a_period_to_come_has_the_last_units_and_no_values():
    network = legislature(terms=3)
    coming = network.snapshot(4)
    assert coming.period == 5
    assert coming.units.tolist() == network.at(3).units.tolist()
    assert not coming.covers("tie")


def test_a_network_can_be_sent_to_a_worker():
    network = legislature(seats=6).between("3:")
    expected = network.panel(NAMES)
    pd.testing.assert_frame_equal(cloudpickle.loads(cloudpickle.dumps(network)).panel(NAMES), expected)
