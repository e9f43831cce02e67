"""Topological factors for a forecast: the grid of the images and their components come from the training years."""

from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from westphalia.analytics.forecast.eve import Eve
from westphalia.methods.homology.persistence import DIMENSIONS, imager_for


class Factors:
    def __init__(self, years: Sequence[Eve]) -> None:
        self._steps = {}
        for dimension in DIMENSIONS:
            diagrams = [eve.diagrams[dimension] for eve in years]
            if len({diagram.tobytes() for diagram in diagrams}) > 2:
                steps = make_pipeline(imager_for(diagrams), PCA(2, svd_solver="full"))
                self._steps[dimension] = steps.fit(diagrams)

    def of(self, eve: Eve) -> dict[str, np.float32]:
        return {
            f"h{dimension}_pc{number}": np.float32(score)
            for dimension, steps in self._steps.items()
            for number, score in enumerate(steps.transform([eve.diagrams[dimension]])[0], 1)
        }
