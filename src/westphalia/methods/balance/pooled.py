"""The next period's sign for every pair: a multinomial logit for each present sign, scored forward in time.

With no features it is the Markov baseline, which knows only how often each sign follows each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from westphalia.methods.balance.features import AROUND, OWN
from westphalia.methods.rolling_origin import rolling_origins
from westphalia.methods.threads import in_parallel

Probabilities = NDArray[np.float64]
"""(rows, 3): of −1, 0 and +1."""
POOLED, ALONE, MARKOV = "pooled", "without neighbours", "Markov"
FEATURES = {POOLED: OWN + AROUND, ALONE: OWN, MARKOV: []}
CHANGES = ("any_change", "new_positive", "rupture", "new_negative")
CLASSES = np.array([-1, 0, 1])
MOST_QUIET = 60_000
"""Training rows that stay neutral. More are sampled down to this, and weighted up again."""
PENALTY = 3


class Change(NamedTuple):
    """One kind of change of sign. Each field has a value per row."""

    at_risk: pd.Series
    probability: NDArray[np.float64]
    happened: pd.Series


def predict(train: pd.DataFrame, test: pd.DataFrame, features: Sequence[str], seed: int) -> Probabilities:
    quiet = ((train["sign"] == 0) & (train["next"] == 0)).to_numpy()
    sampling_rate = min(1, MOST_QUIET / max(quiet.sum(), 1))
    kept = ~quiet | (np.random.default_rng(seed).random(len(train)) < sampling_rate)
    train, weights = train[kept], np.where(quiet[kept], 1 / sampling_rate, 1)
    probabilities = np.empty((len(test), 3))
    for sign in CLASSES:
        seen, wanted = (train["sign"] == sign).to_numpy(), (test["sign"] == sign).to_numpy()
        # Half a made-up row of each class, at the mean of the features, keeps a change that was never seen possible.
        following, weight = np.r_[train["next"][seen], CLASSES], np.r_[weights[seen], [0.5] * 3]
        if features and seen.any() and wanted.any():
            x = train.loc[seen, list(features)].to_numpy(float)
            model = LogisticRegression(C=1 / PENALTY, solver="newton-cholesky", tol=1e-7)
            model.fit(np.vstack([x, np.tile(x.mean(axis=0), (3, 1))]), following, sample_weight=weight)
            probabilities[wanted] = model.predict_proba(test.loc[wanted, list(features)].to_numpy(float))
        else:
            probabilities[wanted] = np.bincount((following + 1).astype(int), weight) / weight.sum()
    return probabilities


def changes(rows: pd.DataFrame, probabilities: Probabilities) -> dict[str, Change]:
    """By the names in `CHANGES`.

    A positive tie that outlasts a negative one is not new. A rupture is the end of a positive sign, in any way.
    """
    negative, _, positive = probabilities.T
    stays = probabilities[np.arange(len(rows)), rows["sign"] + 1]
    return {
        "any_change": Change(rows["sign"].notna(), 1 - stays, rows["next"] != rows["sign"]),
        "new_positive": Change(rows["positive"] == 0, positive, rows["next"] == 1),
        "rupture": Change(rows["sign"] == 1, 1 - positive, rows["next"] != 1),
        "new_negative": Change(rows["sign"] != -1, negative, rows["next"] == -1),
    }


def backtest(rows: pd.DataFrame, test: range, refit: int, seed: int) -> tuple[pd.DataFrame, dict[str, int]]:
    """Each model's log loss and average precisions on all rows of the test periods; and how many changes there were."""
    tested = rows[rows["position"].isin(test)]

    def forward(features: Sequence[str]) -> Probabilities:
        return np.concatenate(
            [
                predict(
                    rows.iloc[: rows["position"].searchsorted(origin.cutoff, side="right")],
                    tested[tested["position"].isin(origin.predicted)],
                    features,
                    seed,
                )
                for origin in rolling_origins(test, refit)
            ]
        )

    scores, events = [], {}
    for name, probabilities in zip(FEATURES, in_parallel(forward, FEATURES.values()), strict=True):
        of_the_truth = probabilities[np.arange(len(tested)), tested["next"].astype(int) + 1]
        score = {"model": name, "log_loss": -np.log(of_the_truth).mean()}
        for change, (at_risk, probability, happened) in changes(tested, probabilities).items():
            events[change] = int(happened[at_risk].sum())
            score[change] = (
                average_precision_score(happened[at_risk], probability[at_risk]) if events[change] else np.nan
            )
        scores.append(score)
    return pd.DataFrame(scores), {"rows": len(tested)} | events
