from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import digamma

from westphalia.methods.latent_factors import pair_algebra
from westphalia.methods.latent_factors.chains import summarise
from westphalia.methods.latent_factors.dyads import Dyads
from westphalia.methods.latent_factors.fit_statistics import Square, simulate
from westphalia.methods.latent_factors.gibbs import Gibbs
from westphalia.methods.latent_factors.hamiltonian import Hamiltonian
from westphalia.methods.latent_factors.model import Model, starting_point
from westphalia.methods.latent_factors.noncentred import NoncentredPosterior
from westphalia.methods.latent_factors.priors import InverseWishart, Priors, amen_priors, weak_priors
from westphalia.methods.latent_factors.probit import ProbitLikelihood, latent_values
from westphalia.methods.latent_factors.surrogate import Surrogate

pytestmark = pytest.mark.xdist_group("ame")
ITERATIONS = 1500
both_kinds = pytest.mark.parametrize("directed", [False, True])


def random_dyads(*, directed, binary=True, units=6, periods=3, kept=0.7):
    """Rows are missing at random, so that some stand without their reverse. The covariate repeats."""
    rng = np.random.default_rng(0)
    period, first, second = np.indices((periods, units, units)).reshape(3, -1)
    rows = ((first != second) if directed else (first < second)) & (rng.random(len(first)) < kept)
    matrix = np.column_stack([np.ones(rows.sum()), rng.integers(3, size=rows.sum())])
    outcome = rng.normal(0.4 * matrix[:, 1] - 1)
    ends = np.column_stack([first, second])[rows]
    return Dyads.arrange(
        (outcome > 0) * 1.0 if binary else outcome, matrix, ends, period[rows], directed=directed, binary=binary
    )


