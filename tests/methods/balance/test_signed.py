from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from westphalia import TemporalNetwork, WestphaliaError
from westphalia.methods.balance import pooled
from westphalia.methods.balance.camps import find_camps
from westphalia.methods.balance.features import pair_rows
from westphalia.methods.balance.pooled import ALONE, MARKOV, POOLED
from westphalia.methods.balance.signed import signed
from westphalia.methods.balance.signs import signed_ties
from westphalia.methods.balance.triads import TRIADS, measure_balance
from westphalia.network.examples import legislature


def symmetric(matrix):
    upper = np.triu(matrix, 1)
    return (upper + upper.T).astype(np.int8)


@st.composite
def networks(draw):
    rng, units = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(2, 9))
    return symmetric(rng.choice([-1, 1], (units, units)) * (rng.random((units, units)) < rng.uniform(0.2, 1)))


@given(networks())
def test_the_census_counts_every_closed_triad_by_its_negative_ties(signs):
    triads = ([signs[pair] for pair in combinations(trio, 2)] for trio in combinations(range(len(signs)), 3))
    negatives = [ties.count(-1) for ties in triads if all(ties)]
    measures = measure_balance(signs, 20, np.random.default_rng(0))
    assert [measures[name] for name in TRIADS] == [negatives.count(number) for number in range(4)]
    assert measures.get("balance") == (pytest.approx(np.mean(np.array(negatives) % 2 == 0)) if negatives else None)


@given(networks())
def test_the_camps_are_what_all_the_best_splits_agree_on(signs):
    splits = np.array(list(product((-1, 1), repeat=len(signs))))
    broken = signs * splits[:, :, None] * splits[:, None] < 0
    best, split = broken.sum(axis=(1, 2)) == broken.sum(axis=(1, 2)).min(), find_camps(signs)
    assert split.frustration == broken[best][0].sum() // 2
    agreed = (broken[best] == broken[best][0]).all(axis=(0, 1))
    assert split.broken == pytest.approx(np.where(agreed, broken[best][0].sum(axis=0), np.nan), nan_ok=True)
    placed = ~np.isnan(split.camps)
    assert (np.abs(splits[best][:, placed] @ (3 - 2 * split.camps[placed])) == placed.sum()).all()


def test_planted_camps_are_found_and_balanced_and_random_signs_are_not():
    rng, sides = np.random.default_rng(0), np.r_[np.ones(18), -np.ones(12), 0]
    tied = rng.random((31, 31)) < 0.5
    planted = symmetric(np.outer(sides, sides) * tied * np.where(rng.random((31, 31)) < 0.03, -1, 1))
    assert find_camps(planted).camps.tolist() == pytest.approx([1] * 18 + [2] * 12 + [np.nan], nan_ok=True)
    assert measure_balance(planted, 200, rng)["balance_p"] < 0.01
    at_random = [
        measure_balance(symmetric(rng.choice([-1, 1], (31, 31)) * tied), 100, rng)["balance_p"] for _ in range(60)
    ]
    assert 0.35 < np.mean(at_random) < 0.65


def test_a_dense_noisy_network_gets_the_planted_camps_and_is_not_called_exact():
    rng, sides = np.random.default_rng(0), np.r_[np.ones(45), -np.ones(35)]
    split = find_camps(symmetric(np.outer(sides, sides) * np.where(rng.random((80, 80)) < 0.15, -1, 1)))
    assert split.camps.tolist() == [1] * 45 + [2] * 35
    assert not split.is_exact


def network_of(matrices, directed=False):
    """From each period's matrix of signs."""
    rows = [
        {"t": period, "a": f"u{i:02}", "b": f"u{j:02}", "x": value}
        for period, matrix in matrices.items()
        for (i, j), value in np.ndenumerate(matrix)
        if i < j or (directed and i > j)
    ]
    return TemporalNetwork.from_frames(pd.DataFrame(rows), pair=("a", "b"), time="t", directed=directed)


def world(closure, seed=0):
    """Friendships last a few periods. With `closure`, they mostly begin between units that share a friend."""
    rng, tied, periods = np.random.default_rng(seed), np.zeros((24, 24), dtype=bool), {}
    for period in range(50):
        share_a_friend = (1.0 * tied @ tied) > 0
        chance = np.where(tied, 0.7, np.where(share_a_friend, 0.15, 0.004) if closure else 0.02)
        tied = symmetric(rng.random((24, 24)) < chance) == 1
        periods[period] = np.where(symmetric(rng.random((24, 24)) < 0.007), -1, tied)
    return periods


def scores_of(periods):
    network = network_of(periods)
    rows = pd.concat(pair_rows(network, signed_ties(network, None, None, "x", (0, 0)), 49), ignore_index=True)
    return pooled.backtest(rows, range(30, 50), 10, 0)[0].set_index("model")


def test_neighbours_help_where_friends_of_friends_become_friends():
    scores = scores_of(world(closure=True))
    assert scores.loc[POOLED, "new_positive"] > 1.5 * scores.loc[[ALONE, MARKOV], "new_positive"].max()
    assert scores.loc[POOLED, "log_loss"] < scores.loc[ALONE, "log_loss"]


def test_nothing_beats_the_markov_chain_where_ties_come_at_random():
    scores = scores_of(world(closure=False))
    assert scores.loc[POOLED, "log_loss"] == pytest.approx(scores.loc[MARKOV, "log_loss"], rel=0.03)


def test_nothing_from_the_target_period_on_reaches_a_prediction():
    real, other = world(closure=True), world(closure=False, seed=1)
    mixed = {period: real[period] if period < 12 else other[period] for period in range(15)}
    one, same = (signed(network_of(periods).between(":11"), shuffles=20).predictions for periods in (real, mixed))
    pd.testing.assert_frame_equal(one, same)


def test_a_pair_is_negative_if_either_direction_is_and_one_period_predicts_nothing(tmp_path):
    result = signed(network_of({"wave 1": [[0, 2, 0], [-1, 0, np.nan], [3, 1, 0]]}, directed=True))
    assert result.periods.loc["wave 1", ["positive_ties", "negative_ties", "triads_ppn"]].tolist() == [2, 1, 1]
    assert result.predictions.empty
    result.save(tmp_path / "out")
    assert not (tmp_path / "out/skill.png").exists()


def test_a_pair_whose_sign_is_missing_is_neither_scored_nor_predicted():
    signs = np.array([[0, 1, -1], [0, 0, np.nan], [0, 0, 0]])
    result = signed(network_of(dict.fromkeys(range(3), signs)))
    assert result.metrics["tested"]["rows"] == 2
    assert result.predictions["sign"].tolist() == [1, -1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give either"),
        ({"positive": "tie"}, "Give either"),
        ({"sign": "agreement", "neutral": (0.7, 0.4)}, "in that order"),
        ({"sign": "agreement", "test_periods": 11}, "two more with data"),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, message):
    with pytest.raises(WestphaliaError, match=message):
        signed(legislature(), **options)


@given(networks())
def test_sparse_and_dense_products_give_the_same_null(signs):
    nulls = []
    for cost in (0, 10**9):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("westphalia.methods.balance.triads.SPARSE_COST", cost)
            nulls.append(measure_balance(signs, 20, np.random.default_rng(0)))
    assert nulls[0] == nulls[1]
