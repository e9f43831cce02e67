"""Running the chains until they agree."""

import copy
import logging
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates.result import coefficient_frame
from westphalia.methods.latent_factors.dyads import Floats
from westphalia.methods.latent_factors.gibbs import Gibbs
from westphalia.methods.latent_factors.hamiltonian import Hamiltonian
from westphalia.methods.latent_factors.model import Model, Parameters, starting_point
from westphalia.methods.latent_factors.probit import latent_values

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing")
    import arviz as az

log = logging.getLogger(__name__)
CHAINS = 4
WARM_UP = (10, 20, 30, 50, 40)
"""Iterations of each chain, in windows. The Hamiltonian steps are tuned anew between them."""
KEPT_STATES = 100
"""Each chain keeps between this many states and twice as many, evenly spaced, without their pair effects."""

HIGHEST_R_HAT, LEAST_ESS = 1.01, 400
"""For every coefficient, as Vehtari and others (2021) advise."""
HIGHEST_R_HAT_OF_VARIANCES = 1.05
GROWTH = 1.3
FAIR_TRIAL = 1000
"""After so many draws, chains that are far apart are not run on to the limit."""


class Chains:
    """Warmed up when made. An iteration is a Gibbs sweep, which for a probit follows a Hamiltonian step."""

    def __init__(self, model: Model, seed: int) -> None:
        self.model, self.rng, self.gibbs = model, np.random.default_rng(seed), Gibbs(model)
        self.hamiltonian = Hamiltonian(model) if model.dyads.binary else None
        self.states = [starting_point(model, self.rng) for _ in range(CHAINS)]
        self.kept: list[list[Parameters]] = []
        self._draws: list[list[Floats]] = []
        self._spacing = 1
        for state in self.states * 5:
            self._sweep(state)
        for window, iterations in enumerate(WARM_UP):
            if window and self.hamiltonian:
                self.hamiltonian.retune()
            for state in self.states * iterations:
                self._advance(state, tune=True)

    def __len__(self) -> int:
        """The draws of each chain."""
        return len(self._draws)

    def extend(self, draws: int) -> None:
        """Run each chain on until it has so many draws."""
        while len(self) < draws:
            for state in self.states:
                self._advance(state, tune=False)
            if len(self) % self._spacing == 0:
                no_pairs = np.zeros((0, 2))
                self.kept.append([copy.deepcopy(replace(state, pair_effects=no_pairs)) for state in self.states])
            if len(self.kept) == 2 * KEPT_STATES:
                self.kept, self._spacing = self.kept[::2], 2 * self._spacing
            self._draws.append(
                [np.array([*state.coefficients, *variances_of(self.model, state).values()]) for state in self.states]
            )

    def further_states(self, number: int) -> Iterator[Parameters]:
        """Whole states from the chains in turn, which are not recorded. Each holds only until the next is drawn."""
        for state in self.states * (number // CHAINS):
            self._advance(state, tune=False)
            yield state

    @property
    def coefficients(self) -> Floats:
        """(terms, chains, draws), on the scale of the data."""
        whitening = self.model.dyads.whitening
        return np.tensordot(whitening, np.array(self._draws).T[: len(whitening)], axes=1)

    @property
    def variances(self) -> dict[str, Floats]:
        """(chains, draws) by name."""
        draws = np.array(self._draws).T[len(self.model.dyads.whitening) :]
        return dict(zip(variances_of(self.model, self.states[0]), draws, strict=True))

    def _advance(self, state: Parameters, *, tune: bool) -> None:
        if self.hamiltonian:
            with np.errstate(over="ignore", invalid="ignore"):  # A trajectory that overflows is rejected.
                self.hamiltonian.step(state, self.rng, tune=tune)
        self._sweep(state)

    def _sweep(self, state: Parameters) -> None:
        dyads = self.model.dyads
        if dyads.binary:
            means = state.latent_mean(dyads)
            self.gibbs.observe(latent_values(means, dyads.outcome, dyads.reverse, state.reciprocity, self.rng))
        self.gibbs.sweep(state, self.rng)


def variances_of(model: Model, state: Parameters) -> dict[str, float]:
    """The variances and correlations that the model has, by the names that users see."""
    dyads, covariance = model.dyads, state.covariance
    if dyads.directed:
        values = {
            "sender_variance": covariance[0, 0],
            "receiver_variance": covariance[1, 1],
            "sender_receiver_covariance": covariance[0, 1],
        }
    else:
        values = {"unit_variance": covariance[0, 0]}
    if model.rank:
        values["multiplicative_variance"] = state.multiplicative(dyads).var()
    if model.pair_effects:
        values["pair_variance"] = state.pair_variance
    if model.pair_effects and dyads.has_mutual_pairs:
        values["pair_reciprocity"] = state.pair_reciprocity
    if not dyads.binary:
        values["error_variance"] = state.error_variance
    if dyads.paired.any():
        values["reciprocity"] = state.reciprocity
    return values


def summarise(names: Sequence[str], draws: Floats) -> pd.DataFrame:
    """For (parameters, chains, draws): the mean, sd, central 95% interval, bulk ESS and rank-normalised R-hat."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=(1, 2))
    return coefficient_frame(
        names,
        estimate=draws.mean(axis=(1, 2)),
        se=draws.std(axis=(1, 2), ddof=1),
        low=low,
        high=high,
        ess=[float(az.ess(parameter, method="bulk")) for parameter in draws],
        r_hat=[float(az.rhat(parameter)) for parameter in draws],
    )


def converge(chains: Chains, terms: Sequence[str], draws: int, max_draws: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Run the chains for `draws`, and on until they agree. The summaries of the coefficients and of the variances."""
    while True:
        chains.extend(draws)
        coefficients, of_variances = summarise(terms, chains.coefficients), chains.variances
        variances = summarise(list(of_variances), np.array(list(of_variances.values())))
        both = pd.concat([coefficients, variances])
        # Roughly, how many times as many draws each would need.
        shortfall = np.concatenate(
            [
                np.maximum((coefficients["r_hat"] - 1) / (HIGHEST_R_HAT - 1), LEAST_ESS / coefficients["ess"]),
                (variances["r_hat"] - 1) / (HIGHEST_R_HAT_OF_VARIANCES - 1),
            ]
        )
        if (shortfall <= 1).all():
            return coefficients, variances
        worst = both.iloc[shortfall.argmax()]
        if draws >= max_draws or (draws >= FAIR_TRIAL and draws * shortfall.max() > 3 * max_draws):
            advice = ", or try another rank: the factors may fit in several rival ways" if chains.model.rank else ""
            raise WestphaliaError(
                f"The chains have not converged after {draws:,} draws each, so nothing is reported: {worst.name} has "
                f"an R-hat of {worst['r_hat']:.3f} and {worst['ess']:,.0f} effective draws. "
                f"Ask for more draws{advice}."
            )
        log.info("After %d draws a chain, %s has an R-hat of %.3f. Running on.", draws, worst.name, worst["r_hat"])
        draws = min(math.ceil(draws * GROWTH), max_draws)
