"""Each unit's additive effects and latent position, from the chains' states."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from westphalia.methods.latent_factors.dyads import Dyads, Floats
from westphalia.methods.latent_factors.model import Parameters


def additive_effects(dyads: Dyads, states: Sequence[Parameters]) -> dict[str, Floats]:
    """Columns of posterior means, each with its 95% interval."""
    columns: dict[str, Floats] = {}
    for place, name in enumerate(["sender_effect", "receiver_effect"] if dyads.directed else ["effect"]):
        draws = np.array([state.effects[:, place] for state in states])
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        columns |= {name: draws.mean(axis=0), f"{name}_low": low, f"{name}_high": high}
    return columns


def latent_positions(dyads: Dyads, states: Sequence[Parameters]) -> tuple[dict[str, Floats], pd.DataFrame]:
    """Columns of coordinates, and each dimension's strength, strongest first.

    The factors can turn and flip from draw to draw, and their product cannot. So the positions are the leading
    singular vectors of its posterior mean, each pointing to where its farthest unit lies.
    """
    rank, units = len(states[0].eigenvalues), len(dyads.units)
    if not rank:
        return {}, pd.DataFrame({"strength": []}, pd.RangeIndex(1, 1, name="dimension"))
    mean = np.zeros((units, units))
    for state in states:
        mean += state.multiplicative(dyads) / len(states)
    left, sizes, right = np.linalg.svd(mean, hermitian=not dyads.directed)
    left, sizes, right = left[:, :rank], sizes[:rank], right[:rank].T
    scales = np.sqrt(sizes) * np.sign(left[np.abs(left).argmax(axis=0), range(rank)])
    ends = {"sender_position": left, "receiver_position": right} if dyads.directed else {"position": left}
    columns = {
        f"{name}_{place + 1}": vectors[:, place] * scales[place]
        for name, vectors in ends.items()
        for place in range(rank)
    }
    signs = 1 if dyads.directed else np.sign((left * right).sum(axis=0))
    return columns, pd.DataFrame({"strength": signs * sizes / units}, pd.RangeIndex(1, rank + 1, name="dimension"))