@both_kinds
def test_integrating_out_the_pair_effects_gives_the_dense_normal_likelihood(directed):
    dyads = random_dyads(directed=directed, binary=False)
    same_pair, same_cell = (np.equal.outer(codes, codes) for codes in (dyads.cell // 2, dyads.cell))
    errors = 0.7 * (np.eye(len(dyads.cell)) + 0.4 * np.equal.outer(dyads.reverse, np.arange(len(dyads.cell))))
    effects = 0.5 * np.where(same_cell, 1, -0.3 * same_pair)
    without, with_effects = (
        stats.multivariate_normal(cov=cov).logpdf(dyads.outcome) for cov in (errors, errors + effects)
    )
    noise = pair_algebra.noise_of(0.7, 0.4, 0.5, -0.3)
    gain = pair_algebra.gain_from_pair_effects(dyads.counts, dyads.sums(dyads.outcome), noise)
    assert gain == pytest.approx(with_effects - without)


@pytest.mark.parametrize("reciprocity", [-0.7, 0.0, 0.5, 0.74, 0.92, 0.99])
def test_the_probit_likelihood_is_that_of_the_bivariate_normal(reciprocity):
    dyads = random_dyads(directed=True)
    coefficients, offsets = np.array([0.5, 0.05]), np.random.default_rng(1).normal(0, 0.1, (len(dyads.pairs), 2))
    signs = 2 * dyads.outcome - 1
    margins = signs * (coefficients @ dyads.whitened + offsets.ravel()[dyads.cell])
    expected = stats.norm.logcdf(margins[~dyads.paired]).sum()
    for row in np.flatnonzero(dyads.paired)[::2]:
        correlation = reciprocity * signs[row] * signs[row + 1]
        expected += stats.multivariate_normal(cov=[[1, correlation], [correlation, 1]]).logcdf(margins[row : row + 2])
    assert ProbitLikelihood.of(dyads)(coefficients, offsets, reciprocity)[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("means", "outcome"), [((0.3, -1.0), (1, 1)), ((-0.5, 0.5), (1, 0)), ((0.2, 0.2), (0, 0))])
def test_a_dyads_latent_values_are_a_truncated_bivariate_normal(means, outcome):
    rng, dyads = np.random.default_rng(0), 20_000
    free = rng.multivariate_normal(means, [[1, 0.8], [0.8, 1]], 600_000)
    reverse = np.arange(2 * dyads) ^ 1
    drawn = latent_values(np.tile(means, dyads), np.tile(outcome, dyads) * 1.0, reverse, 0.8, rng).reshape(-1, 2)
    assert drawn.mean(axis=0) == pytest.approx(free[((free > 0) == outcome).all(axis=1)].mean(axis=0), abs=0.02)


@both_kinds
@pytest.mark.parametrize("merged", [False, True])
def test_the_gradient_is_that_of_the_log_density(directed, merged):
    dyads, rng = random_dyads(directed=directed), np.random.default_rng(0)
    model = Model(dyads=dyads, priors=weak_priors(dyads, 2), rank=2, pair_effects=True)
    posterior, state, likelihood = NoncentredPosterior(model), starting_point(model, rng), ProbitLikelihood.of(dyads)
    if merged:
        likelihood = Surrogate(likelihood, state.coefficients, state.pair_effects, 0.3)
    point = rng.normal(0, 0.3, posterior.size)

    def at(vector):
        return posterior.log_density(vector, state, likelihood)

    differences = [(at(point + step)[0] - at(point - step)[0]) / 2e-3 for step in 1e-3 * np.eye(len(point))]
    assert at(point)[1] == pytest.approx(differences, rel=2e-3, abs=5e-3)


@both_kinds
def test_the_surrogate_follows_the_likelihood_around_its_centre(directed):
    dyads, rng = random_dyads(directed=directed, periods=40), np.random.default_rng(0)
    exact, offsets = ProbitLikelihood.of(dyads), np.zeros((len(dyads.pairs), 2))
    centre = np.linalg.solve(dyads.whitening, [-1, 0.4])
    surrogate = Surrogate(exact, centre, offsets, 0.0)
    points = [(rng.normal(centre, 0.05), rng.normal(offsets, 0.2), rng.normal(0, 0.05)) for _ in range(30)]
    true, merged = (np.array([likelihood(*point)[0] for point in points]) for likelihood in (exact, surrogate))
    assert np.std(true - merged) < 0.05 * np.std(true)


@both_kinds
@pytest.mark.parametrize("step", ["gaussian sweep", "probit sweep", "hamiltonian"])
def test_drawing_data_and_parameters_in_turn_keeps_the_prior(directed, step):
    """Geweke's (2004) test: a step that aims at any other posterior drifts away from the prior."""
    dyads = random_dyads(directed=directed, binary=step != "gaussian sweep", units=4, periods=2)
    prior, rng = InverseWishart(4, 8), np.random.default_rng(0)
    priors = Priors(coefficient_precision=4 * np.eye(2), additive=prior, factors=prior, error=prior, pair=prior)
    model = Model(dyads=dyads, priors=priors, rank=1, pair_effects=True)
    state, gibbs = starting_point(model, rng), Gibbs(model)
    hamiltonian = Hamiltonian(model) if step == "hamiltonian" else None
    state.eigenvalue_scales[:] = 0.5

    def mean_log(degrees):
        return np.log(prior.scale / 2) - digamma(degrees / 2)

    def departures():
        yield from 4 * state.coefficients**2 - 1
        yield np.log(state.pair_variance) - mean_log(8)
        yield np.log(state.covariance[0, 0]) - mean_log(7 if directed else 8)
        yield from np.mean(state.effects**2, axis=0) / np.diag(state.covariance) - 1
        yield np.mean(state.pair_effects[:, 0] ** 2) / state.pair_variance - 1
        if directed:
            yield from (
                state.reciprocity**2 - 0.47 if dyads.binary else state.reciprocity**2 - 0.5,
                state.pair_reciprocity**2 - 0.5,
            )
            yield np.log(state.covariance[3, 3]) - mean_log(7)
        else:
            yield (state.eigenvalues[0] / state.eigenvalue_scales[0]) ** 2 - 1
        if not directed and not hamiltonian:
            yield np.log(state.eigenvalue_scales[0]) - mean_log(8)
        if not dyads.binary:
            yield np.log(state.error_variance) - mean_log(8)

    draws = []
    for _ in range(ITERATIONS):
        outcome = simulate(dyads, state, rng)
        if hamiltonian:
            signed = (2 * outcome - 1).astype(np.float32)
            order = np.argsort(dyads.paired, kind="stable")
            hamiltonian.exact = hamiltonian.guide = replace(
                hamiltonian.exact,
                alone=int((~dyads.paired).sum()),
                matrix=dyads.whitened[:, order].astype(np.float32),
                cell=dyads.cell[order].astype(np.uint32),
                signed_repeats=signed[order],
            )
            hamiltonian.step_size, hamiltonian.duration = 0.4, 2
            hamiltonian.step(state, rng, tune=False)
        else:
            if dyads.binary:
                outcome = latent_values(state.latent_mean(dyads), outcome, dyads.reverse, state.reciprocity, rng)
            gibbs.observe(outcome)
            gibbs.sweep(state, rng)
        draws.append(list(departures()))
    series = np.array(draws).T
    summary = summarise(range(len(series)), series.reshape(len(series), 2, -1))
    assert (summary["estimate"] / summary["se"] * summary["ess"] ** 0.5).abs().max() < 4


def test_amens_prior_of_a_probit_is_a_g_prior_with_a_wider_intercept():
    dyads = random_dyads(directed=True, units=20, periods=1, kept=1)
    precision = amen_priors(dyads, 0).coefficient_precision
    covariance = dyads.whitening @ np.linalg.inv(precision) @ dyads.whitening.T
    cells = np.vstack([dyads.matrix, np.tile([1, 0], (20, 1))])
    expected = 380 * np.linalg.inv(cells.T @ cells) + np.diag([380**0.5 - 380 / 400, 0])
    assert covariance == pytest.approx(expected, rel=0.02)


def test_the_network_statistics_are_those_of_their_definitions():
    dyads = random_dyads(directed=True, binary=False, units=8, periods=1)
    square = np.full((8, 8), np.nan)
    square[dyads.sender, dyads.receiver] = dyads.outcome
    scores = (square - dyads.outcome.mean()) / dyads.outcome.std(ddof=1)
    expected = [
        np.nanmean(square, axis=1).std(ddof=1),
        np.nanmean(square, axis=0).std(ddof=1),
        np.corrcoef(dyads.outcome[dyads.paired], dyads.outcome[dyads.reverse[dyads.paired]])[0, 1],
        np.nanmean(np.einsum("ij,jk,ki->ijk", scores, scores, scores)),
        np.nanmean(np.einsum("ij,jk,ik->ijk", scores, scores, scores)),
    ]
    assert Square(dyads, np.arange(len(dyads.cell))).statistics(dyads.outcome) == pytest.approx(expected)
