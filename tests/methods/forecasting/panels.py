"""Small networks with an outcome of each kind, a column that foretells them, and one that is noise."""

import numpy as np
import pandas as pd

from westphalia.network.temporal import TemporalNetwork

OUTCOMES = ("tie", "calls", "warmth")
SMALL = {"trees": 20, "steps": 5}


def frames(seed=0, people=16, waves=14):
    """A pair's lasting bond, and its `signal` of the wave before, raise each outcome. One person joins, one leaves."""
    rng = np.random.default_rng(seed)
    ids = np.array([f"p{number:02}" for number in range(people)])
    first, second = np.nonzero(~np.eye(people, dtype=bool))
    bond, signal, rows = rng.normal(size=len(first)), rng.normal(size=(waves + 1, len(first))), []
    for wave in range(1, waves + 1):
        level = bond + signal[wave - 1]
        outcomes = {
            "tie": (rng.logistic(1.5 * level - 1) > 0).astype(int),
            "calls": rng.poisson(np.exp(0.5 * level)),
            "warmth": rng.normal(100 + 10 * level, 3),
        }
        columns = {"signal": signal[wave], "noise": rng.normal(size=len(first))}
        rows.append(pd.DataFrame({"wave": wave, "a": ids[first], "b": ids[second], **outcomes, **columns}))
    units = pd.MultiIndex.from_product([ids, range(1, waves + 1)], names=["person", "wave"]).to_frame(index=False)
    units = units.assign(mood=rng.normal(size=len(units)), team=rng.choice(["red", "blue"], len(units)))
    absent = "not ({0} == 'p00' and wave < 10) and not ({0} == 'p01' and wave > 11)"
    return pd.concat(rows).query(absent.format("a")).query(absent.format("b")), units.query(absent.format("person"))


def network(pairs=None, units=None, directed=False, **options):
    if pairs is None:
        pairs, units = frames()
    pairs = pairs if directed else pairs[pairs["a"] < pairs["b"]]
    keys = {"pair": ("a", "b"), "unit": "person", "time": "wave"}
    return TemporalNetwork.from_frames(pairs, units, directed=directed, **keys, **options)


class Recorder:
    """A user's model that keeps what it was shown where the test can see it, though the harness copies it."""

    def __init__(self):
        self.fits = []

    def __deepcopy__(self, memo):
        return self

    def fit(self, periods, outcomes):
        self.fits.append((periods, outcomes))

    def predict(self, period):
        return np.full(len(period.keys), 0.5)
