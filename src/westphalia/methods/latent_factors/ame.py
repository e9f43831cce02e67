"""Additive and multiplicative effects: a regression of pairs in which each unit has effects and a latent position.

The model is that of Hoff (2021), "Additive and multiplicative effects network models", Statistical Science 36(1), and
of his R package amen. It departs from amen in four ways:

- Over several periods each pair has a lasting effect too. Without it, the intervals of pairs' terms are too narrow.
- An undirected network is modelled as exactly symmetric, where amen lets the two errors' correlation approach 1.
- The default priors scale with the outcome. amen's set a floor under the variances, whatever its unit of measurement.
- The sampler is another, since amen's does not converge where ties are rare: see `gibbs` and `hamiltonian`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.estimates.design import Design, design_matrix
from westphalia.methods.estimates.result import FitResult, findings, from_design
from westphalia.methods.latent_factors.chains import CHAINS, Chains, converge
from westphalia.methods.latent_factors.dyads import Dyads
from westphalia.methods.latent_factors.fit_statistics import STATISTICS, goodness_of_fit
from westphalia.methods.latent_factors.model import Model
from westphalia.methods.latent_factors.positions import additive_effects, latent_positions
from westphalia.methods.latent_factors.priors import amen_priors, weak_priors
from westphalia.methods.limits import MOST_JOINT_PARAMETERS, MOST_PROBIT_PAIRS, refuse_beyond
from westphalia.methods.options import require_at_least
from westphalia.methods.regression.families import Binary, family_for
from westphalia.methods.regression.likelihood import maximize
from westphalia.methods.result import Figures
from westphalia.methods.threads import one_blas_thread
from westphalia.network.snapshot import Places
from westphalia.network.temporal import TemporalNetwork
from westphalia.references import article
from westphalia.words import count, some

HOFF = article(
    "hoff2021", "Peter D. Hoff", 2021, "Additive and Multiplicative Effects Network Models", "Statistical Science 36(1)"
)
FAMILIES = {"gaussian": "gaussian", "binomial": "probit", "probit": "probit"}
PRIORS = {"weak": weak_priors, "amen": amen_priors}
LEAST_DRAWS = 100
LEAST_UNITS = 5
SIMULATIONS = 200


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LatentFactorFit(FitResult):
    """A fit whose chains have converged. `se` is the posterior standard deviation."""

    method = "ame"
    variances: pd.DataFrame
    """Of the effects and the errors, and their correlations, with the columns of `coefficients`."""
    units: pd.DataFrame
    """A row per unit: its id and `name`; `effect` with `effect_low` and `effect_high`; and `position_1` and so on.
    In a directed network there are two of each, which start with `sender_` and `receiver_`."""
    dimensions: pd.DataFrame
    """Each one's `strength`, which is negative where units on opposite sides of it have more of the outcome."""
    goodness_of_fit: pd.DataFrame
    """By network statistic: `observed`, the mean of the `simulated` networks, and their range from `low` to `high`."""
    simulations: pd.DataFrame
    """The statistics of each simulated network."""
    draws: pd.DataFrame
    """Of the coefficients and the variances, by `.chain` and `.draw`."""

    @property
    def figures(self) -> Figures:
        from westphalia.methods.latent_factors.figures import effects_plot, fit_plot, positions_plot

        figures = {**super().figures, "unit_effects": effects_plot(self.units)}
        if len(self.dimensions):
            figures["positions"] = positions_plot(self.units, self.dimensions)
        if len(self.goodness_of_fit):
            figures["goodness_of_fit"] = fit_plot(self.goodness_of_fit, self.simulations)
        return figures

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        return [table.reset_index() for table in (self.coefficients, self.variances, self.goodness_of_fit)]


