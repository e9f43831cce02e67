"""An ablation: boosted trees that also have topological factors of the states' IGO memberships.

The grid of the persistence images and their principal components come from the training years alone.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from westphalia.methods.forecasting.features import Features, Rows
from westphalia.methods.forecasting.models.boosted import Boosted
from westphalia.methods.forecasting.target import Numbers
from westphalia.methods.homology.persistence import DIMENSIONS, Diagram, imager_for, persistence_diagrams

_DIAGRAMS: WeakKeyDictionary[Features, list[Diagram]] = WeakKeyDictionary()
"""A year's are needed by every fit."""


class WithTopology(Boosted):
    def fit(self, periods: Sequence[Features], outcomes: Sequence[Numbers]) -> None:
        self._steps = {}
        for dimension in DIMENSIONS:
            diagrams = [_diagrams(features)[dimension] for features in periods]
            if len({diagram.tobytes() for diagram in diagrams}) > 2:
                self._steps[dimension] = make_pipeline(imager_for(diagrams), PCA(2, svd_solver="full")).fit(diagrams)
        super().fit(periods, outcomes)

    def table(self, features: Features, rows: Rows) -> NDArray[np.float32]:
        table, diagrams = super().table(features, rows), _diagrams(features)
        factors = [steps.transform([diagrams[dimension]])[0] for dimension, steps in self._steps.items()]
        return np.hstack([table, np.tile(np.ravel(factors), (len(table), 1))], dtype=np.float32)


def _diagrams(features: Features) -> list[Diagram]:
    """H0 to H2, of the states whose memberships are known."""
    if features not in _DIAGRAMS:
        overlap = np.full((len(features.units),) * 2, np.nan)
        overlap[*features.ends] = overlap[*features.ends[::-1]] = features.pairs["igo_overlap"]
        is_coded = ~np.isnan(overlap).all(axis=1)
        distances = (1 - np.nan_to_num(overlap[np.ix_(is_coded, is_coded)])) * (1 - np.eye(is_coded.sum()))
        empty = [np.zeros((0, 2)) for _ in DIMENSIONS]
        _DIAGRAMS[features] = persistence_diagrams(distances) if is_coded.any() else empty
    return _DIAGRAMS[features]
