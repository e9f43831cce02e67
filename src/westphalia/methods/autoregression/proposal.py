"""An approximate posterior that is easy to draw from, and whose density is known.

Three *hyperparameters* can be far from normal: ρ, the periods' standard deviation, and the log of the likelihood's own
parameter. For rare events ψ trades off against the intercept along a long, curved ridge. So the three are drawn from a
grid of their marginal posterior. Given them the rest is nearly normal, by a Laplace approximation that is
carried along the ridge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.linalg.blas import dtrsv
from scipy.special import softmax

from westphalia.methods.autoregression.design import Floats
from westphalia.methods.autoregression.laplace import (
    Laplace,
    laplace_at_mean,
    laplace_at_mode,
    power_maps,
    prior_precisions,
)
from westphalia.methods.autoregression.model import Draws, Model
from westphalia.methods.autoregression.priors import log_prior
from westphalia.methods.threads import in_parallel

CELLS = 14
"""Of ρ, and of the periods' standard deviation."""
CELLS_PER_KNOT = 10
"""Of the likelihood's parameter."""
NEEDED, ROOMY = 8, 13
"""The box has to reach cells whose log density is this far below the highest, and is cut to reach those this far."""
BATCH = 250


class NoProposalError(Exception):
    """The grid found no place to rest."""


@dataclass(frozen=True, kw_only=True)
class Resolution:
    """How closely a proposal follows the ridge, and how much it keeps in reserve for the tails."""

    knots: int
    """The approximations along the ridge."""
    tempering: float
    """The power of the hyperparameters' marginal posterior from which they are drawn. Below 1 it is flatter."""
    freedom_per_parameter: float
    """Of Student's t, from which the others are drawn. Less makes its tails heavier."""


COARSE = Resolution(knots=6, tempering=0.9, freedom_per_parameter=2)
FINE = Resolution(knots=24, tempering=0.7, freedom_per_parameter=0.5)
"""For data that hardly tell ψ from the intercept, whose ridge gets thinner with every row."""
LEAST_FREEDOM = 3


