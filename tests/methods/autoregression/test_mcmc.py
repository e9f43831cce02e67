"""The model on simulated dyads, with real sampling."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import chi2

from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression import LATENT, TOPOLOGICAL, tables
from westphalia.methods.autoregression.comparison import compare, leave_one_out
from westphalia.methods.autoregression.design import Design
from westphalia.methods.autoregression.lags import network_lags
from westphalia.methods.autoregression.libraries import az, pm
from westphalia.methods.autoregression.likelihoods import NegativeBinomial, Normal, ZeroInflated, choose_likelihood
from westphalia.methods.autoregression.mcmc import fit, sample_fast, sample_nuts
from westphalia.methods.autoregression.model import Model
from westphalia.methods.autoregression.predictive_check import predictive_check
from westphalia.methods.autoregression.priors import UNCOMPILED, log_prior
from westphalia.methods.autoregression.sandwich import RUNS, robust_errors
from westphalia.methods.threads import one_blas_thread
from westphalia.network.temporal import Keys

PLANTED = {
    **{"intercept": -1.0, "a": 1.0, "b": -0.6, "rho": 0.5, "period_sd": 0.3},
    **{"h1_pc1": 0.5, "h1_pc1:covariates": -0.25, "h1_pc2": 0, "h1_pc2:covariates": 0},
    **{"latent_1": -0.3, "latent_1:covariates": 0.2, "latent_2": 0, "latent_2:covariates": 0},
}
OWN = {"psi": 0.6, "dispersion": 0.5, "sigma": 0.8}
LIKELIHOODS = [ZeroInflated(), NegativeBinomial(), Normal()]


@pytest.fixture(autouse=True)
def _as_in_the_analysis():
    with one_blas_thread():
        yield


def simulate(likelihood, seed, years=20, states=36, **changed):
    """Equation 5.1 with a year effect, written out apart from the model's own code."""
    rng, true = np.random.default_rng(seed), PLANTED | changed
    i, j = np.triu_indices(states, 1)
    year = np.repeat(np.arange(years), len(i))
    plain = rng.normal(size=(years, len(i), 2))
    ties = [np.triu(rng.random((states, states)) < 0.06, 1) for _ in range(years)]
    lags = np.concatenate([network_lags(1.0 * (own | own.T), i, j, x) for own, x in zip(ties, plain, strict=True)])
    covariates = np.hstack([plain.reshape(-1, 1, 2), lags])
    factors = {name: rng.normal(size=years)[year] for name in TOPOLOGICAL} | {
        name: rng.normal(size=len(year)) for name in LATENT
    }
    eta = true["intercept"] + sum(true["rho"] ** k * covariates[:, k] @ [true["a"], true["b"]] for k in range(5))
    for name, factor in factors.items():
        eta += factor * (true[name] + true[f"{name}:covariates"] * covariates[:, 0].sum(axis=1))
    eta += rng.normal(0, true["period_sd"], years)[year]
    outcome = {
        "psi": lambda: (rng.random(len(eta)) < OWN["psi"]) * rng.binomial(1, expit(eta)),
        "dispersion": lambda: rng.negative_binomial(1 / OWN["dispersion"], 1 / (1 + OWN["dispersion"] * np.exp(eta))),
        "sigma": lambda: rng.normal(eta, OWN["sigma"]),
    }[likelihood.parameter]()
    return Design(
        periods=pd.RangeIndex(years),
        period_of_row=year,
        ends=np.tile(np.c_[i, j], (years, 1)),
        outcome=outcome.astype(float),
        names=["a", "b"],
        covariates=covariates,
        factors=factors,
    )


def summary(fitted):
    return tables.coefficients(fitted, robust=False).set_index("term")


