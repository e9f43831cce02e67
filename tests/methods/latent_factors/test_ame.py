import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

from westphalia import methods
from westphalia.errors import WestphaliaError
from westphalia.network.temporal import TemporalNetwork

pytestmark = pytest.mark.xdist_group("ame")
TRUTH = pd.Series({"Intercept": -0.5, "lasting": 0.5, "changing": -0.4, "noise": 0})
TERMS = "lasting + changing + noise"


def planted(*, directed=False, units=30, periods=4, strength=0.8, pair_sd=0.5):
    """The pairs and the units' true values. A unit comes late, another leaves, and a tenth of the rows is missing."""
    rng = np.random.default_rng(0)
    period, i, j = np.indices((periods, units, units)).reshape(3, -1)
    sender, receiver, u, v = rng.normal(size=(4, units)) * [[0.5], [0.5], [1], [1]]
    if not directed:
        receiver, v = sender, u
    lasting, of_pair = rng.normal(size=(2, units, units))[:, i, j]
    errors = rng.normal(size=(periods, units, units))
    errors = np.cos(0.3) * errors + np.sin(0.3) * errors.transpose(0, 2, 1)
    pairs = pd.DataFrame({"lasting": lasting, "changing": rng.normal(size=len(i)), "noise": rng.normal(size=len(i))})
    amount = pairs.assign(Intercept=1)[TRUTH.index] @ TRUTH + sender[i] + receiver[j] + strength * u[i] * v[j]
    amount += pair_sd * of_pair + errors.ravel()
    ids = np.array([f"unit {number:02d}" for number in range(units)])
    pairs = pairs.assign(
        a=ids[i], b=ids[j], wave=[f"wave {t + 1}" for t in period], amount=amount, tie=(amount > 0) * 1
    )
    absent = ((np.minimum(i, j) == 0) & (period == 1)) | ((np.maximum(i, j) == units - 1) & (period == 3))
    kept = ((i != j) if directed else (i < j)) & ~absent & (rng.random(len(i)) > 0.1)
    return pairs[kept], pd.DataFrame({"unit": ids, "sender": sender, "receiver": receiver, "u": u, "v": v})


def network_of(pairs, directed=False):
    return TemporalNetwork.from_frames(pairs, pair=("a", "b"), unit="unit", time="wave", directed=directed)


@cache
def fitted(outcome, directed):
    pairs, units = planted(directed=directed)
    return methods.ame(network_of(pairs, directed), f"{outcome} ~ {TERMS}", rank=1), units


every_model = pytest.mark.parametrize(
    ("outcome", "directed"), [("amount", False), ("amount", True), ("tie", False), ("tie", True)]
)


@every_model
def test_planted_coefficients_are_recovered(outcome, directed):
    coefficients = fitted(outcome, directed)[0].coefficients
    assert ((coefficients["estimate"] - TRUTH) / coefficients["se"]).abs().max() < 3


@every_model
def test_only_the_planted_terms_are_found(outcome, directed):
    assert "above 0 for lasting, and below 0 for changing." in fitted(outcome, directed)[0].summary


@every_model
def test_planted_positions_and_effects_are_recovered(outcome, directed):
    fit, truth = fitted(outcome, directed)
    names = {"effect": "sender", "position_1": "u"}
    if directed:
        names = {
            "sender_effect": "sender",
            "receiver_effect": "receiver",
            "sender_position_1": "u",
            "receiver_position_1": "v",
        }
    both = fit.units.merge(truth, on="unit", validate="1:1")
    assert min(abs(both[ours].corr(both[true])) for ours, true in names.items()) > 0.8


@every_model
def test_the_variance_of_lasting_pair_effects_is_recovered(outcome, directed):
    variance = fitted(outcome, directed)[0].variances.loc["pair_variance"]
    assert abs(variance["estimate"] - 0.25) < 3 * variance["se"]


@pytest.mark.parametrize("outcome", ["amount", "tie"])
def test_reciprocity_is_recovered(outcome):
    assert fitted(outcome, True)[0].variances.loc["reciprocity", "estimate"] == pytest.approx(np.sin(0.6), abs=0.12)


@every_model
def test_a_reported_fit_has_converged(outcome, directed):
    assert fitted(outcome, directed)[0].coefficients.eval("r_hat <= 1.01 and ess >= 400").all()


