"""Change statistics against their definitions, the bootstrap against plain refits, and planted dependence."""

from math import comb

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from westphalia.errors import WestphaliaError
from westphalia.methods import regress, tergm
from westphalia.methods.ergm.terms import TERMS, variables_in
from westphalia.network.examples import legislature, legislature_frames
from westphalia.network.temporal import TemporalNetwork

LEGISLATURE = legislature(seats=20, terms=6)


def gwesp(ties, decay):
    return (ties * np.exp(decay) * (1 - (1 - np.exp(-decay)) ** (ties @ ties))).sum()


STATISTICS = [
    ("mutual", (), True, lambda ties: (ties * ties.T).sum() / 2),
    ("ttriple", (), True, lambda ties: np.einsum("ij,jk,ik", ties, ties, ties)),
    ("ctriple", (), True, lambda ties: np.einsum("ij,jk,ki", ties, ties, ties) / 3),
    ("triangle", (), False, lambda ties: np.einsum("ij,jk,ki", ties, ties, ties) / 6),
    ("kstar", (3,), False, lambda ties: sum(comb(int(degree), 3) for degree in ties.sum(axis=1))),
    ("ostar", (2,), True, lambda ties: sum(comb(int(degree), 2) for degree in ties.sum(axis=1))),
    ("istar", (2,), True, lambda ties: sum(comb(int(degree), 2) for degree in ties.sum(axis=0))),
    ("gwesp", (0.5,), True, lambda ties: gwesp(ties, 0.5)),
    ("gwesp", (0.5,), False, lambda ties: gwesp(ties, 0.5) / 2),
    ("gwesp", (0,), False, lambda ties: gwesp(ties, 0) / 2),
]


@pytest.mark.parametrize(("name", "arguments", "directed", "statistic"), STATISTICS)
@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.floats(0.1, 0.9))
def test_a_change_statistic_is_what_adding_the_tie_adds(name, arguments, directed, statistic, seed, density):
    ties = (np.random.default_rng(seed).random((6, 6)) < density) * (1 - np.eye(6))
    ties = ties if directed else np.triu(ties) + np.triu(ties).T

    def with_tie(first, second, value):
        changed = ties.copy()
        changed[first, second] = value
        if not directed:
            changed[second, first] = value
        return statistic(changed)

    pairs = np.nonzero(1 - np.eye(6))
    expected = [with_tie(*pair, 1) - with_tie(*pair, 0) for pair in zip(*pairs, strict=True)]
    np.testing.assert_allclose(TERMS[name].compute(ties, *arguments)[pairs], expected, atol=1e-9)


def simulated(edges, mutual, stability, delrecip, units=30, periods=20):
    """An exact draw: with these terms the pairs are independent, each in one of four states."""
    rng, (first, second) = np.random.default_rng(0), np.triu_indices(units, 1)
    states, ties, frames = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.zeros((len(first), 2)), []
    for period in range(periods):
        pull = (edges + stability * (2 * ties - 1) + delrecip * ties[:, ::-1]) @ states.T + mutual * states.prod(axis=1)
        ties = states[(pull + rng.gumbel(size=pull.shape)).argmax(axis=1)]
        ends = {"a": [*first, *second], "b": [*second, *first]}
        frames.append(pd.DataFrame({**ends, "period": period, "tie": ties.T.ravel()}))
    return TemporalNetwork.from_frames(pd.concat(frames), pair=("a", "b"), time="period", directed=True)


def test_planted_dependence_is_recovered_and_no_other_is_found():
    planted = {"edges": -1.5, "mutual": 1.2, "stability": 0.8, "delrecip": 0.5}
    fit = tergm(
        simulated(**planted), "tie ~ edges + mutual + stability + delrecip + ctriple", resamples=200
    ).coefficients
    assert ((fit["estimate"] - pd.Series(planted | {"ctriple": 0})).abs() < 3 * fit["se"]).all()
    assert (fit.loc[list(planted), "se"] < 0.15).all()


def test_each_resample_is_the_logit_of_its_periods():
    fit = tergm(LEGISLATURE, "tie ~ edges + agreement + committee", resamples=100, seed=4)
    panel = LEGISLATURE.panel(["tie", "agreement", "committee"])
    for resample, counts in enumerate(np.random.default_rng(4).multinomial(6, np.full(6, 1 / 6), 5)):
        rows = panel.loc[panel.index.repeat(counts[panel["term"] - 1])]
        peer = sm.Logit(rows["tie"], sm.add_constant(rows[["agreement", "committee"]])).fit(disp=False)
        np.testing.assert_allclose(fit.resamples.iloc[resample], peer.params, rtol=1e-5)


