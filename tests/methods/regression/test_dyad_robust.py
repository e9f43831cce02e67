import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from westphalia.methods.regression.dyad_robust import meat

PAIRS = st.lists(st.lists(st.integers(0, 6), min_size=2, max_size=2, unique=True), min_size=1, max_size=25)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(PAIRS)
def test_the_meat_sums_over_every_two_rows_that_share_a_unit(pairs):
    scores = np.random.default_rng(0).normal(size=(len(pairs), 3))
    share_a_unit = np.array([[bool(set(one) & set(other)) for other in pairs] for one in pairs])
    np.testing.assert_allclose(meat(scores, *np.array(pairs).T), scores.T @ share_a_unit @ scores, atol=1e-10)