@dataclass(frozen=True)
class Proposal:
    model: Model
    resolution: Resolution
    box: Floats
    """(2, 3): the lowest and highest hyperparameters."""
    approximations: Sequence[Laplace]
    """At the knots, which divide the box evenly."""

    @property
    def knots(self) -> Floats:
        return _knots(self.box, self.resolution)

    def draw(self, number: int, rng: np.random.Generator) -> tuple[Draws, Floats]:
        """The draws, and the log of the prior over the proposal at each, up to a constant."""
        centres, widths, marginal = self.grid
        weights = softmax(self.resolution.tempering * marginal)
        cells = rng.choice(len(weights), number, p=weights)
        hyper = centres[cells] + widths * rng.uniform(-0.5, 0.5, (number, 3))
        batches = [self._draw_free(some, rng) for some in np.array_split(hyper, -(-number // BATCH))]
        free, density = (np.concatenate(parts) for parts in zip(*batches, strict=True))
        beta, moderation, effects, _ = np.split(
            free[:, 1:], np.cumsum(list(map(len, self.model.coords.values()))), axis=1
        )
        draws = {"intercept": free[:, 0], "beta": beta, self.model.likelihood.parameter: np.exp(hyper[:, 2])}
        draws |= {"rho": hyper[:, 0]} if self.model.powers else {}
        draws |= {"moderation": moderation} if moderation.size else {}
        draws |= {"period_sd": hyper[:, 1]} if effects.size else {}
        prior = sum(log_prior(name, values) for name, values in draws.items()) + hyper[:, 2]
        if effects.size:
            period_sd = draws["period_sd"]
            prior += log_prior("period_z", effects / period_sd[:, None]) - effects.shape[1] * np.log(period_sd)
            draws["period_effect"] = effects
        return draws, prior - density - np.log(weights[cells])

    def means(self, hyper: Floats) -> Floats:
        """The free point for each row."""
        roots, whitened, _ = self._normal(hyper)
        return _solve(roots, whitened, transposed=True)

    @cached_property
    def grid(self) -> tuple[Floats, Floats, Floats]:
        """The cells' (cells, 3) centres, their (3,) widths, and the log of the marginal posterior in each."""
        shape = np.r_[
            np.where([self.model.powers, self.model.period_effects], CELLS, 1), CELLS_PER_KNOT * len(self.knots)
        ]
        widths = (self.box[1] - self.box[0]) / shape
        rho, period_sd, fine = (
            low + width * (np.arange(size) + 0.5) for low, width, size in zip(self.box[0], widths, shape, strict=True)
        )
        at_knots = in_parallel(lambda knot: self._evidence(np.array(list(product(rho, period_sd, [knot])))), self.knots)
        evidence = make_interp_spline(self.knots, at_knots)(fine).T.ravel()
        centres = np.array(list(product(rho, period_sd, fine)))
        prior = log_prior("rho", centres[:, 0]) + log_prior("period_sd", centres[:, 1]) + centres[:, 2]
        return centres, widths, evidence + prior + log_prior(self.model.likelihood.parameter, np.exp(centres[:, 2]))

    @cached_property
    def _polynomials(self) -> Floats:
        """(knots, 1 + 2 powers, free point, free point): the information over the free point, as a polynomial in ρ."""
        maps = power_maps(self.model)
        information = np.array([laplace.information for laplace in self.approximations])
        terms = np.zeros((len(self.knots), 2 * len(maps) - 1, maps.shape[2], maps.shape[2]))
        for one, other in np.ndindex(len(maps), len(maps)):
            terms[:, one + other] += maps[one].T @ information @ maps[other]
        return terms

    def _normal(self, hyper: Floats) -> tuple[Floats, Floats, Floats]:
        """For each row: the Cholesky root L of the precision, Lᵀ times the mean, and the log-likelihood at 0."""
        # Information matrices are mixed by weights that are never negative, so that they stay positive definite.
        smooth, linear = (
            make_interp_spline(self.knots, np.eye(len(self.knots)), degree)(hyper[:, 2]) for degree in (3, 1)
        )
        point, log_likelihood, gradient = (
            smooth @ [getattr(laplace, name) for laplace in self.approximations]
            for name in ("point", "log_likelihood", "gradient")
        )
        gradient_shift = np.einsum(
            "nk,knp->np", linear, [point @ laplace.information for laplace in self.approximations]
        )
        maps, powers = power_maps(self.model), np.vander(hyper[:, 0], 2 * self.model.powers + 1, increasing=True)
        precisions = np.tensordot(linear[:, :, None] * powers[:, None], self._polynomials, 2)
        np.einsum("nii->ni", precisions)[:] += prior_precisions(self.model, hyper[:, 1])
        roots = np.linalg.cholesky(precisions)
        gradient_at_zero = np.einsum("nk,knf->nf", powers[:, : len(maps)], (gradient + gradient_shift) @ maps)
        at_zero = log_likelihood - ((gradient + gradient_shift / 2) * point).sum(axis=1)
        return roots, _solve(roots, gradient_at_zero, transposed=False), at_zero

    def _evidence(self, hyper: Floats) -> Floats:
        roots, whitened, at_zero = self._normal(hyper)
        periods = len(self.model.coords["period"])
        return at_zero + (whitened**2).sum(axis=1) / 2 - _log_determinant(roots) - periods * np.log(hyper[:, 1])

    def _draw_free(self, hyper: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """From Student's t, whose tails outlast the posterior's; and the log densities."""
        roots, whitened, _ = self._normal(hyper)
        size = whitened.shape[1]
        freedom = max(self.resolution.freedom_per_parameter * size, LEAST_FREEDOM)
        steps = rng.normal(size=whitened.shape) * np.sqrt(freedom / rng.chisquare(freedom, (len(hyper), 1)))
        tail = -(freedom + size) / 2 * np.log1p((steps**2).sum(axis=1) / freedom)
        return _solve(roots, whitened + steps, transposed=True), _log_determinant(roots) + tail


def fit_proposal(model: Model, resolution: Resolution) -> Proposal:
    """The box closes in on the posterior's mass, or opens towards it, until it fits."""
    box, rho, period_sd = np.array([[0, 0, -2.5], [1, 1, 0]]), 0.2, 0.3
    starts = np.zeros((resolution.knots, power_maps(model).shape[2]))
    starts[:, 0] = model.likelihood.first_guess(model.design.outcome)
    for round_ in range(20):
        parameters = np.exp(_knots(box, resolution))
        modes = in_parallel(partial(laplace_at_mode, model, rho, period_sd), starts, parameters)
        proposal = Proposal(model, resolution, box, modes)
        centres, _, marginal = proposal.grid
        rho, period_sd, _ = softmax(marginal) @ centres
        wanted = _next_box(proposal)
        if round_ and wanted is None:
            means = in_parallel(partial(laplace_at_mean, model, rho, period_sd), modes, parameters)
            return Proposal(model, resolution, box, means)
        wanted = box if wanted is None else wanted
        knots = _knots(wanted, resolution).clip(*box[:, 2])
        box, starts = wanted, proposal.means(np.array(list(product([rho], [period_sd], knots))))
    raise NoProposalError


def _next_box(proposal: Proposal) -> Floats | None:
    """None if the box fits. An axis that the model lacks has one cell, and stays as it is."""
    (centres, widths, marginal), box = proposal.grid, proposal.box
    limits, size = np.array([[0, 0, -14], [1, 8, np.log(proposal.model.likelihood.largest)]]), box[1] - box[0]

    def around(depth: float) -> Floats:
        live = centres[marginal > marginal.max() - depth]
        return np.array([live.min(axis=0) - widths, live.max(axis=0) + widths])

    cramped = ((around(NEEDED) - box) * [[-1], [1]] > 0) & (box != limits) & (widths < size)
    # A wide grid is coarse, and so may misplace the mass a little.
    margins = (0.05 + 0.35 * cramped) * [-size, size]
    wanted = np.where(widths < size, around(ROOMY) + margins, box).clip(*limits)
    return wanted if cramped.any() or (wanted[1] - wanted[0] < 0.6 * size).any() else None


def _knots(box: Floats, resolution: Resolution) -> Floats:
    return np.linspace(box[0, 2], box[1, 2], resolution.knots)


def _solve(roots: Floats, vectors: Floats, *, transposed: bool) -> Floats:
    """L⁻¹v, or L⁻ᵀv, for each row. On matrices this small, `solve_triangular` is mostly overhead.

    BLAS is given Lᵀ, which is in its own order of storage and so needs no copy.
    """
    return np.array([dtrsv(root.T, vector, trans=not transposed) for root, vector in zip(roots, vectors, strict=True)])


def _log_determinant(roots: Floats) -> Floats:
    return np.log(np.einsum("nii->ni", roots)).sum(axis=1)