@pytest.mark.parametrize("likelihood", LIKELIHOODS, ids=lambda likelihood: likelihood.name)
def test_planted_effects_are_recovered(likelihood):
    fitted = fit(Model("latent", simulate(likelihood, 0), likelihood, True), "fast", 1000, seed=0)
    terms, true = summary(fitted), pd.Series(PLANTED | {likelihood.parameter: OWN[likelihood.parameter]})
    assert set(terms.index) == set(true.index)
    assert ((terms["mean"] - true).abs() / terms["sd"]).max() < 3
    assert (terms["sd"] < 0.12).all()
    assert fitted.diagnostics["sampler"] == "fast"
    checked = predictive_check(fitted, Keys(unit="a", pair=("a", "b"), time="year"), np.random.default_rng(0))
    assert len(checked.periods.query("low <= observed <= high")) > 17
    # The rows are independent, so the sandwich has to find the posterior's own spread. That of a period's
    # terms rests on 20 values, and is too noisy to say so.
    ratios = (robust_errors(fitted)["se"] / terms["sd"]).drop(["period_sd", "intercept", *TOPOLOGICAL])
    assert 0.9 < ratios.median() < 1.2
    # It is never less than the jackknife over a few runs of periods, whose chance excess is bounded thus.
    assert ratios.between(0.8, np.sqrt(chi2.ppf(0.999, RUNS - 1) / (RUNS - 1))).all()


@pytest.mark.parametrize("likelihood", LIKELIHOODS, ids=lambda likelihood: likelihood.name)
def test_the_fast_samplers_density_is_the_pymc_models(likelihood):
    design = simulate(likelihood, 0, years=3, states=6)
    for values in (design.outcome, design.covariates, *design.factors.values()):
        values[1:4] = values[0]  # PyMC gets such rows once, with a weight.
    model = Model("latent", design, likelihood, True)
    assert len(model.distinct_rows[0]) == len(design.outcome) - 3
    pymc, rng = model.to_pymc(), np.random.default_rng(0)
    natural = pm.model.transform.conditioning.remove_value_transforms(pymc)
    sizes = {"beta": 2, "moderation": 8, "period_z": 3}
    point = {each.name: np.array(rng.uniform(0.1, 0.9, sizes.get(each.name))) for each in pymc.free_RVs}
    draws = {name: value[None] for name, value in point.items()}
    prior = sum(log_prior(name, values) for name, values in draws.items())
    densities = model.log_densities(draws | {"period_effect": draws["period_z"] * point["period_sd"]})
    ours = prior[0] + sum(each.sum() for _, each in densities)
    assert ours == pytest.approx(natural.compile_logp(mode=UNCOMPILED)(point), rel=1e-5)


@pytest.mark.parametrize("likelihood", LIKELIHOODS, ids=lambda likelihood: likelihood.name)
def test_the_scores_are_the_log_densitys_derivatives_and_the_information_is_their_variance(likelihood):
    eta, value, step = np.full(200_000, 0.4), OWN[likelihood.parameter], 1e-5
    outcome = likelihood.simulate(eta, value, np.random.default_rng(0)).astype(float)
    scores, information = likelihood.derivatives(outcome, eta, value)

    def density(along_eta, along_log):
        return likelihood.log_density(outcome[:, None], eta[:, None] + along_eta, value * np.exp([along_log]))

    differences = np.hstack([density(step, 0) - density(-step, 0), density(0, step) - density(0, -step)])
    assert np.allclose(scores, differences / (2 * step), atol=1e-6)
    assert information.mean(axis=0) == pytest.approx(np.cov(scores.T), abs=0.04)


def test_the_binary_likelihood_is_the_papers_zero_inflated_binomial():
    outcome, eta = np.array([0.0, 1, 0, 1]), np.array([-3.0, -3, 2, 2])
    papers = pm.logp(pm.ZeroInflatedBinomial.dist(psi=0.4, n=1, p=expit(eta)), outcome).eval(mode=UNCOMPILED)
    assert ZeroInflated().log_density(outcome[:, None], eta[:, None], np.array([0.4])).ravel() == pytest.approx(papers)


def test_the_fast_sampler_agrees_with_nuts():
    model = Model("topology", simulate(ZeroInflated(), 1, years=10, states=24), ZeroInflated(), True)
    fast, nuts = summary(sample_fast(model, 2000, 0)), summary(sample_nuts(model, 1000, 0))
    assert ((fast["mean"] - nuts["mean"]).abs() / nuts["sd"]).max() < 0.2
    assert (fast["sd"] / nuts["sd"]).between(0.8, 1.2).all()


def test_a_placebo_factor_is_covered_at_about_the_nominal_rate_only_with_period_effects_or_robust_intervals():
    covered = defaultdict(list)
    for seed in range(16):
        design = simulate(Normal(), seed, years=15, states=14, h1_pc1=0, period_sd=0.5, latent_1=0)
        for period_effects in (True, False):
            fitted = sample_fast(Model("topology", design, Normal(), period_effects), 300, seed)
            for robust in (True, False):
                terms = tables.coefficients(fitted, robust=robust).set_index("term").loc[list(TOPOLOGICAL)]
                covered[period_effects, robust] += ((terms["low"] < 0) & (terms["high"] > 0)).tolist()
    assert np.mean(covered[True, False]) > 0.85
    assert np.mean(covered[False, True]) > 0.85
    assert np.mean(covered[False, False]) < 0.55


