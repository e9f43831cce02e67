"""Drawing from the posterior by MCMC, and refusing draws that fail their diagnostics.

The fast sampler is Metropolis–Hastings with independent proposals. Each is accepted or not by the exact prior and the
exact likelihood of every row, so the approximation decides how quickly the chains mix, and not where they go, but for
the far tails that `proposal` cuts off. As no proposal depends on the last, their likelihoods are one matrix product.
Where the chains mix too slowly, as they do with few events, a finer proposal is tried, and then NUTS takes over on the
PyMC model.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression.design import Floats
from westphalia.methods.autoregression.libraries import az
from westphalia.methods.autoregression.model import DIMS, Draws, Model
from westphalia.methods.autoregression.proposal import COARSE, FINE, NoProposalError, Resolution, fit_proposal
from westphalia.methods.limits import MOST_NUTS_ROWS
from westphalia.methods.threads import in_parallel
from westphalia.words import count

log = logging.getLogger(__name__)
CHAINS, TUNE = 4, 400
WORST_R_HAT, FEWEST_EFFECTIVE, WORST_K = 1.01, 400, 0.7
THINNINGS = {COARSE: (1, 2, 4, 8), FINE: (1, 2, 4, 8, 16, 32)}
"""Chains that are too short for their diagnostics are lengthened, and thinned to the same number of draws."""


@dataclass(frozen=True)
class Fit:
    model: Model
    posterior: az.InferenceData
    diagnostics: dict[str, Any]

    @property
    def faults(self) -> list[str]:
        """NaN fails each test."""
        r_hat, ess = self.diagnostics["r_hat"], np.minimum(self.diagnostics["ess_bulk"], self.diagnostics["ess_tail"])
        divergences, pareto_k = self.diagnostics.get("divergences", 0), self.diagnostics.get("proposal_k", 0)
        tests = {
            f"R-hat is {r_hat:.3f}": r_hat <= WORST_R_HAT,
            f"the effective sample size is {ess:.0f}": ess >= FEWEST_EFFECTIVE,
            f"{divergences} draws diverged": not divergences,
            f"the proposal's Pareto k is {pareto_k:.2f}": pareto_k <= WORST_K,
        }
        return [fault for fault, passed in tests.items() if not passed]

    @property
    def chains(self) -> Draws:
        """Each (chains, draws, …)."""
        return {name: values.to_numpy() for name, values in self.posterior["posterior"].items()}

    def draws(self, most: int | None = None) -> Draws:
        """From all chains: every draw, or at most so many, evenly spaced."""
        pooled = {name: np.concatenate(values) for name, values in self.chains.items()}
        return {name: values[:: -(-len(values) // most) if most else 1] for name, values in pooled.items()}


def fit(model: Model, sampler: str, draws: int, seed: int) -> Fit:
    if sampler == "fast":
        for resolution in (COARSE, FINE):
            with suppress(NoProposalError, np.linalg.LinAlgError):
                if not (fitted := sample_fast(model, draws, seed, resolution)).faults:
                    return fitted
        if (rows := len(model.distinct_rows[0])) > MOST_NUTS_ROWS:
            raise WestphaliaError(
                f"The fast sampler does not mix on the model {model.name}, and NUTS takes over on at most "
                f"{MOST_NUTS_ROWS:,} distinct rows, not {rows:,}. Choose fewer rows, or set `sampler` to nuts, "
                "which may take many hours."
            )
    log.info("Sampling the model %s on %s with NUTS.", model.name, count(len(model.matrix), "row"))
    fitted = sample_nuts(model, draws, seed)
    if fitted.faults:
        raise WestphaliaError(
            f"The model {model.name} failed its diagnostics, so nothing is reported: {'; '.join(fitted.faults)}. "
            "Try more `draws`, more rows or fewer covariates."
        )
    return fitted


def sample_fast(model: Model, draws: int, seed: int, resolution: Resolution = COARSE) -> Fit:
    rng, proposal, warm_up = np.random.default_rng(seed), fit_proposal(model, resolution), draws // 20

    def propose(generator: np.random.Generator) -> tuple[Draws, Floats]:
        """With the log of the posterior over the proposal at each."""
        proposed, weights = proposal.draw(draws + warm_up, generator)
        for _, densities in model.log_densities(proposed):
            weights += densities.sum(axis=0)
        return proposed, np.nan_to_num(weights, nan=-np.inf, neginf=-np.inf)

    batches: list[tuple[Draws, Floats]] = []
    for thinning in THINNINGS[resolution]:
        batches += in_parallel(propose, rng.spawn(CHAINS * thinning - len(batches)))
        weights = np.concatenate([weights for _, weights in batches])
        chains = np.array([_chain(weights, places, rng) for places in np.arange(len(weights)).reshape(CHAINS, -1)])
        kept = chains[:, warm_up * thinning :: thinning]
        posterior = {name: np.concatenate([batch[name] for batch, _ in batches])[kept] for name in batches[0][0]}
        with np.errstate(over="ignore"):  # In the weights that ArviZ gives to hopeless shapes of the tail.
            more = {"acceptance": float((np.diff(chains) != 0).mean()), "proposal_k": float(az.psislw(weights)[1])}
        fitted = _diagnosed(model, posterior, {"sampler": "fast"} | more)
        if not fitted.faults or more["proposal_k"] > 1:
            break
    return fitted


def sample_nuts(model: Model, draws: int, seed: int) -> Fit:
    """Chains that fail are run again: with smaller steps once they have diverged, and otherwise for longer."""
    import nutpie

    compiled = nutpie.compile_pymc_model(model.to_pymc())

    def sample(acceptance: float, thinning: int) -> Fit:
        settings = {"tune": TUNE, "chains": CHAINS, "seed": seed, "save_warmup": False, "progress_bar": False}
        trace = nutpie.sample(compiled, draws=draws * thinning, target_accept=acceptance, **settings)
        named = (name for name in trace.posterior if not name.endswith(("__", "period_z")))
        chains = {name: trace.posterior[name].to_numpy()[:, ::thinning] for name in named}
        return _diagnosed(model, chains, {"sampler": "nuts", "divergences": int(trace.sample_stats["diverging"].sum())})

    acceptance, thinning = 0.9, 1
    most_thinning = np.clip(MOST_NUTS_ROWS / len(model.distinct_rows[0]), 3, 27)
    while (fitted := sample(acceptance, thinning)).faults:
        if fitted.diagnostics["divergences"] and acceptance < 0.99:
            acceptance = 0.99
        elif fitted.diagnostics["divergences"] or (thinning := 3 * thinning) > most_thinning:
            break
    return fitted


def _chain(weights: Floats, proposals: NDArray[np.intp], rng: np.random.Generator) -> list[int]:
    """The proposal that the chain stands on after each."""
    chain = [proposals[0]]
    for proposal, minus_log_u in zip(proposals[1:], rng.exponential(size=len(proposals) - 1), strict=True):
        chain.append(proposal if weights[proposal] + minus_log_u > weights[chain[-1]] else chain[-1])
    return chain


def _diagnosed(model: Model, chains: Draws, more: dict[str, Any]) -> Fit:
    posterior = az.from_dict(chains, coords=model.coords, dims=DIMS)

    def every(statistic: Any) -> Floats:
        return np.concatenate([np.ravel(values) for values in statistic.values()])

    with np.errstate(invalid="ignore", divide="ignore"):  # A chain that never moves has no R-hat.
        sizes = {f"ess_{kind}": float(every(az.ess(posterior, method=kind)).min()) for kind in ("bulk", "tail")}
        return Fit(model, posterior, more | {"r_hat": float(every(az.rhat(posterior)).max())} | sizes)
