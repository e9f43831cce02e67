from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import history, member, spell
from westphalia.analytics.signed import SignedOptions, pooled
from westphalia.analytics.signed.balance import TRIADS, measure_balance
from westphalia.analytics.signed.camps import find_camps
from westphalia.analytics.signed.features import AROUND, OWN, pair_years
from westphalia.analytics.signed.pooled import ALONE, MARKOV, POOLED
from westphalia.analytics.signed.results import describe_signs
from westphalia.analytics.signed.years import signed_years
from westphalia.states.years import Years


def symmetric(matrix):
    upper = np.triu(matrix, 1)
    return (upper + upper.T).astype(np.int8)


@st.composite
def networks(draw):
    rng, states = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(2, 9))
    return symmetric(rng.choice([-1, 1], (states, states)) * (rng.random((states, states)) < rng.uniform(0.2, 1)))


@given(networks())
def test_the_census_counts_every_closed_triad_by_its_disputes(signs):
    triads = ([signs[pair] for pair in combinations(trio, 2)] for trio in combinations(range(len(signs)), 3))
    disputes = [ties.count(-1) for ties in triads if all(ties)]
    found = measure_balance(signs, 20, np.random.default_rng(0))
    assert [found[name] for name in TRIADS] == [disputes.count(number) for number in range(4)]
    assert found.get("balance") == (pytest.approx(np.mean(np.array(disputes) % 2 == 0)) if disputes else None)


@given(networks())
def test_the_camps_are_what_all_the_best_splits_agree_on(signs):
    splits = np.array(list(product((-1, 1), repeat=len(signs))))
    broken = signs * splits[:, :, None] * splits[:, None] < 0
    best, found = broken.sum(axis=(1, 2)) == broken.sum(axis=(1, 2)).min(), find_camps(signs)
    assert found.frustration == broken[best][0].sum() // 2
    agreed = (broken[best] == broken[best][0]).all(axis=(0, 1))
    assert found.broken == pytest.approx(np.where(agreed, broken[best][0].sum(axis=0), np.nan), nan_ok=True)
    placed = ~np.isnan(found.camps)
    assert (np.abs(splits[best][:, placed] @ (3 - 2 * found.camps[placed])) == placed.sum()).all()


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


def world(closure, seed=0):
    """Alliances last a few years. With `closure`, they mostly begin between states that share an ally."""
    rng, tied, alliances = np.random.default_rng(seed), np.zeros((24, 24), dtype=bool), []
    for year in range(1950, 2000):
        share_an_ally = (1.0 * tied @ tied) > 0
        chance = np.where(tied, 0.7, np.where(share_an_ally, 0.15, 0.004) if closure else 0.02)
        tied = symmetric(rng.random((24, 24)) < chance) == 1
        alliances += [spell(a, b, year, year) for a, b in np.argwhere(np.triu(tied))]
    disputes = [spell(*np.sort(rng.choice(24, 2, replace=False)), year, year) for year in rng.integers(1950, 2000, 99)]
    return {"ALLIED_WITH": alliances, "IN_DISPUTE_WITH": disputes}


def rows_of(spells):
    made = history([member(ccode, 1950, 1999) for ccode in range(24)], **spells)
    return pd.concat(pair_years(made, signed_years(made)), ignore_index=True)


def test_neighbours_help_where_allies_of_allies_ally_and_not_elsewhere():
    planted, plain = (
        pooled.backtest(rows_of(world(closure)), Years(1980, 1999), 10, 0)[0].set_index("model")
        for closure in (True, False)
    )
    assert planted.loc[POOLED, "new_alliance"] > 1.5 * planted.loc[[ALONE, MARKOV], "new_alliance"].max()
    assert planted.loc[POOLED, "log_loss"] < planted.loc[ALONE, "log_loss"]
    assert plain.loc[POOLED, "log_loss"] == pytest.approx(plain.loc[MARKOV, "log_loss"], rel=0.03)


def test_nothing_from_the_target_year_on_reaches_a_prediction():
    real, other = world(True), world(False, seed=1)
    mixed = {
        name: [each for each in real[name] if each["to_year"] < 1990]
        + [each for each in other[name] if each["to_year"] >= 1990]
        for name in real
    }
    one, same = (
        pooled.predict(rows.query("year < 1990"), rows.query("year == 1990"), OWN + AROUND, 0)
        for rows in map(rows_of, (real, mixed))
    )
    assert np.array_equal(one, same)


def test_allies_in_a_dispute_are_negative_and_no_candidates_for_a_new_alliance():
    spells = {
        "ALLIED_WITH": [spell(1, 2, 1990, 1999), spell(1, 3, 1990, 1999)],
        "IN_DISPUTE_WITH": [spell(1, 2, 1999, 1999)],
    }
    result = describe_signs(
        history([member(ccode, 1990, 1999) for ccode in (1, 2, 3)], **spells), SignedOptions(test_years=2), 0
    )
    assert result.exports["probabilities"]["sign"].tolist() == [-1, 1, 0]
    assert [
        result.exports[name][["ccode1", "ccode2"]].to_numpy().tolist() for name in ("new_alliances", "ruptures")
    ] == [[[2, 3]], [[1, 3]]]


def test_results_stand_on_the_years_that_both_sources_cover(demo):
    years = demo.query(
        "MATCH (y:Year) WHERE y.frustration IS NOT NULL RETURN min(y.year) AS first, max(y.year) AS last"
    )
    assert years.to_numpy().tolist() == [[1920, 2014]]
    camps = demo.query(
        "MATCH (s:StateYear) WHERE s.camp IS NOT NULL RETURN s.camp AS camp, count(s) AS n ORDER BY camp"
    )
    assert (camps["camp"].tolist(), camps["n"].is_monotonic_decreasing) == ([1, 2], True)
    for kind, allied in (("PREDICTED_ALLIANCE", False), ("PREDICTED_RUPTURE", True)):
        found = demo.query(
            f"MATCH (a)-[p:{kind}]->(b) RETURN DISTINCT p.year, p.data_through, "
            "EXISTS { (a)-[t:ALLIED_WITH]-(b) WHERE t.from_year <= 2014 <= t.to_year } AS allied"
        )
        assert found.to_numpy().tolist() == [[2015, 2014, allied]]
