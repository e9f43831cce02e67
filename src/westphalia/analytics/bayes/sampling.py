"""Drawing from the posterior, and refusing draws that fail their diagnostics.

The fast sampler is Metropolis–Hastings with independent proposals. Each is accepted or not by the exact prior and the
exact likelihood of every row, so the approximation decides only how quickly the chains mix. As no proposal depends on
the last, their likelihoods are one matrix product. Where they mix too slowly, NUTS takes over.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from westphalia.analytics.bayes.libraries import az
from westphalia.analytics.bayes.model import Draws, Model
from westphalia.analytics.bayes.proposal import NoProposalError, fit_proposal
from westphalia.analytics.bayes.sample import Floats
from westphalia.core.errors import WestphaliaError

log = logging.getLogger(__name__)
CHAINS = 4
WORST_R_HAT, FEWEST_EFFECTIVE, WORST_K = 1.01, 400, 0.7
ROUNDS = 5
"""Each doubles the length of the fast sampler's chains."""
DIMS = {"beta": ["covariate"], "moderation": ["moderator"], "year_effect": ["year"]}


@dataclass(frozen=True)
class Fit:
    model: Model
    posterior: az.InferenceData
    diagnostics: dict[str, Any]

    @property
    def faults(self) -> list[str]:
        """NaN fails each test."""
        found = self.diagnostics
        tests = {
            f"R-hat is {found['r_hat']:.3f}": found["r_hat"] <= WORST_R_HAT,
            f"the effective sample size is {min(found['ess_bulk'], found['ess_tail']):.0f}": (
                found["ess_bulk"] >= FEWEST_EFFECTIVE and found["ess_tail"] >= FEWEST_EFFECTIVE
            ),
            f"{found.get('divergences')} draws diverged": not found.get("divergences"),
            f"the proposal's Pareto k is {found.get('proposal_k', 0):.2f}": found.get("proposal_k", 0) <= WORST_K,
        }
        return [fault for fault, passed in tests.items() if not passed]

    def draws(self, most: int) -> Draws:
        """Evenly spaced, from all chains."""
        pooled = {name: np.concatenate(values.to_numpy()) for name, values in self.posterior["posterior"].items()}
        return {name: values[:: -(-len(values) // most)] for name, values in pooled.items()}


def fit(model: Model, sampler: str, draws: int, seed: int) -> Fit:
    if sampler == "fast":
        with suppress(NoProposalError, np.linalg.LinAlgError):
            if not (fitted := sample_fast(model, draws, seed)).faults:
                return fitted
        log.info("The fast sampler does not mix on the model %s, so NUTS takes over. That is slower.", model.name)
    fitted = sample_nuts(model, draws, seed)
    if fitted.faults:
        raise WestphaliaError(
            f"The model {model.name} failed its diagnostics, so nothing is reported: {'; '.join(fitted.faults)}. "
            "Try more `draws`, more rows or fewer covariates."
        )
    return fitted


def sample_fast(model: Model, draws: int, seed: int) -> Fit:
    rng = np.random.default_rng(seed)
    proposal, warm_up = fit_proposal(model, rng), draws // 20
    batches: list[tuple[Draws, Floats]] = []
    for thinning in 2 ** np.arange(ROUNDS):
        for _ in range(CHAINS * thinning - len(batches)):
            proposed, ratio = proposal.draw(draws + warm_up, rng)
            batches.append(
                (proposed, ratio + sum(each.sum(axis=0).astype(float) for _, each in model.log_densities(proposed)))
            )
        weights = np.nan_to_num(np.concatenate([weights for _, weights in batches]), nan=-np.inf, neginf=-np.inf)
        chains = np.array([_chain(weights, places, rng) for places in np.arange(len(weights)).reshape(CHAINS, -1)])
        kept = chains[:, warm_up * thinning :: thinning]
        posterior = {name: np.concatenate([each[name] for each, _ in batches])[kept] for name in proposed}
        coords = {name: values for name, values in model.coords.items() if values}
        more = {"acceptance": float((np.diff(chains) != 0).mean()), "proposal_k": float(az.psislw(weights)[1])}
        fitted = _diagnosed(model, az.from_dict(posterior, coords=coords, dims=DIMS), {"sampler": "fast"} | more)
        if not fitted.faults or more["acceptance"] < 0.03:
            break
    return fitted


def sample_nuts(model: Model, draws: int, seed: int) -> Fit:
    import nutpie

    compiled = nutpie.compile_pymc_model(model.to_pymc())
    trace = nutpie.sample(
        compiled,
        draws=draws,
        tune=500,
        chains=CHAINS,
        seed=seed,
        target_accept=0.95,
        save_warmup=False,
        progress_bar=False,
    )
    named = [name for name in trace.posterior if not name.endswith(("__", "year_z"))]
    posterior = az.InferenceData(
        posterior=trace.posterior[named], sample_stats=trace.sample_stats[["diverging", "energy"]]
    )
    return _diagnosed(model, posterior, {"sampler": "nuts", "divergences": int(trace.sample_stats["diverging"].sum())})


def _chain(weights: Floats, proposals: NDArray[np.intp], rng: np.random.Generator) -> list[int]:
    """The proposal that the chain stands on after each."""
    chain = [proposals[0]]
    for proposal, luck in zip(proposals[1:], rng.exponential(size=len(proposals) - 1), strict=True):
        chain.append(proposal if weights[proposal] + luck > weights[chain[-1]] else chain[-1])
    return chain


def _diagnosed(model: Model, posterior: az.InferenceData, more: dict[str, Any]) -> Fit:
    def every(statistic: Any) -> Floats:
        return np.concatenate([np.ravel(values) for values in statistic.values()])

    with np.errstate(invalid="ignore", divide="ignore"):  # A chain that never moves has no R-hat.
        sizes = {f"ess_{kind}": float(every(az.ess(posterior, method=kind)).min()) for kind in ("bulk", "tail")}
        return Fit(model, posterior, more | {"r_hat": float(every(az.rhat(posterior)).max())} | sizes)
