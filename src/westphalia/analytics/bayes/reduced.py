"""Section 5.4: the model with W, fitted to the key subgraphs' pairs alone, predicts all other dyad-years.

Beside it stands a fit to a random sample with as many rows and as many events. Neither has year effects, which a sample
that was chosen by its outcomes cannot give. Both are tested on the rows that neither saw.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.metrics import auc, roc_curve

from westphalia.analytics.bayes import SarOptions
from westphalia.analytics.bayes.likelihoods import ZeroInflated
from westphalia.analytics.bayes.model import Model
from westphalia.analytics.bayes.sample import Floats, Sample, read_sample
from westphalia.analytics.bayes.sampling import Fit, fit
from westphalia.errors import WestphaliaError
from westphalia.states.dyad_columns import KEY_PAIR, PAIR_COLUMNS, DyadColumn
from westphalia.states.history import History
from westphalia.states.system import System

DRAWS, FEWEST_EVENTS = 100, 10
REDUCED, RANDOM = "reduced panel", "random sample"
STEPS = np.r_[np.geomspace(1e-4, 0.05, 60), np.linspace(0.06, 1, 95)]


@dataclass(frozen=True)
class Reduction:
    fit: Fit
    scores: pd.DataFrame
    curves: pd.DataFrame


def predict_from_reduced(history: History, options: SarOptions, seed: int) -> Reduction:
    everyone = read_sample(history, options.model_copy(update={"population": "all", "models": ("network",)}))
    key, relevant = (_flags(history, everyone, column) for column in (KEY_PAIR, PAIR_COLUMNS["relevant"]))
    events, rng = everyone.outcome == 1, np.random.default_rng(seed)
    sizes = [(kind, int((kind & key).sum())) for kind in (events, ~events)]
    if not np.isin(everyone.outcome, (0, 1)).all():
        raise WestphaliaError(f"{options.outcome} is not binary on all dyads.")
    if any(not FEWEST_EVENTS <= size <= kind.sum() / 2 for kind, size in sizes):
        raise WestphaliaError(f"It has {sizes[0][1]:,} of {events.sum():,} events, in {key.sum():,} rows.")
    drawn = np.concatenate([rng.choice(np.flatnonzero(kind), size, replace=False) for kind, size in sizes])
    trained = {REDUCED: np.flatnonzero(key), RANDOM: np.sort(drawn)}
    unseen = ~np.isin(np.arange(len(key)), np.concatenate(list(trained.values())))
    tested, relevant = Model("network", everyone.take(unseen), ZeroInflated(), False), relevant[unseen]
    fits, scores, curves = {}, [], []
    for name, rows in trained.items():
        model = Model("network", everyone.take(rows), ZeroInflated(), False)
        fits[name] = fit(model, options.sampler, options.draws, seed)
        truth, probability = tested.sample.outcome, _probability(tested, fits[name])
        false, true, _ = roc_curve(truth, probability)
        among_relevant = (
            auc(*roc_curve(truth[relevant], probability[relevant])[:2]) if truth[relevant].any() else np.nan
        )
        sample = {
            "training": name,
            "rows": len(rows),
            "events": sizes[0][1],
            "test_rows": len(truth),
            "test_events": int(truth.sum()),
        }
        scores.append(sample | {"auc": auc(false, true), "auc_relevant": among_relevant})
        rates = {"false_positive_rate": STEPS, "true_positive_rate": np.interp(STEPS, false, true)}
        curves.append(pd.DataFrame({"training": name, **rates}))
    return Reduction(fits[REDUCED], pd.DataFrame(scores), pd.concat(curves, ignore_index=True))


def _flags(history: History, sample: Sample, column: DyadColumn) -> NDArray[np.bool_]:
    years = []
    for year, rows in sample.keys.groupby("year"):
        system = System(history, year)
        years.append(column.matrix(system)[*(system.positions(rows[end].to_numpy()) for end in ("ccode1", "ccode2"))])
    return np.concatenate(years) == 1


def _probability(model: Model, fitted: Fit) -> Floats:
    draws = fitted.draws(DRAWS)
    return np.concatenate([expit(eta) @ draws["psi"] for _, eta in model.predictors(model.coefficients(draws))]) / len(
        draws["psi"]
    )