def test_pair_effects_widen_the_interval_of_a_lasting_term():
    without = methods.ame(network_of(planted()[0]), f"amount ~ {TERMS}", rank=1, pair_effects=False)
    assert fitted("amount", False)[0].coefficients["se"]["lasting"] > 1.15 * without.coefficients["se"]["lasting"]


def test_a_factor_on_which_opposites_attract_has_a_negative_strength():
    fit = methods.ame(network_of(planted(strength=-0.8, periods=1)[0]), f"amount ~ {TERMS}", rank=1)
    assert fit.dimensions.loc[1, "strength"] < -0.3


def test_no_factor_is_found_where_none_was_planted():
    fit = methods.ame(network_of(planted(strength=0)[0]), f"amount ~ {TERMS}", rank=1)
    assert abs(fit.dimensions.loc[1, "strength"]) < 0.05


def test_simulated_networks_miss_transitivity_without_the_factor():
    fit = methods.ame(network_of(planted()[0]), f"amount ~ {TERMS}", rank=0, pair_effects=False)
    assert "miss the observed transitive dependence" in fit.summary


@every_model
def test_simulated_networks_match_under_the_true_model(outcome, directed):
    assert "match the observed statistics" in fitted(outcome, directed)[0].summary


def test_the_unit_of_measurement_does_not_change_the_answer():
    pairs = planted()[0]
    fit = methods.ame(network_of(pairs.assign(amount=pairs["amount"] / 1e4)), f"amount ~ {TERMS}", rank=1)
    expected = fitted("amount", False)[0].coefficients
    assert (1e4 * fit.coefficients["se"]).to_numpy() == pytest.approx(expected["se"].to_numpy(), rel=0.15)


def test_a_seed_gives_the_same_draws():
    network = network_of(planted(units=10, periods=1)[0])
    first, second = (methods.ame(network, "amount ~ lasting", rank=0, priors="amen", seed=3) for _ in range(2))
    pd.testing.assert_frame_equal(first.draws, second.draws)


def test_chains_that_have_not_converged_are_not_reported():
    network = network_of(planted(units=12, periods=1)[0])
    with pytest.raises(WestphaliaError, match="not converged after 100 draws"):
        methods.ame(network, "tie ~ lasting", draws=100, max_draws=100)


def test_saving_writes_the_tables_and_the_figures(tmp_path):
    fitted("tie", True)[0].save(tmp_path)
    expected = {"units.csv", "variances.csv", "draws.csv", "positions.svg", "unit_effects.pdf", "goodness_of_fit.svg"}
    assert expected <= {path.name for path in tmp_path.iterdir()}
    assert json.loads((tmp_path / "run.json").read_text())["metrics"]["pair_effects"] is True


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("amount ~ lasting", {"family": "poisson"}, "no family of ame called 'poisson'"),
        ("amount ~ lasting", {"family": "binomial"}, "the outcome has to be"),
        ("amount ~ lasting", {"priors": "flat"}, "no set of priors"),
        ("amount ~ lasting", {"rank": -1}, "`rank` has to be a whole number"),
        ("amount ~ lasting", {"rank": 1.5}, "`rank` has to be a whole number"),
        ("amount ~ lasting", {"rank": 20}, "needs at least 42 units"),
        ("amount ~ lasting", {"draws": 5}, "`draws` has to be"),
        ("amount ~ lasting + I(2 * lasting)", {}, "Collinearity"),
        ("tie ~ amount", {}, "Separation by"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused(formula, options, message):
    with pytest.raises(WestphaliaError, match=message):
        methods.ame(network_of(planted(units=10)[0]), formula, **options)


def test_a_symmetric_outcome_is_refused_on_directed_rows():
    with pytest.raises(WestphaliaError, match="same in both directions"):
        methods.ame(network_of(planted(units=10)[0]).as_directed(), "amount ~ lasting")


def test_an_outcome_that_never_changes_is_refused():
    with pytest.raises(WestphaliaError, match="never changes within a pair"):
        methods.ame(network_of(planted(units=10)[0]), "lasting ~ changing")


def test_no_reciprocity_is_reported_where_no_row_has_its_reverse():
    fit = methods.ame(network_of(planted(units=12)[0], directed=True), "amount ~ lasting", rank=0)
    assert not fit.variances.index.str.contains("reciprocity").any()