def test_memory_and_matching_are_the_lagged_tie_and_the_shared_value():
    fit = tergm(LEGISLATURE, "tie ~ edges + autoregression + nodematch(party)", resamples=100)
    plain = regress(LEGISLATURE, "tie ~ lag(tie) + same_party")
    assert fit.coefficients.index.tolist() == ["edges", "autoregression", "nodematch(party)"]
    np.testing.assert_allclose(fit.coefficients["estimate"], plain.coefficients["estimate"])
    assert fit.dropped == plain.dropped


def test_a_lag_leaves_the_change_statistics_in_their_own_period():
    lagged, plain = (tergm(LEGISLATURE, "tie ~ triangle + stability", resamples=100, lag=lag) for lag in (True, False))
    pd.testing.assert_frame_equal(lagged.coefficients, plain.coefficients)


def test_a_weighted_tie_is_fitted_through_a_threshold():
    pairs = legislature_frames(seats=20, terms=6)[0]
    network = TemporalNetwork.from_frames(
        pairs.assign(any=pairs["bills"] > 0), pair=("member1", "member2"), time="term"
    )
    fits = [tergm(network, f"{tie} ~ kstar(2) + stability", resamples=100) for tie in ("I(bills > 0)", "any")]
    pd.testing.assert_frame_equal(*(fit.coefficients for fit in fits))


def test_a_term_that_rests_on_one_period_has_no_interval_and_the_others_keep_theirs():
    fit = tergm(LEGISLATURE, "tie ~ agreement + I(term == 2)", resamples=100)
    assert fit.coefficients["low"].isna().tolist() == [False, False, True]
    assert "I(term == 2) has no finite estimate in" in fit.summary


def test_a_term_that_some_resamples_separate_has_no_interval():
    pairs = legislature_frames(seats=20, terms=6)[0]
    flag = (pairs.index % 9 == 0) & ((pairs["tie"] == 0) | (pairs["term"] == 1))
    network = TemporalNetwork.from_frames(pairs.assign(flag=flag), pair=("member1", "member2"), time="term")
    assert tergm(network, "tie ~ flag", resamples=100).coefficients["low"].isna().tolist() == [False, True]


def test_one_period_gives_estimates_without_intervals():
    fit = tergm(LEGISLATURE.between(2), "tie ~ edges + gwesp(0.25, fixed=TRUE)")
    assert fit.coefficients["estimate"].notna().all()
    assert fit.coefficients["low"].isna().all()


def test_a_formula_needs_only_the_networks_own_variables():
    assert variables_in("tie ~ edges + gwesp(0.5) * log(x) + nodematch('party') + `mutual`") == [
        "tie",
        "x",
        "mutual",
        "same_party",
    ]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("tie ~ mutual", "is for directed networks"),
        ("tie ~ gwesp", r"as in gwesp\(0.5\)"),
        ("tie ~ gwesp(-1)", "fixed decay"),
        ("tie ~ kstar(1.5)", "whole number"),
        ("tie ~ stability(2)", r"as in stability\."),
        ("tie ~ nodematch(bills)", "describes a pair"),
        ("bills ~ edges", "has to be 0 or 1"),
    ],
)
def test_a_term_that_does_not_fit_is_refused(formula, message):
    with pytest.raises(WestphaliaError, match=message):
        tergm(LEGISLATURE, formula)


def with_gaps():
    pairs = simulated(edges=-2, mutual=3, stability=0, delrecip=0, units=20, periods=6).panel(["tie"])
    pairs = pairs.sample(frac=0.6, random_state=0)
    return pairs, TemporalNetwork.from_frames(pairs, pair=("a", "b"), time="period", directed=True)


@pytest.mark.parametrize(("term", "lag"), [("mutual", 0), ("delrecip", 1)])
def test_a_row_whose_reverse_tie_is_missing_is_dropped_and_counted(term, lag):
    pairs, network = with_gaps()
    reverses = pairs.assign(a=pairs["b"], b=pairs["a"], period=pairs["period"] + lag)
    fit = tergm(network, f"tie ~ {term}", resamples=100)
    assert fit.rows == len(pairs.merge(reverses, on=["a", "b", "period"]))
    assert fit.dropped[f"{term} is missing"] > 0
    assert "as absent" not in fit.summary


def test_the_missing_ties_that_other_terms_take_as_absent_are_counted():
    pairs, network = with_gaps()
    assert f"take {20 * 19 * 6 - len(pairs)} missing ties" in tergm(network, "tie ~ ttriple", resamples=100).summary


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (LEGISLATURE.as_directed(), {}, "same in both directions"),
        (LEGISLATURE, {"seed": -1}, "`seed` has to be"),
        (pd.DataFrame(), {}, "not a DataFrame"),
    ],
)
def test_a_network_or_a_seed_that_does_not_fit_is_refused(network, options, message):
    with pytest.raises(WestphaliaError, match=message):
        tergm(network, "tie ~ edges + committee", **options)