def ame(
    network: TemporalNetwork,
    formula: str,
    *,
    family: str | None = None,
    rank: int = 2,
    lag: bool = False,
    pair_effects: bool = True,
    priors: str = "weak",
    draws: int = 250,
    max_draws: int = 10_000,
    seed: int = 0,
) -> LatentFactorFit:
    """Fit Hoff's additive and multiplicative effects model to the network's pairs, by MCMC.

    A unit's effects and position are the same in all periods. A directed network has sender and receiver effects and
    correlated errors within a dyad, and an undirected one has the eigenmodel.

    Args:
        network: Its chosen periods and rows are fitted. Missing pairs are left out.
        formula: As in "tie ~ log(x) * z + min_age + lag(tie)". A unit's `x` is `x1` and `x2`.
        family: `gaussian`, or `binomial` for a probit. By default it is `binomial` for an outcome of 0 and 1.
        rank: The number of latent dimensions. With 0 there are only additive effects.
        lag: Take the covariates from the period before.
        pair_effects: Give each pair a lasting effect, if any has several periods. amen's `ame_rep` has none.
        priors: `weak`, or `amen` for the defaults of that package.
        draws: The least number of draws in each of the four chains. They run on until every coefficient has an R-hat
            of at most 1.01 and 400 effective draws, and every variance an R-hat of at most 1.05.
        max_draws: Chains that have not converged after so many draws are an error.
        seed: The random seed of the chains and the simulations.

    Returns:
        `coefficients` and `variances` with `estimate`, `se`, `low`, `high`, `ess` and `r_hat`; each unit's effects and
        position in `units`; and `goodness_of_fit` on network statistics.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> fit = ame(legislature(seats=20, terms=2), "bills ~ same_party + min_age", rank=0)
        >>> fit.coefficients.query("low > 0").index.tolist()
        ['Intercept', 'same_party']
    """
    if family is not None and family not in FAMILIES:
        raise unknown("family of ame", family, FAMILIES)
    if priors not in PRIORS:
        raise unknown("set of priors", priors, PRIORS)
    require_at_least(0, rank=rank, seed=seed)
    require_at_least(LEAST_DRAWS, draws=draws, max_draws=max_draws)
    design = design_matrix(network, formula, lag=lag, method="ame")
    with one_blas_thread():
        dyads = _dyads(network, design, family, rank)
        pair_effects = pair_effects and dyads.has_repeats
        model = Model(dyads=dyads, priors=PRIORS[priors](dyads, rank), rank=rank, pair_effects=pair_effects)
        chains = Chains(model, seed)
        coefficients, variances = converge(chains, design.terms, draws, max_draws)
        states = [state for of_chains in chains.kept for state in of_chains]
        positions, dimensions = latent_positions(dyads, states)
        fit, simulations = goodness_of_fit(dyads, chains.further_states(SIMULATIONS), chains.rng)
    name, noun = f"{'Probit' if dyads.binary else 'Gaussian'} AME", network.keys.unit_noun
    scope = f"{count(len(design.outcome), 'row')} of {count(len(dyads.units), noun)}"
    span = network.span(design.period_range)
    sentences = [
        f"{name} of rank {rank} for {design.outcome_name}, on {scope} in {span}.",
        findings(coefficients, "the posterior", design.dropped),
        _verdict(fit),
    ]
    return LatentFactorFit(
        summary=" ".join(filter(None, sentences)),
        metrics={
            "rows": len(design.outcome),
            "pairs": len(dyads.pairs),
            "units": len(dyads.units),
            "rank": int(rank),
            "pair_effects": bool(model.pair_effects),
            "priors": priors,
            "draws": CHAINS * len(chains),
            "least_ess": float(coefficients["ess"].min()),
            "highest_r_hat": float(coefficients["r_hat"].max()),
        },
        coefficients=coefficients,
        variances=variances,
        units=pd.DataFrame(_unit_keys(network, dyads.units) | additive_effects(dyads, states) | positions),
        dimensions=dimensions,
        goodness_of_fit=fit,
        simulations=simulations,
        draws=_draws(chains, design.terms),
        formula=formula,
        model=name,
        uncertainty="95% credible intervals",
        statistics={
            "Pairs": f"{len(dyads.pairs):,}",
            f"{noun.capitalize()}s": f"{len(dyads.units):,}",
            "Latent dimensions": str(rank),
            "Random effects": f"{noun}s, pairs" if model.pair_effects else f"{noun}s",
        },
        references=[HOFF],
        **from_design(design),
    )


