"""A temporal exponential random graph model, by pooled pseudolikelihood with a bootstrap over periods.

It follows Leifeld, Cranmer and Desmarais (2018), "Temporal exponential random graph models with btergm", Journal of
Statistical Software 83(6). It departs from btergm in two ways. A pair with a missing value, or a new unit's pair under
a memory term, loses only its own row, where btergm removes whole units: so its tie still counts in others' statistics.
And a resample in which a term has no finite estimate is counted, not averaged in.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.methods.ergm.bootstrap import bootstrap
from westphalia.methods.ergm.terms import TERMS, taken_as_absent, with_terms
from westphalia.methods.estimates.design import Design, design_matrix
from westphalia.methods.estimates.refusals import refuse_other_than_network
from westphalia.methods.estimates.result import FitResult, coefficient_frame, findings, from_design
from westphalia.methods.options import require_at_least
from westphalia.methods.regression.families import family_for
from westphalia.methods.regression.likelihood import maximize
from westphalia.methods.threads import one_blas_thread
from westphalia.network.temporal import TemporalNetwork
from westphalia.references import article
from westphalia.words import count

BTERGM = article(
    "leifeld2018",
    "Philip Leifeld and Skyler J. Cranmer and Bruce A. Desmarais",
    2018,
    "Temporal Exponential Random Graph Models with btergm: Estimation and Bootstrap Confidence Intervals",
    "Journal of Statistical Software 83(6): 1–36",
)
TAIL = 0.025
RESAMPLES = range(100, 100_001)
FEW_PERIODS = 10


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Tergm(FitResult):
    """A fitted temporal ERGM. `se` is the standard deviation of the bootstrap's estimates."""

    method = "tergm"
    resamples: pd.DataFrame
    """The bootstrap's estimates, with a column for each term."""


def tergm(network: TemporalNetwork, formula: str, *, resamples: int = 1000, lag: bool = False, seed: int = 0) -> Tergm:
    """Fit how each tie depends on the other ties of its period, on the period before, and on covariates.

    Args:
        network: Its chosen periods and rows are fitted. Ties outside those rows still count in the statistics.
        formula: A flag of pairs, and terms with ergm's names: `edges`, which is the intercept; `gwesp(0.5)`,
            `nodematch(x)`, `stability` and `autoregression`; with direction `mutual`, `ttriple`, `ctriple`,
            `istar(2)`, `ostar(2)` and `delrecip`; without it `triangle` and `kstar(2)`; and whatever `regress` takes.
        resamples: How many times the bootstrap resamples the periods, with replacement.
        lag: Take the covariates from the period before.
        seed: The random seed of the resamples.

    Returns:
        `coefficients`, whose `se` is the bootstrap's standard deviation and whose `low` and `high` are its 2.5% and
        97.5% quantiles; the `resamples`; and the `table` for a paper. One period gives estimates without intervals.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> fit = tergm(legislature(), "tie ~ edges + gwesp(0.5) + nodematch(party) + committee + stability")
        >>> bool(fit.coefficients.loc["committee", "low"] > 0)
        True
    """
    if resamples not in RESAMPLES:
        raise WestphaliaError(f"The number of resamples is from {RESAMPLES[0]} to {RESAMPLES[-1]:,}, not {resamples}.")
    require_at_least(0, seed=seed)
    refuse_other_than_network(network)
    with one_blas_thread():
        design = design_matrix(*with_terms(network, formula), lag=lag, method="tergm")
        family = family_for("binomial", design.outcome, design.outcome_name)
        if network.directed:
            _refuse_symmetric(design, len(network.units))
        fit = maximize(design, family)
        periods, noun = len(np.unique(design.positions)), network.keys.period_noun
        draws = bootstrap(fit, int(resamples), np.random.default_rng(seed)) if periods > 1 else None
    terms = ["edges" if term == "Intercept" else term for term in design.terms]
    design = replace(
        design, labels=dict(zip(terms, design.labels.values(), strict=True)) | {"edges": TERMS["edges"].label}
    )
    resampled = pd.DataFrame(draws, columns=terms, dtype=np.float64)
    failures = resampled.isna().sum()
    usable = resampled.loc[:, failures <= TAIL * resamples]
    spreads = {"se": usable.std(), "low": usable.quantile(TAIL), "high": usable.quantile(1 - TAIL)}
    coefficients = coefficient_frame(terms, estimate=fit.estimates, **spreads)

    notes = [
        f"{term} has no finite estimate in {failed:,} of the {resamples:,} resamples, "
        + ("which its interval leaves out." if term in usable else "so it has no interval.")
        for term, failed in failures[failures > 0].items()
    ]
    if absent := taken_as_absent(network, formula, np.unique(design.positions).tolist()):
        notes.append(f"The terms that count other pairs' ties take {count(absent, 'missing tie')} as absent.")
    if periods == 1:
        notes.append(f"One {noun} cannot be resampled, so there are no intervals.")
    elif periods < FEW_PERIODS:
        notes.append(f"A bootstrap over only {periods} {noun}s tends to give intervals that are too narrow.")
    uncertainty = f"95% intervals from {resamples:,} resamples of the {noun}s"
    ties = int(design.outcome.sum())
    scope = f"{count(len(design.outcome), 'row')} with {count(ties, 'tie')} in {network.span(design.period_range)}"
    clear_terms = findings(coefficients, f"a bootstrap over the {noun}s", design.dropped)
    return Tergm(
        summary=" ".join([f"Temporal ERGM of {design.outcome_name}, on {scope}.", clear_terms, *notes]),
        metrics={
            "rows": len(design.outcome),
            "events": ties,
            "periods": periods,
            "resamples": len(resampled),
            "taken_as_absent": absent,
        },
        coefficients=coefficients,
        resamples=resampled,
        formula=formula,
        model="TERGM",
        uncertainty=uncertainty,
        statistics={"Events": f"{ties:,}", f"{noun.capitalize()}s": f"{periods:,}"},
        notes=notes,
        references=[BTERGM],
        **from_design(design),
    )


def _refuse_symmetric(design: Design, units: int) -> None:
    """Each pair would count twice."""
    forward, backward = (
        (design.positions * units + first) * units + second
        for first, second in ((design.first, design.second), (design.second, design.first))
    )
    _, rows, reverses = np.intersect1d(forward, backward, assume_unique=True, return_indices=True)
    if len(rows) > len(forward) / 2 and (design.outcome[rows] == design.outcome[reverses]).all():
        raise WestphaliaError(f"{design.outcome_name} is the same in both directions. Fit it on undirected pairs.")
