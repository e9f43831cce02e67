"""The sentences that say what a fit found."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from westphalia.methods.autoregression import WITH_HINDSIGHT
from westphalia.methods.autoregression.model import Model
from westphalia.methods.autoregression.reduced import RANDOM
from westphalia.methods.result import against
from westphalia.network.periods import span
from westphalia.network.temporal import Keys
from westphalia.output.findings import Verdict, judge
from westphalia.words import count

BARE = "bare"
ADDED = {"network": "Nearby pairs", "topology": "Nearby pairs and topology"}
"""What each model without hindsight adds to the bare one."""
HOW_WELL = {"model wins": "help", "tie": "do not clearly help", "baseline wins": "make it harder"}


def finding(ranked: pd.DataFrame, outcome: str) -> tuple[str, Verdict | None]:
    """The best model that has a network against the bare one. Within two standard errors, neither wins."""
    models = ranked[~ranked["hindsight"]].set_index("model")
    if BARE not in models.index or len(models) == 1:
        lacking = "a model with a network" if BARE in models.index else "the bare model"
        return f"Fitted to {outcome}, without {lacking} to compare.", None
    rival = models.index.drop(BARE)[0]
    # One of the two is ranked first, so its own difference and standard error are 0.
    gain = models.loc[rival, "elpd_difference"] - models.loc[BARE, "elpd_difference"]
    se = models.loc[[rival, BARE], "difference_se"].max()
    verdict = judge(gain, 2 * se)
    return f"{ADDED[rival]} {HOW_WELL[verdict]} to predict {outcome}.", verdict


def about_rows(model: Model, outcome: str, keys: Keys) -> str:
    design = model.design
    causes = ", ".join(f"{rows:,} with {cause}" for cause, rows in design.dropped.items())
    size, periods = count(len(design.outcome), f"dyad-{keys.period_noun}"), span(design.periods[0], design.periods[-1])
    kept = f"It was fitted to {outcome} in {size}, {periods}, as {model.likelihood.name}"
    return f"{kept}. Rows were dropped: {causes}." if causes else f"{kept}."


def about_models(coefficients: pd.DataFrame, ranked: pd.DataFrame) -> str:
    best, *others = ranked.itertuples()
    gaps = [
        f"{row.model} by {-row.elpd_difference:.1f} ± {row.difference_se:.1f}" for row in others if not row.hindsight
    ]
    if gaps:
        sentences = [f"In predicting unseen rows (ELPD), the model {best.model} leads {', '.join(gaps)}."]
    else:
        sentences = [f"The ELPD of the model {best.model} is {best.elpd:.1f} ± {best.se:.1f}."]
    for rho in coefficients.query("term == 'rho'").head(1).itertuples():
        sentences.append(
            f"In the model {rho.model}, the weight of nearby pairs, ρ, is {rho.estimate:.3f} "
            f"(95% interval {rho.low:.3f} to {rho.high:.3f})."
        )
    if (last := ranked.iloc[-1])["hindsight"]:
        sentences.append(f"The model {WITH_HINDSIGHT} has hindsight: its factors were trained on the outcomes.")
        if others:
            difference = f"{last['elpd_difference']:+.1f} ± {last['difference_se']:.1f}"
            sentences.append(f"So it is ranked last, with an ELPD of {difference} beside {best.model}.")
    if doubtful := ranked["doubtful_rows"].max():
        sentences.append(f"The ELPD of {count(doubtful, 'row')} is doubtful (Pareto k above 0.7).")
    return " ".join(sentences)


def about_intervals(widening: pd.Series, keys: Keys, *, robust: bool) -> str:
    """`widening` is that of each covariate."""
    if not robust:
        return "The intervals are the plain posterior's, which takes all rows as independent."
    factors = " to ".join(dict.fromkeys(f"{factor:.1f}" for factor in (widening.min(), widening.max())))
    return (
        f"The intervals allow for dependence between rows that share a {keys.unit_noun} or a {keys.period_noun}, "
        f"which makes those of the covariates {factors} times as wide."
    )


def about_zero_inflation(inflation: Mapping[str, Any]) -> str:
    return (
        f"The data identify the zero-inflation {inflation['identified']}: ψ is {inflation['psi']:.2f}, "
        f"with {inflation['share_of_prior_sd']:.0%} of its prior's spread."
    )


def about_simulations(statistics: pd.DataFrame) -> str:
    """Nothing, if they match the data."""
    misses = statistics.query("observed < low or observed > high")["statistic"].tolist()
    return f"Simulations from the model miss the {' and the '.join(misses).lower()}." if misses else ""


def about_reduction(scores: pd.DataFrame) -> str:
    sentences = []
    for column, (reduced, at_random) in scores.filter(regex="^auc").items():
        population = column.removeprefix("auc_")
        where = "A fit to the reduced panel ranks all other dyads with an AUC of"
        if column != "auc":
            where = f"On the {population} ones it is"
        sentences.append(f"{where} {reduced:.3f}, {against(reduced, at_random, f'a {RANDOM}')}.")
    return " ".join(sentences)
