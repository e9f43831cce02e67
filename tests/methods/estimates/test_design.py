"""From a formula to the rows and columns that are fitted."""

import numpy as np
import pytest

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates.design import design_matrix
from westphalia.network.examples import legislature

NETWORK = legislature(seats=12, terms=4)
PANEL = NETWORK.panel(["tie", "bills", "committee", "agreement", "min_age"])
EARLIER = NETWORK.panel(["bills"], lag=True)["bills"]


def test_terms_keep_the_formulas_order_after_the_intercept():
    terms = design_matrix(NETWORK, "tie ~ bills:committee + agreement + C(committee)").terms
    assert terms == ("Intercept", "bills:committee", "agreement", "C(committee)[T.1]")


def test_a_row_has_its_period_and_its_two_units():
    design = design_matrix(NETWORK, "tie ~ bills")
    keys = [NETWORK.units[design.first], NETWORK.units[design.second], NETWORK.timeline[design.positions]]
    np.testing.assert_array_equal(np.transpose(keys), PANEL[["member1", "member2", "term"]])


def test_a_lag_moves_the_covariates_and_leaves_the_outcome():
    design = design_matrix(NETWORK, "tie ~ bills", lag=True)
    np.testing.assert_array_equal(design.matrix[:, 1], EARLIER.dropna())
    np.testing.assert_array_equal(design.outcome, PANEL["tie"][EARLIER.notna()])


@pytest.mark.parametrize("lag", [False, True])
def test_lag_in_a_formula_is_the_same_pair_one_period_before(lag):
    np.testing.assert_array_equal(design_matrix(NETWORK, "tie ~ lag(bills)", lag=lag).matrix[:, 1], EARLIER.dropna())


def test_a_caret_is_a_power():
    np.testing.assert_array_equal(design_matrix(NETWORK, "tie ~ I(bills^2)").matrix[:, 1], PANEL["bills"] ** 2)


def test_each_dropped_row_counts_under_one_cause():
    design = design_matrix(NETWORK, "tie ~ log(bills)", lag=True)
    assert design.dropped == {
        "Not a pair in the period before": EARLIER.isna().sum(),
        "log(bills) is undefined": (EARLIER == 0).sum(),
    }
    assert len(design.outcome) + sum(design.dropped.values()) == len(PANEL)


def test_a_scale_is_that_of_the_rows_that_are_fitted():
    assert design_matrix(NETWORK, "log(bills) ~ scale(agreement)").matrix[:, 1].mean() == pytest.approx(0, abs=1e-12)


def test_other_values_are_scaled_as_the_fitted_ones_were():
    design = design_matrix(NETWORK, "tie ~ center(bills)")
    np.testing.assert_allclose(design.matrix_of(design.predictors + 1)[:, 1], design.matrix[:, 1] + 1)


def test_labels_go_through_transforms_and_interactions():
    labels = design_matrix(NETWORK, "tie ~ log(min_age):same_party").labels
    assert labels["log(min_age):same_party"] == "age, the lower of the two, logged × party, the same for the two"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("tie", "outcome first"),
        ("~ bills", "outcome first"),
        ("tie ~ (", "cannot be read"),
        ("tie ~ bills | term", "several parts"),
        ("tie + bills ~ committee", "one outcome"),
        ("tie ~ bils", "Did you mean bills"),
        ("tie ~ logg(bills)", "Did you mean log"),
        ("tie ~ age", r"Write age1 \+ age2, or min_age"),
        ("tie ~ age1", "add age2"),
        ("tie ~ lag(age1)", "add age2"),
        ("tie ~ tie", r"write lag\(tie\)"),
        ("tie ~ bills + bills^2", r"inside I\(\)"),
        ("tie ~ log(bills)**2", r"inside I\(\)"),
        ("tie ~ lag(log(bills))", "lag takes a variable's name"),
        ("tie ~ I(bills - bills.mean())", "depends on other rows"),
        ("tie ~ log(party1) + party2", "cannot be computed"),
        ("tie ~ lag(bills, 9)", "No rows are left"),
        ("C(tie) ~ bills", "is not a number"),
        ("tie ~ 0", "has no terms"),
    ],
)
def test_a_formula_that_would_mislead_is_refused(formula, message):
    with pytest.raises(WestphaliaError, match=message):
        design_matrix(NETWORK, formula)


def test_a_category_with_too_many_levels_is_refused_before_its_columns_are_made():
    with pytest.raises(WestphaliaError, match="takes at most 1,000"):
        design_matrix(legislature(), "tie ~ C(agreement)")
