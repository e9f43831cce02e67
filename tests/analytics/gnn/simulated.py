"""Yearly graphs with something planted in them."""

import numpy as np

from westphalia.analytics.gnn.graphs import YearGraph


def year_graph(year, tied, rng, nodes=None, in_dispute=None, level=0.0):
    """From the upper triangle of `tied`. Inputs that are not given are noise, for the ties around `level`."""
    states = len(tied)
    tied = np.triu(tied, 1)
    i, j = np.nonzero(tied | tied.T)
    strengths = rng.normal(level, 1, (states, states))
    return YearGraph(
        year,
        np.arange(states) + 1,
        np.array([f"State {at + 1}" for at in range(states)]),
        rng.normal(size=(states, 2)) if nodes is None else nodes,
        np.stack([i, j]),
        strengths[np.minimum(i, j), np.maximum(i, j), None],
        rng.integers(2, size=states).astype(float) if in_dispute is None else in_dispute,
    )


def random_ties(states, density, rng):
    return rng.random((states, states)) < density
