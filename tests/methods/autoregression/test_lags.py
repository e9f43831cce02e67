import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from westphalia.methods.autoregression.lags import network_lags


@given(st.integers(0, 2**32), st.integers(2, 7), st.booleans())
def test_the_lags_equal_those_from_an_explicit_w_over_the_observed_pairs(seed, units, directed):
    rng = np.random.default_rng(seed)
    ties = rng.integers(4, size=(units, units)) * (1 - np.eye(units))
    observed = (rng.random((units, units)) < 0.7) & ~np.eye(units, dtype=bool)
    first, second = np.nonzero(observed if directed else np.triu(observed))
    shares = ties / np.maximum(ties.sum(axis=1, keepdims=True), 1)
    key = tuple if directed else frozenset
    rows = {key(pair): row for row, pair in enumerate(zip(first, second, strict=True))}
    w = np.zeros((len(rows), len(rows)))
    for row, (sender, receiver) in enumerate(zip(first, second, strict=True)):
        for partner in range(units):
            for swapped, neighbour in ((sender, (partner, receiver)), (receiver, (sender, partner))):
                if key(neighbour) in rows:
                    w[row, rows[key(neighbour)]] += shares[swapped, partner] / 2
    w /= np.where(w.any(axis=1), w.sum(axis=1), 1)[:, None]
    x = rng.normal(size=(len(rows), 2))
    expected = np.stack([np.linalg.matrix_power(w, power) @ x for power in range(1, 5)], axis=1)
    assert network_lags(ties + np.eye(units), first, second, x, directed=directed) == pytest.approx(expected)
