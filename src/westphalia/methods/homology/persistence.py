"""Persistence diagrams and their summaries."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from gudhi.representations import PersistenceImage
from gudhi.sklearn import RipsPersistence
from numpy.typing import NDArray
from scipy.special import entr
from sklearn.decomposition import PCA

from westphalia.network.variable import Values

Diagram = NDArray[np.float64]
"""(features, 2): birth and death."""
DIMENSIONS = (0, 1, 2)
PIXELS = 20


def persistence_diagrams(distances: Values) -> list[Diagram]:
    """One per dimension. The component that never dies, and features that die at birth, are left out."""
    return diagrams_of_clouds([distances])[0]


def diagrams_of_clouds(clouds: Sequence[Values]) -> list[list[Diagram]]:
    """`persistence_diagrams` of each matrix of distances, in one call."""
    rips = RipsPersistence(
        homology_dimensions=list(DIMENSIONS), input_type="full distance matrix", homology_coeff_field=2
    )
    return [list(map(_finite_bars, diagrams)) for diagrams in rips.fit_transform(clouds)]


def _finite_bars(bars: Values) -> Diagram:
    diagram = np.reshape(bars, (-1, 2)).astype(np.float64)
    return diagram[np.isfinite(diagram[:, 1]) & (diagram[:, 1] > diagram[:, 0])]


def entropy(diagram: Diagram) -> float:
    """The Shannon entropy of the features' shares of all lifetime, in nats (equation 3.1)."""
    lifetimes = diagram[:, 1] - diagram[:, 0]
    return float(entr(lifetimes / lifetimes.sum()).sum())


def normalized_entropy(diagram: Diagram) -> float:
    """1 when all features live equally long, however many there are."""
    return entropy(diagram) / float(np.log(len(diagram))) if len(diagram) > 1 else 0.0


def persistence_images(diagrams: Sequence[Diagram]) -> NDArray[np.float64]:
    """(diagrams, PIXELS²)"""
    if not any(map(len, diagrams)):
        return np.zeros((len(diagrams), PIXELS**2))
    return imager_for(diagrams).fit_transform(list(diagrams))


def imager_for(diagrams: Sequence[Diagram]) -> PersistenceImage:
    """One grid of birth and lifetime that holds all these features, each weighted by its lifetime."""
    features = np.concatenate(diagrams)
    longest = (features[:, 1] - features[:, 0]).max()
    latest = max(features[:, 0].max(), longest)  # In H0 everything is born at 0.
    return PersistenceImage(
        bandwidth=latest / PIXELS,
        weight=itemgetter(1),
        resolution=[PIXELS, PIXELS],
        im_range=[0, latest, 0, longest],
    )


def principal_components(images: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    """(images, 2) scores and the share of variance that they explain. On an even grid, functional PCA is PCA."""
    if np.ptp(images, axis=0).max() <= 1e-9 * images.max():
        return np.zeros((len(images), 2)), 0.0
    pca = PCA(2, svd_solver="full")
    scores = pca.fit_transform(images)
    # A component that holds only rounding error would otherwise be standardised into a signal.
    return scores * (pca.explained_variance_ratio_ > 1e-12), float(pca.explained_variance_ratio_.sum())
