"""From a formula to the rows and columns that are fitted."""

import numpy as np
import pytest

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates.design import design_matrix
from westphalia.methods.estimates.matrices import evaluated
from westphalia.network.examples import legislature

NETWORK = legislature(seats=12, terms=4)
PANEL = NETWORK.panel(["tie", "bills", "committee", "agreement", "min_age", "age"])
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
    np.testing.assert_allclose(evaluated(design.spec, design.predictors + 1)[0][:, 1], design.matrix[:, 1] + 1)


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
        ("tie ~ I(bills - bills.mean())", "cannot hold bills.mean"),
        ("tie ~ np.cumsum(bills)", "cannot hold np.cumsum"),
        ("tie ~ I(bills[0])", "cannot hold"),
        ("tie ~ log(bills, agreement)", "does not take"),
        ("tie ~ I(scale(bills) * scale(bills))", "depends on other rows"),
        ("tie ~ C(committee, levels=[0])", r"not among its levels: 1\.0"),
        ("tie ~ max_tie", "since max_tie is made from it"),
        ("tie ~ degree_tie1 + degree_tie2", "on both sides"),
        ("I(bills * agreement) ~ bills + agreement", "on both sides"),
        ("tie ~ I(age1 - age2)", "comes first"),
        ("tie ~ age1 * bills + age2", "age1:bills depends on which"),
        ("I(age1 - age2) ~ bills", "comes first"),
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


@pytest.mark.parametrize(
    "formula",
    [
        "I(bills - lag(bills)) ~ lag(bills)",
        "tie ~ periods_since_tie + lag(max_tie)",
        "tie ~ bills + age1 + age2",
        "tie ~ (bs(age1, df=4) + bs(age2, df=4)) * bills",
        "tie ~ party1 + party2 + I(party1 == party2) + abs(age1 - age2)",
        "tie ~ C(party1, contr.sum) + C(party2, contr.sum) + np.isin(bills, [1, 2])",
    ],
)
def test_a_sound_formula_is_not_taken_for_a_misleading_one(formula):
    assert len(design_matrix(NETWORK, formula).outcome) > len(PANEL) / 3


def test_a_variable_on_both_sides_is_lagged_on_the_right_only():
    design = design_matrix(NETWORK, "I(agreement * bills) ~ bills", lag=True)
    np.testing.assert_allclose(design.outcome, (PANEL["agreement"] * PANEL["bills"])[EARLIER.notna()])
    np.testing.assert_array_equal(design.matrix[:, 1], EARLIER.dropna())


@pytest.mark.parametrize(
    "formula",
    [
        "tie ~ I(bills / bills > 0)",
        "I(log(bills - 0.5) > 0) ~ agreement",
        "tie ~ C(sqrt(bills - 1) > 0)",
        "tie ~ np.where(~(bills / bills > 0) | committee, 1, 2)",
        "tie ~ scale(log(bills))",
        "tie ~ poly(center(log(bills)), 2)",
        "tie ~ bs(log(bills), df=4)",
    ],
)
def test_rows_with_an_undefined_part_are_dropped_and_counted(formula):
    assert list(design_matrix(NETWORK, formula).dropped.values()) == [(PANEL["bills"] == 0).sum()]


def test_truth_values_add_up():
    counts = design_matrix(NETWORK, "tie ~ I((age1 > 45) + (age2 > 45))").matrix[:, 1]
    assert counts.max() == 2
    np.testing.assert_array_equal(counts, (PANEL[["age1", "age2"]] > 45).sum(axis=1))


@pytest.mark.parametrize(
    ("written", "usual"),
    [("same_party:bills + bills", "bills + same_party:bills"), ("C(term):bills + C(term) + bills", "C(term) * bills")],
)
def test_the_order_of_terms_changes_no_column(written, usual):
    designs = (design_matrix(NETWORK, f"tie ~ {terms}") for terms in (written, usual))
    np.testing.assert_equal(*(dict(zip(design.terms, design.matrix.T, strict=True)) for design in designs))


def test_an_intercept_written_last_comes_first():
    assert design_matrix(NETWORK, "tie ~ 0 + bills + 1").terms == ("Intercept", "bills")


@pytest.mark.parametrize("formula", ["tie ~ I(bills.to_csv('f') or bills)", "scale(np.savetxt('f', [1])) ~ bills"])
def test_a_formula_writes_no_file(formula, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(WestphaliaError, match="cannot hold"):
        design_matrix(NETWORK, formula)
    assert not list(tmp_path.iterdir())


def test_a_frame_is_no_network():
    with pytest.raises(WestphaliaError, match="not a DataFrame"):
        design_matrix(PANEL, "tie ~ bills")