def _dyads(network: TemporalNetwork, design: Design, family: str | None, rank: int) -> Dyads:
    """The rows, unless the model cannot be fitted to them."""
    ends, noun = np.column_stack([design.first, design.second]), network.keys.unit_noun
    units = len(np.unique(ends))
    if units < max(LEAST_UNITS, 2 * rank + 2):
        raise WestphaliaError(
            f"Rank {rank} needs at least {max(LEAST_UNITS, 2 * rank + 2)} {noun}s, and the rows have {units}."
        )
    room, of_unit = MOST_JOINT_PARAMETERS - len(design.terms), 2 + rank if network.directed else 1
    advice = f"Choose fewer {noun}s{' or a lower rank' if network.directed else ''}, or use `regress`."
    refuse_beyond(max(room, 0) // of_unit, units, "This model", f"{noun}s", advice)
    default = "probit" if np.isin(design.outcome, (0, 1)).all() else "gaussian"
    if FAMILIES[family or default] == "probit":
        pairs = len(np.unique(design.first * len(network.units) + design.second))
        refuse_beyond(MOST_PROBIT_PAIRS, pairs, "A probit `ame`", "pairs", "Choose fewer pairs, or use `regress`.")
    # The plain regression names collinear terms and separation, where the priors alone would settle an estimate.
    plain = maximize(design, family_for(FAMILIES[family or default], design.outcome, design.outcome_name))
    binary = isinstance(plain.family, Binary)
    if not binary and np.std(design.outcome - plain.linear) < 1e-6 * np.sqrt(np.mean(design.outcome**2)):
        raise WestphaliaError(
            f"The terms give {design.outcome_name} to six digits, so nothing is left for the effects."
        )
    dyads = Dyads.arrange(
        design.outcome, design.matrix, ends, design.positions, directed=network.directed, binary=binary
    )
    forward, reverse = dyads.outcome[dyads.paired], dyads.outcome[dyads.reverse[dyads.paired]]
    if len(forward) > len(dyads.outcome) / 2 and (forward == reverse).all():
        raise WestphaliaError(f"{design.outcome_name} is the same in both directions. Fit it on undirected pairs.")
    of_cells = np.zeros(2 * len(dyads.pairs))
    of_cells[dyads.cell] = dyads.outcome
    if len(dyads.cell) > 1.5 * len(np.unique(dyads.cell)) and (of_cells[dyads.cell] == dyads.outcome).all():
        raise WestphaliaError(
            f"{design.outcome_name} never changes within a pair, so the rows repeat each other. "
            f"Fit one {network.keys.period_noun}."
        )
    return dyads


def _unit_keys(network: TemporalNetwork, places: Places) -> dict[str, NDArray[Any]]:
    """The ids, and the names of each unit's last period."""
    names = network.units.astype(str).astype(object)
    for position in network.positions:
        if (of_period := network.names(position)) is not None:
            names[network.members(position)] = of_period
    return {network.keys.unit: network.units[places], "name": names[places]}


def _draws(chains: Chains, terms: Sequence[str]) -> pd.DataFrame:
    variances = chains.variances
    values = np.array([*chains.coefficients, *variances.values()])
    index = pd.MultiIndex.from_product([range(1, CHAINS + 1), range(1, len(chains) + 1)], names=[".chain", ".draw"])
    return pd.DataFrame(values.reshape(len(values), -1).T, index, [*terms, *variances])


def _verdict(fit: pd.DataFrame) -> str:
    if fit.empty:
        return ""
    missed = fit.index[~fit["observed"].between(fit["low"], fit["high"])]
    if missed.empty:
        return "Networks simulated from the fit match the observed statistics."
    return f"Networks simulated from the fit miss the observed {some([STATISTICS[name].lower() for name in missed])}."
