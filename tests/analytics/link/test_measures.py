"""The quick measures against their definitions, on windows that are really built."""

from collections import Counter
from math import log

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.preprocessing import scale

from westphalia.analytics.link import LinkOptions, network
from westphalia.analytics.link.geometry import measure_geometry, window_scale
from westphalia.analytics.link.information import first_minimum, mutual_information
from westphalia.analytics.link.protocols import CHANGES, FORWARD, SHUFFLED
from westphalia.analytics.link.report import study
from westphalia.errors import WestphaliaError
from westphalia.states.days import SIGNS, DailySeries


def from_runs(runs):
    return np.repeat(*zip(*runs, strict=True)).astype(np.int8)


series = st.lists(st.tuples(st.sampled_from([-1, 0, 1]), st.integers(1, 9)), min_size=2, max_size=12).map(from_runs)
with_lag = series.flatmap(lambda signs: st.tuples(st.just(signs), st.integers(1, len(signs) - 1)))


def windows(signs, lag):
    return sliding_window_view(signs[:-1], lag).astype(float)


def daily(runs, names=("A", "B")):
    signs = from_runs(runs)
    return DailySeries(names, np.datetime64("1900-01-01") + np.arange(len(signs)), signs, 0)


@given(series)
def test_the_mutual_information_is_that_of_the_counted_pairs(signs):
    def counted(delay):
        earlier, later, days = signs[: len(signs) - delay].tolist(), signs[delay:].tolist(), len(signs) - delay
        pairs = Counter(zip(earlier, later, strict=True))
        return sum(n / days * log(n * days / earlier.count(a) / later.count(b)) for (a, b), n in pairs.items())

    assert mutual_information(signs) == pytest.approx(
        [counted(delay) for delay in range(len(signs) // 2 + 1)], abs=1e-9
    )


@given(with_lag)
def test_the_inertias_are_those_of_the_scaled_windows(case):
    signs, lag = case
    x, found = scale(windows(signs, lag)), measure_geometry(signs, lag)
    classes = {name: x[signs[lag:] == sign] for name, sign in SIGNS.items() if sign in signs[lag:]}
    inertias = {name: own.var(axis=0).sum() for name, own in classes.items()}
    within = sum(len(own) * inertias[name] for name, own in classes.items()) / len(x)
    between = sum(len(own) * (own.mean(axis=0) ** 2).sum() for own in classes.values()) / len(x)
    assert (found.global_inertia, found.within_inertia, found.between_inertia) == pytest.approx(
        ((x**2).sum() / len(x), within, between), abs=1e-9
    )
    assert found.fisher_criterion == (pytest.approx(between / within) if within > 1e-9 else None)
    for one, own in classes.items():
        for other, inertia in inertias.items():
            gap = np.linalg.norm(own.mean(axis=0) - classes[other].mean(axis=0))
            assert found.dispersion[one][other] == (
                pytest.approx(gap / inertia**0.5, abs=1e-9) if inertia > 1e-9 else None
            )


@given(with_lag)
def test_the_fast_first_layer_is_a_dense_layer_on_scaled_windows(case):
    signs, lag = case
    torch.manual_seed(0)
    layer, patterns = network.FirstLayer(*window_scale(signs, lag), 3), network.Patterns(signs, lag)
    torch.nn.init.normal_(layer.partial_sums)
    numbers = np.random.default_rng(0).permutation(len(patterns))
    dense = layer.dense()(torch.tensor(scale(windows(signs, lag))[numbers], dtype=torch.float32))
    torch.testing.assert_close(layer(patterns.steps(numbers)), dense, atol=1e-4, rtol=0)


@given(with_lag)
def test_patterns_that_are_computed_once_are_equal(case):
    signs, lag = case
    whole = sliding_window_view(signs, lag + 1)
    assert (whole[network.Patterns(signs, lag).originals] == whole).all()


def test_the_lag_ignores_wiggles_and_is_a_quarter_of_a_planted_period():
    assert first_minimum(np.array([9, 7, 7.1, 5, 4, 3, 4, 5, 6, 1, 0]), 1) == 1
    assert first_minimum(np.array([9, 7, 7.1, 5, 4, 3, 4, 5, 6, 1, 0]), 2) == 5
    assert first_minimum(np.arange(9.0, 0, -1), 2) is None
    assert first_minimum(mutual_information(from_runs([(1, 200), (0, 200)] * 30)), 50) == pytest.approx(100, abs=2)


def errors(runs, others=(), **options):
    found = study(daily(runs), others, "", LinkOptions(network=True, folds=2, **options), seed=0)
    return found.errors.set_index(["protocol", "class"])


def test_the_network_foresees_changes_that_follow_a_rule():
    found = errors([(1, 5), (0, 4), (-1, 2)] * 20, [daily([(0, 4), (-1, 2), (1, 5)] * 3, ("C", "D"))], lag=6, epochs=25)
    assert found["network_error"].max() == 0
    assert found.xs(CHANGES, level="class")["yesterday_error"].tolist() == [1, 1, 1]
    assert found.loc[("another pair", "conflict"), "days"] == 4


@pytest.mark.parametrize("balanced", [False, True])
def test_where_changes_are_random_it_is_as_good_as_yesterday_and_no_better(balanced):
    rng = np.random.default_rng(0)
    found = errors([(sign, rng.integers(20, 200)) for sign in [1, 0, -1] * 5], lag=15, epochs=8, balanced=balanced)
    shuffled = found.loc[SHUFFLED].loc[list(SIGNS)]
    assert (shuffled["network_error"] <= 2 * shuffled["yesterday_error"]).all()
    assert found.loc[(FORWARD, CHANGES), "network_error"] > 0.8


def test_a_pair_without_changes_or_without_conflict_gets_a_clear_answer():
    quiet = study(daily([(0, 900)]), [], "", LinkOptions(), 0)
    assert (quiet.lag_days, quiet.priors["neutral"], quiet.measures["fisher_criterion"]) == (None, 1, None)
    assert "neutral on every day" in quiet.notes[0]
    with pytest.raises(WestphaliaError, match=r"No network can be trained.*every day"):
        errors([(0, 900)])
    peaceful = study(daily([(1, 200), (0, 200)] * 5), [], "", LinkOptions(window=20), 0)
    assert "no conflict day" in peaceful.notes[0]
    assert (set(peaceful.geometry.dispersion), peaceful.yesterday_error["conflict"]) == ({"alliance", "neutral"}, None)
