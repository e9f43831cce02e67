"""Every family against statsmodels, and the fits that have no answer."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks.simulated_panels import TERMS, simulated_frames, simulated_panel, truth
from westphalia.errors import WestphaliaError
from westphalia.methods import regress
from westphalia.network.temporal import TemporalNetwork

PAIRS, UNITS = simulated_frames(0, units=16, periods=4)
PAIRS["incidents"] *= np.resize([1, 1, 4], len(PAIRS))  # So that they are overdispersed.
PANELS = [simulated_panel(seed, units=40, periods=2) for seed in range(20)]
COVARIATES = TERMS.split(" + ")
OUTCOMES = {
    "gaussian": "amount",
    "binomial": "event",
    "probit": "event",
    "poisson": "incidents",
    "negative_binomial": "incidents",
}


def network(pairs=PAIRS, directed=False, **columns):
    keys = {"pair": ("unit1", "unit2"), "unit": "unit", "time": "period"}
    return TemporalNetwork.from_frames(pairs.assign(**columns), UNITS, directed=directed, **keys)


def peer(family, pairs, matrix, fit):
    """The model in statsmodels. Its negative binomial has the dispersion of our fit."""
    outcome = pairs[OUTCOMES[family]].astype(float)
    if family == "negative_binomial":
        return sm.GLM(outcome, matrix, sm.families.NegativeBinomial(alpha=fit.metrics["dispersion"]))
    return {"gaussian": sm.OLS, "binomial": sm.Logit, "probit": sm.Probit, "poisson": sm.Poisson}[family](
        outcome, matrix
    )


def fitted(model, **options):
    return model.fit(**options if isinstance(model, sm.OLS) else {"method": "newton", "disp": False, **options})


def dyad_robust_errors(model, pairs):
    result = fitted(model)
    if isinstance(model, sm.OLS):
        scores, bread = model.exog * result.resid.to_numpy()[:, None], result.normalized_cov_params.to_numpy()
    else:
        scores, bread = model.score_obs(result.params.to_numpy()), result.cov_params().to_numpy()
    ends = pairs[["unit1", "unit2"]].to_numpy()
    share_a_unit = (ends[:, None, :, None] == ends[None, :, None, :]).any(axis=(2, 3))
    variances = np.diag(bread @ scores.T @ share_a_unit @ scores @ bread)
    return np.sqrt(np.where(variances > 0, variances, np.nan))


@pytest.mark.parametrize("family", OUTCOMES)
def test_a_family_equals_statsmodels_with_each_kind_of_errors(family):
    fits = {
        errors: regress(network(), f"{OUTCOMES[family]} ~ {TERMS}", family=family, errors=errors)
        for errors in ("classical", "pair", "dyad_robust")
    }
    model = peer(family, PAIRS, sm.add_constant(PAIRS[COVARIATES]), fits["pair"])
    by_pair = {"groups": PAIRS["unit1"] * 100 + PAIRS["unit2"], "use_correction": False}
    classical, clustered = fitted(model), fitted(model, cov_type="cluster", cov_kwds=by_pair)
    np.testing.assert_allclose(fits["classical"].coefficients["estimate"], classical.params, rtol=1e-7)
    np.testing.assert_allclose(fits["classical"].coefficients[["low", "high"]], classical.conf_int(), rtol=1e-6)
    np.testing.assert_allclose(fits["classical"].coefficients["p"], classical.pvalues, rtol=1e-4)
    np.testing.assert_allclose(fits["pair"].coefficients["se"], clustered.bse, rtol=1e-6)
    np.testing.assert_allclose(fits["dyad_robust"].coefficients["se"], dyad_robust_errors(model, PAIRS), rtol=1e-6)
    assert fits["pair"].metrics["log_likelihood"] == pytest.approx(classical.llf)


def test_the_dispersion_is_statsmodels():
    model = sm.NegativeBinomial(PAIRS["incidents"], sm.add_constant(PAIRS[COVARIATES]))
    expected = model.fit(disp=False, maxiter=200, gtol=1e-7).params["alpha"]
    fit = regress(network(), f"incidents ~ {TERMS}", family="negative_binomial")
    assert expected > 1
    assert fit.metrics["dispersion"] == pytest.approx(expected, rel=1e-5)


def test_a_negative_binomial_without_overdispersion_says_that_it_is_a_poisson():
    fit, poisson = (regress(network(), "event ~ trade", family=name) for name in ("negative_binomial", "poisson"))
    assert "Poisson fit" in fit.summary
    np.testing.assert_allclose(fit.coefficients["estimate"], poisson.coefficients["estimate"], rtol=1e-5)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("family", OUTCOMES)
def test_fixed_effects_equal_dummies(family, directed):
    pairs = simulated_frames(1, units=12, periods=6, directed=directed)[0]
    noise = np.random.default_rng(0).normal(size=len(pairs))
    pairs = pairs.assign(event=pairs["trade"] + 3 * noise > 0, incidents=pairs["incidents"] + (noise > 1) * 4)
    formula, options = (
        f"{OUTCOMES[family]} ~ distance + trade",
        {"family": family, "fixed_effects": ["units", "periods"]},
    )
    fit, classical = (
        regress(network(pairs, directed), formula, errors=errors, **options) for errors in ("dyad_robust", "classical")
    )
    first, second, periods = (
        pairs[[key]].to_numpy() == np.unique(pairs[key] if key == "period" else range(12))
        for key in ("unit1", "unit2", "period")
    )
    dummies = [first, second[:, 1:]] if directed else [first | second]
    matrix = pd.DataFrame(np.hstack([pairs[["distance", "trade"]], *dummies, periods[:, 1:]]))
    model = peer(family, pairs, matrix, fit)
    np.testing.assert_allclose(fit.coefficients["estimate"], fitted(model).params[:2], rtol=1e-6)
    np.testing.assert_allclose(fit.coefficients["se"], dyad_robust_errors(model, pairs)[:2], rtol=1e-5)
    np.testing.assert_allclose(classical.coefficients["se"], fitted(model).bse[:2], rtol=1e-6)


def test_a_unit_without_events_is_dropped_under_fixed_effects_and_counted():
    is_calm = PAIRS["unit1"] == 0
    event = (np.random.default_rng(0).random(len(PAIRS)) < 0.4) & ~is_calm
    fit = regress(network(event=event), "event ~ trade", fixed_effects="units")
    assert fit.dropped == {"The fixed effects predict the outcome perfectly": is_calm.sum()}


def test_scales_and_levels_are_those_of_the_rows_that_fixed_effects_leave():
    is_calm = PAIRS["unit1"] == 0
    pairs = PAIRS.assign(
        event=(np.random.default_rng(0).random(len(PAIRS)) < 0.4) & ~is_calm,
        trade=PAIRS["trade"] * (1 + 7 * is_calm),
        room=np.where(is_calm, "a", np.resize(["b", "c", "c"], len(PAIRS))),
    )
    fits = (
        regress(network(rows), "event ~ scale(trade) + room", fixed_effects="units")
        for rows in (pairs, pairs[~is_calm])
    )
    pd.testing.assert_frame_equal(*(fit.coefficients for fit in fits))


def test_none_asks_for_no_fixed_effects():
    assert "Intercept" in regress(network(), "amount ~ trade", fixed_effects=None).coefficients.index


def test_rows_that_only_two_kinds_of_effects_together_predict_are_dropped():
    """Unit 0 has no event before period 4, in which all pairs without it have one."""
    is_last, is_of_0 = PAIRS["period"] == 4, PAIRS["unit1"] == 0
    event = np.where(is_last == is_of_0, np.random.default_rng(0).random(len(PAIRS)) < 0.5, is_last)
    fit = regress(network(event=event), "event ~ trade", fixed_effects=["units", "periods"])
    assert sum(fit.dropped.values()) == (is_last != is_of_0).sum()


@pytest.mark.parametrize(("family", "outcome"), [("gaussian", "amount"), ("probit", "event"), ("poisson", "incidents")])
def test_planted_coefficients_are_recovered_and_noise_is_not_credited(family, outcome):
    fits = [regress(panel, f"{outcome} ~ {TERMS} + absdiff_size", family=family).coefficients for panel in PANELS]
    estimates = pd.concat([fit["estimate"] for fit in fits], axis=1)
    errors = estimates.mean(axis=1) - truth(outcome).reindex(estimates.index, fill_value=0)
    assert (errors.abs() < 3 * estimates.sem(axis=1)).all()
    assert sum(fit.loc["absdiff_size", "p"] < 0.05 for fit in fits) <= 4


def test_default_intervals_cover_a_units_covariate_where_classical_ones_fail():
    def covered(errors):
        fits = (regress(panel, f"amount ~ {TERMS}", errors=errors).coefficients.loc["joint_size"] for panel in PANELS)
        return sum(fit["low"] < truth("amount")["joint_size"] < fit["high"] for fit in fits)

    assert covered("dyad_robust") >= 17
    assert covered("classical") <= 14


def test_a_few_units_in_most_pairs_leave_few_degrees_of_freedom():
    fit = regress(network(PAIRS[PAIRS["unit1"] < 3]), "amount ~ trade")
    assert fit.metrics["degrees_of_freedom"] == pytest.approx(16 * 3 / 15)


def test_a_raw_cubic_in_the_year_loses_no_digits():
    years = network(year=1950 + np.arange(len(PAIRS)) % 50)
    raw, orthogonal = (
        regress(years, f"event ~ trade + {cubic}").coefficients.loc["trade"]
        for cubic in ("year + I(year^2) + I(year^3)", "poly(year, 3)")
    )
    np.testing.assert_allclose(raw, orthogonal, rtol=1e-6)


def test_a_negative_variance_is_named_and_gives_no_interval():
    """Round a ring of four, every two neighbouring pairs have opposite residuals."""
    ring = pd.DataFrame({"a": [1, 2, 3, 1], "b": [2, 3, 4, 4], "y": [1.5, -1.5, 1.5, -1.5]})
    fit = regress(TemporalNetwork.from_frames(ring, pair=("a", "b")), "y ~ 1")
    assert "negative or 0 for Intercept" in fit.summary
    assert fit.coefficients[["se", "low", "high"]].isna().all(axis=None)
    assert "(n/a)" in fit.table.text


@pytest.mark.parametrize("unit", range(4))
def test_the_mean_of_one_units_pairs_has_no_dyad_robust_error(unit):
    is_its = PAIRS[["unit1", "unit2"]].eq(unit).any(axis=1)
    fit = regress(network(is_its=is_its), "amount ~ 0 + C(is_its)")
    assert fit.coefficients["se"].isna().tolist() == [False, True]


def test_counts_in_the_billions_converge():
    counts = np.random.default_rng(0).poisson(1e10 * np.exp(0.3 * PAIRS["trade"]))
    fit = regress(network(counts=counts), "counts ~ trade", family="poisson")
    assert fit.coefficients.loc["trade", "estimate"] == pytest.approx(0.3, abs=1e-5)


SHELTERED = (PAIRS["incidents"] == 0) & ~PAIRS["event"] & (np.arange(len(PAIRS)) % 20 == 0)


@pytest.mark.parametrize("fixed_effects", [(), ("periods",)])
@pytest.mark.parametrize("family", list(OUTCOMES)[1:])
@pytest.mark.parametrize("flag", [SHELTERED, ~SHELTERED])
def test_separation_names_its_term_and_counts_its_rows(family, flag, fixed_effects):
    with pytest.raises(WestphaliaError, match=f"Separation by flag: .* in {SHELTERED.sum()} rows"):
        regress(network(flag=flag), f"{OUTCOMES[family]} ~ trade + flag", family=family, fixed_effects=fixed_effects)


@pytest.mark.parametrize("family", ["binomial", "probit"])
def test_complete_separation_by_an_amount_is_found(family):
    with pytest.raises(WestphaliaError, match="Separation by amount"):
        regress(network(), "event ~ amount", family=family)


def test_one_event_in_a_small_group_is_not_taken_for_separation():
    flag = SHELTERED | (PAIRS.index == PAIRS["event"].idxmax())
    assert np.isfinite(regress(network(flag=flag), "event ~ trade + flag").coefficients["estimate"]).all()


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("amount ~ trade + distance + I(trade - 2 * distance)", {}, r"distance\) follows from trade, distance\."),
        ("amount ~ trade + I(distance > -1)", {}, r"-1\) does not vary"),
        ("amount ~ trade + I(distance < -1)", {}, r"-1\) does not vary"),
        ("amount ~ trade + joint_size", {"fixed_effects": "units"}, "joint_size follows from the fixed effects"),
        ("amount ~ 1", {"fixed_effects": "units"}, "no term but the intercept"),
        ("amount ~ trade", {"fixed_effects": "unit"}, "Did you mean units"),
        ("amount ~ trade", {"fixed_effects": True}, "Choose from: units, periods"),
        ("amount ~ trade", {"errors": "robust"}, "Did you mean dyad_robust"),
        ("amount ~ trade", {"family": "logit"}, "binomial"),
        ("amount ~ trade", {"family": "binomial"}, "has to be 0 or 1"),
        ("amount ~ trade", {"family": "poisson"}, "has to be 0 or more"),
        ("distance ~ trade", {"family": "negative_binomial"}, "has to be a count"),
        ("I(distance > -1) ~ trade", {}, "is 1 in every row"),
        ("I(2 * joint_size) ~ size1 + size2", {}, "follows exactly from"),
    ],
)
def test_a_fit_without_an_answer_says_why(formula, options, message):
    with pytest.raises(WestphaliaError, match=message):
        regress(network(), formula, **options)


def test_rows_that_all_share_one_unit_have_no_dyad_robust_errors():
    with pytest.raises(WestphaliaError, match="Ask for the errors 'pair'"):
        regress(network(PAIRS[PAIRS["unit1"] == 0]), "amount ~ trade")


@pytest.mark.parametrize(
    "periods", [pd.period_range("2020-01", periods=4, freq="M"), pd.Index([f"wave {wave}" for wave in (1, 2, 10, 11)])]
)
def test_text_ids_and_any_periods_give_the_same_fit(periods):
    pairs = PAIRS.assign(unit1=PAIRS["unit1"].map("u{}".format), unit2=PAIRS["unit2"].map("u{}".format))
    pairs["period"] = periods[PAIRS["period"] - 1]
    renamed = TemporalNetwork.from_frames(pairs, pair=("unit1", "unit2"), time="period")
    fits = [regress(panel, "event ~ lag(event) + trade + C(period)") for panel in (renamed, network())]
    np.testing.assert_allclose(*(fit.coefficients for fit in fits), rtol=1e-6)
