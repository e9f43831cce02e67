"""Hamiltonian Monte Carlo steps that alternate with Gibbs sweeps, which a library's own sampling loop cannot do.

The metric is dense for the shared parameters and diagonal for the effects. It is estimated from the draws and their
gradients together, as nutpie's is, so a short warm-up is enough. All chains share it.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from westphalia.methods.latent_factors.dyads import Floats
from westphalia.methods.latent_factors.model import Model, Parameters
from westphalia.methods.latent_factors.noncentred import NoncentredPosterior
from westphalia.methods.latent_factors.probit import Likelihood, ProbitLikelihood
from westphalia.methods.latent_factors.surrogate import Surrogate, merged_rows

TARGET_ACCEPTANCE = 0.8
DURATION = 2.5
"""Of the average trajectory. A standard normal is crossed in a quarter of a turn, which is 1.57."""
LONG_DURATION = 10
"""For factors of a rare outcome, which wander slowly among their modes."""
RARE = 0.1
MOST_STEPS = 100
DIVERGENCE = 1000
"""A fall in the log density that ends a trajectory."""
WORTH_MERGING = 5000
"""A surrogate is used if it has so many rows fewer than the likelihood, and at most a third as many."""


@dataclass
class _Window:
    """What the steps since the last tuning have seen."""

    means: dict[Parameters, tuple[int, Floats]] = field(default_factory=dict)
    """By chain: its steps, and the means of its positions and of their gradients."""
    squares: Floats = field(default_factory=lambda: np.zeros(()))
    """(2, size): the sums of their squared deviations within chains."""
    shared: list[Floats] = field(default_factory=list)
    """The shared parameters' part of each deviation."""
    steps: int = 0
    centre: list[Floats] = field(default_factory=lambda: [np.zeros(())] * 3)
    """The sums of the likelihood's arguments."""
    accepted: float = 0
    accepted_by_guide: float = 0

    def add(self, chain: Parameters, point: Floats, shared: int) -> None:
        """A position with its gradient, by Welford's update."""
        steps, mean = self.means.get(chain, (0, point))
        deviation = (point - mean) * math.sqrt(steps / (steps + 1))
        self.means[chain] = steps + 1, mean + (point - mean) / (steps + 1)
        self.squares = self.squares + deviation**2
        self.shared.append(deviation[:, :shared].copy())
        self.steps += 1


class Hamiltonian:
    def __init__(self, model: Model) -> None:
        self.model, self.posterior, self.exact = model, NoncentredPosterior(model), ProbitLikelihood.of(model.dyads)
        self.guide: Likelihood = self.exact
        """The likelihood whose gradient steers."""
        rows = len(self.exact.cell)
        merged = 2 * (merged_rows(self.exact, np.zeros(rows, dtype=bool))[0].max() + 1)
        self.may_merge = rows - merged > WORTH_MERGING and 3 * merged < rows
        self.step_size, self.duration, self.spreads = 0.2, DURATION, self.posterior.rough_spreads()
        self.shared_root = np.diag(self.spreads[: self.posterior.shared])
        """Times its transpose, the inverse metric of the shared parameters."""
        self._window, self._tunings = _Window(), 0

    def step(self, state: Parameters, rng: np.random.Generator, *, tune: bool) -> None:
        """Follow one trajectory, and move the state to its end if that is accepted."""
        start, momentum = self.posterior.vector(state), rng.standard_normal(self.posterior.size)
        log_density, gradient = self.posterior.log_density(start, state, self.guide)
        end, change = self._trajectory(start, momentum, log_density, gradient, state, rng)
        by_guide = acceptance = _chance(change)
        if self.guide is not self.exact and by_guide:
            acceptance = _chance(change + self._guide_error(end, state) - self._guide_error(start, state))
        if rng.random() < acceptance:
            self.posterior.assign(end, state)
        if tune and math.isfinite(log_density):
            window = self._window
            window.add(state, np.array([start, gradient]), self.posterior.shared)
            offsets = state.unit_part(self.model.dyads) + state.pair_effects
            arguments = [state.coefficients, offsets, np.array(state.reciprocity)]
            window.centre = list(map(np.add, window.centre, arguments))
            window.accepted += acceptance
            window.accepted_by_guide += by_guide
            self.step_size *= math.exp((by_guide - TARGET_ACCEPTANCE) * 4 / (window.steps + 8) ** 0.8)

    def retune(self) -> None:
        """Choose the metric and the guide by the steps since the last call."""
        window, self._window = self._window, _Window()
        self._tunings += 1
        if not window.steps:
            return
        self._update_metric(window)
        if self._tunings > 3 and window.accepted < window.accepted_by_guide / 2:
            self.may_merge, self.guide = False, self.exact
        if self._tunings > 1 and self.may_merge:
            coefficients, offsets, reciprocity = (total / window.steps for total in window.centre)
            self.guide = Surrogate(self.exact, coefficients, offsets, float(reciprocity))
        density = self.model.dyads.outcome.mean()
        if self._tunings > 2 and self.model.rank and min(density, 1 - density) < RARE:
            self.duration = LONG_DURATION

    def _trajectory(
        self,
        start: Floats,
        momentum: Floats,
        log_density: float,
        gradient: Floats,
        state: Parameters,
        rng: np.random.Generator,
    ) -> tuple[Floats, float]:
        """Where the leapfrog steps end, and the change in the joint log density of position and momentum."""
        position, joint = start.copy(), log_density - momentum @ momentum / 2
        size = self.step_size * rng.uniform(0.6, 1.2)
        steps = math.ceil(min(self.duration / self.step_size, MOST_STEPS) * rng.uniform(0.6, 1.4))
        spreads, root, shared = size * self.spreads, size * self.shared_root, self.posterior.shared

        def push(gradient: Floats) -> Floats:
            force = spreads * gradient
            force[:shared] = gradient[:shared] @ root
            return force

        momentum -= push(gradient) / 2
        for _ in range(steps):
            momentum += push(gradient)
            move = spreads * momentum
            move[:shared] = root @ momentum[:shared]
            position += move
            log_density, gradient = self.posterior.log_density(position, state, self.guide)
            if not log_density > joint - DIVERGENCE:
                return start, -math.inf
        momentum += push(gradient) / 2
        return position, float(log_density - momentum @ momentum / 2 - joint)

    def _guide_error(self, position: Floats, state: Parameters) -> float:
        exact, guide = (self.posterior.log_density(position, state, part)[0] for part in (self.exact, self.guide))
        return exact - guide

    def _update_metric(self, window: _Window) -> None:
        """To the geometric mean of the draws' covariance and the inverse of their gradients'.

        The present metric counts as one more draw, which keeps the new one finite where nothing has moved.
        """
        of_positions, of_gradients = window.squares
        self.spreads = ((of_positions + self.spreads**2) / (of_gradients + self.spreads**-2)) ** 0.25
        positions, gradients = np.array(window.shared).transpose(1, 2, 0)
        whitened = np.linalg.solve(self.shared_root, positions), self.shared_root.T @ gradients
        of_positions, of_gradients = (values @ values.T + np.eye(len(values)) for values in whitened)
        root = _power(of_gradients, 0.5)
        self.shared_root = self.shared_root @ np.linalg.solve(root, _power(root @ of_positions @ root, 0.25))


def _chance(log_ratio: float) -> float:
    return math.exp(min(log_ratio, 0)) if math.isfinite(log_ratio) else 0


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * values**exponent @ vectors.T