def test_loo_is_arvizs_and_prefers_the_model_that_made_the_data():
    design = simulate(ZeroInflated(), 2, years=8, states=30)
    fits = [sample_fast(Model(name, design, ZeroInflated(), True), 250, 0) for name in ("bare", "topology")]
    assert compare(fits)["model"].tolist() == ["topology", "bare"]
    densities = np.concatenate([each for _, each in fits[1].model.log_densities(fits[1].draws(1000))])
    theirs = az.loo(az.from_dict(log_likelihood={"y": densities.T[None].astype(float)}), pointwise=True, reff=1)
    assert leave_one_out(fits[1])[0] == pytest.approx(theirs.loo_i.to_numpy(), abs=2e-3)


def test_zero_inflation_is_called_identified_only_where_some_risks_near_its_cap():
    def verdict(**changed):
        design = simulate(ZeroInflated(), 0, years=10, **dict.fromkeys(PLANTED, 0) | changed)
        return tables.zero_inflation(sample_fast(Model("bare", design, ZeroInflated(), False), 500, 0))["identified"]

    assert verdict(a=2) == "well"
    assert verdict(intercept=-4, a=0.2) == "hardly at all"


def test_a_fit_that_fails_its_diagnostics_is_refused():
    model = Model("bare", simulate(Normal(), 1, years=2, states=8), Normal(), False)
    with pytest.raises(WestphaliaError, match=r"failed its diagnostics.*effective sample size"):
        fit(model, "fast", draws=20, seed=0)


def test_a_rare_tie_that_one_flag_explains_needs_the_finer_proposal_and_no_nuts():
    """Two rates cannot settle three parameters, so the posterior is a thin ridge."""
    rng, design = np.random.default_rng(0), simulate(Normal(), 0, years=1, states=370)
    flag = rng.integers(2, size=len(design.outcome))
    outcome = 1.0 * (rng.random(len(flag)) < np.where(flag, 0.02, 0.003))
    design = replace(design, outcome=outcome, names=["flag"], covariates=1.0 * flag[:, None, None])
    model = Model("bare", design, ZeroInflated(), False)
    assert sample_fast(model, 1000, 0).faults
    fitted = fit(model, "fast", 1000, seed=0)
    assert fitted.diagnostics["sampler"] == "fast"
    draws = fitted.draws()
    rates = draws["psi"] * expit(draws["intercept"] + draws["beta"][:, 0])
    assert rates.mean() == pytest.approx(outcome[flag == 1].mean(), rel=0.02)


def test_nuts_does_not_take_over_unasked_on_too_many_rows(monkeypatch):
    monkeypatch.setattr("westphalia.methods.autoregression.mcmc.MOST_NUTS_ROWS", 55)
    model = Model("bare", simulate(Normal(), 1, years=2, states=8), Normal(), False)
    with pytest.raises(WestphaliaError, match="NUTS takes over on at most 55 distinct rows, not 56"):
        fit(model, "fast", draws=20, seed=0)


def test_the_same_seed_gives_the_same_draws():
    model = Model("network", simulate(Normal(), 0, years=4, states=10), Normal(), True)
    one, same, other = (summary(sample_fast(replace(model), 100, seed)) for seed in (0, 0, 1))
    assert one.equals(same)
    assert not one.equals(other)


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        ([0, 1], "auto", ZeroInflated),
        ([0, 3], "auto", NegativeBinomial),
        ([0, 0.5], "auto", Normal),
        ([-1, 3], "auto", Normal),
        ([0, 3], "continuous", Normal),
    ],
)
def test_the_likelihood_fits_the_outcome(values, kind, expected):
    assert isinstance(choose_likelihood(np.array(values, float), "y", kind), expected)


def test_a_likelihood_that_the_values_rule_out_is_refused():
    with pytest.raises(WestphaliaError, match="not binary"):
        choose_likelihood(np.array([0.0, 2]), "y", "binary")
    with pytest.raises(WestphaliaError, match="nothing to explain"):
        choose_likelihood(np.zeros(3), "y", "auto")
