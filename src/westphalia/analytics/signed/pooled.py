"""Next year's sign for every pair: a multinomial logit for each present sign, scored forward in time.

With no features it is the Markov baseline, which knows only how often each sign follows each other.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from westphalia.analytics.signed.features import AROUND, OWN
from westphalia.methods.threads import in_parallel
from westphalia.states.years import Years

Probabilities = NDArray[np.float64]
"""(rows, 3): of a dispute, of neither, and of an alliance."""
POOLED, ALONE, MARKOV = "pooled", "without neighbours", "Markov"
FEATURES = {POOLED: OWN + AROUND, ALONE: OWN, MARKOV: []}
CLASSES = np.array([-1, 0, 1])
MOST_QUIET = 60_000
"""Training rows that stay neutral. More are sampled down to this, and weighted up again."""
PENALTY = 3


def predict(train: pd.DataFrame, test: pd.DataFrame, features: Sequence[str], seed: int) -> Probabilities:
    quiet = ((train["sign"] == 0) & (train["next"] == 0)).to_numpy()
    share = min(1, MOST_QUIET / max(quiet.sum(), 1))
    kept = ~quiet | (np.random.default_rng(seed).random(len(train)) < share)
    train, weights = train[kept], np.where(quiet[kept], 1 / share, 1)
    probabilities = np.empty((len(test), 3))
    for sign in CLASSES:
        own, wanted = (train["sign"] == sign).to_numpy(), (test["sign"] == sign).to_numpy()
        # Half a made-up row of each class, at the mean of the features, keeps a change that was never seen possible.
        following, weight = np.r_[train["next"][own], CLASSES], np.r_[weights[own], [0.5] * 3]
        if features and own.any() and wanted.any():
            x = train.loc[own, list(features)].to_numpy(float)
            model = LogisticRegression(C=1 / PENALTY, solver="newton-cholesky", tol=1e-7)
            model.fit(np.vstack([x, np.tile(x.mean(axis=0), (3, 1))]), following, sample_weight=weight)
            probabilities[wanted] = model.predict_proba(test.loc[wanted, list(features)].to_numpy(float))
        else:
            probabilities[wanted] = np.bincount((following + 1).astype(int), weight) / weight.sum()
    return probabilities


def changes(
    rows: pd.DataFrame, probabilities: Probabilities
) -> dict[str, tuple[pd.Series, NDArray[np.float64], pd.Series]]:
    """For each kind of change: the rows at risk of it, every row's probability, and whether it came.

    Allies whose dispute ends are no new alliance. A rupture is the end of a positive sign, by a dispute or otherwise.
    """
    dispute, _, alliance = probabilities.T
    stays = probabilities[np.arange(len(rows)), rows["sign"] + 1]
    return {
        "any_change": (rows["sign"].notna(), 1 - stays, rows["next"] != rows["sign"]),
        "new_alliance": (rows["treaty"] == 0, alliance, rows["next"] == 1),
        "rupture": (rows["sign"] == 1, 1 - alliance, rows["next"] != 1),
        "new_dispute": (rows["sign"] != -1, dispute, rows["next"] == -1),
    }


def backtest(rows: pd.DataFrame, test: Years, refit: int, seed: int) -> tuple[pd.DataFrame, dict[str, int]]:
    """Each model's log loss and average precisions on all rows of the test years; and how many changes there were."""
    tested = rows[rows["year"].between(test.first, test.last)]

    def forward(features: Sequence[str]) -> Probabilities:
        origins = range(test.first, test.last + 1, refit)
        spans = ((origin, tested["year"].between(origin, origin + refit - 1)) for origin in origins)
        return np.concatenate(
            [predict(rows[rows["year"] < origin], tested[span], features, seed) for origin, span in spans]
        )

    scores, events = [], {}
    for name, probabilities in zip(FEATURES, in_parallel(forward, FEATURES.values()), strict=True):
        score = {
            "model": name,
            "log_loss": -np.log(probabilities[np.arange(len(tested)), tested["next"].astype(int) + 1]).mean(),
        }
        for change, (at_risk, probability, came) in changes(tested, probabilities).items():
            events[change] = int(came[at_risk].sum())
            score[change] = average_precision_score(came[at_risk], probability[at_risk]) if events[change] else np.nan
        scores.append(score)
    return pd.DataFrame(scores), {"rows": len(tested)} | events
